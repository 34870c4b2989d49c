//! WebGPU's own objects, for an app that draws or computes with them.

use super::decode::Decoder;
use super::encode::encode;
use super::{Thrown, promise};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::gpu::platform::{get, usage};
use crate::layout::checked_lengths;
use crate::runtime::{Context, export, import, required_gpu};
use crate::value::{FromValue, Shape, Value};
use crate::{ensure, fail};
use js_sys::Promise;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn gpu_device() -> Result<JsValue, Thrown> {
    let gpu = required_gpu().map_err(|error| error.in_function("gpu_device"))?;
    Ok(JsValue::clone(gpu.device()))
}

/// `values` is a list that holds the array.
#[wasm_bindgen]
pub fn gpu_buffer(values: &JsValue) -> Promise {
    const NAME: &str = "gpu_buffer";
    let started: Result<_> = Context::call(NAME).enter(|| {
        let value = Decoder::default().arguments(values)?.pop().unwrap_or_default();
        Ok(export(&Array::from_value(value)?.view()?))
    });
    promise(Box::pin(async move {
        let buffer = async { started?.await }.await.map_err(|error| error.in_function(NAME))?;
        Ok(buffer.into())
    }))
}

/// `values` is a list of the shape, which may be undefined, and the dtype.
#[wasm_bindgen]
pub fn from_gpu_buffer(buffer: &JsValue, values: &JsValue) -> Result<JsValue, Thrown> {
    const NAME: &str = "from_gpu_buffer";
    let array = Context::call(NAME).enter(|| encode(Value::Array(copy_in(buffer, values)?)));
    Ok(array.map_err(|error| error.in_function(NAME))?)
}

fn copy_in(buffer: &JsValue, values: &JsValue) -> Result<Array> {
    let mut values = Decoder::default().arguments(values)?;
    let dtype = DType::from_value(values.pop().unwrap_or_default());
    let dtype = dtype.map_err(|error| error.in_parameter("dtype"))?;
    let shape = Option::<Shape>::from_value(values.pop().unwrap_or_default());
    let shape = shape.map_err(|error| error.in_parameter("shape"))?;
    let gpu = required_gpu()?;
    let [size, flags] = ["size", "usage"].map(|name| get(buffer, name).as_f64().unwrap_or(0.0));
    let is_readable = flags as u32 & usage::COPY_SRC != 0;
    ensure!(is_readable, Value, "the buffer needs the usage COPY_SRC");
    let (size, width) = (size as u64, dtype.width() as u64);
    let lengths = match shape {
        Some(Shape(shape)) => checked_lengths(&shape)?,
        None if size % width == 0 => checked_lengths(&[((size / width) as i64).into()])?,
        None => fail!(Value, "{size} bytes are not a whole number of {dtype} elements"),
    };
    // WebGPU copies whole words.
    let needed = (lengths.iter().product::<usize>() as u64 * width).next_multiple_of(4);
    ensure!(needed <= size, Value, "the array needs {needed} bytes, but the buffer has {size}");
    // Any byte but 0 is true, and ndweb's own booleans are 0 or 1.
    let stored = if dtype == DType::Bool { DType::Uint8 } else { dtype };
    Array::from_view(import(&gpu, buffer.unchecked_ref(), lengths, stored)?).cast(dtype)
}
