//! Functions that follow one axis in order.

use super::{accumulator, all, fold, keep_axes, without_nan};
use crate::array::{Array, Chained, Operand, map};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Dim;
use crate::ops::checks::unless_any;
use crate::ops::gathering::flat_or_along;
use crate::ops::joining::concatenate;
use crate::scalar::Op;
use crate::value::Axes;
use crate::{ensure, error};

/// NumPy's `ufunc.accumulate`, for an `op` that has a loop for the array's dtype.
pub fn scan(op: Op, a: &Array, axis: usize) -> Result<Array> {
    a.around(axis)?.accumulate(op).reshape(a.shape())
}

fn accumulate(op: Op, a: &Array, axis: Option<i64>, dtype: Option<DType>) -> Result<Array> {
    let (a, axis) = flat_or_along(a, axis)?;
    scan(op, &a.cast(dtype.unwrap_or(accumulator(a.dtype())))?, axis)
}

/// `cumsum(a, axis=null, dtype=null, out=null)`
///
/// The running sums along an axis, or of the flattened array. The GPU groups the terms otherwise
/// than NumPy, so floats round differently there.
pub fn cumsum(a: &Array, axis: Option<i64>, dtype: Option<DType>) -> Result<Array> {
    accumulate(Op::Add, a, axis, dtype)
}

/// `cumprod(a, axis=null, dtype=null, out=null)`
///
/// The running products along an axis, or of the flattened array.
pub fn cumprod(a: &Array, axis: Option<i64>, dtype: Option<DType>) -> Result<Array> {
    accumulate(Op::Multiply, a, axis, dtype)
}

/// `nancumsum(a, axis=null, dtype=null, out=null)`
///
/// As `cumsum`, with NaN counted as zero.
pub fn nancumsum(a: &Array, axis: Option<i64>, dtype: Option<DType>) -> Result<Array> {
    cumsum(&without_nan(a, 0.0)?, axis, dtype)
}

/// `nancumprod(a, axis=null, dtype=null, out=null)`
///
/// As `cumprod`, with NaN counted as one.
pub fn nancumprod(a: &Array, axis: Option<i64>, dtype: Option<DType>) -> Result<Array> {
    cumprod(&without_nan(a, 1.0)?, axis, dtype)
}

#[inline(never)]
fn cumulative(
    op: Op,
    x: &Array,
    axis: Option<i64>,
    dtype: Option<DType>,
    include_initial: bool,
) -> Result<Array> {
    ensure!(axis.is_some() || x.rank() <= 1, Value, "an array of several axes needs an axis");
    let results = accumulate(op, x, axis, dtype)?;
    if !include_initial {
        return Ok(results);
    }
    let (at, identity) = (axis.unwrap_or(0), op == Op::Multiply);
    let first =
        Array::full(&results.shape_with(results.axis(at)?, 1), identity.into(), results.dtype())?;
    concatenate(&[first, results], Some(at), None)
}

/// `cumulative_sum(x, *, axis=null, dtype=null, out=null, include_initial=false)`
///
/// As `cumsum`, but only a vector needs no axis. `include_initial` puts a zero first.
pub fn cumulative_sum(
    x: &Array,
    axis: Option<i64>,
    dtype: Option<DType>,
    include_initial: bool,
) -> Result<Array> {
    cumulative(Op::Add, x, axis, dtype, include_initial)
}

/// `cumulative_prod(x, *, axis=null, dtype=null, out=null, include_initial=false)`
///
/// As `cumprod`, but only a vector needs no axis. `include_initial` puts a one first.
pub fn cumulative_prod(
    x: &Array,
    axis: Option<i64>,
    dtype: Option<DType>,
    include_initial: bool,
) -> Result<Array> {
    cumulative(Op::Multiply, x, axis, dtype, include_initial)
}

fn position(op: Op, a: &Array, axis: Option<i64>, keepdims: bool) -> Result<Array> {
    use DType::*;
    let (along, at) = flat_or_along(a, axis)?;
    ensure!(along.dim(at) != 0, Value, "an empty sequence has no {}", op.name());
    let lines = along.around(at)?;
    let (op, keys) = match a.dtype() {
        Bool | Uint8 | Int32 | Int64 | Float32 | Float64 => (op, lines),
        Int8 | Int16 | Uint16 => (op, lines.cast(Int32)?),
        Uint32 => (op, lines.cast(Int64)?),
        Float16 => (op, lines.cast(Float32)?),
        // No dtype of the routine holds these, so it finds the first element that is extreme.
        Uint64 | Complex64 | Complex128 => {
            let extreme = fold(op, &lines, &[1], a.dtype(), true, None)?;
            (Op::Maximum, lines.eq(extreme)?.or(lines.unary(Op::Isnan))?)
        }
    };
    let mut shape = along.shape().to_vec();
    shape.remove(at);
    let found = keys.arg_extremum(op).reshape(&shape)?;
    if axis.is_some() && a.rank() > 0 {
        keep_axes(found, &[at], keepdims)
    } else {
        found.with_rank(if keepdims { a.rank() } else { 0 })
    }
}

/// `argmin(a, axis=null, out=null, *, keepdims=false)`
///
/// The position of the first least element or first NaN, along an axis or in the flattened array.
pub fn argmin(a: &Array, axis: Option<i64>, keepdims: bool) -> Result<Array> {
    position(Op::Minimum, a, axis, keepdims)
}

/// `argmax(a, axis=null, out=null, *, keepdims=false)`
///
/// The position of the first greatest element or first NaN, along an axis or in the flattened
/// array.
pub fn argmax(a: &Array, axis: Option<i64>, keepdims: bool) -> Result<Array> {
    position(Op::Maximum, a, axis, keepdims)
}

#[inline(never)]
fn position_without_nan(op: Op, a: &Array, axis: Option<i64>, keepdims: bool) -> Result<Array> {
    let worst = if op == Op::Minimum { f64::INFINITY } else { f64::NEG_INFINITY };
    let found = position(op, &without_nan(a, worst)?, axis, keepdims)?;
    let has_no_number = all(&a.unary(Op::Isnan)?, Axes(axis.map(|axis| vec![axis])))?;
    unless_any(&found, &has_no_number, error!(Value, "a slice holds only NaN"))
}

/// `nanargmin(a, axis=null, out=null, *, keepdims=false)`
///
/// As `argmin`, with NaN counted as infinity. A slice of only NaN is a `ValueError`.
pub fn nanargmin(a: &Array, axis: Option<i64>, keepdims: bool) -> Result<Array> {
    position_without_nan(Op::Minimum, a, axis, keepdims)
}

/// `nanargmax(a, axis=null, out=null, *, keepdims=false)`
///
/// As `argmax`, with NaN counted as negative infinity. A slice of only NaN is a `ValueError`.
pub fn nanargmax(a: &Array, axis: Option<i64>, keepdims: bool) -> Result<Array> {
    position_without_nan(Op::Maximum, a, axis, keepdims)
}

/// `diff(a, n=1, axis=-1, prepend=null, append=null)`
///
/// Each element minus the one before it, taken `n` times. Booleans give whether they differ.
pub fn diff(
    a: &Array,
    n: i64,
    axis: i64,
    prepend: Option<Operand>,
    append: Option<Operand>,
) -> Result<Array> {
    if n == 0 {
        return Ok(a.clone());
    }
    ensure!(n > 0, Value, "the order must not be negative, but is {n}");
    ensure!(a.rank() > 0, Value, "a 0-d array has no differences");
    let at = a.axis(axis)?;
    let prepend = prepend.map(|end| end_for_diff(a, at, end, true)).transpose()?;
    let append = append.map(|end| end_for_diff(a, at, end, false)).transpose()?;
    let mut parts = Vec::new();
    for part in [prepend.as_ref(), Some(a), append.as_ref()].into_iter().flatten() {
        let shape = if part.rank() == 0 { &a.shape_with(at, 1) } else { part.shape() };
        parts.push(part.broadcast_to(shape)?);
    }
    let mut a = if parts.len() > 1 { concatenate(&parts, Some(axis), None)? } else { a.clone() };
    let shape = a.shape_with(at, (a.dim(at) - n).max(0));
    if Dim::product(&shape) == 0 {
        return Array::zeros(&shape, a.dtype());
    }
    // Each order adds an assumption about a symbolic length, which bounds none of them.
    if n > 1024 {
        a.dim(at).known()?;
    }
    let op = if a.dtype() == DType::Bool { Op::NotEqual } else { Op::Subtract };
    for _ in 0..n {
        let length = a.dim(at) - 1;
        a = a.slice(at, 1, length).binary(op, a.slice(at, 0, length))?;
    }
    Ok(a)
}

/// What `diff` puts before or after `a`. A whole number fails if its difference from `a` wraps.
fn end_for_diff(a: &Array, axis: usize, end: Operand, is_first: bool) -> Result<Array> {
    let array = end.to_array_beside(&[a.into()])?;
    let dtype = a.dtype().promote(array.dtype());
    if !end.is_whole_number() || !dtype.is_integer() || a.is_empty() {
        return Ok(array);
    }
    let start = if is_first { 0.into() } else { a.dim(axis) - 1 };
    let edge = a.slice(axis, start, 1).cast(dtype)?.into();
    let difference = map(Op::Subtract, &if is_first { [edge, end] } else { [end, edge] }, None)?;
    array.provided(&difference)
}
