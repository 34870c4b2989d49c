//! The commonest reductions, along rows that lie without gaps. They are read in place, with none of
//! the tiles and buffers of `reduce`.

use super::values::Values;
use super::{Bytes, Output, mask};
use crate::dtype::{DType, Element};
use crate::error::Result;
use crate::kernel::{Expr, Reduction};
use crate::layout::Space;
use crate::scalar::Op;
use crate::typed::{cast_slice, cast_slice_mut};
use crate::vector::{Lane, Ordered, Vector, extreme};
use bytemuck::{Pod, bytes_of, cast, pod_read_unaligned};
use num_traits::Float;

/// Many rows that are shorter than this are better reduced side by side.
const SHORTEST: usize = 24;
/// The longest sum that `reduce` would take in one tile, and whose order is therefore known.
const LONGEST: usize = super::tile::LARGE_TILE;

/// Reduces a row and an initial value into one element, with the help of some scratch.
type Fold = fn(&[u8], Option<&Element>, &mut [u8], &mut [u8]);

fn fold_of(reduction: &Reduction, length: usize) -> Option<Fold> {
    use DType::*;
    let dtype = match reduction.lambda.nodes() {
        [(Expr::Load { at, .. }, dtype)] if at.is_empty() => *dtype,
        [(Expr::Load { at, .. }, Bool), (Expr::Cast(_), Int64)] if at.is_empty() => {
            return (reduction.op == Op::Add).then_some(count);
        }
        _ => return None,
    };
    fold_for(reduction.op, dtype, length)
}

fn fold_for(op: Op, dtype: DType, length: usize) -> Option<Fold> {
    use DType::*;
    Some(match (op, dtype) {
        (Op::Add, Float32) if length <= LONGEST => sum::<f32>,
        (Op::Add, Float64) if length <= LONGEST => sum::<f64>,
        (Op::Maximum, Float32) => extremum::<f32, true>,
        (Op::Maximum, Float64) => extremum::<f64, true>,
        (Op::Minimum, Float32) => extremum::<f32, false>,
        (Op::Minimum, Float64) => extremum::<f64, false>,
        (Op::LogicalOr | Op::Maximum, Bool) => seek::<1>,
        (Op::LogicalAnd | Op::Minimum, Bool) => seek::<0>,
        _ => return None,
    })
}

/// Reduces one short row, if it is one of the commonest kinds, as a reduction with no initial value does.
pub fn reduce_row(op: Op, dtype: DType, row: &[u8], result: &mut [u8]) -> Option<()> {
    let length = row.len() / dtype.width();
    let mut scratch = [0u64; 128];
    (2 * (length / 8 + 8) <= scratch.len()).then_some(())?;
    let zero = (op == Op::Add).then(|| Element::zero(dtype));
    fold_for(op, dtype, length)?(row, zero.as_ref(), cast_slice_mut(&mut scratch), result);
    Some(())
}

/// Whether it has done the reduction, whose space has one reduced axis, which is dense.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn reduce_rows(
    reduction: &Reduction,
    values: &mut Values,
    space: &Space,
    output: &mut Output,
) -> Result<bool> {
    let (length, walk, count) = (space.shape[0], &space.walks[0], output.layout.size());
    let pays = length >= SHORTEST || count <= SHORTEST;
    let (Some(fold), true) = (fold_of(reduction, length), pays) else { return Ok(false) };
    let (width, dtype) = (values.input.dtype.width(), output.dtype);
    // Only a sum of floats depends on its order, and that is never longer.
    let (result_width, piece) =
        (dtype.width(), if values.are_computed() { LONGEST } else { length });
    let mut scratch = Bytes::new(2 * (length.min(LONGEST) / 8 + 8), width)?;
    let (last, results) = (space.rank() - 1, output.elements_mut::<u8>());
    for (number, sheet) in results.chunks_mut(space.shape[last] * result_width).enumerate() {
        let (mut start, mut rest) = (walk.offset, number);
        for axis in (1..last).rev() {
            start += (rest % space.shape[axis]) as isize * walk.strides[axis];
            rest /= space.shape[axis];
        }
        for result in sheet.chunks_mut(result_width) {
            let (mut initial, mut done) = (reduction.initial, 0);
            loop {
                let (at, count) = (start as usize + done, piece.min(length - done));
                let (first, memory) = values.holding(at, count)?;
                let row = &memory[(at - first) * width..][..count * width];
                fold(row, initial.as_ref(), &mut scratch, result);
                done += count;
                if done == length {
                    break;
                }
                initial = Some(Element::from_bytes(dtype, result));
            }
            start = start.wrapping_add(walk.strides[last]);
        }
    }
    Ok(true)
}

fn value_of<T: Pod>(element: &Element) -> T {
    pod_read_unaligned(&element.bytes()[..size_of::<T>()])
}

fn count(row: &[u8], initial: Option<&Element>, _: &mut [u8], result: &mut [u8]) {
    let total = (mask::count(row) as i64).wrapping_add(initial.map_or(0, value_of));
    result.copy_from_slice(bytes_of(&total));
}

/// `any` or `all`, which are settled by the first element that is `DECISIVE`.
fn seek<const DECISIVE: u8>(
    row: &[u8],
    initial: Option<&Element>,
    _: &mut [u8],
    result: &mut [u8],
) {
    let is_found = initial.map(value_of) == Some(DECISIVE) || mask::find(row, DECISIVE).is_some();
    result[0] = DECISIVE ^ u8::from(!is_found);
}

fn sum<T: Float + Pod>(
    row: &[u8],
    initial: Option<&Element>,
    scratch: &mut [u8],
    result: &mut [u8],
) {
    let total = add_up::<T>(cast_slice(row), cast_slice_mut(scratch));
    let total = initial.map_or(total, |initial| value_of::<T>(initial) + total);
    result.copy_from_slice(bytes_of(&total));
}

/// The first NaN, if there is one.
fn extremum<T: Float + Lane + Ordered, const GREATEST: bool>(
    row: &[u8],
    initial: Option<&Element>,
    _: &mut [u8],
    result: &mut [u8],
) {
    let (values, pick) = (cast_slice::<u8, T>(row), extreme::<T, GREATEST>);
    let first = initial.map_or(values[0], value_of);
    // `pick` passes over a NaN on its right, but a sum shows it.
    let (mut best, mut sum) = (first.splat(), first.splat());
    let mut take = |[a, b, c, d]: [Vector; 4]| {
        best = pick(best, pick(pick(a, b), pick(c, d)));
        sum = T::plus(sum, T::plus(T::plus(a, b), T::plus(c, d)));
    };
    match row.last_chunk::<64>() {
        // The last run may overlap the one before.
        Some(last) => row.as_chunks().0.iter().chain([last]).for_each(|&run| take(cast(run))),
        None => values.iter().for_each(|value| take([value.splat(); 4])),
    }
    let (best, sum) = ([best], [sum]);
    let has_nan = cast_slice::<_, T>(&sum).iter().any(|lane| lane.is_nan());
    let nan = has_nan.then(|| values.iter().find(|value| value.is_nan())).flatten();
    let beats = |a: T, b: T| if GREATEST { b < a } else { a < b };
    let best = cast_slice(&best).iter().fold(first, |a, &b| if beats(b, a) { b } else { a });
    result.copy_from_slice(bytes_of(nan.unwrap_or(&best)));
}

/// Adds in the order of `reduce`'s tree, so that a sum has the same bits by either: eight runs into
/// one while there are that many, and then two.
#[inline(always)]
fn add_up<T: Float>(values: &[T], scratch: &mut [T]) -> T {
    let (mut current, mut spare) = scratch.split_at_mut(scratch.len() / 2);
    let mut length = eighths(values, current);
    while length >= 8 {
        length = eighths(&current[..length], spare);
        std::mem::swap(&mut current, &mut spare);
    }
    let [a, b, c, d, e, f, g] = *current.first_chunk().expect("the scratch has room to spare");
    match length {
        1 => a,
        2 => a + b,
        3 => a + b + c,
        4 => (a + c) + (b + d),
        5 => (a + c) + (b + d) + e,
        6 => (a + d) + (b + e) + (c + f),
        _ => ((a + d) + (c + f)) + ((b + e) + g),
    }
}

/// Adds eight equal runs into one, keeps the values that are left over, and gives the new length.
#[inline(never)]
fn eighths<T: Float>(values: &[T], out: &mut [T]) -> usize {
    let count = values.len() / 8;
    let [a, b, c, d, e, f, g, h] = std::array::from_fn(|part| &values[part * count..][..count]);
    let (out, after) = out.split_at_mut(count);
    for i in 0..count {
        out[i] = ((a[i] + b[i]) + (c[i] + d[i])) + ((e[i] + f[i]) + (g[i] + h[i]));
    }
    let rest = &values[8 * count..];
    // A loop with a fixed bound is unrolled. Another would become a slow call of `memory.copy`.
    for k in [0, 1, 2, 3, 4, 5, 6] {
        if let Some(&value) = rest.get(k) {
            after[k] = value;
        }
    }
    count + rest.len()
}

/// `eighths` for sums of rows of any width, whose number is a multiple of eight.
pub fn add_eighths<T: Float + Pod>(values: &[u8], out: &mut [u8]) {
    eighths::<T>(cast_slice(values), cast_slice_mut(out));
}
