//! Gaussian elimination with partial pivoting within a band.

use super::lines::{add_multiple, divide, element};
use super::matrix::Matrix;
use super::{InputMatrix, stack_count};
use crate::cpu::{Input, Output};
use crate::ensure;
use crate::error::Result;

/// The inputs are `[..., diagonals, n]` bands as LAPACK stores them, of which the last `lower` lie
/// below the main one, and `[..., n, r]` constants. Neither is empty.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn banded_solve(lower: usize, inputs: &[Input], output: &mut Output) -> Result<()> {
    let solutions = output.elements_mut::<f64>();
    solutions.copy_from_slice(inputs[1].elements());
    let size = solutions.len() / stack_count(&inputs[0]);
    for (index, x) in solutions.chunks_exact_mut(size).enumerate() {
        solve(InputMatrix::new(&inputs[0], index), lower, x)?;
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn solve(band: InputMatrix, lower: usize, x: &mut [f64]) -> Result<()> {
    let InputMatrix { values, rows: diagonals, columns: n, parts } = band;
    // Exchanges of rows fill `lower` more diagonals above the band.
    let (length, width) = (diagonals + lower, x.len() / n);
    let mut matrix = Matrix::zeros(n, length, parts)?;
    let a = matrix.values();
    let at = |row: usize, column: usize| row * length + lower + column - row;
    for diagonal in 0..diagonals {
        for column in 0..n {
            let row = (column + diagonal + lower + 1).wrapping_sub(diagonals);
            for part in 0..if row < n { parts } else { 0 } {
                a[at(row, column) * parts + part] = values[(diagonal * n + column) * parts + part];
            }
        }
    }
    for k in 0..n {
        let (end, span) = (n.min(k + lower + 1), diagonals.min(n - k) * parts);
        let (mut best, mut largest) = (k, 0.0);
        for row in k..end {
            let size = element(a, at(row, k), parts).l1_norm();
            if size > largest || size.is_nan() {
                (best, largest) = (row, size);
            }
        }
        ensure!(largest != 0.0, LinAlg, "singular matrix of shape ({n}, {n})");
        swap(a, at(k, k) * parts, at(best, k) * parts, span);
        swap(x, k * width, best * width, width);
        let pivot = element(a, at(k, k), parts);
        let (a_done, a_rest) = a.split_at_mut(at(k, k) * parts + span);
        let (x_done, x_rest) = x.split_at_mut((k + 1) * width);
        let skipped = a_done.len();
        let (pivots, constants) = (&mut a_done[skipped - span..], &mut x_done[k * width..]);
        divide(pivots, pivot, parts);
        divide(constants, pivot, parts);
        for row in k + 1..end {
            let line = &mut a_rest[at(row, k) * parts - skipped..];
            let factor = -element(line, 0, parts);
            add_multiple(line, factor, pivots, parts);
            add_multiple(&mut x_rest[(row - k - 1) * width..], factor, constants, parts);
        }
    }
    for k in (0..n).rev() {
        let (unknown, solved) = x[k * width..].split_at_mut(width);
        for step in 1..diagonals.min(n - k) {
            let factor = -element(a, at(k, k + step), parts);
            add_multiple(unknown, factor, &solved[(step - 1) * width..][..width], parts);
        }
    }
    Ok(())
}

#[inline(never)]
fn swap(values: &mut [f64], first: usize, second: usize, count: usize) {
    for at in 0..count {
        values.swap(first + at, second + at);
    }
}
