//! Random numbers.
//!
//! These are standard draws, moved and scaled by array operations. So their locations and scales
//! may be on the GPU, and have derivatives.

use super::shaped::sample;
use super::{draw, real_parameter, result_shape, where_operands_are};
use crate::array::{Array, Chained};
use crate::cpu::random::distributions::{
    Distribution, GAMMA, GUMBEL, LAPLACE, LOGISTIC, RAYLEIGH, SINGLE_GAMMA,
};
use crate::cpu::random::{
    Stream, fill_exponential, fill_exponential_by_inversion, fill_normal, fill_uniform,
};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::ops::checks::unless_any;
use crate::scalar::Op;
use crate::value::{Shape, Target};
use crate::{choices, ensure, error};

choices!(ExponentialMethod { Ziggurat = "zig", Inversion = "inv" });

type Fill = fn(&mut Stream, &mut [u8], bool);

pub(super) fn floats(state: &Target, shape: &[Dim], dtype: DType, fill: Fill) -> Result<Array> {
    draw(state, shape, dtype, move |stream, bytes| {
        fill(stream, bytes, dtype == DType::Float32);
        Ok(())
    })
}

/// What `make` draws for a size and a dtype, written to `out` if there is one.
fn delivered(
    size: Option<Shape>,
    dtype: Option<DType>,
    out: Option<Target>,
    make: &dyn Fn(Option<Shape>, DType) -> Result<Array>,
) -> Result<Array> {
    let dtype = dtype.unwrap_or(DType::Float64);
    let is_float = matches!(dtype, DType::Float32 | DType::Float64);
    ensure!(is_float, Type, "the dtype must be float32 or float64, not {dtype}");
    let Some(Target(out)) = out else { return make(size, dtype) };
    ensure!(out.dtype() == dtype, Type, "out must be {dtype}, not {}", out.dtype());
    let fits = size.is_none_or(|size| size.0 == out.shape());
    ensure!(fits, Value, "size differs from the shape of out, {}", Tuple(out.shape()));
    let drawn = make(Some(Shape(out.shape().to_vec())), dtype)?;
    where_operands_are(&[&out], &|| out.assign(&drawn).map(|()| out.clone()))
}

fn standard(
    state: &Target,
    size: Option<Shape>,
    dtype: Option<DType>,
    out: Option<Target>,
    fill: Fill,
) -> Result<Array> {
    delivered(size, dtype, out, &|size, dtype| {
        floats(state, &result_shape(&[], size)?, dtype, fill)
    })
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

/// `Generator.standard_exponential(state, size=null, dtype="float64", method="zig", out=null)`
///
/// Exponential deviates with mean 1, from a ziggurat or by inversion.
pub fn standard_exponential(
    state: Target,
    size: Option<Shape>,
    dtype: Option<DType>,
    method: ExponentialMethod,
    out: Option<Target>,
) -> Result<Array> {
    let fill = match method {
        ExponentialMethod::Ziggurat => fill_exponential,
        ExponentialMethod::Inversion => fill_exponential_by_inversion,
    };
    standard(&state, size, dtype, out, fill)
}

/// `Generator.standard_gamma(state, shape, size=null, dtype="float64", out=null)`
///
/// Gamma deviates with scale 1.
pub fn standard_gamma(
    state: Target,
    shape: &Array,
    size: Option<Shape>,
    dtype: Option<DType>,
    out: Option<Target>,
) -> Result<Array> {
    delivered(size, dtype, out, &|size, dtype| {
        let distribution = if dtype == DType::Float32 { &SINGLE_GAMMA } else { &GAMMA };
        sample(Target(state.0.clone()), distribution, &[shape], size)
    })
}

/// `Generator.uniform(state, low=0, high=1, size=null)`
///
/// Float64 values that are uniform from `low` up to `high`.
pub fn uniform(state: Target, low: &Array, high: &Array, size: Option<Shape>) -> Result<Array> {
    let drawn = floats(&state, &result_shape(&[low, high], size)?, DType::Float64, fill_uniform)?;
    where_operands_are(&[low, high], &|| {
        let low = real_parameter(low)?;
        let range = real_parameter(high).sub(&low)?;
        // As booleans: not finite, or else negative.
        let is_bad = range.unary(Op::Isfinite).le(range.unary(Op::Signbit))?;
        drawn
            .mul(unless_any(
                &range,
                &is_bad,
                error!(Value, "high - low must be finite and not negative"),
            ))
            .add(low)
    })
}

/// `parameters` has a scale last, and may have a location before it.
fn placed(drawn: &Array, parameters: &[&Array]) -> Result<Array> {
    where_operands_are(parameters, &|| {
        let scale = real_parameter(parameters[parameters.len() - 1])?;
        let is_bad = scale.unary(Op::Signbit)?.and(scale.eq(&scale))?;
        let scaled = drawn.mul(unless_any(
            &scale,
            &is_bad,
            error!(Value, "the scale must not be negative"),
        ))?;
        if let [loc, _] = parameters { scaled.add(real_parameter(loc)) } else { Ok(scaled) }
    })
}

fn from_fill(
    state: Target,
    fill: Fill,
    parameters: &[&Array],
    size: Option<Shape>,
) -> Result<Array> {
    placed(&floats(&state, &result_shape(parameters, size)?, DType::Float64, fill)?, parameters)
}

fn from_standard(
    state: Target,
    distribution: &'static Distribution,
    parameters: &[&Array],
    size: Option<Shape>,
) -> Result<Array> {
    let size = Shape(result_shape(parameters, size)?);
    placed(&sample(state, distribution, &[], Some(size))?, parameters)
}

/// `Generator.normal(state, loc=0, scale=1, size=null)`
///
/// Float64 normal deviates with mean `loc` and standard deviation `scale`.
pub fn normal(state: Target, loc: &Array, scale: &Array, size: Option<Shape>) -> Result<Array> {
    from_fill(state, fill_normal, &[loc, scale], size)
}

/// `Generator.lognormal(state, mean=0, sigma=1, size=null)`
///
/// Deviates whose logarithms are normal, with this mean and standard deviation.
pub fn lognormal(state: Target, mean: &Array, sigma: &Array, size: Option<Shape>) -> Result<Array> {
    let logarithms = normal(state, mean, sigma, size)?;
    where_operands_are(&[&logarithms], &|| logarithms.unary(Op::Exp))
}

/// `Generator.exponential(state, scale=1, size=null)`
///
/// Exponential deviates with mean `scale`.
pub fn exponential(state: Target, scale: &Array, size: Option<Shape>) -> Result<Array> {
    from_fill(state, fill_exponential, &[scale], size)
}

/// `Generator.gamma(state, shape, scale=1, size=null)`
///
/// Gamma deviates, whose mean is `shape * scale`.
pub fn gamma(state: Target, shape: &Array, scale: &Array, size: Option<Shape>) -> Result<Array> {
    let size = Shape(result_shape(&[shape, scale], size)?);
    placed(&sample(state, &GAMMA, &[shape], Some(size))?, &[scale])
}

/// `Generator.gumbel(state, loc=0, scale=1, size=null)`
///
/// Gumbel deviates with mode `loc`: the limit of the largest of many draws.
pub fn gumbel(state: Target, loc: &Array, scale: &Array, size: Option<Shape>) -> Result<Array> {
    from_standard(state, &GUMBEL, &[loc, scale], size)
}

/// `Generator.laplace(state, loc=0, scale=1, size=null)`
///
/// Deviates whose density falls exponentially on both sides of `loc`.
pub fn laplace(state: Target, loc: &Array, scale: &Array, size: Option<Shape>) -> Result<Array> {
    from_standard(state, &LAPLACE, &[loc, scale], size)
}

/// `Generator.logistic(state, loc=0, scale=1, size=null)`
///
/// Logistic deviates with mean `loc`.
pub fn logistic(state: Target, loc: &Array, scale: &Array, size: Option<Shape>) -> Result<Array> {
    from_standard(state, &LOGISTIC, &[loc, scale], size)
}

/// `Generator.rayleigh(state, scale=1, size=null)`
///
/// The lengths of pairs of normal deviates with standard deviation `scale`.
pub fn rayleigh(state: Target, scale: &Array, size: Option<Shape>) -> Result<Array> {
    from_standard(state, &RAYLEIGH, &[scale], size)
}
