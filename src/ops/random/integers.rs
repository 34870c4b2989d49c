//! Random numbers.

use super::{draw, result_shape};
use crate::array::{Array, Chained, Operand};
use crate::cpu::random::fill_integers;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::value::{Bytes, Shape, Target};
use crate::{dims, ensure, error};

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
    let shape = result_shape(&[&low, &high], size)?;
    let vary = low.size() != 1 || high.size() != 1;
    let read = |bound: &Array| {
        if vary { bound.broadcast_to(&shape).read_now() } else { bound.read_now() }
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

/// `Generator.bytes(state, length)`
///
/// A `Uint8Array` of random bytes.
pub fn bytes(state: Target, length: i64) -> Result<Bytes> {
    ensure!(length >= 0, Value, "the length {length} is negative");
    // NumPy draws a word even for no bytes.
    let shape = dims![length.max(1)];
    let drawn = draw(&state, &shape, DType::Uint8, |stream, bytes| {
        fill_integers(stream, bytes, DType::Uint8, false, &|_| Ok((0, 255)))
    });
    drawn?.stepped(0, 0.into(), 1, length.into()).read_now().map(Bytes)
}
