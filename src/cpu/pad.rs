//! The `Pad` kernel: copies the array into the middle, then fills the borders axis by axis.

use super::copy::{SHORTEST_ROW, copy_view};
use super::{Input, Output, by_width};
use crate::kernel::{Pad, PadMode};
use bytemuck::Pod;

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
        if pad.mode == PadMode::Constant {
            for (side, (start, width)) in
                [(0, before), (before + length, after)].into_iter().enumerate()
            {
                let one = inputs[1].layout.sliced(0, axis, 1, 1).sliced(1, side, 1, 1);
                let constant = Input { layout: &one, ..inputs[1] };
                copy_view(&constant, output.memory, &padded.sliced(axis, start, 1, width));
            }
        } else {
            let slab = padded.strides[axis] as usize;
            let borders = Borders { mode: pad.mode, before, length, after, slab };
            by_width!(output.dtype.width(), copy_borders(&borders, output));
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
