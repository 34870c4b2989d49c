//! Products of several matrices.

use super::dot;
use crate::array::Array;
use crate::ensure;
use crate::error::Result;
use crate::layout::Tuple;
use crate::value::Target;

/// The search for the best order is cubic, so a longer chain is first cut in halves.
const LONGEST_SEARCHED: usize = 64;

/// `linalg.multi_dot(arrays, *, out=null)`
///
/// The product of two or more matrices, in the order that takes the fewest multiplications. The
/// first and the last may be vectors.
pub fn multi_dot(arrays: &[Array], out: Option<Target>) -> Result<Array> {
    let count = arrays.len();
    ensure!(count >= 2, Value, "needs at least two arrays");
    for (at, array) in arrays.iter().enumerate() {
        let may_be_vector = at == 0 || at == count - 1;
        let fits = count == 2 || array.rank() == 2 || may_be_vector && array.rank() == 1;
        ensure!(fits, LinAlg, "shape {} is not a matrix's", Tuple(array.shape()));
    }
    product(arrays, out)
}

fn product(arrays: &[Array], out: Option<Target>) -> Result<Array> {
    let cut = match arrays.len() {
        1 => return Ok(arrays[0].clone()),
        3..=LONGEST_SEARCHED => best_cut(arrays),
        count => count / 2,
    };
    dot(product(&arrays[..cut], None)?.into(), product(&arrays[cut..], None)?.into(), out)
}

/// How many factors go into the left operand of the last product.
#[cfg_attr(not(debug_assertions), track_caller)]
fn best_cut(arrays: &[Array]) -> usize {
    let count = arrays.len();
    // Factor `k` has the shape `(lengths[k], lengths[k + 1])`. A symbolic length counts as moderate.
    let mut lengths = [1.0; LONGEST_SEARCHED + 1];
    for (k, array) in arrays.iter().enumerate() {
        let first = if k == 0 { 2 - array.rank() } else { k };
        for (axis, dim) in array.shape().iter().enumerate() {
            lengths[first + axis] = dim.known().unwrap_or(100) as f64;
        }
    }
    // The cost of the factors `start..end` is at `start * count + end`. The whole chain comes last.
    let (mut costs, mut best) = (vec![0.0; count * count + 1], 1);
    for start in (0..count).rev() {
        for end in start + 2..count + 1 {
            let mut least = f64::INFINITY;
            for cut in start + 1..end {
                let parts = costs[start * count + cut] + costs[cut * count + end];
                let cost = parts + lengths[start] * lengths[cut] * lengths[end];
                if cost < least {
                    (least, best) = (cost, cut);
                }
            }
            costs[start * count + end] = least;
        }
    }
    best
}
