//! Sums of products.

use super::{Array, routine};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::Routine;
use crate::layout::{Dim, broadcast_shapes};

impl Array {
    /// The products of `[..., m, k]` and `[..., k, n]` matrices, in their common dtype. Checks
    /// that the leading axes broadcast.
    pub fn matmul(&self, other: &Self) -> Result<Self> {
        let dtype = self.dtype().promote(other.dtype());
        let (left_batch, left) = self.shape().split_at(self.rank() - 2);
        let (right_batch, right) = other.shape().split_at(other.rank() - 2);
        let (batch, wide) = (broadcast_shapes(&[left_batch, right_batch])?, widened(dtype));
        let batched = |matrix: &[Dim]| [&batch, matrix].concat();
        let a = self.cast(wide)?.broadcast_to(&batched(left))?;
        let b = other.cast(wide)?.broadcast_to(&batched(right))?;
        routine(Routine::Matmul, &[&a, &b], &batched(&[left[0], right[1]]), wide)?.cast(dtype)
    }

    /// The middle `length` values of the full convolution of two vectors that have elements.
    pub fn convolve(&self, taps: &Self, length: Dim) -> Result<Self> {
        let dtype = self.dtype().promote(taps.dtype());
        let wide = widened(dtype);
        let inputs = [&self.cast(wide)?, &taps.cast(wide)?.reversed(0)?];
        routine(Routine::Convolve, &inputs, &[length], wide)?.cast(dtype)
    }
}

/// The dtype in which products are summed. Casting the sum back gives NumPy's result.
fn widened(dtype: DType) -> DType {
    match dtype {
        DType::Float16 => DType::Float32,
        narrow if narrow.width() < 4 => DType::Int32,
        wide => wide,
    }
}
