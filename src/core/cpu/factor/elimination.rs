//! Gaussian elimination and Cholesky's factorisation, by rows.

use super::lines::{add_multiple, divide, dot};
use super::{Matrix, Source};
use crate::ensure;
use crate::error::Result;
use num_complex::Complex64 as Z;

/// Makes the leading square upper triangular, with partial pivoting; what lies below its diagonal
/// is left as garbage. Gives the sign of the permutation, or 0 on meeting a pivot of 0.
fn eliminate(a: &mut Matrix) -> f64 {
    let (mut sign, parts) = (1.0, a.parts);
    for k in 0..a.count {
        let (mut best, mut size) = (k, 0.0);
        for row in k..a.count {
            let candidate = a.get(row, k).l1_norm();
            if candidate > size || candidate.is_nan() {
                (best, size) = (row, candidate);
            }
        }
        if size == 0.0 {
            return 0.0;
        }
        if best != k {
            a.swap(k, best);
            sign = -sign;
        }
        let pivot = a.get(k, k);
        for row in k + 1..a.count {
            let [above, below] = a.pair(k, row, k);
            divide(&mut below[..parts], -pivot, parts);
            let factor = Z::new(below[0], below[parts - 1]);
            add_multiple(&mut below[parts..], factor, &above[parts..], parts);
        }
    }
    sign
}

pub fn solve(a: Source, b: Source, x: &mut [f64]) -> Result<()> {
    let (n, parts) = (a.rows, a.parts);
    let (left, right) = (n * parts, b.columns * parts);
    let mut system = Matrix::zeros(n, n + b.columns, parts)?;
    for row in 0..n {
        let (coefficients, constants) = system.line(row, 0).split_at_mut(left);
        coefficients.copy_from_slice(&a.values[row * left..][..left]);
        constants.copy_from_slice(&b.values[row * right..][..right]);
    }
    ensure!(eliminate(&mut system) != 0.0, LinAlg, "singular matrix of shape ({n}, {n})");
    for row in (0..n).rev() {
        let (unknown, known) = x[row * right..].split_at_mut(right);
        unknown.copy_from_slice(system.line(row, n));
        for column in row + 1..n {
            let solved = &known[(column - row - 1) * right..][..right];
            add_multiple(unknown, -system.get(row, column), solved, parts);
        }
        divide(unknown, system.get(row, row), parts);
    }
    Ok(())
}

/// Writes the determinant's sign, and gives the logarithm of its magnitude.
pub fn slogdet(a: Source, sign: &mut [f64]) -> Result<f64> {
    let mut upper = a.load(false)?;
    let (mut phase, mut logarithm) = (Z::from(eliminate(&mut upper)), 0.0);
    if phase.re == 0.0 {
        sign.fill(0.0);
        return Ok(f64::NEG_INFINITY);
    }
    for k in 0..a.rows {
        let pivot = upper.get(k, k);
        let size = libm::hypot(pivot.re, pivot.im);
        logarithm += libm::log(size);
        if a.parts == 2 {
            phase *= pivot / size;
        } else if pivot.re < 0.0 {
            phase = -phase;
        }
    }
    sign.copy_from_slice(&[phase.re, phase.im][..a.parts]);
    Ok(logarithm)
}

/// NaN passes through, as it does in NumPy.
pub fn cholesky(a: Source, lower: &mut [f64]) -> Result<()> {
    let (n, parts) = (a.rows, a.parts);
    let width = n * parts;
    lower.copy_from_slice(a.values);
    for i in 0..n {
        let (done, rest) = lower.split_at_mut(i * width);
        let row = &mut rest[..width];
        for j in 0..i {
            let (at, earlier) = (j * parts, &done[j * width..]);
            let (sum, diagonal) = (dot(&earlier[..at], row, parts), earlier[at]);
            row[at] = (row[at] - sum.re) / diagonal;
            if parts == 2 {
                row[at + 1] = (row[at + 1] - sum.im) / diagonal;
            }
        }
        let (left, right) = row.split_at_mut(i * parts);
        let square = right[0] - dot(left, left, 1).re;
        ensure!(
            square > 0.0 || square.is_nan(),
            LinAlg,
            "a matrix of shape ({n}, {n}) is not positive definite"
        );
        right.fill(0.0);
        right[0] = square.sqrt();
    }
    Ok(())
}
