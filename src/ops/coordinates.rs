//! Converting between coordinates and the numbers of elements.

use super::gathering::Mode;
use super::memory::FixedOrder;
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::scalar::Op;
use crate::value::{FromValue, Indices, Shape, Value};
use crate::{ensure, error};

/// One mode for all axes, or one for each.
pub enum Modes {
    All(Mode),
    Each(Vec<Mode>),
}

impl FromValue for Modes {
    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::List(_) => Vec::from_value(value).map(Self::Each),
            _ => Mode::from_value(value).map(Self::All),
        }
    }
}

fn checked_size(shape: &[Dim]) -> Result<Dim> {
    let size = Dim::product(shape);
    let is_valid = size != i64::MAX && !shape.iter().any(|dim| dim.is_negative());
    ensure!(is_valid, Value, "no array can have shape {}", Tuple(shape));
    Ok(size)
}

/// `ravel_multi_index(multi_index, dims, mode="raise", order="C")`
///
/// The numbers, in some order, of the elements at these coordinates of an array of shape `dims`.
pub fn ravel_multi_index(
    multi_index: &[Indices],
    Shape(dims): Shape,
    mode: Modes,
    order: FixedOrder,
) -> Result<Array> {
    let (size, shape) = (checked_size(&dims)?, Tuple(&dims));
    let modes = match mode {
        Modes::All(mode) => vec![mode; dims.len()],
        Modes::Each(modes) => modes,
    };
    let matches = multi_index.len() == dims.len() && modes.len() == dims.len();
    ensure!(matches, Value, "shape {shape} needs one index and one mode for each axis");
    let has_coordinates = !multi_index.iter().any(|index| index.0.is_empty());
    ensure!(size != 0 || !has_coordinates, Value, "shape {shape} has no elements");
    let mut number = Array::scalar(0.into(), DType::Int64)?;
    for step in 0..dims.len() {
        let axis = if order == FixedOrder::C { step } else { dims.len() - 1 - step };
        let length = dims[axis];
        let index = multi_index[axis].integers()?.cast(DType::Int64)?;
        let position = match modes[axis] {
            Mode::Raise => {
                let error =
                    |index, last| error!(Value, "coordinate {index} is not among 0 to {last}");
                index.require(0, length - 1, error)?
            }
            Mode::Wrap => index.binary(Op::Remainder, length)?,
            Mode::Clip => index.max(0).min(length - 1)?,
        };
        number = number.mul(length).add(position)?;
    }
    Ok(number)
}

/// `unravel_index(indices, shape, order="C")`
///
/// For each axis, the coordinates of the elements with these numbers in some order.
pub fn unravel_index(
    indices: Indices,
    Shape(mut shape): Shape,
    order: FixedOrder,
) -> Result<Vec<Array>> {
    let error = |number, last: i128| {
        error!(Value, "index {number} is out of bounds for an array of size {}", last + 1)
    };
    let numbers = indices.integers()?.require(0, checked_size(&shape)? - 1, error)?;
    ensure!(!shape.is_empty() || numbers.rank() == 0, Value, "a 0-d shape takes a single index");
    if order == FixedOrder::Fortran {
        shape.reverse();
    }
    let mut coordinates = unravel(&numbers.convert(numbers.shape(), DType::Int64)?, &shape)?;
    if order == FixedOrder::Fortran {
        coordinates.reverse();
    }
    Ok(coordinates)
}

/// The coordinates, in the same dtype, of numbers that are in range.
pub fn unravel(numbers: &Array, shape: &[Dim]) -> Result<Vec<Array>> {
    let mut coordinates = vec![numbers.clone(); shape.len()];
    for axis in (1..shape.len()).rev() {
        let rest = coordinates[axis].clone();
        coordinates[axis - 1] = rest.binary(Op::FloorDivide, shape[axis])?;
        coordinates[axis] = rest.sub(coordinates[axis - 1].mul(shape[axis]))?;
    }
    Ok(coordinates)
}
