//! The elementary functions of a complex number. Infinities, NaN and the sign of zero on a branch
//! cut follow C99's Annex G; the inverse functions use Kahan's formulas.

use super::Real;
use super::complex::{is_infinite, multiply_keeping_infinity, narrow, widen};
use libm::{atan2, hypot, sincos};
use num_complex::{Complex, Complex64 as Z};
use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_E};

pub const NAN: Z = Z::new(f64::NAN, f64::NAN);
/// Beyond this, 1 is negligible beside a number.
const LARGE: f64 = 1e17;
/// The greatest whole number whose exponential is finite.
const EXP_LIMIT: f64 = 709.0;

/// `-i f(i z)`, which turns a hyperbolic function into a circular one and back.
fn rotated(f: fn(Z) -> Z, z: Z) -> Z {
    let result = f(Z::new(-z.im, z.re));
    Z::new(result.im, -result.re)
}

/// `z * exp(x)`, which may be finite where `exp(x)` is not.
#[inline(never)]
fn times_exp(mut z: Z, mut x: f64) -> Z {
    for _ in 0..2 {
        if x > EXP_LIMIT {
            (z, x) = (z * libm::exp(EXP_LIMIT), x - EXP_LIMIT);
        }
    }
    z * libm::exp(x)
}

pub fn sqrt(z: Z) -> Z {
    let Z { re: x, im: y } = z;
    if y.is_infinite() {
        return Z::new(f64::INFINITY, y);
    }
    if z == Z::ZERO {
        return Z::new(0.0, y);
    }
    let root_of_scale = match x.abs().max(y.abs()) {
        1e300.. => 0.5,
        ..1e-300 => (1u64 << 60) as f64,
        _ => 1.0,
    };
    let scaled = z * (root_of_scale * root_of_scale);
    let larger = (0.5 * (hypot(scaled.re, scaled.im) + scaled.re.abs())).sqrt() / root_of_scale;
    let smaller = y.abs() / (2.0 * larger);
    let (re, im) = if x == 0.0 {
        (larger, larger)
    } else if x > 0.0 {
        (larger, smaller)
    } else {
        (smaller, larger)
    };
    Z::new(re, im.copysign(y))
}

pub fn exp(z: Z) -> Z {
    let Z { re: x, im: y } = z;
    if y == 0.0 {
        return Z::new(libm::exp(x), y);
    }
    if x.is_infinite() && !y.is_finite() {
        return if x < 0.0 { Z::new(0.0, 0f64.copysign(y)) } else { Z::new(x, f64::NAN) };
    }
    let (sin, cos) = sincos(y);
    times_exp(Z::new(cos, sin), x)
}

/// The exponent is rounded to the operand's precision, as in NumPy.
pub fn exp2<T: Real>(z: Complex<T>) -> Complex<T> {
    narrow(exp(widen(z * T::LN_2())))
}

/// NumPy's formula, with each step rounded as there.
pub fn expm1<T: Real>(z: Complex<T>) -> Complex<T> {
    let Z { re: x, im: y } = widen(z);
    let (sin, cos) = sincos(y);
    let [sin, cos, half_sin, rise, size] =
        [sin, cos, libm::sin(0.5 * y), libm::expm1(x), libm::exp(x)].map(T::of);
    Complex::new(rise * cos - (half_sin + half_sin) * half_sin, size * sin)
}

/// The rounded square and its rounding error, by Dekker's splitting.
fn exact_square(x: f64) -> (f64, f64) {
    let spread = x * f64::from((1 << 27) + 1);
    let high = spread - (spread - x);
    let (low, square) = (x - high, x * x);
    (square, high * high - square + 2.0 * high * low + low * low)
}

pub fn log(z: Z) -> Z {
    let (x, y) = (z.re.abs(), z.im.abs());
    let ((a, a_error), (b, b_error)) = (exact_square(x.max(y)), exact_square(x.min(y)));
    let re = match hypot(x, y) {
        0.875..1.5 => {
            // Next to the unit circle, `x^2 + y^2 - 1` cancels down to the squares' rounding errors.
            let excess = if a < 0.75 { (a - 0.5) + (b - 0.5) } else { a - 1.0 + b };
            0.5 * libm::log1p(excess + (a_error + b_error))
        }
        modulus @ 0.125..8.0 => {
            // A small logarithm would magnify the rounding of the modulus, so that is taken back.
            let (square, error) = exact_square(modulus);
            libm::log(modulus) + 0.5 * (a - square + b + (a_error + b_error - error)) / square
        }
        1e300.. => libm::log(hypot(0.5 * x, 0.5 * y)) + LN_2,
        ..1e-300 => libm::log(hypot(x / f64::EPSILON, y / f64::EPSILON)) - 52.0 * LN_2,
        modulus => libm::log(modulus),
    };
    Z::new(re, atan2(z.im, z.re))
}

pub fn log2(z: Z) -> Z {
    log(z) * LOG2_E
}

pub fn log10(z: Z) -> Z {
    log(z) * LOG10_E
}

/// Keeps the digits of a small `z`, which NumPy loses by adding 1 first.
pub fn log1p(z: Z) -> Z {
    let Z { re: x, im: y } = z;
    if x.abs() < 0.5 && y.abs() < 0.5 && z != Z::ZERO {
        Z::new(0.5 * libm::log1p(x * (2.0 + x) + y * y), atan2(y, 1.0 + x))
    } else {
        log(Z::new(1.0 + x, y))
    }
}

pub fn xlogy(x: Z, y: Z) -> Z {
    if x == Z::ZERO && !y.is_nan() { Z::ZERO } else { multiply_keeping_infinity(x, log(y)) }
}

/// `(a sinh(x), b cosh(x))`.
fn hyperbolic_pair(x: f64, a: f64, b: f64) -> (f64, f64) {
    if x.abs() > EXP_LIMIT {
        let half = times_exp(Z::new(a * x.signum(), b), EXP_LIMIT) * 0.5;
        let Z { re, im } = times_exp(half, x.abs() - EXP_LIMIT);
        (re, im)
    } else {
        (a * libm::sinh(x), b * libm::cosh(x))
    }
}

pub fn sinh(z: Z) -> Z {
    let Z { re: x, im: y } = z;
    if y == 0.0 {
        return Z::new(libm::sinh(x), y);
    }
    if !y.is_finite() && (x == 0.0 || x.is_infinite()) {
        return Z::new(if x == 0.0 { x } else { f64::INFINITY }, f64::NAN);
    }
    let (sin, cos) = sincos(y);
    let (re, im) = hyperbolic_pair(x, cos, sin);
    Z::new(re, im)
}

pub fn cosh(z: Z) -> Z {
    let Z { re: x, im: y } = z;
    if y == 0.0 {
        return Z::new(libm::cosh(x), if x.is_nan() { y } else { y * x.signum() });
    }
    if !y.is_finite() && (x == 0.0 || x.is_infinite()) {
        return if x == 0.0 { Z::new(f64::NAN, 0.0) } else { Z::new(f64::INFINITY, f64::NAN) };
    }
    let (sin, cos) = sincos(y);
    let (im, re) = hyperbolic_pair(x, sin, cos);
    Z::new(re, im)
}

pub fn tanh(z: Z) -> Z {
    let Z { re: x, im: y } = z;
    if x.is_nan() && y == 0.0 {
        return z;
    }
    if !y.is_finite() {
        return match x.abs() {
            f64::INFINITY => Z::new(x.signum(), 0f64.copysign(y)),
            0.0 => Z::new(x, f64::NAN),
            _ => NAN,
        };
    }
    let (sin, cos) = sincos(y);
    if x.abs() > 20.0 {
        return Z::new(x.signum(), 4.0 * sin * cos * libm::exp(-2.0 * x.abs()));
    }
    let sinh = libm::sinh(x);
    Z::new(sinh * libm::cosh(x), sin * cos) / (sinh * sinh + cos * cos)
}

pub fn sin(z: Z) -> Z {
    // Swapping the parts is `i conj(z)`, and sinh commutes with conjugation.
    let result = sinh(Z::new(z.im, z.re));
    Z::new(result.im, result.re)
}

pub fn cos(z: Z) -> Z {
    cosh(Z::new(-z.im, z.re))
}

pub fn tan(z: Z) -> Z {
    rotated(tanh, z)
}

/// The real parts of arcsin and arccos, and the size of the imaginary part that they share.
fn inverse_sine_parts(z: Z) -> (f64, f64, f64) {
    let (x, y) = (z.re, z.im.abs());
    if x == 0.0 && y.is_nan() {
        return (x, FRAC_PI_2, y);
    }
    if x.abs() > LARGE || y > LARGE {
        return (atan2(x, y), atan2(y, x), log(z).re + LN_2);
    }
    let (below, above) = (sqrt(Z::new(1.0 - x, y)), sqrt(Z::new(1.0 + x, y)));
    (
        atan2(x, below.re * above.re + below.im * above.im),
        2.0 * atan2(below.re, above.re),
        libm::asinh(below.re * above.im + below.im * above.re),
    )
}

pub fn arcsin(z: Z) -> Z {
    let (angle, _, size) = inverse_sine_parts(z);
    Z::new(angle, size.copysign(z.im))
}

pub fn arccos(z: Z) -> Z {
    let (_, angle, size) = inverse_sine_parts(z);
    Z::new(angle, -size.copysign(z.im))
}

pub fn arcsinh(z: Z) -> Z {
    rotated(arcsin, z)
}

pub fn arccosh(z: Z) -> Z {
    let (_, angle, size) = inverse_sine_parts(z);
    Z::new(size, if z.im.is_nan() { angle } else { angle.copysign(z.im) })
}

pub fn arctanh(z: Z) -> Z {
    let (x, y) = (z.re.abs(), z.im.abs());
    let (re, im) = if is_infinite(z) || x == 0.0 && y.is_nan() {
        (0.0, if y.is_nan() { y } else { FRAC_PI_2 })
    } else if x + y > LARGE {
        let half_modulus = hypot(0.5 * x, 0.5 * y);
        (0.25 * x / half_modulus / half_modulus, FRAC_PI_2)
    } else {
        let re = if x == 1.0 && y < 1.0 / LARGE {
            0.5 * (LN_2 - libm::log(y))
        } else {
            0.25 * libm::log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y))
        };
        let (larger, smaller) = (x.max(y), x.min(y));
        let inside = (1.0 - larger) * (1.0 + larger) - smaller * smaller;
        (re, if x.is_nan() { x } else { 0.5 * atan2(2.0 * y, inside) })
    };
    Z::new(re.copysign(z.re), im.copysign(z.im))
}

pub fn arctan(z: Z) -> Z {
    rotated(arctanh, z)
}
