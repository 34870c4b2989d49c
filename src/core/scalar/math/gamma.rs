//! The complex gamma function, and digamma. Each moves its argument away from the poles by
//! reflection and recurrence, until an asymptotic series converges.

use super::coefficients::DIGAMMA;
use super::complex::{divide, is_infinite, reciprocal};
use super::elementary::{NAN, exp, log, sinh, tan};
use super::vector::polynomial;
use num_complex::Complex64 as Z;
use std::f64::consts::{PI, TAU};

/// The series reach full precision from this far to the right of the poles, or above them.
const FAR: f64 = 10.0;
/// The Bernoulli numbers B2, B4, and so on.
const BERNOULLI: [f64; 8] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
];
const GAMMA_SERIES: [f64; 8] = series(true);
const DIGAMMA_SERIES: [f64; 8] = series(false);
/// Digamma's positive root, in two parts.
const ROOT: [f64; 2] = [1.4616321449683622, 9.549995429965697e-17];

/// `B(n) / n` for even `n`, or what integrating its term makes of it.
const fn series(is_integrated: bool) -> [f64; 8] {
    let (mut terms, mut index) = (BERNOULLI, 0);
    while index < terms.len() {
        let n = 2.0 * (index + 1) as f64;
        terms[index] /= if is_integrated { n * (n - 1.0) } else { n };
        index += 1;
    }
    terms
}

#[inline(never)]
fn complex_polynomial(z: Z, coefficients: &[f64]) -> Z {
    coefficients.iter().rfold(Z::ZERO, |sum, term| sum * z + term)
}

fn is_pole(z: Z) -> bool {
    z.im == 0.0 && z.re <= 0.0 && z.re.trunc() == z.re
}

fn is_near_poles(z: Z) -> bool {
    z.re < FAR && z.im.abs() < FAR
}

pub fn complex_gamma(z: Z) -> Z {
    if is_pole(z) || !z.is_finite() {
        let vanishes = z.im.is_infinite() && z.re.is_finite() && z.re < 0.5;
        return if vanishes { Z::ZERO } else { NAN };
    }
    if z.im == 0.0 {
        return Z::new(libm::tgamma(z.re), z.im);
    }
    if z.re >= 0.0 || !is_near_poles(z) {
        return exp(log_gamma(z));
    }
    // Whole turns come off exactly before the product with pi can round.
    let whole = z.re.round_ties_even();
    let swapped = sinh(Z::new(z.im, z.re - whole) * PI);
    let sine = Z::new(swapped.im, swapped.re) * if whole % 2.0 == 0.0 { 1.0 } else { -1.0 };
    exp(libm::log(PI) - log(sine) - log_gamma(1.0 - z))
}

/// Some logarithm of gamma, for `z` in the right half-plane or far from the real axis.
#[inline(never)]
fn log_gamma(mut z: Z) -> Z {
    let mut skipped = Z::ONE;
    while is_near_poles(z) {
        (skipped, z) = (skipped * z, z + 1.0);
    }
    let inverse = reciprocal(z);
    let correction = inverse * complex_polynomial(inverse * inverse, &GAMMA_SERIES);
    (z - 0.5) * log(z) - z - log(skipped) + (0.5 * libm::log(TAU) + correction)
}

pub fn digamma(mut x: f64) -> f64 {
    if x == 0.0 {
        return -1.0 / x;
    }
    if is_pole(x.into()) {
        return f64::NAN;
    }
    let mut sum = 0.0;
    if x < 0.0 {
        let offset = x - x.round_ties_even();
        sum = if offset.abs() == 0.5 { 0.0 } else { -PI / libm::tan(PI * offset) };
        x = 1.0 - x;
    }
    if x >= FAR {
        let z = 1.0 / (x * x);
        return sum + (libm::log(x) - 0.5 / x - z * polynomial(z, &DIGAMMA_SERIES));
    }
    if x < 1.0 {
        (sum, x) = (sum - 1.0 / x, x + 1.0);
    }
    while x > 2.0 {
        x -= 1.0;
        sum += 1.0 / x;
    }
    sum + (x - ROOT[0] - ROOT[1]) * polynomial(x - 1.5, &DIGAMMA) / x
}

pub fn complex_digamma(mut z: Z) -> Z {
    if is_pole(z) || z.re == f64::NEG_INFINITY && z.im.abs() < 16.0 {
        return NAN;
    }
    if is_infinite(z) {
        return log(z) + Z::ZERO;
    }
    if (z - 1.5).l1_norm() < 0.25 {
        return divide((z - ROOT[0] - ROOT[1]) * complex_polynomial(z - 1.5, &DIGAMMA), z);
    }
    let mut sum = Z::ZERO;
    if z.re < 0.0 && is_near_poles(z) {
        sum = reciprocal(tan((z - z.re.round_ties_even()) * PI)) * -PI;
        z = 1.0 - z;
    }
    while is_near_poles(z) {
        (sum, z) = (sum - reciprocal(z), z + 1.0);
    }
    let inverse = reciprocal(z);
    let square = inverse * inverse;
    sum + (log(z) - 0.5 * inverse - square * complex_polynomial(square, &DIGAMMA_SERIES))
}
