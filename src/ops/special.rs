//! Special functions that are no ufuncs.

use super::checks::check_real;
use super::dtypes::common_dtype;
use super::elementwise::flat_at_zero;
use super::reduction::moments::inexact;
use super::reduction::{extreme, fold, keep_axes, sum, total};
use crate::array::{Array, Chained, Operand, resolve, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::scalar::Op;
use crate::value::{Axes, OneOrMany};

/// `entr(x, axis=-1)`
///
/// The entropy: the sum of `-x ln x` along some axes, with 0 at 0. With `axis: []` it is SciPy's
/// elementwise `entr`.
pub fn entr(x: &Array, axis: Axes) -> Result<Array> {
    let (terms, axes) = (x.unary(Op::Entr)?, axis.of_array(x)?);
    if axes.is_empty() { Ok(terms) } else { total(&terms, &axes, terms.dtype(), false) }
}

/// `logsumexp(a, axis=null, b=null, keepdims=false, return_sign=false)`
///
/// `log(sum(b * exp(a)))`, without overflow. With `return_sign`, the logarithm of the sum's
/// magnitude, and the sum's sign.
pub fn logsumexp(
    a: Operand,
    axis: Axes,
    b: Option<Operand>,
    keepdims: bool,
    return_sign: bool,
) -> Result<OneOrMany> {
    let dtype = inexact(common_dtype(&[a.clone(), b.as_ref().unwrap_or(&a).clone()]));
    let working = dtype.promote(DType::Float32);
    let prepare = |operand: &Operand| operand.array_or(dtype).cast(working).with_rank(1);
    let (given, b) = (prepare(&a)?, b.as_ref().map(prepare).transpose()?);
    // A term without weight is left out, even if it is infinite or NaN.
    let a = b.as_ref().map_or(Ok(given.clone()), |b| select(b, &given, f64::NEG_INFINITY))?;
    let axes = axis.of(a.rank())?;
    let lowest = Some(f64::NEG_INFINITY.into());
    let peak = fold(Op::Maximum, &a.real()?, &axes, working.real(), false, lowest)?;
    let shift = select(peak.unary(Op::Isfinite), &peak, 0)?.stop_gradient()?;
    let mut exponents = given.sub(shift.with_axes(&axes))?;
    if let Some(b) = &b {
        // Where it is finite, such a term is still the gradient of its weight.
        let counts = b.or(exponents.unary(Op::Exp).unary(Op::Isfinite))?;
        exponents = select(&counts, exponents, f64::NEG_INFINITY)?;
    }
    let mut terms = exponents.unary(Op::Exp)?;
    if let Some(b) = b {
        terms = terms.mul(b)?;
    }
    // The largest terms are summed apart, so that a sum near 1 keeps the digits of the others.
    let is_largest = exponents.real().eq(0)?;
    let largest = total(&select(&is_largest, &terms, 0)?, &axes, working, false)?;
    let others = total(&select(&is_largest, 0, terms)?, &axes, working, false)?;
    let (sum, excess) = (largest.add(&others)?, largest.sub(1).add(others)?);
    let is_near_one = excess.unary(Op::Abs).lt(0.5)?;
    let mut near_one = select(&is_near_one, excess, 0).unary(Op::Log1p)?;
    let mut magnitude = sum.clone();
    if return_sign {
        (magnitude, near_one) = (sum.unary(Op::Abs)?, near_one.real()?);
    }
    let far_from_one = flat_at_zero(&magnitude, &|magnitude| magnitude.unary(Op::Log))?;
    let logarithm = select(&is_near_one, near_one, far_from_one).add(shift)?;
    let finish = |result: Array, dtype| keep_axes(result.cast(dtype)?, &axes, keepdims);
    if !return_sign {
        let logarithm = logarithm.clone().differentiated_as(&|| {
            // Infinite terms share the slope, as they do in `logaddexp`.
            let is_infinite = peak.eq(f64::INFINITY)?;
            select(&is_infinite, peak.cast(logarithm.dtype()), &logarithm)
        })?;
        return Ok(OneOrMany(vec![finish(logarithm, dtype)?]));
    }
    // SciPy gives an empty sum the sign of its logarithm.
    let sign = if a.is_empty() { &logarithm } else { &sum }.unary(Op::Sign)?;
    Ok(OneOrMany(vec![finish(logarithm, dtype.real())?, finish(sign, dtype)?]))
}

/// `x`, in the dtype of its exponentials, less its maxima along some axes. They cancel in a softmax,
/// so they have no gradient.
fn below_peak(x: &Array, axis: &Axes, only_if_finite: bool) -> Result<Array> {
    let x = x.cast(resolve(Op::Exp, &[x.into()], None)?.output)?;
    let peak = extreme(Op::Maximum, &x, axis, true)?.stop_gradient()?;
    x.sub(if only_if_finite { select(peak.unary(Op::Isfinite), peak, 0)? } else { peak })
}

/// `softmax(x, axis=null)`
///
/// `exp(x) / sum(exp(x))` along some axes, or over all elements, without overflow.
pub fn softmax(x: &Array, axis: Axes) -> Result<Array> {
    let terms = below_peak(x, &axis, false).unary(Op::Exp)?;
    terms.div(sum(&terms, axis, None, true))
}

/// `log_softmax(x, axis=null)`
///
/// The logarithm of `softmax`, accurate where that underflows.
pub fn log_softmax(x: &Array, axis: Axes) -> Result<Array> {
    let exponents = below_peak(x, &axis, true)?;
    exponents.sub(sum(&exponents.unary(Op::Exp)?, axis, None, true).unary(Op::Log))
}

/// `i0(x)`
///
/// The modified Bessel function of the first kind, of order 0.
pub fn i0(x: &Array) -> Result<Array> {
    check_real(x, "x")?;
    x.cast(inexact(x.dtype())).binary(Op::BesselI, 0)
}
