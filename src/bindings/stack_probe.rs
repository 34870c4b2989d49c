//! Finds out, before a call enters the module, whether the engine's stack has room for it.
//!
//! A stack overflow inside the module would leave its state half changed. JavaScript cannot ask how
//! much stack is left, and filling it to find out takes microseconds. But an engine checks on entry
//! to a wasm function that its whole frame fits, including the slots of a branch that is not taken.
//! So the probe is a function with a large frame that it never touches. It throws the engine's
//! usual error, or returns in nanoseconds.

use js_sys::WebAssembly::{Instance, Module};
use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_encoder::{self as wasm, BlockType, ExportKind, RefType, TableType, ValType};

/// The most parameters or results that engines allow a function. As vectors they take 16 kB.
const BATCH: [ValType; 1000] = [ValType::V128; 1000];
/// The deepest call takes about 140 kB, to lower the longest chain that one kernel may have.
/// Unoptimised code has much larger frames.
const BATCHES: usize = if cfg!(debug_assertions) { 20 } else { 12 };

const PROBE_TYPE: u32 = 0;
const GIVE_TYPE: u32 = 1;
const TAKE_TYPE: u32 = 2;

/// The probe, which takes no arguments, or undefined if the host compiles no wasm at run time.
#[wasm_bindgen(js_name = stackProbe, unchecked_return_type = "(() => void) | undefined")]
pub fn stack_probe() -> JsValue {
    Module::new(&Uint8Array::from(&assemble()[..]))
        .and_then(|module| Instance::new(&module, &Object::new()))
        .and_then(|instance| Reflect::get(&instance.exports(), &"probe".into()))
        .unwrap_or(JsValue::UNDEFINED)
}

/// `probe(never)`, which would get some batches of values from unknown functions, and pass them to
/// others. All the values are live across a call, so each needs a slot in the frame.
fn assemble() -> Vec<u8> {
    let mut types = wasm::TypeSection::new();
    types.ty().function([ValType::I32], []);
    types.ty().function([], BATCH);
    types.ty().function(BATCH, []);

    let mut body = wasm::Function::new([]);
    let mut code = body.instructions();
    code.local_get(0).if_(BlockType::Empty);
    for &callee in [[GIVE_TYPE; BATCHES], [TAKE_TYPE; BATCHES]].as_flattened() {
        code.local_get(0).call_indirect(0, callee);
    }
    code.end().end();

    let table = TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum: 2,
        maximum: None,
        shared: false,
    };
    let mut module = wasm::Module::new();
    module
        .section(&types)
        .section(wasm::FunctionSection::new().function(PROBE_TYPE))
        .section(wasm::TableSection::new().table(table))
        .section(wasm::ExportSection::new().export("probe", ExportKind::Func, 0))
        .section(wasm::CodeSection::new().function(&body));
    module.finish()
}
