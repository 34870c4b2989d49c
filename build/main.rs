//! Reads the public functions from their doc comments, and writes to `OUT_DIR`:
//!
//! - `functions.rs` and `parameter_types.rs`, the tables that `api` includes;
//! - `api.json`, from which `scripts/lib/api.mjs` makes the TypeScript and the reference;
//! - the shaders of `gpu`, minified, which `include_wgsl!` includes.

mod describe;
mod glue;
mod operations;
mod scan;
mod shaders;
mod signature;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=src/ops");
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        // Functions that are compiled at run time join the table; see `bindings::compiler`.
        println!("cargo::rustc-link-arg=--growable-table");
    }
    let api = scan::scan();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut glue = glue::Glue::default();
    let files = [
        ("functions.rs", glue.table(&api.functions)),
        ("parameter_types.rs", glue.parameter_types(&api.parameter_types)),
        ("api.json", describe::describe(&api).to_string()),
    ];
    for (name, text) in files {
        fs::write(out.join(name), text).expect("OUT_DIR is writable");
    }
    shaders::copy("src/gpu/shaders").expect("the shaders are readable and OUT_DIR is writable");
}
