//! The library of WGSL functions, and the linker that gives a shader only those that it needs.
//!
//! A file listed with dtypes is a template, repeated for each. In it, `$T` is the dtype's suffix
//! and `$Value` its WGSL type; `$R` and `$Part` are the same for its real part; `$U` is the suffix
//! of the unsigned integers as wide as that part. `$re` and `$im` pick a complex number's parts,
//! and `$W` ends the names of the functions on wide numbers that have the dtype's precision.
//! A template's function gives way to one of the same name in an earlier file.

use super::{substitute, suffix, unsigned, value_type};
use crate::dtype::DType::{self, *};
use crate::include_wgsl;
use std::ops::AddAssign;
use std::sync::{LazyLock, OnceLock};

const FILES: &[(&str, &[DType])] = &[
    (include_wgsl!("library/words.wgsl"), &[]),
    (include_wgsl!("library/unsigned.wgsl"), &[Uint32, Uint64]),
    (include_wgsl!("library/signed.wgsl"), &[Int32, Int64]),
    (include_wgsl!("library/formats.wgsl"), &[]),
    (include_wgsl!("library/float_bits.wgsl"), &[Float16, Float32, Float64]),
    (include_wgsl!("library/wide.wgsl"), &[]),
    (include_wgsl!("library/arithmetic.wgsl"), &[]),
    (include_wgsl!("library/quick.wgsl"), &[]),
    (include_wgsl!("library/real.wgsl"), &[Float32, Float64]),
    (include_wgsl!("library/complex.wgsl"), &[Complex64, Complex128]),
    (include_wgsl!("library/series.wgsl"), &[]),
    (include_wgsl!("library/exponential.wgsl"), &[]),
    (include_wgsl!("library/trigonometric.wgsl"), &[]),
    (include_wgsl!("library/fine.wgsl"), &[]),
    (include_wgsl!("library/elementary.wgsl"), &[Float32, Float64]),
    (include_wgsl!("library/special.wgsl"), &[]),
    (include_wgsl!("library/probability.wgsl"), &[]),
    (include_wgsl!("library/complex_functions.wgsl"), &[Complex64, Complex128]),
    (include_wgsl!("library/complex_inverses.wgsl"), &[Complex64, Complex128]),
    (include_wgsl!("library/pairs.wgsl"), &[]),
    (include_wgsl!("library/complex_power.wgsl"), &[Complex64, Complex128]),
    (include_wgsl!("library/complex_special.wgsl"), &[]),
];

/// What starts the name of a function's twin, as `quick.wgsl` describes.
const QUICK: &str = "quick_";

/// The one loop that is most of its callers' work, and how often it goes round.
const SERIES: &str = "series_fixed";
const SERIES_TERMS: usize = 20;
/// The bound of each loop over the two parts of a complex number.
const BOTH_PARTS: &str = "BOTH_PARTS";

/// A top-level function, constant, variable or struct.
struct Item {
    name: String,
    text: String,
    size: OnceLock<Size>,
}

/// Every item, in the order of `key`.
static ITEMS: LazyLock<Vec<Item>> = LazyLock::new(|| {
    let mut items = Vec::new();
    for &(source, dtypes) in FILES {
        if dtypes.is_empty() {
            index(source, false, &mut items);
        }
        for &dtype in dtypes {
            index(&instantiate(source, dtype), true, &mut items);
        }
    }
    items
});

/// A template's text for one dtype.
#[inline(never)]
pub fn instantiate(template: &str, dtype: DType) -> String {
    let part = dtype.real();
    let [wide, re, im] = if part == Float64 { ["fine", "xy", "zw"] } else { ["wide", "x", "y"] };
    let placeholders = [
        ("W", wide),
        ("re", re),
        ("im", im),
        ("T", suffix(dtype)),
        ("Value", value_type(dtype)),
        ("R", suffix(part)),
        ("Part", value_type(part)),
        ("U", suffix(unsigned(part))),
    ];
    substitute(template, '$', &placeholders)
}

/// Adds the items of one file, which the build script has put on a line each.
fn index(source: &str, gives_way: bool, items: &mut Vec<Item>) {
    for code in source.split_inclusive('\n') {
        let name = words(code).nth(if code.starts_with('v') { 2 } else { 1 }).unwrap_or_default();
        let at = items.partition_point(|item| key(&item.name) < key(name));
        if !(gives_way && items.get(at).is_some_and(|item| item.name == name)) {
            items.insert(at, Item { name: name.into(), text: code.into(), size: OnceLock::new() });
        }
    }
}

fn ends_word(c: char) -> bool {
    !c.is_ascii_alphanumeric() && c != '_'
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(ends_word).filter(|word| !word.is_empty())
}

/// A name as its stem and suffix, so that a function can be found without building its name.
#[inline(never)]
fn key(name: &str) -> (&str, &str) {
    name.rsplit_once('_').unwrap_or((name, ""))
}

#[inline(never)]
fn position(wanted: (&str, &str)) -> Option<usize> {
    ITEMS.binary_search_by(|item| key(&item.name).cmp(&wanted)).ok()
}

/// The full name of the function `stem` for a dtype, where the library has one.
pub(super) fn function(stem: &str, dtype: DType) -> Option<&'static str> {
    position((stem, suffix(dtype))).map(|at| ITEMS[at].name.as_str())
}

/// `source`, preceded by the library items that it mentions, directly or through one another, and
/// by the twins that it mentions of the library's functions and of its own. It is inline so
/// that the root crate compiles it, for size.
#[inline]
pub fn link(source: &str) -> String {
    let (mut shader, mut included) = (String::new(), Vec::<String>::new());
    let mut unread = vec![String::from(source)];
    while let Some(code) = unread.pop() {
        for word in words(&code) {
            let text = match (position(key(word)), word.strip_prefix(QUICK)) {
                _ if included.iter().any(|name| name == word) => continue,
                (Some(at), _) => ITEMS[at].text.clone(),
                (None, Some(name)) => twin(source, name),
                (None, None) => continue,
            };
            shader.push_str(&text);
            included.push(word.into());
            unread.push(text);
        }
    }
    shader + source
}

/// The text from the start of a function of the library or of `source`, where it starts a line.
#[inline]
fn definition<'a>(source: &'a str, name: &str) -> Option<&'a str> {
    let (mut text, head) =
        (position(key(name)).map_or(source, |at| &ITEMS[at].text), format!("fn {name}("));
    while !text.starts_with(&head) {
        text = text.split_once('\n')?.1;
    }
    Some(text)
}

/// A function that calls the twin of each function that `name` calls.
#[inline]
fn twin(source: &str, name: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for piece in definition(source, name).unwrap_or_default().split_inclusive(ends_word) {
        if piece.strip_suffix('(').is_some_and(|word| definition(source, word).is_some()) {
            text.push_str(QUICK);
        }
        text.push_str(piece);
        depth += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
        if depth == 0 && piece.ends_with('}') {
            break;
        }
    }
    text + "\n"
}

/// About how many instructions some code compiles to, once its calls of the library are inlined.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub careful: usize,
    /// With the twin of each function in its place, and loops counted in full.
    pub quick: usize,
}

impl Size {
    /// Whether the twins save enough to be tried first.
    pub fn is_quick(self) -> bool {
        3 * self.quick < 2 * self.careful
    }

    /// With the twins beside the originals, if they are tried.
    pub fn compiled(self) -> usize {
        self.careful + if self.is_quick() { self.quick } else { 0 }
    }
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        *self = Self { careful: self.careful + other.careful, quick: self.quick + other.quick };
    }
}

#[inline]
pub fn size(code: &str) -> Size {
    let is_operator = |byte: &u8| b"+-*/%&|^~!<>".contains(byte);
    let starts_operator = |pair: &&[u8]| !is_operator(&pair[0]) && is_operator(&pair[1]);
    let operators = code.as_bytes().windows(2).filter(starts_operator).count();
    let mut total = Size { careful: operators, quick: operators };
    for at in words(code).filter_map(|word| position(key(word))) {
        let Item { name, text, size: known } = &ITEMS[at];
        total += *known.get_or_init(|| {
            let body = text.split_once('{').filter(|_| text.starts_with("fn "));
            let own = size(body.map_or("", |(_, body)| body));
            let written = size(&format!("{QUICK}{name}")).quick;
            let loops = words(text).filter(|&word| word == BOTH_PARTS).count();
            let turns = if name == SERIES { SERIES_TERMS } else { 1 + loops };
            Size { quick: if written > 0 { written } else { own.quick * turns }, ..own }
        });
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_is_defined_twice() {
        for pair in ITEMS.windows(2) {
            assert_ne!(pair[0].name, pair[1].name);
        }
    }

    #[test]
    fn a_size_counts_each_call_of_the_library() {
        let size = |code| size(code).careful;
        assert_eq!(size("let y = (a << 2u) + b;"), 2);
        let once = size("tanh_f32(x)");
        assert!(once > size("exp_bits_float(x)") && once > 30);
        assert_eq!(size("tanh_f32(tanh_f32(x))"), 2 * once);
    }

    #[test]
    fn the_work_of_a_float64_function_counts_its_series() {
        assert!(size("exp_f64(x)").quick > 8 * size("multiply_f64(a, b)").quick);
    }

    #[test]
    fn twins_call_twins_down_to_those_that_are_written() {
        let source = "fn f(a: u32) -> u32 { if a > 0u { return square_f32(a); } return a; }\n\
                      fn main() { quick_f(quick_f(1u)); }";
        let shader = link(source);
        let f =
            "fn quick_f(a: u32) -> u32 { if a > 0u { return quick_square_f32(a); } return a; }\n";
        assert_eq!(shader.matches(f).count(), 1);
        assert_eq!(shader.matches("fn main(").count(), 1);
        assert_eq!(shader.matches("fn quick_multiply_f32(").count(), 1);
        assert!(shader.contains("var<private>doubt") && !shader.contains("quick_round_f32"));
        let (single, double) = (size("square_f32(a)"), size("square_f64(a)"));
        assert!(4 * single.quick < single.careful && double.quick == double.careful);
    }

    #[test]
    fn links_what_is_reached_once_and_nothing_else() {
        let source = "fn main() { multiply_u64(a, multiply_u64(b, my_add_f64)); }";
        let shader = link(source);
        assert!(shader.ends_with(source));
        assert_eq!(shader.matches("fn multiply_u64(").count(), 1);
        assert_eq!(shader.matches("fn product_u32(").count(), 1);
        assert!(!shader.contains("fn add_f64("));
    }
}
