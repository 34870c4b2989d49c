//! The support rules of primitives that hold subgraphs. Masks cross as further inputs and outputs.

use super::{cond, trace_like};
use crate::array::support::MaskedSubgraph;
use crate::error::Result;
use crate::graph::{Array, Linear, Subgraph, Support, Supported};

/// The values, and then the masks of those that have one.
fn with_masks(inputs: &[Supported]) -> Result<Vec<Array>> {
    let mut all: Vec<_> = inputs.iter().map(|input| input.value.clone()).collect();
    for input in inputs.iter().filter(|input| input.mask().is_some()) {
        all.push(input.reached_in_full()?);
    }
    Ok(all)
}

pub fn support_of_cond(branches: &[Subgraph; 2], call: &Linear) -> Result<Vec<Supported>> {
    let (pred, arguments) = (&call.inputs[0].value, &call.inputs[1..]);
    let supports: Vec<_> = arguments.iter().map(|own| own.support.clone()).collect();
    let first = MaskedSubgraph::new(&branches[0], &supports)?;
    // A checkpoint has one function for both branches.
    let other = (branches[0] != branches[1]).then(|| MaskedSubgraph::new(&branches[1], &supports));
    let other = other.transpose()?;
    let second = other.as_ref().unwrap_or(&first);
    let is_coefficient = |at: usize| first.is_coefficient[at] && second.is_coefficient[at];
    let has_mask = |at: usize| !(is_coefficient(at) || first.is_dense[at] && second.is_dense[at]);
    let operands = with_masks(arguments)?;
    let branch = |masked: &MaskedSubgraph| {
        trace_like(&operands, &|arguments| {
            let [mut results, masks] = masked.inline(arguments)?;
            results.extend((0..masks.len()).filter(|&at| has_mask(at)).map(|at| masks[at].clone()));
            Ok(results)
        })
    };
    let then = branch(&first)?;
    let otherwise = other.as_ref().map_or(Ok(then.clone()), branch)?;
    let mut values = cond(pred, [then, otherwise], &operands)?;
    let mut masks = values.split_off(call.node.outputs.len());
    let supported = |(at, value)| {
        let support = match (has_mask(at), is_coefficient(at)) {
            (true, _) => Support::Within(masks.remove(0)),
            (_, true) => Support::Coefficient,
            _ => Support::Everywhere,
        };
        Supported { value, support }
    };
    Ok(values.into_iter().enumerate().map(supported).collect())
}
