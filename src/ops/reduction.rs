//! Reductions.

use super::reshaping::restore_axes;
use crate::array::Array;
use crate::dtype::{DType, Kind, Scalar};
use crate::error::Result;
use crate::scalar::Op;
use crate::value::Axes;

/// The dtype in which NumPy sums and multiplies an array of `dtype`.
pub fn accumulator(dtype: DType) -> DType {
    match dtype.kind() {
        Kind::Bool | Kind::Signed => DType::Int64,
        Kind::Unsigned => DType::Uint64,
        Kind::Float | Kind::Complex => dtype,
    }
}

/// Puts back the reduced axes, with length 1, if `keepdims` asks for that.
pub fn keep_axes(reduced: Array, axes: &[usize], keepdims: bool) -> Result<Array> {
    if keepdims { restore_axes(&reduced, axes) } else { Ok(reduced) }
}

/// `sum(a, axis=null, dtype=null, out=null, keepdims=false, initial=null)`
///
/// The pairwise sum along some axes, or of all elements. Narrow integers are summed in 64 bits.
pub fn sum(
    a: &Array,
    axis: Axes,
    dtype: Option<DType>,
    keepdims: bool,
    initial: Option<Scalar>,
) -> Result<Array> {
    let (axes, dtype) = (axis.of_array(a)?, dtype.unwrap_or(accumulator(a.dtype())));
    let mut total = match dtype {
        DType::Float16 => a.cast(dtype)?.reduce(Op::Add, &axes, DType::Float32)?,
        _ => a.reduce(Op::Add, &axes, dtype)?,
    };
    if let Some(initial) = initial {
        total = total.add(Array::scalar(initial, dtype)?)?;
    }
    keep_axes(total.cast(dtype)?, &axes, keepdims)
}

/// `count_nonzero(a, axis=null, *, keepdims=false)`
///
/// The number of nonzero elements along some axes, or in all.
pub fn count_nonzero(a: &Array, axis: Axes, keepdims: bool) -> Result<Array> {
    sum(&a.cast(DType::Bool)?, axis, None, keepdims, None)
}
