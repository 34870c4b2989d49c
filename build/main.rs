//! Reads the public functions from their doc comments, and writes to `OUT_DIR`:
//!
//! - `functions.rs`, the table that `api` includes;
//! - `api.json`, from which `scripts/lib/api.mjs` makes the TypeScript and the reference;
//! - the WGSL files, stripped, which `include_wgsl!` includes.

mod describe;
mod glue;
mod scan;
mod shaders;
mod signature;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/ops");
    println!("cargo::rerun-if-changed=src/scalar/table.rs");
    // Cargo does not watch what the release build wraps around rustc.
    println!("cargo::rerun-if-changed=scripts/rustc.mjs");
    println!("cargo::rerun-if-changed=scripts/lib/cold.mjs");
    let api = scan::scan();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let files = [
        ("functions.rs", glue::table(&api.functions)),
        ("api.json", describe::describe(&api).to_string()),
    ];
    for (name, text) in files {
        fs::write(out.join(name), text).expect("OUT_DIR is writable");
    }
    shaders::copy_stripped(&out).expect("the shaders are readable and OUT_DIR is writable");
}
