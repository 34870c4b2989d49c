//! Householder reflections `I - tau v v*`, with LAPACK's conventions, and the QR factorisation.
//! Lines are columns.

use super::blocks::blocks;
use super::lines::{add_multiple, divide, dot, largest, scale};
use super::{InputMatrix, Matrix};
use crate::cpu::product::{Strides, add_product};
use crate::error::Result;
use num_complex::Complex64 as Z;
use std::ops::Range;

/// Lifts or lowers numbers whose squares would leave the range of floats.
pub const RESCALE: f64 = f64::from_bits((1023 + 600) << 52);

/// Beside numbers of size 1, smaller ones than this count as zeros. Where a matrix lacks rank, each
/// reflection leaves only the rounding errors of the last, and they would soon shrink to subnormals,
/// which are many times slower.
pub const NEGLIGIBLE: f64 = 1e-250;

/// Replaces a column, from element `at` on, by `v`, whose first element is 1. Gives `tau`, and the
/// real number that the reflection's adjoint leaves of that part of the column. Where the later
/// elements are at most `floor`, they count as zeros.
pub fn reflector(a: &mut Matrix, column: usize, at: usize, floor: f64) -> (Z, f64) {
    let (parts, x) = (a.parts, a.line(column, at));
    let (mut tau, mut beta) = (Z::ZERO, x[0]);
    let rest = largest(&x[1..]);
    if rest <= floor {
        x.fill(0.0);
    } else {
        let factor = match rest.max(beta.abs()) {
            ..1e-140 => RESCALE,
            1e140.. => 1.0 / RESCALE,
            _ => 1.0,
        };
        scale(x, factor);
        let head = Z::new(x[0], if parts == 2 { x[1] } else { 0.0 });
        beta = -dot(x, x, 1).re.sqrt().copysign(head.re);
        tau = (beta - head) / beta;
        divide(x, head - beta, parts);
        beta /= factor;
    }
    a.set(column, at, Z::ONE);
    (tau, beta)
}

/// `x -= tau v (v* x)`.
pub fn reflect(x: &mut [f64], tau: Z, v: &[f64], parts: usize) {
    if tau != Z::ZERO {
        add_multiple(x, -tau * dot(v, x, parts), v, parts);
    }
}

/// Clears column `k` below the diagonal by reflecting it and the later ones before `end`. Gives what
/// [`reflector`] does, and leaves `v` in the column.
fn clear_column(a: &mut Matrix, k: usize, end: usize, floor: f64) -> (Z, f64) {
    let ((tau, beta), parts) = (reflector(a, k, k, floor), a.parts);
    for column in k + 1..end {
        let [v, x] = a.pair(k, column, k);
        reflect(x, tau.conj(), v, parts);
    }
    (tau, beta)
}

/// Several reflections as one: `x -= v[j] * (y[j] . x)`, for all `j` at once.
struct Reflections {
    /// The element at which the vectors start.
    from: usize,
    count: usize,
    negated_v: Matrix,
    /// The conjugates.
    y: Matrix,
}

impl Reflections {
    fn new(count: usize, from: usize, like: &Matrix) -> Result<Self> {
        let zeros = || Matrix::zeros(count, like.length - from, like.parts);
        Ok(Self { from, count: 0, negated_v: zeros()?, y: zeros()? })
    }

    /// Adds a reflection that comes after the others. Its `v` reaches to the end of a column.
    fn push(&mut self, tau: Z, v: &[f64]) {
        let (j, parts) = (self.count, self.y.parts);
        let at = self.y.length - v.len() / parts;
        add_multiple(self.negated_v.line(j, at), -Z::ONE, v, parts);
        add_multiple(self.y.line(j, at), tau.conj(), v, parts);
        // Its factor is `tau v* x` less what the earlier ones have by then taken from `x`.
        for i in 0..j {
            let overlap = tau * dot(v, self.negated_v.line(i, at), parts);
            let [earlier, own] = self.y.pair(i, j, 0);
            add_multiple(own, overlap.conj(), earlier, parts);
        }
        self.count += 1;
    }

    /// Reflects the columns from `first` on.
    fn apply(mut self, a: &mut Matrix, first: usize) -> Result<()> {
        let (columns, height, parts) = (a.count - first, a.length, a.parts);
        let (count, length) = (self.count, self.y.length);
        let x = &mut a.values()[(first * height + self.from) * parts..];
        let mut w = Matrix::zeros(columns, count, parts)?;
        self.y.conjugate();
        let y = (&*self.y.values(), Strides::by_columns(length));
        add_product(
            parts,
            [columns, length, count],
            [(x, Strides::by_rows(height)), y],
            w.values(),
            count,
        )?;
        let v = (&*self.negated_v.values(), Strides::by_rows(length));
        add_product(
            parts,
            [columns, count, length],
            [(w.values(), Strides::by_rows(count)), v],
            x,
            height,
        )
    }
}

/// The end of the columns that a block's reflections take one at a time. The others take them
/// together, which pays only for many.
fn near_end(block_end: usize, columns: usize) -> usize {
    if columns >= block_end + 32 { block_end } else { columns }
}

/// The first `columns` of the product of reflections. Reflection `k` has its `tau` in element `k`
/// of `taus`, and its `v` in column `k` of `vectors` from element `k + shift` on.
pub fn product(
    vectors: &mut Matrix,
    taus: &mut Matrix,
    shift: usize,
    columns: usize,
) -> Result<Matrix> {
    let mut q = Matrix::zeros(columns, vectors.length, vectors.parts)?;
    for column in 0..columns {
        q.set(column, column, Z::ONE);
    }
    for block in blocks(taus.length.saturating_sub(shift)).rev() {
        let places = block.start + shift..block.end + shift;
        let end = near_end(places.end, columns);
        for at in places.clone().rev() {
            let (tau, v) = (taus.get(0, at - shift), vectors.line(at - shift, at));
            for column in at..end {
                reflect(q.line(column, at), tau, v, taus.parts);
            }
        }
        if end < columns {
            let mut reflections = Reflections::new(block.len(), places.start, &q)?;
            for k in block.rev() {
                reflections.push(taus.get(0, k), vectors.line(k, k + shift));
            }
            reflections.apply(&mut q, end)?;
        }
    }
    Ok(q)
}

/// The columns of `r` above the vectors of the reflections, their `tau`, and the first `columns`
/// of `q`.
fn packed(source: InputMatrix, columns: usize) -> Result<[Matrix; 3]> {
    let (mut a, steps) = (source.load(true)?, source.rows.min(source.columns));
    let mut taus = Matrix::zeros(1, steps, a.parts)?;
    let mut diagonal = Matrix::zeros(1, steps, 1)?;
    for Range { start, end } in blocks(steps) {
        let near = near_end(end, a.count);
        for k in start..end {
            let above = k * a.parts;
            let size = largest(&a.line(k, 0)[..above]);
            let floor = if size.is_finite() { NEGLIGIBLE * size } else { 0.0 };
            let (tau, beta) = clear_column(&mut a, k, near, floor);
            taus.set(0, k, tau);
            diagonal.set(0, k, beta.into());
        }
        if near < a.count {
            let mut reflections = Reflections::new(end - start, start, &a)?;
            for k in start..end {
                reflections.push(taus.get(0, k).conj(), a.line(k, k));
            }
            reflections.apply(&mut a, near)?;
        }
    }
    let q = product(&mut a, &mut taus, 0, columns)?;
    for k in 0..steps {
        a.set(k, k, diagonal.get(0, k));
    }
    Ok([a, taus, q])
}

pub fn raw_qr(source: InputMatrix, factors: &mut [f64], tau: &mut [f64]) -> Result<()> {
    let [a, taus, _] = &mut packed(source, 0)?;
    a.store(factors, false);
    taus.store(tau, false);
    Ok(())
}

pub fn qr(source: InputMatrix, q: &mut [f64], r: &mut [f64]) -> Result<()> {
    let InputMatrix { rows, columns, parts, .. } = source;
    let [a, _, vectors] = &mut packed(source, q.len() / (rows * parts).max(1))?;
    vectors.store(q, true);
    r.fill(0.0);
    for row in 0..rows.min(columns) {
        for column in row..columns {
            r[(row * columns + column) * parts..][..parts]
                .copy_from_slice(&a.line(column, row)[..parts]);
        }
    }
    Ok(())
}
