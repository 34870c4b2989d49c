//! The inner loops of products. Elements have `PARTS` lanes: one, or two if they are complex.

use super::vector::{Lane, VECTOR_BYTES, Vector, turn};
use crate::dtype::DType;
use std::num::Wrapping;

/// Terms are summed in runs of this many, so that rounding errors grow slowly.
const RUN: usize = 2048;

/// Elements in memory. All steps are in bytes.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub start: *const u8,
    pub row: isize,
    pub column: isize,
    /// From one matrix to the next for `dots`, and from one strip to the next for `tiles`.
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

/// A loop that keeps the sums for `rows` rows and `strip` bytes of columns in registers.
#[derive(Clone, Copy)]
pub struct Tiles {
    pub run: unsafe fn(&Block, bool),
    pub rows: usize,
    pub strip: usize,
}

pub struct Kernels {
    pub dots: unsafe fn(&Block, usize),
    pub square: Tiles,
    /// For a single row.
    pub flat: Tiles,
}

impl Kernels {
    pub fn of(dtype: DType) -> Self {
        match (dtype, dtype.width()) {
            (DType::Float32, _) => Self::new::<f32, 1>(),
            (DType::Float64, _) => Self::new::<f64, 1>(),
            (DType::Complex64, _) => Self::new::<f32, 2>(),
            (DType::Complex128, _) => Self::new::<f64, 2>(),
            (_, 4) => Self::new::<Wrapping<u32>, 1>(),
            _ => Self::new::<Wrapping<u64>, 1>(),
        }
    }

    fn new<T: Lane, const PARTS: usize>() -> Self {
        // Eight sums and their operands fill the registers of x86-64.
        let run = tiles::<T, PARTS, 4, 2>;
        let square = Tiles { run, rows: 4 / PARTS, strip: 2 * VECTOR_BYTES };
        let flat = Tiles { run: tiles::<T, PARTS, PARTS, 4>, rows: 1, strip: 4 * VECTOR_BYTES };
        Self { dots: dots::<T, PARTS>, square, flat }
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

/// Multiplies up to `LINES / PARTS` rows, strip by strip, and stores or adds the result. The real
/// and the imaginary parts of a row are separate lines, which are joined at the end.
///
/// # Safety
/// The block's elements must be valid. Each strip of `right` must have adjacent columns, and be
/// readable to its full width of `VECTORS`.
unsafe fn tiles<T: Lane, const PARTS: usize, const LINES: usize, const VECTORS: usize>(
    block: &Block,
    accumulate: bool,
) {
    let &Block { left, right, mut out, out_row, rows, depth, columns } = block;
    let (zero, lanes) = (T::zeroed().splat(), VECTORS * VECTOR_BYTES / size_of::<T>());
    let (mut strip, mut remaining) = (right.start, columns * PARTS);
    let mut lines = [0; LINES];
    unrolled!(line < LINES, {
        // Missing rows repeat the first, and are not stored.
        let row = if line / PARTS < rows { (line / PARTS) as isize } else { 0 };
        lines[line] = row * left.row + (line % PARTS * size_of::<T>()) as isize;
    });
    // SAFETY: only the block's elements and the rest of the last strip are touched.
    unsafe {
        loop {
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
            let mut edge = [[zero; VECTORS]; LINES];
            unrolled!(row < LINES / PARTS, {
                unrolled!(v < VECTORS, {
                    let mut sum = sums[row * PARTS][v];
                    if PARTS == 2 {
                        sum = T::plus(sum, turn::<T>(sums[row * PARTS + PARTS - 1][v]));
                    }
                    if remaining < lanes {
                        edge[row][v] = sum;
                    } else if row < rows {
                        let to = out.add(row * out_row).cast::<Vector>().add(v);
                        if accumulate {
                            sum = T::plus(sum, to.read_unaligned());
                        }
                        to.write_unaligned(sum);
                    }
                });
            });
            if remaining < lanes {
                return store_edge::<T>(
                    edge.as_ptr().cast(),
                    lanes,
                    out,
                    block,
                    remaining,
                    accumulate,
                );
            }
            remaining -= lanes;
            if remaining == 0 {
                return;
            }
            (strip, out) = (strip.offset(right.next), out.add(VECTORS * VECTOR_BYTES));
        }
    }
}

/// Stores or adds the first `count` of the `lanes` sums in each row.
///
/// # Safety
/// `sums` and `out` must be valid for that many lanes in each of the block's rows.
#[inline(never)]
unsafe fn store_edge<T: Lane>(
    sums: *const T,
    lanes: usize,
    out: *mut u8,
    block: &Block,
    count: usize,
    accumulate: bool,
) {
    for row in 0..block.rows {
        for lane in 0..count {
            // SAFETY: the caller vouches for these lanes.
            unsafe {
                let to = out.add(row * block.out_row).cast::<T>().add(lane);
                let sum = *sums.add(row * lanes + lane);
                *to = if accumulate { *to + sum } else { sum };
            }
        }
    }
}

/// Computes `count` products element by element, and stores them one after another.
///
/// # Safety
/// The elements of all those blocks must be valid, and `out` must have no gaps between rows.
unsafe fn dots<T: Lane, const PARTS: usize>(block: &Block, count: usize) {
    let &Block { mut left, mut right, out, rows, depth, columns, .. } = block;
    let mut out = out.cast::<T>();
    for _ in 0..count {
        for row in 0..rows {
            for column in 0..columns {
                let (a, b) = (left.at(row, 0), right.at(0, column));
                // SAFETY: the row, the column and the result belong to one of the blocks.
                unsafe {
                    let sum = match depth < 16 {
                        true => short_dot::<T, PARTS>(a, b, depth),
                        false => long_dot::<T, PARTS>(a, b, depth),
                    };
                    unrolled!(part < PARTS, { *out.add(part) = sum[part] });
                    out = out.add(PARTS);
                }
            }
        }
        left.start = left.start.wrapping_offset(left.next);
        right.start = right.start.wrapping_offset(right.next);
    }
}

/// # Safety
/// The first `terms` elements of the row `a` and of the column `b` must be valid.
#[inline(always)]
unsafe fn short_dot<T: Lane, const PARTS: usize>(a: Matrix, b: Matrix, terms: usize) -> [T; 2] {
    let [mut re, mut im] = [T::zeroed(); 2];
    for term in 0..terms {
        let (x, y) = (a.at(0, term).start.cast::<T>(), b.at(term, 0).start.cast::<T>());
        // SAFETY: the caller vouches for both elements.
        unsafe {
            if PARTS == 1 {
                re = re + *x * *y;
            } else {
                re = re + (*x * *y - *x.add(1) * *y.add(1));
                im = im + (*x * *y.add(1) + *x.add(1) * *y);
            }
        }
    }
    [re, im]
}

/// # Safety
/// As for `short_dot`.
#[inline(never)]
unsafe fn long_dot<T: Lane, const PARTS: usize>(a: Matrix, b: Matrix, terms: usize) -> [T; 2] {
    let (width, zero) = (PARTS * size_of::<T>(), T::zeroed().splat());
    let is_dense = a.column == width as isize && b.row == width as isize;
    let (step, mut total, mut done) = (4 * VECTOR_BYTES / width, [T::zeroed(); 2], 0);
    while done < terms {
        let (a, b, mut run) = (a.at(0, done), b.at(done, 0), RUN.min(terms - done));
        let mut sum = [T::zeroed(); 2];
        // SAFETY: the run lies within the terms, which are adjacent where vectors are read.
        unsafe {
            if is_dense && run >= step {
                run -= run % step;
                // With `b` turned, the same lanewise products give the imaginary part.
                let mut sums = [[zero; 4]; PARTS];
                let (mut x, mut y) = (a.start.cast::<Vector>(), b.start.cast::<Vector>());
                let end = x.add(run / step * 4);
                while x != end {
                    unrolled!(v < 4, {
                        let (x, y) = (x.add(v).read_unaligned(), y.add(v).read_unaligned());
                        unrolled!(part < PARTS, {
                            let y = if part == 0 { y } else { turn::<T>(y) };
                            sums[part][v] = T::plus(sums[part][v], T::times(x, y));
                        });
                    });
                    (x, y) = (x.add(4), y.add(4));
                }
                unrolled!(part < PARTS, {
                    let [p, q, r, s] = sums[part];
                    let lanes = T::plus(T::plus(p, q), T::plus(r, s));
                    unrolled!(lane < VECTOR_BYTES / size_of::<T>(), {
                        let value = *(&raw const lanes).cast::<T>().add(lane);
                        let is_negated = PARTS == 2 && lane % 2 != part;
                        sum[part] = if is_negated { sum[part] - value } else { sum[part] + value };
                    });
                });
            } else {
                sum = short_dot::<T, PARTS>(a, b, run);
            }
        }
        unrolled!(part < PARTS, { total[part] = total[part] + sum[part] });
        done += run;
    }
    total
}
