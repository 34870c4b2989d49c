//! A graph as a list of stages, which serves every binding of its symbolic sizes.

use super::assumptions::{Assumptions, observed};
use super::lower::lower;
use super::schedule::{Class, Schedule, Slot};
use super::{Availability, Eager, Node, Source, Spec, Traced, ancestors};
use crate::dtype::{Element, Scalar};
use crate::error::Result;
use crate::fail;
use crate::kernel::{Kernel, Lambda, Reduction};
use crate::layout::{Dim, Sizes, checked_lengths};
use crate::runtime::{self, Context, View};
use crate::scalar::Op;
use std::rc::Rc;

pub struct Program {
    pub(super) stages: Vec<Stage>,
    pub(super) outputs: Vec<Slot>,
    assumptions: Assumptions,
    symbolic_shapes: Vec<Vec<Dim>>,
    /// The named sizes that it needs.
    pub sizes: Vec<Dim>,
}

/// Computes the outputs of one node. A slot's first number is that of the stage which fills it.
pub(super) struct Stage {
    pub node: Rc<Node>,
    pub inputs: Vec<Slot>,
    /// What the stage runs in place of the node's own primitive.
    pub lambda: Option<Lambda>,
    /// The last stage that reads the outputs.
    last_use: usize,
}

impl Program {
    pub fn new(outputs: &[Traced]) -> Self {
        let schedule = Schedule::new(outputs);
        let (mut stages, mut numbers) = (Vec::<Stage>::new(), Vec::new());
        for (at, item) in schedule.items.iter().enumerate() {
            let number = stages.len();
            numbers.push(number);
            let is_view = item.is_viewed && (item.is_check() || !item.is_stored);
            if !item.is_stored && !is_view {
                continue;
            }
            let (lambda, mut inputs) = match item.class {
                Class::Fusable | Class::Closing if !is_view => {
                    let (lambda, inputs) = lower(&schedule.items, at);
                    (Some(lambda), inputs)
                }
                Class::Fusable | Class::Closing | Class::Leaf | Class::Opaque => {
                    (None, item.inputs.clone())
                }
            };
            for input in &mut inputs {
                input.0 = numbers[input.0];
                stages[input.0].last_use = number;
            }
            stages.push(Stage { node: Rc::clone(&item.node), inputs, lambda, last_use: number });
        }
        let slots: Vec<_> =
            schedule.outputs.iter().map(|&(item, output)| (numbers[item], output)).collect();
        slots.iter().for_each(|slot| stages[slot.0].last_use = usize::MAX);
        let (assumptions, symbolic_shapes, sizes) = Default::default();
        let mut program = Self { stages, outputs: slots, assumptions, symbolic_shapes, sizes };
        program.note_conditions(&ancestors(outputs, 0));
        program
    }

    /// The values of a graph that depends on nothing unknown.
    pub fn evaluate(outputs: &[Traced]) -> Result<Vec<View>> {
        Self::new(outputs).run(&|_| None, &[])?.gated()
    }

    fn note_conditions(&mut self, nodes: &[Rc<Node>]) {
        let mut oldest = None;
        for node in nodes {
            self.assumptions.extend(&node.assumptions);
            let shapes = node.outputs.iter().map(|spec| &spec.shape);
            for shape in shapes.filter(|shape| shape.iter().any(|dim| dim.is_symbolic())) {
                if !self.symbolic_shapes.contains(shape) {
                    self.symbolic_shapes.push(shape.clone());
                }
            }
            if node.availability == Availability::Unknown {
                oldest.get_or_insert(node.id);
                node.collect_sizes(&mut self.sizes);
            }
        }
        if let (Some(oldest), Some(newest)) = (oldest, nodes.last()) {
            self.assumptions.extend(&observed(&self.sizes, oldest, newest.id));
        }
    }

    /// Whether the outputs depend on the values of a leaf.
    pub fn reads(&self, leaf: &Node) -> bool {
        self.stages.binary_search_by_key(&leaf.id, |stage| stage.node.id).is_ok()
    }

    /// The placeholders and arguments that the outputs depend on.
    pub fn inputs(&self) -> impl Iterator<Item = &Rc<Node>> {
        let nodes = self.stages.iter().map(|stage| &stage.node);
        nodes.filter(|node| matches!(node.source, Source::Input(_) | Source::Coordinate))
    }

    /// Queues the stages. `bind` gives the values of the inputs, which match them under `sizes`.
    pub fn run(&self, bind: &Bind, sizes: &Sizes) -> Result<Run> {
        self.assumptions.check(sizes)?;
        self.symbolic_shapes.iter().try_for_each(|shape| lengths(shape, sizes).map(drop))?;
        let (mut values, mut checks) = (Vec::<Vec<View>>::new(), Vec::new());
        for (number, stage) in self.stages.iter().enumerate() {
            let inputs =
                stage.inputs.iter().map(|&(stage, output)| values[stage][output].clone()).collect();
            let context = Context { function: stage.node.function, ..Context::current() };
            let outputs = context.enter(|| stage.run(inputs, bind, sizes));
            values.push(outputs.map_err(|error| error.in_function(context.function))?);
            if stage.node.check().is_some() {
                checks.append(&mut values[number]);
            }
            for &(input, _) in
                stage.inputs.iter().filter(|slot| self.stages[slot.0].last_use == number)
            {
                values[input].clear();
            }
        }
        let outputs = self.outputs.iter().map(|&(stage, output)| values[stage][output].clone());
        Ok(Run { outputs: outputs.collect(), checks })
    }
}

/// Gives the values of a leaf. A capture that it leaves out has those that it had when traced.
pub type Bind<'a> = dyn Fn(&Node) -> Option<View> + 'a;

/// What a program has queued. The outputs may share storage with the inputs and with each other.
pub struct Run {
    pub outputs: Vec<View>,
    checks: Vec<View>,
}

impl Run {
    /// An output in storage of its own, which fails if any check of the program does.
    pub fn gated_output(&self, at: usize) -> Result<View> {
        runtime::snapshot_after(&self.outputs[at], &self.checks)
    }

    pub fn gated(&self) -> Result<Vec<View>> {
        (0..self.outputs.len()).map(|at| self.gated_output(at)).collect()
    }
}

fn lengths(shape: &[Dim], sizes: &Sizes) -> Result<Vec<usize>> {
    checked_lengths(&shape.iter().map(|dim| dim.substitute(sizes)).collect::<Vec<_>>())
}

fn contiguous(view: &View) -> Result<View> {
    if view.layout.is_contiguous() { Ok(view.clone()) } else { runtime::copy(view) }
}

impl Stage {
    fn run(&self, inputs: Vec<View>, bind: &Bind, sizes: &Sizes) -> Result<Vec<View>> {
        let node = &self.node;
        let operand_shape = || lengths(&node.inputs[0].spec().shape, sizes);
        if let (Some(check), Some(lambda)) = (node.check(), &self.lambda) {
            let (shape, requirement) = (operand_shape()?, check.requirement(sizes)?);
            let pending = runtime::require_of_lambda(lambda, sizes, shape, inputs, requirement)?;
            return Ok(Vec::from_iter(pending));
        }
        let sized = |spec: &Spec| Ok((lengths(&spec.shape, sizes)?, spec.dtype));
        let outputs: Vec<_> = node.outputs.iter().map(sized).collect::<Result<_>>()?;
        if let Some(lambda) = &self.lambda {
            let lambda = lambda.with_sizes(sizes)?;
            let kernel = match node.reduction() {
                Some((op, axes)) => reduction(lambda, op, operand_shape()?, axes)?,
                None => Kernel::Map(lambda),
            };
            let inputs = inputs.into_iter().map(View::flat).collect::<Result<_>>()?;
            return runtime::compute(kernel, inputs, outputs);
        }
        let leaf = match &node.source {
            Source::Apply(primitive) => {
                let views = primitive.eager(Eager { inputs, outputs, sizes })?;
                debug_assert!(
                    node.outputs.iter().zip(&views).all(|(spec, view)| spec.describes(view, sizes))
                );
                return Ok(views);
            }
            Source::Constant { view, .. } => Some(view.clone()),
            Source::Capture(capture) => bind(node).or_else(|| {
                capture.is_read.set(true);
                Some(capture.snapshot.clone())
            }),
            Source::Input(_) | Source::Coordinate => bind(node),
        };
        let Some(leaf) = leaf else {
            fail!(Type, "a traced array was used outside the function that made it")
        };
        Ok(vec![contiguous(&leaf)?])
    }
}

/// Reduces the values of `lambda` over `shape`. With none to combine, that is the identity.
pub fn reduction(lambda: Lambda, op: Op, shape: Vec<usize>, axes: &[usize]) -> Result<Kernel> {
    let dtype = lambda.dtype(lambda.result());
    if axes.iter().all(|&axis| shape[axis] > 0) {
        // As in NumPy, a sum starts from +0, so it is never -0.
        let initial = (op == Op::Add).then(|| Element::zero(dtype));
        return Ok(Kernel::Reduce(Reduction { lambda, op, shape, axes: axes.to_vec(), initial }));
    }
    let identity = match op {
        Op::Add | Op::LogicalOr => false,
        Op::Multiply | Op::LogicalAnd => true,
        _ => fail!(Value, "zero-size array to reduction '{}', which has no identity", op.name()),
    };
    let mut lambda = Lambda::default();
    lambda.constant(Scalar::Bool(identity).to_element(dtype)?);
    Ok(Kernel::Map(lambda))
}
