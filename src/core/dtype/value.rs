//! Single values: a scalar with no dtype yet, and the bytes of one element.

use super::{DType, Kind, OperandType};
use crate::error::Result;
use crate::typed::cast_slice;
use crate::{ensure, fail};
use bytemuck::pod_read_unaligned as read;
use half::f16;
use std::fmt;

/// A value as Python would hold it: a kind, but no precision.
#[derive(Clone, Copy, Debug, PartialEq)]
// With a tag of one byte, each move copies the bytes after it piece by piece.
#[repr(u64)]
pub enum Scalar {
    Bool(bool),
    Int(i128),
    /// A JavaScript number that some integer dtype holds, `-0` included. The operands beside it
    /// decide whether it is an integer or a float.
    Whole(f64),
    Float(f64),
    Complex(f64, f64),
}

impl Scalar {
    pub fn from_number(number: f64) -> Self {
        let is_whole =
            number.trunc() == number && (i64::MIN as f64..u64::MAX as f64).contains(&number);
        if is_whole { Self::Whole(number) } else { Self::Float(number) }
    }

    /// The same value, with a whole number read as an integer.
    pub fn as_integer(self) -> Self {
        match (self, self.integer()) {
            (Self::Whole(_), Some(integer)) => Self::Int(integer),
            _ => self,
        }
    }

    /// The type beside an array, where a whole number is an integer unless the array has floats.
    pub fn operand_type(self) -> OperandType {
        match self {
            Self::Bool(_) => OperandType::Strong(DType::Bool),
            Self::Int(_) | Self::Whole(_) => OperandType::Weak(DType::Int64),
            Self::Float(_) => OperandType::Weak(DType::Float64),
            Self::Complex(..) => OperandType::Weak(DType::Complex128),
        }
    }

    /// The dtype of an array made from this value alone.
    pub fn dtype(self) -> DType {
        match self {
            Self::Int(value) if value > i64::MAX.into() => DType::Uint64,
            Self::Whole(_) => DType::Float64,
            other => other.operand_type().dtype(),
        }
    }

    /// The value of a boolean, an integer or a whole number.
    pub fn integer(self) -> Option<i128> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value),
            Self::Whole(value) if value < 0.0 => Some((value as i64).into()),
            Self::Whole(value) => Some((value as u64).into()),
            Self::Float(_) | Self::Complex(..) => None,
        }
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => value as f64,
            Self::Whole(re) | Self::Float(re) | Self::Complex(re, _) => re,
        }
    }

    pub fn imag(self) -> f64 {
        if let Self::Complex(_, im) = self { im } else { 0.0 }
    }

    /// Converts as NumPy converts a Python scalar: a fraction is cut off, but a value that the
    /// dtype cannot hold is an error.
    pub fn to_element(self, dtype: DType) -> Result<Element> {
        let (re, im) = (self.real(), self.imag());
        let bits = match dtype {
            DType::Bool => (re != 0.0 || im != 0.0).into(),
            DType::Complex64 => {
                u128::from((re as f32).to_bits()) | u128::from((im as f32).to_bits()) << 32
            }
            DType::Complex128 => u128::from(re.to_bits()) | u128::from(im.to_bits()) << 64,
            _ if matches!(self, Self::Complex(..)) => {
                fail!(Type, "cannot convert the complex number {self} to {dtype}")
            }
            DType::Float16 => f16::from_f32(round_to_odd(re)).to_bits().into(),
            DType::Float32 => (re as f32).to_bits().into(),
            DType::Float64 => re.to_bits().into(),
            _ => {
                let whole = self.integer().unwrap_or(re as i128);
                let fits = dtype.integer_range().is_some_and(|(lo, hi)| (lo..=hi).contains(&whole));
                ensure!(fits && !re.is_nan(), Value, "{self} is out of bounds for {dtype}");
                whole as u128 & u128::MAX >> (128 - 8 * dtype.width())
            }
        };
        Ok(Element { dtype, bytes: Aligned(bits.to_le_bytes()) })
    }

    /// Reads the element at the start of `bytes`.
    pub fn read(dtype: DType, bytes: &[u8]) -> Self {
        let bytes = &bytes[..dtype.width()];
        match dtype {
            DType::Bool => Self::Bool(bytes[0] != 0),
            DType::Float16 => Self::Float(read::<f16>(bytes).into()),
            DType::Float32 => Self::Float(read::<f32>(bytes).into()),
            DType::Float64 => Self::Float(read(bytes)),
            DType::Complex64 | DType::Complex128 => {
                let part = |at: usize| Self::read(dtype.real(), &bytes[at..]).real();
                Self::Complex(part(0), part(bytes.len() / 2))
            }
            _ => {
                let negative = dtype.kind() == Kind::Signed && bytes[bytes.len() - 1] >= 0x80;
                let fill = -i128::from(negative);
                Self::Int(bytes.iter().rfold(fill, |high, &byte| high << 8 | i128::from(byte)))
            }
        }
    }
}

/// Narrows so that rounding the result to float16 equals rounding `value` once: an inexact result
/// gets an odd last bit, and so never looks like a tie. (`f16::from_f64` ignores the low 32 bits.)
#[inline]
pub fn round_to_odd(value: f64) -> f32 {
    const DROPPED: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    let bits = value.to_bits();
    let sticky = (bits & DROPPED) + DROPPED;
    f64::from_bits((bits | sticky) & !DROPPED) as f32
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Whole(_) => self.as_integer().fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Complex(re, im) => write!(f, "({re:?}{im:+?}j)"),
        }
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i32> for Scalar {
    fn from(value: i32) -> Self {
        Self::Int(value.into())
    }
}

impl From<i64> for Scalar {
    fn from(value: i64) -> Self {
        Self::Int(value.into())
    }
}

impl From<f64> for Scalar {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(16))]
struct Aligned([u8; 16]);

/// One element of a dtype, as it lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub dtype: DType,
    bytes: Aligned,
}

impl Element {
    pub fn zero(dtype: DType) -> Self {
        Self { dtype, bytes: Aligned([0; 16]) }
    }

    pub fn int32(value: i32) -> Self {
        Self { dtype: DType::Int32, bytes: Aligned(u128::from(value as u32).to_le_bytes()) }
    }

    /// The element at the start of `bytes`.
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Self {
        let mut element = Self::zero(dtype);
        element.bytes.0[..dtype.width()].copy_from_slice(&bytes[..dtype.width()]);
        element
    }

    pub fn to_scalar(self) -> Scalar {
        Scalar::read(self.dtype, self.bytes())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes.0[..self.dtype.width()]
    }

    /// The bytes, followed by zeros.
    pub fn padded(&self) -> &[u8; 16] {
        &self.bytes.0
    }

    /// The element as 32-bit words, zero-extended to one word where it is narrower.
    pub fn words(&self) -> &[u32] {
        cast_slice(&self.bytes.0[..self.dtype.width().max(4)])
    }
}
