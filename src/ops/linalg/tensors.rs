//! Linear systems whose unknowns have several axes.

use super::square::{inv, solve};
use crate::array::{Array, Chained};
use crate::ensure;
use crate::error::Result;
use crate::layout::Dim;
use crate::value::Axes;

/// The matrix whose rows stand for the first `count` axes, and the lengths of those and the others.
#[inline(never)]
fn as_matrix(a: &Array, count: usize) -> Result<(Array, &[Dim], &[Dim])> {
    let (rows, columns) = a.shape().split_at(count.min(a.rank()));
    Ok((a.reshape(&[Dim::product(rows), Dim::product(columns)])?, rows, columns))
}

/// `linalg.tensorinv(a, ind=2)`
///
/// The inverse under `tensordot` over `ind` axes. The first `ind` axes of `a` come last in it.
pub fn tensorinv(a: &Array, ind: i64) -> Result<Array> {
    ensure!(ind > 0, Value, "ind must be positive");
    let (matrix, rows, columns) = as_matrix(a, ind.min(a.rank() as i64) as usize)?;
    inv(&matrix).reshape(&[columns, rows].concat())
}

/// `linalg.tensorsolve(a, b, axes=null)`
///
/// `x` with `tensordot(a, x, x.ndim) = b`, once `axes` of `a` have been moved to its end.
pub fn tensorsolve(a: &Array, b: &Array, axes: Axes) -> Result<Array> {
    let a = a.axes_last(&axes.of(a.rank())?)?;
    let (matrix, _, columns) = as_matrix(&a, b.rank())?;
    // Where `b` has all the axes, NumPy counts those of `x` from the other end.
    let shape = if columns.is_empty() { as_matrix(&a, b.rank() - a.rank())?.2 } else { columns };
    solve(&matrix, &b.ravel()?).reshape(shape)
}
