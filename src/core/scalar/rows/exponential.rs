//! Exponentials and logarithms.

use super::*;
use crate::scalar::math::{elementary, real, vector};
use std::f64::consts::{LN_2, LOG2_E, LOG10_E};

/// `exp(x)`
///
/// e raised to the power `x`.
pub const EXP: Row = Row {
    name: "exp",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float32 => |out, inputs| {
            map1_in_halves(out, inputs, vector::reduced_for_exp, vector::scaled_exp)
        },
        Float64 => pairs::exp,
        Complex128 => unary!(call elementary::exp),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { y, t, .. }| t * y)],
};

/// `exp2(x)`
///
/// 2 raised to the power `x`.
pub const EXP2: Row = Row {
    name: "exp2",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::exp2,
        complex(T) => unary!(elementary::exp2::<T>),
    },
    simd: Simd::None,
    wgsl: from_library,
    // The result overflows before its slope does.
    derivatives: &[Of(|Point { x, y, t, .. }| {
        t * y.unary(Op::Isinf).select((x - 1.0).unary(Op::Exp2) * (2.0 * LN_2), y * LN_2)
    })],
};

/// `expm1(x)`
///
/// `exp(x) - 1`, accurate for small `x`.
pub const EXPM1: Row = Row {
    name: "expm1",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::expm1,
        complex(T) => unary!(elementary::expm1::<T>),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * x.unary(Op::Exp))],
};

/// `log(x)`
///
/// The natural logarithm.
pub const LOG: Row = Row {
    name: "log",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float32 => unary!(vector::log),
        Float64 => pairs::log,
        Complex128 => unary!(call elementary::log),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t / x)],
};

/// `log2(x)`
///
/// The logarithm to base 2.
pub const LOG2: Row = Row {
    name: "log2",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::log2,
        Complex128 => unary!(call elementary::log2),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * LOG2_E / x)],
};

/// `log10(x)`
///
/// The logarithm to base 10.
pub const LOG10: Row = Row {
    name: "log10",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::log10,
        Complex128 => unary!(call elementary::log10),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * LOG10_E / x)],
};

/// `log1p(x)`
///
/// `log(1 + x)`, accurate for small `x`.
pub const LOG1P: Row = Row {
    name: "log1p",
    arity: 1,
    dtypes: INEXACT,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => pairs::log1p,
        Complex128 => unary!(call elementary::log1p),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t / (x + 1.0))],
};

/// `logaddexp(x1, x2)`
///
/// `log(exp(x1) + exp(x2))`, without overflow on the way.
pub const LOGADDEXP: Row = Row {
    name: "logaddexp",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => binary!(call real::logaddexp) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|point| share_of_sum(point, 1.0)); 2],
};

/// `logaddexp2(x1, x2)`
///
/// `log2(exp2(x1) + exp2(x2))`, without overflow on the way.
pub const LOGADDEXP2: Row = Row {
    name: "logaddexp2",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => binary!(call real::logaddexp2) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|point| share_of_sum(point, LN_2)); 2],
};

/// `float_power(x1, x2)`
///
/// As `power`, in float64 or complex128.
pub const FLOAT_POWER: Row = Row {
    name: "float_power",
    arity: 2,
    dtypes: DOUBLES,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { DOUBLES as same(Op::Power) },
    simd: Simd::None,
    wgsl: |_, _| Reusing(same(Op::Power)),
    derivatives: arithmetic::POWER.derivatives,
};

fn share_of_sum(Point { a, b, x, other, t, .. }: Point, log_of_base: f64) -> Term {
    let is_tied_at_infinity = a.binary(Op::Equal, b).and(a.unary(Op::Isinf));
    t * (is_tied_at_infinity.select(0.0, x - other) * log_of_base).unary(Op::Expit)
}
