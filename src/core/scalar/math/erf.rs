//! The error function of a complex number.

use super::complex::reciprocal;
use super::elementary::{NAN, exp};
use num_complex::Complex64 as Z;
use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

/// The spacing of the quadrature nodes; the rule's error is about `exp(-(pi / STEP)^2)`.
const STEP: f64 = 0.5;
const NODES: u32 = 14;
/// Enough of the Taylor series for the unit disc.
const TERMS: u32 = 19;
/// An exponent below this gives zero.
const UNDERFLOW: f64 = -750.0;

pub fn erf(z: Z) -> Z {
    if z.im == 0.0 {
        return Z::new(libm::erf(z.re), if z.re * z.re < -UNDERFLOW { z.im } else { 0.0 });
    }
    if z.re == 0.0 && (z.im.is_nan() || z.im.abs() > 27.0) {
        return Z::new(z.re, z.im * f64::INFINITY);
    }
    let result = if z.norm_sqr() < 1.0 {
        let (mut term, mut sum) = (z, z);
        for n in (1..TERMS).map(f64::from) {
            term *= z * z / -n;
            sum += term / (2.0 * n + 1.0);
        }
        sum * FRAC_2_SQRT_PI
    } else if z.re < 0.0 {
        right_erfc(-z) - 1.0
    } else {
        1.0 - right_erfc(z)
    };
    Z::new(if z.re == 0.0 { z.re } else { result.re }, result.im)
}

pub fn erfc(z: Z) -> Z {
    if z.im == 0.0 {
        Z::new(libm::erfc(z.re), if z.re == 0.0 { -z.im } else { 0.0 })
    } else if z.re == 0.0 || z.norm_sqr() < 0.25 {
        1.0 - erf(z)
    } else if z.re < 0.0 {
        2.0 - right_erfc(-z)
    } else {
        right_erfc(z)
    }
}

/// For the right half-plane, where erfc is `z exp(-z^2) / pi` times the integral over all real `t`
/// of `exp(-t^2) / (z^2 + t^2)`. Equally spaced nodes sum that to full precision, once the residue
/// of the integrand's poles is added.
#[inline(never)]
fn right_erfc(z: Z) -> Z {
    let Z { re: x, im: y } = z;
    let exponent = Z::new((y - x) * (y + x), -2.0 * x * y);
    if exponent.re < UNDERFLOW {
        return Z::ZERO;
    }
    if !z.is_finite() {
        return NAN;
    }
    // Of two interleaved grids, take the one that stays further from the poles.
    let has_node_at_zero = (0.25..0.75).contains(&(y.abs() / STEP).fract());
    let (start, residue_sign) = if has_node_at_zero { (0.0, -1.0) } else { (0.5, 1.0) };
    let (inverse, mut sum) = (reciprocal(z), Z::ZERO);
    for index in (0..NODES).rev() {
        let t = (f64::from(index) + start) * STEP;
        let weight = if t == 0.0 { 0.5 } else { libm::exp(-t * t) };
        sum += reciprocal(z + inverse * (t * t)) * weight;
    }
    let factor = sum * (2.0 * STEP / PI);
    // Two steps let the product be finite where the exponential alone is not.
    let lift = if exponent.re > 700.0 { 16.0 } else { 0.0 };
    let rule = match exp(exponent - lift) {
        growth if growth.is_finite() => growth * factor * libm::exp(lift),
        _ => exp(Z::new(0.0, exponent.im)) * factor * f64::INFINITY,
    };
    if x < PI / STEP {
        rule + reciprocal(1.0 + exp(z * (TAU / STEP)) * residue_sign) * 2.0
    } else {
        rule
    }
}
