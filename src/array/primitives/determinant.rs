//! Determinants of stacks of square float64 or complex128 matrices.

use super::derivatives::nonzero;
use super::running_product::products_of_others;
use super::{Decomposition, with_vjp};
use crate::array::{Chained, select};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::rewrite::first_of;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Lowering, Primitive, Pullback, Pushforward, Spec,
    Tangents, apply,
};
use crate::kernel::Routine;
use crate::runtime::View;
use crate::scalar::Op;
use std::slice::from_ref;

/// Below this ratio of singular values, the derivatives of an inverse cancel too much.
const NEARLY_SINGULAR: f64 = 1e-3;

/// The inputs are the matrices, by which it is differentiated, and their LU factors, from which it
/// is computed. The factors' own vjp costs more, and fails at a zero pivot.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Determinant {
    /// It gives the sign, and the logarithm of the magnitude.
    is_logarithmic: bool,
}

impl Primitive for Determinant {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let Spec { shape, dtype } = inputs[0];
        let spec = |dtype| Spec { shape: shape[..shape.len() - 2].to_vec(), dtype };
        let mut specs = vec![spec(*dtype)];
        specs.extend(self.is_logarithmic.then(|| spec(DType::Float64)));
        Ok(specs)
    }

    /// As elementwise steps it would take a dozen kernels.
    fn eager(&self, mut call: Eager) -> Result<Vec<View>> {
        call.inputs.remove(0);
        call.run_routine(Routine::Determinant)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (matrices, first) = (&call.inputs[0], &call.outputs[0]);
        call.each(&|_, g| {
            if !self.is_logarithmic {
                return cofactors(matrices).mul(g.per_matrix());
            }
            let mut factors = call.cotangent(1)?;
            // Only a complex sign varies smoothly.
            if matrices.dtype().is_complex() {
                factors = g.mul(first).imag().mul(Scalar::Complex(0.0, 1.0)).add(factors)?;
            }
            scaled_inverse(matrices, &factors)
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.transposed(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, Batch::filled)
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        input == 0
    }
}

/// The transposed inverse of each matrix, times its factor. It eliminates in the order of `det`,
/// so that the rounding error of a tiny pivot cancels.
fn scaled_inverse(matrices: &Array, factors: &Array) -> Result<Array> {
    let scaled = select(matrices.identity_like(), factors.per_matrix(), 0)?;
    matrices.solve_or_nan(&scaled.cast(matrices.dtype())?).transposed()
}

/// The sizes of the rows, as a column, and those of the columns once the rows have size 1, as a row.
fn scales(matrices: &Array) -> Result<[Array; 2]> {
    let (sizes, last) = (matrices.stop_gradient().unary(Op::Abs)?, matrices.rank() - 1);
    let mean = |sizes: &Array, axis: usize| {
        let sums = sizes.reduce(Op::Add, &[axis], DType::Float64)?;
        nonzero(&sums.div(sizes.dim(last))?).insert_axes(axis, 1)
    };
    let rows = mean(&sizes, last)?;
    let columns = mean(&sizes.div(&rows)?, last - 1)?;
    Ok([rows, columns])
}

/// Cofactors are linear along a change of rank one. So those of a singular matrix are the mean of
/// those of two neighbours, which have inverses unless all the cofactors are 0.
fn cofactors(matrices: &Array) -> Result<Array> {
    let last = matrices.rank() - 1;
    let wave = Array::iota(matrices.dim(last), DType::Float64).add(1).unary(Op::Sin)?;
    // The change follows the scale of each row and column, lest it drown the small ones.
    let [rows, columns] = scales(matrices)?;
    let step = rows.mul(wave.in_a_column()).mul(columns.mul(wave));
    let step = select(matrices.slogdet()?[0].per_matrix(), 0, step)?;
    let neighbours = [matrices.add(&step)?, matrices.sub(&step)?];
    let parts = [neighbours[0].slogdet()?, neighbours[1].slogdet()?];
    let larger = parts[0][1].max(&parts[1][1]).max(f64::MIN)?;
    let share = |k: usize| {
        let (sign, logarithm) = (&parts[k][0], &parts[k][1]);
        let regular = select(sign.per_matrix(), &neighbours[k], matrices.identity_like())?;
        scaled_inverse(&regular, &logarithm.sub(&larger).unary(Op::Exp).mul(sign).mul(0.5)?)
    };
    // The determinant may be out of range where the cofactors are not, but its root is not.
    let root = root_of_exp(larger.per_matrix())?;
    let cofactors = share(0).add(share(1)).mul(&root).mul(root)?;
    let rule = |call: &Pullback| call.each(&|_, g| change_of_cofactors(&call.inputs[0], g));
    first_of(with_vjp(vec![cofactors], from_ref(matrices), rule))
}

/// It stays finite, so that its product with 0 is 0.
fn root_of_exp(logarithms: Result<Array>) -> Result<Array> {
    logarithms.mul(0.5).unary(Op::Exp).min(f64::MAX)
}

/// The Hessian of the determinant times `change`. It is that of a matrix whose rows, columns and
/// singular values are brought near 1, with half of the scale on each side, since it is symmetric.
#[cfg_attr(not(debug_assertions), track_caller)]
fn change_of_cofactors(matrices: &Array, change: &Array) -> Result<Array> {
    let ([rows, columns], last) = (scales(matrices)?, matrices.rank() - 1);
    // What is not finite would make the SVD raise, and shows in the scales anyway.
    let balanced = matrices.div(&rows).div(&columns)?;
    let balanced = select(balanced.unary(Op::Isfinite), &balanced, 0)?;
    let factors = balanced.decompose(Decomposition::Svd { is_full: false })?;
    let s = factors[0].stop_gradient()?;
    let largest = nonzero(&s.slice(last - 1, 0, matrices.dim(last).min(1))?)?;
    let sum = |terms: Result<Array>| terms.reduce(Op::Add, &[last - 1], DType::Float64);
    let typical = sum(s.max(largest.mul(f64::EPSILON)).unary(Op::Log)).div(matrices.dim(last));
    let typical = typical.unary(Op::Exp).per_matrix()?;
    let logarithms = rows.mul(&typical).unary(Op::Log).add(columns.unary(Op::Log))?;
    let half_scale = root_of_exp(sum(logarithms.diagonal(0)).per_matrix().sub(logarithms.mul(2)))?;
    let change = change.mul(&half_scale)?;

    let is_regular = s.gt(largest.mul(NEARLY_SINGULAR));
    let is_regular = is_regular.reduce(Op::LogicalAnd, &[last - 1], DType::Bool).per_matrix()?;
    let regular = select(&is_regular, balanced.div(&typical), matrices.identity_like())?;
    let values = factors[0].in_a_row().div(typical)?;
    let singular = by_singular_values(&factors[1], &values, &factors[2], &change);
    select(is_regular, by_inverse(&regular, &change), singular).mul(half_scale)
}

/// With `w` for the transposed inverse, the cofactors `det w` change by `det (sum(w x) w - w xᵀ w)`.
/// Unlike the form below, this has derivatives where singular values are equal.
fn by_inverse(matrices: &Array, change: &Array) -> Result<Array> {
    let last = matrices.rank() - 1;
    let w = scaled_inverse(
        matrices,
        &Array::full(&matrices.shape()[..last - 1], 1.into(), DType::Float64)?,
    )?;
    let trace = w.mul(change).reduce(Op::Add, &[last - 1, last], w.dtype()).per_matrix();
    trace.mul(&w).sub(w.matmul(change.transposed()).matmul(&w)).mul(matrices.det().per_matrix())
}

/// This form holds at any rank. `s` is a row.
///
/// In the bases of the singular vectors the matrix is `diag(s)`. Its cofactor `[i, j]` changes by
/// `-x[j, i] p[i, j]`, and `[i, i]` by the sum of `x[j, j] p[i, j]` over `j != i`, where `x` is the
/// change and `p[i, j]` the product of the values other than `s[i]` and `s[j]`.
fn by_singular_values(u: &Array, s: &Array, vh: &Array, change: &Array) -> Result<Array> {
    let identity = s.identity_like()?;
    let rows = select(&identity, 1, s)?.around(s.rank() - 1)?;
    let products = products_of_others(&rows).reshape(u.shape())?;
    let x = u.adjoint().matmul(change).matmul(vh.adjoint())?;
    let diagonal = products.off_diagonal().matmul(x.diagonal(0)?.in_a_column());
    let inner = select(identity, diagonal, x.transposed().mul(products).unary(Op::Negative));
    u.conjugate().matmul(inner).matmul(vh.conjugate()).mul(u.matmul(vh)?.det().per_matrix())
}

impl Array {
    pub fn det(&self) -> Result<Self> {
        first_of(self.determinants(false))
    }

    /// The signs of the determinants, and the logarithms of their magnitudes.
    pub fn slogdet(&self) -> Result<Vec<Self>> {
        self.determinants(true)
    }

    fn determinants(&self, is_logarithmic: bool) -> Result<Vec<Self>> {
        let [packed, permutation] = self.lu()?;
        apply(&Determinant { is_logarithmic }, &[self, &packed, &permutation])
    }
}
