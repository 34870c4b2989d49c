//! `linalg`. Each function takes stacks of matrices in its last two axes, and factorises them in
//! double precision, as NumPy does.

pub mod factors;
pub mod least_squares;
pub mod norms;
pub mod square;

use crate::array::{Array, Primitive, Spec, apply};
use crate::dtype::{DType, Kind};
use crate::ensure;
use crate::error::Result;
use crate::kernel::{Factorisation, Routine};
use crate::layout::{Dim, Tuple};
use crate::scalar::Op;

/// An array of matrices.
struct Stack<'a> {
    array: &'a Array,
    batch: &'a [Dim],
    rows: Dim,
    columns: Dim,
}

impl<'a> Stack<'a> {
    fn of(array: &'a Array) -> Result<Self> {
        let shape = array.shape();
        ensure!(shape.len() >= 2, LinAlg, "shape {} has fewer than two axes", Tuple(shape));
        let (batch, matrix) = shape.split_at(shape.len() - 2);
        Ok(Self { array, batch, rows: matrix[0], columns: matrix[1] })
    }

    fn square(array: &'a Array) -> Result<Self> {
        let (stack, shape) = (Self::of(array)?, Tuple(array.shape()));
        ensure!(stack.rows == stack.columns, LinAlg, "matrices of shape {shape} are not square");
        Ok(stack)
    }

    /// Runs a factorisation of this stack alone. The results have its precision.
    fn factor(&self, kind: Factorisation, outputs: &[Part]) -> Result<Vec<Array>> {
        factor(kind, &[self.array], self.batch, outputs, result_dtype(self.array)?)
    }
}

/// The shape of an output for one matrix.
enum Part<'a> {
    /// With the kind of number that the matrix has.
    Like(&'a [Dim]),
    Real(&'a [Dim]),
}

fn result_dtype(a: &Array) -> Result<DType> {
    ensure!(a.dtype() != DType::Float16, Type, "float16 is unsupported in linalg");
    Ok(match a.dtype().kind() {
        Kind::Float | Kind::Complex => a.dtype(),
        _ => DType::Float64,
    })
}

/// Runs a factorisation in double precision, and rounds the results to the precision of `dtype`.
fn factor(
    kind: Factorisation,
    inputs: &[&Array],
    batch: &[Dim],
    outputs: &[Part],
    dtype: DType,
) -> Result<Vec<Array>> {
    let double = dtype.promote(DType::Float64);
    let (mut widened, mut specs) = (Vec::new(), Vec::new());
    for input in inputs {
        widened.push(input.cast(double)?);
    }
    for output in outputs {
        let (shape, dtype) = match *output {
            Part::Like(shape) => (shape, double),
            Part::Real(shape) => (shape, DType::Float64),
        };
        specs.push(Spec { shape: [batch, shape].concat(), dtype });
    }
    let inputs: Vec<_> = widened.iter().collect();
    let mut results = apply(Primitive::Routine(Routine::Factor(kind)), &inputs, specs)?;
    for result in &mut results {
        *result = result.cast(if result.dtype() == double { dtype } else { dtype.real() })?;
    }
    Ok(results)
}

fn transposed(a: &Array) -> Result<Array> {
    a.swap_axes(a.rank() - 2, a.rank() - 1)
}

/// The conjugate transpose.
fn adjoint(a: &Array) -> Result<Array> {
    let view = transposed(a)?;
    if a.dtype().is_complex() { view.unary(Op::Conj) } else { Ok(view) }
}
