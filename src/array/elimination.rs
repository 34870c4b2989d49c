//! Solutions of stacks of square float64 or complex128 systems, from their LU factors. They have a
//! vjp of their own, since that of the factors costs more.

use super::primitives::coefficients_cotangent;
use super::{Array, with_vjp};
use crate::error::Result;
use crate::graph::rewrite::first_of;
use crate::graph::{Cotangents, Pullback};

impl Array {
    /// `x` with `self x = b`. Both have one dtype and as many leading axes, and these broadcast to
    /// those of `b`, which is a stack of matrices or of vectors.
    pub fn solve(&self, b: &Self) -> Result<Self> {
        let [mut packed, mut permutation] = self.lu()?;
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
    let y = call.inputs[0].transposed()?.solve(&call.cotangent(0)?)?;
    call.each(&|input, _| match input {
        0 => coefficients_cotangent(&call.inputs[0], &call.outputs[0], &y),
        _ => Ok(y.clone()),
    })
}
