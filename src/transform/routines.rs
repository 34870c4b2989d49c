//! The cotangents of the routines.

use super::backward::Call;
use super::transposes::{summed_at, unsorted, zeros_like};
use crate::array::{Array, Primitive, Spec, apply, routine, select};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::kernel::{Factorisation, IndexMode, PadMode, Routine};
use crate::ops::creation::eye;
use crate::scalar::Op;
use crate::{dims, fail};

pub fn cotangent(own: &Routine, call: &Call, k: usize) -> Result<Array> {
    let (inputs, x, y) = (call.inputs, &call.inputs[k], &call.outputs[0]);
    let given = |output: usize| {
        call.cotangents[output].clone().map_or_else(|| zeros_like(&call.outputs[output]), Ok)
    };
    let g = &given(0)?;
    // Two factorisations have a rule only as steps of the functions that promise a gradient.
    match (own, k, call.node.function) {
        (Routine::Matmul, 0, _) => g.matmul(&transposed(&inputs[1])?),
        (Routine::Matmul, ..) => transposed(&inputs[0])?.matmul(g),
        // The matrix of a Fourier transform is symmetric.
        (Routine::Fft { .. }, ..) => like(own.clone(), &[g], g),
        (Routine::Scan(Op::Add), ..) => like(own.clone(), &[&g.reversed(1)?], g)?.reversed(1),
        (Routine::Scan(Op::Multiply), ..) => running_product(x, g),
        (Routine::Sort, ..) => {
            unsorted(x, &routine(Routine::Argsort, &[x], x.shape(), DType::Int64)?, g)
        }
        (Routine::Convolve, ..) => convolved(inputs, k, g),
        (Routine::Place, 2, _) => select(&inputs[0], 0, g),
        (Routine::Place, ..) => {
            let (numbers, unused) =
                (Array::iota(x.size(), DType::Int32)?, Array::zeros(y.shape(), DType::Int32)?);
            let numbers = like(Routine::Place, &[&inputs[0], &numbers, &unused], &unused)?;
            summed_at(
                zeros_like(&x.ravel()?)?,
                &[numbers],
                IndexMode::Checked,
                &select(&inputs[0], g, 0)?,
            )?
            .reshape(x.shape())
        }
        (Routine::Factor(Factorisation::Solve), ..) => {
            let solution = like(own.clone(), &[&transposed(&inputs[0])?, g], g)?;
            if k == 1 {
                Ok(solution)
            } else {
                solution.matmul(&transposed(y)?)?.unary(Op::Negative)
            }
        }
        (Routine::Factor(Factorisation::Det), ..) => scaled_inverse(x, &g.mul(y)?),
        (Routine::Factor(Factorisation::Slogdet), ..) if x.dtype().is_complex() => {
            scaled_inverse(x, &g.mul(y)?.imag()?.mul(Scalar::Complex(0.0, 1.0))?.add(given(1)?)?)
        }
        (Routine::Factor(Factorisation::Slogdet), ..) => scaled_inverse(x, &given(1)?),
        (Routine::Factor(Factorisation::Eigvalsh), ..) => {
            let vectors =
                factor(Factorisation::Eigh, x, vec![y.spec().clone(), x.spec().clone()])?.remove(1);
            vectors.unary(Op::Conj)?.mul(as_row(g)?)?.matmul(&transposed(&vectors)?)
        }
        (Routine::Factor(Factorisation::Eigh), _, "linalg.eigvalsh") => {
            eigenvectors(y, &call.outputs[1], g, &given(1)?)
        }
        (Routine::Factor(Factorisation::Svdvals), _, "linalg.norm") => {
            let (rank, count) = (x.rank(), y.dim(y.rank() - 1));
            let side = |axis| Spec { shape: x.shape_with(axis, count), dtype: x.dtype() };
            let parts = factor(
                Factorisation::Svd,
                x,
                vec![y.spec().clone(), side(rank - 1), side(rank - 2)],
            )?;
            parts[1].mul(as_row(g)?)?.matmul(&parts[2])?.unary(Op::Conj)
        }
        (.., function) => {
            fail!(Type, "{function} has no gradient; pass its operands through stop_gradient")
        }
    }
}

/// Runs a routine whose result has the spec of `model`.
fn like(own: Routine, inputs: &[&Array], model: &Array) -> Result<Array> {
    routine(own, inputs, model.shape(), model.dtype())
}

fn factor(kind: Factorisation, matrices: &Array, outputs: Vec<Spec>) -> Result<Vec<Array>> {
    apply(Primitive::Routine(Routine::Factor(kind)), &[matrices], outputs)
}

fn transposed(matrices: &Array) -> Result<Array> {
    matrices.swap_axes(matrices.rank() - 2, matrices.rank() - 1)
}

fn as_row(vectors: &Array) -> Result<Array> {
    vectors.insert_axes(vectors.rank() - 1, 1)
}

fn identity_like(matrices: &Array) -> Result<Array> {
    eye(matrices.dim(matrices.rank() - 1), None, 0, Some(matrices.dtype()))
}

/// The transposed inverse of each matrix, times its factor.
fn scaled_inverse(matrices: &Array, factors: &Array) -> Result<Array> {
    let scaled = identity_like(matrices)?.mul(factors.insert_axes(factors.rank(), 2)?)?;
    like(Routine::Factor(Factorisation::Solve), &[&transposed(matrices)?, &scaled], matrices)
}

/// Perturbation theory: a vector turns towards each other one, inversely to their values' gap.
fn eigenvectors(
    values: &Array,
    vectors: &Array,
    g_values: &Array,
    g_vectors: &Array,
) -> Result<Array> {
    let (identity, rows) = (identity_like(vectors)?, transposed(vectors)?);
    let gaps = as_row(values)?.sub(values.insert_axes(values.rank(), 1)?)?.add(&identity)?;
    let middle = select(&identity, as_row(g_values)?, rows.matmul(g_vectors)?.div(gaps)?)?;
    vectors.unary(Op::Conj)?.matmul(&middle)?.matmul(&rows)
}

/// Moves the middle axis of three by `distance`, and fills the gap.
fn shifted(x: &Array, distance: i64, fill: i64) -> Result<Array> {
    let (none, fill) = (dims![0, 0], Array::scalar(fill.into(), x.dtype())?);
    let padded = x.pad(
        &[none, dims![distance.max(0), (-distance).max(0)], none],
        PadMode::Constant,
        Some(&fill),
    )?;
    padded.slice(1, (-distance).max(0), x.dim(1))
}

/// Along the middle axis of three, the product of the elements before each.
pub fn products_before(x: &Array) -> Result<Array> {
    like(Routine::Scan(Op::Multiply), &[&shifted(x, 1, 1)?], x)
}

/// Solves `s[i] = g[i] + x[i + 1] * s[i + 1]` by doubling, since dividing by `x` fails at zeros.
fn running_product(x: &Array, g: &Array) -> Result<Array> {
    let (mut sums, mut factors, mut reach) = (g.clone(), shifted(x, -1, 0)?, 1);
    while reach < x.dim(1).known()? {
        sums = sums.add(factors.mul(shifted(&sums, -reach, 0)?)?)?;
        factors = factors.mul(shifted(&factors, -reach, 0)?)?;
        reach *= 2;
    }
    sums.mul(products_before(x)?)
}

/// The inputs are a signal and reversed taps.
fn convolved(inputs: &[Array], k: usize, g: &Array) -> Result<Array> {
    let [signal, taps, length] = [&inputs[0], &inputs[1], g].map(|vector| vector.dim(0));
    let start = (signal + taps - 1 - length).div_floor(2);
    let full = g.pad(&[[start, signal + taps - 1 - length - start]], PadMode::Constant, None)?;
    match k {
        0 => full.convolve(&inputs[1], signal),
        _ => full.convolve(&inputs[0].reversed(0)?, taps)?.reversed(0),
    }
}
