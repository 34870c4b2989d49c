//! Implicit QR iteration on real tridiagonal and bidiagonal matrices.

use super::Matrix;
use super::householder::RESCALE;
use super::lines::{largest, scale};
use crate::error::Result;
use crate::fail;

const ROUNDOFF: f64 = f64::EPSILON / 2.0;
/// After each run of this many sweeps for one value, more of what is small beside the whole matrix
/// counts as zero.
const PATIENT_SWEEPS: usize = 40;

/// A band whose largest element is between about 1 and 1e130, so that squares are safe.
pub struct Band<'a> {
    pub diagonal: &'a mut [f64],
    /// Element `k` joins `k` and `k + 1`. The last one is 0.
    pub beside: &'a mut [f64],
    /// Each rotation of the band's rows is applied to the lines of `left`.
    pub left: &'a mut Matrix,
    pub right: &'a mut Matrix,
}

/// The cosine and sine that rotate `(x, y)` to `(length, 0)`, and that length.
fn rotation(x: f64, y: f64) -> (f64, f64, f64) {
    if y == 0.0 {
        return (1.0, 0.0, x);
    }
    let square = x * x + y * y;
    if square < 1e-280 {
        let (cos, sin, length) = rotation(x * RESCALE, y * RESCALE);
        return (cos, sin, length / RESCALE);
    }
    let length = square.sqrt();
    (x / length, y / length, length)
}

/// The eigenvalue of `[[a, b], [b, c]]` that is nearer to `c`. `b` is not 0.
fn wilkinson_shift(a: f64, b: f64, c: f64) -> f64 {
    let half = (a - c) / 2.0;
    c - b * (b / (half + libm::hypot(half, b).copysign(half)))
}

impl Band<'_> {
    /// Leaves the eigenvalues of a symmetric band on the diagonal, ascending.
    pub fn eigenvalues(&mut self) -> Result<()> {
        self.converge(Self::symmetric_sweep, ROUNDOFF)?;
        self.sort(1.0);
        Ok(())
    }

    /// Leaves the singular values of an upper band on the diagonal, descending.
    pub fn singular_values(&mut self) -> Result<()> {
        // The shifts come from squares, so they cannot part values that are a few roundings apart.
        self.converge(Self::upper_sweep, 8.0 * ROUNDOFF)?;
        for (k, value) in self.diagonal.iter_mut().enumerate() {
            if *value < 0.0 && self.right.count > 0 {
                scale(self.right.line(k, 0), -1.0);
            }
            *value = value.abs();
        }
        self.sort(-1.0);
        Ok(())
    }

    /// Sweeps the last block `first..=last` that has no zero beside its diagonal, until none is left.
    #[inline(never)]
    fn converge(&mut self, sweep: fn(&mut Self, usize, usize), tolerance: f64) -> Result<()> {
        let noise = tolerance * largest(self.diagonal).max(largest(self.beside));
        'values: for last in (1..self.diagonal.len()).rev() {
            for sweeps in 0..10 * (PATIENT_SWEEPS + last) {
                let floor = (sweeps / PATIENT_SWEEPS) as f64 * noise * noise;
                let mut first = last;
                while first > 0 {
                    let (d, e) = (&self.diagonal[first - 1..=first], &mut self.beside[first - 1]);
                    if *e * *e <= tolerance * tolerance * (d[0] * d[1]).abs() + floor {
                        *e = 0.0;
                        break;
                    }
                    first -= 1;
                }
                if first == last {
                    continue 'values;
                }
                sweep(self, first, last);
            }
            fail!(LinAlg, "the iteration did not converge");
        }
        Ok(())
    }

    fn symmetric_sweep(&mut self, first: usize, last: usize) {
        let (d, e) = (&mut *self.diagonal, &mut *self.beside);
        let shift = wilkinson_shift(d[last - 1], e[last - 1], d[last]);
        // `x` is the pivot of the shifted matrix's QR step, and `moved` has gone from `d[k]`.
        let (mut x, mut cos, mut sin, mut moved) = (d[first] - shift, 1.0, 1.0, 0.0);
        for k in first..last {
            let (bulge, joint) = (sin * e[k], cos * e[k]);
            let length;
            (cos, sin, length) = rotation(x, bulge);
            if k > first {
                e[k - 1] = length;
            }
            let top = d[k] - moved;
            let mixed = (d[k + 1] - top) * sin + 2.0 * cos * joint;
            moved = sin * mixed;
            d[k] = top + moved;
            x = cos * mixed - joint;
            self.left.rotate(k, cos, sin);
        }
        d[last] -= moved;
        e[last - 1] = x;
    }

    fn upper_sweep(&mut self, first: usize, last: usize) {
        let (d, e) = (&mut *self.diagonal, &mut *self.beside);
        let size = largest(&d[first..=last]).max(largest(&e[first..last]));
        if d[first..=last].iter().any(|d| d.abs() <= ROUNDOFF * size) {
            return self.unshifted_sweep(first, last);
        }
        // The shift is that of the band's Gram matrix, over `size` squared.
        let [p, q, r, top] = [d[last - 1], e[last - 1], d[last], d[first]].map(|x| x / size);
        let above = if last - 1 > first { e[last - 2] / size } else { 0.0 };
        let shift = wilkinson_shift(p * p + above * above, p * q, r * r + q * q);
        let (mut x, mut bulge) = ((top * top - shift) * size, top * e[first]);
        for k in first..last {
            let (cos, sin, length) = rotation(x, bulge);
            if k > first {
                e[k - 1] = length;
            }
            self.right.rotate(k, cos, sin);
            let (joint, next) = (cos * e[k] - sin * d[k], cos * d[k + 1]);
            let (cos, sin, length) = rotation(cos * d[k] + sin * e[k], sin * d[k + 1]);
            self.left.rotate(k, cos, sin);
            (d[k], d[k + 1]) = (length, cos * next - sin * joint);
            (x, bulge) = (cos * joint + sin * next, sin * e[k + 1]);
            e[k + 1] *= cos;
        }
        e[last - 1] = x;
    }

    /// Demmel and Kahan's sweep, which subtracts nothing. It keeps tiny values accurate, and moves
    /// a zero to the end of the block, where a shifted sweep would stall on it.
    fn unshifted_sweep(&mut self, first: usize, last: usize) {
        let (d, e) = (&mut *self.diagonal, &mut *self.beside);
        let (mut right_cos, mut cos, mut sin) = (1.0, 1.0, 0.0);
        for k in first..last {
            let (right_sin, length);
            (right_cos, right_sin, length) = rotation(d[k] * right_cos, e[k]);
            if k > first {
                e[k - 1] = sin * length;
            }
            (cos, sin, d[k]) = rotation(cos * length, d[k + 1] * right_sin);
            self.right.rotate(k, right_cos, right_sin);
            self.left.rotate(k, cos, sin);
        }
        let end = d[last] * right_cos;
        (d[last], e[last - 1]) = (end * cos, end * sin);
    }

    /// Makes the values times `sign` ascend. Selection moves each vector at most once.
    #[inline(never)]
    fn sort(&mut self, sign: f64) {
        for k in 0..self.diagonal.len() {
            let mut best = k;
            for other in k + 1..self.diagonal.len() {
                if sign * self.diagonal[other] < sign * self.diagonal[best] {
                    best = other;
                }
            }
            self.diagonal.swap(k, best);
            for vectors in [&mut *self.left, &mut *self.right] {
                if best != k && vectors.count > 0 {
                    vectors.swap(k, best);
                }
            }
        }
    }
}
