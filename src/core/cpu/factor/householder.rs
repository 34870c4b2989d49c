//! Householder reflections `I - tau v v*`, with LAPACK's conventions, and the QR factorisation.
//! Lines are columns.

use super::lines::{add_multiple, divide, dot, largest, scale};
use super::{InputMatrix, Matrix};
use crate::error::Result;
use num_complex::Complex64 as Z;

/// Lifts or lowers numbers whose squares would leave the range of floats.
pub const RESCALE: f64 = f64::from_bits((1023 + 600) << 52);

/// Replaces a column, from element `at` on, by `v`, whose first element is 1. Gives `tau`, and the
/// real number that the reflection's adjoint leaves of that part of the column.
pub fn reflector(a: &mut Matrix, column: usize, at: usize) -> (Z, f64) {
    let (parts, x) = (a.parts, a.line(column, at));
    let (mut tau, mut beta) = (Z::ZERO, x[0]);
    let rest = largest(&x[1..]);
    if rest != 0.0 {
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
fn reflect(x: &mut [f64], tau: Z, v: &[f64], parts: usize) {
    if tau != Z::ZERO {
        add_multiple(x, -tau * dot(v, x, parts), v, parts);
    }
}

/// Clears column `k` below the diagonal by reflecting it and the later ones. Gives what
/// [`reflector`] does, and leaves `v` in the column.
pub fn clear_column(a: &mut Matrix, k: usize) -> (Z, f64) {
    let ((tau, beta), parts) = (reflector(a, k, k), a.parts);
    for column in k + 1..a.count {
        let [v, x] = a.pair(k, column, k);
        reflect(x, tau.conj(), v, parts);
    }
    (tau, beta)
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
    for at in (shift..taus.length).rev() {
        let (tau, v) = (taus.get(0, at - shift), vectors.line(at - shift, at));
        for column in at..columns {
            reflect(q.line(column, at), tau, v, taus.parts);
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
    for k in 0..steps {
        let (tau, beta) = clear_column(&mut a, k);
        taus.set(0, k, tau);
        diagonal.set(0, k, beta.into());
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
