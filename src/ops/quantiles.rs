//! Medians and quantiles. Their arithmetic follows NumPy's step by step, so that ties fall alike.

use super::checks::{check_real, unless_any};
use super::reduction::keep_axes;
use super::reduction::moments::{aligned, inexact, mean};
use super::reduction::running::cumsum;
use super::reshaping::merged_last;
use crate::array::{Array, Chained, Operand, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::scalar::Op;
use crate::value::Axes;
use crate::{choices, dims, ensure, error};

choices!(QuantileMethod {
    InvertedCdf = "inverted_cdf",
    AveragedInvertedCdf = "averaged_inverted_cdf",
    ClosestObservation = "closest_observation",
    InterpolatedInvertedCdf = "interpolated_inverted_cdf",
    Hazen = "hazen",
    Weibull = "weibull",
    Linear = "linear",
    MedianUnbiased = "median_unbiased",
    NormalUnbiased = "normal_unbiased",
    Lower = "lower",
    Higher = "higher",
    Midpoint = "midpoint",
    Nearest = "nearest",
});

/// How many values of each sample count.
fn counts(samples: &Array, skips_nan: bool) -> Result<Array> {
    let last = samples.rank() - 1;
    match skips_nan {
        true => samples.eq(samples).reduce(Op::Add, &[last], DType::Int64),
        false => Array::of_size(samples.dim(last), DType::Int64),
    }
}

/// The `statistic` of the sorted values at some places and at the next ones, which it gets along
/// axis 0. It is NaN where a value that counts is.
fn at_places(
    samples: &Array,
    counts: &Array,
    places: &Array,
    statistic: &dyn Fn(&Array) -> Result<Array>,
) -> Result<Array> {
    // The third offset reaches the last value.
    let offsets = Array::from_slice(&[0i64, 1, 1 << 32], &dims![3], DType::Int64)?;
    let ranks = offsets.insert_axes(1, places.rank().max(samples.rank() - 1)).add(places)?;
    let values = samples.order_statistics(&ranks.min(counts.sub(1))?)?;
    let last = values.pick(0, 2)?;
    select(last.unary(Op::Isnan), last, statistic(&values.slice(0, 0, 2)?))
}

fn middle(a: &Array, axis: Axes, keepdims: bool, skips_nan: bool) -> Result<Array> {
    let axes = axis.of(a.rank())?;
    if a.is_empty() {
        return mean(a, axis, None, keepdims);
    }
    let samples = merged_last(a, &axes)?;
    let counts = counts(&samples, skips_nan)?;
    let (places, is_odd) =
        (counts.sub(1).binary(Op::RightShift, 1)?, counts.binary(Op::BitwiseAnd, 1)?);
    let middle = at_places(&samples, &counts, &places, &|pairs| {
        let average = |count| mean(&pairs.slice(0, 0, count)?, Axes(Some(vec![0])), None, false);
        select(&is_odd, average(1), average(2))
    })?;
    keep_axes(middle, &axes, keepdims)
}

/// `median(a, axis=null, out=null, overwrite_input=false, keepdims=false)`
///
/// The middle value along some axes, or the mean of the middle two. The input is never changed.
pub fn median(a: &Array, axis: Axes, _overwrite_input: bool, keepdims: bool) -> Result<Array> {
    middle(a, axis, keepdims, false)
}

/// `nanmedian(a, axis=null, out=null, overwrite_input=false, keepdims=false)`
///
/// The median of the elements that are not NaN.
pub fn nanmedian(a: &Array, axis: Axes, _overwrite_input: bool, keepdims: bool) -> Result<Array> {
    middle(a, axis, keepdims, true)
}

/// Where each quantile lies among `count` sorted values and, unless the method picks one of
/// them, the share that the next value has in it.
fn locate(method: QuantileMethod, q: &Array, count: &Array) -> Result<(Array, Option<Array>)> {
    use QuantileMethod::*;
    let (gaps, count) = (count.sub(1).cast(q.dtype())?, &count.cast(q.dtype())?);
    let plotted = |alpha: f64, beta: f64| q.mul(count).add(q.mul(1.0 - alpha - beta).add(alpha));
    let place = match method {
        Linear | Lower | Higher | Midpoint | Nearest => q.mul(gaps),
        InvertedCdf | AveragedInvertedCdf | ClosestObservation => q.mul(count).sub(1),
        InterpolatedInvertedCdf => plotted(0.0, 1.0).sub(1),
        _ => {
            let alpha = match method {
                Hazen => 0.5,
                MedianUnbiased => 1.0 / 3.0,
                NormalUnbiased => 0.375,
                _ => 0.0,
            };
            plotted(alpha, alpha).sub(1)
        }
    }?;
    let picked = match method {
        Lower => place.unary(Op::Floor),
        Higher | InvertedCdf => place.unary(Op::Ceil),
        Nearest => place.unary(Op::Rint),
        // Ties go to the even observation, counting from 1.
        ClosestObservation => q.mul(count).unary(Op::Rint).sub(1),
        _ => {
            let below = place.unary(Op::Floor)?;
            let share = place.sub(&below)?;
            let share = match method {
                Midpoint => share.unary(Op::Ceil).mul(0.5)?,
                AveragedInvertedCdf => share.unary(Op::Ceil).add(1).mul(0.5)?,
                _ => share,
            };
            return Ok((below.cast(DType::Int64)?, Some(share)));
        }
    };
    Ok((picked.cast(DType::Int64)?, None))
}

/// Goes from the nearer end, so that both ends are exact.
fn blend(low: &Array, high: &Array, share: &Array, precision: DType) -> Result<Array> {
    let is_nearer_high = share.ge(0.5)?;
    let share = select(&is_nearer_high, share.sub(1), share).cast(precision)?;
    select(&is_nearer_high, high, low).add(high.sub(low).mul(share))
}

/// The first place at which the running share of the weights reaches each quantile. With `counts`,
/// NaN is left out.
fn weighted_places(
    samples: &Array,
    counts: Option<&Array>,
    weights: &Array,
    q: &Array,
) -> Result<Array> {
    let last = samples.rank() - 1;
    let mut weights = unless_any(weights, &weights.lt(0)?, error!(Value, "a weight is negative"))?;
    if let Some(counts) = counts {
        // NaN has no weight, unless the sample has nothing else.
        let is_empty = counts.eq(0).insert_axes(last, 1)?;
        weights = select(samples.unary(Op::Isnan), is_empty, weights)?;
    }
    let weights = weights.along(last)?.gather(&[samples.sorting_order()?], IndexMode::Clip)?;
    let running = cumsum(&weights, Some(-1), Some(DType::Float64))?;
    let shares = running.div(running.slice(last, running.dim(last) - 1, 1))?;
    let error = error!(Value, "the weights hold NaN or infinity, or are all zero");
    let shares = unless_any(&shares, &shares.unary(Op::Isnan)?, error).cast(q.dtype())?;
    let is_short = shares.lt(q.insert_axes(q.rank(), 1))?.or(shares.eq(0))?;
    is_short.reduce(Op::Add, &[q.rank()], DType::Int64)
}

struct Request {
    q: Operand,
    /// The value of `q` that stands for the maximum.
    whole: i32,
    method: QuantileMethod,
    weights: Option<Array>,
    skips_nan: bool,
}

impl Request {
    /// The quantiles as fractions, and the method to apply to them.
    fn fractions(&self) -> Result<(Array, QuantileMethod)> {
        let (given, whole) = (self.q.as_integer().to_array()?, self.whole);
        check_real(&given, "q")?;
        ensure!(given.rank() <= 2, Value, "q has {} axes, but may have at most 2", given.rank());
        let q = given.div(whole)?;
        let is_outside = q.ge(0)?.and(q.le(1)).unary(Op::LogicalNot)?;
        let q = unless_any(&q, &is_outside, error!(Value, "q must lie in the range [0, {whole}]"))?;
        // For the integers 0 and 1 NumPy's default picks an element, and so keeps the dtype.
        let picks = self.method == QuantileMethod::Linear && whole == 1;
        let picks = picks && !given.dtype().is_inexact();
        Ok((q, if picks { QuantileMethod::Lower } else { self.method }))
    }

    /// The dtype of the shares in a blend. A bare `q` is weak, and integers stay integers under
    /// the methods whose formula has no fraction.
    fn precision(&self, a: &Array, shares: &Array) -> DType {
        use QuantileMethod::*;
        let Operand::Array(q) = &self.q else { return inexact(a.dtype()) };
        let keeps_integers =
            matches!(self.method, AveragedInvertedCdf | InterpolatedInvertedCdf | Weibull);
        if keeps_integers && self.whole == 1 { q.dtype() } else { shares.dtype() }
    }

    #[inline(never)]
    fn answer(self, a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
        check_real(a, "a")?;
        let ((q, method), mut axes) = (self.fractions()?, axis.of(a.rank())?);
        if self.skips_nan && a.is_empty() {
            return mean(a, axis, None, keepdims);
        }
        let (samples, kept, leading) = (merged_last(a, &axes)?, a.rank() - axes.len(), q.rank());
        ensure!(samples.dim(kept) != 0, Index, "an empty sample has no quantiles");
        let (q, counts) = (q.insert_axes(leading, kept)?, counts(&samples, self.skips_nan)?);
        let (places, shares) = match self.weights.clone() {
            None => locate(method, &q, &counts)?,
            Some(weights) => {
                let (name, fits) = (method.name(), method == QuantileMethod::InvertedCdf);
                ensure!(fits, Value, "weights need the method 'inverted_cdf', not '{name}'");
                let weights =
                    merged_last(&aligned(weights, a, &axis).broadcast_to(a.shape())?, &axes)?;
                (weighted_places(&samples, self.skips_nan.then_some(&counts), &weights, &q)?, None)
            }
        };
        let result = at_places(&samples, &counts, &places, &|pairs| {
            let Some(shares) = &shares else { return pairs.pick(0, 0) };
            blend(&pairs.pick(0, 0)?, &pairs.pick(0, 1)?, shares, self.precision(a, shares))
        })?;
        axes.iter_mut().for_each(|axis| *axis += leading);
        keep_axes(result, &axes, keepdims)
    }
}

/// `quantile(a, q, axis=null, out=null, overwrite_input=false, method="linear", keepdims=false, *,
/// weights=null)`
///
/// The values below which the fractions `q` of the data lie. The axes of `q` come first. Only the
/// method `"inverted_cdf"` takes weights. The input is never changed.
pub fn quantile(
    a: &Array,
    q: Operand,
    axis: Axes,
    _overwrite_input: bool,
    method: QuantileMethod,
    keepdims: bool,
    weights: Option<Array>,
) -> Result<Array> {
    Request { q, whole: 1, method, weights, skips_nan: false }.answer(a, axis, keepdims)
}

/// `percentile(a, q, axis=null, out=null, overwrite_input=false, method="linear", keepdims=false,
/// *, weights=null)`
///
/// As `quantile`, with `q` from 0 to 100.
pub fn percentile(
    a: &Array,
    q: Operand,
    axis: Axes,
    _overwrite_input: bool,
    method: QuantileMethod,
    keepdims: bool,
    weights: Option<Array>,
) -> Result<Array> {
    Request { q, whole: 100, method, weights, skips_nan: false }.answer(a, axis, keepdims)
}

/// `nanquantile(a, q, axis=null, out=null, overwrite_input=false, method="linear", keepdims=false,
/// *, weights=null)`
///
/// The `quantile` of the elements that are not NaN.
pub fn nanquantile(
    a: &Array,
    q: Operand,
    axis: Axes,
    _overwrite_input: bool,
    method: QuantileMethod,
    keepdims: bool,
    weights: Option<Array>,
) -> Result<Array> {
    Request { q, whole: 1, method, weights, skips_nan: true }.answer(a, axis, keepdims)
}

/// `nanpercentile(a, q, axis=null, out=null, overwrite_input=false, method="linear", keepdims=false,
/// *, weights=null)`
///
/// The `percentile` of the elements that are not NaN.
pub fn nanpercentile(
    a: &Array,
    q: Operand,
    axis: Axes,
    _overwrite_input: bool,
    method: QuantileMethod,
    keepdims: bool,
    weights: Option<Array>,
) -> Result<Array> {
    Request { q, whole: 100, method, weights, skips_nan: true }.answer(a, axis, keepdims)
}
