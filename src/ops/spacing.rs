//! Evenly spaced numbers.

use super::checks::unless_any;
use super::dtypes::common_dtype;
use super::memory::FixedOrder;
use crate::array::{Array, Chained, Operand, map, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, normalize_axis};
use crate::runtime::{Context, Device};
use crate::scalar::Op;
use crate::value::OneOrMany;
use crate::{ensure, error};

/// `linspace(start, stop, num=50, endpoint=true, retstep=false, dtype=null, axis=0, *, device=null)`
///
/// `num` evenly spaced values from `start` to `stop`, along a new axis if these are arrays. With
/// `retstep`, a list of the values and their spacing.
#[expect(clippy::too_many_arguments, reason = "these are NumPy's parameters")]
pub fn linspace(
    start: Operand,
    stop: Operand,
    num: Dim,
    endpoint: bool,
    retstep: bool,
    dtype: Option<DType>,
    axis: i64,
    device: Option<Device>,
) -> Result<OneOrMany> {
    let (mut values, step) = spaced([start, stop], num, endpoint, axis)?;
    if dtype.is_some_and(DType::is_integer) {
        values = values.unary(Op::Floor)?;
    }
    let values = FixedOrder::C.placed(values.cast(dtype.unwrap_or(values.dtype())), device)?;
    Ok(OneOrMany(if retstep { vec![values, step] } else { vec![values] }))
}

/// `logspace(start, stop, num=50, endpoint=true, base=10, dtype=null, axis=0)`
///
/// `base` raised to the powers that `linspace` gives.
pub fn logspace(
    start: Operand,
    stop: Operand,
    num: Dim,
    endpoint: bool,
    mut base: Operand,
    dtype: Option<DType>,
    axis: i64,
) -> Result<Array> {
    let mut bounds = [start, stop];
    if let Operand::Array(bases) = &base
        && bases.rank() > 0
    {
        let (start, stop) = (bounds[0].to_array()?, bounds[1].to_array()?);
        let rank = bases.rank().max(start.rank()).max(stop.rank());
        bounds = [start.with_rank(rank)?.into(), stop.into()];
        base = bases.with_rank(rank)?.insert_axes(normalize_axis(axis, rank + 1)?, 1)?.into();
    }
    let powers = map(Op::Power, &[base, spaced(bounds, num, endpoint, axis)?.0.into()], None)?;
    powers.cast(dtype.unwrap_or(powers.dtype()))
}

/// `geomspace(start, stop, num=50, endpoint=true, dtype=null, axis=0)`
///
/// `num` values from `start` to `stop`, each the same multiple of the one before.
pub fn geomspace(
    start: Operand,
    stop: Operand,
    num: Dim,
    endpoint: bool,
    dtype: Option<DType>,
    axis: i64,
) -> Result<Array> {
    let (start, stop) = (start.to_array()?, stop.to_array()?);
    let working = start.dtype().promote(stop.dtype()).promote(dtype.unwrap_or(DType::Float64));
    let working = working.promote(DType::Float64);
    let has_zero = start.eq(0)?.or(stop.eq(0))?;
    let start = unless_any(&start, &has_zero, error!(Value, "a geometric sequence has no zero"))?;
    // Turning the start onto the positive axis gives negative ends real logarithms.
    let sign = start.cast(working).unary(Op::Sign)?;
    let (first, last) = (start.div(&sign)?, stop.div(&sign)?);
    let bounds = [first.unary(Op::Log10)?.into(), last.unary(Op::Log10)?.into()];
    let values = map(Op::Power, &[10.into(), spaced(bounds, num, endpoint, 0)?.0.into()], None)?;
    let count = num.known()?;
    if count > 0 {
        values.pick(0, 0).assign(&first)?;
    }
    if endpoint && count > 1 {
        values.pick(0, count - 1).assign(&last)?;
    }
    values.mul(sign)?.move_axis(0, values.axis(axis)?).cast(dtype.unwrap_or(working))
}

/// The values of `linspace` as floats, and their spacing.
fn spaced(bounds: [Operand; 2], num: Dim, endpoint: bool, axis: i64) -> Result<(Array, Array)> {
    let count = num.known()?;
    ensure!(count >= 0, Value, "the number of samples, {count}, is negative");
    let dtype = Some(common_dtype(&bounds)).filter(|dtype| dtype.is_inexact());
    let dtype = dtype.unwrap_or(DType::Float64);
    let bound = |bound: &Operand| bound.array_or(dtype).cast(dtype);
    let (start, stop) = (bound(&bounds[0])?, bound(&bounds[1])?);
    let terms = || Terms::new(&start, &stop, count - i64::from(endpoint));
    let are_bare = matches!(bounds, [Operand::Scalar(_), Operand::Scalar(_)]);
    let Terms { divisor, factor, step } = if are_bare { Context::on_host(terms) } else { terms() }?;
    let positions = Array::iota(num, dtype).insert_axes(1, factor.rank())?;
    let values = positions.div(divisor).mul(factor).add(start)?;
    if endpoint && count > 1 {
        values.pick(0, num - 1).assign(&stop)?;
    }
    Ok((values.move_axis(0, values.axis(axis)?)?, step))
}

/// Value `k` lies `k / divisor * factor` from the start.
struct Terms {
    divisor: Array,
    factor: Array,
    step: Array,
}

impl Terms {
    fn new(start: &Array, stop: &Array, intervals: i64) -> Result<Self> {
        let (span, one) = (stop.sub(start)?, Array::scalar(1.into(), start.dtype())?);
        if intervals <= 0 {
            let step = Array::scalar(f64::NAN.into(), DType::Float64)?;
            return Ok(Self { divisor: one, factor: span, step });
        }
        // Where a step underflows, NumPy divides the positions instead.
        let step = span.div(intervals)?;
        let vanishes = step.eq(0).ravel().reduce(Op::LogicalOr, &[0], DType::Bool)?;
        let divisor = select(&vanishes, intervals, one)?;
        Ok(Self { divisor, factor: select(&vanishes, span, &step)?, step })
    }
}
