//! Histograms of several coordinates.

use super::{Bins, bin_edges, check_weights, equal_edges, outer_edges, slots_of, tally};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Dim, check_rank};
use crate::ops::checks::check_real;
use crate::ops::reduction::running::diff;
use crate::ops::reduction::sum;
use crate::value::{Axes, Data, FromValue, Value};

/// The counts, and a list of the edges along each of their axes.
pub type JointHistogram = Vec<Value>;
/// Null, or a list with a pair of limits or null for each coordinate.
pub type Ranges = Data;

/// The number of entries of a list or an array, which a scalar does not have.
fn length_of(value: &Value) -> Option<Dim> {
    match value {
        Value::List(items) => Some(items.len().into()),
        Value::Array(array) | Value::Typed(array, _) => array.shape().first().copied(),
        _ => None,
    }
}

/// The entry for one of `count` coordinates. A scalar serves them all.
fn entry(value: &Value, at: usize, count: usize) -> Result<Value> {
    let fits = length_of(value).is_none_or(|length| length == Dim::from(count));
    ensure!(fits, Value, "bins and range need an entry for each of {count} coordinates");
    Ok(match value {
        Value::List(items) => items[at].clone(),
        Value::Array(array) | Value::Typed(array, _) if array.rank() > 0 => {
            array.pick(0, at)?.into()
        }
        _ => value.clone(),
    })
}

/// The counts and then the edges, for a matrix with a row for each coordinate.
fn joint(
    points: &Array,
    bins: &Value,
    range: &Value,
    density: Option<bool>,
    weights: Option<Array>,
) -> Result<Vec<Array>> {
    check_real(points, "the sample")?;
    ensure!(points.rank() == 2, Value, "each coordinate of the sample must be a vector");
    let rank = points.dim(0).known()? as usize;
    check_rank(rank)?;
    let mut slots = Array::zeros(&[points.dim(1)], DType::Int64)?;
    check_weights(weights.as_ref(), &slots)?;
    check_real(weights.as_ref().unwrap_or(&slots), "weights")?;
    let (mut results, mut shape) = (Vec::new(), Vec::new());
    for axis in 0..rank {
        let (values, bins) = (points.pick(0, axis)?, entry(bins, axis, rank)?);
        let range = Option::from_value(entry(range, axis, rank)?)?;
        let edges = if length_of(&bins).is_some() {
            bin_edges(&values, Bins::Edges(bins), None)?
        } else {
            let (limits, _) = outer_edges(&values, range)?;
            let dtype = limits[0].dtype();
            equal_edges(limits, dtype, Dim::from_value(bins)?)?
        };
        let length = edges.dim(0).max(1);
        slots = slots.mul(length).add(slots_of(&values, &edges))?;
        shape.push(length);
        results.push(edges);
    }
    let weights = weights
        .map_or_else(|| Array::scalar(1.into(), DType::Float64), |own| own.cast(DType::Float64))?;
    let mut totals = tally(slots, Some(weights), Dim::product(&shape)).reshape(&shape)?;
    for (axis, &length) in shape.iter().enumerate() {
        totals = totals.slice(axis, 1, length - 1)?;
    }
    if density == Some(true) {
        totals = totals.div(sum(&totals, Axes(None), None, false))?;
        for (axis, edges) in results.iter().enumerate() {
            totals = totals.div(diff(edges, 1, 0, None, None).insert_axes(1, rank - 1 - axis))?;
        }
    }
    results.insert(0, totals.copy()?);
    Ok(results)
}

/// `histogramdd(sample, bins=10, range=null, density=null, weights=null)`
///
/// As `histogram` in several dimensions: float64 counts, and a list of edges. `sample` is an array
/// with a row for each point, or a list with a vector for each coordinate.
pub fn histogramdd(
    Data(sample): Data,
    Data(bins): Data,
    range: Ranges,
    density: Option<bool>,
    weights: Option<Array>,
) -> Result<JointHistogram> {
    let mut points = sample.to_array(None)?;
    if points.rank() == 2 && !matches!(sample, Value::List(_)) {
        points = points.transposed()?;
    }
    let mut edges = joint(&points.with_rank(2)?, &bins, &range.0, density, weights)?;
    Ok(vec![edges.remove(0).into(), edges.into()])
}

/// `histogram2d(x, y, bins=10, range=null, density=null, weights=null)`
///
/// As `histogramdd` of `[x, y]`: the counts, the edges for `x` and those for `y`. `bins` may also be
/// one vector of edges for both.
pub fn histogram2d(
    x: Data,
    y: Data,
    Data(mut bins): Data,
    range: Ranges,
    density: Option<bool>,
    weights: Option<Array>,
) -> Result<Vec<Array>> {
    if length_of(&bins).is_some_and(|length| length != 1 && length != 2) {
        bins = Value::List(vec![bins.clone(), bins]);
    }
    joint(&Value::List(vec![x.0, y.0]).to_array(None)?, &bins, &range.0, density, weights)
}
