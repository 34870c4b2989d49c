//! Writing by index. With repeated indices the last write wins, on every device.

use super::accumulating::{accumulate, apply_checked};
use super::coordinates::unravel;
use super::creation::zeros_beside;
use super::gathering::{Mode, indices_along};
use super::keys::{Key, Selection};
use super::ufuncs::as_second_operand;
use crate::array::{Array, Chained, Operand, check_fits, resolve, select};
use crate::dims;
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::layout::{Dim, Tuple};
use crate::scalar::{Op, Signature};
use crate::value::{Data, FromValue, Indices, Shape, Target, Value};

/// The elements of `values`, which has some, repeated in C order to fill `shape`.
pub fn cycled(values: &Array, shape: &[Dim]) -> Result<Array> {
    if values.size() == 1 {
        return values.reshape(&[]).broadcast_to(shape);
    }
    let (flat, count) = (values.ravel()?, Dim::product(shape));
    if flat.size() == count {
        return flat.reshape(shape);
    }
    let period = flat.size().known()?;
    let rounds = (count + period - 1).div_floor(period);
    flat.broadcast_to(&dims![rounds, period]).ravel().slice(0, 0, count).reshape(shape)
}

/// Writes to the elements with these numbers in C order, which suit `mode`.
pub fn put_flat(target: &Array, numbers: &Array, values: &Array, mode: IndexMode) -> Result<()> {
    let size = target.size();
    if target.reshapes_in_place(&[size])? {
        return target.ravel()?.scatter(std::slice::from_ref(numbers), values, mode, None);
    }
    let numbers = numbers.cast(DType::Int64)?;
    let numbers = match mode {
        IndexMode::Checked => select(numbers.lt(0), numbers.add(size), &numbers)?,
        IndexMode::Wrap => numbers.binary(Op::Remainder, size)?,
        IndexMode::Clip => numbers.max(0).min(size - 1)?,
    };
    let coordinates = unravel(&numbers.cast(DType::Int32)?, target.shape())?;
    target.scatter(&coordinates, values, IndexMode::Checked, None)
}

/// `put(a, ind, v, mode="raise")`
///
/// Writes the values `v`, cycled, to the elements with these numbers in C order.
pub fn put(Target(a): Target, ind: Indices, v: Data, mode: Mode) -> Result<()> {
    let (numbers, values, mode) = (ind.within_int64()?, v.to_array(a.dtype())?, mode.into());
    if values.is_empty() && !a.is_empty() || numbers.is_empty() {
        return Ok(());
    }
    let numbers = numbers.checked_indices(mode, a.size(), 0)?;
    put_flat(&a, &numbers, &cycled(&values, numbers.shape())?, mode)
}

/// `put_along_axis(arr, indices, values, axis)`
///
/// In each line of `arr` along an axis, writes to the elements that the matching line of
/// `indices` names.
pub fn put_along_axis(
    Target(arr): Target,
    indices: Indices,
    values: Data,
    axis: Option<i64>,
) -> Result<()> {
    let values = values.to_array(arr.dtype())?;
    let Some(axis) = axis else {
        let flat = Array::scalar(0.into(), DType::Bool).broadcast_to(&[arr.size()])?;
        return put_flat(&arr, &indices_along(&flat, &indices, 0)?, &values, IndexMode::Checked);
    };
    let axis = arr.axis(axis)?;
    let indices = [indices_along(&arr, &indices, axis)?];
    arr.along(axis)?.scatter(&indices, &values, IndexMode::Checked, None)
}

/// An index into axis 0, or a list that holds lists or arrays and gives one index for each axis.
pub struct AxisIndices(pub(super) Vec<Key>);

impl FromValue for AxisIndices {
    fn from_value(value: Value) -> Result<Self> {
        match &value {
            Value::List(items) if items.iter().any(|item| item.scalar().is_none()) => {
                Vec::from_value(value).map(Self)
            }
            _ => Ok(Self(vec![Key::from_value(value)?])),
        }
    }
}

/// `scatter(indices, values, shape)`
///
/// Zeros of the dtype of `values`, with `out[indices] = values`. An array or a flat list indexes
/// axis 0, and a list of lists or arrays gives one index for each axis.
pub fn scatter(AxisIndices(keys): AxisIndices, values: &Array, shape: Shape) -> Result<Array> {
    let out = zeros_beside(values, shape.0, values.dtype())?;
    Selection::new(&out, &keys)?.write(values, None)?;
    Ok(out)
}

/// `scatter_element_add(x, index, value)`
///
/// A copy of `x` with `value` added at `index`, which has one integer or index array for each
/// axis. Repeats accumulate.
pub fn scatter_element_add(x: &Array, index: Vec<Key>, value: Operand) -> Result<Array> {
    let out = x.copy()?;
    combine_at(Op::Add, &out, &AxisIndices(index), &value)?;
    Ok(out)
}

/// A ufunc's `at`.
pub fn combine_at(op: Op, target: &Array, indices: &AxisIndices, operand: &Operand) -> Result<()> {
    let mut signature = resolve(op, &[target.into(), operand.clone()], None)?;
    check_fits(operand, signature.inputs[1])?;
    let is_checked =
        operand.is_whole_number() && signature.output.is_integer() && target.dtype().is_integer();
    if is_checked && matches!(op, Op::Add | Op::Multiply) {
        return accumulate(op, target, &indices.0, operand);
    }
    let mut values = as_second_operand(signature, &operand.array_or(signature.inputs[1])?)?;
    if is_checked && (op.can_overflow() || op.divides()) {
        return apply_checked(signature, target, &indices.0, operand);
    }
    // A sum has a gradient and runs on the GPU.
    if op == Op::Subtract {
        (signature.op, values) = (Op::Add, values.cast(signature.output).unary(Op::Negative)?);
    }
    let op = signature.op;
    // Integers wrap alike at every width, so these need no wider loop.
    if matches!(op, Op::Add | Op::Multiply)
        && signature.output.is_integer()
        && target.dtype().is_integer()
    {
        signature = Signature::exact(op, target.dtype());
    }
    let (from, to) = (signature.output, target.dtype());
    let shape = Tuple(values.shape());
    ensure!(
        to.is_complex() || !from.is_complex(),
        Type,
        "cannot apply complex values {shape} to {to}"
    );
    Selection::new(target, &indices.0)?.write(&values, Some(signature))
}

/// `add.at(a, indices, b)`
///
/// Adds `b` to `a[indices]` in place, once for each time that an index occurs. `indices` is as
/// for `scatter`.
pub fn add_at(Target(a): Target, indices: &AxisIndices, b: &Operand) -> Result<()> {
    combine_at(Op::Add, &a, indices, b)
}

/// `multiply.at(a, indices, b)`
///
/// As `add.at`, multiplying.
pub fn multiply_at(Target(a): Target, indices: &AxisIndices, b: &Operand) -> Result<()> {
    combine_at(Op::Multiply, &a, indices, b)
}

/// `maximum.at(a, indices, b)`
///
/// As `add.at`, keeping the larger value.
pub fn maximum_at(Target(a): Target, indices: &AxisIndices, b: &Operand) -> Result<()> {
    combine_at(Op::Maximum, &a, indices, b)
}

/// `minimum.at(a, indices, b)`
///
/// As `add.at`, keeping the smaller value.
pub fn minimum_at(Target(a): Target, indices: &AxisIndices, b: &Operand) -> Result<()> {
    combine_at(Op::Minimum, &a, indices, b)
}
