//! Runs kernels on WebGPU. No kernel waits on another workgroup or races with one, so results
//! are the same from run to run.

mod buffer;
mod device;
mod extremum;
mod fft;
mod lambda;
mod map;
mod mask;
mod preview;
mod product;
mod readback;
mod reduce;
mod scan;
mod scatter;
mod shader;
mod sort;

pub use buffer::Buffer;
pub use device::{Counters, Gpu, ON_FAILURE};
pub use preview::preview;

use crate::kernel::{self, Kernel, Lambda, Routine, gather_lambda};
use crate::scalar::{Signature, wgsl};
use shader::Bind;
use std::rc::Rc;

pub type BufferView<'a> = kernel::MemoryView<'a, &'a Buffer>;
/// An operand before it has a buffer, with the size of its storage in bytes.
pub type Candidate<'a> = kernel::MemoryView<'a, usize>;

impl Gpu {
    /// Whether there is a shader for this kernel, and its operands fit the device's limits.
    pub fn can_run(&self, kernel: &Kernel, inputs: &[Candidate], outputs: &[Candidate]) -> bool {
        let operands = || inputs.iter().chain(outputs);
        let rank = match kernel {
            Kernel::Reduce(reduction) => reduction.shape.len() + 1,
            _ => operands().map(|operand| operand.layout.shape.len()).max().unwrap_or(0),
        };
        let prints = |lambda: &Lambda| lambda::is_printable(lambda, rank);
        // Routines keep at least a word of scratch for each element of their first input.
        let scratch_fits = || {
            self.can_bind(inputs[0].layout.size() as u64 * inputs[0].dtype.width().max(4) as u64)
        };
        let has_shader = match kernel {
            Kernel::Map(lambda) => prints(lambda),
            Kernel::Reduce(reduction) => {
                // Broadcast or fused values may be far more than their storage. The first pass
                // leaves at most one in 16.
                let values: u64 = reduction.shape.iter().map(|&length| length as u64).product();
                prints(&reduction.lambda)
                    && wgsl::supports(reduction.combine())
                    && self.can_bind(values / 16 * outputs[0].dtype.width() as u64)
            }
            Kernel::Gather(mode) => prints(&gather_lambda(*mode, inputs)),
            Kernel::Pad(pad) => prints(&pad.lambda(inputs)),
            Kernel::Concatenate { .. } => true,
            Kernel::Scatter { combine, .. } => {
                // Casting after every update is not associative, so it cannot use a tree.
                let in_target_dtype = |combine: Signature| {
                    combine == Signature::exact(combine.op, outputs[0].dtype)
                        && wgsl::supports(combine)
                };
                combine.is_none_or(in_target_dtype) && scratch_fits()
            }
            // Its scratch is small, and its inputs may be broadcast far beyond their storage.
            Kernel::Routine(Routine::Matmul | Routine::MatmulUpTo(_)) => true,
            Kernel::Routine(Routine::Fft { .. }) if !fft::fits(self, &inputs[0]) => false,
            Kernel::Routine(routine) => has_shader(routine, inputs) && scratch_fits(),
        };
        let bindings = match kernel {
            Kernel::Concatenate { .. } => 2,
            _ => operands().count(),
        };
        has_shader
            && bindings <= self.max_bindings()
            && operands().all(|operand| self.can_bind(operand.memory as u64))
    }

    /// Records a kernel that [`Self::can_run`]. A failure shows when something is downloaded.
    pub fn run(self: &Rc<Self>, kernel: &Kernel, inputs: &[BufferView], outputs: &[BufferView]) {
        let output = &outputs[0];
        match kernel {
            Kernel::Map(lambda) => map::map(self, lambda, inputs, output),
            Kernel::Reduce(reduction) => reduce::reduce(self, reduction, inputs, output),
            Kernel::Gather(mode) => map::map(self, &gather_lambda(*mode, inputs), inputs, output),
            Kernel::Pad(pad) => map::map(self, &pad.lambda(inputs), inputs, output),
            Kernel::Concatenate { axis } => map::concatenate(self, *axis, inputs, output),
            Kernel::Scatter { mode, combine } => {
                scatter::scatter(self, *mode, *combine, inputs, output);
            }
            Kernel::Routine(routine) => run_routine(self, routine, inputs, outputs),
        }
    }
}

fn has_shader(routine: &Routine, inputs: &[Candidate]) -> bool {
    match routine {
        Routine::Nonzero | Routine::Place => true,
        Routine::Sort | Routine::Argsort | Routine::SearchSorted { .. } => true,
        Routine::Scan(op) => wgsl::supports(Signature::exact(*op, inputs[0].dtype)),
        Routine::ArgExtremum(_) => true,
        Routine::Matmul | Routine::MatmulUpTo(_) | Routine::Convolve => true,
        Routine::Fft { .. } => inputs[0].dtype == crate::dtype::DType::Complex64,
        Routine::Factor(_) | Routine::Lu | Routine::TriangularSolve(_) | Routine::Host(_) => false,
    }
}

fn run_routine(gpu: &Rc<Gpu>, routine: &Routine, inputs: &[BufferView], outputs: &[BufferView]) {
    match routine {
        Routine::Nonzero => mask::nonzero(gpu, &inputs[0], &outputs[0]),
        Routine::Place => mask::place(gpu, inputs, &outputs[0]),
        Routine::Sort => sort::sort(gpu, &inputs[0], &outputs[0], false),
        Routine::Argsort => sort::sort(gpu, &inputs[0], &outputs[0], true),
        Routine::SearchSorted { after_ties } => {
            sort::search_sorted(gpu, inputs, &outputs[0], *after_ties);
        }
        Routine::Scan(op) => {
            let shape = [0, 1, 2].map(|axis| inputs[0].layout.shape[axis]);
            scan::scan(gpu, *op, inputs[0].port(), outputs[0].port(), shape);
        }
        Routine::ArgExtremum(op) => extremum::arg_extremum(gpu, *op, &inputs[0], &outputs[0]),
        Routine::Matmul => product::matmul(gpu, inputs, &outputs[0], [0; 3]),
        Routine::MatmulUpTo(most) => product::matmul(gpu, inputs, &outputs[0], *most),
        Routine::Convolve => product::convolve(gpu, inputs, &outputs[0]),
        Routine::Fft { inverse } => fft::fft(gpu, *inverse, &inputs[0], &outputs[0]),
        _ => gpu.fail("a routine without a shader was sent to the GPU".into()),
    }
}
