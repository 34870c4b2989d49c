//! Inclusive prefix scans: total each chunk, scan the totals, then scan within the chunks.

use super::Plan;
use super::plan::WORKGROUP_SIZE;
use super::shader::{Port, Scratch, Shader};
use crate::include_wgsl;
use crate::scalar::{Op, Signature};

/// The elements of a chunk, or more in a large scan.
const CHUNK: usize = 64;
/// The part of each chunk that workgroup memory holds at a time.
const SLAB_BYTES: usize = 32;
/// Fewer elements than this stay in a cache, whatever the order of the reads.
const FEWEST_IN_TILES: usize = 1 << 16;

/// Scans the middle axis of `[outer, length, inner]` elements, cast to the dtype of `to`.
pub fn scan(plan: &Plan, op: Op, from: Port, to: Port, [outer, length, inner]: [usize; 3]) {
    let size = outer * length * inner;
    let chunk = plan.limits.run(size, CHUNK);
    let chunks = length.div_ceil(chunk);
    let count = outer * chunks * inner;
    let slab = SLAB_BYTES / to.dtype.width().max(4);
    let pass = |output: Port, carries: Port, totals_only: bool| {
        let mut shader = Shader::default();
        shader
            .steps(chunk.min(length))
            .alias("T", to.dtype)
            .read("input", from)
            .read("carries", carries)
            .write("output", output)
            .cast("convert", from.dtype, to.dtype)
            .binary("combine", Signature::exact(op, to.dtype))
            .parameter("totals_only", totals_only.into())
            .parameter("chunk", chunk)
            .parameter("chunks", chunks)
            .parameter("length", length)
            .parameter("inner", inner);
        // Along a wide inner axis, neighbouring lanes are neighbours in memory already.
        if size < FEWEST_IN_TILES || inner >= slab {
            return shader.run(plan, count, include_wgsl!("shaders/scan.wgsl"));
        }
        let workgroups = count.div_ceil(WORKGROUP_SIZE);
        // Each element moves into the tile, through the scan, and out again.
        shader
            .steps(3 * chunk)
            .declare(format_args!("const SLAB = {slab}u;"))
            .parameter("count", count)
            .run_workgroups(plan, workgroups, include_wgsl!("shaders/scan_tiles.wgsl"));
    };
    let carries = Scratch::new(plan, count, to.dtype);
    if chunks > 1 {
        let totals = Scratch::new(plan, count, to.dtype);
        pass(totals.port(), carries.port(), true);
        scan(plan, op, totals.port(), carries.port(), [outer, chunks, inner]);
    }
    pass(to, carries.port(), false);
}
