//! Running a loop: on the CPU as one plan, and otherwise a step at a time.

use super::super::host::stored;
use super::{Loop, Trips};
use crate::array::flow::among;
use crate::array::writing::{Update, write};
use crate::dtype::Element;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::{arrays, traced};
use crate::graph::{Eager, Nested, Planner, Prepared, Subgraph};
use crate::kernel::{Kernel, Lambda};
use crate::layout::{Dim, Layout, Sizes};
use crate::plan::{self, Builder, PlanValue, Rows};
use crate::runtime::{self, Context, View, is_host_work};
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

type SizedPlan = (Vec<(Dim, i64)>, Rc<Prepared>);

/// What is worked out once for a loop, when it is first needed.
#[derive(Default)]
pub struct Preparations {
    /// The plan for the sizes of the last run.
    plan: RefCell<Option<SizedPlan>>,
    /// For each input of a `While` loop, whether its predicate depends on it.
    steering: OnceCell<Vec<bool>>,
}

impl Loop {
    pub(super) fn run(&self, call: Eager) -> Result<Vec<View>> {
        // The CPU can wait for a predicate on the GPU, and then runs the whole loop.
        let needs_cpu = self.trips == Trips::While && !self.can_steer(&call.inputs);
        if needs_cpu || is_host_work(&call.inputs, 0.0) {
            let prepared = self.prepared(call.sizes)?;
            if needs_cpu || is_host_work(&call.inputs, prepared.plan.greatest_cost) {
                return prepared.run(&call.inputs);
            }
        }
        match self.trips {
            Trips::Counted { count, is_reversed } => {
                self.run_counted(count.value(call.sizes)?, is_reversed, call)
            }
            Trips::While => self.run_steered(call),
        }
    }

    fn prepared(&self, sizes: &Sizes) -> Result<Rc<Prepared>> {
        if let Some((_, known)) = self.prepared.plan.borrow().as_ref().filter(|own| own.0 == sizes)
        {
            return Ok(Rc::clone(known));
        }
        let (inputs, outputs) = (self.input_specs(), self.output_specs());
        let (inputs, outputs) = (Vec::from_iter(&inputs), Vec::from_iter(&outputs));
        let new = Rc::new(Prepared::new(
            &inputs,
            &outputs,
            sizes,
            &|planner, builder, inputs, targets| self.plan(planner, builder, inputs, targets),
        )?);
        self.prepared.plan.replace(Some((sizes.to_vec(), Rc::clone(&new))));
        Ok(new)
    }

    #[cfg_attr(not(debug_assertions), track_caller)]
    fn run_counted(&self, count: i64, is_reversed: bool, call: Eager) -> Result<Vec<View>> {
        let (mut arguments, mut stacks) = (call.inputs.clone(), Vec::new());
        let pin = runtime::common_pin(call.inputs.iter().map(View::pin))?;
        for (shape, dtype) in &call.outputs[self.carries..] {
            let mut zero = Lambda::default();
            zero.constant(Element::zero(*dtype));
            let stack =
                runtime::compute(Kernel::Map(zero), Vec::new(), vec![(shape.clone(), *dtype)])?
                    .remove(0);
            stacks.push(pin.map_or(Ok(stack.clone()), |pin| runtime::to_device(&stack, pin))?);
        }
        for trip in 0..count {
            let position = if is_reversed { count - 1 - trip } else { trip } as usize;
            for (k, input) in call.inputs.iter().enumerate().filter(|&(k, _)| self.is_row(k)) {
                arguments[k] = row(input, position);
            }
            let mut results = self.body.run(&arguments, call.sizes)?;
            for (value, stack) in results.split_off(self.carries).into_iter().zip(&stacks) {
                write(Update::Assign, vec![value], &row(stack, position))?;
            }
            arguments.iter_mut().zip(results).for_each(|(carry, next)| *carry = next);
        }
        arguments.truncate(self.carries);
        arguments.iter().chain(&stacks).map(runtime::snapshot).try_vec()
    }

    fn steering(&self) -> &[bool] {
        self.prepared.steering.get_or_init(|| {
            let (parameters, results) = (self.body.parameters(), self.body.results());
            let mut steers = vec![false; parameters.len()];
            let mut pending = vec![0];
            steers[0] = true;
            while let Some(carry) = pending.pop() {
                let used =
                    Subgraph::used(&results[carry..=carry], parameters[0].node.id, parameters);
                for (k, is_used) in used.into_iter().enumerate() {
                    if is_used && !std::mem::replace(&mut steers[k], true) && k < self.carries {
                        pending.push(k);
                    }
                }
            }
            steers
        })
    }

    /// Whether the predicate depends only on numbers on the host, as a counter's does, and the loop
    /// has other work.
    fn can_steer(&self, inputs: &[View]) -> bool {
        let is_number = |view: &View| view.layout.shape.is_empty() && view.is_readable_now();
        self.steering()[..self.carries].contains(&false)
            && inputs
                .iter()
                .zip(self.steering())
                .all(|(input, &steers)| !steers || is_number(input))
    }

    /// Computes the predicate on the CPU, and the other carries wherever their kernels are placed.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn run_steered(&self, call: Eager) -> Result<Vec<View>> {
        let (steers, specs) = (self.steering(), self.input_specs());
        let part = |is_steering: bool| {
            Subgraph::trace(&Vec::from_iter(&specs), &mut |arguments| {
                let chosen = Vec::from_iter(steers.iter().map(|&own| own == is_steering));
                Ok(arrays(among(&traced(&self.body.inline(arguments)?)?, &chosen)))
            })
        };
        let (steering, others, mut arguments) = (part(true)?, part(false)?, call.inputs);
        while stored(&arguments[0]).read_now()?.bytes()[0] != 0 {
            let mut results = [
                others.run(&arguments, call.sizes)?.into_iter(),
                Context::on_host(|| steering.run(&arguments, call.sizes))?.into_iter(),
            ];
            for (carry, &steers) in arguments[..self.carries].iter_mut().zip(steers) {
                *carry = results[usize::from(steers)].next().expect("each carry is in one part");
            }
        }
        arguments[..self.carries].iter().map(runtime::snapshot).try_vec()
    }
}

fn row(stack: &View, position: usize) -> View {
    let Layout { shape, strides, offset } = stack.layout.sliced(0, position, 1, 1);
    stack.with_layout(
        Layout { shape: shape[1..].to_vec(), strides: strides[1..].to_vec(), offset },
        stack.dtype,
    )
}

impl Nested for Loop {
    fn plan(
        &self,
        planner: &Planner,
        builder: &mut Builder,
        mut inputs: Vec<PlanValue>,
        targets: &[Option<PlanValue>],
    ) -> Result<Vec<PlanValue>> {
        let (mut others, mut stacks) = (Vec::new(), Vec::new());
        for input in inputs.split_off(self.carries) {
            others.push(builder.contiguous(input)?);
        }
        for (spec, target) in self.output_specs().iter().zip(targets).skip(self.carries) {
            stacks.push(planner.room(builder, spec, target.as_ref())?);
        }
        let trips = match self.trips {
            Trips::Counted { count, is_reversed } => plan::Trips::Counted {
                count: count.value(planner.sizes)?.max(0) as u64,
                is_reversed,
            },
            Trips::While => plan::Trips::While,
        };
        let (read, constants) = others.split_at(self.rows);
        let rows = Rows { read, written: &stacks };
        let mut outputs =
            builder.repeat(trips, inputs, rows, &mut |builder, mut arguments, rows| {
                let (read, written) = rows.split_at(self.rows);
                arguments.extend(read.iter().chain(constants).cloned());
                let mut targets = vec![None; self.carries];
                targets.extend(written.iter().cloned().map(Some));
                let mut results = planner.subgraph(builder, &self.body, arguments, &targets)?;
                results.truncate(self.carries);
                Ok(results)
            })?;
        outputs.append(&mut stacks);
        Ok(outputs)
    }

    fn is_steered_by(&self, input: usize) -> bool {
        self.trips == Trips::While && self.steering()[input]
    }
}
