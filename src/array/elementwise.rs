//! Scalar operations on whole arrays, with NumPy's broadcasting and promotion.

use super::{Array, Backing, Primitive, Spec, Update, apply_one};
use crate::dtype::{DType, Kind, OperandType, Scalar};
use crate::error::Result;
use crate::layout::{Dim, broadcast_shapes};
use crate::runtime::{Second, map_at_once};
use crate::scalar::{Op, Signature};
use crate::{ensure, error};

/// An array, or a bare scalar that adopts the precision of the arrays beside it.
#[derive(Clone)]
pub enum Operand {
    Array(Array),
    Scalar(Scalar),
    /// A symbolic length, which acts as a bare integer.
    Size(Dim),
}

impl Operand {
    pub fn operand_type(&self) -> OperandType {
        match self {
            Self::Array(array) => OperandType::Strong(array.dtype()),
            Self::Scalar(scalar) => scalar.operand_type(),
            Self::Size(_) => OperandType::Weak(DType::Int64),
        }
    }

    /// An array keeps its dtype; a scalar is given this one, which must be able to hold it.
    pub fn array_or(&self, dtype: DType) -> Result<Array> {
        match self {
            Self::Array(array) => Ok(array.clone()),
            Self::Scalar(scalar) => Array::scalar(*scalar, dtype),
            Self::Size(size) => Array::of_size(*size, dtype),
        }
    }

    /// The array that the operand is on its own.
    pub fn to_array(&self) -> Result<Array> {
        self.array_or(if let Self::Scalar(scalar) = self { scalar.dtype() } else { DType::Int64 })
    }

    fn integer(&self) -> Option<i128> {
        if let Self::Scalar(Scalar::Int(value)) = self { Some(*value) } else { None }
    }
}

impl From<Array> for Operand {
    fn from(array: Array) -> Self {
        Self::Array(array)
    }
}

impl From<&Array> for Operand {
    fn from(array: &Array) -> Self {
        Self::Array(array.clone())
    }
}

impl From<&Operand> for Operand {
    fn from(operand: &Self) -> Self {
        operand.clone()
    }
}

impl From<Dim> for Operand {
    fn from(length: Dim) -> Self {
        length.known().map_or(Self::Size(length), Self::from)
    }
}

macro_rules! from_scalars {
    ($($type:ty),*) => {$(
        impl From<$type> for Operand {
            fn from(scalar: $type) -> Self {
                Self::Scalar(scalar.into())
            }
        }
    )*};
}

from_scalars!(Scalar, bool, i32, i64, f64);

/// The loop for some operands, under a ufunc's `dtype` argument.
pub fn resolve(op: Op, operands: &[Operand], dtype: Option<DType>) -> Result<Signature> {
    let types: Vec<_> = operands.iter().map(Operand::operand_type).collect();
    match dtype {
        Some(dtype) => op.resolve_for_output(&types, dtype),
        None => op.resolve(&types),
    }
}

/// The loop, and its operands as arrays.
fn prepare(op: Op, operands: &[Operand], dtype: Option<DType>) -> Result<(Signature, Vec<Array>)> {
    if let [lone @ Operand::Scalar(Scalar::Int(value))] = operands
        && u64::try_from(*value).is_ok()
    {
        return prepare(op, &[lone.to_array()?.into()], dtype);
    }
    let signature = resolve(op, operands, dtype)?;
    if op.is_comparison()
        && let Some(operands) = beyond_range(operands, signature.inputs[0])?
    {
        return prepare(op, &operands, dtype);
    }
    let typed = operands.iter().zip(signature.inputs);
    let mut arrays: Vec<_> = typed.map(|(x, dtype)| x.array_or(dtype)).collect::<Result<_>>()?;
    if op == Op::Power && signature.output.is_integer() && arrays[1].dtype().kind() == Kind::Signed
    {
        let error =
            |power, _| error!(Value, "integers to the negative power {power} are not allowed");
        arrays[1] = arrays[1].require(0, i128::MAX, error)?;
    }
    Ok((signature, arrays))
}

/// Operands that compare alike, where one is an integer that `dtype` cannot hold.
fn beyond_range(operands: &[Operand], dtype: DType) -> Result<Option<[Operand; 2]>> {
    let Some((least, most)) = dtype.integer_range() else { return Ok(None) };
    let infinity =
        |value: i128| Array::scalar((value as f64 * f64::INFINITY).into(), DType::Float32);
    let is_beyond = |value: i128| value < least || value > most;
    Ok(match (operands[0].integer(), operands[1].integer()) {
        (Some(left), Some(right)) if is_beyond(left) || is_beyond(right) => {
            Some([(left.cmp(&right) as i64).into(), 0.into()])
        }
        (Some(left), None) if is_beyond(left) => {
            Some([infinity(left)?.into(), operands[1].clone()])
        }
        (None, Some(right)) if is_beyond(right) => {
            Some([operands[0].clone(), infinity(right)?.into()])
        }
        _ => None,
    })
}

/// Applies a ufunc.
pub fn map(op: Op, operands: &[Operand], dtype: Option<DType>) -> Result<Array> {
    let (signature, arrays) = prepare(op, operands, dtype)?;
    let shape = broadcast_shapes(&arrays.iter().map(Array::shape).collect::<Vec<_>>())?;
    let inputs: Vec<_> = arrays.iter().collect();
    apply_one(Primitive::Elementwise(signature), &inputs, shape, signature.output)
}

/// As [`map`] outside a trace, where that is one loop over host arrays with nothing to
/// broadcast, cast or check. Otherwise it declines.
pub fn map_directly(op: Op, first: &Array, second: Option<&Operand>) -> Option<Array> {
    let dtype = first.dtype();
    let types = [
        OperandType::Strong(dtype),
        second.map_or(OperandType::Strong(dtype), Operand::operand_type),
    ];
    let signature = op.resolve(&types[..1 + usize::from(second.is_some())]).ok()?;
    if signature.inputs != [dtype; 3] || op == Op::Power {
        return None;
    }
    let second = match second {
        None => Second::Missing,
        Some(Operand::Array(array)) if array.dtype() == dtype => Second::View(array.stored()?),
        Some(Operand::Scalar(scalar)) => Second::Constant(scalar.to_element(dtype).ok()?),
        Some(_) => return None,
    };
    let view = map_at_once(signature, first.stored()?, second)?;
    let spec = Spec { shape: first.shape().to_vec(), dtype: signature.output };
    Some(Array::new(spec, Backing::Stored(view), true))
}

/// Applies a ufunc, writing to `out`, which the operands may overlap.
pub fn map_into(op: Op, operands: &[Operand], dtype: Option<DType>, out: &Array) -> Result<()> {
    let (signature, arrays) = prepare(op, operands, dtype)?;
    let (from, to) = (signature.output, out.dtype());
    ensure!(
        from.casts_within_kind_to(to),
        Type,
        "cannot cast the {from} result to an output of {to}"
    );
    arrays.iter().try_for_each(|array| array.check_broadcasts_to(out.shape()))?;
    out.update(Update::Elementwise(signature), &arrays.iter().collect::<Vec<_>>())
}

/// NumPy's `where`.
pub fn select(
    mask: &Array,
    then: impl Into<Operand>,
    otherwise: impl Into<Operand>,
) -> Result<Array> {
    map(Op::Select, &[mask.into(), then.into(), otherwise.into()], None)
}

macro_rules! shorthands {
    ($($name:ident: $op:ident),*) => {$(
        pub fn $name(&self, other: impl Into<Operand>) -> Result<Self> {
            self.binary(Op::$op, other)
        }
    )*};
}

impl Array {
    pub fn unary(&self, op: Op) -> Result<Self> {
        map(op, &[self.into()], None)
    }

    pub fn binary(&self, op: Op, other: impl Into<Operand>) -> Result<Self> {
        self.with_operand(op, other.into())
    }

    /// Keeps the generic part of each call small.
    #[inline(never)]
    fn with_operand(&self, op: Op, other: Operand) -> Result<Self> {
        map(op, &[self.into(), other], None)
    }

    shorthands!(add: Add, sub: Subtract, mul: Multiply, div: Divide);
    shorthands!(eq: Equal, ne: NotEqual, lt: Less, le: LessEqual, gt: Greater, ge: GreaterEqual);
    shorthands!(and: LogicalAnd, or: LogicalOr, min: Minimum, max: Maximum);
}
