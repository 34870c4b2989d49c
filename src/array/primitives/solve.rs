//! Solutions and determinants of stacks of square float64 or complex128 matrices.

use super::derivatives::nonzero;
use crate::array::select;
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Lowering, Primitive, Pullback, Spec, apply,
};
use crate::kernel::{Factorisation, Routine};
use crate::runtime::View;
use crate::scalar::Op;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Elimination {
    Solve,
    Det,
    Slogdet,
}

impl Primitive for Elimination {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let Spec { shape, dtype } = inputs[0];
        let each = |dtype| Spec { shape: shape[..shape.len() - 2].to_vec(), dtype };
        Ok(match self {
            Self::Solve => vec![inputs[1].clone()],
            Self::Det => vec![each(*dtype)],
            Self::Slogdet => vec![each(*dtype), each(DType::Float64)],
        })
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::Factor(match self {
            Self::Solve => Factorisation::Solve,
            Self::Det => Factorisation::Det,
            Self::Slogdet => Factorisation::Slogdet,
        }))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: true }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (x, y) = (&call.inputs[0], &call.outputs[0]);
        call.each(&|k, g| match self {
            Self::Solve if k == 1 => x.transposed()?.solve(g),
            Self::Solve => x.transposed()?.solve(g)?.matmul(&y.transposed()?)?.unary(Op::Negative),
            Self::Det => cofactors(x, y)?.mul(as_matrices(g)?),
            Self::Slogdet if x.dtype().is_complex() => {
                let turn = g.mul(y)?.imag()?.mul(Scalar::Complex(0.0, 1.0))?;
                scaled_inverse(x, &turn.add(call.cotangent(1)?)?)
            }
            Self::Slogdet => scaled_inverse(x, &call.cotangent(1)?),
        })
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.unsupported()
    }
}

fn as_matrices(numbers: &Array) -> Result<Array> {
    numbers.insert_axes(numbers.rank(), 2)
}

/// The transposed inverse of each matrix, times its factor. It eliminates in the order of `det`,
/// so that the rounding error of a tiny pivot cancels.
fn scaled_inverse(matrices: &Array, factors: &Array) -> Result<Array> {
    matrices.solve(&matrices.identity_like()?.mul(as_matrices(factors)?)?)?.transposed()
}

/// Cofactors are linear along a change of rank one. So those of a singular matrix are the mean of
/// those of two neighbours, which have inverses unless all the cofactors are 0.
fn cofactors(matrices: &Array, determinants: &Array) -> Result<Array> {
    let rank = matrices.rank();
    let length = matrices.dim(rank - 1);
    let wave = Array::iota(length, DType::Float64)?.add(1)?.unary(Op::Sin)?;
    let sizes = matrices.stop_gradient()?.unary(Op::Abs)?;
    // The change follows the scale of each row and column, lest it drown the small ones.
    let scale = |sizes: &Array, axis: usize| {
        nonzero(&sizes.reduce(Op::Add, &[axis], DType::Float64)?.div(length)?)?.insert_axes(axis, 1)
    };
    let rows = scale(&sizes, rank - 1)?;
    let columns = scale(&sizes.div(&rows)?, rank - 2)?;
    let step = rows.mul(wave.insert_axes(1, 1)?)?.mul(columns.mul(wave)?)?;
    let step = select(&as_matrices(determinants)?, 0, step)?;
    let half = |neighbours: Array| {
        let own = neighbours.det()?;
        let regular = select(&as_matrices(&own)?, neighbours, matrices.identity_like()?)?;
        scaled_inverse(&regular, &own.mul(0.5)?)
    };
    half(matrices.add(&step)?)?.add(half(matrices.sub(&step)?)?)
}

impl Array {
    /// `x` with `self x = b`. Both have the same leading axes and dtype.
    pub fn solve(&self, b: &Self) -> Result<Self> {
        Ok(apply(&Elimination::Solve, &[self, b])?.remove(0))
    }

    pub fn det(&self) -> Result<Self> {
        Ok(apply(&Elimination::Det, &[self])?.remove(0))
    }

    /// The signs of the determinants, and the logarithms of their magnitudes.
    pub fn slogdet(&self) -> Result<Vec<Self>> {
        apply(&Elimination::Slogdet, &[self])
    }
}
