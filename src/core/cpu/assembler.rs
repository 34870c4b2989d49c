//! Code that depends on the work or on the engine is written at run time, as a wasm module of one
//! function over this program's own memory. The host compiles it.

use std::cell::Cell;
use std::rc::Rc;
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection, MemArg,
    MemArgTarget, MemoryType, Module, TypeSection, ValType,
};

/// The names by which a module imports the memory and exports its function.
pub const IMPORT_MODULE: &str = "env";
pub const IMPORT_NAME: &str = "memory";
pub const EXPORT_NAME: &str = "run";

/// Each function takes an address and two numbers, and returns nothing.
pub const PARAMETERS: [ValType; 3] = [ValType::I32; 3];

/// The function of a compiled module.
pub trait CompiledFunction {
    /// # Safety
    /// The function can reach all memory, so the arguments must be what its writer expects.
    unsafe fn call(&self, address: usize, first: usize, second: usize);
}

/// Compiles a module, or gives nothing if the host forbids that or lacks an instruction. The module
/// must do nothing until its function is called.
pub type Compiler = unsafe fn(&[u8]) -> Option<Rc<dyn CompiledFunction>>;

thread_local! {
    /// There is none outside wasm. Callers then use the loops that are compiled in.
    pub static COMPILER: Cell<Option<Compiler>> = const { Cell::new(None) };
}

/// The bytes of a module that holds one function.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Assembled(Vec<u8>);

impl Assembled {
    pub fn new(function: &Function) -> Self {
        let memory = MemoryType {
            minimum: 0,
            maximum: None,
            memory64: false,
            shared: false,
            page_size_log2: None,
        };
        let mut types = TypeSection::new();
        types.ty().function(PARAMETERS, []);
        let mut module = Module::new();
        module
            .section(&types)
            .section(ImportSection::new().import(IMPORT_MODULE, IMPORT_NAME, memory))
            .section(FunctionSection::new().function(0))
            .section(ExportSection::new().export(EXPORT_NAME, ExportKind::Func, 0))
            .section(CodeSection::new().function(function));
        Self(module.finish())
    }

    pub fn compile(&self, compiler: Compiler) -> Option<Rc<dyn CompiledFunction>> {
        // SAFETY: the module has no start function and no data, so making it touches no memory.
        unsafe { compiler(&self.0) }
    }
}

/// An access so many bytes past the address on the stack, with no promise of alignment.
pub fn at(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, target: MemArgTarget::Memory(0), ordering: None }
}
