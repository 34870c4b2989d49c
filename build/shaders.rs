//! Copies WGSL files without what need not be downloaded.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Writes each file to `OUT_DIR/FOLDER/NAME`, where `FOLDER` is the last part of the folder's path.
pub fn copy(folder: &str, shorten: fn(&str) -> String) -> std::io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let copies = out.join(Path::new(folder).file_name().expect("the folder has a name"));
    fs::create_dir_all(&copies)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let text = shorten(&fs::read_to_string(entry.path())?);
        fs::write(copies.join(entry.file_name()), text)?;
    }
    Ok(())
}

/// The lines that hold code, without their comments.
pub fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    let lines = source.lines().map(|line| line.split("//").next().unwrap_or_default().trim_end());
    lines.filter(|code| !code.is_empty())
}
