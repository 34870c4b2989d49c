//! Solutions and determinants of stacks of square float64 or complex128 matrices, from their LU
//! factors. Each has a vjp of its own: that of the factors costs more, and fails at a zero pivot.

use super::primitives::{coefficients_cotangent, nonzero};
use super::{Array, Spec, run_on_host, select, with_vjp};
use crate::cpu::{self, Input, Output};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::{Cotangents, Pullback};
use crate::scalar::Op;
use std::slice::from_ref;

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
        Ok(with_vjp(vec![x], &[self.clone(), b.clone()], solve_vjp)?.remove(0))
    }

    pub fn det(&self) -> Result<Self> {
        let values = self.combine_pivots(cpu::determinants, &[self.dtype()])?;
        Ok(with_vjp(values, from_ref(self), det_vjp)?.remove(0))
    }

    /// The signs of the determinants, and the logarithms of their magnitudes.
    pub fn slogdet(&self) -> Result<Vec<Self>> {
        let values = self.combine_pivots(cpu::log_determinants, &[self.dtype(), DType::Float64])?;
        with_vjp(values, from_ref(self), slogdet_vjp)
    }

    /// Factorises, and makes one number of each dtype from each matrix's factors. As elementwise
    /// steps that would take a dozen kernels, which would alternate between the CPU and the GPU.
    fn combine_pivots(
        &self,
        combine: fn(&[Input], &mut [Output]),
        dtypes: &[DType],
    ) -> Result<Vec<Self>> {
        let [packed, permutation] = self.lu()?;
        let spec = |&dtype| Spec { shape: self.shape()[..self.rank() - 2].to_vec(), dtype };
        let specs = dtypes.iter().map(spec).collect();
        run_on_host(&[&packed, &permutation], specs, move |factors, outputs| {
            combine(factors, outputs);
            Ok(())
        })
    }
}

fn solve_vjp(call: &Pullback) -> Result<Cotangents> {
    let y = call.inputs[0].transposed()?.solve(&call.cotangent(0)?)?;
    call.each(&|input, _| match input {
        0 => coefficients_cotangent(&call.inputs[0], &call.outputs[0], &y),
        _ => Ok(y.clone()),
    })
}

fn det_vjp(call: &Pullback) -> Result<Cotangents> {
    call.each(&|_, g| cofactors(&call.inputs[0], &call.outputs[0])?.mul(as_matrices(g)?))
}

fn slogdet_vjp(call: &Pullback) -> Result<Cotangents> {
    let (matrices, sign) = (&call.inputs[0], &call.outputs[0]);
    call.each(&|_, g_sign| {
        let mut factors = call.cotangent(1)?;
        // Only a complex sign varies smoothly.
        if matrices.dtype().is_complex() {
            factors = g_sign.mul(sign)?.imag()?.mul(Scalar::Complex(0.0, 1.0))?.add(factors)?;
        }
        scaled_inverse(matrices, &factors)
    })
}

fn as_matrices(numbers: &Array) -> Result<Array> {
    numbers.insert_axes(numbers.rank(), 2)
}

/// The transposed inverse of each matrix, times its factor. It eliminates in the order of `det`,
/// so that the rounding error of a tiny pivot cancels.
fn scaled_inverse(matrices: &Array, factors: &Array) -> Result<Array> {
    let scaled = matrices.identity_like()?.mul(as_matrices(factors)?)?;
    matrices.solve(&scaled)?.transposed()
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
