//! A function of arrays that a node holds, such as a branch of `cond`. Whatever it uses from the
//! graph around it is an explicit parameter.

use super::rewrite::{Rewritten, Rule, replay, traced};
use super::{Array, Node, Program, Source, Spec, Traced, ancestors};
use crate::ensure;
use crate::error::Result;
use crate::layout::Sizes;
use crate::runtime::{Context, View};
use by_address::ByAddress;
use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

/// Running, rewriting and freeing a subgraph all recurse into those that it holds.
const MAX_NESTING: usize = 128;

/// Equal only to its own clones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Subgraph(ByAddress<Rc<Body>>);

struct Body {
    /// In the order of their ids.
    parameters: Vec<Traced>,
    results: Vec<Traced>,
    /// The nodes from the parameters to the results.
    nodes: Vec<Rc<Node>>,
    nesting: usize,
    program: OnceCell<Program>,
}

impl Subgraph {
    /// Records `body`, which must use no array but its parameters and those that it makes.
    pub fn trace(
        specs: &[&Spec],
        body: &mut dyn FnMut(Vec<Array>) -> Result<Vec<Array>>,
    ) -> Result<Self> {
        let start = Node::next_id();
        let parameter = |&spec: &&Spec| Array::leaf(Source::Input(None), spec.clone());
        let arrays: Vec<_> = specs.iter().map(parameter).collect::<Result<_>>()?;
        let parameters = traced(&arrays)?;
        let context = Context { is_tracing: true, host_only: false, ..Context::current() };
        let results = context.enter(|| traced(&body(arrays)?))?;
        let nodes = ancestors(&results, start);
        let inner =
            nodes.iter().filter_map(|node| node.primitive()).flat_map(|own| own.subgraphs());
        let nesting = 1 + inner.map(|subgraph| subgraph.0.nesting).max().unwrap_or(0);
        ensure!(nesting <= MAX_NESTING, Value, "branches nest deeper than {MAX_NESTING} levels");
        let body = Body { parameters, results, nodes, nesting, program: OnceCell::new() };
        Ok(Self(Rc::new(body).into()))
    }

    /// What the values that were traced from `start` on use from outside, each value once. That is
    /// all that is older, and every leaf but a literal.
    pub fn captures(results: &[Traced], start: u64) -> Vec<Traced> {
        let nodes = ancestors(results, start);
        let used = results.iter().chain(nodes.iter().flat_map(|node| &node.inputs));
        let is_outside = |value: &&Traced| match &value.node.source {
            Source::Constant { view, .. } => view.literal().is_none(),
            Source::Input(_) | Source::Coordinate | Source::Capture(_) => true,
            Source::Apply(_) => value.node.id < start,
        };
        let mut seen = HashSet::new();
        used.filter(is_outside)
            .filter(|value| seen.insert((value.node.id, value.output)))
            .cloned()
            .collect()
    }

    /// The values that were traced from `start` on, as a function of at least their captures.
    pub fn close(results: &[Traced], start: u64, captures: &[Traced]) -> Result<Self> {
        let specs: Vec<_> = captures.iter().map(Traced::spec).collect();
        Self::trace(&specs, &mut |parameters| {
            let nodes = ancestors(results, start);
            substituted(&nodes, results, captures, parameters, &mut |node, inputs| {
                replay(node, &inputs)
            })
        })
    }

    pub fn parameters(&self) -> &[Traced] {
        &self.0.parameters
    }

    pub fn results(&self) -> &[Traced] {
        &self.0.results
    }

    pub fn nodes(&self) -> &[Rc<Node>] {
        &self.0.nodes
    }

    /// Records the body again on these arguments, each node as `rule` has it.
    pub fn inline_with(&self, arguments: Vec<Array>, rule: &mut Rule) -> Result<Vec<Array>> {
        substituted(self.nodes(), self.results(), self.parameters(), arguments, rule)
    }

    pub fn inline(&self, arguments: Vec<Array>) -> Result<Vec<Array>> {
        self.inline_with(arguments, &mut |node, inputs| replay(node, &inputs))
    }

    pub fn program(&self) -> &Program {
        self.0.program.get_or_init(|| Program::new(self.results()))
    }

    pub fn run(&self, arguments: &[View], sizes: &Sizes) -> Result<Vec<View>> {
        let bind = |leaf: &Node| {
            let at = self.parameters().binary_search_by_key(&leaf.id, |own| own.node.id);
            Some(arguments[at.expect("a subgraph's inputs are its parameters")].clone())
        };
        self.program().run(&bind, sizes)?.gated()
    }
}

fn substituted(
    nodes: &[Rc<Node>],
    results: &[Traced],
    old: &[Traced],
    new: Vec<Array>,
    rule: &mut Rule,
) -> Result<Vec<Array>> {
    let mut rewritten = Rewritten::default();
    old.iter().zip(new).for_each(|(old, new)| rewritten.substitute(old, new));
    let rewritten = rewritten.apply(nodes, rule)?;
    Ok(results.iter().map(|result| rewritten.get(result)).collect())
}
