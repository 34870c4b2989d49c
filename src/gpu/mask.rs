//! Routines driven by a boolean mask. A prefix sum gives each true element its number.

use super::scan::scan;
use super::shader::{Bind, Scratch, Shader};
use super::{Plan, SlotView, lambda};
use crate::dtype::DType;
use crate::scalar::Op;

/// For each element, how many are true up to and including it.
fn running_counts(plan: &Plan, mask: &SlotView) -> Scratch {
    let counts = Scratch::new(plan, mask.layout.size(), DType::Uint32);
    scan(plan, Op::Add, mask.port(), counts.port(), [1, mask.layout.size(), 1]);
    counts
}

pub fn nonzero(plan: &Plan, mask: &SlotView, output: &SlotView) {
    let (counts, mut shader) = (running_counts(plan, mask), Shader::default());
    let coordinates = lambda::coordinates(&mut shader, &mask.layout.shape);
    let store = |axis| format!("  set_output({axis}u * p.count + slot, vec2(c{axis}, 0u));\n");
    let stores: String = (0..mask.layout.shape.len()).map(store).collect();
    let body = format!(
        "fn invoke(i: u32) {{\n  let slot = counts(i) - 1u;\n  \
         if mask(i) == 0u || slot >= p.count {{ return; }}\n{coordinates}{stores}}}"
    );
    shader
        .read("mask", mask.port())
        .read("counts", counts.port())
        .write("output", output.port())
        .parameter("count", output.layout.shape[1])
        .run(plan, mask.layout.size(), &body);
}

pub fn place(plan: &Plan, inputs: &[SlotView], output: &SlotView) {
    let counts = running_counts(plan, &inputs[0]);
    let body = "fn invoke(i: u32) {\n  \
        set_output(i, select(old(i), values((counts(i) - 1u) % p.cycle), mask(i) != 0u));\n}";
    Shader::default()
        .read("mask", inputs[0].port())
        .read("values", inputs[1].port())
        .read("old", inputs[2].port())
        .read("counts", counts.port())
        .write("output", output.port())
        .parameter("cycle", inputs[1].layout.size())
        .run(plan, output.layout.size(), body);
}
