//! Routines for booleans and integers. Arithmetic wraps, and division by zero gives zero.

use super::routine::{Routine, binary, copy, map2_unrolled, unary};
use crate::dtype::{DType, Kind};
use crate::scalar::Op;
use num_traits::{PrimInt, WrappingNeg};

/// Expands `$routine` with `$T` as each of four types, and picks one by a width in bytes.
macro_rules! by_width {
    ($width:expr, $T:ident in [$w1:ty, $w2:ty, $w4:ty, $w8:ty], $routine:expr) => {
        match $width {
            1 => by_width!(@with $T = $w1, $routine),
            2 => by_width!(@with $T = $w2, $routine),
            4 => by_width!(@with $T = $w4, $routine),
            _ => by_width!(@with $T = $w8, $routine),
        }
    };
    (@with $T:ident = $type:ty, $routine:expr) => {{
        type $T = $type;
        $routine
    }};
}

pub fn routine(op: Op, dtype: DType) -> Option<Routine> {
    let op = if dtype == DType::Bool { on_booleans(op) } else { op };
    let (width, is_signed) = (dtype.width(), dtype.kind() == Kind::Signed);
    macro_rules! unsigned {
        ($T:ident, $routine:expr) => {
            by_width!(width, $T in [u8, u16, u32, u64], $routine)
        };
    }
    macro_rules! signed {
        ($T:ident, $routine:expr) => {
            by_width!(width, $T in [i8, i16, i32, i64], $routine)
        };
    }
    macro_rules! either {
        ($T:ident, $routine:expr) => {
            if is_signed { signed!($T, $routine) } else { unsigned!($T, $routine) }
        };
    }
    Some(match op {
        Op::Add => unsigned!(T, |out, inputs| map2_unrolled(out, inputs, T::wrapping_add)),
        Op::Subtract => unsigned!(T, binary!(T::wrapping_sub)),
        Op::Multiply => unsigned!(T, binary!(T::wrapping_mul)),
        Op::Square => unsigned!(T, unary!(|x: T| x.wrapping_mul(x))),
        Op::Negative => unsigned!(T, unary!(T::wrapping_neg)),
        Op::Abs if is_signed => signed!(T, unary!(T::wrapping_abs)),
        Op::Abs | Op::Floor | Op::Ceil | Op::Trunc => copy,
        Op::Equal => unsigned!(T, binary!(|a: T, b: T| a == b)),
        Op::Less | Op::SortsBefore => either!(T, binary!(|a: T, b: T| a < b)),
        Op::Maximum | Op::Fmax => either!(T, binary!(T::max)),
        Op::Minimum | Op::Fmin => either!(T, binary!(T::min)),
        Op::Isnan | Op::Isinf => |out, _| out.fill(0),
        Op::Isfinite => |out, _| out.fill(1),
        Op::BitwiseAnd => binary!(|a: u8, b: u8| a & b),
        Op::BitwiseOr => binary!(|a: u8, b: u8| a | b),
        Op::BitwiseXor => binary!(|a: u8, b: u8| a ^ b),
        Op::Invert => unary!(|x: u8| !x),
        Op::LogicalNot if dtype == DType::Bool => unary!(|x: u8| x ^ 1),
        _ => return wide_routine(op, dtype),
    })
}

/// The operation on bytes of 0 and 1 that has the same effect.
fn on_booleans(op: Op) -> Op {
    match op {
        Op::Add | Op::LogicalOr => Op::BitwiseOr,
        Op::Multiply | Op::LogicalAnd => Op::BitwiseAnd,
        Op::LogicalXor => Op::BitwiseXor,
        Op::Invert => Op::LogicalNot,
        other => other,
    }
}

/// The operations that narrow integers borrow from wide ones. `Reciprocal` is borrowed from
/// floats, which is how NumPy computes it.
fn wide_routine(op: Op, dtype: DType) -> Option<Routine> {
    use DType::{Int32, Int64, Uint32, Uint64};
    Some(match (op, dtype) {
        (Op::Sign, Int32) => unary!(i32::signum),
        (Op::Sign, Int64) => unary!(i64::signum),
        (Op::Sign, Uint64) => unary!(|x: u64| x.min(1)),
        (Op::Power, Int64 | Uint64) => binary!(power),
        (Op::FloorDivide, Int32) => binary!(|a: i32, b| floored(a, b).0),
        (Op::FloorDivide, Int64) => binary!(|a: i64, b| floored(a, b).0),
        (Op::FloorDivide, Uint64) => binary!(|a: u64, b| a.checked_div(b).unwrap_or(0)),
        (Op::Remainder, Int32) => binary!(|a: i32, b| floored(a, b).1),
        (Op::Remainder, Int64) => binary!(|a: i64, b| floored(a, b).1),
        (Op::Remainder | Op::Fmod, Uint64) => binary!(|a: u64, b| a.checked_rem(b).unwrap_or(0)),
        (Op::Fmod, Int64) => binary!(|a: i64, b| a.checked_rem(b).unwrap_or(0)),
        // Counts are read as unsigned, so a negative one shifts every bit out.
        (Op::LeftShift, Int32 | Uint32) => binary!(u32::unbounded_shl),
        (Op::LeftShift, Int64 | Uint64) => binary!(|a: u64, n| a.unbounded_shl(count(n))),
        (Op::RightShift, Int32) => binary!(i32::unbounded_shr),
        (Op::RightShift, Uint32) => binary!(u32::unbounded_shr),
        (Op::RightShift, Int64) => binary!(|a: i64, n| a.unbounded_shr(count(n))),
        (Op::RightShift, Uint64) => binary!(|a: u64, n| a.unbounded_shr(count(n))),
        _ => return None,
    })
}

/// `Equal` or `Less` between int64 and uint64, in either order.
pub fn mixed_comparison(op: Op, first: DType) -> Routine {
    match (op, first) {
        (Op::Equal, _) => binary!(|a: i64, b: i64| (a == b) & (a >= 0)),
        (_, DType::Int64) => binary!(|a: i64, b: i64| (a < b) | (a | b < 0)),
        _ => binary!(|a: i64, b: i64| (a < b) & (a >= 0)),
    }
}

fn count(shift: u64) -> u32 {
    shift.min(64) as u32
}

/// The quotient rounded down, and its remainder.
#[inline(always)]
fn floored<T: PrimInt + WrappingNeg>(a: T, b: T) -> (T, T) {
    let zero = T::zero();
    let Some(quotient) = a.checked_div(&b) else {
        return (if b == zero { zero } else { a.wrapping_neg() }, zero);
    };
    let rest = a - quotient * b;
    let was_rounded_up = (rest != zero) & (rest ^ b < zero);
    if was_rounded_up { (quotient - T::one(), rest + b) } else { (quotient, rest) }
}

fn power(mut base: u64, mut exponent: u64) -> u64 {
    let mut result = 1u64;
    while exponent != 0 {
        result = result.wrapping_mul(if exponent & 1 == 1 { base } else { 1 });
        base = base.wrapping_mul(base);
        exponent >>= 1;
    }
    result
}
