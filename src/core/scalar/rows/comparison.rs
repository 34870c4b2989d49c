//! Comparisons. No dtype holds both int64 and uint64, so those pairs have code of their own.

use super::*;
use crate::scalar::math::complex;

/// `equal(x1, x2)`
///
/// Whether `x1 == x2`.
pub const EQUAL: Row = Row {
    name: "equal",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Comparison,
    integers: Integers::bounded(interval::equal),
    cost: 1,
    cpu: loops! {
        Int64WithUint64 => equal_across_signs,
        Uint64WithInt64 => equal_across_signs,
        Int32 => |out, inputs| masks::compare(out, inputs, i32::equal, |a: i32, b| a == b),
        Int64 => |out, inputs| masks::compare(out, inputs, i64::equal, |a: i64, b| a == b),
        bits(T) => binary!(|a: T, b: T| a == b),
        floats(T) => |out, inputs| masks::compare(out, inputs, T::equal, |a: T, b| a == b),
        Complex128 => binary!(|a: Complex<f64>, b: Complex<f64>| a == b),
    },
    simd: lanes!(f32x4_eq, f64x2_eq, i32x4_eq, i64x2_eq, i16x8_eq, i8x16_eq; UNSIGNED),
    wgsl: |first, second| match (first, second) {
        (Int64, Uint64) => Expression("u32(!signbit_i64(#0) & equal_u64(#0, #1))"),
        (Uint64, Int64) => Expression("u32(!signbit_i64(#1) & equal_u64(#0, #1))"),
        _ => Library,
    },
    derivatives: &[Zero, Zero],
};

/// `not_equal(x1, x2)`
///
/// Whether `x1 != x2`.
pub const NOT_EQUAL: Row = Row {
    name: "not_equal",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Comparison,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { ANY as same(Op::Equal).negated() },
    simd: lanes!(f32x4_ne, f64x2_ne, i32x4_ne, i64x2_ne, i16x8_ne, i8x16_ne; UNSIGNED),
    wgsl: |_, _| Reusing(same(Op::Equal).negated()),
    derivatives: &[Zero, Zero],
};

/// `less(x1, x2)`
///
/// Whether `x1 < x2`.
pub const LESS: Row = Row {
    name: "less",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Comparison,
    integers: Integers::bounded(interval::less),
    cost: 1,
    cpu: loops! {
        Int64WithUint64 => binary!(|a: i64, b: i64| (a < b) | (a | b < 0)),
        Uint64WithInt64 => binary!(|a: i64, b: i64| (a < b) & (a >= 0)),
        Int32 => |out, inputs| masks::compare(out, inputs, i32::below, |a: i32, b| a < b),
        Int64 => |out, inputs| masks::compare(out, inputs, i64::below, |a: i64, b| a < b),
        integers(T) => binary!(|a: T, b: T| a < b),
        floats(T) => |out, inputs| masks::compare(out, inputs, T::below, |a: T, b| a < b),
        Complex128 => binary!(complex::less),
    },
    simd: lanes!(f32x4_lt, f64x2_lt, i32x4_lt_s, i64x2_lt_s, i16x8_lt_s, i8x16_lt_s, i8x16_lt_u),
    wgsl: |first, second| match (first, second) {
        (Int64, Uint64) => Expression("u32(signbit_i64(#0) | less_u64(#0, #1))"),
        (Uint64, Int64) => Expression("u32(!signbit_i64(#1) & less_u64(#0, #1))"),
        _ => Library,
    },
    derivatives: &[Zero, Zero],
};

/// `less_equal(x1, x2)`
///
/// Whether `x1 <= x2`.
pub const LESS_EQUAL: Row = Row {
    name: "less_equal",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Comparison,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        EXACT as swapped(Op::Less).negated(),
        floats(T) => |out, inputs| masks::compare(out, inputs, T::at_most, |a: T, b| a <= b),
        Complex128 => binary!(complex::less_equal),
    },
    simd: lanes!(f32x4_le, f64x2_le, i32x4_le_s, i64x2_le_s, i16x8_le_s, i8x16_le_s, i8x16_le_u),
    wgsl: |first, second| match (first, second) {
        (Int64, Uint64) => Expression("u32(signbit_i64(#0) | less_equal_u64(#0, #1))"),
        (Uint64, Int64) => Expression("u32(!signbit_i64(#1) & less_equal_u64(#0, #1))"),
        _ => Library,
    },
    derivatives: &[Zero, Zero],
};

/// `greater(x1, x2)`
///
/// Whether `x1 > x2`.
pub const GREATER: Row = Row {
    name: "greater",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Comparison,
    integers: Integers::bounded(|[a, b, _]| interval::less([b, a, a])),
    cost: 1,
    cpu: loops! { ANY as swapped(Op::Less) },
    simd: lanes!(f32x4_gt, f64x2_gt, i32x4_gt_s, i64x2_gt_s, i16x8_gt_s, i8x16_gt_s, i8x16_gt_u),
    wgsl: |_, _| Reusing(swapped(Op::Less)),
    derivatives: &[Zero, Zero],
};

/// `greater_equal(x1, x2)`
///
/// Whether `x1 >= x2`.
pub const GREATER_EQUAL: Row = Row {
    name: "greater_equal",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Comparison,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        EXACT as same(Op::Less).negated(),
        INEXACT as swapped(Op::LessEqual),
    },
    simd: lanes!(f32x4_ge, f64x2_ge, i32x4_ge_s, i64x2_ge_s, i16x8_ge_s, i8x16_ge_s, i8x16_ge_u),
    wgsl: |_, _| Reusing(swapped(Op::LessEqual)),
    derivatives: &[Zero, Zero],
};

/// The strict order of `sort`: as `Less`, but with NaN after every number.
pub const SORTS_BEFORE: Row = Row {
    name: "sorts_before",
    arity: 2,
    dtypes: ANY,
    typing: Typing::Predicate,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        EXACT as same(Op::Less),
        floats(T) => binary!(|a: T, b: T| (a < b) | (b.is_nan() & !a.is_nan())),
        Complex128 => binary!(complex::sorts_before),
    },
    simd: Simd::None,
    wgsl: |_, dtype| if !dtype.is_inexact() { Reusing(same(Op::Less)) } else { Library },
    derivatives: &[Zero, Zero],
};

fn equal_across_signs(out: &mut [u8], inputs: &Inputs) {
    map2(out, inputs, |a: i64, b: i64| (a == b) & (a >= 0));
}
