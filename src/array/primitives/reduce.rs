//! Combining the elements along some axes.

use super::derivatives::is_extremum;
use super::running_product::products_of_others;
use super::ties::ties;
use super::{Movement, one};
use crate::array::precision::wide;
use crate::array::{Chained, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Primitive, Pullback,
    Pushforward, Rearrangement, Spec, Support, Supported, Tangents, apply_one, reduction,
};
use crate::kernel::Lambda;
use crate::layout::{Dim, other_axes};
use crate::runtime::View;
use crate::scalar::Op;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Reduce {
    op: Op,
    /// They ascend.
    axes: Vec<usize>,
    dtype: DType,
}

impl Primitive for Reduce {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let shape = &inputs[0].shape;
        debug_assert!(self.op.has_loop(self.dtype) && self.axes.iter().all(|&at| at < shape.len()));
        one(
            other_axes(&self.axes, shape.len()).into_iter().map(|axis| shape[axis]).collect(),
            self.dtype,
        )
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        let input = &call.inputs[0];
        let lambda = Lambda::conversion(input.dtype, self.dtype);
        let kernel = reduction(lambda, self.op, input.layout.shape.clone(), &self.axes)?;
        call.run(kernel)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Reduction { op: self.op, axes: &self.axes }
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        if self.op != Op::Add {
            return call.giving(Support::Everywhere);
        }
        call.within(&|| call.inputs[0].reached().reduce(Op::LogicalOr, &self.axes, DType::Bool))
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        if self.op == Op::Add && self.dtype.is_inexact() {
            Dependence::linear_in(0..1, inputs)
        } else {
            Vec::new()
        }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (x, axes) = (&call.inputs[0], &self.axes);
        if self.op == Op::Add {
            call.each(&|_, g| g.with_axes(axes))
        } else if self.op == Op::Multiply {
            call.each(&|_, g| g.with_axes(axes).mul(self.slopes_of_product(x)))
        } else if is_extremum(self.op) {
            call.each(&|_, g| self.among_ties(x, &call.outputs[0], g.with_axes(axes)?))
        } else {
            call.unsupported()
        }
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        if self.op == Op::Add {
            call.linear(&Self { dtype: wide(self.dtype), ..self.clone() })
        } else if is_extremum(self.op) {
            let shares = self.among_ties(&call.inputs[0], &call.outputs[0], call.tangent(0)?);
            Ok(vec![Some(shares.reduce(Op::Add, &self.axes, wide(self.dtype))?)])
        } else {
            call.transposed(self)
        }
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        let axes = self.axes.iter().map(|axis| axis + call.axes()).collect();
        call.apply(&Self { axes, ..*self }, Batch::filled)
    }
}

impl Reduce {
    /// Values that tie for the extreme `y` share a derivative equally.
    fn among_ties(&self, x: &Array, y: &Array, derivative: Array) -> Result<Array> {
        let [is_extreme, count] = ties(x, y, &self.axes)?;
        let count = count.with_axes(&self.axes).cast(derivative.dtype());
        select(is_extreme, derivative.div(count), 0)
    }

    fn slopes_of_product(&self, x: &Array) -> Result<Array> {
        let axes = &self.axes[..];
        let moved = x.cast(self.dtype).cast(self.dtype.promote(DType::Float32))?.axes_last(axes)?;
        let (kept, joined) = moved.shape().split_at(x.rank() - axes.len());
        let rows = moved.reshape(&[Dim::product(kept), Dim::product(joined), 1.into()])?;
        let others = products_of_others(&rows).reshape(moved.shape())?;
        Movement::Permute([&other_axes(axes, x.rank()), axes].concat()).replacing(x, &others)
    }
}

impl Array {
    /// Combines the elements along distinct `axes`, which are dropped, in `dtype`. `op` must be
    /// associative and commutative and have a loop for `dtype`.
    pub fn reduce(&self, op: Op, axes: &[usize], dtype: DType) -> Result<Self> {
        let axes = (0..self.rank()).filter(|axis| axes.contains(axis)).collect();
        apply_one(&Reduce { op, axes, dtype }, &[&self.local()])
    }

    /// The number of nonzero elements, as a 0-d int64 array.
    pub fn count_nonzero(&self) -> Result<Self> {
        let axes: Vec<_> = (0..self.rank()).collect();
        self.cast(DType::Bool).reduce(Op::Add, &axes, DType::Int64)
    }
}
