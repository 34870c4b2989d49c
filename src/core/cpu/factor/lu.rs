//! Gaussian elimination with partial pivoting, by rows, and the determinants that it gives.

use super::blocks::{add_rows, blocks, negated};
use super::lines::{add_multiple, divide, element, swap};
use super::{InputMatrix, stack_count};
use crate::cpu::{Input, Output};
use crate::error::Result;
use num_complex::Complex64 as Z;
use std::ops::Range;

/// Fills the packed factors and the permutation of each matrix.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn lu(matrices: &Input, outputs: &mut [Output]) -> Result<()> {
    let [packed, permutations] = outputs else { panic!("LU has two outputs") };
    let (packed, permutations) = (packed.elements_mut(), permutations.elements_mut());
    packed.copy_from_slice(matrices.elements());
    for index in 0..stack_count(matrices) {
        let InputMatrix { values, rows, columns, parts } = InputMatrix::new(matrices, index);
        let matrix = &mut packed[index * values.len()..][..values.len()];
        eliminate(matrix, &mut permutations[index * rows..][..rows], columns, parts)?;
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn eliminate(
    matrix: &mut [f64],
    permutation: &mut [i32],
    columns: usize,
    parts: usize,
) -> Result<()> {
    let (rows, width) = (permutation.len(), columns * parts);
    permutation.iter_mut().zip(0..).for_each(|(entry, row)| *entry = row);
    for block in blocks(rows.min(columns)) {
        eliminate_columns(matrix, permutation, [width, parts], block.clone());
        if block.end == columns {
            break;
        }
        // The columns after the block catch up: first in its own rows, then in all those below.
        let after = block.end * parts;
        for row in block.clone() {
            let (above, current) = matrix.split_at_mut(row * width);
            for k in block.start..row {
                let (multiplier, pivots) =
                    (element(current, k, parts), &above[k * width..][..width]);
                add_multiple(&mut current[after..], -multiplier, &pivots[after..], parts);
            }
        }
        let factors = &mut negated(matrix, [width, parts], block.end..rows, block.clone())?;
        add_rows(matrix, [width, block.end], [block.end..rows, block], factors)?;
    }
    Ok(())
}

/// Clears some columns below the diagonal. It swaps whole rows, and changes no later column otherwise.
#[cfg_attr(not(debug_assertions), track_caller)]
fn eliminate_columns(
    matrix: &mut [f64],
    permutation: &mut [i32],
    [width, parts]: [usize; 2],
    columns: Range<usize>,
) {
    let end = columns.end * parts;
    for k in columns {
        // A column of zeros needs no elimination, and leaves a zero on the diagonal.
        let Some(best) = pivot_row(matrix, width, k, parts) else { continue };
        let (current, below) = matrix[k * width..].split_at_mut(width);
        if best != k {
            swap(current, &mut below[(best - k - 1) * width..][..width]);
            permutation.swap(k, best);
        }
        let (pivot, after) = (element(current, k, parts), (k + 1) * parts);
        for row in below.chunks_exact_mut(width) {
            divide(&mut row[k * parts..after], pivot, parts);
            let multiplier = element(row, k, parts);
            add_multiple(&mut row[after..], -multiplier, &current[after..end], parts);
        }
    }
}

/// The row from `k` on with the largest element in column `k`, unless all are 0. As in LAPACK, the
/// size of a complex number is the sum of those of its parts. NaN wins, so that it spreads.
fn pivot_row(matrix: &[f64], width: usize, k: usize, parts: usize) -> Option<usize> {
    let (mut best, mut largest) = (None, 0.0);
    for (at, row) in matrix.chunks_exact(width).enumerate().skip(k) {
        let size = element(row, k, parts).l1_norm();
        if size > largest || size.is_nan() {
            (best, largest) = (Some(at), size);
        }
    }
    best
}

/// From the two outputs of [`lu`] for square matrices, fills their determinants' signs and the
/// logarithms of their magnitudes.
pub fn log_determinants(factors: &[Input], outputs: &mut [Output]) {
    for index in 0..stack_count(&factors[0]) {
        let (sign, logarithm) = log_determinant(factors, index);
        store(&mut outputs[0], index, sign);
        outputs[1].elements_mut()[index] = logarithm;
    }
}

/// As [`log_determinants`], for the determinants themselves. As in NumPy, they go by way of their
/// logarithms, so that no partial product overflows.
pub fn determinants(factors: &[Input], outputs: &mut [Output]) {
    for index in 0..stack_count(&factors[0]) {
        let (sign, logarithm) = log_determinant(factors, index);
        store(&mut outputs[0], index, sign * libm::exp(logarithm));
    }
}

fn store(output: &mut Output, index: usize, value: Z) {
    match output.dtype.is_complex() {
        true => output.elements_mut()[index] = value,
        false => output.elements_mut()[index] = value.re,
    }
}

fn log_determinant(factors: &[Input], index: usize) -> (Z, f64) {
    let InputMatrix { values, rows, parts, .. } = InputMatrix::new(&factors[0], index);
    let permutation = &factors[1].elements()[index * rows..][..rows];
    let (mut sign, mut logarithm) = (Z::from(if is_odd(permutation) { -1.0 } else { 1.0 }), 0.0);
    for k in 0..rows {
        let pivot = element(values, k * rows + k, parts);
        // Even beside a NaN or an infinity, a zero makes the determinant 0.
        if pivot == Z::ZERO {
            return (Z::ZERO, f64::NEG_INFINITY);
        }
        let size = libm::hypot(pivot.re, pivot.im);
        logarithm += libm::log(size);
        if parts == 2 {
            sign *= pivot / size;
        } else if pivot.re < 0.0 {
            sign = -sign;
        }
    }
    (sign, logarithm)
}

/// Counts inversions, which costs little beside the elimination and needs no memory.
fn is_odd(permutation: &[i32]) -> bool {
    let inversions = |(at, row)| permutation[..at].iter().filter(|&earlier| earlier > row).count();
    permutation.iter().enumerate().map(inversions).sum::<usize>() % 2 == 1
}
