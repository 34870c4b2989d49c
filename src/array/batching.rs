//! Rewrites a graph that was traced on one item, so that it computes a batch of them.
//!
//! A value is batched if it has more axes than it was traced with. Those lead, are as many for all
//! such values, and broadcast against one another. Any other value is shared by all the items.

use crate::error::{Result, TryVec};
use crate::graph::rewrite::{Rewritten, replay};
use crate::graph::{Array, Batch, Node, Source, Subgraph, Traced, ancestors, trace};
use crate::layout::{Dim, broadcast_shapes};
use std::rc::Rc;

/// Records a subgraph on arguments of which some are batched.
pub fn batch_subgraph(subgraph: &Subgraph, arguments: Vec<Array>) -> Result<Vec<Array>> {
    subgraph.inline_with(arguments, &mut batch_node)
}

/// `results`, which were traced from `start` on, with a stack in the place of each item.
pub fn batch_trace(
    results: &[Traced],
    start: u64,
    items: &[Traced],
    stacks: Vec<Array>,
) -> Result<Vec<Array>> {
    let mut rewritten = Rewritten::default();
    items.iter().zip(stacks).for_each(|(item, stack)| rewritten.substitute(item, stack));
    let rewritten = rewritten.apply(&ancestors(results, start), &mut batch_node)?;
    results.iter().map(|result| rewritten.get(result).in_place_of(result)).try_vec()
}

impl Array {
    /// Whether the values may differ between the items of the open batches. `positions` has what
    /// stands for an item's position in each, which is the first node of its batch.
    pub fn may_differ_between(&self, positions: &[Self]) -> Result<bool> {
        let Some(first) = positions.first().filter(|_| self.is_lazy()) else { return Ok(false) };
        let nodes = ancestors(&[self.traced()?], first.traced()?.node.id);
        Ok(nodes.iter().any(|node| match &node.source {
            Source::Input(_) | Source::Coordinate => true,
            // A loop's body may yet write to an array from outside.
            Source::Capture(_) => trace::is_in_loop(),
            Source::Constant { .. } | Source::Apply(_) => false,
        }))
    }
}

fn batch_node(node: &Rc<Node>, given: Vec<Array>) -> Result<Vec<Array>> {
    let gained = |(new, old): (&Array, &Traced)| new.rank() - old.spec().shape.len();
    let axes = given.iter().zip(&node.inputs).map(gained).max().unwrap_or(0);
    if axes == 0 {
        return replay(node, &given);
    }
    Dim::assume_nothing();
    let mut inputs = Vec::new();
    for (new, old) in given.iter().zip(&node.inputs) {
        inputs.push(new.with_rank(axes + old.spec().shape.len())?);
    }
    let leading: Vec<_> = inputs.iter().map(|input| &input.shape()[..axes]).collect();
    let shape = &broadcast_shapes(&leading)?;
    let primitive = node.primitive().expect("a node with inputs applies a primitive");
    primitive.batch(&Batch { given: &given, inputs: &inputs, shape, outputs: &node.outputs })
}
