//! The methods of ufuncs. The wrapper passes each the name of its ufunc.

use super::{Where, as_second_operand, to_operand};
use crate::array::{Array, Chained, Operand, concatenate, map, resolve, to_pair};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::layout::{Dim, other_axes};
use crate::ops::checks::check_vector;
use crate::ops::gathering::take_along_axis;
use crate::ops::keys::{Key, Selection};
use crate::ops::reduction::masked::masked;
use crate::ops::reduction::running::scan;
use crate::ops::reduction::{accumulator, fold, keep_axes};
use crate::ops::repeating::{integers_now, repeat_each};
use crate::ops::scattering::{AxisIndices, combine_at};
use crate::ops::sorting::argsort;
use crate::scalar::{Op, Signature};
use crate::value::{Axes, Data, FromValue, Indices, Target, Value};
use crate::{ensure, error, fail};

/// The gradient of an operation that cannot be regrouped takes a step for each element.
const MOST_STEPS: i64 = 256;
/// A longer run of float32 loses too much when it is summed in order.
const LONG_RUN: i64 = 256;

/// The name of a binary ufunc.
pub struct Ufunc(Op);

impl FromValue for Ufunc {
    fn from_value(value: Value) -> Result<Self> {
        named(&String::from_value(value)?, 2).map(Self)
    }
}

fn named(name: &str, arity: usize) -> Result<Op> {
    let op = Op::ALL.into_iter().find(|op| op.name() == name && op.arity() == arity);
    let kind = if arity == 1 { "unary" } else { "binary" };
    op.ok_or_else(|| error!(Value, "'{name:.60}' is not a {kind} ufunc"))
}

fn identity(op: Op, dtype: DType) -> Option<Scalar> {
    Some(match op {
        Op::Add | Op::Hypot | Op::LogicalOr | Op::LogicalXor => 0.into(),
        Op::BitwiseOr | Op::BitwiseXor | Op::Gcd => 0.into(),
        Op::Multiply | Op::LogicalAnd => 1.into(),
        Op::BitwiseAnd => {
            let (least, most) = dtype.integer_range().unwrap_or((0, 1));
            Scalar::Int(least | most)
        }
        Op::Logaddexp | Op::Logaddexp2 => f64::NEG_INFINITY.into(),
        _ => return None,
    })
}

/// The dtype of the loop whose results are also its first operands.
fn running_dtype(op: Op, a: &Array, dtype: Option<DType>) -> Result<DType> {
    let widens = matches!(op, Op::Add | Op::Multiply);
    let given = dtype.unwrap_or(if widens { accumulator(a.dtype()) } else { a.dtype() });
    let operand = Operand::from(Array::scalar(0.into(), given)?);
    let Signature { inputs, output, .. } = resolve(op, &[operand.clone(), operand], dtype)?;
    ensure!(inputs[0] == output, Type, "{} cannot take its own {output} results", op.name());
    Ok(output)
}

/// Whether the primitives that fold have a gradient for the operation, or need none.
fn has_gradient(op: Op, dtype: DType) -> bool {
    matches!(op, Op::Add | Op::Multiply) || !dtype.is_inexact()
}

/// The running results along axis 0, of values in the loop's dtype.
fn running(op: Op, a: &Array) -> Result<Array> {
    if a.is_empty() {
        return a.copy();
    }
    let (first, rest) = (a.slice(0, 0, 1)?, a.slice(0, 1, a.dim(0) - 1)?);
    // A sum has a gradient and runs on the GPU.
    if op == Op::Subtract {
        return scan(Op::Add, &concatenate(&[first, rest.unary(Op::Negative)?], 0)?, 0);
    }
    let a = &match op {
        Op::Power => {
            concatenate(&[first, as_second_operand(Signature::exact(op, a.dtype()), &rest)?], 0)?
        }
        _ => a.clone(),
    };
    let results = scan(op, a, 0)?;
    let length = a.dim(0).known().ok().filter(|&own| op.is_associative() || own <= MOST_STEPS);
    match length {
        Some(length) if !has_gradient(op, a.dtype()) => {
            results.differentiated_as(&|| stepwise(op, a, length))
        }
        _ => Ok(results),
    }
}

/// `running` in elementwise steps: by doubling where the operation allows, and otherwise in order.
fn stepwise(op: Op, a: &Array, length: i64) -> Result<Array> {
    if !op.is_associative() {
        let mut rows = vec![a.slice(0, 0, 1)?];
        for at in 1..length {
            rows.push(rows[at as usize - 1].binary(op, a.slice(0, at, 1))?);
        }
        return concatenate(&rows, 0);
    }
    let (mut results, mut reach) = (a.clone(), 1);
    while reach < length {
        let earlier = results.slice(0, 0, length - reach)?;
        let later = earlier.binary(op, results.slice(0, reach, length - reach))?;
        results = concatenate(&[results.slice(0, 0, reach)?, later], 0)?;
        reach *= 2;
    }
    Ok(results)
}

/// `ufunc.reduce(ufunc, array, axis=0, dtype=null, out=null, keepdims=false, initial=null, where=true)`
///
/// The elements along an axis, combined from first to last, as in `add.reduce(a)`. Only an
/// associative function takes several axes.
pub fn reduce(
    Ufunc(op): Ufunc,
    array: Data,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    let array = &to_operand(op, array.0)?.to_array()?;
    let (axes, dtype) = (axis.of_array(array)?, running_dtype(op, array, dtype)?);
    let (a, neutral) = (array.cast(dtype)?, identity(op, dtype));
    let initial = initial.or(neutral);
    if !op.is_associative() {
        ensure!(axes.len() <= 1, Value, "{} is not associative, so it takes one axis", op.name());
        return keep_axes(in_order(op, &a, &axes, initial, mask)?, &axes, keepdims);
    }
    let a = masked(&a, mask, neutral.or(initial))?;
    let mut total = fold(op, &a, &axes, dtype, false, initial)?;
    if neutral.is_some() && !has_gradient(op, dtype) && a.size().known().is_ok() {
        total = total.differentiated_as(&|| in_order(op, &a, &axes, initial, &Where(None)))?;
    }
    keep_axes(total, &axes, keepdims)
}

/// The last of the running results along some axes.
fn in_order(
    op: Op,
    a: &Array,
    axes: &[usize],
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    let mut shape = vec![Dim::product(&a.axes_first(axes)?.shape()[..axes.len()])];
    for axis in other_axes(axes, a.rank()) {
        shape.push(a.dim(axis));
    }
    let as_lines = |a: &Array| a.axes_first(axes).reshape(&shape);
    let mut lines = as_lines(&masked(a, mask, initial.map(|_| 1.into()))?)?;
    let mut counts = None;
    if let Some(mask) = &mask.0 {
        // The elements that are left out go to the end, where they come too late to matter.
        let mask = as_lines(&mask.broadcast_to(a.shape())?)?;
        let order = argsort(&mask.unary(Op::LogicalNot)?, Some(0), None, None, false)?;
        lines = take_along_axis(&lines, Indices(order), Some(0))?;
        counts = Some(fold(Op::Add, &mask, &[0], DType::Int32, true, None)?);
    }
    if let Some(initial) = initial {
        let first = Array::full(&lines.shape_with(0, 1), initial, a.dtype())?;
        lines = concatenate(&[first, lines], 0)?;
    }
    if lines.dim(0) == 0 {
        fail!(Value, "zero-size array to reduction '{}', which has no identity", op.name());
    }
    let results = running(op, &lines)?;
    match counts {
        Some(counts) => take_along_axis(&results, Indices(counts), Some(0)).pick(0, 0),
        None => results.pick(0, lines.dim(0) - 1).copy(),
    }
}

/// The array in the loop's dtype with an axis moved to the front, and that axis.
fn lines_of(op: Op, array: Data, axis: i64, dtype: Option<DType>) -> Result<(Array, usize)> {
    let array = &to_operand(op, array.0)?.to_array()?;
    ensure!(array.rank() > 0, Type, "a 0-d array has no axis to run along");
    let axis = array.axis(axis)?;
    Ok((array.cast(running_dtype(op, array, dtype)?).move_axis(axis, 0)?, axis))
}

/// `ufunc.accumulate(ufunc, array, axis=0, dtype=null, out=null)`
///
/// The running results along an axis, as in `maximum.accumulate(a)`.
pub fn accumulate(Ufunc(op): Ufunc, array: Data, axis: i64, dtype: Option<DType>) -> Result<Array> {
    let (lines, axis) = lines_of(op, array, axis, dtype)?;
    running(op, &lines).move_axis(0, axis)
}

/// `ufunc.reduceat(ufunc, array, indices, axis=0, dtype=null, out=null)`
///
/// For each index, `reduce` from there to the next index or to the end. An index that is not below
/// the next gives its element. The indices must be on the host.
pub fn reduceat(
    Ufunc(op): Ufunc,
    array: Data,
    indices: Indices,
    axis: i64,
    dtype: Option<DType>,
) -> Result<Array> {
    let (lines, axis) = lines_of(op, array, axis, dtype)?;
    let (indices, length) = (indices.within_int64()?, lines.dim(0).known()?);
    check_vector(indices, "the indices")?;
    // Each result starts as its first element. The others form one list, in which each run's
    // elements lie a fixed shift from their positions.
    let starts = integers_now(indices)?;
    let (mut counts, mut shifts, mut total) = (Vec::new(), Vec::new(), 0);
    for (at, &start) in starts.iter().enumerate() {
        let fits = (0..length).contains(&start);
        ensure!(fits, Index, "index {start} is out of bounds for size {length}");
        let count = starts.get(at + 1).unwrap_or(&length).saturating_sub(start + 1).max(0);
        counts.push(count);
        shifts.push(start + 1 - total);
        total += count;
    }
    let own = lines.dtype();
    let wide = match own {
        _ if op != Op::Add || !own.is_inexact() => own,
        _ if counts.iter().any(|&count| count > LONG_RUN) => own.promote(DType::Float64),
        _ => own.promote(DType::Float32),
    };
    let vector = |values: &[i64]| Array::from_slice(values, indices.shape(), DType::Int64);
    let results = lines.take(0, &vector(&starts)?, IndexMode::Clip).cast(wide)?;
    let owners = repeat_each(&Array::iota(starts.len(), DType::Int32)?, 0, &counts)?;
    let positions = vector(&shifts)?.take(0, &owners, IndexMode::Clip)?;
    let positions = positions.add(Array::iota(total, DType::Int64))?;
    let combine = Signature::exact(op, wide);
    let values = as_second_operand(combine, &lines.take(0, &positions, IndexMode::Clip)?)?;
    Selection::new(&results, &[Key::Indices(owners)])?.write(&values, Some(combine))?;
    results.cast(own).move_axis(0, axis)
}

/// `ufunc.outer(ufunc, A, B, *, out=null, dtype=null)`
///
/// The function of each element of `A` with each of `B`. The result has the axes of both.
pub fn outer(Ufunc(op): Ufunc, a: Data, b: Data, dtype: Option<DType>) -> Result<Array> {
    map(op, &outer_pair(op, a, b)?, dtype)
}

/// The operands of `outer`, made to broadcast.
pub(super) fn outer_pair(op: Op, a: Data, b: Data) -> Result<[Operand; 2]> {
    let [a, b] = to_pair(to_operand(op, a.0)?, to_operand(op, b.0)?)?;
    Ok([a.insert_axes(a.rank(), b.rank())?.into(), b.into()])
}

/// `ufunc.at(ufunc, a, indices, b)`
///
/// Combines `a[indices]` with `b` in place, once for each time that an index occurs. `indices` is
/// as for `scatter`.
pub fn at(Ufunc(op): Ufunc, Target(a): Target, indices: &AxisIndices, b: Data) -> Result<()> {
    combine_at(op, &a, indices, &to_operand(op, b.0)?)
}

/// `ufunc.at(ufunc, a, indices)`
///
/// A unary ufunc takes no `b`, and applies itself to `a[indices]`.
pub fn unary_at(ufunc: &str, Target(a): Target, indices: &AxisIndices) -> Result<()> {
    let signature = resolve(named(ufunc, 1)?, &[(&a).into()], None)?;
    Selection::new(&a, &indices.0)?.write(&Array::zeros(&[], DType::Bool)?, Some(signature))
}
