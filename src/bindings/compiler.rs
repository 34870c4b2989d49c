//! Has the host compile the modules that are written at run time. Their functions go into this
//! module's function table, so a call of one does not pass through JavaScript.

use crate::cpu::assembler::{CompiledFunction, EXPORT_NAME, IMPORT_MODULE, IMPORT_NAME};
use crate::gpu::platform::{get, record};
use js_sys::WebAssembly::{Instance, Module, Table};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

thread_local! {
    /// The entries whose functions have been dropped.
    pub static FREE: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

pub struct TableEntry {
    /// In the function table.
    pub position: u32,
    /// A worker has none, and keeps the code until the entry is used again.
    pub has_glue: bool,
}

impl CompiledFunction for TableEntry {
    unsafe fn call(&self, address: usize, first: usize, second: usize) {
        // SAFETY: in wasm a function pointer is a position in the table, and this one holds a
        // function of three 32-bit parameters until it is dropped.
        let function: extern "C" fn(usize, usize, usize) =
            unsafe { std::mem::transmute(self.position) };
        function(address, first, second);
    }
}

impl Drop for TableEntry {
    fn drop(&mut self) {
        // Clearing the entry lets the host free the code.
        if !self.has_glue || table().set(self.position, JsValue::NULL.unchecked_ref()).is_ok() {
            FREE.with_borrow_mut(|free| free.push(self.position));
        }
    }
}

fn table() -> Table {
    wasm_bindgen::function_table().unchecked_into()
}

/// # Safety
/// The module gets this program's memory, so it must do nothing until its function is called.
pub unsafe fn compile(bytes: &[u8]) -> Option<Rc<dyn CompiledFunction>> {
    let module = Module::new(&js_sys::Uint8Array::from(bytes)).ok()?;
    let imports = record(&[(IMPORT_MODULE, &record(&[(IMPORT_NAME, &wasm_bindgen::memory())]))]);
    let exports = Instance::new(&module, imports.unchecked_ref()).ok()?.exports();
    let export = get(&exports, EXPORT_NAME);
    let position = FREE.with_borrow_mut(Vec::pop).or_else(|| table().grow(1).ok())?;
    let entry = TableEntry { position, has_glue: true };
    table().set(position, export.unchecked_ref()).ok()?;
    Some(Rc::new(entry))
}
