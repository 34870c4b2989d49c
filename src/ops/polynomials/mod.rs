//! Polynomials, as their coefficients from the highest power down.

pub mod fitting;

use super::creation::unit_diagonal;
use super::linalg::factors::eigvals;
use super::product::convolution::{ConvolveMode, convolution};
use super::reduction::running::scan;
use crate::array::{Array, Chained, Operand, beside, concatenate};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::scalar::Op;

/// The most times that a polynomial is differentiated or integrated in one call.
const MOST_STEPS: i64 = 1000;

#[inline(never)]
fn vector(p: &Array) -> Result<Array> {
    ensure!(p.rank() <= 1, Value, "shape {} is not a vector's", Tuple(p.shape()));
    p.ravel()
}

/// A copy in which integers have become floats.
#[inline(never)]
fn inexact(p: &Array) -> Result<Array> {
    p.add(0.0)
}

#[inline(never)]
fn terms(p: &Array) -> Result<i64> {
    ensure!(p.rank() > 0, Type, "a 0-d array has no coefficients");
    p.dim(0).known()
}

#[inline(never)]
fn without_first(p: &Array, count: Dim) -> Result<Array> {
    p.slice(0, count, p.dim(0) - count)
}

/// `p`, after as many zeros as it is short of `length`.
#[inline(never)]
fn padded(p: &Array, length: Dim) -> Result<Array> {
    let zeros = Array::zeros(&p.shape_with(0, (length - p.dim(0)).max(0)), p.dtype())?;
    concatenate(&[zeros, p.clone()], 0)
}

/// The number of magnitudes at the front that are at most `floor`.
#[inline(never)]
fn leading_zeros(p: &Array, floor: f64) -> Result<Array> {
    scan(Op::Minimum, &p.unary(Op::Abs).cast(DType::Float64).le(floor)?, 0).count_nonzero()
}

/// `poly(seq_of_zeros)`
///
/// The monic polynomial with these roots, or the characteristic polynomial of a square matrix.
/// Complex roots give complex coefficients, even in conjugate pairs.
pub fn poly(given: &Array) -> Result<Array> {
    let count = terms(given)?;
    let is_matrix = given.rank() == 2 && count > 0 && given.dim(0) == given.dim(1);
    let zeros = if is_matrix { eigvals(given) } else { vector(given) }?;
    let is_single = zeros.dtype().real() == DType::Float32 && !zeros.is_empty();
    let dtype = zeros.dtype().promote(if is_single { DType::Float32 } else { DType::Float64 });
    let one = Array::full(&[Dim::from(1)], 1.into(), dtype)?;
    let (constants, mut product) = (zeros.cast(dtype).unary(Op::Negative)?, one.clone());
    for k in 0..count {
        let factor = concatenate(&[one.clone(), constants.slice(0, k, 1)?], 0)?;
        product = convolution(&product, &factor, ConvolveMode::Full)?;
    }
    let product = if given.dtype().is_complex() { product } else { product.real()? };
    if zeros.is_empty() { product.real().pick(0, 0) } else { product.copy() }
}

/// `roots(p)`
///
/// The roots, always complex: the eigenvalues of the companion matrix. Leading zeros are dropped.
pub async fn roots(p: &Array) -> Result<Array> {
    terms(p)?;
    let p = inexact(&vector(p)?)?;
    let p = without_first(&p, leading_zeros(&p, 0.0)?.length().await?)?;
    roots_with_zeros(&p, leading_zeros(&p.reversed(0)?, 0.0)?.length().await?)
}

/// `p` ends in so many zeros, each of which is a root.
fn roots_with_zeros(p: &Array, zeros: Dim) -> Result<Array> {
    let degree = (p.dim(0) - zeros - 1).max(0);
    let companion = unit_diagonal(degree, degree, -1, p.dtype())?;
    if degree != 0 {
        companion.pick(0, 0)?.assign(&p.slice(0, 1, degree).div(p.pick(0, 0).mul(-1))?)?;
    }
    let found = eigvals(&companion)?;
    let zeros = Array::zeros(&[zeros], found.dtype())?;
    concatenate(&[found, zeros], 0)
}

#[inline(never)]
fn combined(op: Op, a: &Array, b: &Array) -> Result<Array> {
    let (a, b) = (a.with_rank(1)?, b.with_rank(1)?);
    padded(&a, b.dim(0)).binary(op, padded(&b, a.dim(0)))
}

/// `polyadd(a1, a2)`
///
/// The sum of two polynomials.
pub fn polyadd(a1: &Array, a2: &Array) -> Result<Array> {
    combined(Op::Add, a1, a2)
}

/// `polysub(a1, a2)`
///
/// The difference of two polynomials.
pub fn polysub(a1: &Array, a2: &Array) -> Result<Array> {
    combined(Op::Subtract, a1, a2)
}

/// `polymul(a1, a2)`
///
/// The product of two polynomials. Their leading zeros are dropped, except on the GPU alone and
/// under `grad`, `vmap` or `compile`, where they are not known in time.
pub fn polymul(a1: &Array, a2: &Array) -> Result<Array> {
    convolution(&trimmed(a1)?, &trimmed(a2)?, ConvolveMode::Full)
}

#[inline(never)]
fn trimmed(p: &Array) -> Result<Array> {
    let mut p = vector(p)?;
    while !p.is_empty() && !beside(&[&p], || p.pick(0, 0).ne(0))?.presumed_true()? {
        p = without_first(&p, 1.into())?;
    }
    padded(&p, 1.into())
}

/// `polydiv(u, v)`
///
/// `[quotient, remainder]`. Leading terms of the remainder up to 1e-8 are dropped.
pub async fn polydiv(u: &Array, v: &Array) -> Result<[Array; 2]> {
    let [quotient, rest] = long_division(u, v)?;
    let dropped = leading_zeros(&rest, 1e-8)?.length().await?;
    Ok([quotient, without_first(&rest, dropped.min(rest.dim(0) - 1))?])
}

/// The quotient, and all that is left of `u`.
fn long_division(u: &Array, v: &Array) -> Result<[Array; 2]> {
    let (u, v) = (inexact(&vector(u)?)?, inexact(&vector(v)?)?);
    ensure!(!u.is_empty() && !v.is_empty(), Index, "a polynomial has no coefficients");
    let (rest, steps) = (u.cast(u.dtype().promote(v.dtype()))?, terms(&u)? - terms(&v)? + 1);
    let quotient = Array::zeros(&[steps.max(1).into()], rest.dtype())?;
    let scale = v.pick(0, 0).unary(Op::Reciprocal)?;
    for k in 0..steps {
        let (term, window) = (scale.mul(rest.pick(0, k))?, rest.slice(0, k, v.dim(0))?);
        quotient.pick(0, k).assign(&term)?;
        window.assign(&window.sub(term.mul(&v))?)?;
    }
    Ok([quotient, rest])
}

/// The integers from `count` down to 1.
#[inline(never)]
fn countdown(count: i64) -> Result<Array> {
    Array::iota(count + 1, DType::Int64)?.stepped(0, count.into(), -1, count.into())
}

#[inline(never)]
fn check_steps(m: i64) -> Result<()> {
    ensure!((0..=MOST_STEPS).contains(&m), Value, "m is {m}, not between 0 and {MOST_STEPS}");
    Ok(())
}

/// `polyder(p, m=1)`
///
/// The derivative of order `m`.
pub fn polyder(p: &Array, m: i64) -> Result<Array> {
    check_steps(m)?;
    let mut p = p.clone();
    for _ in 0..m {
        let degree = (terms(&p)? - 1).max(0);
        p = p.slice(0, 0, degree).mul(countdown(degree))?;
    }
    Ok(p)
}

/// `polyint(p, m=1, k=null)`
///
/// The antiderivative of order `m`. `k` has the constant of each integration, or one for all.
pub fn polyint(p: &Array, m: i64, k: Option<Array>) -> Result<Array> {
    check_steps(m)?;
    let k = vector(&k.map_or_else(|| Array::zeros(&[], DType::Float64), Ok)?)?;
    let (given, mut p) = (terms(&k)?, p.clone());
    ensure!(given == 1 || given >= m, Value, "k has {given} constants for {m} integrations");
    for step in 0..m {
        let parts = [p.div(countdown(terms(&p)?))?, k.slice(0, step % given, 1)?];
        p = super::joining::concatenate(&parts, Some(0), None)?;
    }
    Ok(p)
}

/// `polyval(p, x)`
///
/// The value at each element of `x`, by Horner's rule.
pub fn polyval(p: &Array, x: Operand) -> Result<Array> {
    let is_integer = x.is_whole_number() && p.dtype().is_integer();
    let points = x.array_or(if is_integer { DType::Int64 } else { x.to_array()?.dtype() })?;
    let mut y = points.zeros_like()?;
    // A whole number stays one, so that a product which would wrap is an error.
    let x = if is_integer { x } else { points.into() };
    for k in 0..terms(p)? {
        y = y.mul(&x).add(p.pick(0, k))?;
    }
    Ok(y)
}
