//! Scalar operations on whole arrays, with NumPy's broadcasting and promotion.

use super::IntoOperand;
use super::numbers::{are_integers, check_fits, guard, operand_types};
use super::primitives::{Elementwise, smoothed};
use super::weak;
use super::writing::Update;
use crate::dtype::{DType, Kind, OperandType, Scalar};
use crate::error::{Result, TryVec};
use crate::graph::{Array, apply_one};
use crate::layout::Dim;
use crate::scalar::{Op, Signature};
use crate::{ensure, error};
use half::f16;
use std::hint::black_box;

/// An array, or a bare scalar that adopts the precision of the arrays beside it.
pub enum Operand {
    Array(Array),
    Scalar(Scalar),
    /// A symbolic length, which acts as a bare integer.
    Size(Dim),
    /// A symbolic length from JavaScript, which acts as the whole number that it stands for.
    WholeSize(Dim),
}

// A derived `clone` would be inlined, and is long.
impl Clone for Operand {
    #[inline(never)]
    fn clone(&self) -> Self {
        match *self {
            Self::Array(ref array) => Self::Array(array.clone()),
            Self::Scalar(scalar) => Self::Scalar(scalar),
            Self::Size(size) => Self::Size(size),
            Self::WholeSize(size) => Self::WholeSize(size),
        }
    }
}

impl Operand {
    pub fn operand_type(&self) -> OperandType {
        match self {
            Self::Array(array) if array.is_weak() => OperandType::Weak(array.dtype()),
            Self::Array(array) => OperandType::Strong(array.dtype()),
            Self::Scalar(scalar) => scalar.operand_type(),
            Self::Size(_) | Self::WholeSize(_) => OperandType::Weak(DType::Int64),
        }
    }

    /// An array keeps its dtype; a scalar is given this one, which must be able to hold it.
    #[inline(never)]
    pub fn array_or(&self, dtype: DType) -> Result<Array> {
        match self {
            Self::Array(array) if array.is_weak() => array.weak_as(dtype),
            Self::Array(array) => Ok(array.clone()),
            Self::Scalar(scalar) => Array::scalar(*scalar, dtype),
            Self::Size(size) | Self::WholeSize(size) => Array::of_size(*size, dtype),
        }
    }

    /// The array that the operand is on its own.
    pub fn to_array(&self) -> Result<Array> {
        self.array_or(match self {
            Self::Scalar(scalar) => scalar.dtype(),
            Self::WholeSize(_) => DType::Float64,
            Self::Array(array) => array.dtype(),
            Self::Size(_) => DType::Int64,
        })
    }

    /// The value of a bare integer or whole number.
    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Scalar(scalar @ (Scalar::Int(_) | Scalar::Whole(_))) => scalar.integer(),
            _ => None,
        }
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
    resolve_into(op, operands, dtype, None)
}

/// As `resolve`, with the dtype of the `out` argument.
fn resolve_into(
    op: Op,
    operands: &[Operand],
    dtype: Option<DType>,
    out: Option<DType>,
) -> Result<Signature> {
    let resolve = |as_integers| match (operand_types(operands, as_integers), dtype) {
        (types, Some(dtype)) => op.resolve_for_output(&types, dtype),
        (types, None) => op.resolve(&types),
    };
    let signature = resolve(are_integers(op, operands, dtype.or(out)))?;
    // Bytes take the float16 loop of a function such as `hypot`, where a large number is infinite.
    let is_too_large = |x: &Operand| {
        x.is_whole_number() && x.integer().is_none_or(|n| n.abs() > f16::MAX.to_f32() as i128)
    };
    if signature.inputs[1] == DType::Float16 && operands.iter().any(is_too_large) {
        return resolve(false);
    }
    Ok(signature)
}

/// The loop, and its operands as arrays.
fn prepare(
    op: Op,
    operands: &[Operand],
    dtype: Option<DType>,
    out: Option<DType>,
) -> Result<(Signature, Vec<Array>)> {
    // A lone integer is an array, which may be of uint64.
    if let [lone] = operands
        && lone.integer().is_some_and(|value| u64::try_from(value).is_ok())
        && !(lone.is_whole_number() && op.has_loop(DType::Float64))
    {
        return prepare(op, &[lone.as_integer().to_array()?.into()], dtype, out);
    }
    let signature = resolve_into(op, operands, dtype, out)?;
    let (from, to) = (signature.output, out.unwrap_or(signature.output));
    ensure!(
        from.casts_within_kind_to(to),
        Type,
        "cannot cast the {from} result to an output of {to}"
    );
    if op.is_comparison()
        && let Some(operands) = beyond_range(operands, signature.inputs[0])?
    {
        return prepare(op, &operands, dtype, out);
    }
    if op.is_comparison()
        && let Some(operands) = weak::compared_exactly(operands, signature.inputs[0])?
    {
        return prepare(op, &operands, dtype, out);
    }
    let typed = operands.iter().zip(signature.inputs);
    let as_array = |(x, dtype): (&Operand, DType)| {
        x.array_or(dtype).map_err(|error| check_fits(x, dtype).err().unwrap_or(error))
    };
    let mut arrays: Vec<_> = typed.map(as_array).try_vec()?;
    if !signature.output.is_integer() {
        return Ok((signature, arrays));
    }
    if op == Op::Power && arrays[1].dtype().kind() == Kind::Signed {
        let error = |power, _| {
            error!(Value, "integers to the negative power {power} are not allowed; use astype")
        };
        arrays[1] = arrays[1].require(0, i128::MAX, error)?;
    }
    if op.can_overflow() || op.divides() {
        guard(op, operands, &mut arrays, from)?;
        if to.is_integer() && !from.casts_safely_to(to) {
            guard(op, operands, &mut arrays, to)?;
        }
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
    // Its checks call `add` and its kin. LLVM passes no array in a register to a function that it
    // sees to be recursive, and those have hundreds of callers.
    black_box(map_now as fn(_, _, _) -> _)(op, operands, dtype)
}

fn map_now(op: Op, operands: &[Operand], dtype: Option<DType>) -> Result<Array> {
    let (signature, arrays) = prepare(op, operands, dtype, None)?;
    let result = apply_one(&Elementwise(signature), &arrays.iter().collect::<Vec<_>>())?;
    match result.is_lazy() {
        true if dtype.is_none() && weak::are_all_weak(op, operands) => smoothed(result)?.weakened(),
        true => smoothed(result),
        false => Ok(result),
    }
}

/// Applies a ufunc, writing to `out`, which the operands may overlap.
pub fn map_into(op: Op, operands: &[Operand], dtype: Option<DType>, out: &Array) -> Result<()> {
    let (signature, arrays) = prepare(op, operands, dtype, Some(out.dtype()))?;
    arrays.iter().try_for_each(|array| array.check_broadcasts_to(out.shape()))?;
    out.update(Update::Elementwise(signature), &arrays.iter().collect::<Vec<_>>())
}

/// NumPy's `where`.
#[inline(never)]
pub fn select(
    mask: impl IntoOperand,
    then: impl IntoOperand,
    otherwise: impl IntoOperand,
) -> Result<Array> {
    /// Keeps the generic part of each call small.
    #[inline(never)]
    fn among(a: Result<Operand>, b: Result<Operand>, c: Result<Operand>) -> Result<Array> {
        map(Op::Select, &[a?, b?, c?], None)
    }
    among(mask.into_operand(), then.into_operand(), otherwise.into_operand())
}

macro_rules! shorthands {
    ($($name:ident: $op:ident),*) => {$(
        #[inline(never)]
        pub fn $name(&self, other: impl IntoOperand) -> Result<Self> {
            self.binary(Op::$op, other)
        }
    )*};
}

impl Array {
    pub fn unary(&self, op: Op) -> Result<Self> {
        map(op, &[self.into()], None)
    }

    #[inline(never)]
    pub fn binary(&self, op: Op, other: impl IntoOperand) -> Result<Self> {
        self.with_operand(op, other.into_operand())
    }

    /// Keeps the generic part of each call small.
    #[inline(never)]
    fn with_operand(&self, op: Op, other: Result<Operand>) -> Result<Self> {
        map(op, &[self.into(), other?], None)
    }

    shorthands!(add: Add, sub: Subtract, mul: Multiply, div: Divide);
    shorthands!(eq: Equal, ne: NotEqual, lt: Less, le: LessEqual, gt: Greater, ge: GreaterEqual);
    shorthands!(and: LogicalAnd, or: LogicalOr, min: Minimum, max: Maximum);
}
