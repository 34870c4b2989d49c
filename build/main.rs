//! Reads the public functions from their doc comments, and writes to `OUT_DIR`:
//!
//! - `functions.rs`, the table that `api` includes;
//! - `exports.rs`, a wasm export for each function, which `bindings` includes;
//! - `api.json`, from which `scripts/lib/api.mjs` makes the TypeScript and the reference.

mod describe;
mod glue;
mod scan;
mod signature;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/ops");
    println!("cargo::rerun-if-changed=src/scalar/table.rs");
    let api = scan::scan();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let files = [
        ("functions.rs", glue::table(&api.functions).to_string()),
        ("exports.rs", glue::exports(&api.functions).to_string()),
        ("api.json", describe::describe(&api).to_string()),
    ];
    for (name, text) in files {
        fs::write(out.join(name), text).expect("OUT_DIR is writable");
    }
}
