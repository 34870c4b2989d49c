//! Opens a device of any `GPU` object, in older browsers too.

use super::Device;
use super::script::{Timer, call, describe, get, global, record};
use crate::gpu::Gpu;
use crate::gpu::device::Opened;
use crate::gpu::plan::Limits;
use js_sys::{Array, Promise, Reflect};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// A browser that has not given an adapter or a device by then is taken to have none.
const PATIENCE_MILLISECONDS: u32 = 10_000;
/// The only limits that are raised. A browser refuses a request that names one which it lacks.
const LIMITS: [&str; 3] =
    ["maxBufferSize", "maxStorageBufferBindingSize", "maxStorageBuffersPerShaderStage"];

thread_local! {
    /// What stands in for `navigator.gpu`. Dawn's lives only as long as it is referred to.
    pub static PROVIDED: RefCell<JsValue> = const { RefCell::new(JsValue::UNDEFINED) };
}

/// What an async method gives, which is undefined if it takes too long.
async fn ask(object: &JsValue, method: &str, options: &JsValue) -> Result<JsValue, String> {
    let refusal = |error| format!("WebGPU's {method} failed: {}", describe(&error));
    let answer = call(object, method, &[options]).map_err(refusal)?;
    let (_timer, timeout) = Timer::promise(PATIENCE_MILLISECONDS);
    JsFuture::from(Promise::race(&Array::of2(&answer, &timeout))).await.map_err(refusal)
}

pub(in crate::gpu) async fn open(allow_software: bool) -> Result<Opened, String> {
    let provided = PROVIDED.with_borrow(JsValue::clone);
    let gpu = if provided.is_undefined() { get(&global(), "navigator.gpu") } else { provided };
    if !gpu.is_object() {
        return Err(Gpu::NO_ADAPTER.into());
    }
    let options = record(&[("powerPreference", &"high-performance".into())]);
    let adapter = ask(&gpu, "requestAdapter", &options).await?;
    if !adapter.is_object() {
        return Err(Gpu::NO_ADAPTER.into());
    }
    // Chrome has the first of these from version 136, and had the second until then.
    let flag = get(&adapter, "info.isFallbackAdapter").as_bool();
    let is_software = flag.or_else(|| get(&adapter, "isFallbackAdapter").as_bool()) == Some(true);
    if is_software && !allow_software {
        return Err(Gpu::ONLY_SOFTWARE.into());
    }
    let (offered, required) = (get(&adapter, "limits"), record(&[]));
    for name in LIMITS {
        if let Some(limit) = get(&offered, name).as_f64() {
            _ = Reflect::set(&required, &name.into(), &limit.into());
        }
    }
    let raw = ask(&adapter, "requestDevice", &record(&[("requiredLimits", &required)])).await?;
    if !get(&raw, "lost").is_object() {
        return Err("WebGPU did not answer the request for a device".into());
    }
    let granted = get(&raw, "limits");
    let [size, binding, bindings] = LIMITS.map(|name| get(&granted, name).as_f64());
    // WebGPU's defaults stand in for a limit that is not shown.
    let buffer_bytes = size.unwrap_or(268_435_456.0).min(binding.unwrap_or(134_217_728.0)) as u64;
    let limits = Limits { buffer_bytes, bindings: bindings.unwrap_or(8.0) as usize, busy: 0 };
    Ok(Opened { device: raw.unchecked_into::<Device>(), limits, is_software })
}
