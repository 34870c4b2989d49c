//! Elementwise functions that are composed of several ufuncs.

use super::checks::check_real;
use super::dtypes::common_dtype;
use super::reduction::all;
use super::reduction::moments::inexact;
use crate::array::{Array, Chained, Operand, map, select, to_pair};
use crate::dtype::{DType, Scalar};
use crate::ensure;
use crate::error::Result;
use crate::layout::broadcast_shapes;
use crate::scalar::Op;
use crate::value::{Axes, Data, Value};
use std::f64::consts::PI;

/// Values that a function writes to only when an option asks for that.
pub type DataOrTarget = Data;

/// Applies a real function to real numbers, or to each part of complex ones.
pub fn by_parts(a: &Array, function: &dyn Fn(&Array) -> Result<Array>) -> Result<Array> {
    let real = function(&a.real()?)?;
    if a.dtype().is_complex() { real.binary(Op::Complex, function(&a.imag()?)) } else { Ok(real) }
}

/// `function(x)`, with a gradient of 0 where `x` is 0 and the function's own is infinite.
pub fn flat_at_zero(x: &Array, function: &dyn Fn(&Array) -> Result<Array>) -> Result<Array> {
    function(x).differentiated_as(&|| {
        select(x, function(&select(x, x, 1)?), function(&x.stop_gradient()?))
    })
}

/// `real(val)`
///
/// A view of the real parts.
pub fn real(val: &Array) -> Result<Array> {
    val.real()
}

/// `imag(val)`
///
/// A view of the imaginary parts or, for real numbers, read-only zeros.
pub fn imag(val: &Array) -> Result<Array> {
    val.imag()
}

/// `angle(z, deg=false)`
///
/// The angle from the positive real axis, in radians or degrees.
pub fn angle(z: &Array, deg: bool) -> Result<Array> {
    let height = if z.dtype().is_complex() { z.imag()?.into() } else { 0.into() };
    let radians = map(Op::Arctan2, &[height, z.real()?.into()], None)?;
    if deg { radians.mul(180.0 / PI) } else { Ok(radians) }
}

/// `sinc(x)`
///
/// `sin(πx) / (πx)`, which is 1 at 0.
pub fn sinc(x: &Array) -> Result<Array> {
    let angle = x.mul(PI)?;
    let quotient = |is_small: &Array, instead: Operand| {
        let angle = select(is_small, 1, &angle)?;
        select(is_small, instead, angle.unary(Op::Sin).div(angle))
    };
    // The quotient's derivatives cancel near 0, where those of the series do not.
    quotient(&angle.eq(0)?, 1.into()).differentiated_as(&|| {
        let is_small = angle.unary(Op::Abs).lt(0.25)?;
        let (square, mut series) =
            (select(&is_small, &angle, 0).unary(Op::Square)?, Operand::from(1));
        for divisor in [-110, -72, -42, -20, -6] {
            series = square.mul(series).div(divisor).add(1)?.into();
        }
        quotient(&is_small, series)
    })
}

/// `clip(a, a_min=null, a_max=null, out=null, *, min=null, max=null)`
///
/// The values limited to a range, either end of which may be left out. The upper limit wins where
/// they cross. `min` and `max` are other names for the limits.
pub fn clip(
    a: Operand,
    a_min: Option<Operand>,
    a_max: Option<Operand>,
    min: Option<Operand>,
    max: Option<Operand>,
) -> Result<Array> {
    let is_repeated = a_min.is_some() && min.is_some() || a_max.is_some() && max.is_some();
    ensure!(!is_repeated, Value, "give each limit once: a_min or min, and a_max or max");
    let (mut low, mut high) = (a_min.or(min), a_max.or(max));
    let a = &a.to_array_beside(&[low.as_slice(), high.as_slice()].concat())?;
    if let Some((least, most)) = a.dtype().integer_range().filter(|_| a.dtype().is_integer()) {
        low.take_if(|low| low.integer().is_some_and(|low| low <= least));
        high.take_if(|high| high.integer().is_some_and(|high| high >= most));
    }
    match (low, high) {
        (None, None) => a.unary(Op::Positive),
        (Some(low), None) => a.max(low),
        (None, Some(high)) => a.min(high),
        (Some(low), Some(high)) => {
            let operands = [a.into(), low, high];
            let raised = map(Op::Maximum, &operands[..2], Some(common_dtype(&operands)))?;
            raised.min(&operands[2])
        }
    }
}

/// `round(a, decimals=0, out=null)`
///
/// The values rounded to some decimal places, with halves going to even. As in NumPy, they are
/// scaled, rounded and scaled back.
#[doc(alias = "around")]
pub fn round(a: &Array, decimals: i64) -> Result<Array> {
    let dtype = a.dtype();
    if dtype.is_integer() && decimals >= 0 {
        return a.copy();
    }
    if decimals == 0 {
        return a.unary(Op::Rint);
    }
    ensure!(dtype != DType::Bool, Type, "booleans cannot be rounded to {decimals} decimals");
    // NumPy multiplies the power up, which shows in the last bit beyond 10^22.
    let scale = (0..decimals.unsigned_abs().min(309)).fold(1.0, |scale: f64, _| scale * 10.0);
    let (there, back) =
        if decimals > 0 { (Op::Multiply, Op::Divide) } else { (Op::Divide, Op::Multiply) };
    by_parts(a, &|part| part.binary(there, scale).unary(Op::Rint).binary(back, scale)).cast(dtype)
}

/// `nan_to_num(x, copy=true, nan=0, posinf=null, neginf=null)`
///
/// The values with NaN replaced, and the infinities too: by default, with the greatest finite
/// numbers. With `copy: false`, `x` is changed in place.
pub fn nan_to_num(
    x: DataOrTarget,
    copy: bool,
    nan: Operand,
    posinf: Option<Operand>,
    neginf: Option<Operand>,
) -> Result<Array> {
    let is_array = matches!(x.0, Value::Array(_) | Value::Typed(..));
    ensure!(copy || is_array, Value, "only an NDArray or a typed array can be changed in place");
    let x = x.0.to_array(None)?;
    let dtype = x.dtype().real();
    let greatest: f64 = match dtype {
        DType::Float16 => half::f16::MAX.into(),
        DType::Float32 => f32::MAX.into(),
        DType::Float64 => f64::MAX,
        _ => return if copy { x.copy() } else { Ok(x) },
    };
    let replacements = [
        (f64::NAN, nan),
        (f64::INFINITY, posinf.unwrap_or(greatest.into())),
        (f64::NEG_INFINITY, neginf.unwrap_or((-greatest).into())),
    ];
    let finite = by_parts(&x, &|part| {
        let mut result = part.clone();
        for (special, replacement) in &replacements {
            let found = if special.is_nan() { part.unary(Op::Isnan) } else { part.eq(*special) }?;
            let replacement = replacement.array_or(dtype).cast(dtype)?;
            result = select(&found, replacement.broadcast_to(x.shape()), result)?;
        }
        Ok(result)
    })?;
    if copy { Ok(finite) } else { x.assign(&finite).map(|()| x) }
}

/// Also true where both operands are NaN, if `equal_nan` asks for that.
fn or_both_nan(alike: Array, operands: &[Operand; 2], equal_nan: bool) -> Result<Array> {
    let is_nan = |at: usize| operands[at].to_array().unary(Op::Isnan);
    if equal_nan { alike.or(is_nan(0)?.and(is_nan(1))) } else { Ok(alike) }
}

async fn holds_everywhere(truths: Array) -> Result<bool> {
    Ok(all(&truths, Axes(None))?.length().await? != 0)
}

/// `isclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=false)`
///
/// Whether `|a - b| <= atol + rtol * |b|`. An infinity is close only to itself.
pub fn isclose(
    a: Operand,
    b: Operand,
    rtol: Operand,
    atol: Operand,
    equal_nan: bool,
) -> Result<Array> {
    let reference = b.to_array()?;
    let reference = reference.cast(inexact(reference.dtype()))?;
    let is_weak = [&b, &rtol, &atol].iter().all(|operand| matches!(operand, Operand::Scalar(_)));
    let b = match b {
        Operand::Scalar(Scalar::Complex(..)) => b,
        Operand::Scalar(scalar) => scalar.real().into(),
        _ => reference.clone().into(),
    };
    let operands = [a, b];
    let distance = map(Op::Subtract, &operands, None).unary(Op::Abs)?;
    let mut tolerance = reference.unary(Op::Abs).mul(rtol).add(atol)?;
    if is_weak {
        tolerance = tolerance.cast(distance.dtype())?;
    }
    let near = distance.le(tolerance)?.and(reference.unary(Op::Isfinite))?;
    or_both_nan(near.or(map(Op::Equal, &operands, None))?, &operands, equal_nan)
}

/// `allclose(a, b, rtol=1e-5, atol=1e-8, equal_nan=false)`
///
/// Whether `isclose` holds for every element.
pub async fn allclose(
    a: Operand,
    b: Operand,
    rtol: Operand,
    atol: Operand,
    equal_nan: bool,
) -> Result<bool> {
    holds_everywhere(isclose(a, b, rtol, atol, equal_nan)?).await
}

/// `array_equal(a1, a2, equal_nan=false)`
///
/// Whether two arrays have the same shape and equal elements.
pub async fn array_equal(a1: Operand, a2: Operand, equal_nan: bool) -> Result<bool> {
    let [a1, a2] = &to_pair(a1, a2)?;
    if a1.shape() != a2.shape() {
        return Ok(false);
    }
    holds_everywhere(or_both_nan(a1.eq(a2)?, &[a1.into(), a2.into()], equal_nan)?).await
}

/// `array_equiv(a1, a2)`
///
/// Whether two arrays broadcast together and are then equal.
pub async fn array_equiv(a1: Operand, a2: Operand) -> Result<bool> {
    let [a1, a2] = &to_pair(a1, a2)?;
    if broadcast_shapes(&[a1.shape(), a2.shape()]).is_err() {
        return Ok(false);
    }
    holds_everywhere(a1.eq(a2)?).await
}

/// `isneginf(x, out=null)`
///
/// Whether the value is negative infinity.
pub fn isneginf(x: &Array) -> Result<Array> {
    check_real(x, "x")?;
    x.eq(f64::NEG_INFINITY)
}

/// `isposinf(x, out=null)`
///
/// Whether the value is positive infinity.
pub fn isposinf(x: &Array) -> Result<Array> {
    check_real(x, "x")?;
    x.eq(f64::INFINITY)
}

/// `iscomplex(x)`
///
/// Whether the imaginary part is not zero.
pub fn iscomplex(x: &Array) -> Result<Array> {
    x.imag().ne(false)
}

/// `isreal(x)`
///
/// Whether the imaginary part is zero.
pub fn isreal(x: &Array) -> Result<Array> {
    x.imag().eq(false)
}

/// `real_if_close(a, tol=100)`
///
/// A copy of the real parts if every imaginary part is below `tol` in size, and otherwise of `a`. A
/// `tol` above 1 counts in machine epsilons.
pub async fn real_if_close(a: &Array, tol: f64) -> Result<Array> {
    let epsilon = if a.dtype() == DType::Complex64 { f32::EPSILON.into() } else { f64::EPSILON };
    let is_small = a.imag().unary(Op::Abs).lt(if tol > 1.0 { tol * epsilon } else { tol })?;
    if holds_everywhere(is_small).await? { a.real().copy() } else { a.copy() }
}
