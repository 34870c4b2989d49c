//! The build script of `ndweb-core`. It minifies the WGSL library into `OUT_DIR`, from which
//! `include_wgsl!` includes it, and writes there the enum of the scalar operations.

mod operations;
mod shaders;

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    shaders::copy("scalar/wgsl/library").expect("the library is readable and OUT_DIR is writable");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("operations.rs"), operations_enum()).expect("OUT_DIR is writable");
}

/// `Op`, with a variant for each `pub const NAME: Row`, and the list of those rows.
fn operations_enum() -> String {
    let (mut variants, mut rows) = (Vec::new(), Vec::new());
    for path in operations::files("scalar/rows") {
        let source = fs::read_to_string(&path).expect("the rows are readable");
        let family = path.file_stem().expect("a file has a name").display();
        for line in source.lines() {
            if let Some((name, _)) =
                line.strip_prefix("pub const ").and_then(|rest| rest.split_once(": Row"))
            {
                variants.push(operations::variant(name));
                rows.push(format!("{family}::{name}"));
            }
        }
    }
    let check = |row: &String| format!("assert!({row}.derivatives.len() == {row}.arity);");
    let checks: String = rows.iter().map(check).collect();
    let (count, all) = (rows.len(), variants.join(", Self::"));
    let (variants, rows) = (variants.join(", "), rows.join(", &"));
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {{ {variants} }}
        impl Op {{ pub const ALL: [Self; {count}] = [Self::{all}]; }}
        static ROWS: [&Row; {count}] = [&{rows}];
        const _: () = {{ {checks} }};"
    )
}
