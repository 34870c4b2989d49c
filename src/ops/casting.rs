//! Casting rules, and writing under one.

use super::checks::unless_any;
use super::masks::assign_where;
use super::reshaping::without_leading_ones;
use super::ufuncs::Where;
use crate::array::{Array, Chained, Operand};
use crate::dtype::{DType, Kind, Scalar};
use crate::error::Result;
use crate::layout::Tuple;
use crate::scalar::Op;
use crate::value::{Data, FromValue, Target};
use crate::{choices, ensure, error};

choices!(
    /// Which casts are allowed. With one byte order, the first two both allow none.
    Casting { No = "no", Equivalent = "equiv", Safe = "safe", SameKind = "same_kind", Unsafe = "unsafe" }
);

impl Casting {
    pub fn allows(self, from: DType, to: DType) -> bool {
        match self {
            Self::No | Self::Equivalent => from == to,
            Self::Safe => from.casts_safely_to(to),
            Self::SameKind => from.casts_within_kind_to(to),
            Self::Unsafe => true,
        }
    }

    pub fn check(self, from: DType, to: DType) -> Result<()> {
        let rule = self.name();
        ensure!(self.allows(from, to), Type, "cannot cast {from} to {to} under the rule '{rule}'");
        Ok(())
    }

    /// Writes a result to an `out` argument, and gives that back.
    pub fn deliver(self, result: &Array, out: Array) -> Result<Array> {
        let (from, to) = (Tuple(result.shape()), Tuple(out.shape()));
        ensure!(from.0 == to.0, Value, "the result has shape {from}, but out has shape {to}");
        let (from, to) = (result.dtype(), out.dtype());
        ensure!(self.allows(from, to), Type, "cannot cast the {from} result to an output of {to}");
        out.assign(result)?;
        Ok(out)
    }
}

/// `copyto(dst, src, casting="same_kind", where=true)`
///
/// Writes the values of `src`, broadcast and cast, to the elements of `dst` that `where` picks.
pub fn copyto(Target(dst): Target, Data(src): Data, casting: Casting, mask: Where) -> Result<()> {
    let (src, to) = (Operand::from_value(src)?, dst.dtype());
    // A bare number adopts any dtype of its own kind or a higher one.
    let kind = src.operand_type().dtype().kind();
    let is_weak = matches!(src, Operand::Scalar(_)) && kind != Kind::Bool;
    let adopts = is_weak && (kind <= to.kind() || kind == Kind::Signed && to.is_integer());
    let values = if adopts { src.array_or(to)? } else { src.to_array()? };
    casting.check(values.dtype(), to)?;
    let values = without_leading_ones(&values, dst.rank())?;
    match mask.0 {
        Some(mask) => assign_where(&dst, &mask, &values),
        None => dst.assign(&values),
    }
}

/// `NDArray.fill(a, value)`
///
/// Writes one value to every element.
pub fn fill(Target(a): Target, value: Data) -> Result<()> {
    let value = value.to_array(a.dtype())?;
    ensure!(value.rank() == 0, Type, "shape {} is not a scalar's", Tuple(value.shape()));
    a.assign(&value)
}

/// `steps.within_range(x, dtype)`
///
/// The same values, provided that an integer dtype holds their whole parts.
pub fn within_range(x: &Array, dtype: DType) -> Result<Array> {
    let range = dtype.integer_range().filter(|_| !x.dtype().casts_safely_to(dtype));
    let Some((least, most)) = range else { return Ok(x.clone()) };
    let mut whole = x.real()?;
    if x.dtype().is_inexact() {
        whole = whole.cast(whole.dtype().promote(DType::Float32)).unary(Op::Trunc)?;
    }
    let fits = whole.ge(Scalar::Int(least))?.and(whole.lt(Scalar::Int(most + 1)))?;
    unless_any(
        x,
        &fits.unary(Op::LogicalNot)?,
        error!(Value, "a value is out of bounds for {dtype}"),
    )
}
