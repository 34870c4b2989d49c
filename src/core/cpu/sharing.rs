//! Where large kernels are offered to the layer that divides them among threads.

use super::{Input, Output};
use crate::error::Result;
use crate::kernel::Kernel;
use std::cell::Cell;

/// Runs a kernel, or declines before it has written anything.
pub type Divider = fn(&Kernel, &[Input], &mut [Output]) -> Option<Result<()>>;

thread_local! {
    /// There is none outside wasm, in a worker, or while a share runs.
    pub static DIVIDER: Cell<Option<Divider>> = const { Cell::new(None) };
}

#[inline]
pub(super) fn offer(
    kernel: &Kernel,
    inputs: &[Input],
    outputs: &mut [Output],
) -> Option<Result<()>> {
    let is_large = |memory: Option<usize>| memory.unwrap_or(0) >= 4 << 10;
    // Only a fused reduction can take long with operands that are all small.
    let may_be_long = is_large(outputs.first().map(|it| it.memory.len()))
        || is_large(inputs.first().map(|it| it.memory.len()))
        || matches!(kernel, Kernel::Reduce(reduction) if reduction.lambda.nodes().len() > 2);
    DIVIDER.get().filter(|_| may_be_long)?(kernel, inputs, outputs)
}
