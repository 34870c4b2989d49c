//! The `Pad` kernel: copies the array into the middle, and fills the borders axis by axis.

use super::copy::{SHORTEST_ROW, copy_view, pattern, repeat};
use super::{Input, Output, by_width};
use crate::kernel::{Pad, PadMode};
use crate::layout::{Layout, Walk};
use crate::typed::cast_slice_mut;
use bytemuck::Pod;

/// The array goes in bands of about this size, whose borders are filled while they are in cache.
const BAND_BYTES: usize = 128 << 10;

#[cfg_attr(not(debug_assertions), track_caller)]
pub fn pad(pad: &Pad, inputs: &[Input], output: &mut Output) {
    let (array, padded, width) = (&inputs[0], output.layout, output.dtype.width());
    let shape = &array.layout.shape;
    let corner =
        pad.before.iter().zip(&padded.strides).map(|(&before, &stride)| before * stride as usize);
    let corner: usize = corner.sum();
    // One band of the array, and its place in the output.
    let mut band = array.layout.clone();
    let mut middle = Layout { shape: shape.clone(), ..padded.clone() };
    let fill = |axis: usize, memory: &mut [u8]| {
        let (before, length, slab) = (pad.before[axis], shape[axis], padded.strides[axis] as usize);
        let borders = Borders {
            mode: pad.mode,
            before,
            length,
            after: padded.shape[axis] - before - length,
            slab,
        };
        match pad.mode {
            PadMode::Constant => fill_borders(&borders, &inputs[1], axis, memory),
            _ => by_width!(width, copy_borders(&borders, memory)),
        }
    };
    let (memory, slab_bytes) = (output.elements_mut::<u8>(), padded.strides[0] as usize * width);
    // The last axis decides the corners of constants. Copies give the same corners in any order.
    if pad.mode == PadMode::Constant {
        fill(0, memory);
    }
    let rows = (BAND_BYTES / slab_bytes).max(1);
    for start in (0..padded.shape[0]).step_by(rows) {
        let end = padded.shape[0].min(start + rows);
        let [first, last] = [start, end].map(|row| row.saturating_sub(pad.before[0]).min(shape[0]));
        (band.shape[0], middle.shape[0]) = (last - first, last - first);
        band.offset =
            array.layout.offset.wrapping_add_signed(band.strides[0].wrapping_mul(first as isize));
        middle.offset = corner + first * padded.strides[0] as usize;
        copy_view(&Input { layout: &band, ..*array }, memory, &middle);
        (1..shape.len())
            .for_each(|axis| fill(axis, &mut memory[start * slab_bytes..end * slab_bytes]));
    }
    if pad.mode != PadMode::Constant {
        fill(0, memory);
    }
}

/// One axis of the output, whose positions are slabs of `slab` contiguous elements.
struct Borders {
    mode: PadMode,
    before: usize,
    length: usize,
    after: usize,
    slab: usize,
}

fn fill_borders(borders: &Borders, constants: &Input, axis: usize, memory: &mut [u8]) {
    let (walk, width) = (Walk::over(constants.layout, 0, 2), constants.dtype.width());
    let [first, last] = [0, 1].map(|side| {
        pattern(&constants.memory[walk.address(&[axis, side]) as usize * width..], width)
    });
    let (&Borders { before, length, after, .. }, slab) = (borders, borders.slab * width);
    for line in memory.chunks_exact_mut((before + length + after) * slab) {
        repeat(&mut line[..before * slab], first);
        repeat(&mut line[(before + length) * slab..], last);
    }
}

fn copy_borders<T: Pod>(borders: &Borders, memory: &mut [u8]) {
    let &Borders { mode, before, length, after, slab } = borders;
    let period = match mode {
        PadMode::Constant | PadMode::Edge => 1,
        PadMode::Reflect => (2 * length - 2).max(1),
        PadMode::Symmetric => 2 * length,
        PadMode::Wrap => length,
    };
    // How far inwards lies the source of the slab `depth` places beyond the edge. Past one
    // mirror image, that is a slab that has just been filled.
    let reach = |depth: usize| match mode {
        PadMode::Reflect if depth < length => 2 * depth,
        PadMode::Symmetric if depth <= length => 2 * depth - 1,
        _ => period,
    };
    for line in cast_slice_mut::<u8, T>(memory).chunks_exact_mut((before + length + after) * slab) {
        let mut copy = |to: usize, from: usize| {
            if slab >= SHORTEST_ROW {
                line.copy_within(from * slab..(from + 1) * slab, to * slab);
            } else {
                (0..slab).for_each(|k| line[to * slab + k] = line[from * slab + k]);
            }
        };
        for depth in 1..=before {
            copy(before - depth, before - depth + reach(depth));
        }
        for depth in 1..=after {
            let to = before + length - 1 + depth;
            copy(to, to - reach(depth));
        }
    }
}
