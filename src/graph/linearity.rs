//! Whether a function is linear in some of its arguments, the seeds, as it must be to be transposed.

use super::{Array, Subgraph, Traced};
use std::ops::Range;

/// How a value depends on the seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// It is 0, which is both constant and linear.
    Zero,
    Constant,
    Linear,
    /// That includes a linear value plus a constant.
    Nonlinear,
    /// Through steps that have no derivative. A function around those may have a rule that does.
    Hidden,
}

use Dependence::{Constant, Hidden, Linear, Nonlinear, Zero};

impl Dependence {
    /// For a value that does not depend on the seeds.
    pub fn of_constant(value: &Array) -> Self {
        if value.is_literal(0.0) { Zero } else { Constant }
    }

    pub fn is_linear(self) -> bool {
        matches!(self, Zero | Linear)
    }

    /// That of a sum of two values, or of a choice between them.
    pub fn join(self, other: Self) -> Self {
        if (self.min(other), self.max(other)) == (Constant, Linear) {
            Nonlinear
        } else {
            self.max(other)
        }
    }

    /// That of a value which is linear in this one, and is any function of `other`.
    pub fn given(self, other: Self) -> Self {
        if other < Linear { self } else { self.max(other).max(Nonlinear) }
    }

    /// The rule of a primitive that is linear in some of its inputs together.
    #[inline(never)]
    pub fn linear_in(linear: Range<usize>, inputs: &[Self]) -> Vec<Self> {
        let mut output = Zero;
        for (k, &input) in inputs.iter().enumerate() {
            output = if linear.contains(&k) { output.join(input) } else { output.given(input) };
        }
        vec![output]
    }

    /// The rule of a primitive that is linear in each of its two inputs while the other is constant.
    pub fn product(inputs: &[Self]) -> Vec<Self> {
        let (least, most) = (inputs[0].min(inputs[1]), inputs[0].max(inputs[1]));
        vec![if least == Zero && most <= Linear { Zero } else { most.given(least) }]
    }

    /// The rule of a primitive that attaches a derivative to its first `outputs` inputs. Where their
    /// steps are hidden, they are taken to be linear in a linear operand.
    pub fn ruled(outputs: usize, inputs: &[Self]) -> Vec<Self> {
        let (values, operands) = inputs.split_at(outputs);
        let hidden = if operands.contains(&Linear) { Linear } else { Hidden };
        values.iter().map(|&own| if own == Hidden { hidden } else { own }).collect()
    }
}

impl Subgraph {
    /// The dependence of each result, from that of each parameter.
    pub fn linearity(&self, parameters: &[Dependence]) -> Vec<Dependence> {
        let mut found: Vec<Vec<Dependence>> = Vec::new();
        let get = |found: &[Vec<Dependence>], values: &[Traced]| -> Vec<_> {
            let own = |value: &Traced| match value.position_in(self.nodes()) {
                Some(at) => found[at][value.output],
                None => Dependence::of_constant(&value.clone().into()),
            };
            values.iter().map(own).collect()
        };
        for node in self.nodes() {
            let inputs = get(&found, &node.inputs);
            let mut outputs = match (node.primitive(), self.position(node)) {
                (Some(primitive), _) => primitive.linearity(&inputs),
                (None, Some(at)) => vec![parameters[at]],
                (None, None) => vec![Dependence::of_constant(&node.results().remove(0).into())],
            };
            let unknown = inputs.iter().fold(Constant, |all, &input| all.given(input));
            outputs.resize(node.outputs.len(), unknown);
            found.push(outputs);
        }
        get(&found, self.results())
    }
}
