//! Jacobians: a jvp or a vjp, batched over a basis.

use super::vmap::position;
use crate::array::backward::backward;
use crate::array::batching::batch_trace;
use crate::array::forward::forward;
use crate::array::{Array, Chained, select};
use crate::dtype::{DType, Scalar};
use crate::ensure;
use crate::error::Result;
use crate::graph::Traced;
use crate::graph::rewrite::{arrays, traced};
use crate::layout::Dim;
use std::slice::from_ref;

/// For each output in turn, its derivative by each input, with the output's axes first.
///
/// Where only one of the two is complex, it is as a gradient would be: that of the real and of the
/// imaginary part of an output, and `df/dx - i df/dy` by an input `x + iy`.
pub(super) fn jacobians(
    inputs: &[Traced],
    outputs: &[Traced],
    is_forward: bool,
    is_holomorphic: bool,
) -> Result<Vec<Array>> {
    let is_complex = |value: &Traced| value.spec().dtype.is_complex();
    for output in outputs.iter().map(Traced::spec) {
        ensure!(output.dtype.is_inexact(), Type, "a result of {output} has no derivative");
    }
    ensure!(
        is_holomorphic || !inputs.iter().any(is_complex) || !outputs.iter().any(is_complex),
        Type,
        "a complex function of complex numbers has a Jacobian only if it is holomorphic; \
         say so with {{ holomorphic: true }}, or use jvp"
    );
    let (seeded, others) = if is_forward { (inputs, outputs) } else { (outputs, inputs) };
    let mut blocks = Vec::new();
    for value in seeded {
        let derive = |seed: Array| match is_forward {
            true => forward(from_ref(value), outputs, &[seed]),
            false => backward(inputs, from_ref(value), &[seed]),
        };
        let (spec, at) = (value.spec(), position()?);
        let size = Dim::product(&spec.shape);
        let positions = Array::iota(size, DType::Int32)?;
        let is_seeded = positions.eq(&at).reshape(&spec.shape)?;
        let seed = |unit: Scalar| select(&is_seeded, Array::scalar(unit, spec.dtype), 0);
        let mut parts = derive(seed(1.into())?)?;
        if is_complex(value) && !others.iter().all(is_complex) {
            let i = Scalar::Complex(0.0, 1.0);
            for (part, turned) in parts.iter_mut().zip(derive(seed(i)?)?) {
                if !part.dtype().is_complex() {
                    *part = part.sub(turned.mul(i))?;
                }
            }
        }
        let at = at.traced()?;
        let stacks = batch_trace(&traced(&parts)?, at.node.id, from_ref(&at), vec![positions])?;
        for (stack, part) in stacks.iter().zip(&parts) {
            let stack = stack.broadcast_to(&[&[size], part.shape()].concat())?;
            blocks.push(match is_forward {
                true => stack.axes_last(&[0]).reshape(&[part.shape(), &spec.shape].concat())?,
                false => stack.reshape(&[&spec.shape, part.shape()].concat())?,
            });
        }
    }
    let mut ordered = Vec::new();
    for (row, output) in arrays(outputs.to_vec()).iter().enumerate() {
        for column in 0..inputs.len() {
            let at =
                if is_forward { column * outputs.len() + row } else { row * inputs.len() + column };
            ordered.push(blocks[at].clone().shaped_by(output)?);
        }
    }
    Ok(ordered)
}
