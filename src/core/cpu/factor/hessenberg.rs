//! Shifted QR iteration on a Hessenberg matrix. A complex matrix takes one shift at a time, and a
//! real one a shift with its conjugate, which keeps it real. The tests for deflation and the
//! exceptional shifts are those of LAPACK. Lines are columns.

use super::Matrix;
use super::householder::reflector;
use super::lines::{element, reflect_short};
use crate::error::Result;
use crate::fail;
use crate::scalar::math::{complex::divide, elementary::sqrt};
use num_complex::Complex64 as Z;

/// Smaller numbers than this count as zeros in a matrix whose largest is at least 1.
pub const TINY: f64 = 1e-290;
/// Each run of this many sweeps without a deflation ends in an exceptional shift.
const PATIENT_SWEEPS: usize = 10;

/// A matrix whose largest element is between about 1 and 1e130, so that products are safe.
pub struct Hessenberg {
    pub h: Matrix,
    /// Each transformation of the columns of `h` is applied to these. Where there are none, only
    /// the blocks on the diagonal are kept up to date.
    pub vectors: Matrix,
}

impl Hessenberg {
    #[inline(never)]
    pub fn size(&mut self, row: usize, column: usize) -> f64 {
        self.h.get(column, row).l1_norm()
    }

    /// The 2 by 2 block that starts at `k` on the diagonal, by rows.
    #[inline(never)]
    pub fn block(&mut self, k: usize) -> [Z; 4] {
        let h = &mut self.h;
        [h.get(k, k), h.get(k + 1, k), h.get(k, k + 1), h.get(k + 1, k + 1)]
    }

    /// Leaves the Schur form: triangular, but for a block for each conjugate pair of a real matrix.
    pub fn converge(&mut self) -> Result<()> {
        let (mut end, mut sweeps) = (self.h.count, 0);
        let bulge = &mut Matrix::zeros(1, 3, self.h.parts)?;
        while end > 1 {
            let (mut first, last) = (end - 1, end - 1);
            while first > 0 && !self.deflates(first) {
                first -= 1;
            }
            let is_real_block = first + 1 == last && self.h.parts == 1;
            if is_real_block {
                self.standardise(first);
            }
            if is_real_block || first == last {
                (end, sweeps) = (first, 0);
                continue;
            }
            sweeps += 1;
            if sweeps > 30 * (PATIENT_SWEEPS + self.h.count) {
                fail!(LinAlg, "the iteration did not converge");
            }
            let shift = if sweeps % PATIENT_SWEEPS == 0 {
                let is_at_top = sweeps % (2 * PATIENT_SWEEPS) != 0;
                self.exceptional_shift(first, last, is_at_top)
            } else {
                self.wilkinson_shift(last - 1)
            };
            self.sweep(first, last, shift, bulge);
        }
        Ok(())
    }

    /// Clears the element left of the diagonal in row `k`, if that hardly moves the eigenvalues
    /// beside it, however small they are. The second test is Ahues and Tisseur's.
    fn deflates(&mut self, k: usize) -> bool {
        let [a, b, c, d] = self.block(k - 1);
        let (b, c, gap) = (b.l1_norm(), c.l1_norm(), (a - d).l1_norm());
        let (mut near, d) = (a.l1_norm() + d.l1_norm(), d.l1_norm());
        if near == 0.0 && k > 1 {
            near = self.size(k - 1, k - 2);
        }
        let unit = b.max(c) + d.max(gap);
        let is_small =
            c <= f64::EPSILON * near && b / unit * c <= (f64::EPSILON * (d / unit * gap)).max(TINY);
        if is_small || c <= TINY {
            self.h.set(k - 1, k, Z::ZERO);
        }
        is_small || c <= TINY
    }

    /// The eigenvalue of a block that is nearer to its last element.
    fn wilkinson_shift(&mut self, k: usize) -> Z {
        let [a, b, c, d] = self.block(k);
        let half = (a - d) * 0.5;
        let unit = half.l1_norm() + b.l1_norm() + c.l1_norm();
        let (half, product) = (half / unit, b / unit * (c / unit));
        // Ties go LAPACK's way, which decides the order of the values. Adding 0 clears a -0.
        let root = sqrt(half * half + product + Z::ZERO);
        let side = (half.conj() * root).re;
        let far =
            if side > 0.0 || side == 0.0 && self.h.parts == 2 { half + root } else { half - root };
        if far == Z::ZERO { d } else { d - divide(product, far) * unit }
    }

    /// A shift that breaks the symmetry on which the usual ones stall, as they do on a cycle.
    fn exceptional_shift(&mut self, first: usize, last: usize, is_at_top: bool) -> Z {
        let (corner, row) = if is_at_top { (first, last.min(first + 2)) } else { (last, last) };
        let above = if row > first + 1 { self.size(row - 1, row - 2) } else { 0.0 };
        self.h.get(corner, corner) + Z::new(0.75, 0.66) * (self.size(row, row - 1) + above)
    }

    /// The direction of column `k` of the shifted matrix, or for a real one, of its product with
    /// its conjugate, as if the matrix started there.
    fn first_column(&mut self, k: usize, shift: Z) -> [Z; 3] {
        let [a, b, c, d] = self.block(k);
        let moved = a - shift;
        let unit = moved.l1_norm() + c.l1_norm();
        if self.h.parts == 2 {
            return [moved / unit, c / unit, Z::ZERO];
        }
        let (c, below) = (c.re / unit, self.h.get(k + 1, k + 2).re);
        let top = c * b.re + moved.re * (moved.re / unit) + moved.im * (moved.im / unit);
        [top.into(), (c * (a.re + d.re - 2.0 * shift.re)).into(), (c * below).into()]
    }

    /// One step of QR on the block `first..=last`, as a bulge that reflections chase down it.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn sweep(&mut self, first: usize, last: usize, shift: Z, bulge: &mut Matrix) {
        let (n, parts) = (self.h.count, self.h.parts);
        let width = if parts == 1 { 3 } else { 2 };
        // The bulge would fade on its way past two small elements, so it starts below them.
        let mut start = last + 1 - width;
        let column = loop {
            let column = self.first_column(start, shift);
            if start == first {
                break column;
            }
            let fill = self.size(start, start - 1) * (column[1].l1_norm() + column[2].l1_norm());
            // The element above may be far larger, and would cost a graded complex matrix digits.
            let near: f64 = (start + 2 - width..start + 2).map(|k| self.size(k, k)).sum();
            if fill <= f64::EPSILON * column[0].l1_norm() * near {
                break column;
            }
            start -= 1;
        };
        let (top, end) = if self.vectors.count > 0 { (0, n) } else { (first, last + 1) };
        for k in start..last {
            let count = width.min(last + 1 - k);
            let at = 3 - count;
            for (j, &initial) in column.iter().enumerate().take(count) {
                bulge.set(0, at + j, if k == start { initial } else { self.h.get(k - 1, k + j) });
            }
            let (tau, beta) = reflector(bulge, 0, at, 0.0);
            if k > start {
                self.h.line(k - 1, k)[..count * parts].fill(0.0);
                self.h.set(k - 1, k, beta.into());
            } else if k > first {
                let joint = self.h.get(k - 1, k) * (1.0 - tau.conj());
                self.h.set(k - 1, k, joint);
            }
            let v = bulge.line(0, at + 1);
            let (second, third) = (element(v, 0, parts), (count == 3).then(|| v[1]));
            let rows = &mut self.h.values()[(k * n + k) * parts..];
            reflect_short(rows, [1, n, end - k], tau.conj(), second, third, parts);
            let height = last.min(k + width) + 1 - top;
            let columns = &mut self.h.values()[(k * n + top) * parts..];
            reflect_short(columns, [n, 1, height], tau, second.conj(), third, parts);
            if self.vectors.count > 0 {
                let columns = &mut self.vectors.values()[k * n * parts..];
                reflect_short(columns, [n, 1, n], tau, second.conj(), third, parts);
            }
        }
    }

    /// Makes a real block triangular or, if its eigenvalues are complex, its diagonal equal.
    fn standardise(&mut self, k: usize) {
        loop {
            let [a, b, c, d] = self.block(k).map(|z| z.re);
            if c == 0.0 {
                return;
            }
            let half = (a - d) / 2.0;
            let (major, minor) = if b.abs() > c.abs() { (b, c) } else { (c, b) };
            let unit = half.abs().max(major.abs());
            let discriminant = half / unit * half + major / unit * minor;
            let diagonal = if discriminant >= 0.0 {
                let far = half + (unit.sqrt() * discriminant.sqrt()).copysign(half);
                self.rotate(k, far, c.into());
                self.h.set(k, k + 1, Z::ZERO);
                self.h.set(k + 1, k, (b - c).into());
                [d + far, if far == 0.0 { d } else { d - major / far * minor }]
            } else if half != 0.0 {
                let sum = b + c;
                let cos = libm::hypot(sum, a - d) + sum.abs();
                self.rotate(k, cos, ((d - a) * sum.signum()).into());
                [d + half; 2]
            } else {
                return;
            };
            self.h.set(k, k, diagonal[0].into());
            self.h.set(k + 1, k + 1, diagonal[1].into());
        }
    }

    /// Applies at `k` and `k + 1` the rotation whose first column has the direction `(x, y)`.
    #[inline(never)]
    pub fn rotate(&mut self, k: usize, x: f64, y: Z) {
        // `y` is real or imaginary.
        let length = libm::hypot(x, y.l1_norm());
        let (cos, sin) = (x / length, y / length);
        for j in k..self.h.count {
            turn(&mut self.h, [j, k, j, k + 1], cos, sin.conj());
        }
        for j in 0..self.h.count {
            if j < k + 2 {
                turn(&mut self.h, [k, j, k + 1, j], cos, sin);
            }
            if self.vectors.count > 0 {
                turn(&mut self.vectors, [k, j, k + 1, j], cos, sin);
            }
        }
    }
}

/// Rotates two elements, each given by its line and its place there.
#[inline(never)]
fn turn(a: &mut Matrix, [i, j, k, l]: [usize; 4], cos: f64, sin: Z) {
    let (x, y) = (a.get(i, j), a.get(k, l));
    a.set(i, j, cos * x + sin * y);
    a.set(k, l, cos * y - sin.conj() * x);
}
