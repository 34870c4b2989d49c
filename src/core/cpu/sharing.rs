//! Where large kernels are offered to the layer that divides them among threads.

use super::formula::Formula;
use super::walk::{Cursor, Extents};
use super::{Input, Output};
use crate::error::Result;
use crate::kernel::{Kernel, Lambda};
use std::cell::Cell;

/// A direct call with fewer elements is not worth a kernel.
pub const FEWEST_DIRECT: usize = 1 << 16;

/// Nothing if the work is declined, which it is before anything is written.
type Outcome = Option<Result<()>>;

/// It lies outside this crate, to be built for size.
#[derive(Clone, Copy)]
pub struct Divider {
    pub kernel: fn(&Kernel, &[Input], &mut [Output]) -> Outcome,
    /// The lambda's inputs are cursors, and the last cursor is the output.
    pub formula: unsafe fn(&Lambda, &Extents, &[Cursor]) -> Outcome,
}

thread_local! {
    /// There is none outside wasm, in a worker, or while a share runs.
    pub static DIVIDER: Cell<Option<Divider>> = const { Cell::new(None) };
}

#[inline]
pub(super) fn offer(kernel: &Kernel, inputs: &[Input], outputs: &mut [Output]) -> Outcome {
    let is_large = |memory: Option<usize>| memory.unwrap_or(0) >= 4 << 10;
    // Only a fused reduction can take long with operands that are all small.
    let may_be_long = is_large(outputs.first().map(|it| it.memory.len()))
        || is_large(inputs.first().map(|it| it.memory.len()))
        || matches!(kernel, Kernel::Reduce(reduction) if reduction.lambda.nodes().len() > 2);
    (DIVIDER.get().filter(|_| may_be_long)?.kernel)(kernel, inputs, outputs)
}

/// # Safety
/// As for `Formula::run`, with no counter or gather.
#[inline]
pub unsafe fn offer_formula(formula: &Formula, extents: &Extents, cursors: &[Cursor]) -> Outcome {
    // SAFETY: the caller vouches for the cursors.
    unsafe { (DIVIDER.get()?.formula)(&formula.lambda, extents, cursors) }
}
