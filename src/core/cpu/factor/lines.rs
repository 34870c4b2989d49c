//! The inner loops. A line holds real numbers, or complex ones as pairs of floats.

use crate::typed::cast_slice_mut;
use crate::vector::Pair;
use num_complex::Complex64 as Z;

#[inline(always)]
pub fn element(line: &[f64], at: usize, parts: usize) -> Z {
    Z::new(line[at * parts], if parts == 2 { line[at * parts + 1] } else { 0.0 })
}

/// The sum of `conj(x) * y`.
#[inline(never)]
pub fn dot(x: &[f64], y: &[f64], parts: usize) -> Z {
    let y = &y[..x.len()];
    let (xs, ys) = (x.as_chunks::<2>().0, y.as_chunks::<2>().0);
    let (mut first, mut second) = (Pair::splat(0.0), Pair::splat(0.0));
    if parts == 2 {
        for i in 0..xs.len() {
            let (x, y) = (Pair::load(&xs[i]), Pair::load(&ys[i]));
            first = first + x * y;
            second = second + x * y.swapped();
        }
        let (first, second) = (first.lanes(), second.lanes());
        return Z::new(first[0] + first[1], second[0] - second[1]);
    }
    let (xs, ys) = (xs.as_chunks::<2>().0, ys.as_chunks::<2>().0);
    for i in 0..xs.len() {
        first = first + Pair::load(&xs[i][0]) * Pair::load(&ys[i][0]);
        second = second + Pair::load(&xs[i][1]) * Pair::load(&ys[i][1]);
    }
    let [even, odd] = (first + second).lanes();
    let mut sum = even + odd;
    for i in 4 * xs.len()..x.len() {
        sum += x[i] * y[i];
    }
    sum.into()
}

/// `y += factor * x`. Real lines ignore the factor's imaginary part.
#[inline(never)]
pub fn add_multiple(y: &mut [f64], factor: Z, x: &[f64], parts: usize) {
    let (y, real) = (&mut y[..x.len()], Pair::splat(factor.re));
    let (xs, ys) = (x.as_chunks::<2>().0, y.as_chunks_mut::<2>().0);
    if parts == 2 {
        let imaginary = Pair::new(-factor.im, factor.im);
        for i in 0..xs.len() {
            let x = Pair::load(&xs[i]);
            ys[i] = (Pair::load(&ys[i]) + (real * x + imaginary * x.swapped())).lanes();
        }
        return;
    }
    let (xs, ys) = (xs.as_chunks::<2>().0, ys.as_chunks_mut::<2>().0);
    for i in 0..xs.len() {
        ys[i][0] = (Pair::load(&ys[i][0]) + real * Pair::load(&xs[i][0])).lanes();
        ys[i][1] = (Pair::load(&ys[i][1]) + real * Pair::load(&xs[i][1])).lanes();
    }
    for i in 4 * xs.len()..x.len() {
        y[i] += factor.re * x[i];
    }
}

/// Adds multiples of two lines to `y`, and then gives the sum of `conj(y) * v`.
#[inline(never)]
pub fn update_and_dot(y: &mut [f64], terms: [(Z, &[f64]); 2], v: &[f64], parts: usize) -> Z {
    let ([(f, first), (g, second)], mut sums) = (terms, [Pair::splat(0.0); 2]);
    let (first, second, v) = (&first[..y.len()], &second[..y.len()], &v[..y.len()]);
    if parts == 2 {
        add_multiple(y, f, first, parts);
        add_multiple(y, g, second, parts);
        return dot(y, v, parts);
    }
    let pairs = |line| <[f64]>::as_chunks::<2>(line).0.as_chunks::<4>().0;
    let ys = y.as_chunks_mut::<2>().0.as_chunks_mut::<4>().0.iter_mut();
    for (((y, x), z), v) in ys.zip(pairs(first)).zip(pairs(second)).zip(pairs(v)) {
        for k in 0..4 {
            let new = Pair::load(&y[k]) + Pair::load(&x[k]) * f.re + Pair::load(&z[k]) * g.re;
            (y[k], sums[k % 2]) = (new.lanes(), sums[k % 2] + new * Pair::load(&v[k]));
        }
    }
    let [even, odd] = (sums[0] + sums[1]).lanes();
    let mut sum = even + odd;
    for i in y.len() & !7..y.len() {
        y[i] = y[i] + first[i] * f.re + second[i] * g.re;
        sum += y[i] * v[i];
    }
    sum.into()
}

/// `x -= tau v (v* x)` for `count` short vectors, `stride` elements apart, whose own elements are
/// `step` apart. `v` is 1, `second` and, in real lines only, perhaps a `third`.
#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn reflect_short(
    x: &mut [f64],
    [step, stride, count]: [usize; 3],
    tau: Z,
    second: Z,
    third: Option<f64>,
    parts: usize,
) {
    if parts == 2 {
        let x: &mut [Z] = cast_slice_mut(x);
        for at in (0..count).map(|i| i * stride) {
            let sum = tau * (x[at] + second.conj() * x[at + step]);
            x[at] -= sum;
            x[at + step] -= sum * second;
        }
        return;
    }
    let reflected = |[p, q, r]: [Pair; 3], third: f64| {
        let sum = p + q * second.re + r * third;
        [p - sum * tau.re, q - sum * (tau.re * second.re), r - sum * (tau.re * third)]
    };
    let mut done = 0;
    if let (1, Some(third)) = (stride, third) {
        done = count & !1;
        let (ps, rest) = x.split_at_mut(step);
        let (qs, rs) = rest.split_at_mut(step);
        let [ps, qs, rs] = [ps, qs, rs].map(|line| line[..done].as_chunks_mut().0);
        for ((p, q), r) in ps.iter_mut().zip(qs).zip(rs) {
            [*p, *q, *r] = reflected([&*p, q, r].map(Pair::load), third).map(Pair::lanes);
        }
    }
    // Without a third element, the second takes its place with a weight of 0.
    let (far, third) = third.map_or((step, 0.0), |third| (2 * step, third));
    for at in (done..count).map(|i| i * stride) {
        let (p, q, r) = (x[at], x[at + step], x[at + far]);
        let sum = p + second.re * q + third * r;
        x[at + far] = r - sum * (tau.re * third);
        x[at + step] = q - sum * (tau.re * second.re);
        x[at] = p - sum * tau.re;
    }
}

/// Divides by the greatest magnitude of a float, so that squares are safe, and gives that.
pub fn shrink(x: &mut [f64]) -> f64 {
    let size = largest(x);
    divide(x, size.into(), 1);
    size
}

#[inline(never)]
pub fn fill(x: &mut [f64], value: f64) {
    x.fill(value);
}

#[inline(never)]
pub fn swap(x: &mut [f64], y: &mut [f64]) {
    x.swap_with_slice(y);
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
    // SIMD compares only signed integers of this width.
    f64::from_bits(x.iter().fold(0, |most, x| (x.abs().to_bits() as i64).max(most)) as u64)
}
