//! Factorisations of stacks of matrices.

/// Operands are all float64 or all complex128, apart from the real outputs, which are float64.
/// They have the same leading axes. The first input is `[..., m, n]`, and `k` is `min(m, n)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Factorisation {
    /// The real, ascending eigenvalues `[..., n]` of Hermitian matrices.
    Eigvalsh,
    /// Those eigenvalues, then the eigenvectors as the columns of `[..., n, n]`.
    Eigh,
    /// `x` with `a x = b`, from square `a` and from `b`, which has the shape `[..., n, r]` of `x`.
    Solve,
    /// The determinants `[...]`.
    Det,
    /// Their signs, then the real logarithms of their magnitudes.
    Slogdet,
    /// The lower triangular factor. Only the input's lower triangle counts.
    Cholesky,
    /// The first `c` columns of `q`, then the first rows of `r`, as the outputs' shapes ask.
    Qr,
    /// What LAPACK's `geqrf` leaves: the packed factors `[..., n, m]`, then `tau`, `[..., k]`.
    QrRaw,
    /// The real, descending singular values `[..., k]`.
    Svdvals,
    /// Those values, then `u` and `vh`, which are square or have `k` vectors each.
    Svd,
}
