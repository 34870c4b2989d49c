//! Cholesky's factorisation, a block of columns at a time.

use super::InputMatrix;
use super::blocks::{blocks, negated};
use super::lines::{dot, scale};
use crate::cpu::product::{Strides, add_product};
use crate::ensure;
use crate::error::Result;
use std::ops::Range;

/// NaN passes through, as it does in NumPy.
pub fn cholesky(a: InputMatrix, lower: &mut [f64]) -> Result<()> {
    let (n, parts) = (a.rows, a.parts);
    let width = n * parts;
    lower.copy_from_slice(a.values);
    for Range { start, end } in blocks(n) {
        if start > 0 {
            // The block loses the products of the finished columns. It does so in a negated copy,
            // since its rows are those of one factor.
            let mut block = negated(lower, [width, parts], start..n, start..end)?;
            let mut own = negated(lower, [width, parts], start..end, 0..start)?;
            scale(own.values(), -1.0);
            own.conjugate();
            let left = (&lower[start * width..], Strides::by_rows(n));
            let factors = [left, (&*own.values(), Strides::by_columns(start))];
            add_product(
                parts,
                [n - start, start, end - start],
                factors,
                block.values(),
                end - start,
            )?;
            for row in start..n {
                let target = lower[row * width + start * parts..].iter_mut();
                target.zip(block.line(row - start, 0)).for_each(|(to, from)| *to = -*from);
            }
        }
        finish_columns(lower, [n, parts], start..end)?;
    }
    Ok(())
}

/// Finishes columns that have lost the terms of all earlier ones.
#[cfg_attr(not(debug_assertions), track_caller)]
fn finish_columns(lower: &mut [f64], [n, parts]: [usize; 2], columns: Range<usize>) -> Result<()> {
    let (width, first) = (n * parts, columns.start * parts);
    for i in columns.start..n {
        let (done, rest) = lower.split_at_mut(i * width);
        let row = &mut rest[..width];
        for j in columns.start..i.min(columns.end) {
            let (at, earlier) = (j * parts, &done[j * width..]);
            let (sum, diagonal) = (dot(&earlier[first..at], &row[first..], parts), earlier[at]);
            row[at] = (row[at] - sum.re) / diagonal;
            if parts == 2 {
                row[at + 1] = (row[at + 1] - sum.im) / diagonal;
            }
        }
        if i < columns.end {
            let (left, right) = row.split_at_mut(i * parts);
            let square = right[0] - dot(&left[first..], &left[first..], 1).re;
            ensure!(
                square > 0.0 || square.is_nan(),
                LinAlg,
                "a matrix of shape ({n}, {n}) is not positive definite"
            );
            right.fill(0.0);
            right[0] = square.sqrt();
        }
    }
    Ok(())
}
