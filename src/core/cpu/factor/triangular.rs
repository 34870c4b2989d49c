//! Forward and back substitution, by rows.

use super::blocks::{add_rows, blocks, negated};
use super::lines::{add_multiple, divide, element};
use super::{InputMatrix, stack_count};
use crate::cpu::{Input, Output};
use crate::ensure;
use crate::error::Result;
use crate::kernel::Triangle;
use num_complex::Complex64 as Z;
use std::ops::Range;

/// Fewer columns of constants do not pay for the copies that products need.
const FEWEST_BLOCKED: usize = 4;

#[cfg_attr(not(debug_assertions), track_caller)]
pub fn triangular_solve(triangle: Triangle, inputs: &[Input], output: &mut Output) -> Result<()> {
    let count = stack_count(&inputs[0]);
    for index in 0..count {
        let (a, all) = (InputMatrix::new(&inputs[0], index), inputs[1].elements::<f64>());
        let size = all.len() / count;
        let b = &all[index * size..][..size];
        let x = &mut output.elements_mut()[index * size..][..size];
        let width = size.checked_div(a.rows).unwrap_or(0);
        match inputs.get(2) {
            Some(order) => take_rows(b, &order.elements()[index * a.rows..][..a.rows], x, width),
            None => x.copy_from_slice(b),
        }
        substitute(triangle, a, x, width)?;
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn take_rows(source: &[f64], permutation: &[i32], target: &mut [f64], width: usize) {
    for (to, &from) in permutation.iter().enumerate() {
        let row = &source[from as usize * width..][..width];
        target[to * width..][..width].copy_from_slice(row);
    }
}

/// Replaces the constants in `x`, whose rows have `width` floats, by the solutions.
fn substitute(triangle: Triangle, a: InputMatrix, x: &mut [f64], width: usize) -> Result<()> {
    let (n, parts) = (a.rows, a.parts);
    if width < FEWEST_BLOCKED {
        return substitute_rows(triangle, a, 0..n, x, width);
    }
    for Range { start, end } in blocks(n) {
        let (rows, later) =
            if triangle.is_lower { (start..end, end..n) } else { (n - end..n - start, 0..n - end) };
        substitute_rows(triangle, a, rows.clone(), x, width)?;
        if end < n {
            let factors = &mut negated(a.values, [n * parts, parts], later.clone(), rows.clone())?;
            add_rows(x, [width, 0], [later, rows], factors)?;
        }
    }
    Ok(())
}

/// Solves some rows, from which the terms of all other rows have been taken.
#[cfg_attr(not(debug_assertions), track_caller)]
fn substitute_rows(
    triangle: Triangle,
    a: InputMatrix,
    rows: Range<usize>,
    x: &mut [f64],
    width: usize,
) -> Result<()> {
    let InputMatrix { values, rows: n, parts, .. } = a;
    for step in 0..rows.len() {
        let row = if triangle.is_lower { rows.start + step } else { rows.end - 1 - step };
        let coefficients = &values[row * n * parts..][..n * parts];
        let (before, rest) = x.split_at_mut(row * width);
        let (unknown, after) = rest.split_at_mut(width);
        let (factors, solved) = match triangle.is_lower {
            true => (&coefficients[rows.start * parts..row * parts], &before[rows.start * width..]),
            false => (&coefficients[(row + 1) * parts..rows.end * parts], &*after),
        };
        if let [unknown] = unknown {
            // One real column is the usual case, and too narrow for the loops over lines.
            factors.iter().zip(solved).for_each(|(factor, solved)| *unknown -= factor * solved);
        } else {
            for at in 0..step {
                let solved = &solved[at * width..][..width];
                add_multiple(unknown, -element(factors, at, parts), solved, parts);
            }
        }
        if !triangle.has_unit_diagonal {
            let diagonal = element(coefficients, row, parts);
            ensure!(diagonal != Z::ZERO, LinAlg, "singular matrix of shape ({n}, {n})");
            divide(unknown, diagonal, parts);
        }
    }
    Ok(())
}
