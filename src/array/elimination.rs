//! Solutions of stacks of square float64 or complex128 systems, from their LU factors. They have a
//! vjp of their own, since that of the factors costs more.

use super::primitives::coefficients_cotangent;
use super::{Array, Chained, select, with_vjp};
use crate::error::Result;
use crate::graph::rewrite::first_of;
use crate::graph::{Cotangents, Pullback};
use crate::scalar::Op;

impl Array {
    /// `x` with `self x = b`. Both have one dtype and as many leading axes, and these broadcast to
    /// those of `b`, which is a stack of matrices or of vectors.
    pub fn solve(&self, b: &Self) -> Result<Self> {
        self.solve_by(self.lu()?, b)
    }

    /// The same with NaN for a singular matrix. A derivative must not raise, since that matrix may be
    /// one that was not selected.
    pub(super) fn solve_or_nan(&self, b: &Self) -> Result<Self> {
        let [packed, permutation] = self.lu()?;
        self.solve_by([packed.without_zero_pivots()?, permutation], b)
    }

    /// These square factors, with NaN for each 0 on their diagonals.
    pub(super) fn without_zero_pivots(&self) -> Result<Self> {
        select(self.eq(0).binary(Op::LogicalAnd, self.identity_like()), f64::NAN, self)
    }

    fn solve_by(&self, [mut packed, mut permutation]: [Self; 2], b: &Self) -> Result<Self> {
        let rows = &b.shape()[..permutation.rank()];
        if permutation.shape() != rows {
            packed = packed.broadcast_to(&[rows, &[self.dim(rows.len())]].concat())?;
            permutation = permutation.broadcast_to(rows)?;
        }
        let x = packed.lu_solve(&permutation, b)?;
        first_of(with_vjp(vec![x], &[self.clone(), b.clone()], solve_vjp))
    }
}

fn solve_vjp(call: &Pullback) -> Result<Cotangents> {
    let y = call.inputs[0].transposed()?.solve_or_nan(&call.cotangent(0)?)?;
    call.each(&|input, _| match input {
        0 => coefficients_cotangent(&call.inputs[0], &call.outputs[0], &y),
        _ => Ok(y.clone()),
    })
}
