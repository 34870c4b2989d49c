//! The forms of NumPy's older functions that the array API standard puts in `linalg`.

use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::ops::checks::shape_index;
use crate::ops::{diagonals, product};

/// `linalg.diagonal(x, *, offset=0)`
///
/// A read-only view of a diagonal of the last two axes.
pub fn diagonal(x: &Array, offset: i64) -> Result<Array> {
    diagonals::diagonal(x, offset, -2, -1)
}

/// `linalg.trace(x, *, offset=0, dtype=null)`
///
/// The sum along a diagonal of the last two axes.
pub fn trace(x: &Array, offset: i64, dtype: Option<DType>) -> Result<Array> {
    product::trace(x, offset, -2, -1, dtype)
}

/// `linalg.cross(x1, x2, *, axis=-1)`
///
/// Cross products of vectors with three components.
pub fn cross(x1: &Array, x2: &Array, axis: i64) -> Result<Array> {
    for x in [x1, x2] {
        ensure!(x.dim(shape_index(x, axis)?) == 3, Value, "the vectors need 3 components");
    }
    product::cross(x1, x2, axis, axis, axis, None)
}

/// `linalg.outer(x1, x2)`
///
/// The matrix of the products of each element of one vector with each of another.
pub fn outer(x1: &Array, x2: &Array) -> Result<Array> {
    product::check_vectors(x1, x2)?;
    x1.insert_axes(1, 1).mul(x2)
}
