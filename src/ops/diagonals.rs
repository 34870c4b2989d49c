//! Diagonals.

use super::checks::at_least;
use super::creation::zeros_beside;
use super::scattering::{cycled, put_flat};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::layout::{Dim, MAX_RANK, Tuple};
use crate::value::{Data, Target};
use crate::{ensure, fail};

/// `diagonal(a, offset=0, axis1=0, axis2=1)`
///
/// A read-only view of the elements `a[i, i + offset]` of two axes, which a new last axis
/// replaces.
pub fn diagonal(a: &Array, offset: i64, axis1: i64, axis2: i64) -> Result<Array> {
    at_least(a, 2)?;
    let axes = [a.axis(axis1)?, a.axis(axis2)?];
    ensure!(axes[0] != axes[1], Value, "axis1 and axis2 are both axis {}", axes[0]);
    Ok(a.axes_last(&axes)?.diagonal(offset)?.read_only())
}

/// `diag(v, k=0)`
///
/// Diagonal `k` of a matrix, or a matrix with a vector on that diagonal.
pub fn diag(v: &Array, k: i64) -> Result<Array> {
    match *v.shape() {
        [_, _] => diagonal(v, k, 0, 1),
        [length] => {
            let side = length + k.saturating_abs();
            let matrix = zeros_beside(v, vec![side, side], v.dtype())?;
            matrix.diagonal(k).assign(v)?;
            Ok(matrix)
        }
        _ => fail!(Value, "shape {} is neither a vector's nor a matrix's", Tuple(v.shape())),
    }
}

/// `diag_indices(n, ndim=2)`
///
/// The indices of the main diagonal of an array with `ndim` axes of length `n`.
pub fn diag_indices(n: Dim, ndim: i64) -> Result<Vec<Array>> {
    ensure!(
        ndim <= MAX_RANK as i64,
        Value,
        "{ndim} dimensions are more than the limit of {MAX_RANK}"
    );
    Ok(vec![Array::iota(n.max(0), DType::Int64)?; ndim.max(0) as usize])
}

/// `fill_diagonal(a, val, wrap=false)`
///
/// Writes the values, cycled, to the elements `a[i, ..., i]`. With `wrap`, the diagonal of a tall
/// matrix starts again after each gap of one row.
pub fn fill_diagonal(Target(a): Target, val: Data, wrap: bool) -> Result<()> {
    let shape = Tuple(at_least(&a, 2)?.shape());
    let is_cube = a.shape().iter().all(|&dim| dim == a.dim(0));
    ensure!(a.rank() == 2 || is_cube, Value, "the axes of shape {shape} differ in length");
    let diagonal = (2..a.rank()).try_fold(a.diagonal(0)?, |view, _| view.diagonal(0))?;
    if let Some(value) = val.0.scalar().filter(|_| !wrap && !a.is_empty()) {
        return diagonal.fill(value);
    }
    let values = val.to_array(a.dtype())?;
    if values.is_empty() || a.is_empty() {
        return Ok(());
    }
    if wrap && !is_cube {
        let step = a.dim(1).known()? + 1;
        let numbers = Array::iota((a.size() + step - 1).div_floor(step), DType::Int32).mul(step)?;
        return put_flat(&a, &numbers, &cycled(&values, numbers.shape())?, IndexMode::Checked);
    }
    diagonal.assign(&if values.rank() == 0 { values } else { cycled(&values, diagonal.shape())? })
}

/// `diagflat(v, k=0)`
///
/// A matrix with the elements, in C order, on diagonal `k`.
pub fn diagflat(v: &Array, k: i64) -> Result<Array> {
    diag(&v.ravel()?, k)
}

/// `diag_indices_from(arr)`
///
/// The indices of the main diagonal of an array whose axes have one length.
pub fn diag_indices_from(arr: &Array) -> Result<Vec<Array>> {
    let shape = at_least(arr, 2)?.observed_shape()?;
    let is_cube = shape.iter().all(|&dim| dim == shape[0]);
    ensure!(is_cube, Value, "the axes of shape {} differ in length", Tuple(shape));
    diag_indices(shape[0], shape.len() as i64)
}
