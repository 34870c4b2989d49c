//! Derivatives that a user has written.

use super::marks::forward;
use super::trace_like;
use crate::array::batching::batch_subgraph;
use crate::array::precision::{or_zeros, rounded};
use crate::array::transposition::{packed, transpose};
use crate::ensure;
use crate::error::Result;
use crate::graph::rewrite::{arrays, traced};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Node, Primitive, Pullback,
    Pushforward, Spec, Subgraph, Supported, Tangents,
};
use crate::runtime::View;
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

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.forwarded()
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::ruled(self.operands.start, &inputs[..self.operands.end])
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
        let parameters = rounded(Ok(parameters), self.rule.parameters())?;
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
        let rule = |seeds: Vec<Array>| {
            let seeds = rounded(Ok(seeds), self.rule.parameters())?;
            self.rule.inline([&seeds, &inputs[self.first_capture..]].concat())
        };
        let like = &inputs[self.seeds()];
        if is_forward == self.is_forward {
            let mut seeds = Vec::new();
            for (like, given) in like.iter().zip(given) {
                seeds.push(or_zeros(given, like.spec())?);
            }
            return Ok(rule(seeds)?.into_iter().map(Some).collect());
        }
        let mode = if is_forward { "forward" } else { "reverse" };
        let is_inexact: Vec<_> = like.iter().map(|array| array.dtype().is_inexact()).collect();
        // The seed of an integer is 0.
        let seed =
            |&is_inexact: &bool| if is_inexact { Dependence::Linear } else { Dependence::Zero };
        let mut parameters: Vec<_> = is_inexact.iter().map(seed).collect();
        parameters.extend(inputs[self.first_capture..].iter().map(Dependence::of_constant));
        let is_linear = self.rule.linearity(&parameters).into_iter().all(Dependence::is_linear);
        ensure!(
            is_linear,
            Type,
            "{mode} mode needs the rule of {name} to be linear, with no added constant but 0 or zeros() made in it"
        );
        transpose(like, &is_inexact, &rule, given)
    }
}
