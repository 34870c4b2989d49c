//! Norms of vectors and matrices.

use super::factors::svdvals;
use super::square::inv;
use super::{Stack, result_dtype};
use crate::array::primitives::nonzero;
use crate::array::{Array, Chained, select, with_vjp};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::Pullback;
use crate::layout::Tuple;
use crate::ops::elementwise::by_parts;
use crate::ops::reduction::keep_axes;
use crate::ops::reshaping::merged_last;
use crate::scalar::Op;
use crate::value::{Axes, FromValue, Value, unknown_choice};
use crate::{ensure, fail};

#[derive(Clone, Copy, PartialEq)]
pub enum NormOrder {
    Power(f64),
    Frobenius,
    Nuclear,
}

impl FromValue for NormOrder {
    fn from_value(value: Value) -> Result<Self> {
        let Value::Text(text) = &value else { return f64::from_value(value).map(Self::Power) };
        match &**text {
            "fro" | "f" => Ok(Self::Frobenius),
            "nuc" => Ok(Self::Nuclear),
            other => Err(unknown_choice(other, &["fro", "nuc"])),
        }
    }
}

pub fn squared_magnitude(x: &Array) -> Result<Array> {
    let squares = x.real().unary(Op::Square)?;
    if x.dtype().is_complex() { squares.add(x.imag().unary(Op::Square)) } else { Ok(squares) }
}

/// The sum in the dtype of the terms, though float16 accumulates in float32.
fn total(terms: &Array, axes: &[usize]) -> Result<Array> {
    terms.reduce(Op::Add, axes, terms.dtype().promote(DType::Float32)).cast(terms.dtype())
}

/// The greatest of magnitudes, which is 0 where there are none, or the least for a negative order.
fn extreme(sizes: &Array, axis: usize, order: f64) -> Result<Array> {
    let greatest = if sizes.dim(axis) == 0 { Op::Add } else { Op::Maximum };
    sizes.reduce(if order < 0.0 { Op::Minimum } else { greatest }, &[axis], sizes.dtype())
}

/// `norms`, which are those of `x` along some axes, with slopes that hold also where the powers of
/// `x` overflow or underflow. A norm of 0 has a slope of 0.
pub fn as_norm_of(norms: Array, x: &Array, axes: &[usize], order: f64) -> Result<Array> {
    if x.is_empty() {
        return norms.stop_gradient();
    }
    norms.clone().differentiated_as(&|| {
        let axes = axes.to_vec();
        let rule = move |call: &Pullback| {
            call.each(&|_, g| g.with_axes(&axes).mul(slopes(&call.inputs[0], &axes, order)))
        };
        Ok(with_vjp(vec![norms.clone()], std::slice::from_ref(x), rule)?.remove(0))
    })
}

/// A norm's slopes do not change with the scale of `x`, so its dominant element is brought near 1.
/// Infinite elements count as equally large.
fn slopes(x: &Array, axes: &[usize], order: f64) -> Result<Array> {
    let x = &x.cast(x.dtype().promote(DType::Float32))?;
    let fixed = x.stop_gradient()?;
    let mut sizes = fixed.real().unary(Op::Abs)?;
    if x.dtype().is_complex() {
        sizes = sizes.max(fixed.imag().unary(Op::Abs))?;
    }
    let dominant = if order < 0.0 { Op::Minimum } else { Op::Maximum };
    let scale = sizes.reduce(dominant, axes, sizes.dtype()).with_axes(axes)?;
    let scaled = by_parts(x, &|part| {
        let quotients = select(part.eq(f64::INFINITY), 1, part.div(nonzero(&scale)))?;
        select(part.eq(f64::NEG_INFINITY), -1, quotients)
    })?;
    let (mut slopes, mut is_kink) = (scaled.conjugate()?, scale.eq(0)?);
    let sum_of = |powers: Array| nonzero(&total(&powers, axes).with_axes(axes)?);
    if order == 2.0 {
        let length = sum_of(squared_magnitude(&scaled)?).unary(Op::Sqrt)?;
        return slopes.div(length)?.kinked(&is_kink, x);
    }
    let mut sizes = scaled.unary(Op::Abs)?;
    let sum = sum_of(sizes.binary(Op::Power, order)?)?;
    if order < 2.0 {
        (is_kink, sizes) = (is_kink.or(sizes.eq(0))?, nonzero(&sizes)?);
    }
    slopes = slopes.mul(sizes.binary(Op::Power, order - 2.0))?;
    slopes.mul(sum.binary(Op::Power, 1.0 / order - 1.0))?.kinked(&is_kink, x)
}

fn power_norm(x: &Array, order: f64, axis: usize) -> Result<Array> {
    if order == 0.0 {
        return total(&x.ne(0).cast(x.dtype().real())?, &[axis]);
    }
    let sizes = x.unary(Op::Abs)?;
    if order.is_infinite() {
        extreme(&sizes, axis, order)
    } else if order == 1.0 {
        total(&sizes, &[axis])
    } else {
        let sum = total(&sizes.binary(Op::Power, order)?, &[axis])?;
        as_norm_of(sum.binary(Op::Power, 1.0 / order)?, x, &[axis], order)
    }
}

/// The matrices are in the last two axes.
fn operator_norm(x: &Array, order: NormOrder) -> Result<Array> {
    let rows = x.rank() - 2;
    let NormOrder::Power(order) = order else { return total(&svdvals(x)?, &[rows]) };
    let sizes = match order.abs() {
        2.0 => svdvals(x),
        1.0 => power_norm(x, 1.0, rows),
        f64::INFINITY => power_norm(x, 1.0, rows + 1),
        _ => fail!(Value, "{} is not the order of a matrix norm", Scalar::from_number(order)),
    };
    extreme(&sizes?, rows, order)
}

/// `linalg.norm(x, ord=null, axis=null, keepdims=false)`
///
/// A vector norm along one axis, or a matrix norm over two. By default, the Euclidean norm of all
/// the elements.
pub fn norm(x: &Array, ord: Option<NormOrder>, axis: Axes, keepdims: bool) -> Result<Array> {
    let x = &x.cast(if x.dtype().is_inexact() { x.dtype() } else { DType::Float64 })?;
    let axes = axis.of(x.rank())?;
    let root = |sum: Array| as_norm_of(sum.unary(Op::Sqrt)?, x, &axes, 2.0);
    let reduced = match (ord, &axes[..]) {
        // NumPy takes these as a dot product, which does not round the squares to float16.
        (None, _) | (Some(NormOrder::Power(2.0)), [_]) | (Some(NormOrder::Frobenius), [_, _])
            if axis.0.is_none() =>
        {
            let squares = squared_magnitude(&x.cast(x.dtype().promote(DType::Float32))?)?;
            root(total(&squares, &axes).cast(x.dtype().real())?)
        }
        (None | Some(NormOrder::Power(2.0)), [_]) | (None | Some(NormOrder::Frobenius), [_, _]) => {
            root(total(&squared_magnitude(x)?, &axes)?)
        }
        (Some(NormOrder::Power(order)), &[axis]) => power_norm(x, order, axis),
        (Some(order), [_, _]) => operator_norm(&x.axes_last(&axes)?, order),
        _ => fail!(Value, "there is no such norm over the axes {}", Tuple(&axes)),
    };
    keep_axes(reduced?, &axes, keepdims)
}

/// `linalg.matrix_norm(x, *, keepdims=false, ord="fro")`
///
/// `norm` over the last two axes.
#[inline(never)]
pub fn matrix_norm(x: &Array, keepdims: bool, ord: Option<NormOrder>) -> Result<Array> {
    norm(x, ord, Axes(Some(vec![-2, -1])), keepdims)
}

/// `linalg.vector_norm(x, *, axis=null, keepdims=false, ord=2)`
///
/// The norm of vectors that span the given axes, or all.
pub fn vector_norm(x: &Array, axis: Axes, keepdims: bool, ord: Option<NormOrder>) -> Result<Array> {
    let axes = axis.of(x.rank())?;
    let vectors = merged_last(x, &axes)?;
    keep_axes(norm(&vectors, ord, Axes(Some(vec![-1])), false)?, &axes, keepdims)
}

/// `linalg.cond(x, p=null)`
///
/// The condition number in the norm `p`: by default, the ratio of the extreme singular values. That
/// of a singular matrix is infinite, or huge by rounding.
pub fn cond(x: &Array, p: Option<NormOrder>) -> Result<Array> {
    let (Stack { rows, columns, batch, .. }, dtype) = (Stack::of(x)?, result_dtype(x)?);
    ensure!(rows != 0 && columns != 0, LinAlg, "an empty matrix has no condition number");
    let last = batch.len();
    let (ratio, is_singular) = if let None | Some(NormOrder::Power(2.0 | -2.0)) = p {
        let s = svdvals(x)?;
        let s = if p == Some(NormOrder::Power(-2.0)) { s.reversed(last)? } else { s };
        let ratio = s.pick(last, 0).div(s.pick(last, s.dim(last) - 1))?;
        (ratio.clone(), ratio.ne(&ratio)?)
    } else {
        let x = &Stack::square(x)?.array.cast(dtype.promote(DType::Float64))?;
        let is_singular = x.stop_gradient()?.slogdet()?[0].eq(0)?;
        let inverse = inv(&select(is_singular.insert_axes(last, 2), x.identity_like(), x)?)?;
        let ratio = matrix_norm(x, false, p).mul(matrix_norm(&inverse, false, p))?;
        // Only NaN in the matrix may give NaN.
        let has_no_nan = x.eq(x).reduce(Op::LogicalAnd, &[last, last + 1], DType::Bool)?;
        (ratio.cast(dtype.real())?, is_singular.or(ratio.ne(&ratio))?.and(has_no_nan)?)
    };
    select(&is_singular, f64::INFINITY, ratio)
}
