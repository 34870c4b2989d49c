//! A stable merge sort, and binary search. In each pass of the sort, every invocation finds its
//! place on the merge path and produces a few elements.
//!
//! On SwiftShader, a radix pass over 8 bits that ranks in a workgroup costs as much as 15 of these
//! passes. One over 4 bits, with counters for each invocation, costs 1.5 and a scan. So radix could
//! save a third at most on a row of 262,144 32-bit keys, and loses on short rows and on wider keys.

use super::shader::{Bind, Port, Scratch, Shader};
use super::{Plan, SlotView};
use crate::dtype::DType;
use crate::include_wgsl;
use crate::scalar::{Op, Signature};

/// The elements that one invocation produces.
const CHUNK: usize = 16;

struct Sorted {
    keys: Scratch,
    /// The uint32 position in its row that each key came from, if that was asked for.
    order: Scratch,
}

/// Sorts each of `rows` rows of `length` keys, with NaN last.
fn sort_rows(plan: &Plan, keys: Port, rows: usize, length: usize, has_order: bool) -> Sorted {
    let allocate = || Sorted {
        keys: Scratch::new(plan, rows * length, keys.dtype),
        order: Scratch::new(plan, if has_order { rows * length } else { 0 }, DType::Uint32),
    };
    let (mut sorted, mut merged) = (allocate(), allocate());
    let shader = || {
        let mut shader = Shader::default();
        shader.declare(format_args!("const HAS_ORDER = {has_order};")).parameter("length", length);
        shader
    };
    let body = "fn invoke(i: u32) { \
        set_keys(i, input(i)); if HAS_ORDER { set_order(i, i % p.length); } }";
    shader()
        .read("input", keys)
        .write("keys", sorted.keys.port())
        .write("order", sorted.order.port())
        .run(plan, rows * length, body);
    let mut run = 1;
    while run < length {
        let chunk = CHUNK.min(2 * run);
        shader()
            .steps(chunk + run.ilog2() as usize)
            .read("keys", sorted.keys.port())
            .read("order", sorted.order.port())
            .write("merged_keys", merged.keys.port())
            .write("merged_order", merged.order.port())
            .binary("before", Signature::exact(Op::SortsBefore, keys.dtype))
            .parameter("run", run)
            .parameter("chunk", chunk)
            .parameter("chunks", length.div_ceil(chunk))
            .run(plan, rows * length.div_ceil(chunk), include_wgsl!("shaders/merge.wgsl"));
        std::mem::swap(&mut sorted, &mut merged);
        run *= 2;
    }
    sorted
}

/// Fills the output with each row's elements in order or, if `positions`, with their positions.
pub fn sort(plan: &Plan, input: &SlotView, output: &SlotView, positions: bool) {
    let (size, length) = (input.layout.size(), input.layout.shape[input.layout.shape.len() - 1]);
    let sorted = sort_rows(plan, input.port(), size / length, length, positions);
    let result = if positions { sorted.order.port() } else { sorted.keys.port() };
    Shader::default()
        .read("result", result)
        .write("output", output.port())
        .cast("convert", result.dtype, output.dtype)
        .run(plan, size, "fn invoke(i: u32) { set_output(i, convert(result(i))); }");
}

#[cfg_attr(not(debug_assertions), track_caller)]
pub fn order_statistics(plan: &Plan, inputs: &[SlotView], output: &SlotView) {
    let (input, last) = (&inputs[0], output.layout.shape.len() - 1);
    let length = input.layout.shape[last];
    let sorted = sort_rows(plan, input.port(), input.layout.size() / length, length, false);
    let body = "fn invoke(i: u32) { \
        set_output(i, keys(i / p.count * p.length + min(ranks(i), p.length - 1u))); }";
    Shader::default()
        .read("keys", sorted.keys.port())
        .read("ranks", inputs[1].port())
        .write("output", output.port())
        .parameter("length", length)
        .parameter("count", output.layout.shape[last])
        .run(plan, output.layout.size(), body);
}

pub fn search_sorted(plan: &Plan, inputs: &[SlotView], output: &SlotView, after_ties: bool) {
    Shader::default()
        .steps(inputs[0].layout.size().ilog2() as usize + 1)
        .read("table", inputs[0].port())
        .read("values", inputs[1].port())
        .write("output", output.port())
        .binary("before", Signature::exact(Op::SortsBefore, inputs[0].dtype))
        .parameter("length", inputs[0].layout.size())
        .parameter("after_ties", after_ties.into())
        .run(plan, output.layout.size(), include_wgsl!("shaders/search.wgsl"));
}
