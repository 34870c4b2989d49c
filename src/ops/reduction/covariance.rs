//! Covariance and correlation.

use super::moments::average;
use super::total;
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Tuple;
use crate::ops::checks::unless_any;
use crate::ops::elementwise::by_parts;
use crate::ops::joining::concatenate;
use crate::scalar::Op;
use crate::value::Axes;
use crate::{dims, ensure, error};

/// A matrix with one row for each variable.
fn variables(m: &Array, transposed: bool, dtype: DType) -> Result<Array> {
    ensure!(m.rank() <= 2, Value, "shape {} has more than 2 dimensions", Tuple(m.shape()));
    m.cast(dtype).with_rank(2)?.swap_axes(0, transposed.into())
}

/// One float64 weight for each column of `x`.
fn checked_weights(weights: &Array, name: &str, x: &Array) -> Result<Array> {
    let (shape, count) = (Tuple(weights.shape()), x.dim(1));
    ensure!(shape.0 == [count], Value, "{name} of shape {shape} do not fit {count} observations");
    let weights = weights.cast(DType::Float64)?;
    unless_any(&weights, &weights.lt(0)?, error!(Value, "{name} cannot be negative"))
}

/// `cov(m, y=null, rowvar=true, bias=false, ddof=null, fweights=null, aweights=null, *, dtype=null)`
///
/// The covariances of the variables in `m` and `y`, which are rows unless `rowvar` is false.
/// `fweights` repeat observations, and `aweights` give their importance.
#[expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]
pub fn cov(
    m: &Array,
    y: Option<Array>,
    rowvar: bool,
    bias: bool,
    ddof: Option<f64>,
    fweights: Option<Array>,
    aweights: Option<Array>,
    dtype: Option<DType>,
) -> Result<Array> {
    let ddof = ddof.unwrap_or((!bias).into());
    ensure!(ddof.fract() == 0.0, Value, "ddof must be an integer");
    let widest = m.dtype().promote(y.as_ref().unwrap_or(m).dtype()).promote(DType::Float64);
    let dtype = dtype.unwrap_or(widest);
    ensure!(dtype.is_inexact(), Type, "{dtype} cannot hold a covariance");
    let mut x = variables(m, !rowvar && m.rank() != 1, dtype)?;
    if x.dim(0) == 0 {
        return Array::zeros(&dims![0, 0], DType::Float64);
    }
    if let Some(y) = y {
        let y = variables(&y, !rowvar && y.rank() == 2 && y.dim(0) != 1, dtype)?;
        x = concatenate(&[x, y], Some(0), None)?;
    }
    let mut weights = None;
    if let Some(counts) = fweights {
        let counts = checked_weights(&counts, "fweights", &x)?;
        let fractions = counts.ne(counts.unary(Op::Rint))?;
        weights = Some(unless_any(&counts, &fractions, error!(Type, "fweights must be integers"))?);
    }
    let mut lost = Array::scalar(ddof.into(), DType::Float64)?;
    if let Some(importance) = aweights {
        let importance = checked_weights(&importance, "aweights", &x)?;
        let both = weights.map_or_else(|| Ok(importance.clone()), |w| w.mul(&importance))?;
        let sum = |terms: &Array| total(terms, &[0], DType::Float64, false);
        lost = lost.mul(sum(&both.mul(importance)?)).div(sum(&both))?;
        weights = Some(both);
    }
    let moments = average(&x, Axes(Some(vec![1])), weights.clone(), true, true)?.0;
    let freedom = moments[1].real().slice(0, 0, 1).sub(lost).max(0)?;
    let x = x.sub(&moments[0]).cast(dtype)?;
    let mut other = weights.map_or_else(|| Ok(x.clone()), |weights| x.mul(weights))?;
    if dtype.is_complex() {
        other = other.unary(Op::Conj)?;
    }
    let products = x.matmul(&other.swap_axes(0, 1)?)?;
    let c = products.mul(freedom.unary(Op::Reciprocal)).cast(products.dtype())?;
    c.reshape(if x.dim(0).is_one() { &[] } else { c.shape() })
}

/// `corrcoef(x, y=null, rowvar=true, *, dtype=null)`
///
/// Pearson's correlation coefficients of the variables, which are given as for `cov`.
pub fn corrcoef(x: &Array, y: Option<Array>, rowvar: bool, dtype: Option<DType>) -> Result<Array> {
    let c = cov(x, y, rowvar, false, None, None, None, dtype)?;
    if c.rank() == 0 {
        return c.div(&c);
    }
    let spreads = c.diagonal(0).real().unary(Op::Sqrt)?;
    let c = c.div(spreads.insert_axes(1, 1)).div(spreads)?;
    // The limits only undo rounding, so they are no kinks.
    by_parts(&c, &|part| part.max(-1).min(1)).differentiated_as(&|| Ok(c.clone()))
}
