//! Dtypes, shapes and devices.

use super::casting::Casting;
use super::memory::{Order, placed};
use crate::array::{Array, Chained, Operand, operand_types};
use crate::dtype::{self, DType, Kind, OperandType, Scalar};
use crate::ensure;
use crate::error::{Result, TryVec};
use crate::layout::Dim;
use crate::runtime::{Device, common_pin};
use crate::value::{Axes, FromValue, Value};

/// A dtype's name, or an operand that stands for its dtype.
pub struct DTypeLike(Operand);

impl FromValue for DTypeLike {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(match value {
            Value::Text(name) => Array::scalar(0.into(), DType::from_name(&name)?)?.into(),
            operand => Operand::from_value(operand)?,
        }))
    }
}

/// `astype(x, dtype, *, copy=true, casting="unsafe", order=null, device=null)`
///
/// The values cast to `dtype`. With `copy: false` or null, `x` itself if it has that dtype.
pub fn astype(
    x: &Array,
    dtype: DType,
    copy: Option<bool>,
    casting: Casting,
    order: Option<Order>,
    device: Option<Device>,
) -> Result<Array> {
    casting.check(x.dtype(), dtype)?;
    let cast = if copy == Some(true) { x.convert(x.shape(), dtype) } else { x.cast(dtype) }?;
    placed(&cast, order, x, device)
}

/// `ndim(a)`
///
/// The number of axes.
pub fn ndim(a: &Array) -> Result<i64> {
    Ok(a.observed_shape()?.len() as i64)
}

/// `shape(a)`
///
/// The length of each axis.
pub fn shape(a: &Array) -> Result<Vec<Dim>> {
    Ok(a.observed_shape()?.to_vec())
}

/// `size(a, axis=null)`
///
/// The number of elements, in all or along some axes.
pub fn size(a: &Array, axis: Axes) -> Result<Dim> {
    let shape = a.observed_shape()?;
    Ok(axis.of(shape.len())?.into_iter().fold(Dim::from(1), |size, axis| size * shape[axis]))
}

/// `get_dtype_name(x)`
///
/// The name of the dtype that `x` has as an array.
pub fn get_dtype_name(x: &Array) -> Result<DType> {
    Ok(x.dtype())
}

/// `result_type(*arrays_and_dtypes)`
///
/// The dtype in which these would be added. Bare scalars are weak.
pub fn result_type(operands: Vec<DTypeLike>) -> Result<DType> {
    ensure!(!operands.is_empty(), Value, "at least one array or dtype is required");
    Ok(common_dtype(&operands.into_iter().map(|operand| operand.0).collect::<Vec<_>>()))
}

/// The dtype in which some operands would be added.
pub fn common_dtype<T>(operands: &[T]) -> DType
where
    for<'a> &'a T: Into<Operand>,
{
    let operands: Vec<_> = operands.iter().map(Into::into).collect();
    dtype::result_type(&operand_types(&operands, operands.iter().any(Operand::is_integer_array)))
}

/// `promote_types(type1, type2)`
///
/// The smallest dtype to which both cast safely.
pub fn promote_types(type1: DType, type2: DType) -> Result<DType> {
    Ok(type1.promote(type2))
}

/// `can_cast(from_, to, casting="safe")`
///
/// Whether a dtype, or an array's, casts to another under a rule.
pub fn can_cast(DTypeLike(from): DTypeLike, to: DType, casting: Casting) -> Result<bool> {
    let from = from.operand_type();
    ensure!(
        matches!(from, OperandType::Strong(_)),
        Type,
        "a bare scalar has no dtype to cast from"
    );
    Ok(casting.allows(from.dtype(), to))
}

/// `common_type(*arrays)`
///
/// The inexact dtype that holds all the arrays. Integers count as float64.
pub fn common_type(arrays: &[Array]) -> Result<DType> {
    let mut common = DType::Float16;
    for array in arrays {
        let dtype = array.dtype();
        ensure!(dtype != DType::Bool, Type, "booleans have no common type");
        common = common.promote(if dtype.is_inexact() { dtype } else { DType::Float64 });
    }
    Ok(common)
}

/// `min_scalar_type(a)`
///
/// The smallest dtype whose range holds a scalar on the host, or the dtype of any other array. A
/// whole number counts as an integer.
pub fn min_scalar_type(a: Operand) -> Result<DType> {
    let array = a.as_integer().to_array()?;
    let own = array.dtype();
    if array.rank() > 0 || own == DType::Bool {
        return Ok(own);
    }
    let value = Scalar::from_value(array.into())?;
    let within = |limit: f64| value.real().abs() < limit && value.imag().abs() < limit;
    // These limits are NumPy's, and lie a little below the greatest floats.
    let fits = |&dtype: &DType| match (dtype.integer_range(), value.integer()) {
        (Some((least, most)), Some(value)) if own.is_integer() => {
            dtype.is_integer() && (least < 0) == (value < 0) && (least..=most).contains(&value)
        }
        _ if dtype.kind() != own.kind() => false,
        _ if own.kind() == Kind::Float && !value.real().is_finite() => true,
        _ if dtype == DType::Float16 => within(65000.0),
        _ => dtype.real() == DType::Float32 && within(3.4e38),
    };
    let smallest = DType::ALL.into_iter().find(fits).unwrap_or(own);
    Ok(if smallest.width() > own.width() { own } else { smallest })
}

/// `iscomplexobj(x)`
///
/// Whether the dtype is complex.
pub fn iscomplexobj(x: &Array) -> Result<bool> {
    Ok(x.dtype().is_complex())
}

/// `isrealobj(x)`
///
/// Whether the dtype is not complex.
pub fn isrealobj(x: &Array) -> Result<bool> {
    Ok(!x.dtype().is_complex())
}

/// `coerce(arrays)`
///
/// All cast to their `result_type`. Pinned devices must agree, and the others follow the pin.
pub fn coerce(operands: &[Operand]) -> Result<Vec<Array>> {
    let dtype = common_dtype(operands);
    let cast = |operand: &Operand| operand.array_or(dtype).cast(dtype);
    let arrays: Vec<_> = operands.iter().map(cast).try_vec()?;
    match common_pin(arrays.iter().map(Array::pin))? {
        Some(device) => arrays.iter().map(|array| array.to_device(device)).try_vec(),
        None => Ok(arrays),
    }
}

/// `NDArray.to_device(a, device)`
///
/// The values, pinned to a device: work on them runs there. It is a copy, unless the array is
/// pinned there already.
pub fn to_device(a: &Array, device: Device) -> Result<Array> {
    a.to_device(device)
}

/// `NDArray.device(a)`
///
/// Where the newest values are.
pub fn device(a: &Array) -> Result<Device> {
    Ok(a.device())
}
