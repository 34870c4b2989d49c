//! Random numbers.
//!
//! These distributions give vectors, along a last axis that follows `size`.

use super::scaled::floats;
use super::{draw_with, real_parameter, result_shape, where_operands_are};
use crate::array::{Array, Chained};
use crate::cpu::random::vectors::{self, FillRows};
use crate::cpu::random::{Stream, fill_normal};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::ops::checks::{check_vector, unless_any};
use crate::ops::linalg::factors::{Triangle, cholesky, eigh, svd};
use crate::ops::product::dot;
use crate::scalar::Op;
use crate::value::{Indices, Shape, Target};
use crate::{choices, ensure, error};

choices!(UrnMethod { Marginals = "marginals", Count = "count" });
choices!(CovarianceCheck { Warn = "warn", Raise = "raise", Ignore = "ignore" });
choices!(CovarianceFactor { Svd = "svd", Eigh = "eigh", Cholesky = "cholesky" });

/// `size`, and then the length of the parameter `name`.
fn shape_of_rows(name: &str, vector: &Array, size: Option<Shape>) -> Result<Vec<Dim>> {
    check_vector(vector, name)?;
    Ok([&result_shape(&[], size)?, vector.shape()].concat())
}

fn rows(
    state: &Target,
    parameters: &[(&Array, &[Dim])],
    shape: &[Dim],
    dtype: DType,
    fill: FillRows,
) -> Result<Array> {
    let length = shape[shape.len() - 1].known()? as usize;
    let fill = move |stream: &mut Stream, bytes: &mut [u8], given: &[&[f64]]| {
        fill(stream, bytes, given, length)
    };
    draw_with(state, parameters, shape, dtype, Box::new(fill))
}

/// `Generator.dirichlet(state, alpha, size=null)`
///
/// Vectors of shares that sum to 1, whose means are in proportion to `alpha`.
pub fn dirichlet(state: Target, alpha: &Array, size: Option<Shape>) -> Result<Array> {
    let shape = shape_of_rows("alpha", alpha, size)?;
    rows(&state, &[(alpha, &shape)], &shape, DType::Float64, vectors::dirichlet)
}

/// `Generator.multinomial(state, n, pvals, size=null)`
///
/// How often each outcome comes up in `n` trials. The last axis of `pvals` has the outcomes'
/// probabilities, of which the last is taken to be what the others leave.
pub fn multinomial(state: Target, n: &Array, pvals: &Array, size: Option<Shape>) -> Result<Array> {
    let last = pvals.rank().wrapping_sub(1);
    ensure!(pvals.rank() > 0 && pvals.dim(last) != 0, Value, "pvals must have an outcome");
    let outer = result_shape(&[n, &pvals.pick(last, 0)?], size)?;
    let shape = [&outer, &pvals.shape()[last..]].concat();
    rows(&state, &[(n, &outer), (pvals, &shape)], &shape, DType::Int64, vectors::multinomial)
}

/// `Generator.multivariate_hypergeometric(state, colors, nsample, size=null, method="marginals")`
///
/// How many items of each colour are among `nsample` that are drawn without replacement. `colors`
/// has the number of each.
pub fn multivariate_hypergeometric(
    state: Target,
    Indices(colors): Indices,
    nsample: i64,
    size: Option<Shape>,
    method: UrnMethod,
) -> Result<Array> {
    ensure!(colors.dtype().is_integer() || colors.is_empty(), Value, "colors must be integers");
    let shape = shape_of_rows("colors", &colors, size)?;
    let nsample = Array::from_slice(&[nsample], &[], DType::Int64)?;
    let fill = match method {
        UrnMethod::Marginals => vectors::colors_by_marginals,
        UrnMethod::Count => vectors::colors_by_count,
    };
    rows(&state, &[(&colors, &shape), (&nsample, &[])], &shape, DType::Int64, fill)
}

/// `Generator.multivariate_normal(state, mean, cov, size=null, check_valid="warn", tol=1e-8, *, method="svd")`
///
/// Normal vectors with this mean and covariance. With the method `"eigh"`, or with `"svd"` and a
/// large or degenerate `cov`, they may be others than NumPy's.
pub fn multivariate_normal(
    state: Target,
    mean: &Array,
    cov: &Array,
    size: Option<Shape>,
    check_valid: CovarianceCheck,
    tol: f64,
    method: CovarianceFactor,
) -> Result<Array> {
    let shape = shape_of_rows("mean", mean, size)?;
    let fits = cov.shape() == [mean.dim(0); 2];
    ensure!(fits, Value, "cov has shape {} for a mean of {}", Tuple(cov.shape()), mean.dim(0));
    let drawn = floats(&state, &shape, DType::Float64, fill_normal)?;
    where_operands_are(&[mean, cov], &|| {
        let cov = real_parameter(cov)?;
        let mut factor = factor(&cov, method).transposed()?;
        if check_valid == CovarianceCheck::Raise && method != CovarianceFactor::Cholesky {
            let error = dot(factor.transposed()?.into(), (&factor).into(), None)
                .sub(&cov)
                .unary(Op::Abs)?;
            let is_bad = error.gt(cov.unary(Op::Abs).add(1).mul(Scalar::Float(tol)))?;
            let error = error!(Value, "cov is not symmetric positive semidefinite");
            factor = unless_any(&factor, &is_bad, error)?;
        }
        dot((&drawn).into(), factor.into(), None).add(real_parameter(mean))
    })
}

/// A matrix whose product with its transpose is `cov`, if that is a covariance.
fn factor(cov: &Array, method: CovarianceFactor) -> Result<Array> {
    let (factors, vectors) = match method {
        CovarianceFactor::Cholesky => return cholesky(cov, false),
        CovarianceFactor::Eigh => (eigh(cov, Triangle::Lower)?.into(), 1),
        CovarianceFactor::Svd => (svd(cov, true, true, false)?.0, 0),
    };
    factors[vectors].mul(factors[1 - vectors].unary(Op::Abs).unary(Op::Sqrt))
}
