//! Products whose vectors run along the terms of a sum, and not across its results.

use super::kernels::{Block, Matrix, unrolled};
use crate::vector::{Lane, VECTOR_BYTES, Vector, turn};

/// Terms are summed in runs of this many, so that rounding errors grow slowly.
const RUN: usize = 2048;

/// Computes `count` products of a real matrix and a column, and stores them one after another.
/// Four rows at a time share the column's loads, and keep more of memory in flight. They are taken
/// from far apart, so that each turn reads on where the last one stopped.
///
/// # Safety
/// The elements of all those blocks must be valid, and the terms of each sum adjacent.
pub unsafe fn row_dots<T: Lane>(block: &Block, count: usize) {
    let &Block { mut left, mut right, out, rows, depth, .. } = block;
    let mut out = out.cast::<T>();
    let apart = rows.div_ceil(4);
    for _ in 0..count {
        for first in 0..apart {
            // Missing rows repeat the last, so that every row is rounded alike.
            let chosen = [0, 1, 2, 3].map(|k| (first + k * apart).min(rows - 1));
            let starts = chosen.map(|row| left.at(row, 0).start.cast());
            // SAFETY: these rows, the column and the results belong to one of the blocks.
            unsafe {
                let sums = four_dots::<T>(starts, right.start.cast(), depth);
                unrolled!(k < 4, { *out.add(chosen[k]) = sums[k] });
            }
        }
        out = out.wrapping_add(rows);
        left.start = left.start.wrapping_offset(left.next);
        right.start = right.start.wrapping_offset(right.next);
    }
}

/// # Safety
/// The rows and the column must each have `terms` adjacent elements.
#[inline(always)]
unsafe fn four_dots<T: Lane>(rows: [*const T; 4], column: *const T, terms: usize) -> [T; 4] {
    let (lanes, mut totals, mut done) = (VECTOR_BYTES / size_of::<T>(), [T::zeroed(); 4], 0);
    let whole = terms - terms % (2 * lanes);
    // SAFETY: all that is read lies before `terms`.
    unsafe {
        let load = |start: *const T, at: usize| start.add(at).cast::<Vector>().read_unaligned();
        while done < whole {
            // An engine loads all ten vectors first, which leaves registers for one sum a row.
            let (end, mut sums) = (whole.min(done + RUN / 2), [T::zeroed().splat(); 4]);
            while done < end {
                let factors = [load(column, done), load(column, done + lanes)];
                unrolled!(k < 4, {
                    let term = |v: usize| T::times(load(rows[k], done + v * lanes), factors[v]);
                    sums[k] = T::plus(sums[k], T::plus(term(0), term(1)));
                });
                done += 2 * lanes;
            }
            unrolled!(k < 4, {
                let sum = sums[k];
                unrolled!(lane < lanes, {
                    totals[k] = totals[k] + *(&raw const sum).cast::<T>().add(lane);
                });
            });
        }
        for at in whole..terms {
            unrolled!(k < 4, { totals[k] = totals[k] + *rows[k].add(at) * *column.add(at) });
        }
    }
    totals
}

/// Computes `count` products element by element, and stores them one after another.
///
/// # Safety
/// The elements of all those blocks must be valid, and `out` must have no gaps between rows.
pub unsafe fn dots<T: Lane, const PARTS: usize>(block: &Block, count: usize) {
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
            } else if PARTS == 1 && run >= 16 {
                // Four sums side by side, since each addition must wait for the last.
                run -= run % 4;
                let (mut sums, mut term) = ([T::zeroed(); 4], 0);
                while term < run {
                    unrolled!(k < 4, {
                        let (x, y) = (a.at(0, term + k).start, b.at(term + k, 0).start);
                        sums[k] = sums[k] + *x.cast::<T>() * *y.cast::<T>();
                    });
                    term += 4;
                }
                sum[0] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            } else {
                sum = short_dot::<T, PARTS>(a, b, run);
            }
        }
        unrolled!(part < PARTS, { total[part] = total[part] + sum[part] });
        done += run;
    }
    total
}
