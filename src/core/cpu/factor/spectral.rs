//! Eigenvalues of Hermitian matrices, and singular values: reflections reduce the matrix to a real
//! band, which rotations make diagonal. Lines are columns.
//!
//! Each step's change to the later columns waits for the next step, which reads them anyway.

use super::householder::{NEGLIGIBLE, product, reflector};
use super::iteration::Band;
use super::lines::{add_multiple, dot, element, fill, largest, scale, update_and_dot};
use super::rotations::Vectors;
use super::{InputMatrix, Matrix};
use crate::ensure;
use crate::error::Result;
use crate::kernel::{Factorisation, Routine};
use num_complex::Complex64 as Z;

/// Scales a matrix whose largest float is `size` into the range that [`Band`] needs, by a power
/// of two. Gives the factor that undoes this.
#[inline(never)]
pub fn normalise(a: &mut Matrix, size: f64) -> f64 {
    let exponent = ((size.to_bits() >> 52) as i64 - 1023).max(-1022);
    let excess = exponent - exponent.clamp(0, 400);
    let undo = f64::from_bits(((1023 + excess) as u64) << 52);
    scale(a.values(), 1.0 / undo);
    undo
}

/// `vectors` is empty where they are not wanted. Non-finite input is treated as NumPy mostly
/// does: the closed forms up to 2 by 2 give NaN, and the iteration fails.
pub fn eigh(source: InputMatrix, values: &mut [f64], vectors: &mut [f64]) -> Result<()> {
    let (n, parts, size) = (source.rows, source.parts, largest(source.values));
    if !size.is_finite() {
        Routine::Factor(Factorisation::Eigh).refusal(n).map_or(Ok(()), Err)?;
        fill(values, if n == 1 { source.values[0] } else { f64::NAN });
        fill(vectors, f64::NAN);
        if n == 1 && !vectors.is_empty() {
            vectors.copy_from_slice(&[1.0, 0.0][..parts]);
        }
        return Ok(());
    }
    let mut a = source.load(true)?;
    let undo = normalise(&mut a, size);
    let (mut taus, mut beside) = (Matrix::zeros(1, n, parts)?, Matrix::zeros(1, n, 1)?);
    let beside = beside.values();
    tridiagonalise(&mut a, &mut taus, values, beside)?;
    let q = &mut product(&mut a, &mut taus, 1, if vectors.is_empty() { 0 } else { n })?;
    let right = &mut Matrix::zeros(0, 0, parts)?;
    let (left, right) = (Vectors::new(q, n)?, Vectors::new(right, n)?);
    Band { diagonal: values, beside, left, right }.eigenvalues()?;
    scale(values, undo);
    q.store(vectors, true);
    Ok(())
}

/// Reads the lower triangle, and leaves there the vectors of the reflections. One by `v` takes
/// `v w* + w v*` from the later columns.
#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
fn tridiagonalise(
    a: &mut Matrix,
    taus: &mut Matrix,
    diagonal: &mut [f64],
    beside: &mut [f64],
) -> Result<()> {
    let (n, parts) = (a.count, a.parts);
    let (mut scratch, mut is_behind) = (Matrix::zeros(3, n, parts)?, false);
    let [last_v, mut last_w, mut w] = scratch.lines();
    for k in 0..n {
        let catch_up = |column: &mut [f64], j: usize, v: &[f64]| {
            let (x, y) = (&last_v[j * parts..], &last_w[j * parts..]);
            let terms = [(-element(y, 0, parts).conj(), x), (-element(x, 0, parts).conj(), y)];
            update_and_dot(column, terms, v, parts)
        };
        catch_up(a.line(k, k), k, last_v);
        diagonal[k] = a.get(k, k).re;
        if k + 1 == n {
            break;
        }
        let (tau, beta) = reflector(a, k, k + 1, NEGLIGIBLE);
        taus.set(0, k, tau);
        beside[k] = beta;
        if std::mem::replace(&mut is_behind, tau != Z::ZERO) || tau != Z::ZERO {
            // First `w = tau A v`.
            w.fill(0.0);
            for j in k + 1..n {
                let ([v, column], w) = (a.pair(k, j, j), &mut w[j * parts..]);
                let sum = tau * catch_up(column, j, v);
                add_multiple(&mut w[parts..], tau * element(v, 0, parts), &column[parts..], parts);
                w[0] += sum.re;
                if parts == 2 {
                    w[1] += sum.im;
                }
            }
            let (v, after) = (a.line(k, k + 1), (k + 1) * parts);
            let overlap = dot(&w[after..], v, parts);
            add_multiple(&mut w[after..], -0.5 * tau * overlap, v, parts);
            last_v[after..].copy_from_slice(v);
            std::mem::swap(&mut w, &mut last_w);
        }
    }
    Ok(())
}

/// The sizes of `u` and `vh` say how many vectors are wanted. As in NumPy, NaN is an error and an
/// infinity gives NaN.
pub fn svd(source: InputMatrix, values: &mut [f64], u: &mut [f64], vh: &mut [f64]) -> Result<()> {
    let size = largest(source.values);
    ensure!(!size.is_nan(), LinAlg, "the SVD of a matrix with NaN in it does not converge");
    if size.is_infinite() {
        for output in [values, u, vh] {
            fill(output, f64::NAN);
        }
        return Ok(());
    }
    // A wide matrix is factorised through its transpose, which exchanges the roles of the outputs.
    let is_tall = source.rows >= source.columns;
    let (long, short) = if is_tall { (u, vh) } else { (vh, u) };
    let mut a = source.load(is_tall)?;
    let (m, n, parts, undo) = (a.length, a.count, a.parts, normalise(&mut a, size));
    let kept = if short.is_empty() { 0 } else { n };
    let (mut left_taus, mut right_taus) =
        (Matrix::zeros(1, n, parts)?, Matrix::zeros(1, n, parts)?);
    let (mut rows, mut beside) = (Matrix::zeros(n, n, parts)?, Matrix::zeros(1, n, 1)?);
    let beside = beside.values();
    bidiagonalise([&mut a, &mut rows], [&mut left_taus, &mut right_taus], values, beside)?;
    let u = &mut product(&mut a, &mut left_taus, 0, long.len() / (m * parts).max(1))?;
    let v = &mut product(&mut rows, &mut right_taus, 1, kept)?;
    let (left, right) = (Vectors::new(u, n)?, Vectors::new(v, n)?);
    Band { diagonal: values, beside, left, right }.singular_values()?;
    scale(values, undo);
    v.conjugate();
    u.store(long, is_tall);
    v.store(short, !is_tall);
    Ok(())
}

/// Leaves the vectors of the reflections from the left in `a`, and of those from the right in `rows`.
/// Column `j` gains a multiple of the first kind's vector `v`, and one of `w`, which is the matrix times
/// the second kind's.
#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
fn bidiagonalise(
    [a, rows]: [&mut Matrix; 2],
    [left_taus, right_taus]: [&mut Matrix; 2],
    diagonal: &mut [f64],
    beside: &mut [f64],
) -> Result<()> {
    let (n, parts) = (a.count, a.parts);
    let mut scratch = Matrix::zeros(2, if n > 0 { a.length } else { 0 }, parts)?;
    let ([last_v, w], mut shares) = (scratch.lines(), Matrix::zeros(2, n, parts)?);
    let mut is_behind = false;
    for k in 0..n {
        let catch_up = |column: &mut [f64], shares: &mut Matrix, j: usize, v: &[f64]| {
            let terms =
                [(shares.get(0, j), &last_v[k * parts..]), (shares.get(1, j), &w[k * parts..])];
            update_and_dot(column, terms, v, parts)
        };
        catch_up(a.line(k, k), &mut shares, k, w);
        let (tau, beta) = reflector(a, k, k, NEGLIGIBLE);
        left_taus.set(0, k, tau);
        diagonal[k] = beta;
        if k + 1 == n {
            break;
        }
        is_behind |= tau != Z::ZERO;
        for j in k + 1..n {
            let [v, column] = a.pair(k, j, k);
            let share =
                if is_behind { -tau * catch_up(column, &mut shares, j, v) } else { Z::ZERO };
            shares.set(0, j, share.conj());
            rows.set(k, j, element(column, 0, parts).conj() + share);
        }
        last_v[k * parts..].copy_from_slice(a.line(k, k));
        let (row_tau, beta) = reflector(rows, k, k + 1, NEGLIGIBLE);
        right_taus.set(0, k, row_tau);
        beside[k] = beta;
        is_behind = tau != Z::ZERO || row_tau != Z::ZERO;
        let (row, w) = (rows.line(k, k + 1), &mut w[(k + 1) * parts..]);
        let mut owed = Z::ZERO;
        for j in k + 1..n {
            let factor = element(row, j - k - 1, parts);
            owed += factor * shares.get(0, j);
            shares.set(1, j, -row_tau * factor.conj());
        }
        if row_tau != Z::ZERO {
            a.combine(k + 1, k + 1, row, w)?;
            add_multiple(w, owed, a.line(k, k + 1), parts);
        }
    }
    Ok(())
}
