//! Products of matrices.

use super::{one, smoothed};
use crate::array::support::guarded;
use crate::array::{Chained, IntoOperand, Operand};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::{first_of, only};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Planned, Primitive,
    Pullback, Pushforward, Spec, Support, Supported, Tangents, apply_one,
};
use crate::kernel::Routine;
use crate::layout::{Dim, broadcast_shapes};
use crate::runtime::View;

/// The inputs are `[..., m, k]` and `[..., k, n]`, with the same leading axes and dtype.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Matmul {
    /// The most that `m`, `k` and `n` can be, whatever the symbolic sizes are.
    limits: [usize; 3],
}

impl Primitive for Matmul {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let (left, right, last) = (&inputs[0].shape, &inputs[1].shape, inputs[0].shape.len() - 1);
        debug_assert!(left[..last - 1] == right[..last - 1] && left[last] == right[last - 1]);
        debug_assert!(inputs[0].dtype == inputs[1].dtype);
        one([&left[..last], &right[last..]].concat(), inputs[0].dtype)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        // A program of symbolic sizes is to compile nothing more at other sizes.
        let is_general = !call.sizes.is_empty();
        call.run_routine(if is_general {
            Routine::MatmulUpTo(self.limits)
        } else {
            Routine::Matmul
        })
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    /// Whole rows and columns are left out. Any other element is a factor of a result that counts.
    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        let Some(k) = call.masked_factor() else { return call.giving(Support::Everywhere) };
        let reached = call.inputs[k].reached()?;
        let last = reached.rank() - 1;
        let (free, summed) = if k == 0 { (last - 1, last) } else { (last, last - 1) };
        let needed = call.support_from(&|| reached.any_along(free).transposed())?;
        let value = first_of(call.without_unneeded(1 - k, needed))?;
        only(guarded(value, call.support_from(&|| reached.any_along(summed))?))
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::Matmul)
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::product(inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (left, right) = (&call.inputs[0], &call.inputs[1]);
        call.each(&|k, g| {
            if k == 0 { g.matmul(right.transposed()) } else { left.transposed().matmul(g) }
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.multilinear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        // A matrix that all the items share takes one large product, and so does its gradient.
        let are_matrices = call.outputs[0].shape.len() == 2;
        let rows_times = |stack: Array, matrix: &Array| {
            let (rows, columns) = stack.shape().split_at(stack.rank() - 1);
            let product = stack.reshape(&[Dim::product(rows), columns[0]]).matmul(matrix)?;
            product.reshape(&[rows, &[matrix.dim(1)]].concat())
        };
        if are_matrices && !call.is_batched(1) {
            return only(rows_times(call.filled(0)?, &call.given[1]));
        }
        // On this side it takes a copy of each item, which is worth it only beside a larger matrix.
        if are_matrices && !call.is_batched(0) && self.limits[2] <= self.limits[0] {
            let product = rows_times(call.filled(1).transposed()?, &call.given[0].transposed()?)?;
            return only(product.transposed());
        }
        call.apply(self, Batch::filled)
    }
}

impl Array {
    /// The products of `[..., m, k]` and `[..., k, n]` matrices, in their common dtype. Checks
    /// that the leading axes broadcast.
    #[inline(never)]
    pub fn matmul(&self, other: impl IntoOperand) -> Result<Self> {
        self.times(other.into_operand())
    }

    /// Keeps the generic part of each call small.
    #[inline(never)]
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn times(&self, other: Result<Operand>) -> Result<Self> {
        let other = other?.to_array()?;
        let dtype = self.dtype().promote(other.dtype());
        let (left_batch, left) = self.shape().split_at(self.rank() - 2);
        let (right_batch, right) = other.shape().split_at(other.rank() - 2);
        let (batch, wide) = (broadcast_shapes(&[left_batch, right_batch])?, widened(dtype));
        let a = self.cast(wide).broadcast_to(&[&batch, left].concat())?;
        let b = other.cast(wide).broadcast_to(&[&batch, right].concat())?;
        let most = |dim: Dim| dim.known().map_or(usize::MAX, |length| length as usize);
        let product =
            apply_one(&Matmul { limits: [left[0], left[1], right[1]].map(most) }, &[&a, &b])?;
        if product.is_lazy() { smoothed(product) } else { Ok(product) }.cast(dtype)
    }
}

/// The dtype in which products are summed. Casting the sum back gives NumPy's result.
pub(super) fn widened(dtype: DType) -> DType {
    match dtype {
        DType::Float16 => DType::Float32,
        narrow if narrow.width() < 4 => DType::Int32,
        wide => wide,
    }
}
