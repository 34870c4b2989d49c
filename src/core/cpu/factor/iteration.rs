//! Implicit QR iteration on real tridiagonal matrices.

use super::householder::RESCALE;
use super::lines::largest;
use super::rotations::Vectors;
use crate::error::Result;
use crate::fail;
use crate::scalar::math::vector::modulus;

pub const ROUNDOFF: f64 = f64::EPSILON / 2.0;
/// After each run of this many sweeps for one value, more of what is small beside the whole matrix
/// counts as zero.
const PATIENT_SWEEPS: usize = 40;

/// A band whose largest element is between about 1 and 1e130, so that squares are safe.
pub struct Band<'a> {
    pub diagonal: &'a mut [f64],
    /// Element `k` joins `k` and `k + 1`. The last one is 0.
    pub beside: &'a mut [f64],
    /// Each rotation of the band's rows is applied to the lines of `left`.
    pub left: Vectors<'a>,
    pub right: Vectors<'a>,
}

/// That of `libm` takes its root in software.
#[inline(never)]
pub fn hypot(x: f64, y: f64) -> f64 {
    modulus(x, y)
}

/// The cosine and sine that rotate `(x, y)` to `(length, 0)`, and that length.
pub fn rotation(x: f64, y: f64) -> (f64, f64, f64) {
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
    c - b * (b / (half + hypot(half, b).copysign(half)))
}

impl Band<'_> {
    /// Leaves the eigenvalues of a symmetric band on the diagonal, ascending.
    pub fn eigenvalues(&mut self) -> Result<()> {
        self.converge()?;
        self.sort(1.0);
        Ok(())
    }

    /// Sweeps the last block `first..=last` that has no zero beside its diagonal, until none is left.
    #[inline(never)]
    fn converge(&mut self) -> Result<()> {
        let noise = ROUNDOFF * largest(self.diagonal).max(largest(self.beside));
        'values: for last in (1..self.diagonal.len()).rev() {
            for sweeps in 0..10 * (PATIENT_SWEEPS + last) {
                let floor = (sweeps / PATIENT_SWEEPS) as f64 * noise * noise;
                let mut first = last;
                while first > 0 {
                    let (d, e) = (&self.diagonal[first - 1..=first], &mut self.beside[first - 1]);
                    if *e * *e <= ROUNDOFF * ROUNDOFF * (d[0] * d[1]).abs() + floor {
                        *e = 0.0;
                        break;
                    }
                    first -= 1;
                }
                if first == last {
                    continue 'values;
                }
                self.symmetric_sweep(first, last);
            }
            fail!(LinAlg, "the iteration did not converge");
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), track_caller)]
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
            self.left.rotate(k, k + 1, cos, sin);
        }
        d[last] -= moved;
        e[last - 1] = x;
    }

    /// Finishes the vectors, and makes the values times `sign` ascend. Selection moves each vector at most once.
    #[inline(never)]
    pub fn sort(&mut self, sign: f64) {
        let mut sides = [self.left.finish(), self.right.finish()];
        for k in 0..self.diagonal.len() {
            let mut best = k;
            for other in k + 1..self.diagonal.len() {
                if sign * self.diagonal[other] < sign * self.diagonal[best] {
                    best = other;
                }
            }
            self.diagonal.swap(k, best);
            for vectors in &mut sides {
                if best != k && vectors.count > 0 {
                    vectors.swap(k, best);
                }
            }
        }
    }
}
