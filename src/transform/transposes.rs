//! The cotangents of the primitives that move, gather and reduce.

use super::backward::Call;
use super::derivatives::{self, is_chosen, nonzero};
use super::routines;
use crate::array::{Array, Movement, Primitive, select};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::Mark;
use crate::kernel::{IndexMode, PadMode};
use crate::layout::Dim;
use crate::ops::reshaping::restore_axes;
use crate::scalar::{Op, Signature};
use std::slice::from_ref;

/// The cotangent of input `k`, or `None` for zero. It may still be broadcast, or of a wider dtype.
pub fn cotangent(call: &Call, k: usize) -> Result<Option<Array>> {
    let (inputs, x, y) = (call.inputs, &call.inputs[k], &call.outputs[0]);
    let (primitive, g) = match (call.node.primitive(), &call.cotangents[0]) {
        (Some(Primitive::Routine(routine)), _) => {
            return routines::cotangent(routine, call, k).map(Some);
        }
        (Some(primitive), Some(g)) => (primitive, g),
        _ => return Ok(None),
    };
    let cotangent = match primitive {
        Primitive::Elementwise(signature) => {
            let cast = |(input, dtype): (&Array, DType)| input.cast(dtype);
            let operands: Vec<_> =
                inputs.iter().zip(signature.inputs).map(cast).collect::<Result<_>>()?;
            return derivatives::cotangent(signature.op, &operands, k, y, g);
        }
        Primitive::Identity(Mark::Gate) => select(&inputs[1], g, 0),
        // The gradient must fail where the value would.
        Primitive::Identity(Mark::After) => g.marked(Mark::After, &inputs[1..]),
        Primitive::Move(Movement::Part { imaginary: true }) => g.mul(Scalar::Complex(0.0, -1.0)),
        Primitive::Move(Movement::Window { axis }) => {
            let (last, positions) = (g.rank() - 1, Array::iota(x.dim(*axis), DType::Int32)?);
            spread(x, *axis, &positions.windows(0, g.dim(last))?, &g.move_axis(last, axis + 1)?)
        }
        Primitive::Move(
            movement @ (Movement::Slice { .. }
            | Movement::Permute(_)
            | Movement::Reshape
            | Movement::Diagonal),
        ) => zeros_like(x)?.replacing(movement, g),
        Primitive::Reduce { op, axes } => reduced(*op, axes, &x.cast(y.dtype())?, y, g),
        Primitive::Gather(mode) => summed_at(zeros_like(x)?, &inputs[1..], *mode, g),
        Primitive::Scatter { mode, combine } => {
            scattered(*mode, combine.map(|signature| signature.op), call, k, g)
        }
        Primitive::Pad { mode, before } if k == 0 => unpadded(*mode, before, x, g),
        Primitive::Pad { before, .. } => borders(before, &inputs[0], g),
        Primitive::Concatenate { axis } => {
            let start = inputs[..k].iter().fold(Dim::ZERO, |start, part| start + part.dim(*axis));
            g.slice(*axis, start, x.dim(*axis))
        }
        _ => Ok(g.clone()),
    };
    cotangent.map(Some)
}

pub fn zeros_like(x: &Array) -> Result<Array> {
    Array::zeros(x.shape(), x.dtype())
}

/// `target`, after `values` are added at the indices.
pub fn summed_at(
    target: Array,
    indices: &[Array],
    mode: IndexMode,
    values: &Array,
) -> Result<Array> {
    target.scatter(indices, values, mode, Some(Signature::exact(Op::Add, target.dtype())))?;
    Ok(target)
}

/// The transpose of `x.take(axis, positions)`.
fn spread(x: &Array, axis: usize, positions: &Array, g: &Array) -> Result<Array> {
    let (result, indices) =
        (zeros_like(x)?, positions.insert_axes(positions.rank(), x.rank() - axis - 1)?);
    let view = result.axes_first(&[axis])?.insert_axes(axis + 1, positions.rank())?;
    summed_at(view, &[indices], IndexMode::Checked, g)?;
    Ok(result)
}

fn reduced(op: Op, axes: &[usize], x: &Array, y: &Array, g: &Array) -> Result<Array> {
    let g = restore_axes(g, axes)?;
    match op {
        Op::Add => Ok(g),
        Op::Multiply => {
            // The product of the others, as that of those before and of those after.
            let moved = x.axes_last(axes)?;
            let (kept, joined) = moved.shape().split_at(x.rank() - axes.len());
            let rows = moved.reshape(&[Dim::product(kept), Dim::product(joined), 1.into()])?;
            let after = routines::products_before(&rows.reversed(1)?)?.reversed(1)?;
            let others = routines::products_before(&rows)?.mul(after)?.reshape(moved.shape())?;
            let order = [&crate::layout::other_axes(axes, x.rank()), axes].concat();
            g.mul(x.replacing(&Movement::Permute(order), &others)?)
        }
        _ => {
            let is_extreme = is_chosen(x, &restore_axes(y, axes)?)?;
            let ties = restore_axes(&is_extreme.reduce(Op::Add, axes, DType::Int32)?, axes)?;
            select(&is_extreme, g.div(ties.cast(g.dtype())?)?, 0)
        }
    }
}

fn scattered(mode: IndexMode, op: Option<Op>, call: &Call, k: usize, g: &Array) -> Result<Array> {
    let ([target, values, indices @ ..], y) = (call.inputs, &call.outputs[0]) else {
        return Ok(g.clone());
    };
    let x = &call.inputs[k];
    // Brings something of the result's shape to that of input `k`.
    let at = |whole: &Array| if k == 0 { Ok(whole.clone()) } else { whole.gather(indices, mode) };
    let count = |in_target: Array, in_values: Array| {
        summed_at(in_target.convert(y.shape(), DType::Int32)?, indices, mode, &in_values)
    };
    match op {
        Some(Op::Add) => at(g),
        None => {
            // Only the last write to each element counts.
            let numbers = Array::iota(values.size(), DType::Int32)?.reshape(values.shape())?;
            let last = Array::full(y.shape(), (-1).into(), DType::Int32)?;
            last.scatter(indices, &numbers, mode, None)?;
            select(&if k == 0 { last.lt(0)? } else { at(&last)?.eq(numbers)? }, at(g)?, 0)
        }
        Some(Op::Multiply) => {
            let product = nonzero(target)?;
            product.scatter(
                indices,
                &nonzero(values)?,
                mode,
                Some(Signature::exact(Op::Multiply, values.dtype())),
            )?;
            let other_zeros = at(&count(target.eq(0)?, values.eq(0)?)?)?.sub(x.eq(0)?)?;
            // A lone zero among the others stays a factor, for the sake of the second derivative.
            let zeros = |factors: &Array| select(factors, 0, factors);
            let lone = at(&summed_at(zeros(target)?, indices, mode, &zeros(values)?)?)?;
            let lone = select(&other_zeros.eq(1)?, lone.sub(zeros(x)?)?, other_zeros.eq(0)?)?;
            at(&g.mul(product)?)?.div(nonzero(x)?)?.mul(lone)
        }
        Some(_) => {
            let ties = count(is_chosen(target, y)?, is_chosen(values, &y.gather(indices, mode)?)?)?;
            select(&is_chosen(x, &at(y)?)?, at(&g.div(ties.cast(g.dtype())?)?)?, 0)
        }
    }
}

fn unpadded(mode: PadMode, before: &[Dim], x: &Array, g: &Array) -> Result<Array> {
    let mut g = g.clone();
    for (axis, &before) in before.iter().enumerate() {
        let (length, after) = (x.dim(axis), g.dim(axis) - x.dim(axis) - before);
        g = if mode == PadMode::Constant || g.dim(axis) == length {
            g.slice(axis, before, length)?
        } else {
            let sources = Array::iota(length, DType::Int32)?.pad(&[[before, after]], mode, None)?;
            spread(&g.slice(axis, 0, length)?, axis, &sources, &g)?
        };
    }
    Ok(g)
}

/// The `[rank, 2]` cotangents of a constant pad's values.
fn borders(before: &[Dim], x: &Array, g: &Array) -> Result<Array> {
    let (sums, mut g) = (Array::zeros(&[x.rank().into(), 2.into()], g.dtype())?, g.clone());
    let all: Vec<_> = (0..x.rank()).collect();
    for (axis, &before) in before.iter().enumerate().rev() {
        let end = before + x.dim(axis);
        for (side, border) in
            [g.slice(axis, 0, before)?, g.slice(axis, end, g.dim(axis) - end)?].iter().enumerate()
        {
            sums.pick(0, axis)?.pick(0, side)?.assign(&border.reduce(
                Op::Add,
                &all,
                g.dtype(),
            )?)?;
        }
        g = g.slice(axis, before, x.dim(axis))?;
    }
    Ok(sums)
}

/// The transpose of taking along the last axis.
pub fn unsorted(x: &Array, order: &Array, g: &Array) -> Result<Array> {
    let result = zeros_like(x)?;
    result.along(x.rank() - 1)?.scatter(from_ref(order), g, IndexMode::Checked, None)?;
    Ok(result)
}
