//! Chooses the WGSL for a signature: a pattern where it is trivial, else the library function
//! that is named after the operation and the dtype.

use super::{cast, extend, library, mask, suffix, unsigned};
use crate::dtype::{DType, Kind};
use crate::scalar::{Op, Signature};

enum Recipe {
    /// An expression in which `#0`, `#1` and `#2` stand for the arguments.
    Pattern(&'static str),
    Call(&'static str),
    /// A float32 function, applied to float16.
    ThroughFloat32(&'static str),
}

/// Whether the GPU can compute this signature as accurately as `docs/accuracy.md` states.
pub fn supports(signature: Signature) -> bool {
    recipe(signature).is_some()
}

/// The expression for a supported signature. The arguments are identifiers.
pub fn apply(signature: Signature, arguments: &[&str]) -> String {
    let Signature { op, inputs: [first, second, third], output } = signature;
    let dtype = first;
    let call = |function: &str, prepare: &dyn Fn(&str) -> String| {
        let operands: Vec<_> = arguments.iter().map(|argument| prepare(argument)).collect();
        format!("{function}({})", operands.join(", "))
    };
    if let Some(op) = mirror(op) {
        let mirrored = Signature { op, inputs: [second, first, third], output };
        return apply(mirrored, &[arguments[1], arguments[0]]);
    }
    match recipe(signature) {
        // Of two zeros, NumPy keeps the first in float16 and the second in wider floats.
        Some(Recipe::Call(function)) if dtype == DType::Float16 && op.is_extremum() => {
            format!("{function}({}, {})", arguments[1], arguments[0])
        }
        _ if op == Op::NotEqual => {
            format!("({} ^ 1u)", apply(Signature { op: Op::Equal, ..signature }, arguments))
        }
        Some(Recipe::Pattern(pattern)) => {
            let slots = ["#0", "#1", "#2"].iter().zip(arguments);
            mask(output, slots.fold(pattern.into(), |text, (slot, name)| text.replace(slot, name)))
        }
        Some(Recipe::Call(function)) => {
            let result = call(function, &|argument| extend(dtype, argument));
            if output == DType::Bool { format!("u32({result})") } else { mask(output, result) }
        }
        Some(Recipe::ThroughFloat32(function)) => {
            let result = call(function, &|argument| cast(dtype, DType::Float32, argument));
            cast(DType::Float32, output, &result)
        }
        // An undefined name, so that the shader fails to compile instead of giving a wrong value.
        None => format!("unsupported_{}_{}", op.name(), suffix(dtype)),
    }
}

/// The comparison that gives the same answer with its operands exchanged.
fn mirror(op: Op) -> Option<Op> {
    match op {
        Op::Greater => Some(Op::Less),
        Op::GreaterEqual => Some(Op::LessEqual),
        _ => None,
    }
}

fn recipe(signature: Signature) -> Option<Recipe> {
    if let Some(pattern) = pattern(signature) {
        return Some(Recipe::Pattern(pattern));
    }
    let dtype = signature.inputs[0];
    let op = match signature.op {
        Op::NotEqual => Op::Equal,
        Op::SortsBefore if !dtype.is_inexact() => Op::Less,
        Op::Fmax if !dtype.is_inexact() => Op::Maximum,
        Op::Fmin if !dtype.is_inexact() => Op::Minimum,
        op => mirror(op).unwrap_or(op),
    };
    let find = |dtype| library::function(op.name(), dtype);
    find(dtype).map(Recipe::Call).or_else(|| match dtype.kind() {
        // Two's complement: most operations do not depend on the sign.
        Kind::Signed => find(unsigned(dtype)).map(Recipe::Call),
        _ if dtype == DType::Float16 => find(DType::Float32).map(Recipe::ThroughFloat32),
        _ => None,
    })
}

fn pattern(Signature { op, inputs: [dtype, second, _], .. }: Signature) -> Option<&'static str> {
    use {DType::*, Op::*};
    let exact = !dtype.is_inexact();
    Some(match (op, dtype, second) {
        (Select, ..) => "select(#2, #1, #0 != 0u)",
        (Complex, Float32, _) => "vec2(#0, #1)",
        (Complex, Float64, _) => "vec4(#0, #1)",
        (Imag, Complex64, _) => "#0.y",
        (Imag, Complex128, _) => "#0.zw",
        (Positive, ..) => "#0",
        (Conj, ..) if !dtype.is_complex() => "#0",
        (Floor | Ceil | Trunc | Rint, ..) if exact => "#0",
        (Abs, ..) if dtype.kind() <= Kind::Unsigned => "#0",
        (Isnan | Isinf, ..) if exact => "0u",
        (Isfinite, ..) if exact => "1u",
        (BitwiseAnd | LogicalAnd, ..) => "(#0 & #1)",
        (BitwiseOr | LogicalOr, ..) | (Add, Bool, _) => "(#0 | #1)",
        (BitwiseXor | LogicalXor, ..) => "(#0 ^ #1)",
        (Invert | LogicalNot, Bool, _) => "(#0 ^ 1u)",
        (Invert, ..) => "(~#0)",
        (Equal, Int64, Uint64) => "u32(!signbit_i64(#0) & equal_u64(#0, #1))",
        (Equal, Uint64, Int64) => "u32(!signbit_i64(#1) & equal_u64(#0, #1))",
        (Less, Int64, Uint64) => "u32(signbit_i64(#0) | less_u64(#0, #1))",
        (Less, Uint64, Int64) => "u32(!signbit_i64(#1) & less_u64(#0, #1))",
        (LessEqual, Int64, Uint64) => "u32(signbit_i64(#0) | less_equal_u64(#0, #1))",
        (LessEqual, Uint64, Int64) => "u32(!signbit_i64(#1) & less_equal_u64(#0, #1))",
        _ => return None,
    })
}
