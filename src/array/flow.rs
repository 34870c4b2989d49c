//! Which values of a graph a derivative passes through.

use crate::graph::{Node, Subgraph, Traced};
use std::rc::Rc;

/// Whether a derivative can pass between a node's outputs and one of its inputs.
pub fn passes(node: &Node, input: usize) -> bool {
    node.inputs[input].spec().dtype.is_inexact()
        && node.primitive().is_some_and(|primitive| primitive.is_differentiable_in(input))
}

/// For each input of each node, whether a derivative passes to it from one of `sources`, which are
/// nodes of their own in the order of their ids. And the same for the nodes themselves.
pub fn varying(nodes: &[Rc<Node>], sources: &[Traced]) -> (Vec<Vec<bool>>, Vec<bool>) {
    let (mut inputs, mut varies) = (Vec::new(), Vec::new());
    for node in nodes {
        let leads_on = |k: usize| passes(node, k) && is_marked(nodes, &varies, &node.inputs[k]);
        let own: Vec<_> = (0..node.inputs.len()).map(leads_on).collect();
        let is_source = sources.binary_search_by_key(&node.id, |source| source.node.id).is_ok();
        varies.push(is_source || own.contains(&true));
        inputs.push(own);
    }
    (inputs, varies)
}

/// For each output of each node, whether a derivative passes from it to one of `outputs`.
pub fn needed_outputs(nodes: &[Rc<Node>], outputs: &[Traced]) -> Vec<Vec<bool>> {
    let mut needed: Vec<_> = nodes.iter().map(|node| vec![false; node.outputs.len()]).collect();
    let need = |needed: &mut [Vec<bool>], value: &Traced| {
        if let Some(at) = value.position_in(nodes) {
            needed[at][value.output] = value.spec().dtype.is_inexact();
        }
    };
    outputs.iter().for_each(|output| need(&mut needed, output));
    for (at, node) in nodes.iter().enumerate().rev() {
        for (k, input) in node.inputs.iter().enumerate() {
            if needed[at].contains(&true) && passes(node, k) {
                need(&mut needed, input);
            }
        }
    }
    needed
}

fn is_marked(nodes: &[Rc<Node>], marks: &[bool], value: &Traced) -> bool {
    value.spec().dtype.is_inexact() && value.position_in(nodes).is_some_and(|at| marks[at])
}

/// The values in the places that are `chosen`.
pub fn among(values: &[Traced], chosen: &[bool]) -> Vec<Traced> {
    values.iter().zip(chosen).filter(|pair| *pair.1).map(|pair| pair.0.clone()).collect()
}

impl Subgraph {
    /// For each result, whether a derivative passes to it from one of the `chosen` parameters.
    pub(super) fn reached_from(&self, chosen: &[bool]) -> Vec<bool> {
        let (_, varies) = varying(self.nodes(), &among(self.parameters(), chosen));
        self.results().iter().map(|own| is_marked(self.nodes(), &varies, own)).collect()
    }

    /// For each parameter, whether a derivative passes from it to one of these results.
    pub(super) fn leading_to(&self, results: &[Traced]) -> Vec<bool> {
        let needed = needed_outputs(self.nodes(), results);
        let leads = |own: &Traced| own.position_in(self.nodes()).is_some_and(|at| needed[at][0]);
        self.parameters().iter().map(leads).collect()
    }
}
