//! Arrays as the pixels of a canvas.

use super::checks::check_real;
use crate::array::{Array, Chained, beside, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::Tuple;
use crate::runtime::HostArray;
use crate::scalar::Op;
use crate::value::{Form, Value};
use crate::{ensure, fail};

/// The weights of red, green and blue in ITU-R BT.601 luma, in 65536ths.
const LUMA: [u32; 3] = [19595, 38470, 7471];

/// RGBA bytes of shape `[height, width, 4]`.
pub struct Pixels(HostArray);

impl From<Pixels> for Value {
    fn from(pixels: Pixels) -> Self {
        Self::Read(pixels.0, Form::Record)
    }
}

/// `from_image_data(object, channels=4)`
///
/// The uint8 pixels of an `ImageData`: RGBA as `[height, width, 4]`, RGB as `[height, width, 3]`
/// or, for 1 channel, the luma as `[height, width]`.
pub fn from_image_data(object: &Array, channels: i64) -> Result<Array> {
    let is_rgba = object.rank() == 3 && object.dim(2) == 4 && object.dtype() == DType::Uint8;
    ensure!(is_rgba, Type, "expected RGBA bytes, but got {}", object.spec());
    let rgb = object.slice(2, 0, 3)?;
    match channels {
        4 => Ok(object.clone()),
        3 => rgb.copy(),
        1 => {
            let weighted = rgb.mul(Array::from_slice(&LUMA, &[3.into()], DType::Uint32))?;
            let luma = weighted.reduce(Op::Add, &[2], DType::Uint32).add(1 << 15)?;
            luma.binary(Op::RightShift, 16).cast(DType::Uint8)
        }
        _ => fail!(Value, "channels must be 1, 3 or 4, not {channels}"),
    }
}

/// Rounds and clamps as a `Uint8ClampedArray` does, except that true is 255.
fn levels(a: &Array) -> Result<Array> {
    check_real(a, "an image")?;
    match a.dtype() {
        DType::Uint8 => a.clone(),
        DType::Bool => a.cast(DType::Uint8).mul(255)?,
        dtype => {
            let a = if dtype.is_inexact() { a.unary(Op::Rint)? } else { a.cast(DType::Float32)? };
            select(a.gt(0), a.min(255), 0)?
        }
    }
    .cast(DType::Uint8)
}

/// `to_image_data(object)`
///
/// An `ImageData` of a grey `[height, width]` array, or of one with 1, 3 or 4 channels last. Values
/// of any dtype are rounded and clamped to 0..255; true is 255.
pub async fn to_image_data(object: &Array) -> Result<Pixels> {
    let image = if object.rank() == 2 { &object.insert_axes(2, 1)? } else { object };
    ensure!(
        image.rank() == 3 && !image.is_empty() && matches!(image.dim(2).known()?, 1 | 3 | 4),
        Value,
        "shape {} is not (height, width), with 1, 3 or 4 channels or none",
        Tuple(object.shape())
    );
    let rgba = || {
        let rgba = Array::full(&image.shape_with(2, 4), 255.into(), DType::Uint8)?;
        rgba.slice(2, 0, image.dim(2).max(3))?.assign(&levels(image)?).map(|()| rgba.read())
    };
    // Values on the host would go to the GPU only to come back.
    beside(&[image], rgba)?.await.map(Pixels)
}
