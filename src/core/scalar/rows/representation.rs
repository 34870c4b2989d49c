//! The signs, classes and neighbours of floats, and the parts of complex numbers.

use super::*;
use crate::scalar::math::{complex, half, real};

/// `isnan(x)`
///
/// Whether the value, or either of its parts, is NaN.
pub const ISNAN: Row = Row {
    name: "isnan",
    arity: 1,
    dtypes: ANY,
    typing: Typing::Predicate,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        EXACT => |out, _| out.fill(0),
        floats(T) => unary!(T::is_nan),
        Complex128 => unary!(Complex::<f64>::is_nan),
    },
    simd: Simd::None,
    wgsl: |_, dtype| if !dtype.is_inexact() { Expression("0u") } else { Library },
    derivatives: &[Zero],
};

/// `isinf(x)`
///
/// Whether the value, or either of its parts, is infinite.
pub const ISINF: Row = Row {
    name: "isinf",
    arity: 1,
    dtypes: ANY,
    typing: Typing::Predicate,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        EXACT => |out, _| out.fill(0),
        floats(T) => unary!(T::is_infinite),
        Complex128 => unary!(complex::is_infinite),
    },
    simd: Simd::None,
    wgsl: |_, dtype| if !dtype.is_inexact() { Expression("0u") } else { Library },
    derivatives: &[Zero],
};

/// `isfinite(x)`
///
/// Whether the value is neither infinite nor NaN.
pub const ISFINITE: Row = Row {
    name: "isfinite",
    arity: 1,
    dtypes: ANY,
    typing: Typing::Predicate,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        EXACT => |out, _| out.fill(1),
        floats(T) => unary!(T::is_finite),
        Complex128 => unary!(Complex::<f64>::is_finite),
    },
    simd: Simd::None,
    wgsl: |_, dtype| if !dtype.is_inexact() { Expression("1u") } else { Library },
    derivatives: &[Zero],
};

/// `signbit(x)`
///
/// Whether the sign bit is set, as it is in -0.
pub const SIGNBIT: Row = Row {
    name: "signbit",
    arity: 1,
    dtypes: FLOATS,
    typing: Typing::Predicate,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { floats(T) => unary!(T::is_sign_negative) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Zero],
};

/// `copysign(x1, x2)`
///
/// The magnitude of `x1` with the sign of `x2`.
pub const COPYSIGN: Row = Row {
    name: "copysign",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { floats(T) => binary!(T::copysign) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[
        Of(|Point { a, y, t, .. }| {
            t * (a.unary(Op::Sign) * y.unary(Op::Sign)).kinked(a.is_zero(), a)
        }),
        Zero,
    ],
};

/// `nextafter(x1, x2)`
///
/// The float next to `x1` in the direction of `x2`.
pub const NEXTAFTER: Row = Row {
    name: "nextafter",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! {
        Float16 => binary!(half::next_after),
        Float32 => binary!(libm::nextafterf),
        Float64 => binary!(call libm::nextafter),
    },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { t, .. }| t), Zero],
};

/// `fabs(x)`
///
/// The absolute value of a real number, as a float.
pub const FABS: Row = Row {
    name: "fabs",
    arity: 1,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 2,
    cpu: loops! { FLOATS as same(Op::Abs) },
    simd: Simd::None,
    wgsl: |_, _| Reusing(same(Op::Abs)),
    derivatives: arithmetic::ABS.derivatives,
};

/// `heaviside(x1, x2)`
///
/// The step function: 0 where `x1` is negative, `x2` where it is zero, and 1 where it is positive.
pub const HEAVISIDE: Row = Row {
    name: "heaviside",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => binary!(call real::heaviside) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(step_at_zero), Of(|Point { a, t, .. }| a.is_zero().select(t, 0.0))],
};

/// `a * 2^b`, for a float `b` that is whole or infinite.
pub const LDEXP: Row = Row {
    name: "ldexp",
    arity: 2,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => binary!(call |a, b| libm::scalbn(a, b as i32)) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Of(|Point { b, t, one, .. }| t * one.binary(Op::Ldexp, b)), Zero],
};

/// The exponent that `frexp` gives, as a float.
pub const FREXP_EXPONENT: Row = Row {
    name: "frexp_exponent",
    arity: 1,
    dtypes: FLOATS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { Float64 => unary!(call |x| libm::frexp(x).1.into()) },
    simd: Simd::None,
    wgsl: from_library,
    derivatives: &[Zero],
};

/// `conj(x)`
///
/// The complex conjugate.
#[doc(alias = "conjugate")]
pub const CONJ: Row = Row {
    name: "conj",
    arity: 1,
    dtypes: NUMBERS,
    typing: Typing::Common,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! {
        complex(T) => unary!(|z: Complex<T>| z.conj()),
        REALS => copy,
    },
    simd: Simd::None,
    wgsl: |_, dtype| if !dtype.is_complex() { Expression("#0") } else { Library },
    derivatives: &[Of(|Point { t, .. }| t.unary(Op::Conj))],
};

/// A complex number from its two parts.
pub const COMPLEX: Row = Row {
    name: "complex",
    arity: 2,
    dtypes: SINGLE_DOUBLE,
    typing: Typing::ComplexResult,
    integers: Integers::UNBOUNDED,
    cost: 1,
    cpu: loops! { floats(T) => binary!(|re: T, im: T| [re, im]) },
    simd: Simd::None,
    wgsl: |_, dtype| Expression(if dtype == Float32 { "vec2(#0, #1)" } else { "vec4(#0, #1)" }),
    derivatives: &[Of(|Point { t, .. }| t.real()), Of(|Point { t, .. }| -t.imag())],
};

/// The imaginary part of a complex number.
pub const IMAG: Row = Row {
    name: "imag",
    arity: 1,
    dtypes: COMPLEXES,
    typing: Typing::RealResult,
    integers: Integers::UNBOUNDED,
    cost: 8,
    cpu: loops! { complex(T) => unary!(|z: Complex<T>| z.im) },
    simd: Simd::None,
    wgsl: |_, dtype| Expression(if dtype == Complex64 { "#0.y" } else { "#0.zw" }),
    derivatives: &[Of(|Point { t, .. }| t.times_i(-1.0))],
};
