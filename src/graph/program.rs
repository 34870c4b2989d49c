//! A graph as a list of steps, which serves every binding of its symbolic sizes.

use super::lower::lower;
use super::schedule::{Class, Schedule, Slot};
use super::{Bound, Node, Primitive, Source, Spec, Traced, ancestors, eager};
use crate::error::Result;
use crate::kernel::{Kernel, Lambda, Routine};
use crate::layout::{Dim, Sizes, checked_lengths};
use crate::runtime::{self, Context, View};
use crate::{ensure, fail};
use std::rc::Rc;

pub struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) outputs: Vec<Slot>,
    /// Lengths that must not be negative, each with the function that assumed so.
    assumptions: Vec<(Dim, &'static str)>,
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
        let mut program =
            Self { steps, outputs: slots, assumptions: Vec::new(), symbolic_shapes: Vec::new() };
        ancestors(outputs, 0).iter().for_each(|node| program.note_conditions(node));
        program
    }

    fn note_conditions(&mut self, node: &Node) {
        for &assumption in &node.assumptions {
            if !self.assumptions.iter().any(|known| known.0 == assumption) {
                self.assumptions.push((assumption, node.function));
            }
        }
        for Spec { shape, .. } in &node.outputs {
            if shape.iter().any(|dim| dim.is_symbolic()) && !self.symbolic_shapes.contains(shape) {
                self.symbolic_shapes.push(shape.clone());
            }
        }
    }

    /// The placeholders and arguments that the outputs depend on.
    pub fn inputs(&self) -> impl Iterator<Item = &Rc<Node>> {
        let nodes = self.steps.iter().map(|step| &step.node);
        nodes.filter(|node| matches!(node.source, Source::Input(_) | Source::Coordinate))
    }

    /// The named sizes that the program needs.
    pub fn sizes(&self) -> Vec<Dim> {
        let mut sizes = Vec::new();
        let assumed = self.assumptions.iter().map(|assumption| &assumption.0);
        self.symbolic_shapes
            .iter()
            .flatten()
            .chain(assumed)
            .for_each(|dim| dim.collect_sizes(&mut sizes));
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

    /// Queues the steps. `arguments` follow [`Self::inputs`], and match them under `sizes`.
    pub fn run(&self, arguments: &[View], sizes: &Sizes) -> Result<Vec<View>> {
        for &(length, function) in &self.assumptions {
            let value = length.value(sizes)?;
            ensure!(
                value >= 0,
                Value,
                "the sizes are too small for {function}: it needs {length} >= 0, not {value}"
            );
        }
        self.symbolic_shapes.iter().try_for_each(|shape| lengths(shape, sizes).map(drop))?;
        let (mut values, mut checks) = (Vec::<Vec<View>>::new(), Vec::new());
        let mut arguments = arguments.iter();
        for (number, step) in self.steps.iter().enumerate() {
            let inputs =
                step.inputs.iter().map(|&(step, output)| values[step][output].clone()).collect();
            let context = Context { function: step.node.function, ..Context::current() };
            let outputs = context.enter(|| step.run(inputs, &mut arguments, sizes));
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
        let output =
            |&(step, output): &Slot| runtime::snapshot_after(&values[step][output], &checks);
        self.outputs.iter().map(output).collect()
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

    fn run(
        &self,
        inputs: Vec<View>,
        arguments: &mut std::slice::Iter<View>,
        sizes: &Sizes,
    ) -> Result<Vec<View>> {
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
                Source::Constant(view) => Some(view),
                Source::Input(_) | Source::Coordinate => arguments.next(),
            };
            let Some(leaf) = leaf else {
                fail!(Type, "a traced array was used outside the function that made it")
            };
            return Ok(vec![contiguous(leaf)?]);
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
