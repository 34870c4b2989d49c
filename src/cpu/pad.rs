//! The `Pad` kernel: copies the array into the middle, then fills the borders axis by axis.

use super::copy::{SHORTEST_ROW, copy_view};
use super::{Input, Output, by_width};
use crate::kernel::{Pad, PadMode};
use crate::layout::Walk;
use bytemuck::{Pod, cast_slice};

pub fn pad(pad: &Pad, inputs: &[Input], output: &mut Output) {
    let (array, padded) = (&inputs[0], output.layout);
    let mut middle = padded.clone();
    for (axis, (&before, &length)) in pad.before.iter().zip(&array.layout.shape).enumerate() {
        middle = middle.sliced(axis, before, 1, length);
    }
    copy_view(array, output.memory, &middle);
    // Each axis fills its borders across the whole array, so the last one decides the corners.
    for (axis, (&before, &length)) in pad.before.iter().zip(&array.layout.shape).enumerate() {
        let after = padded.shape[axis] - before - length;
        let borders =
            Borders { mode: pad.mode, before, length, after, slab: padded.strides[axis] as usize };
        match pad.mode {
            PadMode::Constant => {
                by_width!(output.dtype.width(), fill_borders(&borders, &inputs[1], axis, output))
            }
            _ => by_width!(output.dtype.width(), copy_borders(&borders, output)),
        }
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

fn fill_borders<T: Pod>(borders: &Borders, constants: &Input, axis: usize, output: &mut Output) {
    let &Borders { before, length, after, slab, .. } = borders;
    let walk = Walk::over(constants.layout, 0, 2);
    let [first, last] = [0, 1]
        .map(|side| cast_slice::<u8, T>(constants.memory)[walk.address(&[axis, side]) as usize]);
    for line in output.elements_mut::<T>().chunks_exact_mut((before + length + after) * slab) {
        line[..before * slab].fill(first);
        line[(before + length) * slab..].fill(last);
    }
}

fn copy_borders<T: Pod>(borders: &Borders, output: &mut Output) {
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
    for line in output.elements_mut::<T>().chunks_exact_mut((before + length + after) * slab) {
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
