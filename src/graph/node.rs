//! The record of one operation on lazy arrays.

use super::assumptions::Assumptions;
use super::{Fusable, Lowering, Primitive, Program, RangeCheck, Rearrangement, Spec};
use crate::cpu::headroom;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Dim, MAX_RANK, checked_lengths};
use crate::runtime::{Context, View, snapshot};
use crate::scalar::Op;
use std::cell::{Cell, RefCell};
use std::collections::BinaryHeap;
use std::rc::Rc;

/// The most nodes that may be alive at once.
const MAX_NODES: usize = 1 << 19;

thread_local! {
    static NEXT_ID: Cell<u64> = const { Cell::new(0) };
    static LIVE: Cell<usize> = const { Cell::new(0) };
}

pub enum Source {
    /// A placeholder or, with no name, an argument of a subgraph or of a function under `jit`.
    Input(Option<String>),
    /// An index of a lambda that is being traced.
    Coordinate,
    /// Values that nothing writes to. External ones are a snapshot of a user's array.
    Constant {
        view: View,
        is_external: bool,
    },
    /// An input of a function under `jit`, or of a loop's body, that may be read while it is traced.
    Capture(Capture),
    Apply(Rc<dyn Primitive>),
}

impl Source {
    pub fn constant(view: View) -> Self {
        Self::Constant { view, is_external: false }
    }
}

pub struct Capture {
    pub values: RefCell<Captured>,
    /// The values have been read, so the graph may hold only for them.
    pub is_read: Cell<bool>,
}

pub enum Captured {
    Snapshot(View),
    /// What an array is before a loop.
    Outer(Traced),
    /// Nothing can read them any more.
    Released,
}

impl Capture {
    pub fn of(view: &View) -> Result<Self> {
        Ok(Self { values: Captured::Snapshot(snapshot(view)?).into(), is_read: Cell::new(false) })
    }

    /// The values that it had when it was traced.
    pub(super) fn read(&self) -> Result<Option<View>> {
        self.is_read.set(true);
        Ok(match &*self.values.borrow() {
            Captured::Snapshot(view) => Some(view.clone()),
            Captured::Outer(value) => Program::evaluate(std::slice::from_ref(value))?.pop(),
            Captured::Released => None,
        })
    }
}

/// How far a node's values can be had, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Availability {
    /// They depend on no user's array from outside the trace.
    Constant,
    OnHost,
    OnDevice,
    /// They could be computed, but reading them would cut a gradient.
    Watched,
    /// They depend on an input or a symbolic size.
    Unknown,
}

pub struct Node {
    /// Greater than the ids of all that the node depends on.
    pub id: u64,
    pub source: Source,
    pub inputs: Vec<Traced>,
    pub outputs: Vec<Spec>,
    /// The public function that made it, for errors to name.
    pub function: &'static str,
    pub availability: Availability,
    /// Those of all that it depends on too.
    pub(super) assumptions: Assumptions,
}

/// One output of a node.
#[derive(Clone)]
pub struct Traced {
    pub node: Rc<Node>,
    pub output: usize,
}

impl Traced {
    pub fn spec(&self) -> &Spec {
        &self.node.outputs[self.output]
    }

    /// Tells it from every other value.
    pub fn key(&self) -> (u64, usize) {
        (self.node.id, self.output)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Node {
    pub fn next_id() -> u64 {
        NEXT_ID.get()
    }

    pub(super) fn live() -> usize {
        LIVE.get()
    }

    pub(super) fn take_id() -> u64 {
        NEXT_ID.replace(NEXT_ID.get() + 1)
    }

    /// Records a primitive, and gives its outputs.
    pub fn apply(primitive: &dyn Primitive, inputs: Vec<Traced>) -> Result<Vec<Traced>> {
        let outputs = infer(primitive, &inputs)?;
        Self::record(Source::Apply(primitive.shared()), inputs, outputs)
    }

    pub(super) fn record(
        source: Source,
        inputs: Vec<Traced>,
        outputs: Vec<Spec>,
    ) -> Result<Vec<Traced>> {
        let function = Context::current().function;
        let node = Self::create(source, inputs, outputs, function, Assumptions::of_call(function))?;
        Ok(Rc::new(node).results())
    }

    /// Records a primitive that takes this node's place in a rewritten graph.
    pub fn replacement(
        &self,
        primitive: &dyn Primitive,
        inputs: Vec<Traced>,
    ) -> Result<Vec<Traced>> {
        let (source, outputs) = (Source::Apply(primitive.shared()), infer(primitive, &inputs)?);
        let node = Self::create(source, inputs, outputs, self.function, self.assumptions.clone())?;
        Ok(Rc::new(node).results())
    }

    /// Passes a value through a primitive that forwards it, to an output that may not be read.
    pub fn watch(forward: &dyn Primitive, input: Traced) -> Result<Traced> {
        let (source, outputs) = (Source::Apply(forward.shared()), vec![input.spec().clone()]);
        let function = Context::current().function;
        let mut node =
            Self::create(source, vec![input], outputs, function, Assumptions::default())?;
        node.availability = node.availability.max(Availability::Watched);
        Ok(Rc::new(node).results().remove(0))
    }

    fn create(
        source: Source,
        inputs: Vec<Traced>,
        outputs: Vec<Spec>,
        function: &'static str,
        mut assumptions: Assumptions,
    ) -> Result<Self> {
        headroom::check()?;
        ensure!(
            LIVE.get() < MAX_NODES,
            Memory,
            "the graph exceeds the limit of {MAX_NODES} operations"
        );
        let mut is_symbolic = !assumptions.is_empty();
        for Spec { shape, .. } in &outputs {
            if shape.iter().any(|dim| dim.is_symbolic()) && shape.len() <= MAX_RANK {
                is_symbolic = true;
            } else {
                checked_lengths(shape)?;
            }
        }
        let own = match &source {
            _ if is_symbolic => Availability::Unknown,
            Source::Input(_) | Source::Coordinate => Availability::Unknown,
            Source::Capture(capture) => match &*capture.values.borrow() {
                Captured::Snapshot(view) if view.is_on_host() => Availability::OnHost,
                Captured::Snapshot(_) => Availability::OnDevice,
                Captured::Outer(outer) => {
                    assumptions.extend(&outer.node.assumptions);
                    outer.node.availability.max(Availability::OnHost)
                }
                Captured::Released => Availability::Unknown,
            },
            Source::Constant { view, .. } if !view.is_on_host() => Availability::OnDevice,
            Source::Constant { is_external: true, .. } => Availability::OnHost,
            Source::Apply(primitive) if primitive.is_symbolic() => Availability::Unknown,
            Source::Constant { .. } | Source::Apply(_) => Availability::Constant,
        };
        let availability = inputs.iter().map(|input| input.node.availability).fold(own, Ord::max);
        let subgraphs =
            if let Source::Apply(primitive) = &source { primitive.subgraphs() } else { &[] };
        let mut inherit = |values: &[Traced]| {
            values.iter().for_each(|value| assumptions.extend(&value.node.assumptions));
        };
        inherit(&inputs);
        subgraphs.iter().for_each(|subgraph| inherit(subgraph.results()));
        LIVE.set(LIVE.get() + 1);
        Ok(Self {
            id: Self::take_id(),
            source,
            inputs,
            outputs,
            function,
            availability,
            assumptions,
        })
    }

    /// Whether it holds only for some values of its symbolic sizes.
    pub fn has_assumptions(&self) -> bool {
        !self.assumptions.is_empty()
    }

    pub fn results(self: &Rc<Self>) -> Vec<Traced> {
        (0..self.outputs.len()).map(|output| Traced { node: Rc::clone(self), output }).collect()
    }

    pub fn primitive(&self) -> Option<&dyn Primitive> {
        if let Source::Apply(primitive) = &self.source { Some(&**primitive) } else { None }
    }

    pub fn view(&self) -> Option<&dyn Rearrangement> {
        self.primitive()?.as_view()
    }

    pub fn check(&self) -> Option<&RangeCheck> {
        self.primitive()?.as_check()
    }

    pub(super) fn fusable(&self) -> Option<&dyn Fusable> {
        match self.primitive()?.lowering() {
            Lowering::Fused(rules) => Some(rules),
            Lowering::View(rules) => Some(rules),
            Lowering::Reduction { .. }
            | Lowering::Check(_)
            | Lowering::Forward
            | Lowering::Opaque { .. } => None,
        }
    }

    pub fn reduction(&self) -> Option<(Op, &[usize])> {
        let Lowering::Reduction { op, axes } = self.primitive()?.lowering() else { return None };
        Some((op, axes))
    }

    /// Adds the named sizes that the node needs to a list without repeats.
    pub fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        for spec in &self.outputs {
            spec.shape.iter().for_each(|dim| dim.collect_sizes(sizes));
        }
        self.assumptions.collect_sizes(sizes);
        self.primitive().inspect(|primitive| primitive.collect_sizes(sizes));
    }

    /// Asserts that the node follows its inputs, and has the outputs that its shape rule gives.
    pub(super) fn verify(&self) {
        assert!(self.inputs.iter().all(|input| input.node.id < self.id));
        match self.primitive() {
            Some(primitive) => {
                let inferred = infer(primitive, &self.inputs).ok();
                assert_eq!(inferred.as_ref(), Some(&self.outputs), "{}", primitive.name());
            }
            None => assert!(self.inputs.is_empty() && self.outputs.len() == 1),
        }
    }
}

fn infer(primitive: &dyn Primitive, inputs: &[Traced]) -> Result<Vec<Spec>> {
    primitive.shape(&inputs.iter().map(Traced::spec).collect::<Vec<_>>())
}

/// Frees a long chain in a loop, where recursion would overflow the stack.
impl Drop for Node {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
        while let Some(input) = self.inputs.pop() {
            if let Some(mut node) = Rc::into_inner(input.node) {
                self.inputs.append(&mut node.inputs);
            }
        }
    }
}

/// The nodes that some values depend on, their own included, in the order of their ids. Those
/// before the id `start` are left out.
pub fn ancestors(roots: &[Traced], start: u64) -> Vec<Rc<Node>> {
    let (mut seen, mut found) = (Vec::new(), Vec::<Rc<Node>>::new());
    let mut pending = BinaryHeap::new();
    let mut next = roots;
    loop {
        for traced in next.iter().filter(|traced| traced.node.id >= start) {
            pending.push((traced.node.id, seen.len()));
            seen.push(&traced.node);
        }
        let Some((id, at)) = pending.pop() else { break };
        let is_new = found.last().is_none_or(|last| last.id != id);
        next = if is_new { &seen[at].inputs } else { &[] };
        if is_new {
            found.push(Rc::clone(seen[at]));
        }
    }
    found.reverse();
    found
}

impl Traced {
    /// Where the node stands in a list from [`ancestors`].
    pub fn position_in(&self, nodes: &[Rc<Node>]) -> Option<usize> {
        nodes.binary_search_by_key(&self.node.id, |node| node.id).ok()
    }
}
