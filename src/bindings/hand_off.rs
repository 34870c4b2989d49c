//! WebGPU's own objects, for an app that draws with them.

use super::decode::Decoder;
use super::{Thrown, promise};
use crate::array::Array;
use crate::error::Result;
use crate::runtime::{Context, export, required_gpu};
use crate::value::FromValue;
use js_sys::Promise;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn gpu_device() -> Result<JsValue, Thrown> {
    let gpu = required_gpu().map_err(|error| error.in_function("gpu_device"))?;
    Ok(gpu.device().as_webgpu().cloned().into())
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
        Ok(buffer.as_webgpu().cloned().into())
    }))
}
