//! What the TypeScript wrapper lends the crate: its `NDArray` and error classes.

use super::handles;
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

    /// An `NDArray`'s handle, which is -2 once it is disposed; -3 less the number of a `Size`; or -1.
    #[wasm_bindgen(method, js_name = handleOf)]
    fn handle_of(this: &Wrapper, value: &JsValue) -> i32;

    #[wasm_bindgen(method)]
    fn wrap(this: &Wrapper, handle: usize, ballast: usize) -> JsValue;

    #[wasm_bindgen(method)]
    fn evict(this: &Wrapper, handles: &[usize], bytes: &JsValue, description: &[i32]);

    #[wasm_bindgen(method)]
    fn size(this: &Wrapper, number: usize) -> JsValue;

    #[wasm_bindgen(method)]
    fn lost(this: &Wrapper, reason: &str);

    #[wasm_bindgen(method, js_name = error)]
    fn make_error(this: &Wrapper, name: &str, message: &str) -> JsValue;
}

thread_local! {
    static WRAPPER: OnceCell<Wrapper> = const { OnceCell::new() };
}

#[wasm_bindgen]
pub fn connect(wrapper: Wrapper) {
    WRAPPER.with(|slot| drop(slot.set(wrapper)));
    ON_FAILURE.set(|reason| WRAPPER.with(|slot| _ = slot.get().inspect(|to| to.lost(reason))));
}

/// What a value stands for, if it is an `NDArray` or a `Size`.
pub fn unwrap(value: &JsValue) -> Option<Result<Value>> {
    match WRAPPER.with(|wrapper| Some(wrapper.get()?.handle_of(value)))? {
        -1 => None,
        i32::MIN => Some(Err(error!(Memory, "there is no room to bring an idle array back"))),
        code @ ..=-3 => handles::size((-3 - code) as usize).map(|size| Ok(Value::Size(size))),
        handle => Some(handles::get(handle as usize).map(Value::Array)),
    }
}

fn with_wrapper(make: impl FnOnce(&Wrapper) -> JsValue) -> Result<JsValue> {
    let made = WRAPPER.with(|wrapper| wrapper.get().map(make));
    made.ok_or_else(|| error!(Type, "this result needs the wrapper: import ndweb"))
}

pub fn wrap(array: Array) -> Result<JsValue> {
    let ballast = ballast(&array);
    with_wrapper(|wrapper| wrapper.wrap(handles::insert(array), ballast))
}

/// The size of an untouched `ArrayBuffer` that makes the collector feel an array's GPU memory,
/// once there is enough of that to matter.
pub fn ballast(array: &Array) -> usize {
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
