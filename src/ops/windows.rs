//! Symmetric windows, which taper a signal towards its ends.

use super::special::i0;
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::scalar::Op;
use std::f64::consts::PI;

/// The first `count` of the even steps from -1 to 1, or a lone 0. As in NumPy, a length need not be whole.
#[inline(never)]
fn steps(length: f64, count: f64) -> Result<Array> {
    ensure!(length.is_finite(), Value, "M is not finite");
    let span = if length == 1.0 { 1.0 } else { length - 1.0 };
    let doubled = Array::iota((count.ceil() as i64).max(0), DType::Float64).mul(2.0)?;
    doubled.sub(length - 1.0).div(span)
}

fn positions(length: f64) -> Result<Array> {
    steps(length, if length < 1.0 { 0.0 } else { length - 0.5 })
}

/// `mean + first cos(π x) + second cos(2 π x)`.
#[inline(never)]
fn cosines(length: f64, mean: f64, first: f64, second: f64) -> Result<Array> {
    let x = positions(length)?;
    if length == 1.0 {
        // The weights add up to 1 only within rounding.
        return x.add(1.0);
    }
    let wave = |angle: f64, weight: f64| x.mul(angle).unary(Op::Cos).mul(weight);
    wave(PI, first).add(mean).add(wave(2.0 * PI, second))
}

/// `bartlett(M)`
///
/// The triangular window of `M` points, with zeros at its ends.
pub fn bartlett(length: f64) -> Result<Array> {
    positions(length)?.unary(Op::Abs).mul(-1.0).add(1.0)
}

/// `blackman(M)`
///
/// The Blackman window of `M` points.
pub fn blackman(length: f64) -> Result<Array> {
    cosines(length, 0.42, 0.5, 0.08)
}

/// `hamming(M)`
///
/// The Hamming window of `M` points.
pub fn hamming(length: f64) -> Result<Array> {
    cosines(length, 0.54, 0.46, 0.0)
}

/// `hanning(M)`
///
/// The Hann window of `M` points, with zeros at its ends.
pub fn hanning(length: f64) -> Result<Array> {
    cosines(length, 0.5, 0.5, 0.0)
}

/// `kaiser(M, beta)`
///
/// The Kaiser window of `M` points. A larger `beta` makes it narrower, and 0 makes it flat.
pub fn kaiser(length: f64, beta: f64) -> Result<Array> {
    let x = steps(length, length)?;
    if length == 1.0 {
        return x.add(1.0);
    }
    let heights = x.mul(&x).mul(-1.0).add(1.0).unary(Op::Sqrt)?;
    i0(&heights.mul(beta)?)?.div(i0(&Array::scalar(beta.into(), DType::Float64)?))
}
