//! Products of arrays.

use crate::array::Array;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::Tuple;

/// The operand in the dtype that a ufunc's `dtype` argument asks for.
fn cast_within_kind(array: &Array, dtype: Option<DType>) -> Result<Array> {
    let (from, to) = (array.dtype(), dtype.unwrap_or(array.dtype()));
    ensure!(from.casts_within_kind_to(to), Type, "cannot cast {from} to {to}");
    array.cast(to)
}

/// Checks that two axes, which are to be summed over together, have one length.
fn check_aligned(a: &Array, a_axis: usize, b: &Array, b_axis: usize) -> Result<()> {
    let (left, right) = (Tuple(a.shape()), Tuple(b.shape()));
    ensure!(
        a.rank() > 0 && b.rank() > 0,
        Value,
        "shapes {left} and {right} must both have an axis"
    );
    ensure!(
        a.dim(a_axis) == b.dim(b_axis),
        Value,
        "axis {a_axis} of shape {left} and axis {b_axis} of shape {right} differ in length"
    );
    Ok(())
}

/// `matmul(x1, x2, out=null, *, dtype=null)`
///
/// The matrix product over the last two axes; the others broadcast. A vector acts as a row on the
/// left and as a column on the right.
pub fn matmul(x1: &Array, x2: &Array, dtype: Option<DType>) -> Result<Array> {
    let (a, b) = (cast_within_kind(x1, dtype)?, cast_within_kind(x2, dtype)?);
    check_aligned(&a, a.rank().saturating_sub(1), &b, b.rank().saturating_sub(2))?;
    let product = a.with_rank(2)?.matmul(&b.insert_axes(1, (b.rank() == 1).into())?)?;
    let (mut shape, rank) = (product.shape().to_vec(), product.rank());
    if b.rank() == 1 {
        shape.pop();
    }
    if a.rank() == 1 {
        shape.remove(rank - 2);
    }
    product.reshape(&shape)
}
