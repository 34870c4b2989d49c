//! The `Scatter` kernel. The updates of each address meet in a slot of a hash table, whose size
//! follows their number and not the target's. They arrive there in any order, but take effect in
//! that of their positions, so the outcome does not depend on scheduling.
//!
//! A slot holds a node, which is a position plus one. To replace, it keeps the greatest. To combine,
//! it heads a list of them all. The first round finishes each address that has a short list. If
//! any is left, later rounds list its updates by ever larger blocks of positions, which makes a tree.

use super::map::{copy, map};
use super::plan::WORKGROUP_SIZE;
use super::shader::{Bind, Scratch, Shader};
use super::{Plan, SlotView};
use crate::dtype::DType;
use crate::include_wgsl;
use crate::kernel::{IndexMode, Lambda};
use crate::layout::Layout;
use crate::scalar::{Op, Signature};

/// Up to `1 << FAN_IN_BITS` updates of one element are combined in NumPy's order.
const FAN_IN_BITS: usize = 6;
/// The shift that puts all positions in one block.
const WHOLE: usize = 31;
/// The most slots of one invocation. With many, a later round that has nothing to do costs little.
const CHUNK: usize = 32;
/// Fewer would leave much of a GPU idle.
const FEWEST_INVOCATIONS: usize = 4096;

pub fn scatter(
    plan: &Plan,
    mode: IndexMode,
    combine: Option<Signature>,
    inputs: &[SlotView],
    target: &SlotView,
) {
    let positions = Layout::contiguous(inputs[0].layout.shape.clone());
    let (count, dtype) = (positions.size(), target.dtype);
    let addresses = Scratch::new(plan, count, DType::Int32);
    let lambda = address_lambda(mode, inputs, target.layout);
    map(plan, &lambda, inputs, &addresses.buffer.view(&positions, DType::Int32));

    let packed = (!inputs[0].layout.is_contiguous()).then(|| {
        let buffer = plan.allocate(count, dtype.width());
        copy(plan, &inputs[0], &buffer.view(&positions, dtype));
        buffer
    });
    let values = packed.as_ref().map_or(inputs[0], |buffer| buffer.view(&positions, dtype)).port();
    if combine.is_some_and(|own| own.op == Op::Add) && !dtype.is_inexact() && dtype.width() >= 4 {
        return Shader::default()
            .read("addresses", addresses.port())
            .read("values", values)
            .atomics("output", target.storage())
            .parameter("words", dtype.width() / 4)
            .run(plan, count, include_wgsl!("shaders/scatter_add.wgsl"));
    }

    // Each element of a small target has a slot to itself at first.
    let size = (count + count / 4 + 1).next_power_of_two();
    let elements = target.memory.bytes as usize / dtype.width();
    // The word after the slots says whether the first round left anything. All are cleared by fours.
    let flag = if combine.is_some() { size } else { size.min(elements) };
    let table = Scratch::new(plan, flag / 4 + 1, DType::Complex128);
    let clear = "fn invoke(i: u32) { set_table(i, vec4(0u)); }";
    Shader::default().write("table", table.port()).run(plan, flag / 4 + 1, clear);
    let listed = if combine.is_some() { count } else { 1 };
    let [links, totals] = [DType::Uint32, dtype].map(|own| Scratch::new(plan, listed, own));
    // The first round takes two passes. The second only marks the updates that the first has made.
    for pass in 0usize.. {
        let (round, is_first) = (pass.saturating_sub(1), pass == 0);
        let slots = if round == 0 { size.min(elements) } else { size };
        let shader = || {
            let mut shader = Shader::default();
            shader
                .write("addresses", addresses.port())
                .atomics("table", table.port())
                .declare(format_args!(
                    "const IS_FIRST = {is_first};\nconst IS_DIRECT = {};\nconst COMBINES = {};",
                    is_first && slots == elements,
                    combine.is_some()
                ))
                .parameter("count", count)
                .parameter("slots", slots)
                .parameter("flag", flag)
                .parameter("round", round)
                .parameter(
                    "shift",
                    if round == 0 { WHOLE } else { WHOLE.min(round * FAN_IN_BITS) },
                );
            shader
        };
        if pass != 1 {
            let run = plan.limits.run(count, if is_first { 1 } else { CHUNK });
            let mut shader = shader();
            shader.steps(if is_first { 4 * run } else { 4 }).write("links", links.port());
            run_blocks(plan, &mut shader, count, run, include_wgsl!("shaders/scatter_link.wgsl"));
        }
        let mut shader = shader();
        shader.read("values", values).write("output", target.storage());
        let Some(combine) = combine else {
            let run = plan.limits.run(slots, 1);
            return run_blocks(
                plan,
                shader.steps(run),
                slots,
                run,
                include_wgsl!("shaders/scatter_last.wgsl"),
            );
        };
        let run = slots.div_ceil(FEWEST_INVOCATIONS).min(CHUNK);
        shader
            .steps(
                count.div_ceil(slots / run).min(CHUNK << FAN_IN_BITS)
                    / if is_first { 1 } else { 4 },
            )
            .alias("T", dtype)
            .read("links", links.port())
            .write("totals", totals.port())
            .binary("combine", combine)
            .parameter("fan_in", 1 << FAN_IN_BITS);
        run_blocks(plan, &mut shader, slots, run, include_wgsl!("shaders/scatter_fold.wgsl"));
        if count as u64 <= 1 << (round.max(1) * FAN_IN_BITS) {
            return;
        }
    }
}

/// Gives each workgroup a block of neighbouring items, with `run` of them for each lane.
fn run_blocks(plan: &Plan, shader: &mut Shader, items: usize, run: usize, body: &str) {
    let block = run * WORKGROUP_SIZE;
    shader.parameter("block", block).run_workgroups(plan, items.div_ceil(block), body);
}

/// The address in the target that each position updates.
fn address_lambda(mode: IndexMode, inputs: &[SlotView], target: &Layout) -> Lambda {
    let mut lambda = Lambda::default();
    let positions = mode.positions(&mut lambda, target, inputs);
    let mut terms: Vec<_> = positions.into_iter().zip(target.strides.iter().copied()).collect();
    let strides = target.broadcast_strides(terms.len(), inputs[0].layout.shape.len());
    for (axis, stride) in strides.into_iter().enumerate().filter(|&(_, stride)| stride != 0) {
        terms.push((lambda.coordinate(axis), stride));
    }
    let mut address = lambda.int32(target.offset as i32);
    for (position, stride) in terms {
        let stride = lambda.int32(stride as i32);
        let step = lambda.binary(Op::Multiply, position, stride);
        address = lambda.binary(Op::Add, address, step);
    }
    lambda
}
