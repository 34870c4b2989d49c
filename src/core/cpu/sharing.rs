//! Where large kernels are offered to the layer that divides them among threads.

use super::formula::Formula;
use super::walk::{Cursor, Extents, MOST_AXES};
use super::{Input, Output};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::layout::Layout;
use std::cell::Cell;
use std::slice::{from_raw_parts, from_raw_parts_mut};

/// A direct call with fewer elements, or fewer estimated nanoseconds for each, is not worth a kernel.
pub const FEWEST_DIRECT: usize = 1 << 16;
const CHEAPEST_DIRECT: f64 = 4.0;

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

/// Offers the formula of a direct call as a `Map`, unless it overwrites an operand.
///
/// # Safety
/// As for `Formula::run`, with no counter or gather.
#[inline(never)]
pub unsafe fn offer_formula(
    formula: &Formula,
    extents: &Extents,
    cursors: &[Cursor],
) -> Option<Result<()>> {
    let divider = DIVIDER.get().filter(|_| formula.lambda.cost_of_element() >= CHEAPEST_DIRECT)?;
    let (mut layouts, mut spans) = (Vec::new(), Vec::new());
    for cursor in cursors {
        (!cursor.is_aliased).then_some(())?;
        let (reach, width) = (cursor.reach(extents), cursor.dtype.width());
        let mut layout = Layout::contiguous(extents.lengths.to_vec());
        layout.offset = (cursor.first.addr() - reach.start) / width;
        for axis in 0..MOST_AXES {
            let own = MOST_AXES - 1 - axis;
            (layout.shape[axis], layout.strides[axis]) =
                (extents.lengths[own], cursor.steps[own] / width as isize);
        }
        layouts.push(layout);
        spans.push((cursor.first.with_addr(reach.start), reach.len(), cursor.dtype));
    }
    let ((first, size, dtype), layout, mut inputs) = (spans.pop()?, &layouts.pop()?, Vec::new());
    // SAFETY: each span lies within an operand's memory, and none overlaps the output's.
    let output = unsafe {
        for (layout, &(first, size, dtype)) in layouts.iter().zip(&spans) {
            inputs.push(Input { memory: from_raw_parts(first, size), layout, dtype });
        }
        Output { memory: from_raw_parts_mut(first, size), layout, dtype }
    };
    divider(&Kernel::Map(formula.lambda.clone()), &inputs, &mut [output])
}
