//! Products of arrays.

pub mod chains;
pub mod convolution;
pub mod einsum;
pub mod generalised;
pub mod subscripts;

use super::casting::Casting;
use super::checks::shape_index;
use super::diagonals::diagonal;
use super::dtypes::common_dtype;
use super::joining::stack;
use super::reduction::sum;
use crate::array::{Array, Chained, Operand, to_arrays};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::{Dim, MAX_RANK, Tuple, checked_lengths, normalize_axes, other_axes};
use crate::scalar::Op;
use crate::value::{Axes, FromValue, Integers, Target, Value};
use crate::{dims, ensure};

fn check_not_scalars(a: &Array, b: &Array) -> Result<()> {
    let (left, right) = (Tuple(a.shape()), Tuple(b.shape()));
    ensure!(
        a.rank() > 0 && b.rank() > 0,
        Value,
        "shapes {left} and {right} must both have an axis"
    );
    Ok(())
}

#[inline(never)]
pub(super) fn check_vectors(a: &Array, b: &Array) -> Result<()> {
    let (left, right) = (Tuple(a.shape()), Tuple(b.shape()));
    ensure!(
        a.rank() == 1 && b.rank() == 1,
        Value,
        "shapes {left} and {right} must both have one axis"
    );
    Ok(())
}

/// Checks that two axes, which are to be summed over together, have one length.
fn check_aligned(a: &Array, a_axis: usize, b: &Array, b_axis: usize) -> Result<()> {
    let (left, right) = (Tuple(a.shape()), Tuple(b.shape()));
    ensure!(
        a.dim(a_axis) == b.dim(b_axis),
        Value,
        "axis {a_axis} of shape {left} and axis {b_axis} of shape {right} differ in length"
    );
    Ok(())
}

/// For the functions whose `out` has rules of its own about dtypes.
fn write_out(result: Array, out: Option<Target>) -> Result<Array> {
    if let Some(Target(out)) = out { Casting::Unsafe.deliver(&result, out) } else { Ok(result) }
}

fn lengths_of(array: &Array, axes: &[usize]) -> Vec<Dim> {
    axes.iter().map(|&axis| array.dim(axis)).collect()
}

/// Multiplies along pairs of axes of equal length, and sums over all but the first `batch` pairs.
/// The result has those first axes, then the other axes of `a`, then the other axes of `b`.
#[cfg_attr(not(debug_assertions), track_caller)]
fn contract(
    a: &Array,
    a_axes: &[usize],
    b: &Array,
    b_axes: &[usize],
    batch: usize,
) -> Result<Array> {
    let (rows, columns) = (other_axes(a_axes, a.rank()), other_axes(b_axes, b.rank()));
    let as_matrices = |array: &Array, groups: [&[usize]; 3]| {
        let mut shape = lengths_of(array, groups[0]);
        groups[1..].iter().for_each(|axes| shape.push(Dim::product(&lengths_of(array, axes))));
        array.permute(&groups.concat()).reshape(&shape)
    };
    let left = as_matrices(a, [&a_axes[..batch], &rows, &a_axes[batch..]])?;
    let right = as_matrices(b, [&b_axes[..batch], &b_axes[batch..], &columns])?;
    let product = if batch == a_axes.len() { left.mul(right)? } else { left.matmul(&right)? };
    let shape = [&left.shape()[..batch], &lengths_of(a, &rows), &lengths_of(b, &columns)].concat();
    product.reshape(&shape)
}

/// Sums over the last axis of `a` and the axis of `b` that is `from_end` from its end, or its only.
fn contract_last(a: &Array, b: &Array, from_end: usize) -> Result<Array> {
    if a.rank() == 0 || b.rank() == 0 {
        return a.mul(b);
    }
    let (a_axis, b_axis) = (a.rank() - 1, b.rank().saturating_sub(from_end));
    check_aligned(a, a_axis, b, b_axis)?;
    contract(a, &[a_axis], b, &[b_axis], 0)
}

/// The factors of a product as arrays. Whole numbers that are to be integers become 1, and come
/// back separately for [`scaled`].
fn without_whole_numbers(factors: Vec<Operand>) -> Result<(Vec<Array>, Vec<Operand>)> {
    let (mut arrays, mut numbers) = (to_arrays(&factors)?, Vec::new());
    if factors.iter().any(Operand::is_whole_number) && common_dtype(&arrays).is_integer() {
        for (array, factor) in arrays.iter_mut().zip(factors) {
            if factor.is_whole_number() {
                *array = Array::scalar(1.into(), array.dtype())?;
                numbers.push(factor);
            }
        }
    }
    Ok((arrays, numbers))
}

/// Multiplies by whole numbers, which fails where that would wrap.
fn scaled(product: Array, numbers: &[Operand]) -> Result<Array> {
    numbers.iter().try_fold(product, |product, number| product.mul(number))
}

/// A product of two operands, either of which may be a bare number.
fn bilinear(
    a: Operand,
    b: Operand,
    product: &dyn Fn(&Array, &Array) -> Result<Array>,
) -> Result<Array> {
    let (arrays, numbers) = without_whole_numbers(vec![a, b])?;
    scaled(product(&arrays[0], &arrays[1])?, &numbers)
}

/// `dot(a, b, out=null)`
///
/// Sums products over the last axis of `a` and the second last, or only, axis of `b`. With a scalar
/// it multiplies. `out` must have the result's dtype, but need not be contiguous.
pub fn dot(a: Operand, b: Operand, out: Option<Target>) -> Result<Array> {
    let product = bilinear(a, b, &|a, b| contract_last(a, b, 2))?;
    let from = product.dtype();
    let to = out.as_ref().map_or(from, |out| out.0.dtype());
    ensure!(from == to, Value, "the result is of {from}, but out is of {to}");
    write_out(product, out)
}

/// `inner(a, b)`
///
/// Sums products over the last axis of each, without conjugating. With a scalar it multiplies.
pub fn inner(a: Operand, b: Operand) -> Result<Array> {
    bilinear(a, b, &|a, b| contract_last(a, b, 1))
}

/// `vdot(a, b)`
///
/// The dot product of the flattened arrays, of which the first is conjugated.
pub fn vdot(a: Operand, b: Operand) -> Result<Array> {
    bilinear(a, b, &|a, b| contract_last(&a.ravel().conjugate()?, &b.ravel()?, 1))
}

/// `outer(a, b, out=null)`
///
/// The matrix of the products of each element of `a` with each of `b`.
pub fn outer(a: Operand, b: Operand) -> Result<Array> {
    bilinear(a, b, &|a, b| a.reshape(&[a.size(), 1.into()]).mul(b.ravel()))
}

/// `kron(a, b)`
///
/// The Kronecker product: blocks of `b`, each scaled by one element of `a`.
pub fn kron(a: Operand, b: Operand) -> Result<Array> {
    bilinear(a, b, &kronecker)
}

fn kronecker(a: &Array, b: &Array) -> Result<Array> {
    let (a, b) = (a.with_rank(b.rank())?, b.with_rank(a.rank())?);
    let (mut left, mut right, mut shape) = (Vec::new(), Vec::new(), Vec::new());
    for (&coarse, &fine) in a.shape().iter().zip(b.shape()) {
        shape.push(coarse * fine);
        // Leaving out axes of length 1 keeps the interleaved rank within the limit.
        for (own, other) in [(coarse, 1.into()), (1.into(), fine)] {
            if own != other {
                left.push(own);
                right.push(other);
            }
        }
    }
    let (mut a, mut b) = (a.reshape(&left)?, b.reshape(&right)?);
    // Spreading both factors along a whole row of the result gives the product long loops. It pays
    // where each is then used for many rows.
    if let (Ok(&[(8..), 1, coarse, 1]), Ok(&[1, (8..), 1, fine @ 0..128])) =
        (checked_lengths(&left).as_deref(), checked_lengths(&right).as_deref())
    {
        let spread = |x: &Array| x.broadcast_to(&dims![x.dim(0), x.dim(1), coarse, fine]).copy();
        (a, b) = (spread(&a)?, spread(&b)?);
    }
    a.mul(b).reshape(&shape)
}

/// A number of axes, or a pair of an axis or a list of axes for each operand.
pub struct PairedAxes(Vec<i64>, Vec<i64>);

impl FromValue for PairedAxes {
    fn from_value(value: Value) -> Result<Self> {
        let is_count = match &value {
            Value::Array(array) | Value::Typed(array, _) => array.rank() == 0,
            other => !matches!(other, Value::List(_)),
        };
        if is_count {
            let count = i64::from_value(value)?.clamp(0, MAX_RANK as i64 + 1);
            return Ok(Self((-count..0).collect(), (0..count).collect()));
        }
        let mut pair = Vec::<Value>::from_value(value)?;
        ensure!(pair.len() == 2, Value, "expected a pair, but got a list of {}", pair.len());
        let mut next = || Integers::from_value(pair.remove(0));
        Ok(Self(next()?.0, next()?.0))
    }
}

/// `tensordot(a, b, axes=2)`
///
/// Sums products over pairs of axes: the listed ones, or that many from the end of `a` and the
/// start of `b`. The result has the other axes of `a`, then those of `b`.
#[doc(alias = "linalg.tensordot")]
pub fn tensordot(a: Operand, b: Operand, axes: PairedAxes) -> Result<Array> {
    bilinear(a, b, &|a, b| contract_pairs(a, b, &axes))
}

fn contract_pairs(a: &Array, b: &Array, PairedAxes(left, right): &PairedAxes) -> Result<Array> {
    let (first, second) = (Tuple(left), Tuple(right));
    ensure!(left.len() == right.len(), Value, "axes {first} and {second} do not pair up");

    for (&a_axis, &b_axis) in left.iter().zip(right) {
        check_aligned(a, shape_index(a, a_axis)?, b, shape_index(b, b_axis)?)?;
    }
    contract(a, &normalize_axes(left, a.rank())?, b, &normalize_axes(right, b.rank())?, 0)
}

/// `trace(a, offset=0, axis1=0, axis2=1, dtype=null, out=null)`
///
/// The sum along a diagonal of two axes. Narrow integers are summed in 64 bits.
pub fn trace(
    a: &Array,
    offset: i64,
    axis1: i64,
    axis2: i64,
    dtype: Option<DType>,
) -> Result<Array> {
    sum(&diagonal(a, offset, axis1, axis2)?, Axes(Some(vec![-1])), dtype, false)
}

/// `cross(a, b, axisa=-1, axisb=-1, axisc=-1, axis=null)`
///
/// Cross products of vectors with three components, or with two and a zero. Of two such plane
/// vectors, the result is the last component alone.
pub fn cross(
    a: &Array,
    b: &Array,
    axisa: i64,
    axisb: i64,
    axisc: i64,
    axis: Option<i64>,
) -> Result<Array> {
    check_not_scalars(a, b)?;
    let (a_axis, b_axis) = (a.axis(axis.unwrap_or(axisa))?, b.axis(axis.unwrap_or(axisb))?);
    let (left, right) = (a.dim(a_axis).known()?, b.dim(b_axis).known()?);
    ensure!(
        matches!((left, right), (2 | 3, 2 | 3)),
        Value,
        "the vectors have {left} and {right} components, but need 2 or 3"
    );
    let term = |i: i64, j: i64| a.pick(a_axis, i).mul(b.pick(b_axis, j));
    // A missing component is left out, since zero times infinity would be NaN.
    let component = |i, j| match (i < left && j < right, j < left && i < right) {
        (true, true) => term(i, j).sub(term(j, i)),
        (true, false) => term(i, j),
        _ => term(j, i).unary(Op::Negative),
    };
    if (left, right) == (2, 2) {
        return component(0, 1);
    }
    stack(&[component(1, 2)?, component(2, 0)?, component(0, 1)?], axis.unwrap_or(axisc), None)
}
