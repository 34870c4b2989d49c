//! What `vjp` keeps for its pullback: the function, apart from every array that it used.
//!
//! The wrapper holds those as ordinary arrays, which need no finalizer to leave the module. So a
//! loop that makes a pullback at each step keeps one graph, and none of the values.

use super::custom::without_used_rules;
use super::tape::fitted;
use crate::array::backward::backward;
use crate::array::{Array, Operand};
use crate::error::Result;
use crate::graph::Numbering;
use crate::graph::rewrite::traced;
use crate::graph::{Node, Source, Subgraph, Traced, ancestors, trace};
use crate::runtime::Context;

pub struct Pullback {
    /// It takes the residuals to the watched inputs, and then to the outputs.
    function: Subgraph,
    inputs: usize,
}

impl Pullback {
    /// The pullback of a tape, and its residuals.
    pub(super) fn new(inputs: &[Traced], outputs: &[Traced]) -> Result<(Self, Vec<Array>)> {
        let start = inputs.first().map_or(Node::next_id(), |input| input.node.id);
        let results = [inputs, outputs].concat();
        let nodes = ancestors(&results, start);
        let (mut captures, mut residuals, mut seen) =
            (Vec::new(), Vec::new(), Numbering::default());
        for value in nodes.iter().flat_map(|node| &node.inputs).chain(&results) {
            // Literals count too, since they often change from step to step.
            let is_outside = value.node.id < start || value.node.primitive().is_none();
            if !is_outside || seen.add(value.key()) < captures.len() {
                continue;
            }
            captures.push(value.clone());
            residuals.push(match &value.node.source {
                Source::Constant { view, .. } if trace::start().is_none() => {
                    let context = Context { is_tracing: false, ..Context::current() };
                    context.enter(|| Array::from_view(view.clone())?.snapshot())?
                }
                _ => value.clone().into(),
            });
        }
        let function = Subgraph::close(&results, start, &captures)?;
        Ok((Self { function, inputs: inputs.len() }, residuals))
    }

    /// The cotangents of the inputs, from one for each output.
    pub fn pull(&self, residuals: Vec<Array>, given: &[Operand]) -> Result<Vec<Array>> {
        let results = traced(&self.function.inline(residuals)?)?;
        let (inputs, outputs) = results.split_at(self.inputs);
        let pulled = backward(inputs, outputs, &fitted("cotangent", given, outputs)?)?;
        without_used_rules(inputs, outputs, pulled)
    }

    /// Whether the two take the same steps. Their nodes then lie at the same distances.
    pub fn equals(&self, other: &Self) -> bool {
        let (own, others) = (&self.function, &other.function);
        let (Some(first), Some(second)) = (own.parameters().first(), others.parameters().first())
        else {
            return false;
        };
        let corresponds = |a: &Node, b: &Node| a.id - first.node.id == b.id - second.node.id;
        let all_correspond = |a: &[Traced], b: &[Traced]| {
            a.len() == b.len()
                && a.iter()
                    .zip(b)
                    .all(|(a, b)| a.output == b.output && corresponds(&a.node, &b.node))
        };
        self.inputs == other.inputs
            && all_correspond(own.results(), others.results())
            && own.nodes().len() == others.nodes().len()
            && own.nodes().iter().zip(others.nodes()).all(|(a, b)| {
                corresponds(a, b)
                    && (a.primitive(), &a.outputs, a.function)
                        == (b.primitive(), &b.outputs, b.function)
                    && all_correspond(&a.inputs, &b.inputs)
            })
    }
}
