//! The inner loops. A line holds real numbers, or complex ones as pairs of floats.

use num_complex::Complex64 as Z;

type Pair = [f64; 2];

#[cfg(target_feature = "simd128")]
mod lanes {
    use super::Pair;
    use core::arch::wasm32::{f64x2_add, f64x2_mul, i64x2_shuffle, v128};
    use std::mem::transmute;

    #[inline(always)]
    fn vector(pair: Pair) -> v128 {
        // SAFETY: both types are 16 bytes of which every bit pattern is valid.
        unsafe { transmute(pair) }
    }

    #[inline(always)]
    fn pair(vector: v128) -> Pair {
        // SAFETY: both types are 16 bytes of which every bit pattern is valid.
        unsafe { transmute(vector) }
    }

    #[inline(always)]
    pub fn add(a: Pair, b: Pair) -> Pair {
        pair(f64x2_add(vector(a), vector(b)))
    }

    #[inline(always)]
    pub fn mul(a: Pair, b: Pair) -> Pair {
        pair(f64x2_mul(vector(a), vector(b)))
    }

    #[inline(always)]
    pub fn swap(a: Pair) -> Pair {
        pair(i64x2_shuffle::<1, 0>(vector(a), vector(a)))
    }
}

#[cfg(not(target_feature = "simd128"))]
mod lanes {
    use super::Pair;

    pub fn add(a: Pair, b: Pair) -> Pair {
        [a[0] + b[0], a[1] + b[1]]
    }

    pub fn mul(a: Pair, b: Pair) -> Pair {
        [a[0] * b[0], a[1] * b[1]]
    }

    pub fn swap(a: Pair) -> Pair {
        [a[1], a[0]]
    }
}

use lanes::{add, mul, swap};

/// The sum of `conj(x) * y`.
#[inline(never)]
pub fn dot(x: &[f64], y: &[f64], parts: usize) -> Z {
    let y = &y[..x.len()];
    let (xs, ys) = (x.as_chunks::<2>().0, y.as_chunks::<2>().0);
    let (mut first, mut second) = ([0.0; 2], [0.0; 2]);
    if parts == 2 {
        for i in 0..xs.len() {
            first = add(first, mul(xs[i], ys[i]));
            second = add(second, mul(xs[i], swap(ys[i])));
        }
        return Z::new(first[0] + first[1], second[0] - second[1]);
    }
    let (xs, ys) = (xs.as_chunks::<2>().0, ys.as_chunks::<2>().0);
    for i in 0..xs.len() {
        first = add(first, mul(xs[i][0], ys[i][0]));
        second = add(second, mul(xs[i][1], ys[i][1]));
    }
    let [even, odd] = add(first, second);
    let mut sum = even + odd;
    for i in 4 * xs.len()..x.len() {
        sum += x[i] * y[i];
    }
    sum.into()
}

/// `y += factor * x`. Real lines ignore the factor's imaginary part.
#[inline(never)]
pub fn add_multiple(y: &mut [f64], factor: Z, x: &[f64], parts: usize) {
    let (y, real) = (&mut y[..x.len()], [factor.re; 2]);
    let (xs, ys) = (x.as_chunks::<2>().0, y.as_chunks_mut::<2>().0);
    if parts == 2 {
        let imaginary = [-factor.im, factor.im];
        for i in 0..xs.len() {
            ys[i] = add(ys[i], add(mul(real, xs[i]), mul(imaginary, swap(xs[i]))));
        }
        return;
    }
    let (xs, ys) = (xs.as_chunks::<2>().0, ys.as_chunks_mut::<2>().0);
    for i in 0..xs.len() {
        ys[i][0] = add(ys[i][0], mul(real, xs[i][0]));
        ys[i][1] = add(ys[i][1], mul(real, xs[i][1]));
    }
    for i in 4 * xs.len()..x.len() {
        y[i] += factor.re * x[i];
    }
}

/// `(x, y) = (cos x + sin y, cos y - sin x)`.
#[inline(never)]
pub fn rotate(x: &mut [f64], y: &mut [f64], cos: f64, sin: f64) {
    let y = &mut y[..x.len()];
    let ((xs, x_rest), (ys, y_rest)) = (x.as_chunks_mut::<2>(), y.as_chunks_mut::<2>());
    for i in 0..xs.len() {
        let (x, y) = (xs[i], ys[i]);
        xs[i] = add(mul([cos; 2], x), mul([sin; 2], y));
        ys[i] = add(mul([cos; 2], y), mul([-sin; 2], x));
    }
    if let ([x], [y]) = (x_rest, y_rest) {
        (*x, *y) = (cos * *x + sin * *y, cos * *y - sin * *x);
    }
}

#[inline(never)]
pub fn scale(x: &mut [f64], factor: f64) {
    x.iter_mut().for_each(|x| *x *= factor);
}

/// Divides each element. Smith's method keeps a complex divisor's square from overflowing.
#[inline(never)]
pub fn divide(x: &mut [f64], divisor: Z, parts: usize) {
    if parts == 1 || divisor.im == 0.0 {
        return x.iter_mut().for_each(|x| *x /= divisor.re);
    }
    let Z { re, im } = divisor;
    let (p, q) = if re.abs() >= im.abs() { (1.0, im / re) } else { (re / im, 1.0) };
    let size = re * p + im * q;
    for [a, b] in x.as_chunks_mut().0 {
        (*a, *b) = ((*a * p + *b * q) / size, (*b * p - *a * q) / size);
    }
}

/// The greatest magnitude of a float, or NaN if there is one.
#[inline(never)]
pub fn largest(x: &[f64]) -> f64 {
    f64::from_bits(x.iter().fold(0, |most, x| x.abs().to_bits().max(most)))
}
