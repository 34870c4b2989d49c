//! The cotangents of the routines.

use super::backward::Call;
use super::derivatives::{divisor, nonzero};
use super::transposes::{summed_at, unsorted, zeros_like};
use crate::array::{Array, Primitive, Spec, apply, routine, select};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::Mark;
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
        (Routine::Factor(Factorisation::Det), ..) => cofactors(x, y)?.mul(as_matrices(g)?),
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
        (Routine::Factor(Factorisation::Svd), _, "linalg.norm") => {
            let (left, right) = (&call.outputs[1], &call.outputs[2]);
            let (columns, g_columns) = (transposed(right)?, transposed(&given(2)?)?);
            let own = left.unary(Op::Conj)?;
            let turned = singular_vectors(y, left, &given(1)?)?.add(own.mul(as_row(g)?)?)?;
            let other = transposed(&singular_vectors(y, &columns, &g_columns)?)?;
            turned.matmul(&right.unary(Op::Conj)?)?.add(own.matmul(&other)?)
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

fn as_matrices(numbers: &Array) -> Result<Array> {
    numbers.insert_axes(numbers.rank(), 2)
}

/// The transposed inverse of each matrix, times its factor. It eliminates in the order of `det`,
/// so that the rounding error of a tiny pivot cancels.
fn scaled_inverse(matrices: &Array, factors: &Array) -> Result<Array> {
    let scaled = identity_like(matrices)?.mul(as_matrices(factors)?)?;
    transposed(&like(Routine::Factor(Factorisation::Solve), &[matrices, &scaled], matrices)?)
}

/// Cofactors are linear along a change of rank one. So those of a singular matrix are the mean of
/// those of two neighbours, which have inverses unless all the cofactors are 0.
fn cofactors(matrices: &Array, determinants: &Array) -> Result<Array> {
    let rank = matrices.rank();
    let length = matrices.dim(rank - 1);
    let wave = Array::iota(length, DType::Float64)?.add(1)?.unary(Op::Sin)?;
    let sizes = matrices.marked(Mark::StopGradient, &[])?.unary(Op::Abs)?;
    // The change follows the scale of each row and column, lest it drown the small ones.
    let scale = |sizes: &Array, axis: usize| {
        nonzero(&sizes.reduce(Op::Add, &[axis], DType::Float64)?.div(length)?)?.insert_axes(axis, 1)
    };
    let rows = scale(&sizes, rank - 1)?;
    let columns = scale(&sizes.div(&rows)?, rank - 2)?;
    let step = rows.mul(wave.insert_axes(1, 1)?)?.mul(columns.mul(wave)?)?;
    let step = select(&as_matrices(determinants)?, 0, step)?;
    let half = |neighbours: Array| {
        let own = like(Routine::Factor(Factorisation::Det), &[&neighbours], determinants)?;
        let regular = select(&as_matrices(&own)?, neighbours, identity_like(matrices)?)?;
        scaled_inverse(&regular, &own.mul(0.5)?)
    };
    half(matrices.add(&step)?)?.add(half(matrices.sub(&step)?)?)
}

/// What one side's singular vectors give the matrix, short of the product with the other side's.
fn singular_vectors(values: &Array, vectors: &Array, g: &Array) -> Result<Array> {
    let (own, others) = (as_row(values)?, values.insert_axes(values.rank(), 1)?);
    let overlaps = transposed(vectors)?.matmul(g)?;
    let skew = overlaps.sub(transposed(&overlaps)?.unary(Op::Conj)?)?;
    let gaps = own.sub(others.mul(others.div(&own)?)?)?;
    let gaps = select(&identity_like(vectors)?, own.mul(4)?, gaps)?;
    let within = skew.div(gaps)?.sub(overlaps.div(&own)?)?;
    vectors.unary(Op::Conj)?.matmul(&within)?.add(g.div(own)?)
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
    let overlaps = rows.matmul(g_vectors)?;
    let middle = select(&identity, as_row(g_values)?, overlaps.div(divisor(&overlaps, &gaps)?)?)?;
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
