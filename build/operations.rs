//! Finds the rows of the scalar operations. Both crates' build scripts use this.

use std::fs;
use std::path::PathBuf;

/// The files of rows, which are all in one folder, in the order of their names.
pub fn files(folder: &str) -> Vec<PathBuf> {
    println!("cargo::rerun-if-changed={folder}");
    let entries = fs::read_dir(folder).expect("the folder of rows is readable");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a readable entry").path()).collect();
    paths.retain(|path| {
        path.extension().is_some_and(|end| end == "rs") && !path.ends_with("mod.rs")
    });
    paths.sort();
    paths
}

/// The variant of `Op` for a row: `FloorDivide` for `FLOOR_DIVIDE`.
pub fn variant(row: &str) -> String {
    row.split('_').map(|word| word[..1].to_owned() + &word[1..].to_lowercase()).collect()
}
