//! Forward-mode differentiation of a graph.

use super::flow::{among, needed_outputs, passes};
use super::precision::{or_zeros, rounded, wide};
use super::primitives::{kinked_at_ties, kinked_extremes};
use super::support::{restricted, seeds};
use super::transposition::{packed, sources};
use crate::array::Chained;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::{arrays, traced};
use crate::graph::{Array, Node, Pushforward, Spec, Subgraph, Tangents, Traced, ancestors};
use crate::layout::Dim;
use crate::runtime::Context;

/// Records a subgraph, and gives the tangents of the results that are `needed`.
pub fn push_forward(
    subgraph: &Subgraph,
    arguments: Vec<Array>,
    tangents: &[Option<Array>],
    needed: &[bool],
) -> Result<Vec<Array>> {
    let (given, varies) = packed(tangents);
    let (arguments, inputs) = sources(arguments, &varies)?;
    // Only the derivatives that matter are recorded, since a rule may raise.
    let outputs = among(&traced(&subgraph.inline(arguments)?)?, needed);
    wide_forward(&inputs, &outputs, &given)
}

/// The tangents of `outputs`, from one for each of `inputs`, which are nodes of their own in the
/// order of their ids.
pub fn forward(inputs: &[Traced], outputs: &[Traced], tangents: &[Array]) -> Result<Vec<Array>> {
    rounded(wide_forward(inputs, outputs, tangents), outputs)
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn wide_forward(inputs: &[Traced], outputs: &[Traced], tangents: &[Array]) -> Result<Vec<Array>> {
    let nodes = ancestors(outputs, inputs.first().map_or(Node::next_id(), |input| input.node.id));
    // A rule may raise, so only those run whose tangents can reach an output.
    let (needed, is_kinked) = (needed_outputs(&nodes, outputs), kinked_extremes(&nodes, outputs));
    let mut known: Vec<Tangents> =
        nodes.iter().map(|node| vec![None; node.outputs.len()]).collect();
    let seeds = seeds(tangents)?;
    for (input, tangent) in inputs.iter().zip(&seeds) {
        if let Some(at) = input.position_in(&nodes) {
            known[at][0] = Some(fitted(tangent, input.spec())?);
        }
    }
    let tangent_of = |known: &[Tangents], value: &Traced| {
        known[value.position_in(&nodes)?][value.output].clone()
    };
    for (at, (node, needed)) in nodes.iter().zip(&needed).enumerate() {
        let mut tangents = Vec::new();
        for (k, input) in node.inputs.iter().enumerate() {
            tangents.push(tangent_of(&known, input).filter(|_| passes(node, k)));
        }
        if !needed.contains(&true) || tangents.iter().all(Option::is_none) {
            continue;
        }
        let primitive = node.primitive().expect("a node with inputs applies a primitive");
        let (inputs, outputs) = (&arrays(node.inputs.clone()), &arrays(node.results()));
        let call = Pushforward { inputs, outputs, tangents: &tangents, needed };
        Dim::assume_nothing();
        let context = Context { function: node.function, ..Context::current() };
        let pushed = context.enter(|| primitive.jvp(&call))?;
        debug_assert_eq!(pushed.len(), outputs.len(), "the tangents of {}", primitive.name());
        for (k, tangent) in pushed.iter().enumerate() {
            if let Some(tangent) = tangent.as_ref().filter(|_| needed[k]) {
                let mut tangent = fitted(tangent, &node.outputs[k])?;
                if is_kinked[at] {
                    tangent = kinked_at_ties(node, &inputs[0], &outputs[0], &tangent)?;
                }
                known[at][k] = Some(tangent);
            }
        }
    }
    let pushed = outputs.iter().map(|own| or_zeros(&tangent_of(&known, own), own.spec()));
    restricted(&seeds, &pushed.try_vec()?)
}

fn fitted(tangent: &Array, spec: &Spec) -> Result<Array> {
    tangent.cast(wide(spec.dtype)).broadcast_to(&spec.shape)
}
