//! Turns what a row says of its WGSL into the expression for a signature.

use super::{cast, extend, library, mask, substitute, suffix, unsigned};
use crate::dtype::{DType, Kind};
use crate::scalar::Signature;
use crate::scalar::row::{Reuse, same};

/// An operation's code for some dtypes.
#[derive(Clone, Copy)]
pub enum Wgsl {
    /// The library's function that is named after the operation and the dtype, as in `exp_f32`.
    /// Where there is none, the operation runs on the CPU.
    Library,
    /// `#0`, `#1` and `#2` stand for the arguments. It may call the library.
    Expression(&'static str),
    Reusing(Reuse),
}

/// For a row that takes all its code from the library.
pub fn from_library(_: DType, _: DType) -> Wgsl {
    Wgsl::Library
}

enum Recipe {
    Expression(&'static str),
    Call(&'static str),
    /// A float32 function, applied to float16.
    ThroughFloat32(&'static str),
}

/// Whether the GPU can compute this signature as accurately as `docs/accuracy.md` states.
pub fn supports(signature: Signature) -> bool {
    recipe(signature).is_some()
}

/// The expression for a supported signature. The arguments are identifiers.
#[inline]
pub fn apply(signature: Signature, arguments: &[&str]) -> String {
    let Signature { op, inputs: [dtype, ..], output } = signature;
    let Some((recipe, reuse)) = recipe(signature) else {
        // An undefined name, so that the shader fails to compile instead of giving a wrong value.
        return format!("unsupported_{}_{}", op.name(), suffix(dtype));
    };
    let arguments = if reuse.is_swapped { &[arguments[1], arguments[0]] } else { arguments };
    let call = |function: &str, prepare: &dyn Fn(&str) -> String| {
        let operands: Vec<_> = arguments.iter().map(|argument| prepare(argument)).collect();
        format!("{function}({})", operands.join(", "))
    };
    let value = match recipe {
        Recipe::Expression(pattern) => {
            let slots = ["0", "1", "2"].into_iter().zip(arguments.iter().copied());
            mask(output, substitute(pattern, '#', &slots.collect::<Vec<_>>()))
        }
        Recipe::Call(function) => {
            let result = call(function, &|argument| extend(dtype, argument));
            if output == DType::Bool { format!("u32({result})") } else { mask(output, result) }
        }
        Recipe::ThroughFloat32(function) => {
            let result = call(function, &|argument| cast(dtype, DType::Float32, argument));
            cast(DType::Float32, output, &result)
        }
    };
    if reuse.is_negated { format!("({value} ^ 1u)") } else { value }
}

fn recipe(Signature { op, inputs: [first, second, _], .. }: Signature) -> Option<(Recipe, Reuse)> {
    let reuse = match (op.row().wgsl)(first, second) {
        Wgsl::Reusing(reuse) => reuse,
        Wgsl::Library | Wgsl::Expression(_) => same(op),
    };
    let (first, second) = if reuse.is_swapped { (second, first) } else { (first, second) };
    if let Wgsl::Expression(pattern) = (reuse.op.row().wgsl)(first, second) {
        return Some((Recipe::Expression(pattern), reuse));
    }
    let find = |dtype| library::function(reuse.op.name(), dtype);
    let recipe = find(first).map(Recipe::Call).or_else(|| match first.kind() {
        // Two's complement: most operations do not depend on the sign.
        Kind::Signed => find(unsigned(first)).map(Recipe::Call),
        _ if first == DType::Float16 => find(DType::Float32).map(Recipe::ThroughFloat32),
        _ => None,
    });
    Some((recipe?, reuse))
}
