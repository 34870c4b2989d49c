//! Counting values into bins.

pub mod joint;
pub mod rules;

pub use rules::BinRule;

use super::checks::{check_real, check_vector, unless_any};
use super::reduction::moments::inexact;
use super::reduction::sum;
use super::sorting::{Side, neighbours, search};
use crate::array::{Array, Chained, concatenate, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::layout::{Dim, Tuple};
use crate::runtime::Context;
use crate::scalar::Op;
use crate::value::{Axes, Data, FromValue, Indices, Value};
use crate::{dims, ensure, error};

/// How many of the slots, or what weight of them, name each of `length` places.
fn tally(slots: Array, weights: Option<Array>, length: Dim) -> Result<Array> {
    let weights = weights.map_or_else(|| Array::scalar(1.into(), DType::Int64), Ok)?;
    Array::zeros(&[length], weights.dtype())?.with_added(&[slots], &weights, IndexMode::Clip)
}

fn check_weights(weights: Option<&Array>, a: &Array) -> Result<()> {
    let (given, own) = (Tuple(weights.unwrap_or(a).shape()), Tuple(a.shape()));
    ensure!(given.0 == own.0, Value, "weights of shape {given} do not match {own}");
    Ok(())
}

/// `bincount(x, weights=null, minlength=0)`
///
/// How often each integer from 0 up occurs in a vector, or the float64 sum of its weights.
pub async fn bincount(x: Indices, weights: Option<Array>, minlength: Dim) -> Result<Array> {
    let (slots, weights) = slots_and_weights(&x, weights, minlength)?;
    if slots.is_empty() {
        return Array::zeros(&[minlength], DType::Int64);
    }
    let greatest = slots.reduce(Op::Maximum, &[0], DType::Int64)?.length().await?;
    tally(slots, weights, minlength.max(greatest + 1))
}

fn slots_and_weights(
    x: &Indices,
    weights: Option<Array>,
    minlength: Dim,
) -> Result<(Array, Option<Array>)> {
    check_vector(&x.0, "x")?;
    let slots = x.integers()?.cast(DType::Int64)?;
    ensure!(!minlength.is_negative(), Value, "minlength is {minlength}, which is negative");
    check_weights(weights.as_ref(), &slots)?;
    check_real(weights.as_ref().unwrap_or(&slots), "weights")?;
    let error = |value, _| error!(Value, "x holds {value}, which is negative");
    let slots = slots.require(0, i128::MAX, error)?;
    Ok((slots, weights.map(|weights| weights.cast(DType::Float64)).transpose()?))
}

/// A number of equal bins, a rule that gives that number, or the edges themselves.
pub enum Bins {
    Count(Dim),
    Rule(BinRule),
    Edges(Value),
}

impl FromValue for Bins {
    fn from_value(value: Value) -> Result<Self> {
        if let Value::Text(_) = value {
            return BinRule::from_value(value).map(Self::Rule);
        }
        match &value {
            Value::List(_) => Ok(Self::Edges(value)),
            Value::Array(edges) | Value::Typed(edges, _) if edges.rank() > 0 => {
                Ok(Self::Edges(value))
            }
            _ => Dim::from_value(value).map(Self::Count),
        }
    }
}

/// The first and the last edge, each in a vector of its own, and the dtype of all edges.
fn outer_edges(a: &Array, range: Option<Data>) -> Result<([Array; 2], DType)> {
    let mut dtype = a.dtype();
    let limits = match range {
        Some(Data(range)) => {
            let limits = range.to_array(None)?;
            check_real(&limits, "range")?;
            ensure!(limits.shape() == dims![2], Value, "the range must be a pair of numbers");
            // The numbers of a list are weak.
            if !matches!(range, Value::List(_)) {
                dtype = dtype.promote(limits.dtype());
            }
            limits
        }
        None if a.is_empty() => Array::iota(2, DType::Float64)?,
        None => {
            let axes = Axes(None).of(a.rank())?;
            let extreme = |op| a.reduce(op, &axes, dtype).ravel();
            concatenate(&[extreme(Op::Minimum)?, extreme(Op::Maximum)?], 0)?
        }
    };
    let limits = limits.cast(inexact(limits.dtype()))?;
    let [first, last] = neighbours(&limits)?;
    let is_faulty = limits.unary(Op::Isfinite).unary(Op::LogicalNot)?.or(first.gt(&last))?;
    let margin = first.eq(&last).cast(limits.dtype()).mul(0.5)?;
    let error = error!(Value, "the range of the bins must be finite, and must not descend");
    let margin = unless_any(&margin, &is_faulty, error)?;
    Ok(([first.sub(&margin)?, last.add(margin)?], inexact(dtype)))
}

fn equal_edges([first, last]: [Array; 2], dtype: DType, count: Dim) -> Result<Array> {
    ensure!(!(count - 1).is_negative(), Value, "the number of bins must be positive, not {count}");
    let step = last.sub(&first).div(count)?;
    let lower = Array::iota(count, first.dtype()).mul(step).add(first)?;
    let edges = concatenate(&[lower, last], 0).cast(dtype)?;
    let [lower, upper] = neighbours(&edges)?;
    let error = error!(Value, "the range is too narrow or wide for {count} bins in {dtype}");
    unless_any(&edges, &lower.lt(upper).unary(Op::LogicalNot)?, error)
}

/// The values as an array. Whole numbers beside integers are integers, unless int64 cannot hold them.
pub fn read_beside(values: &Value, a: &Array) -> Result<Array> {
    let integers = (!a.dtype().is_inexact()).then(|| values.to_indices().ok()).flatten();
    integers.map_or_else(|| values.to_array(None), Ok)
}

/// For each value, the number of its bin counting from 1, or 0 if it is in none.
fn slots_of(values: &Array, edges: &Array) -> Result<Array> {
    let [lower, _] = neighbours(edges)?;
    let slots = search(&lower, values, Side::Right)?;
    if lower.is_empty() {
        Ok(slots)
    } else {
        select(values.le(edges.pick(0, lower.dim(0))), slots, 0)
    }
}

fn bin_edges(a: &Array, bins: Bins, range: Option<Data>) -> Result<Array> {
    match bins {
        Bins::Edges(edges) => {
            let edges = read_beside(&edges, a).map_err(|error| error.in_parameter("bins"))?;
            check_vector(&edges, "bins")?;
            let [lower, upper] = neighbours(&edges)?;
            unless_any(&edges, &lower.gt(upper)?, error!(Value, "the bins must not descend"))
        }
        Bins::Count(count) => {
            let (limits, dtype) = outer_edges(a, range)?;
            equal_edges(limits, dtype, count)
        }
        Bins::Rule(rule) => {
            a.read_now()?;
            let (limits, dtype) = Context::on_host(|| outer_edges(a, range))?;
            let count = Context::on_host(|| rule.count(a, &limits))?;
            equal_edges(limits, dtype, count)
        }
    }
}

/// `histogram_bin_edges(a, bins=10, range=null, weights=null)`
///
/// The edges that `histogram` would use.
pub fn histogram_bin_edges(
    a: &Array,
    bins: Bins,
    range: Option<Data>,
    weights: Option<&Array>,
) -> Result<Array> {
    check_real(a, "a")?;
    check_weights(weights, a)?;
    let is_estimated = matches!(bins, Bins::Rule(_));
    ensure!(!is_estimated || weights.is_none(), Type, "no rule gives bins for weighted values");
    bin_edges(a, bins, range)
}

/// `histogram(a, bins=10, range=null, density=null, weights=null)`
///
/// How many values, or what weight of them, fall in each bin, and the edges of the bins. Only the
/// last bin includes its upper edge. A rule such as `"auto"` needs the values on the host.
pub fn histogram(
    a: &Array,
    bins: Bins,
    range: Option<Data>,
    density: Option<bool>,
    weights: Option<Array>,
) -> Result<[Array; 2]> {
    let edges = histogram_bin_edges(a, bins, range, weights.as_ref())?;
    let [lower, upper] = neighbours(&edges)?;
    let (slots, count) = (slots_of(&a.ravel()?, &edges)?, lower.dim(0));
    let dtype = weights.as_ref().map_or(DType::Int64, Array::dtype);
    let wide = if dtype.is_inexact() { dtype.promote(DType::Float64) } else { dtype };
    let weights = weights.map(|weights| weights.ravel().cast(wide)).transpose()?;
    let mut totals = tally(slots, weights, count + 1).slice(0, 1, count).cast(dtype)?;
    if density == Some(true) {
        let sum = sum(&totals, Axes(None), None, false)?;
        totals = totals.div(upper.sub(lower).cast(DType::Float64)).div(sum)?;
    }
    Ok([totals, edges])
}
