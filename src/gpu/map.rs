//! The `Map` kernel, which also runs gathers, padding and copies.

use super::lambda::Position;
use super::plan::WORKGROUP_SIZE;
use super::shader::{Bind, Shader};
use super::{Plan, SlotView, lambda};
use crate::include_wgsl;
use crate::kernel::Lambda;

/// A kernel for vectors takes longer to compile, which fewer elements than this would not repay.
const FEWEST_IN_FOURS: usize = 1 << 14;
/// With more instructions than this, memory is not what limits a lambda.
const HEAVY: usize = 600;
/// Such a lambda is given at least this many axes, so that it is not compiled again for each rank.
const HEAVY_RANK: usize = 3;

pub fn map(plan: &Plan, lambda: &Lambda, inputs: &[SlotView], output: &SlotView) {
    let is_light = lambda::is_within(lambda, HEAVY);
    if is_light
        && (transpose(plan, lambda, inputs, output).is_some()
            || fours(plan, lambda, inputs, output))
    {
        return;
    }
    let (mut shader, count, body) = shader(plan, lambda, inputs, output);
    shader.run(plan, count, body);
}

/// Runs a lambda in tiles, if its one input is dense down the columns of a large output.
fn transpose(plan: &Plan, lambda: &Lambda, inputs: &[SlotView], output: &SlotView) -> Option<()> {
    // A tile must fit the 16 kB that every device offers, and narrow elements share their words.
    let side = if output.dtype.width() > 8 { 16 } else { 32 };
    if lambda.is_general || inputs.len() != 1 || output.dtype.width() < 4 {
        return None;
    }
    let space = lambda.space(inputs, output.layout);
    let (&[.., rows, columns], &[.., 1, (2..)]) = (&space.shape[..], &space.walks[0].strides[..])
    else {
        return None;
    };
    (rows.min(columns) >= side).then(|| {
        let squares =
            space.size() / (rows * columns) * rows.div_ceil(side) * columns.div_ceil(side);
        lambda::declare(plan, lambda, inputs, &space, Position::Whole)
            .steps(side * side / WORKGROUP_SIZE)
            .write("output", output.storage())
            .declare(format_args!("const SIDE = {side}u;"))
            .parameter("rows", rows)
            .parameter("columns", columns)
            .run_workgroups(plan, squares, include_wgsl!("shaders/transpose.wgsl"));
    })
}

/// Runs a lambda four words at a time, if its output is dense from the start of a vector on.
fn fours(plan: &Plan, lambda: &Lambda, inputs: &[SlotView], output: &SlotView) -> bool {
    let (layout, size) = (output.layout, output.layout.size());
    let fits = output.dtype.width() == 4
        && layout.is_contiguous()
        && layout.offset.is_multiple_of(4)
        && (size >= FEWEST_IN_FOURS || lambda.is_general);
    if fits {
        let rounds = plan.limits.run(size, 4) / 4;
        let workgroups = size.div_ceil(4 * rounds * WORKGROUP_SIZE);
        lambda::declare(plan, lambda, inputs, &lambda.space(inputs, layout), Position::InFours)
            .steps(4 * rounds)
            .fours("output", output, "read_write")
            .parameter("first", layout.offset)
            .parameter("size", size)
            .parameter("rounds", rounds)
            .run_workgroups(plan, workgroups, include_wgsl!("shaders/map_fours.wgsl"));
    }
    fits
}

/// The declarations, the number of invocations and the body.
pub fn shader(
    plan: &Plan,
    lambda: &Lambda,
    inputs: &[SlotView],
    output: &SlotView,
) -> (Shader, usize, &'static str) {
    let layout = output.layout;
    let mut space = lambda.space(inputs, layout);
    while space.rank() < HEAVY_RANK && !lambda.is_general && !lambda::is_within(lambda, HEAVY) {
        space.shape.push(1);
        space.walks.iter_mut().for_each(|walk| walk.strides.push(0));
    }
    let mut shader = lambda::declare(plan, lambda, inputs, &space, Position::Whole);
    let lanes = 4 / output.dtype.width();
    if lanes <= 1 || !layout.is_contiguous() {
        shader.write("output", output.storage());
        return (shader, layout.size(), "fn invoke(i: u32) { set_output(address(i), value(i)); }");
    }
    let (first, end) = (layout.offset, layout.offset + layout.size());
    shader
        .steps(lanes)
        .write_words("output", output.storage())
        .declare(format_args!("const LANES = {lanes}u;"))
        .parameter("first", first)
        .parameter("size", layout.size());
    (shader, end.div_ceil(lanes) - first / lanes, include_wgsl!("shaders/map_words.wgsl"))
}

/// Copies `input`, broadcast and cast.
pub fn copy(plan: &Plan, input: &SlotView, output: &SlotView) {
    if output.layout.size() > 0 {
        map(plan, &Lambda::conversion(input.dtype, output.dtype), &[*input], output);
    }
}

pub fn concatenate(plan: &Plan, axis: usize, inputs: &[SlotView], output: &SlotView) {
    let mut start = 0;
    for input in inputs {
        let length = input.layout.shape[axis];
        let part = output.layout.sliced(axis, start, 1, length);
        copy(plan, input, &SlotView { layout: &part, ..*output });
        start += length;
    }
}
