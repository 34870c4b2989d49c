//! Selecting by condition.

use super::checks::check_vector;
use super::gathering::{Mode, take};
use super::scattering::cycled;
use crate::array::{Array, Chained, Operand, map_into, select};
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::layout::Tuple;
use crate::scalar::Op;
use crate::value::{Data, Indices, Target, Value};
use crate::{dims, ensure, error};

/// The `[rank, count]` coordinates of the nonzero elements of an array that has axes.
pub async fn coordinates(a: &Array) -> Result<Array> {
    let mask = a.cast(DType::Bool)?;
    mask.true_coordinates(mask.count_nonzero()?.length().await?)
}

/// `nonzero(a)`
///
/// For each axis, the positions of the nonzero elements, in C order.
pub async fn nonzero(a: &Array) -> Result<Vec<Array>> {
    ensure!(a.rank() > 0, Value, "a 0-d array has no positions; use atleast_1d first");
    let coordinates = coordinates(a).await?;
    (0..a.rank()).map(|axis| coordinates.pick(0, axis)).try_vec()
}

/// `flatnonzero(a)`
///
/// The numbers, in C order, of the nonzero elements.
pub async fn flatnonzero(a: &Array) -> Result<Array> {
    coordinates(&a.cast(DType::Bool).ravel()?).await?.ravel()
}

/// `argwhere(a)`
///
/// One row of coordinates for each nonzero element.
pub async fn argwhere(a: &Array) -> Result<Array> {
    coordinates(&a.with_rank(1)?).await?.slice(0, 0, a.rank())?.swap_axes(0, 1)
}

/// `where(condition, x=undefined, y=undefined)`
///
/// `x` where the condition is nonzero, and `y` elsewhere.
pub fn select_by(condition: &Array, x: Option<Operand>, y: Option<Operand>) -> Result<Array> {
    let both = x.zip(y).ok_or_else(|| error!(Value, "give both x and y, or neither"))?;
    select(condition, both.0, both.1)
}

/// `where(condition)`
///
/// The same as `nonzero`.
pub async fn positions_of(condition: &Array) -> Result<Vec<Array>> {
    nonzero(condition).await
}

/// `compress(condition, a, axis=null, out=null)`
///
/// The slices along an axis, or the elements, for which a vector of conditions is nonzero.
pub async fn compress(condition: &Array, a: &Array, axis: Option<i64>) -> Result<Array> {
    check_vector(condition, "the condition")?;
    take(a, Indices(flatnonzero(condition).await?), axis, Mode::Raise)
}

/// `NDArray.compress(a, condition, axis=null, out=null)`
///
/// As `compress`.
pub async fn compress_method(a: &Array, condition: &Array, axis: Option<i64>) -> Result<Array> {
    compress(condition, a, axis).await
}

/// `extract(condition, arr)`
///
/// The elements, in C order, for which the condition is nonzero.
pub async fn extract(condition: &Array, arr: &Array) -> Result<Array> {
    take(arr, Indices(flatnonzero(condition).await?), None, Mode::Raise)
}

/// The mask in the target's shape, and the values in its dtype.
fn masked_operands(target: &Array, mask: &Array, values: &Data) -> Result<(Array, Array)> {
    let (own, given) = (Tuple(target.shape()), Tuple(mask.shape()));
    ensure!(target.size() == mask.size(), Value, "a mask of shape {given} lacks the size of {own}");
    if let Value::Array(values) | Value::Typed(values, _) = &values.0 {
        let (from, to) = (values.dtype(), target.dtype());
        ensure!(from.casts_safely_to(to), Type, "cannot safely cast values of {from} to {to}");
    }
    Ok((mask.cast(DType::Bool).reshape(own.0)?, values.to_array(target.dtype())?))
}

/// Overwrites the elements at which `mask` is true. It and `values` broadcast to the target.
pub fn assign_where(target: &Array, mask: &Array, values: &Array) -> Result<()> {
    map_into(
        Op::Select,
        &[mask.into(), values.cast(target.dtype())?.into(), target.into()],
        None,
        target,
    )
}

/// `putmask(a, mask, values)`
///
/// Sets element `n` of `a`, in C order, to `values[n % values.size]` wherever the mask is true.
pub fn putmask(Target(a): Target, mask: &Array, values: Data) -> Result<()> {
    let (mask, values) = masked_operands(&a, mask, &values)?;
    if values.is_empty() { Ok(()) } else { assign_where(&a, &mask, &cycled(&values, a.shape())?) }
}

/// `place(arr, mask, vals)`
///
/// Writes the values, cycled, to the elements at which the mask is true, in C order.
pub fn place(Target(arr): Target, mask: &Array, vals: Data) -> Result<()> {
    let (mask, values) = masked_operands(&arr, mask, &vals)?;
    if values.size() == 1 {
        return assign_where(&arr, &mask, &values.reshape(&dims![])?);
    }
    if values.is_empty() {
        let error = |count, _| error!(Value, "there are no values for the {count} true elements");
        let none = mask.count_nonzero()?.require(0, 0, error)?;
        return arr.assign(&arr.provided(&none)?);
    }
    arr.assign(&arr.placed(&mask, &values)?)
}
