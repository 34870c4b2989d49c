//! Gradients of a traced function.

use crate::array::backward::backward;
use crate::array::{Array, Operand};
use crate::ensure;
use crate::error::Result;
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
        let cotangent = |(output, given): (&Traced, &Operand)| {
            let (spec, given) = (output.spec(), given.array_or(output.spec().dtype)?);
            let fits = given.shape() == spec.shape;
            ensure!(fits, Value, "a cotangent of {} does not fit the output {spec}", given.spec());
            Ok(given)
        };
        let cotangents: Vec<_> =
            self.outputs.iter().zip(given).map(cotangent).collect::<Result<_>>()?;
        backward(&self.inputs, &self.outputs, &cotangents)
    }
}
