//! JavaScript's whole numbers. `2` may stand for Python's `2` or for `2.0`, so it must give no
//! value that is wrong under either reading.
//!
//! Beside integer or boolean arrays it is an integer, and a result that does not fit is an error.
//! Elsewhere it is a float. Bigints and Rust's integers are Python's `int`, and are never checked.

use super::{Array, Operand, map};
use crate::array::Chained;
use crate::dtype::{DType, OperandType, Scalar};
use crate::error::{Error, Result, TryVec};
use crate::graph::is_tracing;
use crate::layout::Dim;
use crate::scalar::{Interval, Op};
use crate::{ensure, error};

const WAYS_OUT: &str = "convert the array with astype, or pass a bigint for NumPy's integer result";

impl Operand {
    pub fn is_whole_number(&self) -> bool {
        matches!(self, Self::Scalar(Scalar::Whole(_)) | Self::WholeSize(_))
    }

    /// True for arrays of integers or booleans, which make the whole numbers beside them integers.
    pub fn is_integer_array(&self) -> bool {
        matches!(self, Self::Array(array) if !array.dtype().is_inexact())
    }

    /// The same operand, with a whole number read as an integer.
    pub fn as_integer(&self) -> Self {
        match *self {
            Self::Scalar(scalar) => scalar.as_integer().into(),
            Self::WholeSize(size) => Self::Size(size),
            _ => self.clone(),
        }
    }

    /// The same operand, with a whole number read as a float.
    pub fn as_float(&self) -> Result<Self> {
        Ok(match *self {
            Self::Scalar(Scalar::Whole(number)) => number.into(),
            Self::WholeSize(_) => self.to_array()?.into(),
            _ => self.clone(),
        })
    }

    /// As `to_array`, for a function that also takes `others`.
    pub fn to_array_beside(&self, others: &[Self]) -> Result<Array> {
        match others.iter().any(Self::is_integer_array) {
            true => self.as_integer().to_array(),
            false => self.to_array(),
        }
    }
}

/// Each operand as an array, for the functions in which NumPy has no weak scalars.
pub fn to_arrays(operands: &[Operand]) -> Result<Vec<Array>> {
    let integers = operands.iter().find(|operand| operand.is_integer_array());
    operands
        .iter()
        .map(|operand| operand.to_array_beside(integers.map_or(&[], std::slice::from_ref)))
        .try_vec()
}

pub fn to_pair(first: Operand, second: Operand) -> Result<[Array; 2]> {
    let both = [first, second];
    Ok([both[0].to_array_beside(&both)?, both[1].to_array_beside(&both)?])
}

/// What promotion knows of some operands.
pub fn operand_types(operands: &[Operand], as_integers: bool) -> Vec<OperandType> {
    let own = |operand: &Operand| match operand.is_whole_number() && !as_integers {
        true => OperandType::Weak(DType::Float64),
        false => operand.operand_type(),
    };
    operands.iter().map(own).collect()
}

/// Whether a ufunc reads its whole numbers as integers. `wanted` is its `dtype`, or that of `out`.
pub(super) fn are_integers(op: Op, operands: &[Operand], wanted: Option<DType>) -> bool {
    // A condition takes no part in promotion.
    let values = &operands[usize::from(op == Op::Select).min(operands.len())..];
    values.iter().any(Operand::is_integer_array)
        || wanted.is_some_and(DType::is_integer)
        || !op.has_loop(DType::Float64)
        || op.is_comparison()
}

impl Array {
    /// Bounds on the integers that cost nothing to find. A trace has none, since it will run on
    /// other values.
    pub fn known_bounds(&self) -> Option<Interval> {
        self.stored().filter(|_| !is_tracing())?.known_bounds()
    }

    /// As `known_bounds`, with a pass over values on the host that have had none.
    pub fn measured_bounds(&self) -> Option<Interval> {
        self.stored().filter(|_| !is_tracing())?.measured_bounds()
    }

    /// The same values, unless any `is_bad`, which broadcasts to them in eager code.
    pub fn unless(&self, is_bad: &Self, error: impl Fn() -> Error + 'static) -> Result<Self> {
        let checked = is_bad.require(0, 0, move |_, _| error())?;
        // A mark spares the kernels that use the result from computing the condition.
        if checked.is_lazy() { self.after(&[checked]) } else { self.provided(&checked) }
    }
}

/// Makes the integer operands of a ufunc fail where a whole number among them would give a wrong
/// value in `dtype`. `arrays` holds each operand as an array.
#[cfg_attr(not(debug_assertions), track_caller)]
pub(super) fn guard(
    op: Op,
    operands: &[Operand],
    arrays: &mut [Array],
    dtype: DType,
) -> Result<()> {
    let Some(number) = operands.iter().rposition(Operand::is_whole_number) else { return Ok(()) };
    let other = operands.len() - 1 - number.min(operands.len() - 1);
    if arrays[other].shape().contains(&Dim::ZERO) {
        return Ok(());
    }
    if op.divides() && !is_never(0, &operands[1]) {
        let error = || error!(Value, "integer division by zero has no result; {WAYS_OUT}");
        arrays[other] = arrays[other].unless(&arrays[1].eq(0)?, error)?;
    }
    if !op.can_overflow() {
        return Ok(());
    }
    if op == Op::Lcm {
        // Its safe operands form no interval, so this tests the results.
        let (a, b) = (&arrays[0], &arrays[1]);
        let factor = a.binary(Op::FloorDivide, a.binary(Op::Gcd, b)).cast(DType::Float32)?;
        let estimates = factor.mul(b.cast(DType::Float32)).unary(Op::Abs)?;
        let is_bad = has_wrapped(&a.binary(op, b).cast(dtype)?, &estimates)?;
        arrays[other] = arrays[other].unless(&is_bad, move || overflow(dtype))?;
        return Ok(());
    }
    let limit = Interval::of(dtype).expect("the result is an integer");
    let Some(constant) = operands[number].integer() else {
        arrays[other] = guard_with_size(op, arrays, other, dtype)?;
        return Ok(());
    };
    let (array, name) = (&arrays[other], op.name());
    if op == Op::FloorDivide && other == 1 {
        // Only one quotient exceeds its dividend.
        if !limit.contains(-constant) && !is_never(-1, &operands[1]) {
            arrays[1] = array.unless(&array.eq(-1)?, move || overflow(dtype))?;
        }
        return Ok(());
    }
    let fits = |values: Interval| {
        let mut bounds = [Interval::point(constant); 3];
        bounds[other] = values;
        op.bounds(bounds).is_some_and(|result| result.is_within(limit))
    };
    if array.known_bounds().or(Interval::of(array.dtype())).is_some_and(fits)
        || array.measured_bounds().is_some_and(fits)
    {
        return Ok(());
    }
    // One of these gives 0 or 1, except with a negative power, which is refused already.
    let is_safe = &|value| fits(Interval::point(value));
    let Some(seed) = [0, constant, -constant].into_iter().find(|&seed| is_safe(seed)) else {
        return Ok(());
    };
    let safe = widest_interval(is_safe, seed);
    let is_unary = op.arity() == 1;
    arrays[other] = array.require(safe.low, safe.high, move |value, _| {
        let [first, second] = if other == 0 { [value, constant] } else { [constant, value] };
        let second = if is_unary { String::new() } else { format!(", {second}") };
        error!(Value, "{name}({first}{second}) overflows {dtype}; {WAYS_OUT}")
    })?;
    Ok(())
}

pub fn overflow(dtype: DType) -> Error {
    error!(Value, "a result overflows {dtype}; {WAYS_OUT}")
}

/// A whole number that is not an integer of `dtype` cannot be an operand beside such integers.
pub fn check_fits(operand: &Operand, dtype: DType) -> Result<()> {
    if let (Operand::Scalar(number @ Scalar::Whole(_)), true) = (operand, dtype.is_integer()) {
        ensure!(
            number.to_element(dtype).is_ok(),
            Value,
            "{number} is out of bounds for {dtype}; convert the array with astype"
        );
    }
    Ok(())
}

/// Whether an operand is known not to hold a value.
fn is_never(value: i128, operand: &Operand) -> bool {
    let bounds = match operand {
        Operand::Array(array) => array.measured_bounds(),
        _ => operand.integer().map(Interval::point),
    };
    bounds.is_some_and(|bounds| !bounds.contains(value))
}

/// The integers that pass a test, given that they form an interval with `seed` in it.
fn widest_interval(passes: &dyn Fn(i128) -> bool, seed: i128) -> Interval {
    let end = |direction: i128| {
        let steps = (0..=65).rev().map(|bit| direction << bit);
        steps.fold(seed, |end, step| if passes(end + step) { end + step } else { end })
    };
    Interval::new(end(-1), end(1))
}

/// Operand `at`, checked for an operation whose other operand is a symbolic size. The safe values
/// are not known yet, so this tests the results.
fn guard_with_size(op: Op, arrays: &[Array], at: usize, dtype: DType) -> Result<Array> {
    let apply_in = |dtype| {
        let cast = |array: &Array| array.cast(dtype).map(Operand::from);
        map(op, &arrays.iter().map(cast).try_vec()?, None)
    };
    let is_narrow = |array: &Array| array.dtype().width() < 8;
    let is_bad = if op != Op::Power && arrays.iter().all(is_narrow) {
        let (exact, limit) = (apply_in(DType::Int64)?, Interval::of(dtype));
        let Interval { low, high } = limit.expect("the result is an integer");
        exact.lt(Scalar::Int(low)).max(exact.gt(Scalar::Int(high)))?
    } else {
        let mut is_bad = has_wrapped(&apply_in(dtype)?, &apply_in(DType::Float32)?)?;
        if op != Op::Power && dtype == DType::Int64 {
            // This term changes no answer, but lets bounds prove the check for small operands.
            let is_large = |array: &Array| array.lt(i32::MIN).max(array.gt(i32::MAX));
            is_bad = is_bad.min(is_large(&arrays[0]).max(is_large(&arrays[arrays.len() - 1])))?;
        }
        is_bad
    };
    arrays[at].unless(&is_bad, move || overflow(dtype))
}

/// Where integer results have wrapped, given float32 estimates of the true ones. Wrapping moves a
/// value by the whole range of its dtype, which is far more than the estimate is off.
pub fn has_wrapped(results: &Array, estimates: &Array) -> Result<Array> {
    let half_range = (1u64 << (8 * results.dtype().width() - 1)) as f64;
    estimates.sub(results.cast(DType::Float32)).unary(Op::Abs).gt(half_range)
}
