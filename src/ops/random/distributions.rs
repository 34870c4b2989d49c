//! Random numbers.

use super::{draw, where_operands_are};
use crate::array::{Array, Operand};
use crate::cpu::random::{Stream, fill_integers, fill_normal, fill_uniform};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::layout::{Dim, Tuple, broadcast_shapes};
use crate::scalar::Op;
use crate::value::{Shape, Target};
use crate::{ensure, error};

type Fill = fn(&mut Stream, &mut [u8], bool);

fn floats(state: &Target, shape: &[Dim], dtype: DType, fill: Fill) -> Result<Array> {
    draw(state, shape, dtype, move |stream, bytes| {
        fill(stream, bytes, dtype == DType::Float32);
        Ok(())
    })
}

fn standard(
    state: &Target,
    size: Option<Shape>,
    dtype: Option<DType>,
    out: Option<Target>,
    fill: Fill,
) -> Result<Array> {
    let dtype = dtype.unwrap_or(DType::Float64);
    let is_float = matches!(dtype, DType::Float32 | DType::Float64);
    ensure!(is_float, Type, "the dtype must be float32 or float64, not {dtype}");
    let size = size.map(|size| size.0);
    let Some(Target(out)) = out else {
        return floats(state, &size.unwrap_or_default(), dtype, fill);
    };
    ensure!(out.dtype() == dtype, Type, "out must be {dtype}, not {}", out.dtype());
    let fits = size.is_none_or(|size| size == out.shape());
    ensure!(fits, Value, "size differs from the shape of out, {}", Tuple(out.shape()));
    let drawn = floats(state, out.shape(), dtype, fill)?;
    where_operands_are(&[&out], &|| out.assign(&drawn).map(|()| out.clone()))
}

/// `Generator.random(state, size=null, dtype="float64", out=null)`
///
/// Floats that are uniform from 0 up to, but not including, 1.
pub fn random(
    state: Target,
    size: Option<Shape>,
    dtype: Option<DType>,
    out: Option<Target>,
) -> Result<Array> {
    standard(&state, size, dtype, out, fill_uniform)
}

/// `Generator.standard_normal(state, size=null, dtype="float64", out=null)`
///
/// Normal deviates with mean 0 and standard deviation 1.
pub fn standard_normal(
    state: Target,
    size: Option<Shape>,
    dtype: Option<DType>,
    out: Option<Target>,
) -> Result<Array> {
    standard(&state, size, dtype, out, fill_normal)
}

/// The shape of a result: `size` if the parameters broadcast to it, or else their own.
fn result_shape(parameters: [&Array; 2], size: Option<Shape>) -> Result<Vec<Dim>> {
    let common = broadcast_shapes(&[parameters[0].shape(), parameters[1].shape()])?;
    let Some(Shape(size)) = size else { return Ok(common) };
    for parameter in parameters {
        parameter.broadcast_to(&size)?;
    }
    Ok(size)
}

fn real_parameter(parameter: &Array) -> Result<Array> {
    ensure!(!parameter.dtype().is_complex(), Type, "the parameters must be real");
    parameter.cast(DType::Float64)
}

/// The same values, unless any `is_bad`.
fn refusing(values: &Array, is_bad: &Array, reason: &'static str) -> Result<Array> {
    let error = move |_, _| error!(Value, "{reason}");
    values.provided(&is_bad.count_nonzero()?.require(0, 0, error)?)
}

/// `Generator.uniform(state, low=0, high=1, size=null)`
///
/// Float64 values that are uniform from `low` up to `high`.
pub fn uniform(state: Target, low: &Array, high: &Array, size: Option<Shape>) -> Result<Array> {
    let drawn = floats(&state, &result_shape([low, high], size)?, DType::Float64, fill_uniform)?;
    where_operands_are(&[low, high], &|| {
        let low = real_parameter(low)?;
        let range = real_parameter(high)?.sub(&low)?;
        // As booleans: not finite, or else negative.
        let is_bad = range.unary(Op::Isfinite)?.le(range.unary(Op::Signbit)?)?;
        drawn
            .mul(refusing(&range, &is_bad, "high - low must be finite and not negative")?)?
            .add(low)
    })
}

/// `Generator.normal(state, loc=0, scale=1, size=null)`
///
/// Float64 normal deviates with mean `loc` and standard deviation `scale`.
pub fn normal(state: Target, loc: &Array, scale: &Array, size: Option<Shape>) -> Result<Array> {
    let drawn = floats(&state, &result_shape([loc, scale], size)?, DType::Float64, fill_normal)?;
    where_operands_are(&[loc, scale], &|| {
        let scale = real_parameter(scale)?;
        let is_bad = scale.unary(Op::Signbit)?.and(scale.eq(&scale)?)?;
        drawn
            .mul(refusing(&scale, &is_bad, "scale must not be negative")?)?
            .add(real_parameter(loc)?)
    })
}

/// A bound without its fraction.
fn whole(bound: Scalar) -> Result<i128> {
    ensure!(!matches!(bound, Scalar::Complex(..)), Type, "the bounds must be real");
    ensure!(bound.real().is_finite(), Value, "{bound} is not a finite bound");
    Ok(bound.integer().unwrap_or(bound.real() as i128))
}

/// `Generator.integers(state, low, high=null, size=null, dtype="int64", endpoint=false)`
///
/// Integers that are uniform from `low` up to `high`, which `endpoint` includes. A lone bound is
/// `high`, and `low` is then 0. The bounds must be on the host.
pub fn integers(
    state: Target,
    low: Operand,
    high: Option<Operand>,
    size: Option<Shape>,
    dtype: DType,
    endpoint: bool,
) -> Result<Array> {
    let range = dtype.integer_range();
    let (least, most) = range.ok_or_else(|| error!(Type, "{dtype} is not an integer dtype"))?;
    let (low, high) = match high {
        Some(high) => (low, high),
        None => (0.into(), low),
    };
    // A bare bound may be 2^64, which no dtype holds.
    let (high, excess) = match (high, i128::from(!endpoint)) {
        (Operand::Scalar(high), excess) => {
            (Scalar::Int(whole(high)?.saturating_sub(excess)).into(), 0)
        }
        array => array,
    };
    let (low, high) = (low.to_array()?, high.to_array()?);
    let shape = result_shape([&low, &high], size)?;
    let vary = low.size() != 1 || high.size() != 1;
    let read = |bound: &Array| {
        if vary { bound.broadcast_to(&shape)?.read_now() } else { bound.read_now() }
    };
    let (lows, highs) = (read(&low)?, read(&high)?);
    let bounds = move |at: usize| {
        let low = whole(Scalar::read(lows.dtype, &lows.bytes()[at * lows.dtype.width()..]))?;
        let high = whole(Scalar::read(highs.dtype, &highs.bytes()[at * highs.dtype.width()..]))?;
        let high = high.saturating_sub(excess);
        ensure!(low <= high, Value, "there is no integer from {low} to {high} inclusive");
        ensure!(
            least <= low && high <= most,
            Value,
            "{low} to {high} is out of bounds for {dtype}"
        );
        Ok((low as u64, (high - low) as u64))
    };
    draw(&state, &shape, dtype, move |stream, bytes| {
        fill_integers(stream, bytes, dtype, vary, &bounds)
    })
}
