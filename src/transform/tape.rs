//! Gradients of a traced function.

use super::custom::without_used_rules;
use super::jacobian::jacobians;
use super::{Pullback, settle};
use crate::array::backward::backward;
use crate::array::forward::forward;
use crate::array::{Array, Operand};
use crate::ensure;
use crate::error::{Result, TryVec};
use crate::graph::Traced;
use crate::graph::rewrite::{arrays, traced};

/// A function's watched inputs and its outputs.
pub struct Tape {
    inputs: Vec<Traced>,
    outputs: Vec<Traced>,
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
            input.watched()
        };
        Ok(Self { inputs: inputs.iter().map(watch).try_vec()?, outputs: Vec::new() })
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
        backward(&self.inputs, &self.outputs, &fitted("cotangent", &[1.into()], &self.outputs)?)
    }

    /// What pulls cotangents back later, and the arrays that it is then to be given.
    pub fn pullback(&self) -> Result<(Pullback, Vec<Array>)> {
        Pullback::new(&self.inputs, &self.outputs)
    }

    /// The tangents of the outputs, from one for each input.
    pub fn push(&self, given: &[Operand]) -> Result<Vec<Array>> {
        let tangents = fitted("tangent", given, &self.inputs)?;
        for (tangent, input) in tangents.iter().zip(&self.inputs) {
            let (from, to) = (tangent.dtype(), input.spec().dtype);
            ensure!(
                to.is_complex() || !from.is_complex(),
                Type,
                "a tangent of {to} cannot be {from}"
            );
        }
        forward(&self.inputs, &self.outputs, &tangents)
    }

    /// Makes arrays of the trace, and derivatives, fit to be the transform's results.
    pub fn settle(&self, results: Vec<Array>) -> Result<Vec<Array>> {
        settle(without_used_rules(&self.inputs, &self.outputs, results)?)
    }

    /// For each output in turn, its derivative by each input.
    pub fn jacobians(&self, is_forward: bool, is_holomorphic: bool) -> Result<Vec<Array>> {
        jacobians(&self.inputs, &self.outputs, is_forward, is_holomorphic)
    }
}

/// The tangents or cotangents that a user gave for some values, as arrays of their shapes.
pub(super) fn fitted(what: &str, given: &[Operand], values: &[Traced]) -> Result<Vec<Array>> {
    let (wanted, count) = (values.len(), given.len());
    ensure!(wanted == count, Type, "there are {count} {what}s for {wanted} arrays");
    let mut arrays = Vec::new();
    for (value, given) in values.iter().zip(given) {
        let (spec, given) = (value.spec(), given.array_or(value.spec().dtype)?);
        ensure!(
            given.shape() == spec.shape,
            Value,
            "a {what} of {} does not fit {spec}",
            given.spec()
        );
        arrays.push(given);
    }
    Ok(arrays)
}
