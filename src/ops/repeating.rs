//! Repeating, rolling and turning arrays.

use super::gathering::flat_or_along;
use crate::array::{Array, Chained, concatenate};
use crate::dtype::DType;
use crate::error::{ErrorKind, Result};
use crate::kernel::IndexMode;
use crate::layout::{Dim, Tuple, normalize_axes};
use crate::runtime::Context;
use crate::value::{Axes, Indices, Integers, Shape};
use crate::{ensure, error};

/// `tile(A, reps)`
///
/// The whole array, repeated along each axis. The counts belong to the last axes.
pub fn tile(a: &Array, Shape(reps): Shape) -> Result<Array> {
    let is_valid = !reps.iter().any(|count| count.is_negative());
    ensure!(is_valid, Value, "the counts {} include a negative one", Tuple(&reps));
    let mut view = a.with_rank(reps.len())?;
    let mut shape = view.shape().to_vec();
    for (axis, &count) in (0..shape.len()).rev().zip(reps.iter().rev()) {
        if count != 1 {
            shape[axis] = shape[axis] * count;
            view = repeated_on(&view, axis, count)?;
        }
    }
    view.copy().reshape(&shape)
}

/// A view that repeats the array along a new axis.
fn repeated_on(a: &Array, axis: usize, count: Dim) -> Result<Array> {
    let view = a.insert_axes(axis, 1)?;
    view.broadcast_to(&view.shape_with(axis, count))
}

/// `repeat(a, repeats, axis=null)`
///
/// Each slice along an axis, or each element, repeated in place. `repeats` is one count, or one
/// for each; it must be on the host.
pub fn repeat(a: &Array, repeats: Indices, axis: Option<i64>) -> Result<Array> {
    let ((a, axis), repeats) = (flat_or_along(a, axis)?, repeats.within_int64()?);
    let (length, shape) = (a.dim(axis), Tuple(repeats.shape()));
    let fits = repeats.rank() <= 1 && (repeats.size() == 1 || repeats.size() == length);
    ensure!(fits, Value, "counts of shape {shape} do not fit an axis of length {length}");
    let counts = integers_now(repeats)?;
    ensure!(counts.iter().all(|&count| count >= 0), Value, "a count is negative");
    let [count] = counts[..] else { return repeat_each(&a, axis, &counts) };
    repeated_on(&a, axis + 1, count.into()).copy().reshape(&a.shape_with(axis, length * count))
}

/// Repeats each slice along `axis` by its own count, which is not negative.
pub fn repeat_each(a: &Array, axis: usize, counts: &[i64]) -> Result<Array> {
    let total = counts.iter().fold(Dim::from(0), |total, &count| total + count);
    take_positions(a, axis, total, &mut |mut positions| {
        for (position, &count) in counts.iter().enumerate() {
            let run = positions.split_off_mut(..count as usize).expect("the counts sum to `total`");
            run.fill(position as i32);
        }
    })
}

/// The slices along `axis` at `count` positions, which `fill` writes on the host.
pub fn take_positions(
    a: &Array,
    axis: usize,
    count: Dim,
    fill: &mut dyn FnMut(&mut [i32]),
) -> Result<Array> {
    let positions = Array::filled(&[count], DType::Int32, &mut |bytes| {
        fill(bytemuck::cast_slice_mut(bytes));
        Ok(())
    })?;
    a.take(axis, &positions, IndexMode::Checked)
}

/// A table of `length` integers, each with this value.
pub fn table(length: Dim, value: i64) -> Result<Vec<i64>> {
    let (length, mut table) = (length.known()? as usize, Vec::new());
    table.try_reserve_exact(length).map_err(|_| error!(Memory, "no room for {length} counts"))?;
    table.resize(length, value);
    Ok(table)
}

/// The values, in C order, of an array of integers or booleans on the host.
pub fn integers_now(a: &Array) -> Result<Vec<i64>> {
    let values = Context::on_host(|| a.cast(DType::Int64)).read_now()?;
    let mut integers = table(a.size(), 0)?;
    bytemuck::cast_slice_mut(&mut integers).copy_from_slice(values.bytes());
    Ok(integers)
}

/// `roll(a, shift, axis=null)`
///
/// A copy with the elements moved along some axes, or in C order; those that pass the end come
/// back at the start.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn roll(a: &Array, shift: Integers, Axes(axes): Axes) -> Result<Array> {
    let Some(axes) = axes else {
        return roll(&a.ravel()?, shift, Axes(Some(vec![0]))).reshape(a.shape());
    };
    let shifts = shift.0;
    let count = if shifts.len() == 1 { axes.len() } else { shifts.len() };
    let fits = axes.len() == 1 || axes.len() == count;
    ensure!(fits, Value, "shifts {} do not match axes {}", Tuple(&shifts), Tuple(&axes));
    let (mut totals, mut rolled) = (vec![0; a.rank()], a.clone());
    for pair in 0..count {
        let (axis, shift) = (a.axis(axes[pair % axes.len()])?, shifts[pair % shifts.len()]);
        if let Ok(period) = a.dim(axis).known().map(|length| length.max(1)) {
            totals[axis] = (totals[axis] + shift.rem_euclid(period)) % period;
        } else {
            let sources = Array::iota(a.dim(axis), DType::Int64).sub(shift)?;
            rolled = rolled.take(axis, &sources, IndexMode::Wrap)?;
        }
    }
    for (axis, &shift) in totals.iter().enumerate().filter(|pair| *pair.1 != 0) {
        let cut = a.dim(axis) - shift;
        rolled =
            concatenate(&[rolled.slice(axis, cut, shift)?, rolled.slice(axis, 0, cut)?], axis)?;
    }
    if rolled.is(a) { a.copy() } else { Ok(rolled) }
}

/// `rot90(m, k=1, axes=[0, 1])`
///
/// A view that is turned by `k` right angles, from the first of two axes towards the second.
pub fn rot90(m: &Array, k: i64, Integers(axes): Integers) -> Result<Array> {
    ensure!(axes.len() == 2, Value, "{} is not a pair of axes", Tuple(&axes));
    let axes = normalize_axes(&axes, m.rank()).map_err(|e| e.with_kind(ErrorKind::Value))?;
    let mut view = m.clone();
    for _ in 0..k.rem_euclid(4) {
        view = view.reversed(axes[1])?.swap_axes(axes[0], axes[1])?;
    }
    Ok(view)
}
