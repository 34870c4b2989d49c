//! The `ArgExtremum` routine: each pass keeps one of every few candidate positions.

use super::shader::{Bind, Scratch, Shader};
use super::{Plan, SlotView};
use crate::dtype::DType;
use crate::include_wgsl;
use crate::scalar::{Op, Signature};

/// The candidates that one invocation compares.
const FAN_IN: usize = 32;

pub fn arg_extremum(plan: &Plan, op: Op, input: &SlotView, output: &SlotView) {
    let (length, results) = (input.layout.shape[1], output.layout.size());
    let order = if op == Op::Maximum { Op::Greater } else { Op::Less };
    let (mut count, mut candidates) = (length, Scratch::new(plan, 1, DType::Int64));
    loop {
        let parts = count.div_ceil(FAN_IN);
        let winners = (parts > 1).then(|| Scratch::new(plan, results * parts, DType::Int64));
        Shader::default()
            .steps(FAN_IN.min(count))
            .alias("T", input.dtype)
            .read("input", input.port())
            .read("candidates", candidates.port())
            .write("output", winners.as_ref().map_or(output.port(), Scratch::port))
            .binary("exceeds", Signature::exact(order, input.dtype))
            .binary("equals", Signature::exact(Op::Equal, input.dtype))
            .parameter("count", count)
            .parameter("parts", parts)
            .parameter("length", length)
            .parameter("inner", input.layout.shape[2])
            .run(plan, results * parts, include_wgsl!("shaders/extremum.wgsl"));
        let Some(winners) = winners else { return };
        (count, candidates) = (parts, winners);
    }
}
