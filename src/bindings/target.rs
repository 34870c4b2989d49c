//! A function that returns the array that it wrote to returns the caller's own object.

use crate::array::Array;
use crate::value::Value;
use wasm_bindgen::prelude::*;

/// Where an `NDArray` among a call's arguments is.
pub enum Passed {
    Object(JsValue),
    /// Its position in the list of arguments. The object is fetched only if it is the result.
    At(u32),
}

/// The `NDArray` that a call writes to.
pub struct Target(pub Array, pub Passed);

impl Target {
    /// The caller's object, if `result` is the target.
    pub fn object_for(self, result: &Value, arguments: &JsValue) -> Option<JsValue> {
        matches!(result, Value::Array(array) if array.is(&self.0)).then_some(())?;
        Some(match self.1 {
            Passed::Object(object) => object,
            Passed::At(at) => arguments.unchecked_ref::<js_sys::Array>().get(at),
        })
    }
}
