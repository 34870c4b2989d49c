//! A function of arrays that a node holds, such as a branch of `cond`. Whatever it uses from the
//! graph around it is an explicit parameter.

use super::rewrite::{Rewritten, Rule, replay, traced};
use super::{Array, Node, Numbering, Program, Source, Spec, Traced, ancestors};
use crate::ensure;
use crate::error::{Result, TryVec};
use crate::layout::Sizes;
use crate::runtime::{Context, View};
use by_address::ByAddress;
use std::cell::OnceCell;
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
        let arrays: Vec<_> = specs.iter().map(parameter).try_vec()?;
        let parameters = traced(&arrays)?;
        let context = Context { is_tracing: true, host_only: false, ..Context::current() };
        let results = context.enter(|| traced(&body(arrays)?))?;
        let nodes = ancestors(&results, start);
        let mut nesting = 1;
        for primitive in nodes.iter().filter_map(|node| node.primitive()) {
            primitive.subgraphs().iter().for_each(|own| nesting = nesting.max(1 + own.0.nesting));
        }
        ensure!(
            nesting <= MAX_NESTING,
            Value,
            "branches and loops nest deeper than {MAX_NESTING} levels"
        );
        let body = Body { parameters, results, nodes, nesting, program: OnceCell::new() };
        Ok(Self(Rc::new(body).into()))
    }

    /// What the values that were traced from `start` on use from outside, each value once. That is
    /// all that is older, and every leaf but a literal.
    pub fn captures(results: &[Traced], start: u64) -> Vec<Traced> {
        between(results, start, &[]).1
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

    /// The values that were traced from `start` on, as a function of `parameters` and then of what
    /// else they use from outside, which is given too. A parameter may be any value among them.
    pub fn enclose(
        results: &[Traced],
        start: u64,
        parameters: &[Traced],
    ) -> Result<(Self, Vec<Traced>)> {
        let (nodes, mut captures) = between(results, start, parameters);
        let own = Numbering::of(parameters);
        captures.retain(|value| !own.has(value));
        let all = [parameters, &captures].concat();
        let subgraph =
            Self::trace(&all.iter().map(Traced::spec).collect::<Vec<_>>(), &mut |own| {
                substituted(&nodes, results, &all, own, &mut |node, inputs| replay(node, &inputs))
            })?;
        Ok((subgraph, captures))
    }

    /// Which of `parameters` the values that were traced from `start` on depend on.
    pub fn used(results: &[Traced], start: u64, parameters: &[Traced]) -> Vec<bool> {
        let used = Numbering::of(&between(results, start, parameters).1);
        parameters.iter().map(|parameter| used.has(parameter)).collect()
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
        self.0.program.get_or_init(|| Program::of_body(self.results()))
    }

    pub fn run(&self, arguments: &[View], sizes: &Sizes) -> Result<Vec<View>> {
        self.program().run(&|leaf| Some(arguments[self.position(leaf)?].clone()), sizes)?.gated()
    }

    /// Where a node stands among the parameters.
    pub(super) fn position(&self, leaf: &Node) -> Option<usize> {
        self.parameters().binary_search_by_key(&leaf.id, |own| own.node.id).ok()
    }
}

/// The nodes that lead to `results` from `stops` and from outside, in the order of their ids; and
/// those of the stops and the values from outside that they use, each once.
fn between(results: &[Traced], start: u64, stops: &[Traced]) -> (Vec<Rc<Node>>, Vec<Traced>) {
    let stops = Numbering::of(stops);
    let is_outside = |value: &Traced| match &value.node.source {
        _ if stops.has(value) => true,
        Source::Constant { view, .. } => view.literal().is_none(),
        Source::Input(_) | Source::Coordinate | Source::Capture(_) => true,
        Source::Apply(_) => value.node.id < start,
    };
    let all = ancestors(results, start);
    let (mut is_needed, mut seen) = (vec![false; all.len()], Numbering::default());
    let (mut nodes, mut outside, mut values, mut next) =
        (Vec::new(), Vec::new(), results, all.len());
    loop {
        for value in values {
            if !is_outside(value) {
                value.position_in(&all).inspect(|&at| is_needed[at] = true);
            } else if seen.add(value.key()) == outside.len() {
                outside.push(value.clone());
            }
        }
        let Some(at) = is_needed[..next].iter().rposition(|&is_needed| is_needed) else { break };
        nodes.push(Rc::clone(&all[at]));
        (values, next) = (&all[at].inputs, at);
    }
    nodes.reverse();
    (nodes, outside)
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
