//! A row times a real matrix, as a sum of multiples of the matrix's rows.

use super::kernels::Block;
use crate::vector::{Lane, VECTOR_BYTES, Vector};
use std::array::from_fn;

/// The rows that are added in one turn.
pub const SUMMED_ROWS: usize = 8;

/// Adds the product to the one row of `out`. A turn's rows are taken from far apart, so that each
/// load reads on where it stopped in the last turn, which the processor's prefetcher expects.
///
/// # Safety
/// The block's elements must be valid, the columns of `right` adjacent, and the depth a multiple of
/// `SUMMED_ROWS`.
pub unsafe fn add_rows<T: Lane>(block: &Block) {
    let &Block { left, right, out, depth, columns, .. } = block;
    let (turns, bytes) = (depth / SUMMED_ROWS, columns * size_of::<T>());
    let (whole, apart) = (bytes - bytes % VECTOR_BYTES, right.row * turns as isize);
    for turn in 0..turns {
        let first = right.at(turn, 0).start;
        // SAFETY: each term is less than the depth, and what is read at `at` ends within the row.
        unsafe {
            let factor = |term: usize| *left.at(0, term).start.cast::<T>();
            let (factors, mut at) =
                (from_fn::<_, SUMMED_ROWS, _>(|k| factor(turn + k * turns).splat()), 0);
            while at < whole {
                let load =
                    |k| first.add(at).offset(k as isize * apart).cast::<Vector>().read_unaligned();
                let term = |k| T::times(load(k), factors[k]);
                let sum = (1..SUMMED_ROWS).fold(term(0), |sum, k| T::plus(sum, term(k)));
                let to = out.add(at).cast::<Vector>();
                to.write_unaligned(T::plus(sum, to.read_unaligned()));
                at += VECTOR_BYTES;
            }
            // The last few columns are rounded alike.
            while at < bytes {
                let (mut sum, mut term) = (T::zeroed(), turn);
                while term < depth {
                    sum = sum + *right.at(term, 0).start.add(at).cast::<T>() * factor(term);
                    term += turns;
                }
                *out.add(at).cast::<T>() = sum + *out.add(at).cast::<T>();
                at += size_of::<T>();
            }
        }
    }
}
