//! The dtypes of tangents and cotangents. Those of float16 values are float32 until a transform gives
//! them out, since they are summed, and may need the range.

use super::Array;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{Spec, Traced};

/// The dtype in which derivatives of values of `dtype` are worked out.
pub fn wide(dtype: DType) -> DType {
    if dtype == DType::Float16 { DType::Float32 } else { dtype }
}

/// A derivative of a value of this spec, with zeros for none.
#[inline(never)]
pub fn or_zeros(derivative: &Option<Array>, spec: &Spec) -> Result<Array> {
    derivative.clone().map_or_else(|| Array::zeros(&spec.shape, wide(spec.dtype)), Ok)
}

/// Derivatives, in the dtypes of their values.
#[inline(never)]
pub fn rounded(derivatives: Result<Vec<Array>>, values: &[Traced]) -> Result<Vec<Array>> {
    let mut derivatives = derivatives?;
    for (derivative, value) in derivatives.iter_mut().zip(values) {
        *derivative = derivative.cast(value.spec().dtype)?;
    }
    Ok(derivatives)
}
