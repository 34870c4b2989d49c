//! Reductions that combine elements by one operation.

pub mod calculus;
pub mod covariance;
pub mod masked;
pub mod moments;
pub mod running;

use crate::array::{Array, Chained, select};
use crate::dtype::{DType, Kind, Scalar};
use crate::error::Result;
use crate::layout::other_axes;
use crate::scalar::Op;
use crate::value::Axes;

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

fn extremum(
    op: Op,
    a: &Array,
    axis: &Axes,
    keepdims: bool,
    initial: Option<Scalar>,
) -> Result<Array> {
    fold(op, a, &axis.of_array(a)?, a.dtype(), keepdims, initial)
}

/// `sum` of every element; `masked` has the public form.
pub fn sum(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
) -> Result<Array> {
    fold(Op::Add, a, &axis.of_array(a)?, dtype.unwrap_or(accumulator(a.dtype())), keepdims, initial)
}

/// The array with `filler` in place of NaN.
#[inline(never)]
fn without_nan(a: &Array, filler: f64) -> Result<Array> {
    if a.dtype().is_inexact() { select(a.unary(Op::Isnan), filler, a) } else { Ok(a.clone()) }
}

/// `nansum` of every element; `masked` has the public form.
pub fn nansum(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
) -> Result<Array> {
    sum(&without_nan(a, 0.0)?, axis, dtype, keepdims, initial)
}

/// `prod` of every element; `masked` has the public form.
pub fn prod(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
) -> Result<Array> {
    let dtype = dtype.unwrap_or(accumulator(a.dtype()));
    fold(Op::Multiply, a, &axis.of_array(a)?, dtype, keepdims, initial)
}

/// `count_nonzero(a, axis=null, *, keepdims=false)`
///
/// The number of nonzero elements along some axes, or in all.
pub fn count_nonzero(a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
    sum(&a.cast(DType::Bool)?, axis, None, keepdims, None)
}

/// `min` of every element; `masked` has the public form.
pub fn min(a: &Array, axis: Axes, keepdims: bool, initial: Option<Scalar>) -> Result<Array> {
    extremum(Op::Minimum, a, &axis, keepdims, initial)
}

/// `max` of every element; `masked` has the public form.
pub fn max(a: &Array, axis: Axes, keepdims: bool, initial: Option<Scalar>) -> Result<Array> {
    extremum(Op::Maximum, a, &axis, keepdims, initial)
}

/// `nanmin` of every element; `masked` has the public form.
pub fn nanmin(a: &Array, axis: Axes, keepdims: bool, initial: Option<Scalar>) -> Result<Array> {
    extremum(Op::Fmin, a, &axis, keepdims, initial)
}

/// `nanmax` of every element; `masked` has the public form.
pub fn nanmax(a: &Array, axis: Axes, keepdims: bool, initial: Option<Scalar>) -> Result<Array> {
    extremum(Op::Fmax, a, &axis, keepdims, initial)
}

/// `ptp(a, axis=null, out=null, keepdims=false)`
///
/// The greatest element minus the least, in the array's own dtype.
pub fn ptp(a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
    extremum(Op::Maximum, a, &axis, keepdims, None).sub(min(a, axis, keepdims, None))
}

/// `all` of every element; `masked` has the public form.
pub fn all(a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
    fold(Op::LogicalAnd, a, &axis.of_array(a)?, DType::Bool, keepdims, None)
}

/// `any` of every element; `masked` has the public form.
pub fn any(a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
    fold(Op::LogicalOr, a, &axis.of_array(a)?, DType::Bool, keepdims, None)
}
