//! The WGSL of every scalar operation and cast.
//!
//! Values are raw bits throughout, since WGSL's floats promise nothing about NaN, infinities,
//! subnormals or the sign of zero. Narrow values are zero-extended to a word, and wider ones are
//! vectors of words, least significant first.

mod cast;
mod library;
mod operation;

pub use cast::cast;
pub use library::{Size, instantiate, link, size};
pub(super) use operation::{Wgsl, from_library};
pub use operation::{apply, supports};

use crate::dtype::DType;

/// The text of `library/NAME.wgsl` or `shaders/NAME.wgsl`, as the build script has shortened it.
#[macro_export]
macro_rules! include_wgsl {
    ($path:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $path))
    };
}

/// The WGSL type that holds the bits of one element.
#[inline(never)]
pub fn value_type(dtype: DType) -> &'static str {
    match dtype.width() {
        16 => "vec4<u32>",
        8 => "vec2<u32>",
        _ => "u32",
    }
}

/// What ends the names of a dtype's library functions. Narrow integers use those of a whole word.
#[inline(never)]
fn suffix(dtype: DType) -> &'static str {
    match dtype {
        DType::Bool | DType::Uint8 | DType::Uint16 | DType::Uint32 => "u32",
        DType::Int8 | DType::Int16 | DType::Int32 => "i32",
        DType::Uint64 => "u64",
        DType::Int64 => "i64",
        DType::Float16 => "f16",
        DType::Float32 => "f32",
        DType::Float64 => "f64",
        DType::Complex64 => "c64",
        DType::Complex128 => "c128",
    }
}

/// Replaces each `sign` that a placeholder's name follows. `str::replace` would add 2 kB to the download.
fn substitute(template: &str, sign: char, placeholders: &[(&str, &str)]) -> String {
    let mut pieces = template.split(sign);
    let mut text = String::from(pieces.next().expect("a split has a first piece"));
    for piece in pieces {
        let fill = |&(name, value): &(&str, _)| Some([value, piece.strip_prefix(name)?]);
        text.extend(placeholders.iter().find_map(fill).expect("each placeholder has a value"));
    }
    text
}

/// The unsigned dtype with the same WGSL type as a real dtype.
fn unsigned(dtype: DType) -> DType {
    if dtype.width() == 8 { DType::Uint64 } else { DType::Uint32 }
}

/// Fills the word of a narrow signed integer with its sign.
#[inline(never)]
fn extend(dtype: DType, value: &str) -> String {
    match dtype {
        DType::Int8 | DType::Int16 => format!("extend_i32({value}, {}u)", 32 - 8 * dtype.width()),
        _ => value.into(),
    }
}

/// Clears the bits of a word that lie above a narrow integer.
#[inline(never)]
fn mask(dtype: DType, word: String) -> String {
    match dtype {
        DType::Int8 | DType::Uint8 => format!("({word} & 0xffu)"),
        DType::Int16 | DType::Uint16 => format!("({word} & 0xffffu)"),
        _ => word,
    }
}
