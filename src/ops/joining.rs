//! Joining arrays.

use super::casting::Casting;
use super::dtypes::common_dtype;
use crate::array::{self, Array};
use crate::dtype::DType;
use crate::ensure;
use crate::error::{Result, TryVec};
use crate::layout::{Tuple, normalize_axis};
use crate::value::Target;

fn first(arrays: &[Array]) -> Result<&Array> {
    ensure!(!arrays.is_empty(), Value, "need at least one array to join");
    Ok(&arrays[0])
}

/// Joins the arrays along `axis`, after giving each its shape by `prepare`.
pub fn join(
    arrays: &[Array],
    prepare: &dyn Fn(&Array) -> Result<Array>,
    axis: i64,
    dtype: Option<DType>,
) -> Result<Array> {
    let dtype = dtype.unwrap_or_else(|| common_dtype(arrays));
    let parts: Vec<_> = arrays.iter().map(prepare).try_vec()?;
    let first = first(&parts)?;
    ensure!(first.rank() > 0, Value, "0-d arrays cannot be concatenated");
    let axis = first.axis(axis)?;
    for part in &parts {
        let (shape, wanted) = (Tuple(part.shape()), Tuple(first.shape()));
        let fits =
            part.rank() == first.rank() && part.shape_with(axis, 0) == first.shape_with(axis, 0);
        ensure!(fits, Value, "shapes {wanted} and {shape} cannot be joined along axis {axis}");
    }
    let cast = |part: &Array| {
        let from = part.dtype();
        ensure!(from.casts_within_kind_to(dtype), Type, "cannot cast {from} to {dtype}");
        part.cast(dtype)
    };
    array::concatenate(&parts.iter().map(cast).try_vec()?, axis)
}

/// `concatenate` under the rule `same_kind`.
pub fn concatenate(arrays: &[Array], axis: Option<i64>, dtype: Option<DType>) -> Result<Array> {
    match axis {
        Some(axis) => join(arrays, &|array| Ok(array.clone()), axis, dtype),
        None => join(arrays, &Array::ravel, 0, dtype),
    }
}

/// `stack` under the rule `same_kind`.
pub fn stack(arrays: &[Array], axis: i64, dtype: Option<DType>) -> Result<Array> {
    let wanted = Tuple(first(arrays)?.shape());
    for shape in arrays.iter().map(|array| Tuple(array.shape())) {
        ensure!(shape.0 == wanted.0, Value, "shapes {wanted} and {shape} cannot be stacked");
    }
    let at = normalize_axis(axis, wanted.0.len() + 1)?;
    join(arrays, &|array| array.insert_axes(at, 1), axis, dtype)
}

/// `hstack` under the rule `same_kind`.
pub fn hstack(arrays: &[Array], dtype: Option<DType>) -> Result<Array> {
    join(arrays, &|array| array.with_rank(1), (first(arrays)?.rank() > 1).into(), dtype)
}

/// `vstack` under the rule `same_kind`.
pub fn vstack(arrays: &[Array], dtype: Option<DType>) -> Result<Array> {
    join(arrays, &|array| array.with_rank(2), 0, dtype)
}

/// Joins the arrays after casting each to `dtype`, or to that of `out`.
fn under_rule(
    arrays: &[Array],
    out: Option<Target>,
    dtype: Option<DType>,
    casting: Casting,
    join: &dyn Fn(&[Array]) -> Result<Array>,
) -> Result<Array> {
    let dtype = dtype.or(out.as_ref().map(|out| out.0.dtype()));
    let (dtype, mut parts) = (dtype.unwrap_or_else(|| common_dtype(arrays)), Vec::new());
    for array in arrays {
        casting.check(array.dtype(), dtype)?;
        parts.push(array.cast(dtype)?);
    }
    let joined = join(&parts)?;
    if let Some(Target(out)) = out { casting.deliver(&joined, out) } else { Ok(joined) }
}

/// `concatenate(arrays, axis=0, out=null, *, dtype=null, casting="same_kind")`
///
/// The arrays joined along an axis that they have, or flattened first if `axis` is null.
#[doc(alias = "concat")]
pub fn concatenate_casting(
    arrays: &[Array],
    axis: Option<i64>,
    out: Option<Target>,
    dtype: Option<DType>,
    casting: Casting,
) -> Result<Array> {
    under_rule(arrays, out, dtype, casting, &|parts| concatenate(parts, axis, None))
}

/// `stack(arrays, axis=0, out=null, *, dtype=null, casting="same_kind")`
///
/// Arrays of one shape, joined along a new axis.
pub fn stack_casting(
    arrays: &[Array],
    axis: i64,
    out: Option<Target>,
    dtype: Option<DType>,
    casting: Casting,
) -> Result<Array> {
    under_rule(arrays, out, dtype, casting, &|parts| stack(parts, axis, None))
}

/// `hstack(tup, *, dtype=null, casting="same_kind")`
///
/// The arrays joined along axis 1, or end to end if they are vectors.
pub fn hstack_casting(arrays: &[Array], dtype: Option<DType>, casting: Casting) -> Result<Array> {
    under_rule(arrays, None, dtype, casting, &|parts| hstack(parts, None))
}

/// `vstack(tup, *, dtype=null, casting="same_kind")`
///
/// The arrays joined along axis 0, with vectors as rows.
#[doc(alias = "row_stack")]
pub fn vstack_casting(arrays: &[Array], dtype: Option<DType>, casting: Casting) -> Result<Array> {
    under_rule(arrays, None, dtype, casting, &|parts| vstack(parts, None))
}
