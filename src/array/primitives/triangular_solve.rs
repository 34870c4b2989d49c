//! Solutions of triangular systems.

use crate::array::support::guarded;
use crate::array::{Chained, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::{first_of, only};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Planned, Primitive,
    Pullback, Pushforward, Spec, Support, Supported, Tangents, apply_one,
};
use crate::kernel::{IndexMode, Routine, Triangle};
use crate::layout::Dim;
use crate::runtime::View;
use crate::scalar::Op;

/// The inputs and the output are those of `Routine::TriangularSolve`. It takes the permutation
/// itself because a gather would cost a small solve a step, and could send it to the GPU and back.
#[derive(Clone, PartialEq, Eq, Hash)]
struct TriangularSolve(Triangle);

impl Primitive for TriangularSolve {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let (a, b) = (inputs[0], inputs[1]);
        let rows = &a.shape[..a.shape.len() - 1];
        debug_assert!(a.dtype == b.dtype && a.dtype.real() == DType::Float64);
        debug_assert!(a.shape.last() == rows.last());
        debug_assert!(b.shape.starts_with(rows) && b.shape.len() <= a.shape.len());
        debug_assert!(inputs[2..].iter().all(|p| p.shape == rows && p.dtype == DType::Int32));
        Ok(vec![b.clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::TriangularSolve(self.0))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: !self.0.has_unit_diagonal }
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        let (a, b) = (&call.inputs[0], &call.inputs[1]);
        if !a.is_coefficient() {
            return call.giving(Support::Everywhere);
        }
        let solved = call.support_from(&|| b.reached()?.any_along(a.value.rank() - 2))?;
        only(guarded(first_of(call.outputs())?, solved))
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::TriangularSolve(self.0))
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::linear_in(1..2, inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (a, x) = (&call.inputs[0], &call.outputs[0]);
        let y = a.transposed()?.triangular_solve(self.0.transposed(), &call.cotangent(0)?)?;
        call.each(&|input, _| match (input, call.inputs.get(2)) {
            (0, _) => coefficients_cotangent(a, x, &y).masked(self.0),
            (_, Some(permutation)) => y.unpermuted_rows(permutation),
            (_, None) => Ok(y.clone()),
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.transposed(self)
    }

    /// Where the items share the matrices, their constants become further columns.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        if (0..call.given.len()).any(|k| k != 1 && call.is_batched(k)) {
            return call.apply(self, Batch::filled);
        }
        let mut inputs = call.given.to_vec();
        let moved = inputs[1].axes_last(&Vec::from_iter(0..call.axes()))?;
        let (rows, columns) = moved.shape().split_at(inputs[0].rank() - 1);
        inputs[1] = moved.reshape(&[rows, &[Dim::product(columns)]].concat())?;
        let solved = apply_one(self, &Vec::from_iter(&inputs)).reshape(moved.shape())?;
        only(solved.axes_first(&Vec::from_iter(moved.rank() - call.axes()..moved.rank())))
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        input < 2
    }
}

/// The cotangent of `a` in `a x = b`, where `y` is that of `b`. It follows from `a dx = db - da x`.
pub fn coefficients_cotangent(a: &Array, x: &Array, y: &Array) -> Result<Array> {
    let as_columns = |x: &Array| x.insert_axes(x.rank(), a.rank() - x.rank());
    as_columns(y).matmul(as_columns(x).transposed()).unary(Op::Negative)
}

impl Array {
    /// `x` with `t x = b`, where `t` is a triangle of each of these square matrices. `b` is a stack
    /// of matrices or vectors with the same leading axes. Both are float64 or complex128.
    pub fn triangular_solve(&self, triangle: Triangle, b: &Self) -> Result<Self> {
        apply_one(&TriangularSolve(triangle), &[self, b])
    }

    /// `x` with `a x = b`, where these are the packed factors that [`Self::lu`] gave for `a`.
    pub fn lu_solve(&self, permutation: &Self, b: &Self) -> Result<Self> {
        let halfway = apply_one(&TriangularSolve(Triangle::L), &[self, b, permutation])?;
        self.triangular_solve(Triangle::U, &halfway)
    }

    /// The matrices with zeros in place of the elements that a solve does not read.
    pub fn masked(&self, triangle: Triangle) -> Result<Self> {
        let columns = Self::iota(self.dim(self.rank() - 1), DType::Int32)?;
        let rows = Self::iota(self.dim(self.rank() - 2), DType::Int32).insert_axes(1, 1)?;
        let (larger, smaller) = if triangle.is_lower { (rows, columns) } else { (columns, rows) };
        let op = if triangle.has_unit_diagonal { Op::Greater } else { Op::GreaterEqual };
        select(larger.binary(op, smaller), self, 0)
    }

    /// The matrices or vectors `a` for which `a[permutation]` gives these.
    pub(super) fn unpermuted_rows(&self, permutation: &Self) -> Result<Self> {
        let rank = permutation.rank();
        let inverse = permutation.sorting_order().insert_axes(rank, self.rank() - rank)?;
        self.along(rank - 1).gather(&[inverse], IndexMode::Clip)
    }
}
