//! Strided copies, by element width.

use super::tile::Tile;
use super::{Input, Output, bounds, by_width};
use crate::dtype::Element;
use crate::layout::{Layout, Space, Walk};
use crate::typed::{cast_slice, cast_slice_mut};
use crate::vector::transposed;
use bytemuck::{Pod, bytes_of};

/// Below this many elements a loop beats a call of `memory.copy`.
pub const SHORTEST_ROW: usize = 16;

/// From this many elements on, the call for each row costs little beside its copy.
const LONG_ROW: usize = 128;

/// One side of a copy.
pub struct Strided<'a, Memory> {
    pub memory: Memory,
    pub start: isize,
    pub strides: &'a [isize],
}

/// Copies a box that has at least one axis and one element.
pub fn copy_box(width: usize, extents: &[usize], to: Strided<&mut [u8]>, from: Strided<&[u8]>) {
    match (width, extents, to.strides, from.strides) {
        (4, &[rows @ (4..), columns @ (8..)], &[to_step @ (1..), 1], &[1, from_step @ (1..)]) => {
            let to = &mut cast_slice_mut(to.memory)[to.start as usize..];
            let from = &cast_slice(from.memory)[from.start as usize..];
            transpose([rows, columns], to, to_step as usize, from, from_step as usize);
        }
        (_, &[rows, columns @ (SHORTEST_ROW..)], &[to_step, 1], &[from_step, 1]) => {
            for row in 0..rows as isize {
                let start = |first: isize, step: isize| (first + row * step) as usize * width;
                let source = &from.memory[start(from.start, from_step)..][..columns * width];
                to.memory[start(to.start, to_step)..][..source.len()].copy_from_slice(source);
            }
        }
        _ => by_width!(width, copy_box_of(extents, to, from)),
    }
}

/// Transposes words in pairs of squares of four by four, which are loaded and stored as vectors. At
/// an edge, the last pair overlaps the one before.
#[inline(never)]
fn transpose(
    [rows, columns]: [usize; 2],
    to: &mut [u32],
    to_step: usize,
    from: &[u32],
    from_step: usize,
) {
    assert!(rows >= 4 && columns >= 8);
    bounds::check(to.len(), 0, [(rows, to_step as isize), (columns, 1)]);
    bounds::check(from.len(), 0, [(columns, from_step as isize), (rows, 1)]);
    let (to, from) = (to.as_mut_ptr(), from.as_ptr());
    for down in 0..rows.div_ceil(4) {
        let row = (4 * down).min(rows - 4);
        for across in 0..columns.div_ceil(8) {
            let column = (8 * across).min(columns - 8);
            // SAFETY: the squares lie within `rows` and `columns`, and both slices have been checked
            // to reach the far corner. Arrays of `u32` have its alignment.
            unsafe {
                let (from, to) =
                    (from.add(column * from_step + row), to.add(row * to_step + column));
                let line = |k: usize| *from.add(k * from_step).cast::<[u32; 4]>();
                let left = transposed([line(0), line(1), line(2), line(3)]);
                let right = transposed([line(4), line(5), line(6), line(7)]);
                let store = |k: usize| *to.add(k * to_step).cast() = [left[k], right[k]];
                _ = [store(0), store(1), store(2), store(3)];
            }
        }
    }
}

fn copy_box_of<T: Pod>(extents: &[usize], to: Strided<&mut [u8]>, from: Strided<&[u8]>) {
    // The innermost loop takes the last axis or, where that is short, the longest.
    let last = extents.len() - 1;
    let longest = (0..=last).max_by_key(|&axis| extents[axis]).unwrap_or(last);
    let inner = if extents[last] >= SHORTEST_ROW / 2 { last } else { longest };
    let axes = Axes { extents, inner, to: to.strides, from: from.strides };
    axes.copy::<T>(0, cast_slice_mut(to.memory), to.start, cast_slice(from.memory), from.start);
}

struct Axes<'a> {
    extents: &'a [usize],
    inner: usize,
    to: &'a [isize],
    from: &'a [isize],
}

impl Axes<'_> {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn copy<T: Pod>(&self, axis: usize, to: &mut [T], to_at: isize, from: &[T], from_at: isize) {
        let next_loop = |first: usize| {
            (first..self.extents.len()).find(|&axis| axis != self.inner && self.extents[axis] > 1)
        };
        let (count, to_step, from_step) = match next_loop(axis) {
            Some(axis) => (self.extents[axis] as isize, self.to[axis], self.from[axis]),
            None => (1, 0, 0),
        };
        let deeper = next_loop(axis).and_then(|axis| next_loop(axis + 1));
        for k in 0..count {
            let (to_at, from_at) = (to_at + k * to_step, from_at + k * from_step);
            match deeper {
                Some(axis) => self.copy(axis, to, to_at, from, from_at),
                None => copy_row(
                    self.extents[self.inner],
                    (to, to_at, self.to[self.inner]),
                    (from, from_at, self.from[self.inner]),
                ),
            }
        }
    }
}

/// Copies `count` elements, at least one. Each side is its memory, a start and a step.
#[inline]
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn copy_row<T: Pod>(count: usize, to: (&mut [T], isize, isize), from: (&[T], isize, isize)) {
    let ((to, to_at, to_step), (from, from_at, from_step)) = (to, from);
    if to_step == 1 && count >= SHORTEST_ROW && from_step.abs() <= 1 {
        let (to, at) = (&mut to[to_at as usize..][..count], from_at as usize);
        match from_step {
            1 => to.copy_from_slice(&from[at..][..count]),
            0 => repeat(cast_slice_mut(to), pattern(bytes_of(&from[at]), size_of::<T>())),
            _ => {
                let reversed = from[at + 1 - count..=at].iter().rev();
                to.iter_mut().zip(reversed).for_each(|(to, from)| *to = *from);
            }
        }
        return;
    }
    bounds::check(to.len(), to_at, [(count, to_step)]);
    bounds::check(from.len(), from_at, [(count, from_step)]);
    let mut to = to.as_mut_ptr().wrapping_offset(to_at);
    let mut from = from.as_ptr().wrapping_offset(from_at);
    for _ in 0..count {
        // SAFETY: both rows have passed the bounds check.
        unsafe { *to = *from };
        (to, from) = (to.wrapping_offset(to_step), from.wrapping_offset(from_step));
    }
}

/// Writes `count` copies of an element.
pub fn fill(memory: &mut [u8], count: usize, element: &Element) {
    repeat(
        &mut memory[..count * element.dtype.width()],
        pattern(element.bytes(), element.dtype.width()),
    );
}

/// Sixteen bytes of copies of the element that starts `bytes`.
pub fn pattern(bytes: &[u8], width: usize) -> [u8; 16] {
    std::array::from_fn(|at| bytes[at & (width - 1)])
}

/// Fills a whole number of elements. Stores may overlap, since any two start whole elements apart.
#[inline]
pub fn repeat(memory: &mut [u8], pattern: [u8; 16]) {
    fn both_ends<const BYTES: usize>(memory: &mut [u8], pattern: [u8; 16]) -> Option<()> {
        *memory.first_chunk_mut::<BYTES>()? = *pattern.first_chunk()?;
        *memory.last_chunk_mut::<BYTES>()? = *pattern.first_chunk()?;
        Some(())
    }
    // Zeros, mostly. The engine's own fill need not read what it overwrites.
    if memory.len() >= 1024 && pattern == [pattern[0]; 16] {
        return memory.fill(pattern[0]);
    }
    match memory.len() {
        33.. => {
            let (pairs, _) = memory.as_chunks_mut::<16>().0.as_chunks_mut();
            pairs.iter_mut().for_each(|pair| *pair = [pattern; 2]);
            let end = memory.len() - 32;
            both_ends::<16>(&mut memory[end..], pattern)
        }
        16.. => both_ends::<16>(memory, pattern),
        8.. => both_ends::<8>(memory, pattern),
        4.. => both_ends::<4>(memory, pattern),
        2.. => both_ends::<2>(memory, pattern),
        _ => both_ends::<1>(memory, pattern),
    };
}

/// Copies `from`, broadcast, to the elements of `to` that `layout` covers.
pub fn copy_view(from: &Input, to: &mut [u8], layout: &Layout) {
    if layout.size() == 0 {
        return;
    }
    let rank = layout.shape.len();
    let walks = [Walk::over(from.layout, 0, rank), Walk::over(layout, 0, rank)];
    let has_gaps = rank == 2 && !(layout.is_contiguous() && from.layout.is_contiguous());
    let has_long_rows =
        has_gaps && layout.shape[1] >= LONG_ROW && walks.iter().all(|walk| walk.strides[1] == 1);
    // These gain too little from merged axes and tiles to pay for planning them.
    if rank == 1 || has_long_rows {
        let [source, target] = &walks;
        let from_side =
            Strided { memory: from.memory, start: source.offset, strides: &source.strides };
        let to_side = Strided { memory: to, start: target.offset, strides: &target.strides };
        return copy_box(from.dtype.width(), &layout.shape, to_side, from_side);
    }
    let space = Space::merged(&layout.shape, walks.into());
    let mut tile = Tile::for_cache(&space);
    loop {
        let source = tile.locate(from.memory, &space.walks[0]);
        copy_box(from.dtype.width(), &tile.extents, tile.locate(to, &space.walks[1]), source);
        if !tile.advance() {
            break;
        }
    }
}

pub fn concatenate(axis: usize, inputs: &[Input], output: &mut Output) {
    let mut start = 0;
    for input in inputs {
        let length = input.layout.shape[axis];
        copy_view(input, output.memory, &output.layout.sliced(axis, start, 1, length));
        start += length;
    }
}
