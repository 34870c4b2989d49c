//! The primitives. Each has all its rules in one place, beside the methods that apply it.

mod concatenate;
mod cond;
mod convert;
mod derivatives;
mod elementwise;
mod factor;
mod fft;
mod gather;
mod host;
mod lu;
mod marks;
mod mask;
mod movement;
mod pad;
mod product;
mod reduce;
mod require;
mod scan;
mod scatter;
mod sequences;
mod sort;
#[cfg(test)]
mod tests;
mod triangular_solve;

pub use concatenate::concatenate;
pub use cond::{Cond, cond};
pub(super) use derivatives::nonzero;
pub use elementwise::Elementwise;
pub use factor::{Decomposition, QrFactors};
pub use host::run_on_host;
pub use marks::{After, with_vjp};
pub use movement::Movement;
pub use require::check_where;
pub use scatter::Scatter;
pub(super) use triangular_solve::coefficients_cotangent;

use crate::error::Result;
use crate::fail;
use crate::graph::{Array, Batch, Cotangents, Node, Primitive, Pullback, Spec, apply};
use crate::layout::{Dim, broadcast_shapes};
use crate::runtime::Context;

/// The specs of a primitive with one output.
fn one(shape: Vec<Dim>, dtype: crate::dtype::DType) -> Result<Vec<Spec>> {
    Ok(vec![Spec { shape, dtype }])
}

/// The node on inputs of which some have gained `rank` leading axes.
pub fn batched(node: &Node, mut inputs: Vec<Array>, rank: usize) -> Result<Vec<Array>> {
    for (input, old) in inputs.iter_mut().zip(&node.inputs) {
        *input = input.with_rank(rank + old.spec().shape.len())?;
    }
    let shape =
        &broadcast_shapes(&inputs.iter().map(|input| &input.shape()[..rank]).collect::<Vec<_>>())?;
    let primitive = node.primitive().expect("a node with inputs applies a primitive");
    primitive.batch(&Batch { inputs: &inputs, shape, outputs: &node.outputs })
}

impl Pullback<'_> {
    /// The cotangent of an output, with zeros for one that has no effect on the loss.
    pub fn cotangent(&self, output: usize) -> Result<Array> {
        self.cotangents[output].clone().map_or_else(|| self.outputs[output].zeros_like(), Ok)
    }

    /// Calls `rule` with the number of each input that is wanted, and the first output's cotangent.
    pub fn each(&self, rule: &dyn Fn(usize, &Array) -> Result<Array>) -> Result<Cotangents> {
        let g = self.cotangent(0)?;
        let own = |(k, &is_wanted): (usize, &bool)| is_wanted.then(|| rule(k, &g)).transpose();
        self.wanted.iter().enumerate().map(own).collect()
    }

    /// For a primitive whose outputs are integers, or do not vary with its inputs.
    pub fn zero(&self) -> Result<Cotangents> {
        Ok(vec![None; self.inputs.len()])
    }

    pub fn unsupported(&self) -> Result<Cotangents> {
        let function = Context::current().function;
        fail!(Type, "{function} has no gradient; pass its operands through stop_gradient")
    }
}

impl Batch<'_> {
    /// How many leading axes there are.
    pub fn axes(&self) -> usize {
        self.shape.len()
    }

    /// An input with the whole of the batch's shape.
    pub fn filled(&self, input: usize) -> Result<Array> {
        let input = &self.inputs[input];
        input.broadcast_to(&[self.shape, &input.shape()[self.axes()..]].concat())
    }

    /// An input that is to broadcast to the output, with the output's rank.
    pub fn aligned(&self, input: usize) -> Result<Array> {
        let (input, rank) = (&self.inputs[input], self.axes() + self.outputs[0].shape.len());
        input.insert_axes(self.axes(), rank - input.rank())
    }

    /// The batched shape of the first output.
    pub fn output_shape(&self) -> Vec<Dim> {
        [self.shape, &self.outputs[0].shape].concat()
    }

    /// Applies a primitive to all the inputs, each as `prepare` gives it.
    pub fn apply(
        &self,
        primitive: &dyn Primitive,
        prepare: fn(&Self, usize) -> Result<Array>,
    ) -> Result<Vec<Array>> {
        let inputs: Vec<_> =
            (0..self.inputs.len()).map(|k| prepare(self, k)).collect::<Result<_>>()?;
        apply(primitive, &inputs.iter().collect::<Vec<_>>())
    }

    pub fn unsupported(&self) -> Result<Vec<Array>> {
        fail!(Type, "{} cannot take values that depend on the indices", Context::current().function)
    }
}
