//! Operations that pick one of their operands. Of two zeros, NumPy's extrema keep the first in
//! float16 and the second in wider floats.

use super::*;
use crate::scalar::math::Real;
use crate::scalar::math::complex::{less_equal, widen};
use num_complex::Complex64 as Z;

/// `maximum(x1, x2)`
///
/// The larger of two values, or NaN if either is NaN.
pub const MAXIMUM: Row = Row {
    name: "maximum",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Common,
    integers: Integers::bounded(interval::maximum),
    cost: 1,
    cpu: loops! {
        integers(T) => binary!(T::max),
        Float16 as swapped(Op::Maximum),
        floats(T) => binary!(|a: T, b: T| if (a > b) | a.is_nan() { a } else { b }),
        complex(T) => |out, pair| pick::<T>(out, pair, |a, b| a.is_nan() || less_equal(b, a)),
    },
    simd: Simd::Composed(|lanes| match lanes.0 {
        Int32 => code(&[A, B, vector!(i32x4_max_s)]),
        Uint8 => code(&[A, B, vector!(i8x16_max_u)]),
        _ => first_if_it_wins(lanes, Op::Greater),
    }),
    wgsl: |_, dtype| match dtype {
        Float16 => Reusing(swapped(Op::Maximum)),
        _ => Library,
    },
    derivatives: &[Of(share_of_extremum), Of(share_of_extremum)],
};

/// `minimum(x1, x2)`
///
/// The smaller of two values, or NaN if either is NaN.
pub const MINIMUM: Row = Row {
    name: "minimum",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Common,
    integers: Integers::bounded(interval::minimum),
    cost: 1,
    cpu: loops! {
        integers(T) => binary!(T::min),
        Float16 as swapped(Op::Minimum),
        floats(T) => binary!(|a: T, b: T| if (a < b) | a.is_nan() { a } else { b }),
        complex(T) => |out, pair| pick::<T>(out, pair, |a, b| a.is_nan() || less_equal(a, b)),
    },
    simd: Simd::Composed(|lanes| match lanes.0 {
        Int32 => code(&[A, B, vector!(i32x4_min_s)]),
        Uint8 => code(&[A, B, vector!(i8x16_min_u)]),
        _ => first_if_it_wins(lanes, Op::Less),
    }),
    wgsl: |_, dtype| match dtype {
        Float16 => Reusing(swapped(Op::Minimum)),
        _ => Library,
    },
    derivatives: &[Of(share_of_extremum), Of(share_of_extremum)],
};

/// `fmax(x1, x2)`
///
/// The larger of two values, passing over a single NaN.
pub const FMAX: Row = Row {
    name: "fmax",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        EXACT as same(Op::Maximum),
        Float16 as swapped(Op::Fmax),
        floats(T) => binary!(|a: T, b: T| if (a > b) | b.is_nan() { a } else { b }),
        complex(T) => |out, pair| pick::<T>(out, pair, |a, b| b.is_nan() || less_equal(b, a)),
    },
    simd: Simd::None,
    wgsl: |_, dtype| match dtype {
        Float16 => Reusing(swapped(Op::Fmax)),
        _ if !dtype.is_inexact() => Reusing(same(Op::Maximum)),
        _ => Library,
    },
    derivatives: &[Of(share_of_extremum), Of(share_of_extremum)],
};

/// `fmin(x1, x2)`
///
/// The smaller of two values, passing over a single NaN.
pub const FMIN: Row = Row {
    name: "fmin",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        EXACT as same(Op::Minimum),
        Float16 as swapped(Op::Fmin),
        floats(T) => binary!(|a: T, b: T| if (a < b) | b.is_nan() { a } else { b }),
        complex(T) => |out, pair| pick::<T>(out, pair, |a, b| b.is_nan() || less_equal(a, b)),
    },
    simd: Simd::None,
    wgsl: |_, dtype| match dtype {
        Float16 => Reusing(swapped(Op::Fmin)),
        _ if !dtype.is_inexact() => Reusing(same(Op::Minimum)),
        _ => Library,
    },
    derivatives: &[Of(share_of_extremum), Of(share_of_extremum)],
};

/// The second operand where the first, a boolean, is true, and otherwise the third.
pub const SELECT: Row = Row {
    name: "where",
    arity: 3,
    dtypes: ANY,
    typing: Typing::Selection,
    integers: Integers::bounded(|[_, then, otherwise]| Some(then.hull(otherwise))),
    cost: 1,
    cpu: loops! {
        // A mask blends the two, because a branch on an unpredictable condition is slow.
        widths(T) => |out, inputs| {
            masks::select(out, inputs, |mask, a: T, b| b ^ (a ^ b) & T::from(mask).wrapping_neg())
        },
    },
    simd: Simd::Bits(&[B, C, A, vector!(v128_bitselect)]),
    wgsl: |_, _| Expression("select(#2, #1, #0 != 0u)"),
    derivatives: &[
        Zero,
        Of(|Point { a, t, .. }| a.select(t, 0.0)),
        Of(|Point { a, t, .. }| a.select(0.0, t)),
    ],
};

/// Widens only to compare, since widening would change a signalling NaN.
#[inline(never)]
fn pick<T: Real>(out: &mut [u8], inputs: &Inputs, keeps_first: fn(Z, Z) -> bool) {
    map2(out, inputs, |a: Complex<T>, b| if keeps_first(widen(a), widen(b)) { a } else { b });
}

/// The first operand where it wins a comparison or is NaN, and otherwise the second.
#[inline(never)]
fn first_if_it_wins(lanes: Lanes, comparison: Op) -> Option<Vec<Instruction>> {
    let (wins, differs) = (lanes.of(comparison)?, lanes.of(Op::NotEqual)?);
    code(&[A, B, A, B, wins, A, A, differs, vector!(v128_or), vector!(v128_bitselect)])
}

/// Two operands that tie have half each.
fn share_of_extremum(Point { x, other, y, t, one, .. }: Point) -> Term {
    let is_kink = x.binary(Op::Equal, other).and(x.unary(Op::Isfinite));
    let share = other.is_same_as(y).select(0.5, one).kinked(is_kink, x + other);
    x.is_same_as(y).select(t * share, 0.0)
}
