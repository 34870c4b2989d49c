//! Derivatives, integrals and steps of sampled functions.

use super::running::{cumsum, diff};
use super::{all, sum};
use crate::array::{Array, Chained, Operand, concatenate, select};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::Dim;
use crate::ops::casting::Casting;
use crate::ops::checks::shape_index;
use crate::ops::counting::read_beside;
use crate::ops::dtypes::common_dtype;
use crate::ops::sorting::apart;
use crate::scalar::Op;
use crate::value::{Axes, Data, OneOrMany};

#[inline(never)]
fn rise(a: &Array, axis: usize, gap: i64) -> Result<Array> {
    let [before, after] = apart(a, axis, gap)?;
    after.sub(before)
}

/// The vector, made to broadcast along one axis of `a`.
#[inline(never)]
fn lying_along(vector: &Array, a: &Array, axis: usize) -> Result<Array> {
    vector.insert_axes(1, a.rank() - 1 - axis).with_rank(a.rank())
}

/// Integers as float64, in which differences do not wrap.
fn unless_integers(a: &Array) -> Result<Array> {
    a.cast(if a.dtype().is_integer() { DType::Float64 } else { a.dtype() })
}

/// The derivative along one axis, from a step or from coordinates.
fn derivative(f: &Array, axis: usize, spacing: &Operand, edge_order: i64) -> Result<Array> {
    let length = f.dim(axis);
    let is_long = !(length - 1 - edge_order).is_negative();
    ensure!(is_long, Value, "an axis of {length} is too short for edge_order {edge_order}");
    let spacing = unless_integers(&spacing.array_or(f.dtype())?)?;
    let has_coordinates = spacing.rank() > 0;
    let fits = !has_coordinates || spacing.shape() == [length];
    ensure!(fits, Value, "a spacing must be a number, or a vector of {length} coordinates");
    let steps =
        if has_coordinates { rise(&spacing, 0, 1) } else { spacing.broadcast_to(&[length - 1]) };
    let steps = lying_along(&steps?, f, axis)?;
    let step_at = |at: Dim| steps.slice(axis, at, 1);
    let first_step = step_at(0.into())?;
    let mut inner = rise(f, axis, 2).div(first_step.mul(2))?;
    if has_coordinates {
        let [left, right] = apart(&steps, axis, 1)?;
        let [back, ahead] = apart(&rise(f, axis, 1).div(&steps)?, axis, 1)?;
        let blend = back.mul(&right).add(ahead.mul(&left)).div(left.add(right))?;
        // With even steps a value has no part in its own derivative, not even NaN.
        let is_even = all(&steps.eq(first_step)?, Axes(None))?;
        inner = select(&is_even, inner, &blend).differentiated_as(&|| Ok(blend.clone()))?;
    }
    let slope = |at: Dim| rise(&f.slice(axis, at, 2)?, axis, 1).div(step_at(at));
    let edge = |near: Dim, far: Dim| {
        let mut result = slope(near)?;
        if edge_order == 2 {
            let step = step_at(near)?;
            let share = step.div(step.add(step_at(far)))?;
            result = result.add(result.sub(slope(far)).mul(share))?;
        }
        result.cast(f.dtype())
    };
    concatenate(
        &[edge(0.into(), 1.into())?, inner.cast(f.dtype())?, edge(length - 2, length - 3)?],
        axis,
    )
}

/// `gradient(f, *varargs, axis=null, edge_order=1)`
///
/// The derivatives of samples along some axes, by central differences: one array for one axis, and
/// otherwise a list. `varargs` is one step, or a step or a vector of coordinates for each axis.
pub fn gradient(f: &Array, varargs: &[Operand], axis: Axes, edge_order: i64) -> Result<OneOrMany> {
    let (f, axes) = (unless_integers(f)?, axis.of(f.rank())?);
    let varargs = if varargs.is_empty() { &[1.into()] } else { varargs };
    let is_shared = varargs.len() == 1 && varargs[0].to_array()?.rank() == 0;
    ensure!(
        is_shared || varargs.len() == axes.len(),
        Type,
        "give one step, or a spacing for each axis"
    );
    ensure!(matches!(edge_order, 1 | 2), Value, "edge_order must be 1 or 2");
    let mut results = Vec::new();
    for (at, &axis) in axes.iter().enumerate() {
        results.push(derivative(&f, axis, &varargs[at % varargs.len()], edge_order)?);
    }
    Ok(OneOrMany(results))
}

/// `trapezoid(y, x=null, dx=1, axis=-1)`
///
/// The integral along an axis by the trapezoidal rule, over the coordinates `x` or steps of `dx`.
pub fn trapezoid(y: &Array, x: Option<Array>, dx: Operand, axis: i64) -> Result<Array> {
    let at = shape_index(y, axis)?;
    let steps = match x {
        None => dx.as_float()?,
        Some(x) if x.rank() == 1 => diff(&lying_along(&x, y, at)?, 1, axis, None, None)?.into(),
        Some(x) => diff(&x, 1, axis, None, None)?.into(),
    };
    let [before, after] = apart(y, at, 1)?;
    sum(&after.add(before).mul(steps).div(2.0)?, Axes(Some(vec![axis])), None, false)
}

/// `ediff1d(ary, to_end=null, to_begin=null)`
///
/// The differences between neighbours in the flattened array, with some values after and before.
pub fn ediff1d(ary: &Array, to_end: Option<Data>, to_begin: Option<Data>) -> Result<Array> {
    let dtype = ary.dtype();
    let end = |values: &Option<Data>| {
        let Some(values) = values else { return Array::zeros(&[Dim::ZERO], dtype) };
        Casting::SameKind.check(read_beside(&values.0, ary)?.dtype(), dtype)?;
        values.to_array(dtype).ravel()
    };
    concatenate(&[end(&to_begin)?, rise(&ary.ravel()?, 0, 1)?, end(&to_end)?], 0)
}

/// `unwrap(p, discont=null, axis=-1, *, period=6.283185307179586)`
///
/// The values plus the multiples of `period` that bring each step along an axis within half of one.
/// A step that is smaller than `discont` stays.
pub fn unwrap(p: &Array, discont: Option<Operand>, axis: i64, period: Operand) -> Result<Array> {
    let (steps, at) = (diff(p, 1, axis, None, None)?, p.axis(axis)?);
    let dtype = common_dtype(&[(&steps).into(), period.clone()]);
    let (steps, period) = (steps.cast(dtype)?, period.array_or(dtype)?);
    let half = period.div(2)?;
    let high = if dtype.is_inexact() { half.clone() } else { period.binary(Op::FloorDivide, 2)? };
    let low = high.mul(-1)?;
    let wrapped = steps.sub(&low).binary(Op::Remainder, &period).add(&low)?;
    // A step of exactly half a period keeps its direction.
    let is_flipped = wrapped.eq(low)?.and(steps.gt(0))?.and(high.eq(&half))?;
    let corrections = select(&is_flipped, wrapped.add(&period), wrapped).sub(&steps)?;
    let is_small = steps.unary(Op::Abs).lt(discont.unwrap_or(half.into()))?;
    let corrections = select(&is_small, 0, corrections).broadcast_to(steps.shape())?;
    let corrections = cumsum(&corrections, Some(axis), Some(dtype))?;
    let first = p.slice(at, 0, p.dim(at).min(1)).cast(dtype)?;
    concatenate(&[first, apart(p, at, 1)?[1].add(corrections)?], at)
}
