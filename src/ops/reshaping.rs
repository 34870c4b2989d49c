//! Reshaping, and moving axes.

use super::checks::{at_least, check_shape};
use super::memory::{Order, contiguous, reversed_axes};
use crate::array::{Array, Chained};
use crate::error::{Result, TryVec};
use crate::layout::{Dim, Tuple, broadcast_shapes, normalize_axes, other_axes};
use crate::value::{Axes, FromValue, Integers, OneOrMany, Shape};
use crate::{dims, ensure, error};

/// `reshape(a, shape, order="C", *, copy=null)`
///
/// The elements in some order under another shape, in which one length may be -1. It is a view
/// where strides allow.
pub fn reshape_in_order(
    a: &Array,
    Shape(mut shape): Shape,
    order: Order,
    copy: Option<bool>,
) -> Result<Array> {
    ensure!(order != Order::Kept, Value, "order 'K' cannot reshape");
    if !order.is_fortran(a)? {
        return reshape(a, Shape(shape), copy);
    }
    shape.reverse();
    reversed_axes(&reshape(&reversed_axes(a)?, Shape(shape), copy)?)
}

/// `reshape` in C order.
pub fn reshape(a: &Array, Shape(mut shape): Shape, copy: Option<bool>) -> Result<Array> {
    if let Some(axis) = shape.iter().position(|length| length.is_negative()) {
        let is_lone = !shape[axis + 1..].iter().any(|length| length.is_negative());
        ensure!(is_lone, Value, "{} has more than one unknown length", Tuple(&shape));
        let others = Dim::product(&shape[..axis]) * Dim::product(&shape[axis + 1..]);
        let misfit = || error!(Value, "cannot reshape {} into {}", Tuple(a.shape()), Tuple(&shape));
        shape[axis] = a.size().div_exact(others).ok_or_else(misfit)?;
    }
    if copy == Some(true) {
        return a.copy().reshape(&shape);
    }
    let reshaped = a.reshape(&shape)?;
    let is_allowed = copy.is_none() || a.reshapes_in_place(&shape)?;
    ensure!(is_allowed, Value, "no view has shape {}, and copy is false", Tuple(&shape));
    Ok(reshaped)
}

/// `NDArray.reshape(a, *lengths, shape=null, order="C", copy=null)`
///
/// As `reshape`. The lengths may also be separate arguments.
pub fn reshape_method(
    a: &Array,
    lengths: &[Shape],
    shape: Option<Shape>,
    order: Order,
    copy: Option<bool>,
) -> Result<Array> {
    ensure!(lengths.is_empty() == shape.is_some(), Type, "takes one shape");
    let mut shape = shape.map_or(Vec::new(), |shape| shape.0);
    for Shape(part) in lengths {
        shape.extend_from_slice(part);
    }
    reshape_in_order(a, Shape(shape), order, copy)
}

/// `ravel(a, order="C")`
///
/// The elements in some order, along one axis. It is a view if they lie in that order.
pub fn ravel(a: &Array, order: Order) -> Result<Array> {
    contiguous(&order.arranged(a)?).ravel()
}

/// `flatten(x, order="C")`
///
/// A copy of the elements in some order, along one axis.
pub fn flatten(x: &Array, order: Order) -> Result<Array> {
    order.arranged(x).copy().ravel()
}

/// `transpose(a, axes=null)`
///
/// A view with the axes reversed, or in the order of `axes`.
#[doc(alias = "permute_dims")]
pub fn transpose(a: &Array, axes: Axes) -> Result<Array> {
    let Some(axes) = axes.0 else { return reversed_axes(a) };
    let shape = Tuple(a.shape());
    ensure!(axes.len() == a.rank(), Value, "axes {} do not match shape {shape}", Tuple(&axes));
    a.permute(&normalize_axes(&axes, a.rank())?)
}

/// `NDArray.transpose(a, *order, axes=null)`
///
/// As `transpose`. The axes may also be separate arguments.
pub fn transpose_method(a: &Array, order: &[Axes], axes: Axes) -> Result<Array> {
    let mut all: Option<Vec<i64>> = None;
    for Axes(part) in order.iter().chain([&axes]) {
        if let Some(part) = part {
            all.get_or_insert_default().extend_from_slice(part);
        }
    }
    transpose(a, Axes(all))
}

/// `moveaxis(a, source, destination)`
///
/// A view with some axes moved, and the others in their old order.
pub fn moveaxis(a: &Array, source: Integers, destination: Integers) -> Result<Array> {
    let from = normalize_axes(&source.0, a.rank())?;
    let to = normalize_axes(&destination.0, a.rank())?;
    ensure!(
        from.len() == to.len(),
        Value,
        "{} axes cannot move to {} places",
        from.len(),
        to.len()
    );
    let mut order = other_axes(&from, a.rank());
    for place in 0..a.rank() {
        if let Some(moved) = to.iter().position(|&to| to == place) {
            order.insert(place, from[moved]);
        }
    }
    a.permute(&order)
}

/// `swapaxes(a, axis1, axis2)`
///
/// A view with two axes exchanged.
pub fn swapaxes(a: &Array, axis1: i64, axis2: i64) -> Result<Array> {
    a.swap_axes(a.axis(axis1)?, a.axis(axis2)?)
}

/// `matrix_transpose(x)`
///
/// A view with the last two axes exchanged.
#[doc(alias = "linalg.matrix_transpose")]
pub fn matrix_transpose(x: &Array) -> Result<Array> {
    at_least(x, 2)?.transposed()
}

/// The array with `axes` merged into a last one.
pub fn merged_last(a: &Array, axes: &[usize]) -> Result<Array> {
    let moved = a.axes_last(axes)?;
    let (kept, merged) = moved.shape().split_at(a.rank() - axes.len());
    moved.reshape(&[kept, &[Dim::product(merged)]].concat())
}

/// Drops leading axes of length 1 beyond `rank`, as an assignment may.
pub fn without_leading_ones(values: &Array, rank: usize) -> Result<Array> {
    let (extra, rest) = values.shape().split_at(values.rank().saturating_sub(rank));
    if extra.iter().all(|&dim| dim == 1) { values.reshape(rest) } else { Ok(values.clone()) }
}

/// `rollaxis(a, axis, start=0)`
///
/// A view with an axis moved to just before the one at `start`.
pub fn rollaxis(a: &Array, axis: i64, start: i64) -> Result<Array> {
    let from = a.axis(axis)?;
    let to = if start == a.rank() as i64 { a.rank() } else { a.axis(start)? };
    a.move_axis(from, to - usize::from(from < to))
}

/// `expand_dims(a, axis)`
///
/// A view with axes of length 1 at these positions of the result.
pub fn expand_dims(a: &Array, Integers(axes): Integers) -> Result<Array> {
    a.with_axes(&normalize_axes(&axes, a.rank() + axes.len())?)
}

/// `squeeze(a, axis=null)`
///
/// A view without the given axes of length 1, or without all of them.
pub fn squeeze(a: &Array, axis: Axes) -> Result<Array> {
    let mut dropped = axis.of_array(a)?;
    if axis.0.is_none() {
        dropped.retain(|&axis| a.dim(axis).is_one());
    }
    for &axis in &dropped {
        ensure!(
            a.dim(axis) == 1,
            Value,
            "axis {axis} of shape {} is not of length 1",
            Tuple(a.shape())
        );
    }
    a.reshape(
        &other_axes(&dropped, a.rank()).into_iter().map(|axis| a.dim(axis)).collect::<Vec<_>>(),
    )
}

/// `broadcast_to(array, shape)`
///
/// A read-only view that repeats the elements to fill `shape`.
pub fn broadcast_to(array: &Array, shape: Shape) -> Result<Array> {
    Ok(array.broadcast_to(&shape.0)?.read_only())
}

/// `broadcast_arrays(*args)`
///
/// Views of one common shape. Those that repeat elements are read-only.
pub fn broadcast_arrays(args: &[Array]) -> Result<Vec<Array>> {
    let shape = broadcast_shapes(&args.iter().map(Array::shape).collect::<Vec<_>>())?;
    let view = |array: &Array| {
        let view = array.broadcast_to(&shape)?;
        Ok(if view.size() == array.size() { view } else { view.read_only() })
    };
    args.iter().map(view).try_vec()
}

/// `broadcast_shapes(*args)`
///
/// The shape to which arrays of these shapes broadcast.
pub fn common_shape(args: &[Shape]) -> Result<Vec<Dim>> {
    let mut common = Vec::new();
    for Shape(shape) in args {
        check_shape(shape)?;
        common = broadcast_shapes(&[&common, shape])?;
    }
    Ok(common)
}

/// `atleast_1d(*arys)`
///
/// Views with at least one axis: one array for one argument, and otherwise a list.
pub fn atleast_1d(arrays: &[Array]) -> Result<OneOrMany> {
    arrays.iter().map(|array| array.with_rank(1)).try_vec().map(OneOrMany)
}

/// `atleast_2d(*arys)`
///
/// Views with at least two axes, in which a vector is a row.
pub fn atleast_2d(arrays: &[Array]) -> Result<OneOrMany> {
    arrays.iter().map(|array| array.with_rank(2)).try_vec().map(OneOrMany)
}

/// `atleast_3d(*arys)`
///
/// Views with at least three axes, in which `(n,)` becomes `(1, n, 1)` and `(m, n)` `(m, n, 1)`.
pub fn atleast_3d(arrays: &[Array]) -> Result<OneOrMany> {
    let view = |array: &Array| match *array.with_rank(2)?.shape() {
        [rows, columns] => array.reshape(&dims![rows, columns, 1]),
        _ => Ok(array.clone()),
    };
    arrays.iter().map(view).try_vec().map(OneOrMany)
}

/// `flip(m, axis=null)`
///
/// A view that runs backwards along the given axes, or along all.
pub fn flip(m: &Array, axis: Axes) -> Result<Array> {
    axis.of(m.rank())?.into_iter().try_fold(m.clone(), |view, axis| view.reversed(axis))
}

/// `fliplr(m)`
///
/// A view that runs backwards along axis 1.
pub fn fliplr(m: &Array) -> Result<Array> {
    at_least(m, 2)?.reversed(1)
}

/// `flipud(m)`
///
/// A view that runs backwards along axis 0.
pub fn flipud(m: &Array) -> Result<Array> {
    at_least(m, 1)?.reversed(0)
}

/// `unstack(x, *, axis=0)`
///
/// A view of each position along an axis.
pub fn unstack(x: &Array, axis: i64) -> Result<Vec<Array>> {
    ensure!(x.rank() > 0, Value, "a 0-d array has no axis to unstack");
    // The list's length shows a length of the array.
    x.observed_shape()?;
    Vec::from_value(x.axes_first(&[x.axis(axis)?])?.into())
}
