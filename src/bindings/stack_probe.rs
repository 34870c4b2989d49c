//! Finds out, before a call enters the module, whether the engine's stack has room for it.
//!
//! A stack overflow inside the module would leave its state half changed. JavaScript cannot ask how
//! much stack is left, and filling it to find out takes microseconds. But an engine checks on entry
//! to a wasm function that its whole frame fits, including the slots of a branch that is not taken.
//! So the probe is a few nested functions with large frames that they never touch. It throws the
//! engine's usual error, or returns in nanoseconds.

use super::encode::object;
use js_sys::WebAssembly::{Instance, Module};
use js_sys::{Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_encoder::{self as wasm, BlockType, EntityType, ExportKind, RefType, TableType, ValType};

/// The most results that engines allow a function. As vectors they take 16 kB.
const RESULTS: usize = 1000;
/// V8 wants 40 kB free to compile a function of the glue, and the deepest call needs less again.
/// Unoptimised code has much larger frames.
const FRAMES: usize = if cfg!(debug_assertions) { 14 } else { 6 };
const PROBE_TYPE: u32 = 0;
const WIDE_TYPE: u32 = 1;

/// The probe, which takes no arguments, or undefined if the host compiles no wasm at run time.
#[wasm_bindgen(js_name = stackProbe, unchecked_return_type = "(() => void) | undefined")]
pub fn stack_probe() -> JsValue {
    link().unwrap_or(JsValue::UNDEFINED)
}

/// Each frame has an instance of its own, since an engine might inline calls within one.
fn link() -> Result<JsValue, JsValue> {
    let compile = |calls_next| Module::new(&Uint8Array::from(&assemble(calls_next)[..]));
    let instantiate = |module: &Module, next: JsValue| {
        let imports = object([("probe", object([("next", next)]))]);
        Reflect::get(&Instance::new(module, imports.unchecked_ref())?.exports(), &"probe".into())
    };
    let (innermost, outer) = (compile(false)?, compile(true)?);
    let first = instantiate(&innermost, JsValue::UNDEFINED)?;
    (1..FRAMES).try_fold(first, |next, _| instantiate(&outer, next))
}

/// `probe(never) { if (never) { wide(); return; } next(never); }`, where `wide` has many results.
fn assemble(calls_next: bool) -> Vec<u8> {
    let mut types = wasm::TypeSection::new();
    types.ty().function([ValType::I32], []);
    types.ty().function([], [ValType::V128; RESULTS]);

    let (mut imports, mut body) = (wasm::ImportSection::new(), wasm::Function::new([]));
    let mut code = body.instructions();
    code.local_get(0)
        .if_(BlockType::Empty)
        .i32_const(0)
        .call_indirect(0, WIDE_TYPE)
        .return_()
        .end();
    if calls_next {
        imports.import("probe", "next", EntityType::Function(PROBE_TYPE));
        code.local_get(0).call(0);
    }
    code.end();

    let table = TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum: 1,
        maximum: None,
        shared: false,
    };
    let mut module = wasm::Module::new();
    module
        .section(&types)
        .section(&imports)
        .section(wasm::FunctionSection::new().function(PROBE_TYPE))
        .section(wasm::TableSection::new().table(table))
        .section(wasm::ExportSection::new().export("probe", ExportKind::Func, imports.len()))
        .section(wasm::CodeSection::new().function(&body));
    module.finish()
}
