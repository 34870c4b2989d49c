//! Cholesky's factorisation, by rows.

use super::InputMatrix;
use super::lines::dot;
use crate::ensure;
use crate::error::Result;

/// NaN passes through, as it does in NumPy.
pub fn cholesky(a: InputMatrix, lower: &mut [f64]) -> Result<()> {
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
