//! Functions that take small singular values for zero.

use super::factors::{Triangle, hermitian_from, svd};
use super::norms::squared_magnitude;
use super::pseudo_inverse::Truncated;
use super::{Stack, result_dtype};
use crate::array::{Array, Chained, Operand, beside, select};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::Tuple;
use crate::scalar::Op;
use crate::value::{FromValue, Value};

/// An array, null or undefined, each with a meaning of its own.
pub struct Tolerance(Value);

impl FromValue for Tolerance {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(value))
    }
}

/// The usual relative tolerance for matrices whose singular values have the precision of `dtype`.
fn default_tolerance(a: &Array, dtype: DType) -> Result<Operand> {
    let Stack { rows, columns, .. } = Stack::of(a)?;
    let epsilon = if dtype.real() == DType::Float32 { f32::EPSILON.into() } else { f64::EPSILON };
    Ok((rows.max(columns).known()? as f64 * epsilon).into())
}

/// One number for each matrix, made to broadcast against its singular values.
fn per_matrix(tolerance: &Array) -> Result<Operand> {
    Ok(tolerance.insert_axes(tolerance.rank(), 1)?.into())
}

/// Which of the descending values `s` exceed a fraction of the first.
fn significant(s: &Array, fraction: Operand) -> Result<Array> {
    let last = s.rank() - 1;
    s.gt(s.slice(last, 0, s.dim(last).min(1)).mul(fraction))
}

fn truncated(a: &Array, fraction: Operand) -> Result<Truncated<'_>> {
    let factors = svd(a, false, true, false)?.0;
    Ok(Truncated { a, kept: significant(&factors[1], fraction)?, factors })
}

/// `linalg.pinv(a, rcond=null, hermitian=false, *, rtol=undefined)`
///
/// The pseudo-inverse. Singular values up to `rcond` or `rtol` times the largest count as zero.
/// The default is 1e-15, and an `rtol` of null means `max(m, n) * eps`.
pub fn pinv(
    a: &Array,
    rcond: Option<Array>,
    hermitian: bool,
    Tolerance(rtol): Tolerance,
) -> Result<Array> {
    ensure!(
        rcond.is_none() || matches!(rtol, Value::Undefined),
        Value,
        "rtol and rcond cannot both be set"
    );
    let fraction = match (rcond, rtol) {
        (Some(rcond), _) => per_matrix(&rcond)?,
        (None, Value::Undefined) => 1e-15.into(),
        (None, Value::Null) => default_tolerance(a, a.dtype())?,
        (None, rtol) => per_matrix(&Array::from_value(rtol)?)?,
    };
    let Stack { batch, rows, columns, .. } = Stack::of(a)?;
    if rows == 0 || columns == 0 {
        return Array::zeros(&[batch, &[columns, rows]].concat(), a.dtype());
    }
    let a = &if hermitian { hermitian_from(a, Triangle::Lower)? } else { a.clone() };
    truncated(a, fraction)?.inverse()
}

/// `linalg.matrix_rank(A, tol=null, hermitian=false, *, rtol=null)`
///
/// The number of singular values above `tol`, or above `rtol` times the largest. The default
/// `rtol` is `max(m, n) * eps`.
pub fn matrix_rank(
    a: &Array,
    tol: Option<Array>,
    hermitian: bool,
    rtol: Option<Array>,
) -> Result<Array> {
    ensure!(tol.is_none() || rtol.is_none(), Value, "tol and rtol cannot both be set");
    if a.rank() < 2 {
        return a.count_nonzero().min(1);
    }
    let s = svd(a, false, false, hermitian)?.0.remove(0);
    let kept = match (&tol, &rtol) {
        (Some(tol), _) => s.gt(per_matrix(tol)),
        (None, Some(rtol)) => significant(&s, per_matrix(rtol)?),
        (None, None) => significant(&s, default_tolerance(a, s.dtype())?),
    }?;
    kept.reduce(Op::Add, &[kept.rank() - 1], DType::Int64)
}

/// `linalg.lstsq(a, b, rcond=null)`
///
/// `[x, residuals, rank, s]`, where `x` is the shortest vector that minimises the norm of
/// `b - a x`. The residuals are empty unless `a` is tall and has full rank. On the GPU, and under
/// `grad` or `compile`, the rank is not known in time, so a tall `a` that lacks rank gives residuals
/// of NaN.
pub fn lstsq(a: &Array, b: &Array, rcond: Option<f64>) -> Result<[Array; 4]> {
    let (left, right) = (Tuple(a.shape()), Tuple(b.shape()));
    let fits = a.rank() == 2 && matches!(b.rank(), 1 | 2) && a.dim(0) == b.dim(0);
    ensure!(fits, LinAlg, "shapes {left} and {right} are not those of one linear system");
    beside(&[a, b], || least_squares(a, b, rcond))
}

fn least_squares(a: &Array, b: &Array, rcond: Option<f64>) -> Result<[Array; 4]> {
    let dtype = result_dtype(a)?.promote(result_dtype(b)?);
    let (double, is_vector) = (dtype.promote(DType::Float64), b.rank() == 1);
    let (a, b) = (a.cast(double)?, b.cast(double).insert_axes(1, is_vector.into())?);
    let fraction = match rcond {
        None => default_tolerance(&a, double)?,
        // LAPACK takes its own roundoff in place of a fraction that is out of range.
        Some(rcond) => {
            (if rcond <= 0.0 || rcond >= 1.0 { f64::EPSILON / 2.0 } else { rcond }).into()
        }
    };
    let usv = truncated(&a, fraction)?;
    let (x, rank) = (usv.solve(&b)?, usv.kept.reduce(Op::Add, &[0], DType::Int32)?);

    let (rows, columns) = (a.dim(0).known()?, a.dim(1).known()?);
    let has_full_rank = rank.eq(columns)?;
    let residuals = if rows <= columns || !has_full_rank.presumed_true()? {
        Array::zeros(&[0.into()], dtype.real())?
    } else {
        let squares = squared_magnitude(&b.sub(a.matmul(&x))?)?;
        let sums = squares.reduce(Op::Add, &[0], DType::Float64)?;
        select(&has_full_rank, sums, f64::NAN).cast(dtype.real())?
    };
    let x = if is_vector { x.pick(1, 0)? } else { x };
    Ok([x.cast(dtype)?, residuals, rank, usv.factors[1].cast(dtype.real())?])
}
