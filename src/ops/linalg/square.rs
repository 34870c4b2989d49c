//! Solutions, determinants and powers of square matrices.

use super::{Stack, result_dtype};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::layout::{Tuple, broadcast_shapes};
use crate::ops::creation::unit_diagonal;

/// `linalg.solve(a, b)`
///
/// `x` with `a x = b`, where `b` is one vector or a stack of matrices.
pub fn solve(a: &Array, b: &Array) -> Result<Array> {
    let (left, dtype) = (Stack::square(a)?, result_dtype(a)?.promote(result_dtype(b)?));
    let (b_batch, b_own) = b.shape().split_at(b.rank().saturating_sub(2));
    let (a_shape, b_shape) = (Tuple(a.shape()), Tuple(b.shape()));
    ensure!(b_own.first() == Some(&left.rows), Value, "shapes {a_shape} and {b_shape} do not fit");
    let (batch, double) =
        (broadcast_shapes(&[left.batch, b_batch])?, dtype.promote(DType::Float64));
    let constants = b.cast(double).broadcast_to(&[&batch, b_own].concat())?;
    let coefficients = a.cast(double).with_rank(batch.len() + 2)?;
    coefficients.solve(&constants).cast(dtype)
}

/// `linalg.inv(a)`
///
/// The inverse.
pub fn inv(a: &Array) -> Result<Array> {
    solve(a, &identity_like(a)?)
}

fn identity_like(a: &Array) -> Result<Array> {
    let side = Stack::square(a)?.rows;
    unit_diagonal(side, side, 0, a.dtype())
}

/// `linalg.det(a)`
///
/// The determinant.
pub fn det(a: &Array) -> Result<Array> {
    Ok(Stack::square(a)?.factor(&|double| Ok(vec![double.det()?]))?.remove(0))
}

/// `linalg.slogdet(a) -> (sign, logabsdet)`
///
/// The determinant's sign, and the logarithm of its magnitude.
pub fn slogdet(a: &Array) -> Result<[Array; 2]> {
    let parts = Stack::square(a)?.factor(&Array::slogdet)?;
    Ok([parts[0].clone(), parts[1].clone()])
}

/// `linalg.matrix_power(a, n)`
///
/// A whole power, by repeated squaring. A negative one is a power of the inverse.
pub fn matrix_power(a: &Array, n: i64) -> Result<Array> {
    Stack::square(a)?;
    if n == 0 {
        return identity_like(a)?.convert(a.shape(), a.dtype());
    }
    let (mut square, mut bits) = (if n < 0 { inv(a)? } else { a.clone() }, n.unsigned_abs());
    let mut power: Option<Array> = None;
    loop {
        if bits & 1 == 1 {
            let product = match &power {
                Some(power) => power.matmul(&square)?,
                None => square.clone(),
            };
            if bits == 1 {
                return Ok(product);
            }
            power = Some(product);
        }
        (square, bits) = (square.matmul(&square)?, bits >> 1);
    }
}
