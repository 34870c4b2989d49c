//! Random numbers.

use super::{draw, where_operands_are};
use crate::array::{Array, Chained, Operand};
use crate::cpu::random::{fill_integers, permute, sample_distinct, sample_weighted};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::layout::{Dim, Tuple};
use crate::ops::casting::Casting;
use crate::ops::checks::shape_index;
use crate::ops::gathering::take_along_axis;
use crate::runtime::HostArray;
use crate::value::{Indices, Shape, Target};
use crate::{ensure, error};
use bytemuck::cast_slice_mut;

/// Float64 probabilities, one for each member, of which at least `needed` are positive.
fn probabilities(p: &Array, population: i128, needed: i64) -> Result<HostArray> {
    ensure!(p.rank() > 0 && !p.dtype().is_complex(), Type, "p must be a list of real numbers");
    let fits = p.rank() == 1 && i128::from(p.size().known()?) == population;
    ensure!(fits, Value, "p has shape {} for a population of {population}", Tuple(p.shape()));
    // The square root of the dtype's epsilon.
    let tolerance = match p.dtype() {
        DType::Float16 => 0.03125,
        DType::Float32 => f32::EPSILON.sqrt().into(),
        _ => f64::EPSILON.sqrt(),
    };
    let (values, mut sum, mut positive) = (p.cast(DType::Float64).read_now()?, 0.0, 0);
    for &value in bytemuck::cast_slice::<_, f64>(values.bytes()) {
        ensure!(value >= 0.0, Value, "{} is not a probability", Scalar::Float(value));
        sum += value;
        positive += i64::from(value > 0.0);
    }
    ensure!((sum - 1.0).abs() <= tolerance, Value, "p sums to {}, not 1", Scalar::Float(sum));
    ensure!(positive >= needed, Value, "p has fewer than {needed} entries that are not zero");
    Ok(values)
}

/// `Generator.choice(state, a, size=null, replace=true, p=null, axis=0, shuffle=true)`
///
/// A sample of the subarrays of `a` along an axis, or of `arange(a)` if `a` is an integer. `p`
/// gives each one's probability, and must be on the host.
pub fn choice(
    state: Target,
    a: Operand,
    size: Option<Shape>,
    replace: bool,
    p: Option<&Array>,
    axis: i64,
    shuffle: bool,
) -> Result<Array> {
    let a = &a.as_integer().to_array()?;
    let (axis, population) = if a.rank() == 0 {
        let count = a.read_now()?.scalars().next().and_then(Scalar::integer);
        (None, count.ok_or_else(|| error!(Value, "a must be an array or an integer"))?)
    } else {
        let axis = shape_index(a, axis)?;
        (Some(axis), a.dim(axis).known()?.into())
    };
    let shape = size.map_or(Vec::new(), |size| size.0);
    let count = Dim::product(&shape).known()?;
    let needed = if replace { count.min(1) } else { count };
    let is_enough = population >= needed.into() || (replace && count == 0);
    ensure!(is_enough, Value, "cannot choose {count} from a population of {population}");
    ensure!(population <= 1 << 63, Value, "{population} is out of bounds for int64");
    let weights = p.map(|p| probabilities(p, population, needed)).transpose()?;
    let (population, dtype) = (population as u64, DType::Int64);
    let positions = draw(&state, &shape, dtype, move |stream, bytes| match &weights {
        Some(weights) => sample_weighted(stream, cast_slice_mut(bytes), weights.bytes(), replace),
        None if replace => fill_integers(stream, bytes, dtype, false, &|_| Ok((0, population - 1))),
        None => sample_distinct(stream, cast_slice_mut(bytes), population, shuffle),
    })?;
    let Some(axis) = axis else { return Ok(positions) };
    where_operands_are(&[a], &|| a.take(axis, &positions, IndexMode::Checked))
}

/// A permutation in each row.
fn random_orders(state: &Target, shape: &[Dim]) -> Result<Array> {
    let length = shape[shape.len() - 1].known()?.clamp(1, i32::MAX.into()) as usize;
    draw(state, shape, DType::Int64, move |stream, bytes| {
        cast_slice_mut(bytes).chunks_exact_mut(length).for_each(|row| permute(stream, row));
        Ok(())
    })
}

/// `Generator.permutation(state, x, axis=0)`
///
/// A copy of `x` in a random order along an axis or, if `x` is an integer, `arange(x)` so ordered.
pub fn permutation(state: Target, x: Operand, axis: i64) -> Result<Array> {
    if let Operand::Scalar(scalar) = x
        && let Some(count) = scalar.integer()
    {
        return random_orders(&state, &[(count.clamp(0, i64::MAX.into()) as i64).into()]);
    }
    let x = x.to_array()?;
    let axis = x.axis(axis)?;
    let order = random_orders(&state, &[x.dim(axis)])?;
    where_operands_are(&[&x], &|| x.take(axis, &order, IndexMode::Checked))
}

/// `Generator.permuted(state, x, *, axis=null, out=null)`
///
/// A copy of `x` in which each lane along an axis has a random order of its own. With no axis, all
/// the elements are shuffled.
pub fn permuted(state: Target, x: &Array, axis: Option<i64>, out: Option<Target>) -> Result<Array> {
    let axis = axis.map(|axis| x.axis(axis)).transpose()?;
    let shape = match axis {
        Some(axis) => x.axes_last(&[axis])?.shape().to_vec(),
        None => vec![x.size()],
    };
    let orders = random_orders(&state, &shape)?;
    let target = out.as_ref().map_or(x, |out| &out.0);
    where_operands_are(&[x, target], &|| {
        let shuffled = match axis {
            Some(axis) => {
                let orders = orders.move_axis(x.rank() - 1, axis)?;
                take_along_axis(x, Indices(orders), Some(axis as i64))?
            }
            None => x.ravel()?.take(0, &orders, IndexMode::Checked).reshape(x.shape())?,
        };
        if out.is_some() { Casting::Safe.deliver(&shuffled, target.clone()) } else { Ok(shuffled) }
    })
}

/// `Generator.shuffle(state, x, axis=0)`
///
/// Puts `x` in a random order along an axis, in place.
pub fn shuffle(state: Target, x: Target, axis: i64) -> Result<()> {
    let Target(x) = x;
    ensure!(x.rank() > 0, Type, "a 0-d array cannot be shuffled");
    x.axis(axis)?;
    if !x.is_empty() {
        let shuffled = permutation(state, x.clone().into(), axis)?;
        where_operands_are(&[&x], &|| x.assign(&shuffled).map(|()| x.clone()))?;
    }
    Ok(())
}
