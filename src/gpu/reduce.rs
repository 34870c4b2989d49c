//! The `Reduce` kernel: each pass shrinks the reduced length by a factor of up to 4096, or
//! more where that still keeps the device busy.

use super::lambda::Position;
use super::plan::WORKGROUP_SIZE;
use super::shader::{Bind, Port, Shader};
use super::{Plan, SlotView, lambda};
use crate::dtype::Element;
use crate::include_wgsl;
use crate::kernel::{Lambda, Reduction};
use crate::layout::{Layout, Space};

/// One invocation combines up to this many values, or more in a large reduction.
const FAN_IN: usize = 32;
/// A team that reduces down columns leaves this many lanes to read along each row.
const ROW_LANES: usize = 16;
const BODY: &str = include_wgsl!("shaders/reduce.wgsl");

pub fn reduce(plan: &Plan, reduction: &Reduction, inputs: &[SlotView], output: &SlotView) {
    let (dtype, pass) = (output.dtype, Pass::new(plan, reduction, inputs));
    let (shape, axis) = match pass.along_rows {
        true => (vec![pass.results, pass.parts], 1),
        false => (vec![pass.parts, pass.results], 0),
    };
    let layout = Layout::contiguous(shape.clone());
    let rest = Reduction {
        lambda: Lambda::conversion(dtype, dtype),
        shape,
        axes: vec![axis],
        ..*reduction
    };
    let workgroups = layout.size().div_ceil(WORKGROUP_SIZE / pass.team);
    if pass.parts > 1 {
        let buffer = plan.allocate(layout.size(), dtype.width());
        let partial = buffer.view(&layout, dtype);
        pass.shader(plan, partial.port()).run_workgroups(plan, workgroups, BODY);
        return reduce(plan, &rest, &[partial], output);
    }
    pass.shader(plan, output.port()).run_workgroups(plan, workgroups, BODY);
    if reduction.lambda.is_general {
        // A program compiles nothing more when it next runs on larger sizes.
        let partial = [output.memory.view(&layout, dtype)];
        plan.shader(Pass::new(plan, &rest, &partial).source(plan, output.port()));
    }
}

pub struct Pass<'a> {
    reduction: &'a Reduction,
    inputs: &'a [SlotView<'a>],
    space: Space,
    /// How many of its axes, which come first, are reduced.
    reduced: usize,
    results: usize,
    /// The values that are left of each result afterwards.
    parts: usize,
    /// The lanes that share one of those values, a power of two.
    team: usize,
    along_rows: bool,
}

impl<'a> Pass<'a> {
    pub fn new(plan: &Plan, reduction: &'a Reduction, inputs: &'a [SlotView<'a>]) -> Self {
        let (space, reduced) = reduction.space(inputs);
        let results: usize = space.shape[reduced..].iter().product();
        // Neighbouring invocations read neighbouring elements, whichever axis is the dense one.
        let along_rows = match reduction.lambda.is_general {
            true => reduction.axes.last().is_some_and(|last| last + 1 == reduction.shape.len()),
            false => space.walks.iter().any(|walk| walk.strides[reduced - 1].abs() == 1),
        };
        let lanes = (space.size() / results).div_ceil(plan.limits.run(space.size(), FAN_IN));
        let side_by_side = if along_rows { 1 } else { results.min(ROW_LANES).next_power_of_two() };
        let team = lanes.min(WORKGROUP_SIZE / side_by_side).next_power_of_two();
        let parts = lanes.div_ceil(team);
        Self { reduction, inputs, space, reduced, results, parts, team, along_rows }
    }

    fn shader(&self, plan: &Plan, output: Port) -> Shader {
        let (length, initial) = (self.space.size() / self.results, self.reduction.initial);
        let (lambda, position) = (&self.reduction.lambda, Position::Split(self.reduced));
        let mut shader = lambda::declare(plan, lambda, self.inputs, &self.space, position);
        shader
            .steps(length.div_ceil(self.parts * self.team))
            .write("output", output)
            .binary("combine", self.reduction.combine())
            .constant("initial", initial.unwrap_or(Element::zero(output.dtype)))
            .parameter("has_initial", (self.parts == 1 && initial.is_some()).into())
            .parameter("along_rows", self.along_rows.into())
            .parameter("results", self.results)
            .parameter("parts", self.parts)
            .parameter("team", self.team)
            .parameter("length", length);
        shader
    }

    pub fn source(&self, plan: &Plan, output: Port) -> String {
        self.shader(plan, output).workgroup_source(BODY)
    }
}
