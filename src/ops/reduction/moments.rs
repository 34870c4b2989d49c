//! Means and variances.

#![expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]

use super::total;
use crate::array::{Array, Chained, Operand, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::ops::checks::unless_any;
use crate::ops::linalg::norms::{as_norm_of, squared_magnitude};
use crate::ops::ufuncs::Where;
use crate::scalar::Op;
use crate::value::{Axes, OneOrMany};
use crate::{ensure, error};

/// The dtype itself if it has fractions, and otherwise float64.
pub fn inexact(dtype: DType) -> DType {
    if dtype.is_inexact() { dtype } else { DType::Float64 }
}

/// The elements of an array that count towards a statistic, and the dtype that it is summed in.
struct Sample {
    axes: Vec<usize>,
    dtype: DType,
    /// The dtype of a variance, unless it is that of the squared distances.
    spread_dtype: Option<DType>,
    /// True at the elements that are left out.
    gaps: Option<Array>,
    skips_nan: bool,
    /// The number of elements for each result, in a float dtype that holds it.
    count: Array,
}

impl Sample {
    fn new(
        a: &Array,
        axis: &Axes,
        dtype: Option<DType>,
        skips_nan: bool,
        Where(mask): &Where,
    ) -> Result<Self> {
        let skips_nan = skips_nan && a.dtype().is_inexact();
        let axes = if skips_nan { axis.of_array(a) } else { axis.of(a.rank()) }?;
        let spread_dtype = dtype.or((!a.dtype().is_inexact()).then_some(DType::Float64));
        let dtype = spread_dtype.unwrap_or(a.dtype());
        let counted = inexact(dtype).promote(DType::Float32).real();
        let length = axes.iter().fold(Dim::from(1), |length, &axis| length * a.dim(axis));
        let mut count = Operand::from(length).array_or(counted)?;
        let mut gaps = None;
        if let Some(mask) = mask {
            gaps = Some(mask.broadcast_to(a.shape()).unary(Op::LogicalNot)?);
        }
        if skips_nan {
            ensure!(dtype.is_inexact(), Type, "{dtype} cannot hold a statistic of {}", a.dtype());
            let missing = a.unary(Op::Isnan)?;
            gaps = Some(if let Some(gaps) = gaps { missing.or(gaps)? } else { missing });
        }
        if let Some(gaps) = &gaps {
            count = total(&gaps.unary(Op::LogicalNot)?, &axes, DType::Int32, true)?;
        }
        Ok(Self { axes, dtype, spread_dtype, gaps, skips_nan, count: count.cast(counted)? })
    }

    /// The sum of the values that count, over their number. The reduced axes stay.
    fn centre(&self, values: &Array) -> Result<Array> {
        total(&self.present(values)?, &self.axes, self.dtype, true)
            .div(&self.count)
            .cast(self.dtype)
    }

    fn present(&self, values: &Array) -> Result<Array> {
        self.gaps.as_ref().map_or_else(|| Ok(values.clone()), |gaps| select(gaps, false, values))
    }

    fn finish(&self, result: Array, keepdims: bool) -> Result<Array> {
        let mut shape = result.shape().to_vec();
        for axis in (0..shape.len()).rev().filter(|axis| !keepdims && self.axes.contains(axis)) {
            shape.remove(axis);
        }
        result.reshape(&shape)
    }

    fn mean(&self, a: &Array, keepdims: bool) -> Result<Array> {
        self.finish(self.centre(a)?, keepdims)
    }

    /// The variance, or its root. It takes two passes, since a sum of squares cancels where the mean
    /// is large.
    fn spread(
        &self,
        a: &Array,
        ddof: f64,
        keepdims: bool,
        mean: Option<Operand>,
        correction: Option<f64>,
        takes_root: bool,
    ) -> Result<Array> {
        ensure!(ddof == 0.0 || correction.is_none(), Value, "give ddof or correction, not both");
        let ddof = correction.unwrap_or(ddof);
        let mut deviations = match mean {
            // Deviations in a narrow integer dtype would wrap when they are squared.
            Some(mean) => a.sub(mean.as_float())?,
            None => a.sub(self.centre(a))?,
        };
        if self.skips_nan {
            deviations = deviations.cast(a.dtype())?;
        }
        let deviations = self.present(&deviations)?;
        let takes_modulus = a.dtype().is_complex() || a.dtype() == DType::Bool;
        let squares = if takes_modulus {
            squared_magnitude(&deviations)
        } else {
            deviations.unary(Op::Square)
        }?;
        let mut freedom = self.count.clone();
        if ddof != 0.0 {
            let least = if self.skips_nan { f64::NAN } else { 0.0 };
            freedom = freedom.sub(ddof)?;
            freedom = select(freedom.le(0), least, &freedom)?;
        }
        let dtype = self.spread_dtype.unwrap_or(squares.dtype());
        let variance = total(&squares, &self.axes, dtype, true).div(&freedom).cast(dtype)?;
        let variance = self.finish(variance, keepdims)?;
        if !takes_root {
            return Ok(variance);
        }
        // NumPy truncates a lone result, and refuses to do that to an array.
        let fits = dtype.is_inexact() || variance.rank() == 0;
        ensure!(fits, Type, "{dtype} cannot hold a square root");
        variance.unary(Op::Sqrt).cast(dtype).differentiated_as(&|| {
            let norms = total(&squares, &self.axes, squares.dtype(), false).unary(Op::Sqrt)?;
            let norms = as_norm_of(norms, &deviations, &self.axes, 2.0).with_axes(&self.axes)?;
            self.finish(norms.div(freedom.unary(Op::Sqrt)).cast(dtype)?, keepdims)
        })
    }
}

/// `mean(a, axis=null, dtype=null, out=null, keepdims=false, *, where=true)`
///
/// The arithmetic mean along some axes, or of all elements. Integers give float64.
pub fn masked_mean(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    mask: &Where,
) -> Result<Array> {
    if dtype.is_none() && a.dtype() == DType::Float16 {
        return masked_mean(a, axis, Some(DType::Float32), keepdims, mask).cast(DType::Float16);
    }
    Sample::new(a, &axis, dtype, false, mask)?.mean(a, keepdims)
}

/// The mean of every element.
pub fn mean(a: &Array, axis: Axes, dtype: Option<DType>, keepdims: bool) -> Result<Array> {
    masked_mean(a, axis, dtype, keepdims, &Where(None))
}

/// `nanmean(a, axis=null, dtype=null, out=null, keepdims=false, *, where=true)`
///
/// The mean of the elements that are not NaN.
pub fn nanmean(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    mask: &Where,
) -> Result<Array> {
    Sample::new(a, &axis, dtype, true, mask)?.mean(a, keepdims)
}

/// `var(a, axis=null, dtype=null, out=null, ddof=0, keepdims=false, *, mean=null, correction=null, where=true)`
///
/// The sum of squared distances from the mean, over the number of elements minus `ddof`.
/// `correction` is another name for `ddof`.
pub fn var(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    ddof: f64,
    keepdims: bool,
    mean: Option<Operand>,
    correction: Option<f64>,
    mask: &Where,
) -> Result<Array> {
    Sample::new(a, &axis, dtype, false, mask)?.spread(a, ddof, keepdims, mean, correction, false)
}

/// `std(a, axis=null, dtype=null, out=null, ddof=0, keepdims=false, *, mean=null, correction=null, where=true)`
///
/// The square root of `var`.
pub fn standard_deviation(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    ddof: f64,
    keepdims: bool,
    mean: Option<Operand>,
    correction: Option<f64>,
    mask: &Where,
) -> Result<Array> {
    Sample::new(a, &axis, dtype, false, mask)?.spread(a, ddof, keepdims, mean, correction, true)
}

/// `nanvar(a, axis=null, dtype=null, out=null, ddof=0, keepdims=false, *, mean=null, correction=null, where=true)`
///
/// The variance of the elements that are not NaN.
pub fn nanvar(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    ddof: f64,
    keepdims: bool,
    mean: Option<Operand>,
    correction: Option<f64>,
    mask: &Where,
) -> Result<Array> {
    Sample::new(a, &axis, dtype, true, mask)?.spread(a, ddof, keepdims, mean, correction, false)
}

/// `nanstd(a, axis=null, dtype=null, out=null, ddof=0, keepdims=false, *, mean=null, correction=null, where=true)`
///
/// The standard deviation of the elements that are not NaN.
pub fn nanstd(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    ddof: f64,
    keepdims: bool,
    mean: Option<Operand>,
    correction: Option<f64>,
    mask: &Where,
) -> Result<Array> {
    Sample::new(a, &axis, dtype, true, mask)?.spread(a, ddof, keepdims, mean, correction, true)
}

/// Weights for the given axes, in their order, made to broadcast against `a`.
pub fn aligned(weights: Array, a: &Array, axis: &Axes) -> Result<Array> {
    let (given, shape) = (Tuple(weights.shape()), Tuple(a.shape()));
    if given.0 == shape.0 {
        return Ok(weights);
    }
    ensure!(axis.0.is_some(), Type, "weights of shape {given} for shape {shape} need an axis");
    let axes = axis.of(a.rank())?;
    let fits = a.axes_first(&axes)?.shape()[..axes.len()] == *given.0;
    ensure!(fits, Value, "weights of shape {given} do not fit axes {} of {shape}", Tuple(&axes));
    let (mut order, mut others) = (Vec::new(), Vec::new());
    for axis in 0..a.rank() {
        match axes.iter().position(|&listed| listed == axis) {
            Some(position) => order.push(position),
            None => others.push(axis),
        }
    }
    weights.permute(&order).with_axes(&others)
}

/// `average(a, axis=null, weights=null, returned=false, *, keepdims=false)`
///
/// The weighted mean and, if `returned`, the sum of the weights. A sum of zero is a `ValueError`.
pub fn average(
    a: &Array,
    axis: Axes,
    weights: Option<Array>,
    returned: bool,
    keepdims: bool,
) -> Result<OneOrMany> {
    let Sample { axes, dtype, count, .. } = Sample::new(a, &axis, None, false, &Where(None))?;
    let (average, scale) = match weights {
        None => {
            let average = mean(a, axis, None, keepdims)?;
            ensure!(
                !average.is_empty(),
                Value,
                "shape {} has nothing to average",
                Tuple(a.shape())
            );
            (average, count)
        }
        Some(weights) => {
            let dtype = dtype.promote(weights.dtype());
            let weights = aligned(weights, a, &axis).cast(dtype)?;
            let scale = total(&weights, &axes, dtype, keepdims)?;
            let scale = unless_any(&scale, &scale.eq(0)?, error!(Value, "weights sum to zero"))?;
            (total(&a.mul(weights)?, &axes, dtype, keepdims).div(&scale)?, scale)
        }
    };
    let mut results = vec![average.clone()];
    if returned {
        results.push(scale.convert(average.shape(), average.dtype())?);
    }
    Ok(OneOrMany(results))
}
