//! Matrix products and correlations: chooses an inner loop, and feeds it blocks that fit the cache.

mod correlation;
mod dots;
mod kernels;
mod sums;

use super::{Bytes, Input, Output, bounds};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::Products;
use crate::typed::{cast_slice, cast_slice_mut};
use crate::vector::{VECTOR_BYTES, Vector};
use kernels::{Kernels, Matrix, Tiles};
use sums::SUMMED_ROWS;

pub use correlation::correlate;
pub use kernels::{Block, FUSED_TILES, LARGEST_SIDE, TileShape};

/// A packed block of the right matrix has this many rows of this many bytes.
const PACKED_ROWS: usize = 256;
const PACKED_ROW_BYTES: usize = 1024;
/// The rows of a large matrix that are read side by side where it is not packed.
const STREAMED_ROWS: usize = 16;
/// With fewer bytes in a row, a tile is as quick for a row times a matrix.
const SHORTEST_SUMMED: usize = 256;
/// A matrix this small stays in the first-level cache however it lies.
const CACHED_BYTES: usize = 16 << 10;
/// Compiling and calling the fused loop pays where one call multiplies this many bytes.
const FEWEST_FUSED_BYTES: usize = 16 << 10;

pub fn matmul(inputs: &[Input], output: &mut Output) -> Result<()> {
    let Products { batch, rows, depth, columns, left, right } =
        Products::new(inputs[0].layout, inputs[1].layout);
    if depth == 0 {
        output.elements_mut::<u8>().fill(0);
        return Ok(());
    }
    let (mut multiplier, last) = (Multiplier::of(inputs), batch.rank() - 1);
    let count = batch.shape[last];
    let bytes = count * rows * columns * multiplier.width;
    for (number, out) in output.elements_mut::<u8>().chunks_exact_mut(bytes).enumerate() {
        let stack = |input: usize, [row, column]: [isize; 2]| {
            let walk = &batch.walks[input];
            let (mut start, mut rest) = (walk.offset, number);
            for axis in (0..last).rev() {
                start += (rest % batch.shape[axis]) as isize * walk.strides[axis];
                rest /= batch.shape[axis];
            }
            Matrices { start, next: walk.strides[last], row, column }
        };
        multiplier.multiply(
            [stack(0, left), stack(1, right)],
            [count, rows, depth, columns],
            out,
        )?;
    }
    Ok(())
}

/// One product of `[rows, depth]` by `[depth, columns]`, none of them 0, with no batch to plan.
pub fn matrix_product(
    dtype: DType,
    memories: [&[u8]; 2],
    matrices: [Matrices; 2],
    [rows, depth, columns]: [usize; 3],
    out: &mut [u8],
) -> Result<()> {
    Multiplier::new(dtype, memories).multiply(matrices, [1, rows, depth, columns], out)
}

/// The steps between a matrix's rows and between its columns, in elements.
#[derive(Clone, Copy)]
pub struct Strides([usize; 2]);

impl Strides {
    pub fn by_rows(length: usize) -> Self {
        Self([length, 1])
    }

    pub fn by_columns(length: usize) -> Self {
        Self([1, length])
    }
}

/// Adds a product of matrices in double precision, whose elements have `parts` floats, to the one
/// that starts `out`. Its rows lie `out_row` elements apart. No length may be 0.
pub fn add_product(
    parts: usize,
    [rows, depth, columns]: [usize; 3],
    factors: [(&[f64], Strides); 2],
    out: &mut [f64],
    out_row: usize,
) -> Result<()> {
    let dtype = if parts == 2 { DType::Complex128 } else { DType::Float64 };
    let (memories, out) = (factors.map(|factor| cast_slice(factor.0)), cast_slice_mut(out));
    let mut multiplier = Multiplier::new(dtype, memories);
    let matrices = factors.map(|(_, Strides([row, column]))| Matrices::at(0, row, column));
    multiplier.add(matrices, [rows, depth, columns], out, out_row)
}

/// Where some matrices lie in an input. All count elements.
#[derive(Clone, Copy)]
pub struct Matrices {
    pub start: isize,
    pub next: isize,
    pub row: isize,
    pub column: isize,
}

impl Matrices {
    /// A single matrix.
    fn at(start: usize, row: usize, column: usize) -> Self {
        Self { start: start as isize, next: 0, row: row as isize, column: column as isize }
    }
}

struct Multiplier<'a> {
    kernels: Kernels,
    width: usize,
    memories: [&'a [u8]; 2],
    packed: Option<Bytes>,
}

impl<'a> Multiplier<'a> {
    fn new(dtype: DType, memories: [&'a [u8]; 2]) -> Self {
        Self { kernels: Kernels::of(dtype), width: dtype.width(), memories, packed: None }
    }

    fn of(inputs: &[Input<'a>]) -> Self {
        Self::new(inputs[0].dtype, [inputs[0].memory, inputs[1].memory])
    }

    /// The address of the matrices of this shape in `memory`, once they are known to lie within it.
    fn checked(
        &self,
        memory: &[u8],
        stack: Matrices,
        [count, rows, columns]: [usize; 3],
    ) -> Matrix {
        let (Matrices { start, next, row, column }, width) = (stack, self.width);
        let length = memory.len() >> width.trailing_zeros();
        bounds::check(length, start, [(count, next), (rows, row), (columns, column)]);
        assert!(
            memory.as_ptr().addr() & (width.min(align_of::<f64>()) - 1) == 0,
            "memory is aligned"
        );
        // The stride of an axis of length 1 may be any number at all.
        let bytes = |stride: isize| stride.wrapping_mul(width as isize);
        let start = memory.as_ptr().wrapping_offset(bytes(start));
        Matrix { start, row: bytes(row), column: bytes(column), next: bytes(next) }
    }

    /// Computes `count` products, whose results follow one another in `out` without gaps. The raw
    /// addresses that the loops use are all made here.
    fn multiply(
        &mut self,
        [left, right]: [Matrices; 2],
        [count, rows, depth, columns]: [usize; 4],
        out: &mut [u8],
    ) -> Result<()> {
        let left = self.checked(self.memories[0], left, [count, rows, depth]);
        let right = self.checked(self.memories[1], right, [count, depth, columns]);
        let results = rows.wrapping_mul(columns);
        let dense = Matrices { start: 0, next: results as isize, row: columns as isize, column: 1 };
        self.checked(out, dense, [count, rows, columns]);
        let (out, out_row) = (out.as_mut_ptr(), columns * self.width);
        let mut block = Block { left, right, out, out_row, rows, depth, columns };

        let width = self.width as isize;
        let are_dense = left.column == width && right.row == width;
        // The windows of a short convolution overlap, and are better read across.
        let has_windows = left.row == width && depth < 64;
        if let Some(row_dots) = self.kernels.row_dots
            && are_dense
            && results >= 4
            && rows.min(columns) == 1
            && !has_windows
        {
            if rows == 1 {
                (block.left, block.right) = (right.transposed(), left.transposed());
                (block.rows, block.columns) = (columns, 1);
            }
            // SAFETY: all three stacks have passed the bounds check.
            unsafe { row_dots(&block, count) };
            return Ok(());
        }
        if results == 1
            || results.saturating_mul(depth) <= 32
            || are_dense && depth >= 64 && rows.min(columns) <= 2
        {
            // SAFETY: all three stacks have passed the bounds check.
            unsafe { (self.kernels.dots)(&block, count) };
            return Ok(());
        }
        let mut memory = self.memories[1];
        if columns == 1 && left.row == width {
            // A column of results is also a row, along which vectors can run.
            (block.left, block.right) = (right.transposed(), left.transposed());
            (block.rows, block.columns, memory) = (1, rows, self.memories[0]);
        }
        for _ in 0..count {
            // SAFETY: all three stacks have passed the bounds check.
            unsafe { self.multiply_in_tiles(&block, memory.as_ptr_range().end, false)? };
            block.left.start = block.left.start.wrapping_offset(block.left.next);
            block.right.start = block.right.start.wrapping_offset(block.right.next);
            block.out = block.out.wrapping_add(results * self.width);
        }
        Ok(())
    }

    /// Adds one product to the matrix that starts `out`, whose rows lie `out_row` elements apart.
    #[inline(never)]
    fn add(
        &mut self,
        [left, right]: [Matrices; 2],
        [rows, depth, columns]: [usize; 3],
        out: &mut [u8],
        out_row: usize,
    ) -> Result<()> {
        let left = self.checked(self.memories[0], left, [1, rows, depth]);
        let right = self.checked(self.memories[1], right, [1, depth, columns]);
        let out_row = self.checked(out, Matrices::at(0, out_row, 1), [1, rows, columns]).row;
        let (out, out_row) = (out.as_mut_ptr(), out_row as usize);
        let block = Block { left, right, out, out_row, rows, depth, columns };
        // SAFETY: all three matrices have passed the bounds check.
        unsafe { self.multiply_in_tiles(&block, self.memories[1].as_ptr_range().end, true) }
    }

    /// Stores the product, or adds it to what is there.
    ///
    /// # Safety
    /// The block's elements must be valid, and the memory of `right` must reach to `limit`.
    unsafe fn multiply_in_tiles(
        &mut self,
        whole: &Block,
        limit: *const u8,
        accumulate: bool,
    ) -> Result<()> {
        let (&Block { left, right, rows, depth, columns, .. }, width) = (whole, self.width);
        if let Some(add_rows) = self.kernels.add_rows
            && rows == 1
            && depth > SUMMED_ROWS
            && right.column == width as isize
            && columns * width >= SHORTEST_SUMMED
            && right.row.unsigned_abs() >= SHORTEST_SUMMED
        {
            // A tile starts the sums, with the terms that fill no whole turn.
            let first = (depth - 1) % SUMMED_ROWS + 1;
            let (left, right) = (left.at(0, first), right.at(first, 0));
            // SAFETY: these are the two parts of the block.
            unsafe {
                self.multiply_in_tiles(&Block { depth: first, ..*whole }, limit, accumulate)?;
                add_rows(&Block { left, right, depth: depth - first, ..*whole });
            }
            return Ok(());
        }
        let mut tiles = if rows == 1 { &self.kernels.flat } else { &self.kernels.square }.clone();
        let is_cached = depth.saturating_mul(right.row.unsigned_abs()) <= CACHED_BYTES;
        let in_place = right.column == width as isize && (is_cached || rows <= 8);
        let most_terms = if in_place && !is_cached { STREAMED_ROWS } else { PACKED_ROWS };
        let most_bytes = if in_place { 16 * PACKED_ROW_BYTES } else { PACKED_ROW_BYTES };
        let (most_columns, mut column) = (most_bytes >> width.trailing_zeros(), 0);
        let strips = (most_columns.min(columns) * width).next_multiple_of(tiles.strip);
        if tiles.rows * most_terms.min(depth) * strips >= FEWEST_FUSED_BYTES {
            tiles.fuse();
        }
        while column < columns {
            let (mut block, mut term) = (*whole, 0);
            block.columns = most_columns.min(columns - column);
            block.out = whole.out.wrapping_add(column * width);
            let row_bytes = (block.columns * width + tiles.strip - 1) & !(tiles.strip - 1);
            while term < depth {
                block.depth = most_terms.min(depth - term);
                block.left = left.at(0, term);
                block.right = Matrix { next: tiles.strip as isize, ..right.at(term, column) };
                let last_row = block.right.start.max(block.right.at(block.depth - 1, 0).start);
                // SAFETY: this is a part of the whole, with strips that are packed unless they can
                // be read to their full width.
                unsafe {
                    if !in_place || limit.addr() - last_row.addr() < row_bytes {
                        let to = self.scratch(row_bytes * block.depth)?;
                        let shape = [block.depth, block.columns];
                        block.right = pack(block.right, shape, width, tiles.strip, to);
                    }
                    multiply_rows(&tiles, block, width, accumulate || term > 0);
                }
                term += block.depth;
            }
            column += block.columns;
        }
        Ok(())
    }

    fn scratch(&mut self, size: usize) -> Result<*mut u8> {
        let kept = self.packed.take().filter(|bytes| bytes.len() >= size);
        Ok(self.packed.insert(kept.map_or_else(|| Bytes::new(size, 1), Ok)?).as_mut_ptr())
    }
}

/// # Safety
/// As for `Tiles::run`, but with any number of rows, and a depth of at most `PACKED_ROWS`.
unsafe fn multiply_rows(tiles: &Tiles, mut block: Block, width: usize, accumulate: bool) {
    let (mut left, mut rows) = (block.left, block.rows);
    // Rows that cross many cache lines are gathered, if they will be read often.
    let gathers = left.column.unsigned_abs() > 64 && block.columns * width > 4 * tiles.strip;
    let mut gathered = std::mem::MaybeUninit::<[[Vector; 2]; PACKED_ROWS]>::uninit();
    while rows > 0 {
        (block.left, block.rows) = (left, tiles.rows.min(rows));
        // SAFETY: these are rows of the block, and a tile's rows are no wider than two vectors.
        unsafe {
            if gathers {
                let (shape, to) = ([block.depth, block.rows], gathered.as_mut_ptr().cast());
                let strip = tiles.rows * width;
                block.left = pack(left.transposed(), shape, width, strip, to).transposed();
            }
            tiles.run(&block, width, accumulate);
        }
        (left, rows) = (left.at(block.rows, 0), rows - block.rows);
        block.out = block.out.wrapping_add(block.rows * block.out_row);
    }
}

/// Copies a matrix into strips of `strip` bytes, each without gaps. Zeros fill up the last.
///
/// # Safety
/// The elements must be valid, and `to` must be aligned and have room for the strips.
#[inline(never)]
unsafe fn pack(
    from: Matrix,
    [rows, columns]: [usize; 2],
    width: usize,
    strip: usize,
    to: *mut u8,
) -> Matrix {
    let (row_bytes, shift) = (columns * width, width.trailing_zeros());
    let dense_bytes = if from.column == width as isize { row_bytes } else { 0 };
    let mut byte = 0;
    while byte < row_bytes || byte & (strip - 1) != 0 {
        let (in_strip, in_element) = (byte & (strip - 1), byte & (width - 1));
        let to = to.wrapping_add((byte - in_strip) * rows + in_strip);
        let start = from.at(0, byte >> shift).start.wrapping_add(in_element);
        // SAFETY: each copy takes the same bytes from every row, and they lie within the columns.
        byte += unsafe {
            if byte >= row_bytes {
                copy_column::<u32>([0u8; 4].as_ptr(), 0, to, strip, rows)
            } else if byte + VECTOR_BYTES <= dense_bytes && strip >= VECTOR_BYTES {
                copy_column::<Vector>(start, from.row, to, strip, rows)
            } else if width >= 8 {
                copy_column::<u64>(start, from.row, to, strip, rows)
            } else {
                copy_column::<u32>(start, from.row, to, strip, rows)
            }
        };
    }
    Matrix { start: to, row: strip as isize, column: width as isize, next: (strip * rows) as isize }
}

/// Returns the width of the column in bytes.
///
/// # Safety
/// Both sides must be valid for `rows` values, the given numbers of bytes apart.
#[inline(always)]
pub(super) unsafe fn copy_column<T>(
    mut from: *const u8,
    from_step: isize,
    mut to: *mut u8,
    to_step: usize,
    rows: usize,
) -> usize {
    for _ in 0..rows {
        // SAFETY: the caller vouches for both.
        unsafe { to.cast::<T>().write_unaligned(from.cast::<T>().read_unaligned()) };
        (from, to) = (from.wrapping_offset(from_step), to.wrapping_add(to_step));
    }
    size_of::<T>()
}
