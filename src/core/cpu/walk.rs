//! Goes through strided operands a tile at a time, with no allocation.

use super::by_width;
use crate::dtype::DType;
use crate::vector::VECTOR_BYTES;
use std::ops::Range;
use std::ptr::{null, null_mut};

pub const MOST_AXES: usize = 6;
/// Shorter rows are packed together, and so are those of a matrix with few elements.
const SHORTEST_ROW: usize = 8;
const SMALLEST_MATRIX: usize = 64;
/// A tile's shape where an operand runs across the rows, so that it uses whole cache lines too.
const CROSSING_ROWS: usize = 16;
const CROSSING_COLUMNS: usize = 256;

/// The lengths of some axes, the last axis first. Those past the rank are 1.
#[derive(Clone, Copy)]
pub struct Extents {
    pub lengths: [usize; MOST_AXES],
    pub rank: usize,
}

/// A first element, and the bytes to the next along each axis.
pub type Strided = (*mut u8, [isize; MOST_AXES]);

/// How compiled code finds the elements of one row of a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// They are all the same.
    Repeated,
    Dense,
    Strided,
    /// The whole tile is at the cursor's `values`, with no gaps.
    Packed,
}

/// Where an operand's elements are. Compiled code reads its fields.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// Of the present tile.
    pub first: *mut u8,
    /// In bytes, the last axis first. An axis of length 1 has a step of 0.
    pub steps: [isize; MOST_AXES],
    /// The step between the rows of a tile.
    pub down: isize,
    /// Where the present tile is, with no gaps.
    pub values: *mut u8,
    /// The elements from which a gather reads, at positions to which this counter is added.
    pub table: *const u8,
    pub table_length: usize,
    pub dtype: DType,
    /// It shares memory with the output.
    pub is_aliased: bool,
    /// It has no memory. Its elements are their own addresses, as int32.
    pub is_counter: bool,
    pub(super) access: Access,
    /// Whether every tile can be used where it lies.
    pub(super) is_in_place: bool,
    /// The tile that is in its scratch, which a broadcast input repeats: where it starts, its columns
    /// and its elements.
    loaded: (*mut u8, usize, usize),
}

impl Extents {
    pub const SCALAR: Self = Self { lengths: [1; MOST_AXES], rank: 0 };

    pub fn vector(length: usize) -> Self {
        Self { lengths: [length, 1, 1, 1, 1, 1], rank: 1 }
    }

    #[inline]
    pub fn size(&self) -> usize {
        let [a, b, c, d, e, f] = self.lengths;
        a * b * c * d * e * f
    }

    /// Drops axes of length 1, and joins neighbours that every cursor crosses evenly.
    pub fn merged(&self, cursors: &mut [Cursor]) -> Self {
        let mut merged = Self::SCALAR;
        for (axis, &length) in self.lengths[..self.rank].iter().enumerate() {
            let continues = |last: usize| {
                let span = merged.lengths[last] as isize;
                cursors.iter().all(|it| it.steps[axis] == it.steps[last].wrapping_mul(span))
            };
            match merged.rank.checked_sub(1) {
                _ if length == 1 => {}
                Some(last) if continues(last) => merged.lengths[last] *= length,
                _ => {
                    cursors.iter_mut().for_each(|it| it.steps[merged.rank] = it.steps[axis]);
                    merged.lengths[merged.rank] = length;
                    merged.rank += 1;
                }
            }
        }
        merged
    }

    /// Whether rows are too short to go through one by one.
    #[inline]
    pub fn has_short_rows(&self) -> bool {
        let [length, height, ..] = self.lengths;
        self.rank > 1 && length < SHORTEST_ROW || self.rank > 2 && length * height < SMALLEST_MATRIX
    }

    /// An axis along which some operand lies more densely than along the rows, if they are too many
    /// for the cache.
    #[inline(never)]
    pub fn crossing(&self, cursors: &[Cursor]) -> Option<usize> {
        let crosses = |it: &Cursor, axis: usize| {
            it.steps[0].abs() > 64 && (1..it.steps[0].abs()).contains(&it.steps[axis].abs())
        };
        let mut axes = (1..self.rank).filter(|_| self.size() > 1 << 14);
        axes.find(|&axis| cursors.iter().any(|it| crosses(it, axis)))
    }

    /// A tile of at most `room` elements and the axis that its rows follow. Unless rows are short, it
    /// is a matrix, which has a single row if `is_one_row` and no operand runs across.
    #[inline]
    pub(super) fn tile(
        &self,
        cursors: &[Cursor],
        mut room: usize,
        is_one_row: bool,
    ) -> (Self, usize) {
        let (mut tile, mut down) = (Self { rank: self.rank, ..Self::SCALAR }, 1);
        let mut end = if is_one_row { 1 } else { self.rank.min(2) };
        if self.has_short_rows() {
            end = self.rank;
        } else if self.rank > 1
            && let Some(axis) = self.crossing(cursors)
        {
            let rows = self.lengths[axis].min(CROSSING_ROWS);
            tile.lengths[0] = self.lengths[0].min(CROSSING_COLUMNS).min(room / rows);
            (tile.lengths[axis], down, end) = (rows, axis, 0);
        }
        for (own, &length) in tile.lengths.iter_mut().zip(&self.lengths).take(end) {
            *own = length.min(room);
            room /= *own;
        }
        (tile, down)
    }
}

impl Cursor {
    pub const BLANK: Self = Self {
        first: null_mut(),
        steps: [0; MOST_AXES],
        down: 0,
        values: null_mut(),
        table: null(),
        table_length: 0,
        dtype: DType::Bool,
        is_aliased: false,
        is_counter: false,
        access: Access::Repeated,
        is_in_place: false,
        loaded: (null_mut(), 0, 0),
    };

    /// The addresses from the lowest element to the end of the highest.
    pub fn reach(&self, extents: &Extents) -> Range<usize> {
        let (mut low, mut high) = (self.first.addr(), self.first.addr() + self.dtype.width());
        for (&length, &step) in extents.lengths[..extents.rank].iter().zip(&self.steps) {
            let end = if step < 0 { &mut low } else { &mut high };
            *end = end.wrapping_add_signed((length - 1) as isize * step);
        }
        low..high
    }

    #[inline]
    pub(super) fn choose_access(&mut self, has_short_rows: bool) {
        let unit = if self.is_counter { 1 } else { self.dtype.width() };
        self.access = match self.steps[0] {
            // A gather may load a whole vector, so its table must hold one.
            _ if self.is_counter && self.table_length < VECTOR_BYTES => Access::Packed,
            0 if !has_short_rows || self.steps.iter().all(|&step| step == 0) => Access::Repeated,
            _ if has_short_rows => Access::Packed,
            step if step == unit as isize => Access::Dense,
            _ => Access::Strided,
        };
    }

    /// Readies the cursor for tiles of this shape.
    #[inline]
    pub(super) fn start(&mut self, extents: &Extents, tile: &Extents, down: usize) {
        let mut expected = self.dtype.width() as isize;
        self.is_in_place = !self.is_aliased && !self.is_counter;
        for axis in 0..tile.rank.min(MOST_AXES) {
            let length = tile.lengths[axis];
            self.is_in_place &= length == 1 || self.steps[axis] == expected;
            // A part of an axis leaves gaps, whatever the next one's step is.
            let is_whole = length == extents.lengths[axis];
            expected = if is_whole { expected.wrapping_mul(length as isize) } else { isize::MIN };
        }
        self.down = self.steps[down];
    }

    pub fn strided(&self) -> Strided {
        (self.first, self.steps)
    }

    /// Leaves the present tile at `values`.
    ///
    /// # Safety
    /// The tile must be valid, and must fit the scratch unless it is in place.
    #[inline(never)]
    pub(super) unsafe fn load(&mut self, shape: &Extents, scratch: *mut u8) {
        self.values = if self.is_in_place { self.first } else { scratch };
        let ((address, width, size), columns, count) =
            (self.loaded, shape.lengths[0], shape.size());
        let is_within = count <= size && (columns == width || columns == count && count < width);
        if self.is_in_place || address == self.first && is_within {
            return;
        }
        self.loaded = (self.first, columns, count);
        if !self.is_counter {
            let to = packed(scratch, shape, self.dtype);
            // SAFETY: the caller vouches for the tile and for the scratch, which do not overlap.
            return unsafe { copy(self.dtype.width(), shape, &to, &self.strided()) };
        }
        // SAFETY: as above.
        let out = unsafe { std::slice::from_raw_parts_mut(scratch.cast::<i32>(), count) };
        let (mut value, mut filled) = (self.first.addr() as i32, columns);
        for own in &mut out[..columns] {
            (*own, value) = (value, value.wrapping_add(self.steps[0] as i32));
        }
        for (&length, &step) in shape.lengths[1..shape.rank.max(1)].iter().zip(&self.steps[1..]) {
            for at in filled..filled * length {
                out[at] = out[at - filled].wrapping_add(step as i32);
            }
            filled *= length;
        }
    }
}

/// Elements that lie in C order with no gaps.
#[inline]
pub fn packed(first: *mut u8, shape: &Extents, dtype: DType) -> Strided {
    let mut step = dtype.width() as isize;
    let mut next = |length: usize| {
        let span = step.wrapping_mul(length as isize);
        std::mem::replace(&mut step, span)
    };
    let [a, b, c, d, e, f] = shape.lengths;
    (first, [next(a), next(b), next(c), next(d), next(e), next(f)])
}

/// Moves the cursors to the next tile and gives it its shape, unless this was the last.
#[inline]
pub(super) fn advance(
    cursors: &mut [Cursor],
    extents: &Extents,
    tile: &Extents,
    position: &mut [usize; MOST_AXES],
    shape: &mut Extents,
) -> bool {
    for (axis, at) in position.iter_mut().enumerate().take(extents.rank) {
        let (old, length) = (*at, extents.lengths[axis]);
        let new = Some(old + tile.lengths[axis]).filter(|&next| next < length).unwrap_or(0);
        if new != old {
            (*at, shape.lengths[axis]) = (new, tile.lengths[axis].min(length - new));
            let count = new as isize - old as isize;
            for cursor in &mut *cursors {
                cursor.first = cursor.first.wrapping_offset(count.wrapping_mul(cursor.steps[axis]));
            }
        }
        if new != 0 {
            return true;
        }
    }
    false
}

/// # Safety
/// Both must be valid for an element.
#[inline]
pub unsafe fn copy_element(width: usize, to: *mut u8, from: *const u8) {
    unsafe fn copy_one<T>(to: *mut u8, from: *const u8) {
        // SAFETY: as above.
        unsafe { to.cast::<T>().write_unaligned(from.cast::<T>().read_unaligned()) }
    }
    // SAFETY: the caller vouches for both.
    unsafe { by_width!(width, copy_one(to, from)) }
}

/// # Safety
/// Both sides must be valid for this shape, and must not overlap.
#[inline(never)]
pub unsafe fn copy(width: usize, shape: &Extents, to: &Strided, from: &Strided) {
    let [columns, rows, ..] = shape.lengths;
    if shape.rank <= 2 {
        let [to, from] = [to, from].map(|side| (side.0, [side.1[1], side.1[0]]));
        // SAFETY: the caller vouches for both.
        return unsafe { by_width!(width, copy_matrix([rows, columns], to, from)) };
    }
    let outer = (shape.rank - 1).min(MOST_AXES - 1);
    let (mut inner, mut to, mut from) = (Extents { rank: outer, ..*shape }, *to, *from);
    if columns * rows < SMALLEST_MATRIX && inner.lengths[outer] > rows {
        inner.lengths.swap(1, outer);
        to.1.swap(1, outer);
        from.1.swap(1, outer);
    }
    for _ in 0..inner.lengths[outer] {
        // SAFETY: this is one slice of each side.
        unsafe { copy(width, &inner, &to, &from) };
        (to.0, from.0) = (to.0.wrapping_offset(to.1[outer]), from.0.wrapping_offset(from.1[outer]));
    }
}

/// The first element of a matrix, and the bytes to the next row and to the next column.
type Matrix = (*mut u8, [isize; 2]);

/// # Safety
/// As for [`copy`].
#[inline(always)]
unsafe fn copy_matrix<T: Copy>(mut shape: [usize; 2], mut to: Matrix, mut from: Matrix) {
    if shape[1] < SHORTEST_ROW && shape[0] > shape[1] {
        shape.reverse();
        to.1.reverse();
        from.1.reverse();
    }
    let ([rows, columns], width) = (shape, size_of::<T>() as isize);
    for row in 0..rows as isize {
        let out = to.0.wrapping_offset(row * to.1[0]).cast::<T>();
        let source = from.0.wrapping_offset(row * from.1[0]).cast::<T>();
        // SAFETY: these are the elements of one row of each matrix.
        unsafe {
            if to.1[1] == width && from.1[1] == 0 {
                let value = source.read_unaligned();
                // Whole vectors go first, four to a round.
                let (lanes, mut column) = (64 / size_of::<T>(), 0);
                while column + lanes <= columns {
                    (0..lanes).for_each(|lane| out.add(column + lane).write_unaligned(value));
                    column += lanes;
                }
                (column..columns).for_each(|column| out.add(column).write_unaligned(value));
            } else if to.1[1] == width && from.1[1] == width && columns >= 16 {
                out.cast::<u8>().copy_from_nonoverlapping(source.cast(), columns * size_of::<T>());
            } else {
                for column in 0..columns as isize {
                    let value = source.byte_offset(column * from.1[1]).read_unaligned();
                    out.byte_offset(column * to.1[1]).write_unaligned(value);
                }
            }
        }
    }
}
