//! A graph as a list of steps, which serves every binding of its symbolic sizes.

use super::assumptions::{Assumptions, observed};
use super::lower::lower;
use super::schedule::{Class, Schedule, Slot};
use super::{Availability, Bound, Node, Primitive, Source, Spec, Traced, ancestors, eager};
use crate::error::Result;
use crate::fail;
use crate::kernel::{Kernel, Lambda, Routine};
use crate::layout::{Dim, Sizes, checked_lengths};
use crate::runtime::{self, Context, View};
use std::rc::Rc;

pub struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<Slot>,
    assumptions: Assumptions,
    symbolic_shapes: Vec<Vec<Dim>>,
}

/// Computes the outputs of one node. A slot's first number is that of the step which fills it.
pub(super) struct Step {
    pub node: Rc<Node>,
    pub inputs: Vec<Slot>,
    /// What the step runs in place of the node's own primitive.
    pub lambda: Option<Lambda>,
    /// The last step that reads the outputs.
    last_use: usize,
}

impl Program {
    pub fn new(outputs: &[Traced]) -> Self {
        let schedule = Schedule::new(outputs);
        let (mut steps, mut numbers) = (Vec::<Step>::new(), Vec::new());
        for (at, item) in schedule.items.iter().enumerate() {
            let number = steps.len();
            numbers.push(number);
            let is_view = item.is_viewed && (item.is_check() || !item.is_stored);
            let (lambda, mut inputs) = match item.class {
                _ if !item.is_stored && !is_view => continue,
                Class::Fusable | Class::Closing if !is_view => {
                    let (lambda, inputs) = lower(&schedule.items, at);
                    (Some(lambda), inputs)
                }
                _ => (None, item.inputs.clone()),
            };
            for input in &mut inputs {
                input.0 = numbers[input.0];
                steps[input.0].last_use = number;
            }
            steps.push(Step { node: Rc::clone(&item.node), inputs, lambda, last_use: number });
        }
        let slots: Vec<_> =
            schedule.outputs.iter().map(|&(item, output)| (numbers[item], output)).collect();
        slots.iter().for_each(|slot| steps[slot.0].last_use = usize::MAX);
        let (assumptions, symbolic_shapes) = Default::default();
        let mut program = Self { steps, outputs: slots, assumptions, symbolic_shapes };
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
            }
        }
        if let (Some(oldest), Some(newest)) = (oldest, nodes.last()) {
            self.assumptions.extend(&observed(&self.sizes(), oldest, newest.id));
        }
    }

    /// Whether the outputs depend on the values of a leaf.
    pub fn reads(&self, leaf: &Node) -> bool {
        self.steps.binary_search_by_key(&leaf.id, |step| step.node.id).is_ok()
    }

    /// The placeholders and arguments that the outputs depend on.
    pub fn inputs(&self) -> impl Iterator<Item = &Rc<Node>> {
        let nodes = self.steps.iter().map(|step| &step.node);
        nodes.filter(|node| matches!(node.source, Source::Input(_) | Source::Coordinate))
    }

    /// The named sizes that the program needs.
    pub fn sizes(&self) -> Vec<Dim> {
        let mut sizes = Vec::new();
        self.symbolic_shapes.iter().flatten().for_each(|dim| dim.collect_sizes(&mut sizes));
        self.assumptions.collect_sizes(&mut sizes);
        for step in &self.steps {
            let Some(Primitive::Require(check)) = step.node.primitive() else { continue };
            for bound in check.bounds {
                if let Bound::Size(size) = bound {
                    size.collect_sizes(&mut sizes);
                }
            }
        }
        for (node, _) in self.steps.iter().flat_map(|step| &step.lambda).flat_map(Lambda::nodes) {
            if let crate::kernel::Node::Size(size) = node {
                size.collect_sizes(&mut sizes);
            }
        }
        sizes
    }

    /// Queues the steps. `bind` gives the values of the inputs, which match them under `sizes`.
    pub fn run(&self, bind: &Bind, sizes: &Sizes) -> Result<Run> {
        self.assumptions.check(sizes)?;
        self.symbolic_shapes.iter().try_for_each(|shape| lengths(shape, sizes).map(drop))?;
        let (mut values, mut checks) = (Vec::<Vec<View>>::new(), Vec::new());
        for (number, step) in self.steps.iter().enumerate() {
            let inputs =
                step.inputs.iter().map(|&(step, output)| values[step][output].clone()).collect();
            let context = Context { function: step.node.function, ..Context::current() };
            let outputs = context.enter(|| step.run(inputs, bind, sizes));
            values.push(outputs.map_err(|error| error.in_function(context.function))?);
            if let Some(Primitive::Require(_)) = step.node.primitive() {
                checks.append(&mut values[number]);
            }
            for &(input, _) in
                step.inputs.iter().filter(|slot| self.steps[slot.0].last_use == number)
            {
                values[input].clear();
            }
        }
        let outputs = self.outputs.iter().map(|&(step, output)| values[step][output].clone());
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

impl Step {
    /// This step's product, in a form that compiles nothing more at other sizes.
    fn general_matmul(&self) -> Primitive {
        let most = |input: usize, from_end: usize| {
            let shape = &self.node.inputs[input].spec().shape;
            shape[shape.len() - from_end].known().map_or(usize::MAX, |length| length as usize)
        };
        Primitive::Routine(Routine::MatmulUpTo([most(0, 2), most(0, 1), most(1, 1)]))
    }

    fn run(&self, inputs: Vec<View>, bind: &Bind, sizes: &Sizes) -> Result<Vec<View>> {
        let operand_shape = || lengths(&self.node.inputs[0].spec().shape, sizes);
        if let (Some(Primitive::Require(check)), Some(lambda)) =
            (self.node.primitive(), &self.lambda)
        {
            let (shape, requirement) = (operand_shape()?, check.requirement(sizes)?);
            let pending = runtime::require_of_lambda(lambda, sizes, shape, inputs, requirement)?;
            return Ok(Vec::from_iter(pending));
        }
        let sized = |spec: &Spec| Ok((lengths(&spec.shape, sizes)?, spec.dtype));
        let outputs: Vec<_> = self.node.outputs.iter().map(sized).collect::<Result<_>>()?;
        let Some(lambda) = &self.lambda else {
            let leaf = match &self.node.source {
                Source::Apply(Primitive::Routine(Routine::Matmul)) if !sizes.is_empty() => {
                    return eager::compute(self.general_matmul(), inputs, outputs, sizes);
                }
                Source::Apply(primitive) => {
                    return eager::compute(primitive.clone(), inputs, outputs, sizes);
                }
                Source::Constant { view, .. } => Some(view.clone()),
                Source::Capture(capture) => bind(&self.node).or_else(|| {
                    capture.is_read.set(true);
                    Some(capture.snapshot.clone())
                }),
                Source::Input(_) | Source::Coordinate => bind(&self.node),
            };
            let Some(leaf) = leaf else {
                fail!(Type, "a traced array was used outside the function that made it")
            };
            return Ok(vec![contiguous(&leaf)?]);
        };
        let (lambda, inputs) = (
            lambda.with_sizes(sizes)?,
            inputs.into_iter().map(View::flat).collect::<Result<Vec<_>>>()?,
        );
        match self.node.primitive() {
            Some(Primitive::Reduce { op, axes }) => runtime::compute(
                eager::reduction(lambda, *op, operand_shape()?, axes.clone())?,
                inputs,
                outputs,
            ),
            _ => runtime::compute(Kernel::Map(lambda), inputs, outputs),
        }
    }
}
