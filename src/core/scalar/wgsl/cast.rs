//! The WGSL of casts between dtypes, with the results of NumPy on x86-64.
//! The functions are inline so that the root crate compiles them, for size.

use super::{extend, mask, suffix, value_type};
use crate::dtype::DType::{self, *};
use crate::dtype::Kind;

/// The expression that converts `argument`, an identifier.
#[inline]
pub fn cast(from: DType, to: DType, argument: &str) -> String {
    let source = suffix(from);
    let part = |name: &str| cast(from.real(), to.real(), &format!("{name}_{source}({argument})"));
    match (from.kind(), to.kind()) {
        _ if from == to => argument.into(),
        (Kind::Float | Kind::Complex, Kind::Bool) => format!("u32(!iszero_{source}({argument}))"),
        (_, Kind::Bool) => format!("u32(any({argument} != {}()))", value_type(from)),
        (Kind::Complex, Kind::Complex) => {
            format!("{}({}, {})", value_type(to), part("real"), part("imag"))
        }
        (Kind::Complex, _) => part("real"),
        (_, Kind::Complex) => {
            let real = cast(from, to.real(), argument);
            format!("{}({real}, {}())", value_type(to), value_type(to.real()))
        }
        (Kind::Float, Kind::Float) => format!("{}_from_{source}({argument})", suffix(to)),
        (Kind::Float, _) => float_to_integer(from, to, argument),
        (_, Kind::Float) => integer_to_float(from, to, argument),
        _ => between_integers(from, to, argument),
    }
}

#[inline]
fn between_integers(from: DType, to: DType, value: &str) -> String {
    match (from.width() == 8, to.width() == 8) {
        (true, true) => value.into(),
        (true, false) => mask(to, format!("{value}.x")),
        (false, true) => format!("widen_{}({})", suffix(from), extend(from, value)),
        (false, false) => mask(to, extend(from, value)),
    }
}

#[inline]
fn integer_to_float(from: DType, to: DType, value: &str) -> String {
    let widest = if from.kind() == Kind::Signed { Int64 } else { Uint64 };
    let value = between_integers(from, widest, value);
    format!("round_{}(unpack_{}({value}))", suffix(to), suffix(widest))
}

/// x86-64 converts to int32 or int64, whichever is the first to hold the target, and then wraps.
#[inline]
fn float_to_integer(from: DType, to: DType, value: &str) -> String {
    let wide = format!("unpack_{}({value})", suffix(from));
    match to {
        Uint64 => format!("truncate_u64({wide}, isnan_{}({value}))", suffix(from)),
        Int64 | Uint32 => between_integers(Int64, to, &format!("truncate_i64({wide})")),
        _ => mask(to, format!("truncate_i32({wide})")),
    }
}
