//! Piecewise linear interpolation.

use super::checks::{check_real, check_vector};
use super::sorting::{Side, search};
use crate::array::{Array, Chained, Shortcut, Spec, concatenate, select};
use crate::cpu::interpolate;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{IndexMode, PadMode};
use crate::layout::Dim;
use crate::scalar::Op;
use crate::{dims, ensure};

/// `interp(x, xp, fp, left=null, right=null, period=null)`
///
/// The values at `x` of the straight lines that join the points `(xp, fp)`, where `xp` ascends.
/// Beyond the points they are `left` and `right`, or the outermost of `fp`. With a period, `x`
/// and `xp` are angles in any order.
pub fn interp(
    x: &Array,
    xp: &Array,
    fp: &Array,
    left: Option<Array>,
    right: Option<Array>,
    period: Option<f64>,
) -> Result<Array> {
    check_real(x, "x")?;
    check_real(xp, "xp")?;
    check_vector(xp, "xp")?;
    check_vector(fp, "fp")?;
    let (count, heights) = (xp.dim(0), fp.dim(0));
    ensure!(count == heights, Value, "xp has {count} points, but fp has {heights}");
    ensure!(count != 0, Value, "xp has no points");
    let dtype = fp.dtype().promote(DType::Float64);
    let (x, xp, fp) = (x.cast(DType::Float64)?, xp.cast(DType::Float64)?, fp.cast(dtype)?);
    if let Some(period) = period.map(f64::abs) {
        ensure!(period != 0.0, Value, "the period must not be zero");
        let [xp, fp] = one_period(&xp, &fp, period)?;
        return interp(&x.binary(Op::Remainder, period)?, &xp, &fp, None, None, None);
    }
    let end = |given: Option<Array>, at: Dim| {
        let value = given.unwrap_or(fp.pick(0, at)?);
        let fits = value.rank() == 0 && value.dtype().casts_safely_to(dtype);
        ensure!(fits, Type, "left and right must be single values of {dtype}");
        value.cast(dtype)
    };
    let (left, right) = (end(left, 0.into())?, end(right, count - 1)?);
    let composite = &|| {
        let mut result = between(&x, &xp, &fp.real()?, &x)?;
        if dtype.is_complex() {
            let zero = Array::zeros(&[], DType::Float64)?;
            result = result.binary(Op::Complex, between(&x, &xp, &fp.imag()?, &zero))?;
        }
        select(x.gt(xp.pick(0, count - 1)), &right, select(x.lt(xp.pick(0, 0)), &left, result))
    };
    if dtype.is_complex() || !count.known().is_ok_and(|count| count > 1) {
        return composite();
    }
    let (operands, result) =
        (&[&x, &xp, &fp, &left, &right], Spec { shape: x.shape().to_vec(), dtype });
    let cost = 10.0 * x.size().known().unwrap_or(0) as f64;
    Shortcut { routine: interpolate, operands, result, cost }.or_fused(composite)
}

/// The points of one period in order, with one more on either side.
fn one_period(xp: &Array, fp: &Array, period: f64) -> Result<[Array; 2]> {
    let xp = xp.binary(Op::Remainder, period)?;
    let order = xp.sorting_order()?.pad(&[dims![1, 1]], PadMode::Wrap, None)?;
    let shift = Array::full(&dims![1], period.into(), DType::Float64)?;
    let shifts = [shift.mul(-1)?, Array::zeros(xp.shape(), DType::Float64)?, shift];
    let xp = xp.take(0, &order, IndexMode::Clip).add(concatenate(&shifts, 0))?;
    Ok([xp, fp.take(0, &order, IndexMode::Clip)?])
}

/// Interpolates real heights, for the `x` that lie among the points.
fn between(x: &Array, xp: &Array, fp: &Array, at_nan: &Array) -> Result<Array> {
    if xp.dim(0) == 1 {
        return fp.pick(0, 0);
    }
    // Below the first point the line matters only if that point is NaN.
    let after = search(xp, x, Side::Right).max(1)?;
    let before = after.sub(1)?;
    let at = |values: &Array, places: &Array| values.take(0, places, IndexMode::Clip);
    let (x0, y0, x1, y1) = (at(xp, &before)?, at(fp, &before)?, at(xp, &after)?, at(fp, &after)?);
    let run = x1.sub(&x0)?;
    let slope = y1.sub(&y0).div(select(&run, &run, 1))?;
    // An infinite height spoils the line from one end, or from both.
    let mut result = select(y0.eq(&y1), &y0, f64::NAN)?;
    for (from, height) in [(&x1, &y1), (&x0, &y0)] {
        let line = slope.mul(x.sub(from)).add(height)?;
        result = select(line.unary(Op::Isnan), result, line)?;
    }
    let (is_at_point, is_nan) = (x.eq(&x0)?, x.unary(Op::Isnan)?);
    let finish = |takes_height: &Array| select(&is_nan, at_nan, select(takes_height, &y0, &result));
    // Where the line meets its point exactly, it gives the gradient its slope.
    finish(&is_at_point).differentiated_as(&|| finish(&is_at_point.and(result.ne(&y0))?))
}
