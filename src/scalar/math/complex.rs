//! Complex arithmetic and order.

use super::Real;
use num_complex::{Complex, Complex64 as Z};

/// Smith's method, which avoids squaring the divisor's parts.
#[inline]
pub fn divide<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    if b.re == T::zero() && b.im == T::zero() {
        Complex::new(a.re / T::zero(), a.im / T::zero())
    } else if b.re.abs() >= b.im.abs() {
        let ratio = b.im / b.re;
        Complex::new(a.re + a.im * ratio, a.im - a.re * ratio) * (b.re + b.im * ratio).recip()
    } else {
        let ratio = b.re / b.im;
        Complex::new(a.re * ratio + a.im, a.im * ratio - a.re) * (b.im + b.re * ratio).recip()
    }
}

#[inline]
pub fn reciprocal<T: Real>(z: Complex<T>) -> Complex<T> {
    if z.im.abs() <= z.re.abs() {
        let ratio = z.im / z.re;
        Complex::new(T::one(), -ratio) / (z.re + z.im * ratio)
    } else {
        let ratio = z.re / z.im;
        Complex::new(ratio, -T::one()) / (z.re * ratio + z.im)
    }
}

/// Lexicographic, and false if any part is NaN.
pub fn less(a: Z, b: Z) -> bool {
    a.re < b.re && !a.im.is_nan() && !b.im.is_nan() || a.re == b.re && a.im < b.im
}

pub fn less_equal(a: Z, b: Z) -> bool {
    less(a, b) || a == b
}

/// Numbers come first, then those whose imaginary part, real part and both parts are NaN. Each
/// group is in lexicographic order of the parts that are not NaN.
pub fn sorts_before(a: Z, b: Z) -> bool {
    let group = |z: Z| (z.re.is_nan(), z.im.is_nan());
    if group(a) == group(b) {
        a.re < b.re || (a.re == b.re || a.re.is_nan()) && a.im < b.im
    } else {
        group(a) < group(b)
    }
}
