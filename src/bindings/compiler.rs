//! Has the host compile the modules that `cpu::chain` writes.

use super::encode::object;
use crate::cpu::chain::Function;
use js_sys::Reflect;
use js_sys::WebAssembly::{Instance, Module};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Export;

    /// `Function.prototype.call`, with the numbers unboxed.
    #[wasm_bindgen(method)]
    fn call(this: &Export, receiver: u32, list: *const usize, start: usize, end: usize);
}

pub fn compile(bytes: &[u8]) -> Option<Rc<Function>> {
    let module = Module::new(&js_sys::Uint8Array::from(bytes)).ok()?;
    let imports = object([("", object([("", wasm_bindgen::memory())]))]);
    let exports = Instance::new(&module, imports.unchecked_ref()).ok()?.exports();
    let export: Export = Reflect::get(&exports, &"".into()).ok()?.unchecked_into();
    Some(Rc::new(move |list, start, end| export.call(0, list, start, end)))
}
