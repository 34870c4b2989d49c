//! Gathers the code of a plan's nests into wasm modules. Each has one function, which runs the
//! segment that its second parameter names. Nests with no other step between them share a segment.

use super::PlanStep;
use crate::cpu::assembler::{Assembled, COMPILER, CompiledFunction};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_encoder::{BlockType, Function, ValType};

/// The parameter that holds the address of the table of buffers.
pub const TABLE: u32 = 0;
const SEGMENT: u32 = 1;

/// Engines take more than linear time to optimise a longer function.
const FUNCTION_BYTES: usize = 16 << 10;
/// Past so many functions, a plan's further kernels are not compiled.
const MOST_FUNCTIONS: usize = 128;
const KEPT_FUNCTIONS: usize = 64;

thread_local! {
    /// The newest last. A loop outside `jit` is planned at each call, and finds its code here,
    /// already optimised. So do formulas that share a chain. Constants are not part of the code.
    static RECENT: RefCell<Vec<(Assembled, Rc<dyn CompiledFunction>)>> = const { RefCell::new(Vec::new()) };
}

/// Instructions, and how many locals they use. A local's number, less the parameters, is even for a
/// word and odd for a vector.
#[derive(Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    pub pairs: u32,
}

pub struct Modules {
    /// The segments of each function.
    functions: Vec<Vec<Code>>,
}

impl Modules {
    /// `None` where there is no compiler.
    pub fn new() -> Option<Self> {
        COMPILER.get().map(|_| Self { functions: Vec::new() })
    }

    pub fn has_room(&self) -> bool {
        self.functions.len() < MOST_FUNCTIONS
    }

    /// Makes the code run after `steps`.
    pub(super) fn append(&mut self, code: Code, steps: &mut Vec<PlanStep>) {
        let size = |segments: &Vec<Code>| segments.iter().map(|own| own.bytes.len()).sum::<usize>();
        if self.functions.last().is_none_or(|last| size(last) > FUNCTION_BYTES) {
            self.functions.push(Vec::new());
        }
        let function = self.functions.len() - 1;
        let segments = &mut self.functions[function];
        match steps.last() {
            Some(&PlanStep::Compiled { function: own, segment }) if own == function => {
                segments[segment].bytes.extend(code.bytes);
                segments[segment].pairs = segments[segment].pairs.max(code.pairs);
            }
            _ => {
                steps.push(PlanStep::Compiled { function, segment: segments.len() });
                segments.push(code);
            }
        }
    }

    /// `None` if the host refuses.
    pub fn compile(self) -> Option<Vec<Rc<dyn CompiledFunction>>> {
        self.functions.iter().map(|segments| compiled(segments)).collect()
    }
}

fn assemble(segments: &[Code]) -> Assembled {
    let pairs = segments.iter().map(|segment| segment.pairs).max().unwrap_or(0);
    let kinds: Vec<_> = [ValType::I32, ValType::V128].repeat(pairs as usize);
    let mut function = Function::new_with_locals_types(kinds);
    let last = segments.len() as u32 - 1;
    for _ in segments {
        function.instructions().block(BlockType::Empty);
    }
    function.instructions().local_get(SEGMENT).br_table(0..last, last);
    for segment in segments {
        function.instructions().end();
        function.raw(segment.bytes.iter().copied()).instructions().return_();
    }
    function.instructions().end();
    Assembled::new(&function)
}

pub fn compiled(segments: &[Code]) -> Option<Rc<dyn CompiledFunction>> {
    let module = assemble(segments);
    RECENT.with_borrow_mut(|recent| {
        let function = match recent.iter().position(|known| known.0 == module) {
            Some(at) => recent.remove(at).1,
            None => module.compile(COMPILER.get()?)?,
        };
        if recent.len() == KEPT_FUNCTIONS {
            recent.remove(0);
        }
        recent.push((module, Rc::clone(&function)));
        Some(function)
    })
}
