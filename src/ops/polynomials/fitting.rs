//! Fitting polynomials to points.

use super::{inexact, terms};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::ops::casting::Casting;
use crate::ops::grids::vander;
use crate::ops::linalg::least_squares::lstsq;
use crate::ops::linalg::square::inv;
use crate::scalar::Op;
use crate::value::{FromValue, OneOrMany, Value};

/// `true`, `false` or `"unscaled"`.
#[derive(Clone, Copy, PartialEq)]
pub enum Covariance {
    Unwanted,
    Scaled,
    Unscaled,
}

impl FromValue for Covariance {
    fn from_value(value: Value) -> Result<Self> {
        if matches!(&value, Value::Text(text) if text == "unscaled") {
            return Ok(Self::Unscaled);
        }
        Ok(if bool::from_value(value)? { Self::Scaled } else { Self::Unwanted })
    }
}

/// `polyfit(x, y, deg, rcond=null, full=false, w=null, cov=false)`
///
/// The polynomial of degree `deg` with the least squares of `w * (y - p(x))`, or one for each column
/// of `y`. `full` adds `residuals, rank, s, rcond`, and otherwise `cov` adds the covariance of the
/// coefficients, which the residuals scale unless it is `"unscaled"`.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn polyfit(
    x: &Array,
    y: &Array,
    deg: i64,
    rcond: Option<f64>,
    full: bool,
    w: Option<Array>,
    cov: Covariance,
) -> Result<OneOrMany> {
    ensure!(deg >= 0, Value, "deg is negative");
    let fits = x.rank() == 1 && matches!(y.rank(), 1 | 2) && y.dim(0) == x.dim(0);
    ensure!(
        fits && !x.is_empty() && w.as_ref().is_none_or(|w| w.shape() == x.shape()),
        Type,
        "x, y and w must have one length, which is not 0, and only y may have columns"
    );
    let (x, points, order) = (inexact(x)?, terms(x)?, deg.saturating_add(1));
    // The columns of `y` come after the axis along which the scales run.
    let by_rows = |a: &Array| a.insert_axes(a.rank(), y.rank() - 1);
    let (mut powers, mut values) = (vander(&x, Some(order.into()), false)?, inexact(y)?);
    if let Some(w) = w {
        (powers, values) = (weighted(&powers, &w)?, weighted(&values, &w)?);
    }
    // Columns of one length are far better conditioned than the bare powers.
    let scales = powers.mul(&powers).reduce(Op::Add, &[0], powers.dtype()).unary(Op::Sqrt)?;
    let rcond_dtype = if rcond.is_some() { DType::Float64 } else { x.dtype().real() };
    let rcond = rcond.unwrap_or(points as f64 * epsilon(x.dtype()));
    let mut results = Vec::from(lstsq(&powers.div(&scales)?, &values, Some(rcond))?);
    results[0] = results[0].div(by_rows(&scales))?;
    if full {
        results.push(Array::scalar(rcond.into(), rcond_dtype)?);
        return Ok(OneOrMany(results));
    }
    if cov != Covariance::Unwanted {
        let mut covariance = by_rows(&normal_inverse(&powers, &scales)?)?;
        if cov == Covariance::Scaled {
            ensure!(points > order, Value, "cov needs more than {order} points, or 'unscaled'");
            covariance = covariance.mul(results[1].div(points - order))?;
        }
        results[1] = covariance;
    }
    results.truncate(if cov == Covariance::Unwanted { 1 } else { 2 });
    Ok(OneOrMany(results))
}

/// Scales the rows, which keep their dtype as in NumPy.
#[inline(never)]
fn weighted(a: &Array, weights: &Array) -> Result<Array> {
    Casting::SameKind.check(weights.dtype(), a.dtype())?;
    a.mul(inexact(weights).insert_axes(1, a.rank() - 1)).cast(a.dtype())
}

/// The inverse of `aᵀ a`, whose columns have the lengths `scales`.
fn normal_inverse(a: &Array, scales: &Array) -> Result<Array> {
    let products = scales.insert_axes(1, 1).mul(scales)?;
    inv(&a.transposed().matmul(a).div(&products)?).div(products)
}

fn epsilon(dtype: DType) -> f64 {
    match dtype.real() {
        DType::Float16 => 1.0 / 1024.0,
        DType::Float32 => f32::EPSILON.into(),
        _ => f64::EPSILON,
    }
}
