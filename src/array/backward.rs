//! Reverse-mode differentiation of a graph.

use super::flow::varying;
use super::precision::{or_zeros, rounded, wide};
use super::primitives::{kinked_at_ties, kinked_extremes};
use super::support::{restricted, seeds};
use crate::array::Chained;
use crate::error::Result;
use crate::graph::rewrite::arrays;
use crate::graph::{Array, Node, Pullback, Spec, Traced, ancestors};
use crate::layout::Dim;
use crate::runtime::Context;
use crate::scalar::Op;

/// The cotangents of `inputs`, which are nodes of their own in the order of their ids, from one for
/// each output.
pub fn backward(inputs: &[Traced], outputs: &[Traced], cotangents: &[Array]) -> Result<Vec<Array>> {
    rounded(wide_backward(inputs, outputs, cotangents), inputs)
}

/// The same, not yet rounded from their [`wide`] dtypes.
#[cfg_attr(not(debug_assertions), track_caller)]
pub(super) fn wide_backward(
    inputs: &[Traced],
    outputs: &[Traced],
    cotangents: &[Array],
) -> Result<Vec<Array>> {
    let start = inputs.first().map_or(Node::next_id(), |input| input.node.id);
    let nodes = ancestors(&[inputs, outputs].concat(), start);
    let position = |value: &Traced| value.position_in(&nodes).expect("it is among the ancestors");
    let (wanted, is_kinked) = (varying(&nodes, inputs).0, kinked_extremes(&nodes, outputs));

    let seeds = seeds(cotangents)?;
    let mut sums: Vec<_> = nodes.iter().map(|node| vec![None; node.outputs.len()]).collect();
    for (output, given) in outputs.iter().zip(&seeds) {
        if let Some(at) = output.position_in(&nodes).filter(|_| output.spec().dtype.is_inexact()) {
            accumulate(&mut sums[at][output.output], given, output.spec())?;
        }
    }
    for ((at, node), wanted) in nodes.iter().enumerate().zip(&wanted).rev() {
        if !wanted.contains(&true) || sums[at].iter().all(Option::is_none) {
            continue;
        }
        let primitive = node.primitive().expect("a node with inputs applies a primitive");
        let (inputs, outputs) = (&arrays(node.inputs.clone()), &arrays(node.results()));
        Dim::assume_nothing();
        if is_kinked[at]
            && let Some(sum) = &mut sums[at][0]
        {
            *sum = kinked_at_ties(node, &inputs[0], &outputs[0], sum)?;
        }
        let call = Pullback { inputs, outputs, cotangents: &sums[at], wanted };
        let context = Context { function: node.function, ..Context::current() };
        let parts = context.enter(|| primitive.vjp(&call))?;
        debug_assert_eq!(parts.len(), inputs.len(), "the cotangents of {}", primitive.name());
        for ((input, part), _) in node.inputs.iter().zip(parts).zip(wanted).filter(|pair| *pair.1) {
            if let Some(part) = part {
                accumulate(&mut sums[position(input)][input.output], &part, input.spec())?;
            }
        }
    }
    let mut results = Vec::new();
    for input in inputs {
        results.push(or_zeros(&sums[position(input)][0], input.spec())?);
    }
    restricted(&seeds, &results)
}

/// Adds `part`, undoing the broadcast and the cast that led from `spec` to it.
fn accumulate(sum: &mut Option<Array>, part: &Array, spec: &Spec) -> Result<()> {
    let mut part = if spec.dtype.is_complex() { part.clone() } else { part.real()? };
    let extra = part.rank().saturating_sub(spec.shape.len());
    let is_broadcast = |&axis: &usize| {
        axis < extra
            || spec.shape[spec.shape.len() + axis - part.rank()] == 1 && part.dim(axis) != 1
    };
    let axes: Vec<_> = (0..part.rank()).filter(is_broadcast).collect();
    if !axes.is_empty() {
        part = part.reduce(Op::Add, &axes, wide(part.dtype())).with_axes(&axes)?;
        part = part.reshape(&part.shape()[extra..])?;
    }
    let part = part.cast(wide(spec.dtype)).broadcast_to(&spec.shape)?;
    *sum = Some(sum.as_ref().map_or(Ok(part.clone()), |sum| sum.add(&part))?);
    Ok(())
}
