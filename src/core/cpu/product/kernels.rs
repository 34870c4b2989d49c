//! The inner loops of products. Elements have `PARTS` lanes: one, or two if they are complex.

use super::dots::{dots, row_dots};
use super::sums::add_rows;
use crate::cpu::assembler::CompiledFunction;
use crate::dtype::DType;
use crate::vector::{Lane, VECTOR_BYTES, Vector, turn};
use std::cell::Cell;
use std::num::Wrapping;
use std::rc::Rc;

/// Elements in memory. All steps are in bytes.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub start: *const u8,
    pub row: isize,
    pub column: isize,
    /// From one matrix to the next for `dots`, and from one strip to the next for `strips`.
    pub next: isize,
}

impl Matrix {
    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> Self {
        let offset = |count: usize, step: isize| (count as isize).wrapping_mul(step);
        let start = self.start.wrapping_offset(offset(row, self.row));
        Self { start: start.wrapping_offset(offset(column, self.column)), ..self }
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { row: self.column, column: self.row, ..self }
    }
}

/// `out = left * right`, where the elements in a row of `out` are adjacent.
#[derive(Clone, Copy)]
pub struct Block {
    pub left: Matrix,
    pub right: Matrix,
    pub out: *mut u8,
    pub out_row: usize,
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
}

/// The most rows that a tile has, and the most vectors in each.
pub const LARGEST_SIDE: usize = 4;

/// The sums that a tile keeps in registers.
#[derive(Clone, Copy, PartialEq)]
pub struct TileShape {
    pub dtype: DType,
    pub rows: usize,
    pub vectors: usize,
}

/// Gives the loop of `strips` with a fused multiply-add, if the dtype and the engine have one.
type FusedTiles = fn(TileShape) -> Option<Rc<dyn CompiledFunction>>;

thread_local! {
    /// It lies outside this crate, to be built for size. There is none outside wasm.
    pub static FUSED_TILES: Cell<Option<FusedTiles>> = const { Cell::new(None) };
}

/// A loop that keeps the sums for `rows` rows and `strip` bytes of columns in registers.
#[derive(Clone)]
pub struct Tiles {
    pub rows: usize,
    pub strip: usize,
    dtype: DType,
    plain: unsafe fn(&Block, usize, bool),
    /// Takes the place of `plain`.
    fused: Option<Rc<dyn CompiledFunction>>,
    store_edge: unsafe fn(&Block, *const u8, usize, usize, bool),
}

impl Tiles {
    fn new<T: Lane, const PARTS: usize, const LINES: usize, const VECTORS: usize>(
        dtype: DType,
    ) -> Self {
        const { assert!(LINES <= LARGEST_SIDE && VECTORS <= LARGEST_SIDE) };
        Self {
            rows: LINES / PARTS,
            strip: VECTORS * VECTOR_BYTES,
            dtype,
            plain: strips::<T, PARTS, LINES, VECTORS>,
            fused: None,
            store_edge: store_edge::<T>,
        }
    }

    /// Multiplies and adds in one instruction from now on, if the dtype and the engine have one.
    pub fn fuse(&mut self) {
        let (dtype, rows, vectors) = (self.dtype, self.rows, self.strip / VECTOR_BYTES);
        self.fused = FUSED_TILES.get().and_then(|fused| fused(TileShape { dtype, rows, vectors }));
    }

    /// Multiplies a block of up to `rows` rows, and stores the result or adds it to what is there.
    ///
    /// # Safety
    /// The block must have rows and terms, and its elements must be valid. Each strip of `right`
    /// must have adjacent columns, and be readable to its full width.
    #[inline]
    pub unsafe fn run(&self, block: &Block, width: usize, accumulate: bool) {
        let bytes = block.columns * width;
        let (count, rest) = (bytes >> self.strip.trailing_zeros(), bytes & (self.strip - 1));
        if count > 0 {
            // SAFETY: these strips of the result are whole.
            unsafe { self.strips(block, count, accumulate) };
        }
        if rest > 0 {
            // The last strip takes the same loop, so that every element is rounded alike.
            let mut edge =
                std::mem::MaybeUninit::<[[Vector; LARGEST_SIDE]; LARGEST_SIDE]>::uninit();
            let mut last = Block { out: edge.as_mut_ptr().cast(), out_row: self.strip, ..*block };
            last.right.start = last.right.start.wrapping_offset(count as isize * last.right.next);
            let target = Block { out: block.out.wrapping_add(bytes - rest), ..*block };
            // SAFETY: `edge` has room for a whole strip, which is written before it is read. The
            // target has `rest` bytes in each row.
            unsafe {
                self.strips(&last, 1, false);
                (self.store_edge)(&target, last.out, self.strip, rest, accumulate);
            }
        }
    }

    /// # Safety
    /// As for the function `strips`, which the fused loop mirrors.
    #[inline]
    unsafe fn strips(&self, block: &Block, count: usize, accumulate: bool) {
        // SAFETY: the caller vouches for the block, and both loops have this tile's shape.
        unsafe {
            match &self.fused {
                Some(fused) => fused.call(
                    std::ptr::from_ref(block).expose_provenance(),
                    count,
                    accumulate.into(),
                ),
                None => (self.plain)(block, count, accumulate),
            }
        }
    }
}

pub struct Kernels {
    pub dots: unsafe fn(&Block, usize),
    /// For a real matrix times a vector.
    pub row_dots: Option<unsafe fn(&Block, usize)>,
    /// For a vector times a real matrix.
    pub add_rows: Option<unsafe fn(&Block)>,
    pub square: Tiles,
    /// For a single row.
    pub flat: Tiles,
}

impl Kernels {
    pub fn of(dtype: DType) -> Self {
        match dtype {
            DType::Float32 => Self::of_floats::<f32>(dtype),
            DType::Float64 => Self::of_floats::<f64>(dtype),
            DType::Complex64 => Self::new::<f32, 2>(dtype),
            DType::Complex128 => Self::new::<f64, 2>(dtype),
            DType::Int32 | DType::Uint32 => Self::new::<Wrapping<u32>, 1>(dtype),
            DType::Int64 | DType::Uint64 => Self::new::<Wrapping<u64>, 1>(dtype),
            _ => panic!("a product's dtype has at least 32 bits"),
        }
    }

    fn of_floats<T: Lane>(dtype: DType) -> Self {
        Self {
            row_dots: Some(row_dots::<T>),
            add_rows: Some(add_rows::<T>),
            ..Self::new::<T, 1>(dtype)
        }
    }

    fn new<T: Lane, const PARTS: usize>(dtype: DType) -> Self {
        // Eight sums and their operands fill the registers of x86-64.
        let square = Tiles::new::<T, PARTS, 4, 2>(dtype);
        let flat = Tiles::new::<T, PARTS, PARTS, 4>(dtype);
        Self { dots: dots::<T, PARTS>, row_dots: None, add_rows: None, square, flat }
    }
}

/// A loop of at most four turns, unrolled at any level of optimisation.
macro_rules! unrolled {
    ($index:ident < $count:expr, $body:block) => {
        unrolled!($index, $count, $body, 0 1 2 3)
    };
    ($index:ident, $count:expr, $body:block, $($turn:literal)*) => {$(
        let $index: usize = std::convert::identity($turn);
        if $index < $count $body
    )*};
}
pub(super) use unrolled;

/// Multiplies up to `LINES / PARTS` rows by `count` strips, and stores or adds the result. The real
/// and the imaginary parts of a row are separate lines, which are joined at the end.
///
/// # Safety
/// There must be at least one row, term and strip. The elements of `left` must be valid, and each
/// strip of `right` and of `out` must be valid to its full width of `VECTORS`.
unsafe fn strips<T: Lane, const PARTS: usize, const LINES: usize, const VECTORS: usize>(
    block: &Block,
    count: usize,
    accumulate: bool,
) {
    let &Block { left, right, mut out, out_row, rows, depth, .. } = block;
    let (zero, mut strip) = (T::zeroed().splat(), right.start);
    let mut lines = [0; LINES];
    unrolled!(line < LINES, {
        // Missing rows repeat the first, and are not stored.
        let row = if line / PARTS < rows { (line / PARTS) as isize } else { 0 };
        lines[line] = row * left.row + (line % PARTS * size_of::<T>()) as isize;
    });
    // SAFETY: only the elements of `left` and the strips are touched.
    unsafe {
        for _ in 0..count {
            let mut sums = [[zero; VECTORS]; LINES];
            let (mut a, mut b, mut terms) = (left.start, strip, depth);
            while terms > 0 {
                let mut values = [zero; VECTORS];
                unrolled!(v < VECTORS, { values[v] = b.cast::<Vector>().add(v).read_unaligned() });
                unrolled!(line < LINES, {
                    let factor = a.offset(lines[line]).cast::<T>().read().splat();
                    unrolled!(v < VECTORS, {
                        sums[line][v] = T::plus(sums[line][v], T::times(factor, values[v]));
                    });
                });
                (a, b) = (a.wrapping_offset(left.column), b.wrapping_offset(right.row));
                terms -= 1;
            }
            unrolled!(row < LINES / PARTS, {
                unrolled!(v < VECTORS, {
                    let mut sum = sums[row * PARTS][v];
                    if PARTS == 2 {
                        sum = T::plus(sum, turn::<T>(sums[row * PARTS + PARTS - 1][v]));
                    }
                    if row < rows {
                        let to = out.add(row * out_row).cast::<Vector>().add(v);
                        if accumulate {
                            sum = T::plus(sum, to.read_unaligned());
                        }
                        to.write_unaligned(sum);
                    }
                });
            });
            strip = strip.wrapping_offset(right.next);
            out = out.add(VECTORS * VECTOR_BYTES);
        }
    }
}

/// Stores or adds the first `bytes` of each row of `sums`, whose rows lie `strip` bytes apart.
///
/// # Safety
/// `sums` and the block's `out` must be aligned, and valid for that much in each of its rows.
unsafe fn store_edge<T: Lane>(
    block: &Block,
    sums: *const u8,
    strip: usize,
    bytes: usize,
    accumulate: bool,
) {
    for row in 0..block.rows {
        for lane in 0..bytes / size_of::<T>() {
            // SAFETY: the caller vouches for these lanes.
            unsafe {
                let to = block.out.add(row * block.out_row).cast::<T>().add(lane);
                let sum = *sums.add(row * strip).cast::<T>().add(lane);
                *to = if accumulate { *to + sum } else { sum };
            }
        }
    }
}
