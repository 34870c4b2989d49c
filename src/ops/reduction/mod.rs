//! Reductions that combine elements by one operation.

pub mod calculus;
pub mod covariance;
pub mod masked;
pub mod moments;
pub mod running;

use super::ufuncs::Where;
use crate::array::{Array, Chained, select};
use crate::dtype::{DType, Kind, Scalar};
use crate::error::Result;
use crate::layout::other_axes;
use crate::scalar::Op;
use crate::value::Axes;
use masked::masked;

/// The dtype in which NumPy sums and multiplies an array of `dtype`.
pub fn accumulator(dtype: DType) -> DType {
    match dtype.kind() {
        Kind::Bool | Kind::Signed => DType::Int64,
        Kind::Unsigned => DType::Uint64,
        Kind::Float | Kind::Complex => dtype,
    }
}

/// Puts back the reduced axes, with length 1, if `keepdims` asks for that.
pub fn keep_axes(reduced: Array, axes: &[usize], keepdims: bool) -> Result<Array> {
    if keepdims { reduced.with_axes(axes) } else { Ok(reduced) }
}

/// NumPy's `ufunc.reduce`.
pub fn fold(
    op: Op,
    a: &Array,
    axes: &[usize],
    dtype: DType,
    keepdims: bool,
    initial: Option<Scalar>,
) -> Result<Array> {
    let initial = initial.map(|initial| Array::scalar(initial, dtype)).transpose()?;
    let total = match &initial {
        Some(initial) if a.is_empty() => {
            let kept = other_axes(axes, a.rank()).into_iter().map(|axis| a.dim(axis));
            return keep_axes(initial.convert(&kept.collect::<Vec<_>>(), dtype)?, axes, keepdims);
        }
        _ if dtype == DType::Float16 => a.cast(dtype).reduce(op, axes, DType::Float32)?,
        _ => a.reduce(op, axes, dtype)?,
    };
    let total = match initial {
        Some(initial) => initial.binary(op, total)?,
        None => total,
    };
    keep_axes(total.cast(dtype)?, axes, keepdims)
}

/// The sum in `dtype`.
pub fn total(a: &Array, axes: &[usize], dtype: DType, keepdims: bool) -> Result<Array> {
    fold(Op::Add, a, axes, dtype, keepdims, None)
}

/// The extremum of the elements that `mask` picks.
fn extremum(
    op: Op,
    a: &Array,
    axis: &Axes,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    fold(op, &masked(a, mask, initial)?, &axis.of_array(a)?, a.dtype(), keepdims, initial)
}

/// The sum or the product of the elements that `mask` picks.
fn combined(
    op: Op,
    a: &Array,
    axis: &Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    let picked = masked(a, mask, Some((op == Op::Multiply).into()))?;
    fold(
        op,
        &picked,
        &axis.of_array(a)?,
        dtype.unwrap_or(accumulator(a.dtype())),
        keepdims,
        initial,
    )
}

/// Whether all or any of the elements that `mask` picks are nonzero.
fn truth(op: Op, a: &Array, axis: &Axes, keepdims: bool, mask: &Where) -> Result<Array> {
    let picked = masked(a, mask, Some((op == Op::LogicalAnd).into()))?;
    fold(op, &picked, &axis.of_array(a)?, DType::Bool, keepdims, None)
}

/// `sum` of every element.
pub fn sum(a: &Array, axis: Axes, dtype: Option<DType>, keepdims: bool) -> Result<Array> {
    combined(Op::Add, a, &axis, dtype, keepdims, None, &Where(None))
}

/// `min` or `max` of every element.
pub fn extreme(op: Op, a: &Array, axis: &Axes, keepdims: bool) -> Result<Array> {
    extremum(op, a, axis, keepdims, None, &Where(None))
}

/// `all` of every element.
pub fn all(a: &Array, axis: Axes) -> Result<Array> {
    truth(Op::LogicalAnd, a, &axis, false, &Where(None))
}

/// `any` of every element.
pub fn any(a: &Array, axis: Axes) -> Result<Array> {
    truth(Op::LogicalOr, a, &axis, false, &Where(None))
}

/// The array with `filler` in place of NaN.
#[inline(never)]
fn without_nan(a: &Array, filler: f64) -> Result<Array> {
    if a.dtype().is_inexact() { select(a.unary(Op::Isnan), filler, a) } else { Ok(a.clone()) }
}

/// `count_nonzero(a, axis=null, *, keepdims=false)`
///
/// The number of nonzero elements along some axes, or in all.
pub fn count_nonzero(a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
    sum(&a.cast(DType::Bool)?, axis, None, keepdims)
}

/// `ptp(a, axis=null, out=null, keepdims=false)`
///
/// The greatest element minus the least, in the array's own dtype.
pub fn ptp(a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
    extreme(Op::Maximum, a, &axis, keepdims).sub(extreme(Op::Minimum, a, &axis, keepdims))
}
