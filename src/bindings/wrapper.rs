//! What the TypeScript wrapper lends the crate: its `NDArray` and error classes.

use super::{guard, handles};
use crate::array::Array;
use crate::array::parcel::storage_of;
use crate::error;
use crate::error::{Error, Result};
use crate::gpu::ON_FAILURE;
use crate::layout::Dim;
use crate::runtime::{self, Device};
use crate::value::Value;
use std::cell::OnceCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type Wrapper;

    /// An `NDArray`'s handle, or a `NoHandle`. It throws if an idle array cannot come back.
    #[wasm_bindgen(method, catch, js_name = handleOf)]
    fn handle_of(this: &Wrapper, value: &JsValue) -> Result<i32, JsValue>;

    #[wasm_bindgen(method, js_name = numberOfSize)]
    fn number_of_size(this: &Wrapper, value: &JsValue) -> Option<u32>;

    #[wasm_bindgen(method)]
    fn wrap(this: &Wrapper, handle: usize, memory_pressure: usize) -> JsValue;

    #[wasm_bindgen(method)]
    fn evict(this: &Wrapper, handles: &[usize], bytes: &JsValue, description: &[i32]);

    #[wasm_bindgen(method)]
    fn size(this: &Wrapper, number: usize) -> JsValue;

    #[wasm_bindgen(method)]
    fn lost(this: &Wrapper, reason: &str);

    #[wasm_bindgen(method, js_name = error)]
    fn make_error(this: &Wrapper, name: &str, message: &str) -> JsValue;
}

/// What the wrapper gives in place of a handle.
#[wasm_bindgen]
pub enum NoHandle {
    NotAnArray = -1,
    Disposed = -2,
}

thread_local! {
    static WRAPPER: OnceCell<Wrapper> = const { OnceCell::new() };
}

#[wasm_bindgen]
pub fn connect(wrapper: Wrapper) {
    WRAPPER.with(|slot| drop(slot.set(wrapper)));
    ON_FAILURE.set(|reason| WRAPPER.with(|slot| _ = slot.get().inspect(|to| to.lost(reason))));
}

/// What an object stands for, if it is an `NDArray` or a `Size`.
pub fn unwrap(object: &JsValue) -> Result<Option<Value>> {
    WRAPPER.with(|wrapper| {
        let Some(wrapper) = wrapper.get() else { return Ok(None) };
        let handle = wrapper.handle_of(object).map_err(guard::caught)?;
        if handle != NoHandle::NotAnArray as i32 {
            // No array has a negative handle, so `get` reports one that is disposed.
            return handles::get(handle as usize).map(|array| Some(Value::Array(array)));
        }
        let size = wrapper.number_of_size(object).and_then(|number| handles::size(number as usize));
        Ok(size.map(Value::Size))
    })
}

fn with_wrapper(make: impl FnOnce(&Wrapper) -> JsValue) -> Result<JsValue> {
    let made = WRAPPER.with(|wrapper| wrapper.get().map(make));
    made.ok_or_else(|| error!(Type, "this result needs the wrapper: import ndweb"))
}

pub fn wrap(array: Array) -> Result<JsValue> {
    let pressure = memory_pressure(&array);
    with_wrapper(|wrapper| wrapper.wrap(handles::insert(array), pressure))
}

/// The size of an untouched `ArrayBuffer` that makes the collector feel an array's GPU memory,
/// once there is enough of that to matter.
pub fn memory_pressure(array: &Array) -> usize {
    const UNFELT_BYTES: u64 = 128 << 20;
    let is_heavy =
        array.device() == Device::WebGpu && runtime::stats().gpu.live_bytes > UNFELT_BYTES;
    let own = || array.size().known().unwrap_or_default() as usize;
    let storage = is_heavy.then(|| storage_of(array)).flatten();
    storage.map_or(0, |(_, size)| size.min(own().saturating_mul(array.dtype().width())))
}

pub fn hand_over(handles: &[usize], bytes: &JsValue, description: &[i32]) {
    WRAPPER.with(|wrapper| {
        wrapper.get().inspect(|wrapper| wrapper.evict(handles, bytes, description)).is_some()
    });
}

pub fn wrap_size(size: Dim) -> Result<JsValue> {
    with_wrapper(|wrapper| wrapper.size(handles::number_of(size)))
}

/// An instance of the wrapper's class or, without the wrapper, a plain error of that name.
pub fn error(error: &Error) -> JsValue {
    if let Some(exception) = guard::exception_of(error) {
        return exception;
    }
    let (name, message) = (error.kind().name(), error.to_string());
    WRAPPER.with(|wrapper| match wrapper.get() {
        Some(wrapper) => wrapper.make_error(name, &message),
        None => {
            let error = js_sys::Error::new(&message);
            error.set_name(name);
            error.into()
        }
    })
}
