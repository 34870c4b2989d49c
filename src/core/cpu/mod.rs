//! Runs kernels on host memory.

mod addresses;
pub mod assembler;
mod bounds;
mod bytes;
pub mod cells;
mod checksum;
mod components;
mod copy;
mod extremum;
mod factor;
mod fft;
pub mod formula;
mod gather;
pub mod headroom;
mod interpolation;
mod map;
mod mask;
mod medians;
mod ordering;
mod pad;
mod product;
pub mod random;
mod range;
mod recurrence;
mod reduce;
pub mod regions;
mod rows;
mod scan;
mod scatter;
mod search;
mod select;
pub mod sharing;
mod sort;
mod sparse;
#[cfg(test)]
mod tests;
mod tile;
mod values;
pub mod walk;

pub use bytes::Bytes;
pub use checksum::crc32;
pub use components::label_components;
pub use copy::{copy_view, fill};
pub use factor::{banded_solve, triangular_sqrt};
pub use fft::real_fft;
pub use interpolation::interpolate;
pub use medians::find_medians;
pub use product::{Block, FUSED_TILES, LARGEST_SIDE, Matrices, TileShape, matrix_product};
pub use range::{bounds, first_outside, run_bounds};
pub use recurrence::filter_recursively;
pub use rows::reduce_row;
pub use search::find_members;
pub use sparse::sparse_product;
pub use tile::LARGE_TILE;

use crate::error::Result;
use crate::kernel::{Kernel, MemoryView, Routine};
use crate::typed::{cast_slice, cast_slice_mut};
use bytemuck::Pod;
use std::ops::Range;

/// `memory` is the whole storage, aligned for any dtype.
pub type Input<'a> = MemoryView<'a, &'a [u8]>;
pub type Output<'a> = MemoryView<'a, &'a mut [u8]>;

impl<Memory> MemoryView<'_, Memory> {
    #[inline(never)]
    fn contiguous_range(&self) -> Range<usize> {
        let (start, width) = (self.layout.offset, self.dtype.width());
        start * width..(start + self.layout.size()) * width
    }
}

impl<'a> Input<'a> {
    /// The contents of a contiguous input.
    #[inline(never)]
    pub fn elements<T: Pod>(&self) -> &'a [T] {
        cast_slice(&self.memory[self.contiguous_range()])
    }
}

impl Output<'_> {
    /// The contents of a contiguous output.
    #[inline(never)]
    pub fn elements_mut<T: Pod>(&mut self) -> &mut [T] {
        let range = self.contiguous_range();
        cast_slice_mut(&mut self.memory[range])
    }
}

/// Calls a function that is generic over a plain type of the given width in bytes.
macro_rules! by_width {
    ($width:expr, $function:ident($($argument:expr),* $(,)?)) => {
        match $width {
            1 => $function::<u8>($($argument),*),
            2 => $function::<u16>($($argument),*),
            4 => $function::<u32>($($argument),*),
            8 => $function::<u64>($($argument),*),
            _ => $function::<[u64; 2]>($($argument),*),
        }
    };
}
pub(crate) use by_width;

/// A kernel that works in place leaves its output untouched when it fails.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn run(kernel: &Kernel, inputs: &[Input], outputs: &mut [Output]) -> Result<()> {
    if let Some(done) = sharing::offer(kernel, inputs, outputs) {
        return done;
    }
    match kernel {
        Kernel::Map(lambda) => map::map(lambda, inputs, &mut outputs[0]),
        Kernel::Reduce(reduction) => reduce::reduce(reduction, inputs, &mut outputs[0]),
        Kernel::Gather(mode) => gather::gather(*mode, inputs, &mut outputs[0]),
        Kernel::Scatter { mode, combine } => {
            scatter::scatter(*mode, *combine, inputs, &mut outputs[0])
        }
        Kernel::Pad(pad) => {
            pad::pad(pad, inputs, &mut outputs[0]);
            Ok(())
        }
        Kernel::Concatenate { axis } => {
            copy::concatenate(*axis, inputs, &mut outputs[0]);
            Ok(())
        }
        Kernel::Routine(routine) => run_routine(routine, inputs, outputs),
    }
}

#[cfg_attr(not(debug_assertions), track_caller)]
fn run_routine(routine: &Routine, inputs: &[Input], outputs: &mut [Output]) -> Result<()> {
    match routine {
        Routine::Nonzero => mask::nonzero(&inputs[0], &mut outputs[0]),
        Routine::Place => mask::place(inputs, &mut outputs[0]),
        Routine::Sort => sort::sort(&inputs[0], &mut outputs[0], false)?,
        Routine::Argsort => sort::sort(&inputs[0], &mut outputs[0], true)?,
        Routine::OrderStatistics => select::order_statistics(inputs, &mut outputs[0])?,
        Routine::SearchSorted { after_ties } => {
            search::search_sorted(inputs, outputs[0].elements_mut(), *after_ties)?;
        }
        Routine::Scan(op) => scan::scan(*op, &inputs[0], &mut outputs[0]),
        Routine::ArgExtremum(op) => extremum::arg_extremum(*op, &inputs[0], &mut outputs[0])?,
        Routine::Matmul | Routine::MatmulUpTo(_) => product::matmul(inputs, &mut outputs[0])?,
        Routine::Correlate(spacings) => product::correlate(spacings, inputs, &mut outputs[0])?,
        Routine::Fft { inverse } => fft::fft(*inverse, &inputs[0], &mut outputs[0])?,
        Routine::Factor(kind) => factor::factor(*kind, inputs, outputs)?,
        Routine::Lu => factor::lu(&inputs[0], outputs)?,
        Routine::Determinant if outputs.len() == 1 => factor::determinants(inputs, outputs),
        Routine::Determinant => factor::log_determinants(inputs, outputs),
        Routine::TriangularSolve(triangle) => {
            factor::triangular_solve(*triangle, inputs, &mut outputs[0])?;
        }
        Routine::Host(function) => function(inputs, outputs)?,
    }
    Ok(())
}
