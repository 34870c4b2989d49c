//! Dense factorisations in double precision. One body of code serves real and complex matrices,
//! which differ only in the loops of `lines`.
//!
//! No crate fits. faer would add 137 kB to the download. nalgebra 0.35 aborts when it cannot
//! allocate, is compiled once for each element type, and has an SVD that errs by up to 13% of the
//! norm on matrices of ones and by 0.1% on graded ones.

mod balancing;
mod banded;
mod bidiagonal;
mod blocks;
mod cholesky;
mod hessenberg;
mod householder;
mod iteration;
mod lines;
mod lu;
mod matrix;
mod root;
mod rotations;
mod schur;
mod spectral;
#[cfg(test)]
mod tests;
mod triangular;

pub use banded::banded_solve;
pub use lu::{determinants, log_determinants, lu};
pub use root::triangular_sqrt;
pub use triangular::triangular_solve;

use super::{Input, Output};
use crate::error::Result;
use crate::kernel::Factorisation;
use matrix::Matrix;

/// One matrix of a stack, by rows.
#[derive(Clone, Copy)]
struct InputMatrix<'a> {
    values: &'a [f64],
    rows: usize,
    columns: usize,
    /// The floats in each element: 1, or 2 for complex numbers.
    parts: usize,
}

impl<'a> InputMatrix<'a> {
    fn new(input: &Input<'a>, index: usize) -> Self {
        let (shape, parts) = (&input.layout.shape, input.dtype.width() / size_of::<f64>());
        let (rows, columns) = (shape[shape.len() - 2], shape[shape.len() - 1]);
        let size = rows * columns * parts;
        Self { values: &input.elements()[index * size..][..size], rows, columns, parts }
    }

    /// A copy whose lines are the columns, or else the rows.
    #[inline(never)]
    fn load(self, by_columns: bool) -> Result<Matrix> {
        let Self { rows, columns, .. } = self;
        let (count, length) = if by_columns { (columns, rows) } else { (rows, columns) };
        let mut matrix = Matrix::zeros(count, length, self.parts)?;
        matrix.load(self.values, by_columns);
        Ok(matrix)
    }
}

/// The number of matrices in a stack.
#[inline(never)]
fn stack_count(matrices: &Input) -> usize {
    let shape = &matrices.layout.shape;
    shape[..shape.len() - 2].iter().product()
}

pub fn factor(kind: Factorisation, inputs: &[Input], outputs: &mut [Output]) -> Result<()> {
    let count = stack_count(&inputs[0]);
    for index in 0..count {
        let mut targets: [&mut [f64]; 3] = Default::default();
        for (target, output) in targets.iter_mut().zip(&mut *outputs) {
            let all = output.elements_mut();
            let size = all.len() / count;
            *target = &mut all[index * size..][..size];
        }
        let (a, [first, second, third]) = (InputMatrix::new(&inputs[0], index), targets);
        match kind {
            Factorisation::Eigvalsh | Factorisation::Eigh => spectral::eigh(a, first, second)?,
            Factorisation::Eigvals | Factorisation::Eig => schur::eig(a, first, second)?,
            Factorisation::Schur => schur::schur(a, first, second)?,
            Factorisation::Cholesky => cholesky::cholesky(a, first)?,
            Factorisation::Qr => householder::qr(a, first, second)?,
            Factorisation::QrRaw => householder::raw_qr(a, first, second)?,
            Factorisation::Svdvals | Factorisation::Svd => spectral::svd(a, first, second, third)?,
        }
    }
    Ok(())
}
