//! Cuts a space into boxes that fit the first-level cache.

use super::copy::{Strided, copy_box};
use crate::layout::{Space, Walk};
use std::ops::Range;

/// The most elements in a tile.
pub const TILE: usize = 2048;
/// The same where the operands are mostly read in place, and so need little scratch.
pub const LARGE_TILE: usize = 16_384;
/// A last axis beyond this length is cut when another operand runs along a different one.
const CROSSING_RUN: usize = 64;
/// The side of the squares in which a copy, which needs no scratch, crosses over.
const COPIED_SIDE: usize = 256;

/// One box of a space. Its elements are kept in scratch memory in C order.
pub struct Tile<'a> {
    shape: &'a [usize],
    /// The extents of a tile that no edge cuts short.
    full: Vec<usize>,
    pub start: Vec<usize>,
    pub extents: Vec<usize>,
    /// The strides of the scratch form.
    pub strides: Vec<isize>,
}

impl<'a> Tile<'a> {
    /// The first tile with the given extents, of a shape that has elements.
    #[inline(never)]
    pub fn new(shape: &'a [usize], full: Vec<usize>) -> Self {
        let rank = shape.len();
        let extents = full.clone();
        let mut tile = Self { shape, full, start: vec![0; rank], extents, strides: vec![1; rank] };
        tile.update_strides();
        tile
    }

    /// Tiles that grow along `axes`, in that order, until they hold `room` elements.
    #[inline(never)]
    pub fn along(shape: &'a [usize], axes: &[usize], mut room: usize) -> Self {
        let mut extents = vec![1; shape.len()];
        for &axis in axes {
            extents[axis] = shape[axis].min(room);
            room /= extents[axis];
            // Long rows are better read in place than packed together.
            if room < 8 {
                break;
            }
        }
        Self::new(shape, extents)
    }

    /// Tiles that visit the positions in C order.
    pub fn in_order(shape: &'a [usize]) -> Self {
        Self::in_order_of(shape, TILE)
    }

    fn in_order_of(shape: &'a [usize], room: usize) -> Self {
        Self::along(shape, &(0..shape.len()).rev().collect::<Vec<_>>(), room)
    }

    /// Tiles for a copy, shaped so that a transposed operand uses whole cache lines too.
    #[inline(never)]
    pub fn for_cache(space: &'a Space) -> Self {
        let (shape, last) = (&space.shape, space.rank() - 1);
        let crossing = space.walks.iter().find_map(|walk| {
            let finest = finest_axis(walk)?;
            (finest != last && walk.strides[last] != 0 && shape[last] > CROSSING_RUN)
                .then_some(finest)
        });
        let Some(crossing) = crossing else { return Self::in_order_of(shape, usize::MAX) };
        let mut extents = vec![1; shape.len()];
        for axis in [crossing, last] {
            extents[axis] = shape[axis].min(COPIED_SIDE);
        }
        Self::new(shape, extents)
    }

    pub fn size(&self) -> usize {
        self.strides[0] as usize * self.extents[0]
    }

    /// Moves to the next tile. After the last it returns false, and is the first again.
    pub fn advance(&mut self) -> bool {
        self.advance_along(0..self.shape.len())
    }

    #[inline(never)]
    pub fn advance_along(&mut self, axes: Range<usize>) -> bool {
        let moved = axes.rev().any(|axis| {
            let next = self.start[axis] + self.full[axis];
            self.start[axis] = if next < self.shape[axis] { next } else { 0 };
            self.extents[axis] = self.full[axis].min(self.shape[axis] - self.start[axis]);
            self.start[axis] != 0
        });
        self.update_strides();
        moved
    }

    fn update_strides(&mut self) {
        for axis in (1..self.extents.len()).rev() {
            self.strides[axis - 1] = self.strides[axis] * self.extents[axis] as isize;
        }
    }

    /// The bytes that the tile covers, if they already lie in scratch form.
    #[inline(never)]
    pub fn byte_range(&self, walk: &Walk, width: usize) -> Option<Range<usize>> {
        let packed =
            |axis: usize| self.extents[axis] == 1 || walk.strides[axis] == self.strides[axis];
        let start = walk.address(&self.start) as usize;
        (0..self.extents.len()).all(packed).then(|| start * width..(start + self.size()) * width)
    }

    pub fn locate<'w, M>(&self, memory: M, walk: &'w Walk) -> Strided<'w, M> {
        Strided { memory, start: walk.address(&self.start), strides: &walk.strides }
    }

    pub fn packed<M>(&self, memory: M) -> Strided<'_, M> {
        Strided { memory, start: 0, strides: &self.strides }
    }

    /// The tile's elements of `memory`, copied to `scratch` only if they are not packed already.
    pub fn load<'m>(
        &self,
        memory: &'m [u8],
        walk: &Walk,
        width: usize,
        scratch: &'m mut [u8],
    ) -> &'m [u8] {
        if let Some(range) = self.byte_range(walk, width) {
            return &memory[range];
        }
        copy_box(width, &self.extents, self.packed(scratch), self.locate(memory, walk));
        &scratch[..self.size() * width]
    }

    /// Writes the address of each of the tile's positions.
    pub fn addresses(&self, walk: &Walk, addresses: &mut [i32]) {
        addresses[0] = walk.address(&self.start) as i32;
        let mut filled = 1;
        for (&extent, &stride) in self.extents.iter().zip(&walk.strides).rev() {
            // Doubles what is filled each time, which keeps the loops long and vectorised.
            let (row, end) = (filled, filled * extent);
            while filled < end {
                let shift = (filled / row) as i32 * stride as i32;
                let (done, rest) = addresses[..end].split_at_mut(filled);
                rest.iter_mut().zip(done).for_each(|(next, done)| *next = *done + shift);
                filled = end.min(2 * filled);
            }
        }
    }
}

/// The axis along which a walk takes its smallest steps.
fn finest_axis(walk: &Walk) -> Option<usize> {
    let moving = (0..walk.strides.len()).filter(|&axis| walk.strides[axis] != 0);
    moving.min_by_key(|&axis| walk.strides[axis].unsigned_abs())
}
