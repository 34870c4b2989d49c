//! Packing bits into bytes.

use super::gathering::flat_or_along;
use crate::array::{Array, Chained, concatenate};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Dim;
use crate::scalar::Op;
use crate::{choices, dims, ensure};

choices!(BitOrder { Big = "big", Little = "little" });

/// The value of each bit of a byte.
fn weights(order: BitOrder) -> Result<Array> {
    let weights = Array::from_slice(&[1u8, 2, 4, 8, 16, 32, 64, 128], &dims![8], DType::Uint8)?;
    if order == BitOrder::Big { weights.reversed(0) } else { Ok(weights) }
}

/// The last axis, cut or filled up with zeros to a length.
fn with_length(a: &Array, length: Dim) -> Result<Array> {
    let last = a.rank() - 1;
    let zeros = Array::zeros(&a.shape_with(last, (length - a.dim(last)).max(0)), a.dtype())?;
    concatenate(&[a.slice(last, 0, a.dim(last).min(length))?, zeros], last)
}

/// `packbits(a, axis=null, bitorder="big")`
///
/// A byte for each eight integers or booleans along an axis, with a bit set for each nonzero one.
pub fn packbits(a: &Array, axis: Option<i64>, bitorder: BitOrder) -> Result<Array> {
    ensure!(!a.dtype().is_inexact(), Type, "expected integers or booleans, not {}", a.dtype());
    let (a, axis) = flat_or_along(a, axis)?;
    let (count, last) = ((a.dim(axis) + 7).div_floor(8), a.rank() - 1);
    let bits = with_length(&a.cast(DType::Bool).move_axis(axis, last)?, count * 8)?;
    let mut shape = bits.shape_with(last, count);
    shape.push(8.into());
    let terms = bits.reshape(&shape).mul(weights(bitorder))?;
    terms.reduce(Op::Add, &[last + 1], DType::Uint8).move_axis(last, axis)
}

/// `unpackbits(a, axis=null, count=null, bitorder="big")`
///
/// The bits of bytes along an axis. `count` keeps that many or, if negative, drops that many.
pub fn unpackbits(
    a: &Array,
    axis: Option<i64>,
    count: Option<i64>,
    bitorder: BitOrder,
) -> Result<Array> {
    ensure!(a.dtype() == DType::Uint8, Type, "expected uint8, not {}", a.dtype());
    let (a, axis) = flat_or_along(a, axis)?;
    let (all, last) = (a.dim(axis) * 8, a.rank() - 1);
    let length = count.map_or(all, |count| if count < 0 { all + count } else { count.into() });
    ensure!(!length.is_negative(), Value, "cannot drop more than the {all} bits");
    let bytes = a.move_axis(axis, last)?;
    let bits = bytes.insert_axes(last + 1, 1).binary(Op::BitwiseAnd, weights(bitorder)).min(1)?;
    with_length(&bits.reshape(&bytes.shape_with(last, all))?, length).move_axis(last, axis)
}
