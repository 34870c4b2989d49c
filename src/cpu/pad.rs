//! The `Pad` kernel: copies the array into the middle, and fills the borders axis by axis.

use super::copy::{SHORTEST_ROW, copy_view};
use super::{Input, Output, by_width};
use crate::kernel::{Pad, PadMode};
use crate::layout::Walk;
use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// The array goes in bands of about this size, whose borders are filled while they are in cache.
const BAND_BYTES: usize = 128 << 10;

pub fn pad(pad: &Pad, inputs: &[Input], output: &mut Output) {
    let (array, padded, width) = (&inputs[0], output.layout, output.dtype.width());
    let (shape, mut middle) = (&array.layout.shape, padded.clone());
    for (axis, (&before, &length)) in pad.before.iter().zip(shape).enumerate() {
        middle = middle.sliced(axis, before, 1, length);
    }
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
            PadMode::Constant => by_width!(width, fill_borders(&borders, &inputs[1], axis, memory)),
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
        let layout = &array.layout.sliced(0, first, 1, last - first);
        copy_view(&Input { layout, ..*array }, memory, &middle.sliced(0, first, 1, last - first));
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

fn fill_borders<T: Pod>(borders: &Borders, constants: &Input, axis: usize, memory: &mut [u8]) {
    let &Borders { before, length, after, slab, .. } = borders;
    let walk = Walk::over(constants.layout, 0, 2);
    let [first, last] = [0, 1]
        .map(|side| cast_slice::<u8, T>(constants.memory)[walk.address(&[axis, side]) as usize]);
    for line in cast_slice_mut::<u8, T>(memory).chunks_exact_mut((before + length + after) * slab) {
        line[..before * slab].fill(first);
        line[(before + length) * slab..].fill(last);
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
