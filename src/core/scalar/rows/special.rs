//! SciPy's special functions.

use super::*;
use crate::scalar::math::{bessel, elementary, erf, gamma, real, vector};
use std::f64::consts::{FRAC_2_SQRT_PI, PI};

/// `gamma(z)`
///
/// The gamma function: a signed infinity at zero, and NaN at the negative integers.
pub const GAMMA: Row = Row {
    name: "gamma",
    arity: 1,
    dtypes: SINGLE_DOUBLE | COMPLEXES,
    typing: Typing::DoubleFirst,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => unary!(call libm::tgamma),
        Complex128 => unary!(call gamma::complex_gamma),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, y, t, .. }| t * (y * x.unary(Op::Digamma)))],
};

/// `gammaln(x)`
///
/// The logarithm of the gamma function's magnitude.
pub const GAMMALN: Row = Row {
    name: "gammaln",
    arity: 1,
    dtypes: SINGLE_DOUBLE,
    typing: Typing::DoubleFirst,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => unary!(call real::gammaln) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * x.unary(Op::Digamma))],
};

/// `digamma(z)`
///
/// The derivative of the logarithm of the gamma function.
pub const DIGAMMA: Row = Row {
    name: "digamma",
    arity: 1,
    dtypes: SINGLE_DOUBLE | COMPLEXES,
    typing: Typing::DoubleFirst,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => unary!(call gamma::digamma),
        Complex128 => unary!(call gamma::complex_digamma),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * trigamma(x))],
};

/// `erf(z)`
///
/// The error function.
pub const ERF: Row = Row {
    name: "erf",
    arity: 1,
    dtypes: SINGLE_DOUBLE | COMPLEXES,
    typing: Typing::DoubleFirst,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => unary!(call libm::erf),
        Complex128 => unary!(call erf::erf),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * ((-x.square()).unary(Op::Exp) * FRAC_2_SQRT_PI))],
};

/// `erfc(x)`
///
/// `1 - erf(x)`, accurate for large `x`.
pub const ERFC: Row = Row {
    name: "erfc",
    arity: 1,
    dtypes: SINGLE_DOUBLE | COMPLEXES,
    typing: Typing::DoubleFirst,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => unary!(call libm::erfc),
        Complex128 => unary!(call erf::erfc),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| t * ((-x.square()).unary(Op::Exp) * -FRAC_2_SQRT_PI))],
};

/// `expit(x)`
///
/// The logistic function `1 / (1 + exp(-x))`.
pub const EXPIT: Row = Row {
    name: "expit",
    arity: 1,
    dtypes: SINGLE_DOUBLE,
    typing: Typing::DoubleFirst,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float32 => unary!(vector::expit), Float64 => pairs::expit },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, y, t, .. }| t * (y * (-x).unary(Op::Expit)))],
};

/// `xlogy(x, y)`
///
/// `x * log(y)`, which is 0 where `x` is 0 and `y` is not NaN.
pub const XLOGY: Row = Row {
    name: "xlogy",
    arity: 2,
    dtypes: SINGLE_DOUBLE | COMPLEXES,
    typing: Typing::DoubleFirst,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float64 => binary!(call real::xlogy),
        Complex128 => binary!(call elementary::xlogy),
    },
    simd: Simd::None,
    wgsl: from_library,
    // A probability of 0 adds nothing to an entropy, nor to its gradient.
    derivatives: &[
        Of(|Point { a, b, t, .. }| {
            t * a.or(b).select(b, 1.0).unary(Op::Log).kinked(a.or(b).is_zero(), a)
        }),
        Of(|Point { a, b, t, .. }| t * (a / a.or(b).select(b, 1.0))),
    ],
};

/// `-x ln x`, as SciPy's elementwise `entr`.
pub const ENTR: Row = Row {
    name: "entr",
    arity: 1,
    dtypes: SINGLE_DOUBLE,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => unary!(call real::entr) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { x, t, .. }| {
        -(t * (x.nonzero().unary(Op::Log) + x.binary(Op::NotEqual, 0.0)).kinked(x.is_zero(), x))
    })],
};

/// The modified Bessel function of the first kind at `a`, of the small whole order `b`.
pub const BESSEL_I: Row = Row {
    name: "bessel_i",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => binary!(call bessel::bessel_i) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[
        Of(|Point { a, b, t, .. }| {
            t * (a.binary(Op::BesselI, b - 1.0) * 0.5 + a.binary(Op::BesselI, b + 1.0) * 0.5)
        }),
        Zero,
    ],
};

/// The derivative of digamma: reflection, then the recurrence up to where the series converges.
fn trigamma(x: Term) -> Term {
    const STEPS: i32 = 12;
    const BERNOULLI: [f64; 6] =
        [-691.0 / 2730.0, 5.0 / 66.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 1.0 / 6.0];
    let is_left = x.real().binary(Op::Less, 0.5);
    let z = is_left.select(-x + 1.0, x);
    let inverse = (z + f64::from(STEPS)).unary(Op::Reciprocal);
    let square = inverse.square();
    let series =
        BERNOULLI.iter().fold(square * 0.0, |sum, &coefficient| (sum + coefficient) * square);
    let mut sum = (series + inverse * 0.5 + 1.0) * inverse;
    for step in 0..STEPS {
        sum = sum + (z + f64::from(step)).unary(Op::Reciprocal).square();
    }
    let fraction = is_left.select(x - x.real().unary(Op::Rint), 0.5);
    let sine = (fraction * PI).unary(Op::Sin);
    // Far from the real axis the sine overflows.
    let pole = sine.unary(Op::Isinf).select(0.0, (sine.unary(Op::Reciprocal) * PI).square());
    is_left.select(pole - sum, sum)
}
