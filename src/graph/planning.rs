//! Turns a program whose sizes are known into a plan for the CPU.

use super::program::{Stage, contiguous, lengths};
use super::{Array, Backing, Eager, Lowering, Node, Primitive, Program, Spec, Subgraph};
use crate::cpu::{Bytes, Input, Output};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Domain, Kernel, Lambda, Routine};
use crate::layout::{Layout, Sizes};
use crate::plan::{Builder, Plan, PlanValue};
use crate::runtime::{self, Context, View};
use std::cell::RefCell;
use std::rc::Rc;

/// What a plan makes of a primitive that does not fuse.
pub enum Planned<'a> {
    /// Its eager rule runs on copies of the operands, so each run of it allocates.
    Eager,
    Kernel(Kernel),
    /// The output is the first input, after this kernel has written to it from the others.
    Update(Kernel),
    Nested(&'a dyn Nested),
}

impl Planned<'_> {
    pub fn routine(routine: Routine) -> Self {
        Self::Kernel(Kernel::Routine(routine))
    }
}

/// A primitive that runs subgraphs.
pub trait Nested {
    /// Adds its steps, and gives its outputs. It may write an output to its target, if that has one.
    fn plan(
        &self,
        planner: &Planner,
        builder: &mut Builder,
        inputs: Vec<PlanValue>,
        targets: &[Option<PlanValue>],
    ) -> Result<Vec<PlanValue>>;

    /// Whether having this input on the host lets the rest run on the GPU.
    fn is_steered_by(&self, input: usize) -> bool;
}

/// A plan as one kernel, which takes its turn in the queue like any other.
pub struct Prepared {
    pub plan: Rc<Plan>,
    /// The arrays that the graph holds, which follow the caller's inputs.
    pub constants: Vec<View>,
    pub outputs: Vec<(Vec<usize>, DType)>,
    routine: Routine,
}

/// Adds the steps that lead from inputs to outputs, given a target for each output.
type Steps<'a> = dyn Fn(&Planner, &mut Builder, Vec<PlanValue>, &[Option<PlanValue>]) -> Result<Vec<PlanValue>>
    + 'a;

impl Prepared {
    pub fn new(inputs: &[&Spec], outputs: &[&Spec], sizes: &Sizes, steps: &Steps) -> Result<Self> {
        let planner = Planner { sizes, inputs: inputs.len(), constants: RefCell::default() };
        let mut sized = Vec::new();
        for spec in outputs {
            sized.push((lengths(&spec.shape, sizes)?, spec.dtype));
        }
        let plan = Rc::new(Builder::build(&mut |builder| {
            planner.constants.take();
            let (mut arguments, mut targets) = (Vec::new(), Vec::new());
            for (at, spec) in inputs.iter().enumerate() {
                arguments.push(builder.input(at, lengths(&spec.shape, sizes)?, spec.dtype)?);
            }
            for (at, (shape, dtype)) in sized.iter().enumerate() {
                targets.push(Some(builder.output(at, shape.clone(), *dtype)?));
            }
            let results = steps(&planner, builder, arguments, &targets)?;
            fill_targets(builder, &results, &targets)
        })?);
        let own = Rc::clone(&plan);
        let routine = Routine::Host(Rc::new(move |inputs, outputs| own.run(inputs, outputs)));
        Ok(Self { plan, constants: planner.constants.take(), outputs: sized, routine })
    }

    pub fn run(&self, inputs: &[View]) -> Result<Vec<View>> {
        let mut packed = Vec::with_capacity(inputs.len() + self.constants.len());
        for input in inputs.iter().chain(&self.constants) {
            packed.push(contiguous(input)?);
        }
        runtime::compute(Kernel::Routine(self.routine.clone()), packed, self.outputs.clone())
    }
}

/// Copies each result that is not in its target already.
fn fill_targets(
    builder: &mut Builder,
    results: &[PlanValue],
    targets: &[Option<PlanValue>],
) -> Result<()> {
    for (result, target) in results.iter().zip(targets) {
        if let Some(target) = target.as_ref().filter(|target| !target.shares_buffer(result)) {
            builder.copy(result, target)?;
        }
    }
    Ok(())
}

pub struct Planner<'a> {
    pub sizes: &'a Sizes,
    /// How many inputs the caller gives.
    inputs: usize,
    constants: RefCell<Vec<View>>,
}

impl Planner<'_> {
    /// Memory for values of this spec: that of the target, if there is one.
    pub fn room(
        &self,
        builder: &mut Builder,
        spec: &Spec,
        target: Option<&PlanValue>,
    ) -> Result<PlanValue> {
        let shape = lengths(&spec.shape, self.sizes)?;
        match target {
            Some(target) => Ok(target.as_contiguous(&shape)),
            None => builder.scratch(shape, spec.dtype),
        }
    }

    /// As `program`, on a subgraph's parameters.
    pub fn subgraph(
        &self,
        builder: &mut Builder,
        subgraph: &Subgraph,
        arguments: Vec<PlanValue>,
        targets: &[Option<PlanValue>],
    ) -> Result<Vec<PlanValue>> {
        self.program(
            builder,
            subgraph.program(),
            &|leaf| subgraph.position(leaf),
            arguments,
            targets,
        )
    }

    /// Adds a program's steps, and gives its outputs. Each that has a target is also left there.
    /// `position` finds a leaf among the arguments, to which the steps may write if nothing else
    /// holds them.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn program(
        &self,
        builder: &mut Builder,
        program: &Program,
        position: &dyn Fn(&Node) -> Option<usize>,
        arguments: Vec<PlanValue>,
        targets: &[Option<PlanValue>],
    ) -> Result<Vec<PlanValue>> {
        program.check_sizes(self.sizes)?;
        let mut arguments: Vec<_> = arguments.into_iter().map(Some).collect();
        // For each output of each stage: its uses to come, and its target until it has its values.
        let mut values: Vec<Vec<(usize, Option<PlanValue>)>> =
            program.stages.iter().map(|stage| vec![(0, None); stage.node.outputs.len()]).collect();
        for &(stage, output) in
            program.stages.iter().flat_map(|stage| &stage.inputs).chain(&program.outputs)
        {
            values[stage][output].0 += 1;
        }
        for (&(mut stage, mut output), target) in program.outputs.iter().zip(targets) {
            while let own @ Stage { lambda: None, .. } = &program.stages[stage]
                && own.node.view().is_some_and(|view| view.is_reshape())
            {
                (stage, output) = own.inputs[0];
            }
            values[stage][output].1 = values[stage][output].1.take().or(target.clone());
        }
        let take = |values: &mut [Vec<(usize, Option<PlanValue>)>], slots: &[(usize, usize)]| {
            let mut operands = Vec::new();
            for &(stage, output) in slots {
                let (uses, value) = &mut values[stage][output];
                *uses -= 1;
                let value = if *uses == 0 { value.take() } else { value.clone() };
                operands.push(value.expect("a stage follows those whose outputs it uses"));
            }
            operands
        };
        for (number, stage) in program.stages.iter().enumerate() {
            let inputs = take(&mut values, &stage.inputs);
            let targets: Vec<_> = values[number].iter_mut().map(|value| value.1.take()).collect();
            builder.function = stage.node.function;
            let outputs = match position(&stage.node).and_then(|at| arguments[at].take()) {
                Some(argument) => builder.contiguous(argument).map(|argument| vec![argument]),
                None => self.stage(builder, stage, inputs, &targets),
            };
            let outputs = outputs.map_err(|error| error.in_function(stage.node.function))?;
            for ((uses, value), output) in values[number].iter_mut().zip(outputs) {
                *value = (*uses > 0).then_some(output);
            }
        }
        let results = take(&mut values, &program.outputs);
        fill_targets(builder, &results, targets)?;
        Ok(results)
    }

    #[cfg_attr(not(debug_assertions), track_caller)]
    fn stage(
        &self,
        builder: &mut Builder,
        stage: &Stage,
        mut inputs: Vec<PlanValue>,
        targets: &[Option<PlanValue>],
    ) -> Result<Vec<PlanValue>> {
        let (node, sizes) = (&stage.node, self.sizes);
        if node.check().is_some() {
            return self.check(builder, stage, inputs).map(|()| Vec::new());
        }
        let kernel = match (&stage.lambda, node.primitive()) {
            (Some(lambda), _) => stage.kernel(lambda, sizes)?,
            (None, None) => return self.constant(builder, stage.unbound()?).map(|own| vec![own]),
            (None, Some(primitive)) if let Lowering::View(view) = primitive.lowering() => {
                let (shape, input) = (lengths(&node.outputs[0].shape, sizes)?, inputs.remove(0));
                let (layout, input) = match view.layout(&input.layout, shape.clone(), sizes)? {
                    Some(layout) => (layout, input),
                    None => (Layout::contiguous(shape), builder.contiguous(input)?),
                };
                return Ok(vec![input.with_layout(layout, node.outputs[0].dtype)]);
            }
            (None, Some(primitive)) => match primitive.planned() {
                Planned::Kernel(kernel) => kernel,
                Planned::Nested(nested) => return nested.plan(self, builder, inputs, targets),
                Planned::Update(kernel) => {
                    let output = [builder.exclusive(inputs.remove(0))?];
                    return builder.kernel(kernel, &inputs, &output).map(|()| output.into());
                }
                Planned::Eager => {
                    let primitive = primitive.shared();
                    Kernel::Routine(Routine::Host(Rc::new(move |inputs, outputs| {
                        run_in_memory(&*primitive, inputs, outputs, 0, 0)
                    })))
                }
            },
        };
        if let Kernel::Map(lambda) = &kernel
            && let Some(same) =
                builder.unchanged(lambda, &inputs, &lengths(&node.outputs[0].shape, sizes)?)
        {
            return Ok(vec![same]);
        }
        let mut outputs = Vec::new();
        for (spec, target) in node.outputs.iter().zip(targets) {
            outputs.push(self.room(builder, spec, target.as_ref())?);
        }
        builder.kernel(kernel, &inputs, &outputs)?;
        Ok(outputs)
    }

    fn constant(&self, builder: &mut Builder, view: View) -> Result<PlanValue> {
        let mut constants = self.constants.borrow_mut();
        let operand =
            builder.input(self.inputs + constants.len(), view.layout.shape.clone(), view.dtype);
        constants.push(view);
        operand
    }

    fn check(
        &self,
        builder: &mut Builder,
        stage: &Stage,
        mut inputs: Vec<PlanValue>,
    ) -> Result<()> {
        let (node, sizes) = (&stage.node, self.sizes);
        let requirement = node.check().expect("it is a check").requirement(sizes)?;
        let (spec, range) = (node.inputs[0].spec(), requirement.range);
        let is_proven = |lambda: &Lambda, shape: &[usize]| {
            let domain = Domain { shape, sizes, input: &|_| None, target: None };
            shape.contains(&0)
                || lambda.bounds(&domain).is_some_and(|bounds| bounds.is_within(range))
        };
        let values = match &stage.lambda {
            Some(lambda) if is_proven(lambda, &lengths(&spec.shape, sizes)?) => return Ok(()),
            Some(lambda) => {
                let values = [self.room(builder, spec, None)?];
                builder.kernel(stage.kernel(lambda, sizes)?, &inputs, &values)?;
                let [values] = values;
                values
            }
            None => inputs.remove(0),
        };
        let function = node.function;
        let error = move |value| (requirement.error)(value, range.high).in_function(function);
        builder.check(&values, range, Box::new(error));
        Ok(())
    }
}

/// Runs a primitive on what a host function is given. That is a stack with `axes` leading axes,
/// and `item` counts through those.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn run_in_memory(
    primitive: &dyn Primitive,
    inputs: &[Input],
    outputs: &mut [Output],
    axes: usize,
    item: usize,
) -> Result<()> {
    let mut views = Vec::new();
    for input in inputs {
        let shape = input.layout.shape[axes..].to_vec();
        let size = shape.iter().product::<usize>() * input.dtype.width();
        let bytes = Bytes::copy_of(&input.elements()[item * size..][..size])?;
        views.push(View::from_bytes(bytes, shape, input.dtype)?);
    }
    let sized = outputs.iter().map(|own| (own.layout.shape[axes..].to_vec(), own.dtype)).collect();
    let call = Eager { inputs: views, outputs: sized, sizes: &[] };
    for (output, result) in outputs.iter_mut().zip(&Context::on_host(|| primitive.eager(call))?) {
        let values =
            Array::new(Spec::of(result), Backing::Stored(result.clone()), false).read_now()?;
        let size = values.bytes().len();
        output.elements_mut()[item * size..][..size].copy_from_slice(values.bytes());
    }
    Ok(())
}
