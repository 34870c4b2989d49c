//! Reading by index.

use super::dtypes::common_dtype;
use super::joining::stack;
use crate::array::{Array, Chained, Operand, select};
use crate::error::{Result, TryVec};
use crate::kernel::IndexMode;
use crate::layout::{Dim, Tuple, broadcast_shapes};
use crate::value::{FromValue, Indices, Value};
use crate::{choices, ensure, error, fail};

choices!(
    /// What an index beyond the end of its axis does.
    Mode { Raise = "raise", Wrap = "wrap", Clip = "clip" }
);

impl From<Mode> for IndexMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Raise => Self::Checked,
            Mode::Wrap => Self::Wrap,
            Mode::Clip => Self::Clip,
        }
    }
}

/// The array and the checked axis or, for a null axis, the array flattened and axis 0.
pub fn flat_or_along(a: &Array, axis: Option<i64>) -> Result<(Array, usize)> {
    let a = if axis.is_none() || a.rank() == 0 { a.ravel()? } else { a.clone() };
    let axis = a.axis(axis.unwrap_or(0))?;
    Ok((a, axis))
}

/// `take(a, indices, axis=null, out=null, mode="raise")`
///
/// The elements at `indices` along an axis, or of the flattened array. The axes of `indices`
/// replace that axis.
pub fn take(a: &Array, indices: Indices, axis: Option<i64>, mode: Mode) -> Result<Array> {
    let ((a, axis), mode) = (flat_or_along(a, axis)?, mode.into());
    a.take(axis, &indices.integers()?.checked_indices(mode, a.dim(axis), axis)?, mode)
}

/// `gather(x, indices)`
///
/// `x[indices]`, along axis 0.
pub fn gather(x: &Array, indices: Indices) -> Result<Array> {
    ensure!(x.rank() > 0, Index, "a 0-d array has no axis to index");
    let indices = positions(&indices)?.checked_indices(IndexMode::Checked, x.dim(0), 0)?;
    x.take(0, &indices, IndexMode::Checked)
}

/// The array, provided that it holds integers and so cannot be mistaken for a mask.
pub fn positions(Indices(indices): &Indices) -> Result<&Array> {
    let dtype = indices.dtype();
    ensure!(dtype.is_integer(), Index, "indices must be integers, not {dtype}");
    Ok(indices)
}

/// The checked indices of `take_along_axis` or `put_along_axis`.
pub fn indices_along(arr: &Array, indices: &Indices, axis: usize) -> Result<Array> {
    let indices = positions(indices)?;
    let (own, given) = (Tuple(arr.shape()), Tuple(indices.shape()));
    ensure!(arr.rank() == indices.rank(), Value, "indices of shape {given} need the rank of {own}");
    indices.checked_indices(IndexMode::Checked, arr.dim(axis), axis)
}

/// `take_along_axis(arr, indices, axis=-1)`
///
/// From each line of `arr` along an axis, the elements that the matching line of `indices` names.
pub fn take_along_axis(arr: &Array, indices: Indices, axis: Option<i64>) -> Result<Array> {
    let (arr, axis) = match axis {
        Some(axis) => (arr.clone(), arr.axis(axis)?),
        None => (arr.ravel()?, 0),
    };
    arr.along(axis)?.gather(&[indices_along(&arr, &indices, axis)?], IndexMode::Checked)
}

/// The alternatives of `choose`: a list of arrays of one shape and dtype, or axis 0 of one array.
pub enum Choices {
    Listed(Vec<Array>),
    Stacked(Array),
}

impl FromValue for Choices {
    fn from_value(value: Value) -> Result<Self> {
        if !matches!(&value, Value::List(items) if items.iter().any(|item| item.scalar().is_none()))
        {
            return Array::from_value(value).map(Self::Stacked);
        }
        let operands = Vec::<Operand>::from_value(value)?;
        let dtype = common_dtype(&operands);
        let arrays: Vec<_> = operands.iter().map(|x| x.array_or(dtype).cast(dtype)).try_vec()?;
        let shape = broadcast_shapes(&arrays.iter().map(Array::shape).collect::<Vec<_>>())?;
        arrays.iter().map(|x| x.broadcast_to(&shape)).try_vec().map(Self::Listed)
    }
}

/// Up to this many choices are blended in one pass, which beats stacking them and fits the GPU's
/// bindings. That takes a compilation, which pays from this many elements on.
const MOST_BLENDED: usize = 6;
const FEWEST_BLENDED: i64 = 1 << 15;

/// `choose(a, choices, out=null, mode="raise")`
///
/// At each position, the value of the choice whose number `a` holds. All broadcast together, and
/// there may be any number of choices.
pub fn choose(a: Indices, choices: Choices, mode: Mode) -> Result<Array> {
    let (count, shape) = match &choices {
        Choices::Listed(list) => (list.len().into(), list[0].shape()),
        Choices::Stacked(array) => match array.shape().split_first() {
            Some((&count, shape)) => (count, shape),
            None => fail!(Type, "choices must be a list or an array"),
        },
    };
    ensure!(count != 0, Value, "there must be at least one choice");
    let mut numbers = a.within_int64()?.clone();
    if mode == Mode::Raise {
        let error = |number, last| error!(Value, "choice {number} is not among 0 to {last}");
        numbers = numbers.require(0, count - 1, error)?;
    }
    let size = Dim::product(&broadcast_shapes(&[numbers.shape(), shape])?);
    let is_large = size.known().is_ok_and(|size| size >= FEWEST_BLENDED);
    match choices {
        Choices::Listed(list)
            if mode != Mode::Wrap && is_large && (2..=MOST_BLENDED).contains(&list.len()) =>
        {
            let blend = |others: Array, number: usize| {
                select(numbers.ge(number as i64), &list[number], others)
            };
            Array::fused(&|| (1..list.len()).try_fold(list[0].clone(), blend))
        }
        Choices::Listed(list) => stack(&list, 0, None).gather(&[numbers], mode.into()),
        Choices::Stacked(array) => array.gather(&[numbers], mode.into()),
    }
}
