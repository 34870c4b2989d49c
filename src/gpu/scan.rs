//! Inclusive prefix scans: total each chunk, scan the totals, then scan within the chunks.

use super::Plan;
use super::plan::WORKGROUP_SIZE;
use super::shader::{Port, Scratch, Shader};
use crate::include_wgsl;
use crate::scalar::{Op, Signature};

/// The elements of a chunk, or more in a large scan.
const CHUNK: usize = 64;
/// The part of each chunk that workgroup memory holds at a time.
const SLAB_BYTES: usize = 64;

/// Scans the middle axis of `[outer, length, inner]` elements, cast to the dtype of `to`.
pub fn scan(plan: &Plan, op: Op, from: Port, to: Port, [outer, length, inner]: [usize; 3]) {
    let chunk = plan.limits.run(outer * length * inner, CHUNK);
    let chunks = length.div_ceil(chunk);
    let count = outer * chunks * inner;
    let slab = SLAB_BYTES / to.dtype.width().max(4);
    let pass = |output: Port, carries: Port, totals_only: bool| {
        Shader::default()
            .steps(chunk.min(length))
            .alias("T", to.dtype)
            .read("input", from)
            .read("carries", carries)
            .write("output", output)
            .cast("convert", from.dtype, to.dtype)
            .binary("combine", Signature::exact(op, to.dtype))
            .parameter("totals_only", totals_only.into())
            .declare(format_args!("const SLAB = {slab}u;"))
            .parameter("count", count)
            .parameter("chunk", chunk)
            .parameter("chunks", chunks)
            .parameter("length", length)
            .parameter("inner", inner)
            .run_workgroups(
                plan,
                count.div_ceil(WORKGROUP_SIZE),
                include_wgsl!("shaders/scan.wgsl"),
            );
    };
    let carries = Scratch::new(plan, count, to.dtype);
    if chunks > 1 {
        let totals = Scratch::new(plan, count, to.dtype);
        pass(totals.port(), carries.port(), true);
        scan(plan, op, totals.port(), carries.port(), [outer, chunks, inner]);
    }
    pass(to, carries.port(), false);
}
