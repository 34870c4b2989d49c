//! What the TypeScript wrapper lends the crate: its `NDArray` and error classes.

use super::handles;
use crate::array::Array;
use crate::error;
use crate::error::{Error, Result};
use std::cell::OnceCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type Wrapper;

    /// -1 for anything but an `NDArray`.
    #[wasm_bindgen(method, js_name = handleOf)]
    fn handle_of(this: &Wrapper, value: &JsValue) -> i32;

    #[wasm_bindgen(method)]
    fn wrap(this: &Wrapper, handle: usize) -> JsValue;

    #[wasm_bindgen(method, js_name = error)]
    fn make_error(this: &Wrapper, name: &str, message: &str) -> JsValue;
}

thread_local! {
    static WRAPPER: OnceCell<Wrapper> = const { OnceCell::new() };
}

#[wasm_bindgen]
pub fn connect(wrapper: Wrapper) {
    WRAPPER.with(|slot| drop(slot.set(wrapper)));
}

/// The array behind a value, if that is an `NDArray`.
pub fn unwrap(value: &JsValue) -> Option<Result<Array>> {
    let handle = WRAPPER.with(|wrapper| Some(wrapper.get()?.handle_of(value)))?;
    (handle != -1).then(|| handles::get(handle as usize))
}

pub fn wrap(array: Array) -> Result<JsValue> {
    let wrapped = WRAPPER.with(|wrapper| Some(wrapper.get()?.wrap(handles::insert(array))));
    wrapped.ok_or_else(|| error!(Type, "an NDArray needs the wrapper: import ndweb"))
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
