//! Derivatives that a user has written.

use super::determinant::Determinant;
use super::factor::Factor;
use super::lu::Lu;
use super::marks::forward;
use super::product::Matmul;
use super::scan::{Accumulate, ArgExtremum};
use super::sort::{OrderStatistics, Sort};
use super::{Elementwise, trace_like};
use crate::array::batching::batch_subgraph;
use crate::array::transposition::{packed, transpose};
use crate::ensure;
use crate::error::Result;
use crate::graph::rewrite::{arrays, traced};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Lowering, Node, Primitive, Pullback, Pushforward, Spec,
    Subgraph, Tangents,
};
use crate::runtime::View;
use crate::scalar::Op;
use std::ops::Range;

/// It passes on a function's results, which are its first inputs. Then come the function's operands,
/// the arrays from outside that it used, and the captures of its rule.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CustomRule {
    /// Whether the rule takes the operands' tangents to the results', or else the results'
    /// cotangents to the operands'. Its transpose serves the other mode.
    pub is_forward: bool,
    pub operands: Range<usize>,
    pub first_capture: usize,
    /// Its parameters are those tangents or cotangents, and then its captures.
    pub rule: Subgraph,
}

impl Primitive for CustomRule {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        Ok(inputs[..self.operands.start].iter().map(|&spec| spec.clone()).collect())
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        forward(call)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Forward
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let mut all = vec![None; self.operands.start];
        all.extend(self.derive(false, call.inputs, call.wanted, call.cotangents)?);
        all.resize(call.inputs.len(), None);
        Ok(all)
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        let (_, varies) = packed(call.tangents);
        self.derive(true, call.inputs, &varies, &call.tangents[self.operands.clone()])
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        let mut inputs = call.given.to_vec();
        for (k, input) in inputs[..self.operands.end].iter_mut().enumerate() {
            *input = call.filled(k)?;
        }
        let parameters = [&inputs[self.seeds()], &inputs[self.first_capture..]].concat();
        let rule = trace_like(&parameters, &|own| {
            let (mut derived, items) = (batch_subgraph(&self.rule, own)?, self.rule.results());
            for (array, item) in derived.iter_mut().zip(items) {
                *array = call.fill(array, item.spec().shape.len())?;
            }
            Ok(derived)
        })?;
        Self { rule, operands: self.operands.clone(), ..*self }.record(&inputs)
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        (self.operands.start..self.first_capture).contains(&input)
    }
}

impl CustomRule {
    pub fn record(&self, inputs: &[Array]) -> Result<Vec<Array>> {
        Node::apply(self, traced(inputs)?).map(arrays)
    }

    /// The inputs whose tangents or cotangents the rule takes.
    fn seeds(&self) -> Range<usize> {
        if self.is_forward { self.operands.clone() } else { 0..self.operands.start }
    }

    /// Applies the rule, or its transpose, to the tangents or cotangents that are `given`.
    fn derive(
        &self,
        is_forward: bool,
        inputs: &[Array],
        varies: &[bool],
        given: &[Option<Array>],
    ) -> Result<Vec<Option<Array>>> {
        let name = if self.is_forward { "custom_jvp" } else { "custom_vjp" };
        ensure!(
            !varies[self.operands.end..self.first_capture].contains(&true),
            Type,
            "a function of {name} uses a differentiated array from outside; pass it as an argument"
        );
        let rule =
            |seeds: Vec<Array>| self.rule.inline([&seeds, &inputs[self.first_capture..]].concat());
        let like = &inputs[self.seeds()];
        if is_forward == self.is_forward {
            let mut seeds = Vec::new();
            for (like, given) in like.iter().zip(given) {
                seeds.push(
                    given
                        .as_ref()
                        .map_or_else(|| like.zeros_like(), |own| own.cast(like.dtype()))?,
                );
            }
            return Ok(rule(seeds)?.into_iter().map(Some).collect());
        }
        let mode = if is_forward { "forward" } else { "reverse" };
        ensure!(self.is_linear(), Type, "{mode} mode needs the rule of {name} to be linear");
        let is_inexact: Vec<_> = like.iter().map(|array| array.dtype().is_inexact()).collect();
        transpose(like, &is_inexact, &rule, given)
    }

    /// False if the rule takes a step that is not linear in its seeds. Loops and branches are trusted.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn is_linear(&self) -> bool {
        let (nodes, seeds) = (self.rule.nodes(), &self.rule.parameters()[..self.seeds().len()]);
        let mut is_seeded = Vec::new();
        for node in nodes {
            let mut own = Vec::new();
            let Some(primitive) = node.primitive().filter(|own| own.subgraphs().is_empty()) else {
                is_seeded.push(seeds.iter().any(|seed| seed.node.id == node.id));
                continue;
            };
            for (k, input) in node.inputs.iter().enumerate() {
                let is_from_seed = input.position_in(nodes).is_some_and(|at| is_seeded[at]);
                if is_from_seed && is_linear_in_nothing(node, primitive) {
                    return false;
                }
                own.push(is_from_seed && primitive.is_differentiable_in(k));
            }
            let op = primitive.downcast().map(|Elementwise(signature)| signature.op);
            let is_linear = match op {
                Some(Op::Multiply) => !(own[0] && own[1]),
                None if primitive.downcast::<Matmul>().is_some() => !(own[0] && own[1]),
                Some(Op::Divide) => !own[1],
                Some(Op::Select) => !own[0],
                Some(Op::Add | Op::Subtract | Op::Negative | Op::Positive | Op::Conj)
                | Some(Op::Complex | Op::Imag | Op::Deg2rad | Op::Rad2deg)
                | None => true,
                Some(_) => !own.contains(&true),
            };
            if !is_linear {
                return false;
            }
            is_seeded.push(own.contains(&true));
        }
        true
    }
}

/// Whether a step orders, multiplies up or factorises the elements of its input.
fn is_linear_in_nothing(node: &Node, primitive: &dyn Primitive) -> bool {
    node.reduction().is_some_and(|(op, _)| op != Op::Add)
        || primitive.downcast().is_some_and(|&Accumulate(op)| op != Op::Add)
        || primitive.downcast::<ArgExtremum>().is_some()
        || primitive.downcast::<Sort>().is_some()
        || primitive.downcast::<OrderStatistics>().is_some()
        || primitive.downcast::<Lu>().is_some()
        || primitive.downcast::<Determinant>().is_some()
        || primitive.downcast::<Factor>().is_some()
}
