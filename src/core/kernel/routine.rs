//! Kernels that are algorithms in their own right, and cannot be written as a lambda.

use super::{Factorisation, MemoryView, Spacing, Triangle};
use crate::error;
use crate::error::{Error, Result};
use crate::scalar::Op;
use std::rc::Rc;

/// Fills its outputs from its inputs, all of which are contiguous.
pub type HostFunction = dyn for<'i, 'o> Fn(
    &[MemoryView<'i, &'i [u8]>],
    &mut [MemoryView<'o, &'o mut [u8]>],
) -> Result<()>;

#[derive(Clone)]
pub enum Routine {
    /// The `[rank, count]` int64 coordinates of a mask's true elements, in C order.
    Nonzero,
    /// Inputs: a mask, at least one value, and an array of the mask's size. The output is that
    /// array with the values, cycled, at the true elements.
    Place,
    /// A stable sort along the last axis, in the order of `Op::SortsBefore`.
    Sort,
    /// The int64 positions along the last axis from which `Sort` takes its elements.
    Argsort,
    /// Inputs: `[..., length]` elements, and `[..., count]` int32 ranks that are not negative. The
    /// output has what `Sort` puts at those ranks, or last for a rank beyond the end.
    OrderStatistics,
    /// Inputs: a sorted vector that has elements, and values of its dtype. The output is the
    /// int64 number of elements that sort before each value, or also tie with it.
    SearchSorted {
        after_ties: bool,
    },
    /// The running results of an associative operation along the middle axis of
    /// `[outer, length, inner]` elements.
    Scan(Op),
    /// The int64 positions, along the middle axis of `[outer, length, inner]` elements, of the
    /// first `Maximum` or `Minimum`, or of the first NaN. The elements are bool, uint8, int32,
    /// int64, float32 or float64.
    ArgExtremum(Op),
    /// Inputs: `[..., m, k]` and `[..., k, n]` matrices with the same leading axes. They and the
    /// output have one dtype, of at least 32 bits.
    Matmul,
    /// A `Matmul` with the same shaders for all `m`, `k` and `n` up to these.
    MatmulUpTo([usize; 3]),
    /// Inputs: a kernel `[..., outputs, channels, taps...]` and a signal
    /// `[..., channels, items, samples...]`, neither empty, with one spacing for each of their last
    /// axes and dtypes as for `Matmul`. The output, `[..., outputs, items, windows...]`, has the sums
    /// of their products over channels and taps. Where both are plain vectors, the windows may stick
    /// out evenly at both ends, or one further at the start, and those terms are left out.
    Correlate(Vec<Spacing>),
    /// The unscaled Fourier transform of the middle axis of a complex `[outer, length, inner]`.
    /// On the CPU, with an even length and an `inner` of 1, the signal may be real, and its spectrum then
    /// has `length / 2 + 1` terms.
    Fft {
        inverse: bool,
    },
    Factor(Factorisation),
    /// LU with partial pivoting of float64 or complex128 `[..., m, n]`, which may be singular. The
    /// first output has that shape, with `u` on and above the diagonal and `l`, whose diagonal is
    /// ones, below it. The second is the int32 permutation `[..., m]`: `a[permutation] = l u`.
    Lu,
    /// From the outputs of `Lu` for square matrices, their determinants or, with two outputs, the
    /// signs of those and the float64 logarithms of their magnitudes.
    Determinant,
    /// `x` with `t x = b`, where `t` is a triangle of the first input, `[..., n, n]`, and `b` is the
    /// second, `[..., n, r]` or `[..., n]`. A third, a permutation as `Lu` gives it, makes that
    /// `b[permutation]`. All have the same leading axes, with dtypes as for `Lu`. A zero on the
    /// diagonal is an error.
    TriangularSolve(Triangle),
    /// Runs on the CPU whatever the device.
    Host(Rc<HostFunction>),
}

impl Routine {
    /// Whether the inputs may be strided. If not, they are made contiguous beforehand.
    pub fn takes_strides(&self) -> bool {
        matches!(self, Self::Matmul | Self::MatmulUpTo(_))
    }

    /// The error for an `n` by `n` matrix that the routine refuses, if it has a shader and may do so.
    pub fn refusal(&self, n: usize) -> Option<Error> {
        Some(match self {
            Self::TriangularSolve(triangle) if !triangle.has_unit_diagonal => {
                error!(LinAlg, "singular matrix of shape ({n}, {n})")
            }
            Self::Factor(Factorisation::Cholesky) => {
                error!(LinAlg, "a matrix of shape ({n}, {n}) is not positive definite")
            }
            Self::Factor(Factorisation::Eigh | Factorisation::Eigvalsh) if n > 2 => {
                error!(LinAlg, "the eigenvalues of a matrix with NaN or inf in it do not converge")
            }
            _ => return None,
        })
    }
}
