//! A ufunc's `at` of a whole number on integers. The number is applied once for each time that an
//! index occurs, so whether a result wraps depends on the indices too.

use super::creation::zeros_beside;
use super::keys::{Key, Selection};
use crate::array::{Array, Chained, Operand, has_wrapped, overflow};
use crate::dtype::{DType, Scalar};
use crate::ensure;
use crate::error::Result;
use crate::scalar::{Interval, Op, Signature};

/// A pass over this many elements of the target takes about as long as gathering one.
const SCANNED_PER_GATHERED: i128 = 16;

/// Combines `number` into `target[keys]`, or fails and leaves the target as it was.
pub fn accumulate(op: Op, target: &Array, keys: &[Key], number: &Operand) -> Result<()> {
    let dtype = target.dtype();
    let (selection, value) = (Selection::new(target, keys)?, number.array_or(dtype)?);
    let combine = Some(Signature::exact(op, dtype));
    let repeats = selection.most_repeats()?.known().ok().map(i128::from);
    let total = number.integer().zip(repeats).and_then(|(number, repeats)| {
        let (number, counts) = (Interval::point(number), Interval::new(0, repeats));
        if op == Op::Add { Op::Multiply } else { Op::Power }.bounds([number, counts, counts])
    });
    if let (Some(total), Some(repeats)) = (total, repeats)
        && cannot_wrap(op, target, &selection, total, repeats)?
    {
        return selection.write(&value, combine);
    }
    let result = target.copy()?;
    Selection::new(&result, keys)?.write(&value, combine)?;
    let whole = Interval::of(dtype).expect("the target holds integers");
    let is_short_sum =
        |sum: &Interval| op == Op::Add && sum.high - sum.low <= whole.high - whole.low;
    let is_bad = match total.filter(is_short_sum) {
        // A sum that cannot go all the way round has wrapped if it has moved the wrong way. The
        // first term changes no answer, but lets bounds prove the check.
        Some(Interval { low: 0, high }) => {
            target.gt(Scalar::Int(whole.high - high)).min(result.lt(target))?
        }
        Some(Interval { low, .. }) => {
            target.lt(Scalar::Int(whole.low - low)).min(result.gt(target))?
        }
        None => has_wrapped(&result, &estimates(op, target, keys, &value)?)?,
    };
    target.assign(&result.unless(&is_bad, move || overflow(dtype))?)
}

/// As `accumulate`, for any other operation. It compares the results with the same steps in floats.
pub fn apply_checked(
    signature: Signature,
    target: &Array,
    keys: &[Key],
    number: &Operand,
) -> Result<()> {
    let (op, dtype) = (signature.op, signature.output);
    ensure!(!op.divides() || number.integer() != Some(0), Value, "integer division by zero");
    if op == Op::Lcm {
        // A repeat changes nothing.
        let selection = Selection::new(target, keys)?;
        return selection.write(&selection.read().binary(op, number)?, None);
    }
    let applied = |dtype| -> Result<Array> {
        let (result, value) = (target.convert(target.shape(), dtype)?, number.array_or(dtype)?);
        Selection::new(&result, keys)?.write(&value, Some(Signature::exact(op, dtype)))?;
        Ok(result)
    };
    let mut result = applied(dtype)?;
    if op.can_overflow() {
        let is_bad = has_wrapped(&result, &applied(DType::Float64)?)?;
        result = result.unless(&is_bad, move || overflow(dtype))?;
    }
    target.assign(&result)
}

/// Whether bounds on the selected elements leave room for all that may be combined into one.
fn cannot_wrap(
    op: Op,
    target: &Array,
    selection: &Selection,
    total: Interval,
    repeats: i128,
) -> Result<bool> {
    let whole = Interval::of(target.dtype()).expect("the target holds integers");
    let fits = |bounds| op.bounds([bounds, total, total]).is_some_and(|all| all.is_within(whole));
    if target.known_bounds().is_some_and(fits) {
        return Ok(true);
    }
    let is_large = |size| i128::from(size) > SCANNED_PER_GATHERED * repeats;
    let gathers = target.size().known().is_ok_and(is_large) && selection.masks().next().is_none();
    let probe = if gathers { selection.read()? } else { target.clone() };
    Ok(probe.measured_bounds().is_some_and(fits))
}

/// The results in float32, from how often each element is selected.
fn estimates(op: Op, target: &Array, keys: &[Key], value: &Array) -> Result<Array> {
    let counts = zeros_beside(target, target.shape().to_vec(), DType::Int32)?;
    let (one, add) =
        (Array::scalar(1.into(), DType::Int32)?, Signature::exact(Op::Add, DType::Int32));
    Selection::new(&counts, keys)?.write(&one, Some(add))?;
    let (counts, value) = (counts.cast(DType::Float32)?, value.cast(DType::Float32)?);
    let total = value.binary(if op == Op::Add { Op::Multiply } else { Op::Power }, counts)?;
    target.cast(DType::Float32).binary(op, total)
}
