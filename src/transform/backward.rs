//! Reverse-mode differentiation of a graph.
//!
//! A cotangent `g` stands for the change `Re(sum(g * dx))` in the loss, as in JAX. No rule
//! conjugates, and the gradient of a real loss at `x + iy` is `dL/dx - i dL/dy`.

use super::rewrite::{arrays, traced};
use super::transposes::cotangent;
use crate::array::{Array, Operand, Primitive, Spec};
use crate::ensure;
use crate::error::Result;
use crate::graph::{Mark, Node, Traced, ancestors};
use crate::layout::Dim;
use crate::ops::reshaping::restore_axes;
use crate::runtime::Context;
use crate::scalar::Op;

/// A function's watched inputs and its outputs.
pub struct Tape {
    inputs: Vec<Traced>,
    outputs: Vec<Traced>,
}

/// What a rule may use.
pub struct Call<'a> {
    pub node: &'a Node,
    pub inputs: &'a [Array],
    pub outputs: &'a [Array],
    /// One for each output, unless it has no effect on the loss.
    pub cotangents: &'a [Option<Array>],
}

impl Tape {
    pub fn new(inputs: &[Array]) -> Result<Self> {
        let watch = |input: &Array| {
            let dtype = input.dtype();
            ensure!(
                dtype.is_inexact(),
                Type,
                "gradients are with respect to floats or complex numbers, not {dtype}"
            );
            input.marked(Mark::Watch, &[])?.traced()
        };
        Ok(Self { inputs: inputs.iter().map(watch).collect::<Result<_>>()?, outputs: Vec::new() })
    }

    /// What the function is to be called with.
    pub fn inputs(&self) -> Vec<Array> {
        arrays(self.inputs.clone())
    }

    pub fn finish(&mut self, outputs: &[Array]) -> Result<()> {
        self.outputs = traced(outputs)?;
        Ok(())
    }

    /// The gradients of a function that gives one real number.
    pub fn gradients(&self) -> Result<Vec<Array>> {
        for loss in self.outputs.iter().map(Traced::spec) {
            let is_real = loss.dtype.is_inexact() && !loss.dtype.is_complex();
            ensure!(
                is_real && loss.shape.is_empty(),
                Type,
                "the function must give a real 0-d array, not {loss}"
            );
        }
        self.pull(&[1.into()])
    }

    /// The cotangents of the inputs, from one for each output.
    pub fn pull(&self, given: &[Operand]) -> Result<Vec<Array>> {
        let (wanted, count) = (self.outputs.len(), given.len());
        ensure!(
            wanted == count,
            Type,
            "the function gave {wanted} arrays, but there are {count} cotangents"
        );
        let start = self.inputs.first().map_or(Node::next_id(), |input| input.node.id);
        let nodes = ancestors(&[&self.inputs[..], &self.outputs].concat(), start);
        let mut is_active = vec![false; nodes.len()];
        let active_at = |is_active: &[bool], value: &Traced| {
            value.position_in(&nodes).filter(|&at| is_active[at] && value.spec().dtype.is_inexact())
        };
        for (at, node) in nodes.iter().enumerate() {
            let stops = matches!(node.primitive(), Some(Primitive::Identity(Mark::StopGradient)));
            is_active[at] = self.inputs.iter().any(|input| input.node.id == node.id)
                || !stops && node.inputs.iter().any(|input| active_at(&is_active, input).is_some());
        }

        let mut sums: Vec<Vec<Option<Array>>> =
            nodes.iter().map(|node| vec![None; node.outputs.len()]).collect();
        for (output, given) in self.outputs.iter().zip(given) {
            let (spec, given) = (output.spec(), given.array_or(output.spec().dtype)?);
            ensure!(
                given.shape() == spec.shape,
                Value,
                "a cotangent of {} does not fit the output {spec}",
                given.spec()
            );
            if let Some(at) = active_at(&is_active, output) {
                accumulate(&mut sums[at][output.output], &given, spec)?;
            }
        }
        for (at, node) in nodes.iter().enumerate().rev() {
            let (earlier, [cotangents, ..]) = sums.split_at_mut(at) else { continue };
            if cotangents.iter().all(Option::is_none) {
                continue;
            }
            let (inputs, outputs) = (&arrays(node.inputs.clone()), &arrays(node.results()));
            let call = Call { node, inputs, outputs, cotangents };
            Dim::assume_nothing();
            for (position, input) in node.inputs.iter().enumerate() {
                let Some(at) = active_at(&is_active, input) else { continue };
                let context = Context { function: node.function, ..Context::current() };
                if let Some(part) = context.enter(|| cotangent(&call, position))? {
                    accumulate(&mut earlier[at][input.output], &part, input.spec())?;
                }
            }
        }
        let result =
            |input: &Traced| match input.position_in(&nodes).and_then(|at| sums[at][0].as_ref()) {
                Some(sum) => sum.snapshot(),
                None => Array::zeros(&input.spec().shape, input.spec().dtype),
            };
        self.inputs.iter().map(result).collect()
    }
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
        let wide = part.dtype().promote(crate::dtype::DType::Float32);
        part = restore_axes(&part.reduce(Op::Add, &axes, wide)?, &axes)?;
        part = part.reshape(&part.shape()[extra..])?;
    }
    let part = part.cast(spec.dtype)?.broadcast_to(&spec.shape)?;
    *sum = Some(sum.as_ref().map_or(Ok(part.clone()), |sum| sum.add(&part))?);
    Ok(())
}
