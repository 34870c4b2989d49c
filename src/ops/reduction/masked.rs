//! Reductions that combine the elements which `where` picks.

use super::{combined, extremum, truth, without_nan};
use crate::array::{Array, select};
use crate::dtype::{DType, Scalar};
use crate::error;
use crate::error::Result;
use crate::ops::ufuncs::Where;
use crate::scalar::Op;
use crate::value::Axes;

/// The array with `neutral` in place of the elements that are left out. Without an identity, that
/// is the reduction's `initial`.
pub fn masked(a: &Array, Where(mask): &Where, neutral: Option<Scalar>) -> Result<Array> {
    let Some(mask) = mask else { return Ok(a.clone()) };
    let neutral = neutral.ok_or_else(|| error!(Value, "with no identity, where needs initial"))?;
    select(mask.broadcast_to(a.shape()), a, Array::scalar(neutral, a.dtype()))
}

/// `sum(a, axis=null, dtype=null, out=null, keepdims=false, initial=null, where=true)`
///
/// The pairwise sum along some axes, or of all elements. Narrow integers are summed in 64 bits.
pub fn sum(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    combined(Op::Add, a, &axis, dtype, keepdims, initial, mask)
}

/// `nansum(a, axis=null, dtype=null, out=null, keepdims=false, initial=null, where=true)`
///
/// As `sum`, with NaN counted as zero.
pub fn nansum(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    sum(&without_nan(a, 0.0)?, axis, dtype, keepdims, initial, mask)
}

/// `prod(a, axis=null, dtype=null, out=null, keepdims=false, initial=null, where=true)`
///
/// The product along some axes, or of all elements. Narrow integers are multiplied in 64 bits.
pub fn prod(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    combined(Op::Multiply, a, &axis, dtype, keepdims, initial, mask)
}

/// `nanprod(a, axis=null, dtype=null, out=null, keepdims=false, initial=null, where=true)`
///
/// As `prod`, with NaN counted as one.
pub fn nanprod(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    prod(&without_nan(a, 1.0)?, axis, dtype, keepdims, initial, mask)
}

/// `min(a, axis=null, out=null, keepdims=false, initial=null, where=true)`
///
/// The least element along some axes, or of all. It is NaN if any element is.
#[doc(alias = "amin")]
pub fn min(
    a: &Array,
    axis: Axes,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    extremum(Op::Minimum, a, &axis, keepdims, initial, mask)
}

/// `max(a, axis=null, out=null, keepdims=false, initial=null, where=true)`
///
/// The greatest element along some axes, or of all. It is NaN if any element is.
#[doc(alias = "amax")]
pub fn max(
    a: &Array,
    axis: Axes,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    extremum(Op::Maximum, a, &axis, keepdims, initial, mask)
}

/// `nanmin(a, axis=null, out=null, keepdims=false, initial=null, where=true)`
///
/// As `min`, but NaN only if every element is.
pub fn nanmin(
    a: &Array,
    axis: Axes,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    extremum(Op::Fmin, a, &axis, keepdims, initial, mask)
}

/// `nanmax(a, axis=null, out=null, keepdims=false, initial=null, where=true)`
///
/// As `max`, but NaN only if every element is.
pub fn nanmax(
    a: &Array,
    axis: Axes,
    keepdims: bool,
    initial: Option<Scalar>,
    mask: &Where,
) -> Result<Array> {
    extremum(Op::Fmax, a, &axis, keepdims, initial, mask)
}

/// `all(a, axis=null, out=null, keepdims=false, *, where=true)`
///
/// Whether every element is nonzero, along some axes or in all.
pub fn all(a: &Array, axis: Axes, keepdims: bool, mask: &Where) -> Result<Array> {
    truth(Op::LogicalAnd, a, &axis, keepdims, mask)
}

/// `any(a, axis=null, out=null, keepdims=false, *, where=true)`
///
/// Whether some element is nonzero, along some axes or in all.
pub fn any(a: &Array, axis: Axes, keepdims: bool, mask: &Where) -> Result<Array> {
    truth(Op::LogicalOr, a, &axis, keepdims, mask)
}
