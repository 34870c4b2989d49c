//! One entry between NumPy's square brackets.

use crate::array::Array;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::layout::Dim;
use crate::value::{FromValue, Value};
use crate::{ensure, error, fail};

pub enum Key {
    Integer(Dim),
    Slice(Slice),
    Ellipsis,
    NewAxis,
    Indices(Array),
    Mask(Array),
}

impl Key {
    /// How many axes of the array the key uses up.
    pub(super) fn axes(&self) -> usize {
        match self {
            Self::Ellipsis | Self::NewAxis => 0,
            Self::Mask(mask) => mask.rank(),
            _ => 1,
        }
    }
}

impl FromValue for Key {
    fn from_value(value: Value) -> Result<Self> {
        const KINDS: &str =
            "a key is an integer, a slice string, '...', null, or integers or booleans";
        match (&value, value.scalar().map(Scalar::as_integer)) {
            (Value::Size(size), None) => Ok(Self::Integer(*size)),
            (Value::Null, _) => Ok(Self::NewAxis),
            (Value::Text(text), _) if text.trim() == "..." => Ok(Self::Ellipsis),
            (Value::Text(text), _) => Slice::parse(text).map(Self::Slice),
            (_, Some(Scalar::Int(index))) => Ok(Self::Integer(saturated(index).into())),
            (Value::Undefined | Value::Object(_), _) => fail!(Index, "{KINDS}, not {value}"),
            _ => match value.to_indices()? {
                mask if mask.dtype() == DType::Bool => Ok(Self::Mask(mask)),
                indices if indices.dtype().is_integer() => Ok(Self::Indices(indices)),
                number if number.is_weak() => number.as_whole("an index").map(Self::Indices),
                other => fail!(Index, "{KINDS}, not {}", other.dtype()),
            },
        }
    }
}

/// Far beyond any axis, yet safe to negate and to add to.
fn saturated(number: i128) -> i64 {
    number.clamp(-(1 << 62), 1 << 62) as i64
}

#[derive(Debug, PartialEq)]
pub struct Slice {
    pub start: Option<i64>,
    pub stop: Option<i64>,
    pub step: i64,
}

impl Slice {
    /// Reads `start:stop` or `start:stop:step`, in which each number may be left out.
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = || error!(Index, "'{text:.60}' is not a slice, such as '1:-1' or '::2'");
        let number = |part: &str| match part.trim() {
            "" => Ok(None),
            digits => digits.parse().map(|number| Some(saturated(number))).map_err(|_| invalid()),
        };
        let (start, rest) = text.split_once(':').ok_or_else(invalid)?;
        let (stop, step) = rest.split_once(':').unwrap_or((rest, ""));
        let slice =
            Self { start: number(start)?, stop: number(stop)?, step: number(step)?.unwrap_or(1) };
        ensure!(slice.step != 0, Value, "the step of the slice '{text:.60}' is zero");
        Ok(slice)
    }

    /// The first position and the number of positions, on an axis of `length`.
    pub fn resolve(&self, length: Dim) -> (Dim, Dim) {
        let forwards = self.step > 0;
        let (least, most) = if forwards { (0.into(), length) } else { (Dim::from(-1), length - 1) };
        let bound = |bound: Option<i64>, default: Dim| match bound {
            None => default,
            Some(bound) if bound < 0 => (length + bound).max(least),
            Some(bound) => most.min(bound),
        };
        let (first, last) = if forwards { (least, most) } else { (most, least) };
        let (start, stop) = (bound(self.start, first), bound(self.stop, last));
        let span = if forwards { stop - start } else { start - stop };
        (start, (span.max(0) + self.step.abs() - 1).div_floor(self.step.abs()))
    }
}
