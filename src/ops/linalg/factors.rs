//! Functions that give the factors of matrices.

use super::{Stack, result_dtype};
use crate::array::primitives::{Decomposition, QrFactors};
use crate::array::{Array, Chained, select};
use crate::choices;
use crate::dtype::DType;
use crate::error::Result;
use crate::value::OneOrMany;

choices!(Triangle { Lower = "L", Upper = "U", SmallLower = "l", SmallUpper = "u" });
choices!(SchurOutput { Real = "real", Complex = "complex", R = "r", C = "c" });
choices!(QrMode { Reduced = "reduced", Complete = "complete", R = "r", Raw = "raw" });

/// The Hermitian matrices that one triangle and the diagonal's real part stand for.
pub(super) fn hermitian_from(a: &Array, triangle: Triangle) -> Result<Array> {
    let column = Array::iota(Stack::square(a)?.rows, DType::Int32)?;
    let row = column.insert_axes(1, 1)?;
    let is_given = match triangle {
        Triangle::Lower | Triangle::SmallLower => row.ge(&column),
        Triangle::Upper | Triangle::SmallUpper => row.le(&column),
    };
    let full = select(is_given, a, a.adjoint())?;
    if a.dtype().is_complex() { select(row.eq(&column), a.real(), full) } else { Ok(full) }
}

/// `linalg.eigvalsh(a, UPLO="L")`
///
/// The ascending eigenvalues of Hermitian matrices, of which only the named triangle is read.
pub fn eigvalsh(a: &Array, triangle: Triangle) -> Result<Array> {
    Ok(Stack::of(&hermitian_from(a, triangle)?)?.decompose(Decomposition::Eigvalsh)?.remove(0))
}

/// `linalg.eigh(a, UPLO="L") -> (eigenvalues, eigenvectors)`
///
/// The ascending eigenvalues of Hermitian matrices, and the eigenvectors as columns. A vector's
/// sign or phase may differ from NumPy's.
pub fn eigh(a: &Array, triangle: Triangle) -> Result<[Array; 2]> {
    two_factors(&hermitian_from(a, triangle)?, Decomposition::Eigh)
}

#[inline(never)]
fn two_factors(a: &Array, kind: Decomposition) -> Result<[Array; 2]> {
    let factors = Stack::square(a)?.decompose(kind)?;
    Ok([factors[0].clone(), factors[1].clone()])
}

/// `linalg.eigvals(a)`
///
/// The eigenvalues of square matrices, unsorted and always complex. Those of a real matrix have an
/// imaginary part of exactly 0, or come in exactly conjugate pairs.
pub fn eigvals(a: &Array) -> Result<Array> {
    Ok(Stack::square(a)?.decompose(Decomposition::Eigvals)?.remove(0))
}

/// `linalg.eig(a) -> (eigenvalues, eigenvectors)`
///
/// What `eigvals` gives, and the right eigenvectors as columns, always complex. Each has length 1,
/// and its largest element is real.
pub fn eig(a: &Array) -> Result<[Array; 2]> {
    two_factors(a, Decomposition::Eig)
}

/// `linalg.schur(a, output="real")`
///
/// SciPy's `[t, z]`, with `a = z t zᴴ`, `z` unitary and `t` upper triangular. The real form of a real
/// matrix has a 2 by 2 block on its diagonal for each conjugate pair of eigenvalues. It has no gradient.
pub fn schur(a: &Array, output: SchurOutput) -> Result<[Array; 2]> {
    let least = match output {
        SchurOutput::Real | SchurOutput::R => DType::Float32,
        SchurOutput::Complex | SchurOutput::C => DType::Complex64,
    };
    two_factors(&a.cast(result_dtype(a)?.promote(least))?, Decomposition::Schur)
}

/// `linalg.cholesky(a, *, upper=false)`
///
/// The triangular factor of positive definite matrices, of which only that triangle is read.
pub fn cholesky(a: &Array, upper: bool) -> Result<Array> {
    let stack = Stack::square(a)?;
    if upper {
        return cholesky(&a.transposed()?, false).transposed().copy();
    }
    Ok(stack.decompose(Decomposition::Cholesky)?.remove(0))
}

/// `linalg.qr(a, mode="reduced") -> (Q, R)`
///
/// `[q, r]`, with orthonormal columns in `q` and `r` upper triangular. Mode `"r"` gives `r` alone,
/// and `"raw"` the reflections `[h, tau]`.
pub fn qr(a: &Array, mode: QrMode) -> Result<OneOrMany> {
    let mut factors = Stack::of(a)?.decompose(match mode {
        QrMode::Reduced => Decomposition::Qr(QrFactors::Reduced),
        QrMode::Complete => Decomposition::Qr(QrFactors::Complete),
        QrMode::R => Decomposition::Qr(QrFactors::OnlyR),
        QrMode::Raw => Decomposition::QrRaw,
    })?;
    if mode == QrMode::R {
        factors.remove(0);
    }
    Ok(OneOrMany(factors))
}

/// `linalg.svd(a, full_matrices=true, compute_uv=true, hermitian=false) -> (U, S, Vh)`
///
/// `[u, s, vh]` with `a = u diag(s) vh` and `s` descending, or `s` alone. With `hermitian`, only
/// the lower triangle is read. A vector's sign or phase may differ from NumPy's.
pub fn svd(a: &Array, full_matrices: bool, compute_uv: bool, hermitian: bool) -> Result<OneOrMany> {
    let matrices = if hermitian { hermitian_from(a, Triangle::Lower)? } else { a.clone() };
    let a = Stack::of(&matrices)?;
    if !compute_uv {
        return a.decompose(Decomposition::Svdvals).map(OneOrMany);
    }
    let mut factors = a.decompose(Decomposition::Svd { is_full: full_matrices })?;
    factors.swap(0, 1);
    Ok(OneOrMany(factors))
}

/// `linalg.svdvals(x)`
///
/// The singular values, descending.
pub fn svdvals(x: &Array) -> Result<Array> {
    Ok(svd(x, false, false, false)?.0.remove(0))
}
