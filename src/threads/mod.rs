//! Cuts large kernels into shares, for the calling thread and its workers.
//!
//! A share is a kernel of the same kind, over a range of one axis. A row's bits do not depend on the
//! rows beside it, so the pool cuts where it likes. The exception is a reduction, whose tree follows
//! its shape: that is cut at the same places on any number of threads, one included.

mod job;
mod share;

pub use job::{Job, POOL};
pub use share::Share;

use crate::cpu::{self, Input, Output, regions};
use crate::error::Result;
use crate::kernel::{Expr, Kernel, Lambda, MemoryView, Routine};

/// The least estimate, in nanoseconds, that is worth waking a worker for.
const SHORTEST_ROUTINE: f64 = 4e5;
/// A lambda's estimate is the more generous. A share of a reduction is at least this long.
const SHORTEST_LAMBDA: f64 = 1e6;
/// From these sizes on, a share runs the same loops as the whole.
const FEWEST_ELEMENTS: usize = 1 << 14;
const FEWEST_ROWS: usize = 32;
const FEWEST_COLUMNS: usize = 8;

pub fn divide(kernel: &Kernel, inputs: &[Input], outputs: &mut [Output]) -> Option<Result<()>> {
    match kernel {
        _ if POOL.get().is_none() => None,
        Kernel::Map(lambda) => map(lambda, inputs, &mut outputs[0]),
        Kernel::Routine(routine) => batch(routine, inputs, outputs),
        _ => None,
    }
}

/// The time that a lambda takes over a shape, if that is long and not mostly spent on memory.
fn estimate(lambda: &Lambda, shape: &[usize]) -> Option<f64> {
    let size = shape.iter().fold(1.0, |size, &length| size * length as f64);
    let (nodes, time) = (lambda.nodes(), lambda.cost_of_element() * size);
    let has_arithmetic = nodes.iter().any(|(node, _)| matches!(node, Expr::Apply { .. }));
    (has_arithmetic && time >= SHORTEST_LAMBDA).then_some(time)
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
    let mut job = Job::new(axis, shape[axis], FEWEST_ELEMENTS.div_ceil(inner), estimate);
    let kernel = Kernel::Map(job.read_for(lambda, inputs, shape)?);
    job.write(output, layout.clone(), true);
    job.run(kernel)
}

/// Cuts a routine between the items of its batch, or a product between its rows.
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
    let mut job = Job::new(axis, shape[axis], grain, estimate);
    for (number, input) in inputs.iter().enumerate() {
        // Every row needs all of the right matrix.
        job.read(input, input.layout.clone(), !(is_product && number == 1 && axis + 2 == rank));
    }
    for output in outputs {
        job.write(output, output.layout.clone(), true);
    }
    job.run(Kernel::Routine(routine.clone()))
}
