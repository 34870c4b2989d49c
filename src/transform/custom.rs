//! Functions that say how they are differentiated: `custom_vjp`, `custom_jvp` and `checkpoint`.

use crate::array::flow::{needed_outputs, varying};
use crate::array::precision::wide;
use crate::array::primitives::{self, CustomRule};
use crate::array::{Array, Chained, Operand};
use crate::dtype::DType;
use crate::ensure;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::{Rewritten, arrays, replay, traced};
use crate::graph::{Node, Subgraph, Traced, ancestors, trace};

/// What a rule is traced with in the place of a tangent or a cotangent of each array.
pub fn seeds(like: &[Array]) -> Result<Vec<Array>> {
    like.iter()
        .map(|array| Ok(array.zeros_like().cast(wide(array.dtype()))?.watched()?.into()))
        .try_vec()
}

/// A traced call of a function, and of its rule.
pub struct CustomCall {
    pub is_forward: bool,
    /// Nodes of their own, from just before `start`.
    pub operands: Vec<Array>,
    pub start: u64,
    pub results: Vec<Array>,
    pub seeds: Vec<Array>,
    pub rule_start: u64,
    /// What the rule gave for each operand or, if it is forward, for each result. `None` is zero.
    pub derived: Vec<Option<Operand>>,
}

impl CustomCall {
    /// The results, with the rule in the place of their own derivatives.
    pub fn finish(self) -> Result<Vec<Array>> {
        let Self { is_forward, operands, start, results, seeds, rule_start, derived } = self;
        let mut fitted = Vec::new();
        for (like, given) in if is_forward { &results } else { &operands }.iter().zip(derived) {
            let given = match given.filter(|_| like.dtype().is_inexact()) {
                None => like.zeros_like()?,
                Some(Operand::Array(array)) => array,
                Some(scalar) => scalar.array_or(like.dtype()).broadcast_to(like.shape())?,
            };
            let (found, wanted) = (given.spec(), like.spec());
            ensure!(found.shape == wanted.shape, Value, "the rule gives {found} for {wanted}");
            let given = if like.dtype().is_complex() { given } else { given.real()? };
            fitted.push(given.cast(wide(like.dtype()))?.traced()?);
        }
        let captures = Subgraph::captures(&fitted, rule_start);
        let rule =
            Subgraph::close(&fitted, rule_start, &[traced(&seeds)?, captures.clone()].concat())?;

        let (mut outside, own) =
            (Subgraph::captures(&traced(&results)?, start), traced(&operands)?);
        outside.retain(|value| !own.iter().any(|operand| operand.is(value)));
        let end = results.len() + operands.len();
        let (range, first_capture) = (results.len()..end, end + outside.len());
        CustomRule { is_forward, operands: range, first_capture, rule }
            .record(&[results, operands, arrays(outside), arrays(captures)].concat())
    }
}

/// What a transform gives, without the rules by which it has differentiated `outputs` by `inputs`.
/// As in JAX, a derivative around it then follows the steps by which those rules gave their results.
pub(super) fn without_used_rules(
    inputs: &[Traced],
    outputs: &[Traced],
    results: Vec<Array>,
) -> Result<Vec<Array>> {
    let Some(start) = inputs.first().filter(|_| trace::start().is_some()).map(|own| own.node.id)
    else {
        return Ok(results);
    };
    let has_rule =
        |node: &Node| node.primitive().is_some_and(|own| own.downcast::<CustomRule>().is_some());
    let nodes = ancestors(outputs, start);
    if !nodes.iter().any(|node| has_rule(node)) {
        return Ok(results);
    }
    let ((_, varies), mut used) = (varying(&nodes, inputs), Vec::new());
    for (at, (node, needed)) in nodes.iter().zip(needed_outputs(&nodes, outputs)).enumerate() {
        if varies[at] && needed.contains(&true) && has_rule(node) {
            used.push(node.id);
        }
    }
    let results = traced(&results)?;
    let rewritten =
        Rewritten::default().apply(&ancestors(&results, start), &mut |node, inputs| {
            if used.binary_search(&node.id).is_ok() { Ok(inputs) } else { replay(node, &inputs) }
        })?;
    Ok(results.iter().map(|result| rewritten.get(result)).collect())
}

/// The results, which were traced from `start` on, as one step whose pullback computes it again.
/// That is what a `cond` does, here with one function for both branches.
pub fn checkpoint(start: u64, results: &[Array]) -> Result<Vec<Array>> {
    let results = traced(results)?;
    let captures = Subgraph::captures(&results, start);
    let function = Subgraph::close(&results, start, &captures)?;
    let always = Array::scalar(true.into(), DType::Bool)?;
    primitives::cond(&always, [function.clone(), function], &arrays(captures))
}
