//! Runs kernels on WebGPU. No kernel waits on another workgroup, and no result depends on which of
//! them comes first, so results are the same from run to run.
//!
//! A kernel becomes a [`Plan`] of dispatches, which needs no device. The plan then joins the
//! device's stream, where it waits for its pipelines and its memory.

mod buffer;
mod calibration;
mod device;
mod extremum;
mod fallback;
mod fft;
mod lambda;
mod map;
mod mask;
mod matrices;
mod pipeline;
mod plan;
pub mod platform;
mod preview;
mod product;
mod rates;
mod readback;
mod reduce;
mod scan;
mod scatter;
mod shader;
mod sort;
mod stream;
mod submission;

pub use buffer::Buffer;
pub use device::{Counters, Gpu, ON_FAILURE};
pub use plan::Plan;
pub use preview::preview;
pub use rates::{ASSUMED_RATES, Rates};

use crate::kernel::{self, Kernel, Lambda, Routine, gather_lambda};
use crate::scalar::{Signature, wgsl};
use plan::Slot;
use shader::Bind;

/// An operand before it has a buffer, with the size of its storage in bytes.
pub type Candidate<'a> = kernel::MemoryView<'a, usize>;
/// An operand of a kernel that is being planned.
type SlotView<'a> = kernel::MemoryView<'a, &'a Slot>;

fn has_shaders(kernel: &Kernel, inputs: &[Candidate], outputs: &[Candidate]) -> bool {
    let operands = inputs.iter().chain(outputs);
    let rank = match kernel {
        Kernel::Reduce(reduction) => reduction.shape.len() + 1,
        _ => operands.map(|operand| operand.layout.shape.len()).max().unwrap_or(0),
    };
    let prints = |lambda: &Lambda| lambda::is_printable(lambda, rank);
    match kernel {
        Kernel::Map(lambda) => prints(lambda),
        Kernel::Reduce(reduction) => {
            prints(&reduction.lambda) && wgsl::supports(reduction.combine())
        }
        Kernel::Gather(mode) => prints(&gather_lambda(*mode, inputs)),
        Kernel::Pad(pad) => prints(&pad.lambda(inputs)),
        Kernel::Concatenate { .. } => true,
        // Casting after every update is not associative, so it cannot use a tree.
        Kernel::Scatter { combine, .. } => combine.is_none_or(|combine| {
            combine == Signature::exact(combine.op, outputs[0].dtype) && fits_tree(combine)
        }),
        Kernel::Routine(routine) => has_shader(routine, inputs),
    }
}

/// Adds the dispatches of a kernel that `has_shaders`.
fn add_kernel(plan: &Plan, kernel: &Kernel, inputs: &[SlotView], outputs: &[SlotView]) {
    let output = &outputs[0];
    match kernel {
        Kernel::Map(lambda) => map::map(plan, lambda, inputs, output),
        Kernel::Reduce(reduction) => reduce::reduce(plan, reduction, inputs, output),
        Kernel::Gather(mode) => map::map(plan, &gather_lambda(*mode, inputs), inputs, output),
        Kernel::Pad(pad) => map::map(plan, &pad.lambda(inputs), inputs, output),
        Kernel::Concatenate { axis } => map::concatenate(plan, *axis, inputs, output),
        Kernel::Scatter { mode, combine } => {
            scatter::scatter(plan, *mode, *combine, inputs, output);
        }
        Kernel::Routine(routine) => add_routine(plan, routine, inputs, outputs),
    }
}

/// Scans and scatters regroup their terms, so other operations run in order on the CPU.
fn fits_tree(combine: Signature) -> bool {
    combine.op.is_associative() && wgsl::supports(combine)
}

fn has_shader(routine: &Routine, inputs: &[Candidate]) -> bool {
    match routine {
        Routine::Nonzero | Routine::Place | Routine::OrderStatistics => true,
        Routine::Sort | Routine::Argsort | Routine::SearchSorted { .. } => true,
        Routine::Scan(op) => fits_tree(Signature::exact(*op, inputs[0].dtype)),
        Routine::ArgExtremum(_) => true,
        Routine::Matmul | Routine::MatmulUpTo(_) | Routine::Correlate(_) => true,
        Routine::Fft { .. } => true,
        Routine::Factor(_) | Routine::Lu | Routine::Determinant | Routine::TriangularSolve(_) => {
            matrices::has_shader(routine, &inputs[0])
        }
        Routine::Host(_) => false,
    }
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn add_routine(plan: &Plan, routine: &Routine, inputs: &[SlotView], outputs: &[SlotView]) {
    match routine {
        Routine::Nonzero => mask::nonzero(plan, &inputs[0], &outputs[0]),
        Routine::Place => mask::place(plan, inputs, &outputs[0]),
        Routine::Sort => sort::sort(plan, &inputs[0], &outputs[0], false),
        Routine::Argsort => sort::sort(plan, &inputs[0], &outputs[0], true),
        Routine::OrderStatistics => sort::order_statistics(plan, inputs, &outputs[0]),
        Routine::SearchSorted { after_ties } => {
            sort::search_sorted(plan, inputs, &outputs[0], *after_ties);
        }
        Routine::Scan(op) => {
            let shape = [0, 1, 2].map(|axis| inputs[0].layout.shape[axis]);
            scan::scan(plan, *op, inputs[0].port(), outputs[0].port(), shape);
        }
        Routine::ArgExtremum(op) => extremum::arg_extremum(plan, *op, &inputs[0], &outputs[0]),
        Routine::Matmul => product::matmul(plan, inputs, &outputs[0], [0; 3]),
        Routine::MatmulUpTo(most) => product::matmul(plan, inputs, &outputs[0], *most),
        Routine::Correlate(spacings) => product::correlate(plan, spacings, inputs, &outputs[0]),
        Routine::Fft { inverse } => fft::fft(plan, *inverse, &inputs[0], &outputs[0]),
        _ => matrices::matrices(plan, routine, inputs, outputs),
    }
}
