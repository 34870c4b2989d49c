//! Singular values of a real upper band, by the iteration of Demmel and Kahan.
//!
//! The vectors' signs depend on the direction, the shift and the tests of each sweep. Those are
//! chosen as in LAPACK's `dbdsqr`, so that small square matrices get NumPy's signs, and
//! `multivariate_normal` its draws.

use super::iteration::{Band, ROUNDOFF, hypot, rotation};
use super::lines::largest;
use crate::error::Result;
use crate::fail;

/// The roundoff to the power 7/8.
const TOLERANCE: f64 = 1.0958066990042004e-14;

/// A rotation whose cosine is not negative.
#[inline(never)]
fn small_rotation(x: f64, y: f64) -> (f64, f64, f64) {
    let (cos, sin, length) = rotation(x, y);
    if cos < 0.0 { (-cos, -sin, -length) } else { (cos, sin, length) }
}

/// An estimate of the least singular value. If there is an element of `e` that is at most
/// `tolerance` times the estimate before it, that is cleared, and there is none.
#[inline(never)]
fn least_value(d: &[f64], e: &mut [f64], tolerance: f64) -> Option<f64> {
    let (mut running, mut least) = (d[0].abs(), d[0].abs());
    for (joint, next) in e.iter_mut().zip(&d[1..]) {
        if joint.abs() <= tolerance * running && tolerance > 0.0 {
            *joint = 0.0;
            return None;
        } else if running > 0.0 {
            running = next.abs() * (running / (running + joint.abs()));
            least = least.min(running);
        }
    }
    Some(least)
}

/// The part `first..=last` of a band. A sweep runs from its larger end, so it may be seen reversed
/// and transposed, which keeps it upper.
#[derive(Clone, Copy)]
struct Block {
    first: usize,
    last: usize,
    is_reversed: bool,
}

impl Band<'_> {
    /// Leaves the singular values on the diagonal, descending.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn singular_values(&mut self) -> Result<()> {
        let n = self.diagonal.len();
        let mut last = n.saturating_sub(1);
        let least = if n > 0 { least_value(self.diagonal, self.beside, 0.0) } else { None };
        let floor = (TOLERANCE * least.unwrap_or(0.0) / (n as f64).sqrt()).max(1e-300);
        let (mut swept, mut sweeps) = (None::<Block>, 0);
        while last > 0 {
            let mut first = last;
            while first > 0 && self.beside[first - 1].abs() > floor {
                first -= 1;
            }
            if first == last {
                last -= 1;
                continue;
            } else if first > 0 {
                self.beside[first - 1] = 0.0;
            }
            let is_reversed = match swept {
                Some(old) if first + 1 < last && last >= old.first => old.is_reversed,
                _ => self.diagonal[first].abs() < self.diagonal[last].abs(),
            };
            let block = Block { first, last, is_reversed };
            self.reverse(block);
            if first + 1 == last {
                self.solve_pair(block);
            } else if self.sweep(block) {
                (swept, sweeps) = (Some(block), sweeps + 1);
            }
            self.reverse(block);
            if sweeps > 400 * n {
                fail!(LinAlg, "the iteration did not converge");
            }
        }
        for k in 0..n {
            if self.diagonal[k] < 0.0 {
                self.right.negate(k);
            }
            self.diagonal[k] = self.diagonal[k].abs();
        }
        self.sort(-1.0);
        Ok(())
    }

    #[inline(never)]
    fn reverse(&mut self, Block { first, last, is_reversed }: Block) {
        for values in [&mut self.diagonal[first..=last], &mut self.beside[first..last]] {
            if is_reversed {
                values.reverse();
            }
        }
    }

    /// Follows rotations of the columns and the rows `k` and `k + 1`, as the block is seen.
    #[inline(never)]
    fn rotate(&mut self, block: Block, k: usize, columns: (f64, f64), rows: (f64, f64)) {
        let mirrored = block.first + block.last - k;
        let (x, y, left, right) = match block.is_reversed {
            true => (mirrored, mirrored - 1, columns, rows),
            false => (k, k + 1, rows, columns),
        };
        self.left.rotate(x, y, left.0, left.1);
        self.right.rotate(x, y, right.0, right.1);
    }

    /// Makes a block of two diagonal. Its first element is the larger, so no step here cancels.
    fn solve_pair(&mut self, block: Block) {
        let k = block.first;
        let (f, g, h) = (self.diagonal[k], self.beside[k], self.diagonal[k + 1]);
        let (sum, gap) = (f.abs() + h.abs(), f.abs() - h.abs());
        let (outer, inner) = (hypot(sum, g), hypot(gap, g));
        let excess = (g / (outer + sum) + g / (inner + gap)) / 2.0;
        let (cos, sin, _) = small_rotation(f, excess * ((outer + inner) / 2.0 + f.abs()));
        let (row_cos, row_sin, most) = small_rotation(f * cos + g * sin, h * sin);
        (self.diagonal[k], self.diagonal[k + 1], self.beside[k]) = (most, f / most * h, 0.0);
        self.rotate(block, k, (cos, sin), (row_cos, row_sin));
        if block.is_reversed {
            self.left.negate(k);
            self.right.negate(k);
        }
    }

    /// One step of the iteration. False if the block split without one.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn sweep(&mut self, block: Block) -> bool {
        let Block { first, last, .. } = block;
        let n = self.diagonal.len() as f64;
        let (d, e) = (&self.diagonal[first..=last], &mut self.beside[first..last]);
        let (top, f, g, h) = (d[0], d[d.len() - 2].abs(), e[e.len() - 1], d[d.len() - 1].abs());
        if g.abs() <= TOLERANCE * h {
            e[e.len() - 1] = 0.0;
            return false;
        }
        let Some(least) = least_value(d, e, TOLERANCE) else { return false };
        // The lesser singular value of the last two rows.
        let shift = 2.0 * f / (hypot(f + h, g) + hypot(f - h, g)) * h;
        // A shift would cost the least value its relative accuracy, or else change nothing.
        if n * TOLERANCE * least <= ROUNDOFF * largest(d).max(largest(e))
            || (shift / top) * (shift / top) < ROUNDOFF
        {
            self.unshifted_sweep(block);
        } else {
            self.shifted_sweep(block, (top.abs() - shift) * (top.signum() + shift / top));
        }
        true
    }

    #[cfg_attr(not(debug_assertions), track_caller)]
    fn shifted_sweep(&mut self, block: Block, mut x: f64) {
        let mut bulge = self.beside[block.first];
        for k in block.first..block.last {
            let (d, e) = (&mut *self.diagonal, &mut *self.beside);
            let (cos, sin, length) = small_rotation(x, bulge);
            if k > block.first {
                e[k - 1] = length;
            }
            let (columns, joint, next) = ((cos, sin), cos * e[k] - sin * d[k], cos * d[k + 1]);
            let (cos, sin, length) = small_rotation(cos * d[k] + sin * e[k], sin * d[k + 1]);
            (d[k], d[k + 1]) = (length, cos * next - sin * joint);
            (x, bulge) = (cos * joint + sin * next, sin * e[k + 1]);
            e[k + 1] *= cos;
            self.rotate(block, k, columns, (cos, sin));
        }
        self.beside[block.last - 1] = x;
    }

    /// This subtracts nothing. It keeps tiny values accurate, and moves a zero to the end of the
    /// block, where a shifted sweep would stall on it.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn unshifted_sweep(&mut self, block: Block) {
        let (mut right_cos, mut cos, mut sin) = (1.0, 1.0, 0.0);
        for k in block.first..block.last {
            let (d, e) = (&mut *self.diagonal, &mut *self.beside);
            let (right_sin, length);
            (right_cos, right_sin, length) = small_rotation(d[k] * right_cos, e[k]);
            if k > block.first {
                e[k - 1] = sin * length;
            }
            (cos, sin, d[k]) = small_rotation(cos * length, d[k + 1] * right_sin);
            self.rotate(block, k, (right_cos, right_sin), (cos, sin));
        }
        let end = self.diagonal[block.last] * right_cos;
        (self.diagonal[block.last], self.beside[block.last - 1]) = (end * cos, end * sin);
    }
}
