//! Running a subgraph again and again: `scan`, `while_loop` and `fori_loop`.

mod open;
mod residuals;
mod running;
mod squares;
mod support;
mod transforming;

pub use open::OpenLoop;

use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Planned, Primitive,
    Pullback, Pushforward, Spec, Subgraph, Supported, Tangents, Traced,
};
use crate::layout::Dim;
use crate::runtime::View;
use by_address::ByAddress;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Trips {
    /// A reversed loop goes through the rows from the last to the first.
    Counted { count: Dim, is_reversed: bool },
    /// For as long as the first carry, a 0-d boolean, is true. There are no rows.
    While,
}

/// The inputs are the first carries, then the arrays of which each step gets a row, and then
/// constants. The outputs are the last carries, and then the stacks of what each step emits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Loop {
    /// One step. It has a parameter for each input and a result for each output.
    body: Subgraph,
    trips: Trips,
    carries: usize,
    rows: usize,
    /// For each input, whether a gradient can reach it.
    is_differentiable: Rc<[bool]>,
    prepared: ByAddress<Rc<running::Preparations>>,
}

impl Loop {
    fn is_row(&self, input: usize) -> bool {
        (self.carries..self.carries + self.rows).contains(&input)
    }

    /// The specs of some values of the step, with a row for each step in those that are `stacked`.
    fn specs(&self, values: &[Traced], stacked: Range<usize>) -> Vec<Spec> {
        let mut specs: Vec<_> = values.iter().map(|own| own.spec().clone()).collect();
        if let Trips::Counted { count, .. } = self.trips {
            specs[stacked].iter_mut().for_each(|spec| spec.shape.insert(0, count));
        }
        specs
    }

    fn input_specs(&self) -> Vec<Spec> {
        self.specs(self.body.parameters(), self.carries..self.carries + self.rows)
    }

    fn output_specs(&self) -> Vec<Spec> {
        self.specs(self.body.results(), self.carries..self.body.results().len())
    }
}

impl Primitive for Loop {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let outputs = self.output_specs();
        debug_assert!(self.input_specs().iter().eq(inputs.iter().copied()));
        debug_assert!(outputs[..self.carries].iter().eq(inputs[..self.carries].iter().copied()));
        Ok(outputs)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        self.run(call)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: true }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::Nested(self)
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        self.restricted(call)
    }

    /// A solver that runs until its values converge may well be linear, but its steps do not show it.
    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        let mut parameters = inputs.to_vec();
        loop {
            let (mut outputs, mut has_grown) = (self.body.linearity(&parameters), false);
            for (carry, next) in parameters[..self.carries].iter_mut().zip(&mut outputs) {
                *next = next.join(*carry);
                has_grown |= std::mem::replace(carry, *next) != *next;
            }
            if self.trips == Trips::While && outputs[0] >= Dependence::Linear {
                return vec![Dependence::Hidden; outputs.len()];
            }
            if !has_grown {
                return outputs;
            }
        }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        self.pulled_back(call)
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        self.pushed_forward(call)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        self.batched(call)
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        self.is_differentiable[input]
    }

    fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        if let Trips::Counted { count, .. } = self.trips {
            count.collect_sizes(sizes);
        }
        self.body.nodes().iter().for_each(|node| node.collect_sizes(sizes));
    }

    fn subgraphs(&self) -> &[Subgraph] {
        std::slice::from_ref(&self.body)
    }
}
