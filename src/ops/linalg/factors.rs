//! Functions that give the factors of matrices.

use super::Part::{Like, Real};
use super::{Stack, adjoint, transposed};
use crate::array::{Array, select};
use crate::choices;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::Factorisation;
use crate::value::OneOrMany;

choices!(Triangle { Lower = "L", Upper = "U", SmallLower = "l", SmallUpper = "u" });
choices!(QrMode { Reduced = "reduced", Complete = "complete", R = "r", Raw = "raw" });

/// The Hermitian matrices that one triangle and the diagonal's real part stand for.
fn hermitian_from(a: &Array, triangle: Triangle) -> Result<Array> {
    let column = Array::iota(Stack::square(a)?.rows, DType::Int32)?;
    let row = column.insert_axes(1, 1)?;
    let is_given = match triangle {
        Triangle::Lower | Triangle::SmallLower => row.ge(&column),
        Triangle::Upper | Triangle::SmallUpper => row.le(&column),
    };
    let full = select(&is_given?, a, adjoint(a)?)?;
    if a.dtype().is_complex() { select(&row.eq(&column)?, a.real()?, full) } else { Ok(full) }
}

/// `linalg.eigvalsh(a, UPLO="L")`
///
/// The ascending eigenvalues of Hermitian matrices, of which only the named triangle is read.
pub fn eigvalsh(a: &Array, triangle: Triangle) -> Result<Array> {
    let full = hermitian_from(a, triangle)?;
    let a = Stack::of(&full)?;
    Ok(a.factor(Factorisation::Eigvalsh, &[Real(&[a.rows])])?.remove(0))
}

/// `linalg.eigh(a, UPLO="L")`
///
/// The ascending eigenvalues of Hermitian matrices, and the eigenvectors as columns. A vector's
/// sign or phase may differ from NumPy's.
pub fn eigh(a: &Array, triangle: Triangle) -> Result<[Array; 2]> {
    let full = hermitian_from(a, triangle)?;
    let a = Stack::of(&full)?;
    let factors = a.factor(Factorisation::Eigh, &[Real(&[a.rows]), Like(&[a.rows; 2])])?;
    Ok([factors[0].clone(), factors[1].clone()])
}

/// `linalg.cholesky(a, *, upper=false)`
///
/// The triangular factor of positive definite matrices, of which only that triangle is read.
pub fn cholesky(a: &Array, upper: bool) -> Result<Array> {
    let stack = Stack::square(a)?;
    if upper {
        return transposed(&cholesky(&transposed(a)?, false)?)?.copy();
    }
    Ok(stack.factor(Factorisation::Cholesky, &[Like(&[stack.rows; 2])])?.remove(0))
}

/// `linalg.qr(a, mode="reduced")`
///
/// `[q, r]`, with orthonormal columns in `q` and `r` upper triangular. Mode `"r"` gives `r` alone,
/// and `"raw"` the reflections `[h, tau]`.
pub fn qr(a: &Array, mode: QrMode) -> Result<OneOrMany> {
    let a @ Stack { rows, columns, .. } = Stack::of(a)?;
    let inner = if mode == QrMode::Complete { rows } else { rows.min(columns) };
    let vectors = if mode == QrMode::R { 0.into() } else { inner };
    let mut factors = match mode {
        QrMode::Raw => a.factor(Factorisation::QrRaw, &[Like(&[columns, rows]), Like(&[inner])]),
        _ => a.factor(Factorisation::Qr, &[Like(&[rows, vectors]), Like(&[inner, columns])]),
    }?;
    if mode == QrMode::R {
        factors.remove(0);
    }
    Ok(OneOrMany(factors))
}

/// `linalg.svd(a, full_matrices=true, compute_uv=true, hermitian=false)`
///
/// `[u, s, vh]` with `a = u diag(s) vh` and `s` descending, or `s` alone. With `hermitian`, only
/// the lower triangle is read. A vector's sign or phase may differ from NumPy's.
pub fn svd(a: &Array, full_matrices: bool, compute_uv: bool, hermitian: bool) -> Result<OneOrMany> {
    let matrices = if hermitian { hermitian_from(a, Triangle::Lower)? } else { a.clone() };
    let a @ Stack { rows, columns, .. } = Stack::of(&matrices)?;
    let count = rows.min(columns);
    let (left, right) = if full_matrices { (rows, columns) } else { (count, count) };
    let parts = [Real(&[count]), Like(&[rows, left]), Like(&[right, columns])];
    if !compute_uv {
        return a.factor(Factorisation::Svdvals, &parts[..1]).map(OneOrMany);
    }
    let mut factors = a.factor(Factorisation::Svd, &parts)?;
    factors.swap(0, 1);
    Ok(OneOrMany(factors))
}

/// `linalg.svdvals(x)`
///
/// The singular values, descending.
pub fn svdvals(x: &Array) -> Result<Array> {
    Ok(svd(x, false, false, false)?.0.remove(0))
}
