//! Real functions that `libm` lacks.

use super::{Real, vector};
use std::f64::consts::LN_2;

#[inline]
pub fn sign<T: Real>(x: T) -> T {
    let otherwise = if x.is_nan() { x } else { T::zero() };
    if x.abs() > T::zero() { T::one().copysign(x) } else { otherwise }
}

/// The quotient rounded down, and its remainder, as Python's `divmod` gives them.
pub fn floored<T: Real>(a: T, b: T) -> (T, T) {
    let (zero, one) = (T::zero(), T::one());
    let mut rest = a % b;
    if b == zero {
        return (a / b, rest);
    }
    let mut quotient = (a - rest) / b;
    if rest == zero {
        rest = zero.copysign(b);
    } else if (b < zero) != (rest < zero) {
        (quotient, rest) = (quotient - one, rest + b);
    }
    if quotient == zero {
        return (zero.copysign(a / b), rest);
    }
    // The division can round to just below a whole number.
    let floor = quotient.floor();
    (if quotient - floor > T::of(0.5) { floor + one } else { floor }, rest)
}

/// Goes through double precision, whose spare digits cover what the exponential magnifies.
pub fn power_single(x: f32, y: f32) -> f32 {
    let (x, y) = (f64::from(x), f64::from(y));
    let is_ordinary = x > 0.0 && (x + y).is_finite() && y != 2.0;
    (if is_ordinary { vector::exp(y * vector::log(x)) } else { power(x, y) }) as f32
}

pub fn power(x: f64, y: f64) -> f64 {
    if y == 2.0 { x * x } else { libm::pow(x, y) }
}

pub fn logaddexp(x: f64, y: f64) -> f64 {
    // Equal infinities have no difference to take.
    if x == y { x + LN_2 } else { x.max(y) + libm::log1p(libm::exp(-(x - y).abs())) }
}

/// As in SciPy, the pole at zero takes in the subnormals whose reciprocal overflows.
pub fn gammaln(x: f64) -> f64 {
    if !x.is_finite() {
        x
    } else if x.recip().is_infinite() {
        f64::INFINITY
    } else {
        libm::lgamma(x)
    }
}

pub fn xlogy(x: f64, y: f64) -> f64 {
    if x == 0.0 && !y.is_nan() { 0.0 } else { x * libm::log(y) }
}

pub fn entr(x: f64) -> f64 {
    if x < 0.0 {
        f64::NEG_INFINITY
    } else if x == 0.0 {
        0.0
    } else {
        -x * libm::log(x)
    }
}
