//! The `.npz` format: a zip archive with a `.npy` file for each array.

mod read;
mod write;

pub use read::Archive;
pub use write::Writer;

pub const MAGIC: &[u8] = b"PK";
const STORED: u16 = 0;
const DEFLATED: u16 = 8;

/// Whether an entry is a folder, or one of the files that macOS adds when it zips one.
fn is_clutter(path: &str) -> bool {
    // Some versions of PowerShell write backslashes.
    let file_name = path.rsplit_once(['/', '\\']).map_or(path, |(_, last)| last);
    let is_resource_fork = path.starts_with("__MACOSX/") && file_name.starts_with("._");
    file_name.is_empty() || file_name == ".DS_Store" || is_resource_fork
}
