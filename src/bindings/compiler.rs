//! Has the host compile the modules that `cpu` writes at run time.

use super::encode::object;
use crate::cpu::assembler::{CompiledFunction, EXPORT_NAME, IMPORT_MODULE, IMPORT_NAME};
use js_sys::Reflect;
use js_sys::WebAssembly::{Instance, Module};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Export;

    /// `Function.prototype.call`, with the numbers unboxed.
    #[wasm_bindgen(method, js_name = call)]
    fn call_on(this: &Export, receiver: u32, address: usize, first: usize, second: usize);
}

impl CompiledFunction for Export {
    unsafe fn call(&self, address: usize, first: usize, second: usize) {
        self.call_on(0, address, first, second);
    }
}

/// # Safety
/// The module gets this program's memory, so it must do nothing until its function is called.
pub unsafe fn compile(bytes: &[u8]) -> Option<Rc<dyn CompiledFunction>> {
    let module = Module::new(&js_sys::Uint8Array::from(bytes)).ok()?;
    let imports = object([(IMPORT_MODULE, object([(IMPORT_NAME, wasm_bindgen::memory())]))]);
    let exports = Instance::new(&module, imports.unchecked_ref()).ok()?.exports();
    let export: Export = Reflect::get(&exports, &EXPORT_NAME.into()).ok()?.unchecked_into();
    Some(Rc::new(export))
}
