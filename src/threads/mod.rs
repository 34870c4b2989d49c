//! Cuts large kernels into shares, for the calling thread and its workers.
//!
//! A share is a kernel of the same kind, over a range of one axis. A row's bits do not depend on the
//! rows beside it, so the pool cuts where it likes. The exception is a reduction, whose tree follows
//! its shape: that is cut at the same places on any number of threads, one included.

mod job;
pub mod message;
mod share;

pub use job::{Job, POOL};

use crate::cpu::sharing::Divider;
use crate::cpu::walk::{Cursor, Extents};
use crate::cpu::{self, Bytes, Input, LARGE_TILE, Output, regions};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Expr, Kernel, Lambda, MemoryView, Reduction, Routine};
use crate::layout::Layout;
use crate::scalar::{Loop, Op};
use job::JobBuilder;

/// The least estimate, in nanoseconds, that is worth waking a worker for.
const SHORTEST_ROUTINE: f64 = 4e5;
/// A lambda's estimate is the more generous. A share of a reduction is at least this long.
const SHORTEST_LAMBDA: f64 = 1e6;
/// With less work than this for each element, memory limits a lambda.
const FEWEST_ADDITIONS: usize = 4;
/// From these sizes on, a share of a product runs the same loops as the whole.
const FEWEST_ROWS: usize = 32;
const FEWEST_COLUMNS: usize = 8;
const MOST_FIXED_SHARES: usize = 32;
/// A reduction that has more is not cut along a reduced axis.
const MOST_PARTIAL_RESULTS: usize = 1 << 12;
/// A direct call's formula is estimated at so many nanoseconds for each element, or it is left alone.
const CHEAPEST_FORMULA: f64 = 4.0;

pub const DIVIDE: Divider = Divider { kernel: divide, formula };

fn divide(kernel: &Kernel, inputs: &[Input], outputs: &mut [Output]) -> Option<Result<()>> {
    match kernel {
        Kernel::Reduce(reduction) => reduce(reduction, inputs, &mut outputs[0]),
        _ if POOL.get().is_none() => None,
        Kernel::Map(lambda) => map(lambda, inputs, &mut outputs[0]),
        Kernel::Routine(routine) => batch(routine, inputs, outputs),
        _ => None,
    }
}

/// The time that a lambda takes over a shape, if that is long and not mostly spent on memory.
fn estimate(lambda: &Lambda, shape: &[usize]) -> Option<f64> {
    let size = shape.iter().fold(1.0, |size, &length| size * length as f64);
    let (time, mut additions) = (lambda.cost_of_element() * size, 0);
    for (node, dtype) in lambda.nodes() {
        // A general lambda's int32 arithmetic mostly finds addresses.
        if let Expr::Apply { signature, .. } = node
            && !(lambda.is_general && *dtype == DType::Int32)
        {
            additions += signature.op.cost();
        }
    }
    (additions >= FEWEST_ADDITIONS && time >= SHORTEST_LAMBDA).then_some(time)
}

/// The first axis that has several positions, and how many lie within each of them.
fn outermost(shape: &[usize]) -> Option<(usize, usize)> {
    let axis = shape.iter().position(|&length| length > 1)?;
    Some((axis, shape[axis + 1..].iter().product()))
}

fn map(lambda: &Lambda, inputs: &[Input], output: &mut Output) -> Option<Result<()>> {
    let (layout, shape) = (output.layout, &output.layout.shape);
    let estimate = estimate(lambda, shape)?;
    // Only within a region can a share's operands be told.
    if lambda.is_general {
        return Some(regions::of(lambda, inputs, layout).iter().try_for_each(|part| {
            let own = Output { memory: output.memory, layout: &part.layout, ..*output };
            cpu::run(&Kernel::Map(part.lambda.clone()), &part.inputs(inputs), &mut [own])
        }));
    }
    let (axis, inner) = outermost(shape)?;
    let mut job = JobBuilder::new(axis, shape[axis], LARGE_TILE.div_ceil(inner), estimate);
    let kernel = Kernel::Map(job.read_for(lambda, inputs, shape)?);
    job.write(output, layout.clone(), true);
    job.run(kernel)
}

/// As `map`, for a direct call. It declines one that overwrites an operand.
///
/// # Safety
/// The cursors must be valid throughout the extents, and the last one writable.
unsafe fn formula(lambda: &Lambda, extents: &Extents, cursors: &[Cursor]) -> Option<Result<()>> {
    (POOL.get().is_some() && lambda.cost_of_element() >= CHEAPEST_FORMULA).then_some(())?;
    let mut shape = extents.lengths.to_vec();
    shape.reverse();
    let estimate = estimate(lambda, &shape)?;
    let (axis, inner) = outermost(&shape)?;
    let mut job = JobBuilder::new(axis, shape[axis], LARGE_TILE.div_ceil(inner), estimate);
    for cursor in cursors {
        (!cursor.is_aliased).then_some(())?;
        let (reach, width) = (cursor.reach(extents), cursor.dtype.width());
        let offset = (cursor.first.expose_provenance() - reach.start) / width;
        let mut layout = Layout { offset, ..Layout::contiguous(shape.clone()) };
        for (stride, step) in layout.strides.iter_mut().zip(cursor.steps.iter().rev()) {
            *stride = step / width as isize;
        }
        // The output comes last, so its answer stands.
        job.operands.is_in_place = !layout.is_contiguous();
        job.add([reach.start, reach.len()], layout, cursor.dtype, true);
    }
    job.operands.inputs = cursors.len() - 1;
    job.run(Kernel::Map(lambda.clone()))
}

fn reduce(reduction: &Reduction, inputs: &[Input], output: &mut Output) -> Option<Result<()>> {
    let Reduction { lambda, shape, axes, op, .. } = reduction;
    estimate(lambda, shape)?;
    let [part] = &regions::of(lambda, inputs, &Layout::contiguous(shape.clone()))[..] else {
        return None;
    };
    let (estimate, (axis, inner)) = (estimate(&part.lambda, shape)?, outermost(shape)?);
    let (length, size, dtype) = (shape[axis], output.layout.size(), output.dtype);
    let shares = MOST_FIXED_SHARES.min((estimate / SHORTEST_LAMBDA) as usize).min(length);
    // A total that is cut after 2^k tiles keeps its tree. Other sums of floats would be rounded differently.
    let keeps_bits = size == 1 && inner.is_power_of_two()
        || !dtype.is_inexact()
        || matches!(op, Op::Maximum | Op::Minimum);
    let is_kept = !axes.contains(&axis);
    (shares >= 4 && (is_kept || keeps_bits && size <= MOST_PARTIAL_RESULTS)).then_some(())?;
    let grain = (length / shares).max(LARGE_TILE / inner).next_power_of_two();
    let (mut job, mut kept) = (JobBuilder::new(axis, length, grain, estimate), shape.clone());
    job.cuts.units = length.div_ceil(grain);
    axes.iter().for_each(|&axis| kept[axis] = 1);
    let lambda = job.read_for(&part.lambda, &part.inputs(inputs), shape)?;
    let mut own = Reduction { lambda, shape: shape.clone(), axes: axes.clone(), ..*reduction };
    if is_kept {
        job.write(output, Layout::contiguous(kept), true);
        return job.run(Kernel::Reduce(own));
    }
    // Each share gives a row of partial results.
    let (count, row, layout) = (job.cuts.units, size * dtype.width(), &Layout::contiguous(kept));
    let mut rows = match Bytes::new(count, row) {
        Ok(rows) => rows,
        Err(error) => return Some(Err(error)),
    };
    job.write(&mut Output { memory: &mut rows, layout, dtype }, layout.clone(), false).step =
        size as isize;
    let (lambda, initial) = (Lambda::conversion(dtype, dtype), own.initial.take());
    let last =
        Reduction { lambda, shape: layout.shape.clone(), axes: axes.clone(), op: *op, initial };
    Some(job.run(Kernel::Reduce(own))?.and_then(|()| {
        let (combine, spare) = (Loop::new(last.combine()), &mut output.memory[..row]);
        // Neighbours are joined, and then their results, as a reduction joins its tiles.
        let mut apart = row;
        while apart < count * row {
            for at in (0..count * row - apart).step_by(2 * apart) {
                combine.run(spare, &[&rows[at..][..row], &rows[at + apart..][..row]]);
                rows[at..][..row].copy_from_slice(spare);
            }
            apart *= 2;
        }
        let joined = [Input { memory: &rows, layout, dtype }];
        cpu::run(&Kernel::Reduce(last), &joined, std::slice::from_mut(output))
    }))
}

/// Cuts a routine between the items of its batch, or a product between its rows.
#[cfg_attr(not(debug_assertions), track_caller)]
fn batch(routine: &Routine, inputs: &[Input], outputs: &mut [Output]) -> Option<Result<()>> {
    let first = inputs.first()?.layout;
    let (shape, rank, is_product) = (&first.shape, first.shape.len(), routine.takes_strides());
    let cubic = |factor: f64| factor * first.size() as f64 * (shape[rank - 1] as f64 + 16.0);
    let modelled = || {
        let sized = |layout| MemoryView { memory: 0, layout, dtype: outputs[0].dtype };
        routine.cost(&[sized(first)], &sized(outputs[0].layout))
    };
    let (own_axes, estimate) = match routine {
        // The loops for a few columns run along the rows.
        _ if is_product && outputs[0].layout.shape[rank - 1] >= FEWEST_COLUMNS => (1, modelled()),
        Routine::Sort | Routine::Argsort => (1, modelled()),
        Routine::Fft { .. } => (2, modelled()),
        Routine::Factor(_) => (2, cubic(1.0)),
        Routine::Lu | Routine::TriangularSolve(_) => (2, cubic(0.25)),
        _ => return None,
    };
    (estimate >= SHORTEST_ROUTINE).then_some(())?;
    let (axis, inner) = outermost(&shape[..rank - own_axes])?;
    let grain = if is_product { FEWEST_ROWS.div_ceil(inner) } else { 1 };
    let mut job = JobBuilder::new(axis, shape[axis], grain, estimate);
    for (number, input) in inputs.iter().enumerate() {
        // Every row needs all of the right matrix.
        job.read(input, input.layout.clone(), !(is_product && number == 1 && axis + 2 == rank));
    }
    for output in outputs {
        job.write(output, output.layout.clone(), true);
    }
    job.run(Kernel::Routine(routine.clone()))
}
