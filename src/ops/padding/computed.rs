//! The modes whose borders take arithmetic. They go axis by axis, as NumPy does, so that the
//! corners round alike.

use super::pairs::per_side;
use crate::array::{Array, Chained, concatenate, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, checked_lengths};
use crate::scalar::Op;
use crate::value::Data;

type Widths = [[Dim; 2]];
/// Pads one axis of an array by two widths.
type Extend<'a> = dyn Fn(&Array, usize, [Dim; 2]) -> Result<Array> + 'a;

/// Extends each axis that has a width by `extend`.
pub fn by_axis(array: &Array, widths: &Widths, extend: &Extend) -> Result<Array> {
    let padded = |(&dim, &[before, after]): (&Dim, &[Dim; 2])| dim + before + after;
    let shape: Vec<_> = array.shape().iter().zip(widths).map(padded).collect();
    checked_lengths(&shape)?;
    if array.is_empty() {
        return Array::zeros(&shape, array.dtype());
    }
    let mut result = array.clone();
    for (axis, &pair) in widths.iter().enumerate().filter(|(_, pair)| pair[0] + pair[1] != 0) {
        result = extend(&result, axis, pair)?;
    }
    if result.is(array) { array.copy() } else { Ok(result) }
}

/// The first and the last slice along an axis.
fn edges(array: &Array, axis: usize) -> Result<[Array; 2]> {
    Ok([array.slice(axis, 0, 1)?, array.slice(axis, array.dim(axis) - 1, 1)?])
}

pub fn linear_ramp(array: &Array, widths: &Widths, end_values: Option<Data>) -> Result<Array> {
    let ends = end_values
        .map_or_else(|| Array::scalar(0.into(), DType::Float64), |ends| ends.0.to_array(None))?;
    let working = DType::Float64.promote(ends.dtype()).promote(array.dtype());
    let ends = per_side(&ends.cast(working)?, array.rank())?;
    by_axis(array, widths, &|array, axis, widths| {
        let edges = edges(array, axis)?;
        let side = |side: usize| {
            ramp(&ends.pick(0, axis).pick(0, side)?, &edges[side], axis, widths[side])
        };
        concatenate(&[side(0)?, array.clone(), side(1).reversed(axis)?], axis)
    })
}

/// `linspace(end, edge, width, endpoint=False)` along `axis`, in the dtype of `edge`.
fn ramp(end: &Array, edge: &Array, axis: usize, width: Dim) -> Result<Array> {
    let counts = Array::iota(width, DType::Float64).insert_axes(1, edge.rank() - axis - 1)?;
    let rise = edge.sub(end)?;
    let step = rise.div(if width == 0 { 1.into() } else { width })?;
    // Where any step is zero, NumPy divides first, which rounds differently.
    let any_flat = step.eq(0).count_nonzero()?;
    let values = select(&any_flat, counts.div(width).mul(&rise), counts.mul(&step)).add(end)?;
    let values = if edge.dtype().is_integer() { values.real().unary(Op::Floor)? } else { values };
    values.cast(edge.dtype())
}

/// Reflects through the edge's value, again and again while the border is wider than the array.
pub fn odd_reflection(array: &Array, widths: &Widths, repeats_edge: bool) -> Result<Array> {
    by_axis(array, widths, &|array, axis, [mut before, mut after]| {
        let length = array.dim(axis).known()?;
        if length == 1 {
            return array.convert(&array.shape_with(axis, before + after + 1), array.dtype());
        }
        let skipped = i64::from(!repeats_edge);
        let mut array = array.clone();
        while before + after != 0 {
            // Only whole copies of the original are mirrored.
            let reach =
                (array.dim(axis) - skipped).div_floor(length - skipped) * (length - skipped);
            let (left, right, edges) = (before.min(reach), after.min(reach), edges(&array, axis)?);
            let mirror = |edge: &Array, start: Dim, width: Dim| {
                let image = array.slice(axis, start, width).reversed(axis)?;
                edge.mul(2).sub(image).cast(array.dtype())
            };
            let first = mirror(&edges[0], skipped.into(), left)?;
            let last = mirror(&edges[1], array.dim(axis) - skipped - right, right)?;
            array = concatenate(&[first, array, last], axis)?;
            (before, after) = (before - left, after - right);
        }
        Ok(array)
    })
}
