//! Copies the WGSL files without their comments and indentation, which need not be downloaded.

use std::fs;
use std::path::Path;

const FOLDERS: [&str; 2] = ["src/scalar/wgsl/library", "src/gpu/shaders"];

/// Writes each file to `out/FOLDER/NAME`, where `FOLDER` is the last part of its folder's path.
pub fn copy_stripped(out: &Path) -> std::io::Result<()> {
    for folder in FOLDERS.map(Path::new) {
        println!("cargo::rerun-if-changed={}", folder.display());
        let copies = out.join(folder.file_name().unwrap_or_default());
        fs::create_dir_all(&copies)?;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            fs::write(copies.join(entry.file_name()), strip(&fs::read_to_string(entry.path())?))?;
        }
    }
    Ok(())
}

fn strip(source: &str) -> String {
    let mut stripped = String::new();
    for line in source.lines() {
        let code = line.split("//").next().unwrap_or_default().trim();
        // The library's linker tells a local constant from a global one by its indentation.
        let is_local_constant = line.starts_with(' ') && code.starts_with("const ");
        if !code.is_empty() {
            stripped.extend([if is_local_constant { " " } else { "" }, code, "\n"]);
        }
    }
    stripped
}
