//! The crate's side of `pkg/src/shares.ts`, `threads.ts` and `worker.ts`. They call it through the function table,
//! whose positions are the same in a worker, which has no glue.

use super::compiler::{FREE, TableEntry};
use crate::cpu::FUSED_TILES;
use crate::cpu::assembler::{COMPILER, CompiledFunction};
use crate::cpu::formula::EMITTER;
use crate::plan;
use crate::threads::message::{self, Byte};
use crate::threads::{Job, POOL};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    pub type Workers;

    #[wasm_bindgen(method)]
    fn connect(this: &Workers, memory: JsValue, table: JsValue, entries: &[usize]);

    #[wasm_bindgen(method)]
    fn share(this: &Workers, job: *mut Job, units: usize, estimate: f64, is_fixed: bool) -> bool;

    /// The one import that a worker calls. It gives a position in the table, which is `free` unless
    /// that is 0. It gives 0 if the engine lacks an instruction.
    #[wasm_bindgen(js_name = compileInWorker)]
    fn compile_in_worker(bytes: *const u8, length: usize, free: u32) -> u32;
}

thread_local! {
    static WORKERS: RefCell<Option<Workers>> = const { RefCell::new(None) };
    static MESSAGE: RefCell<Vec<Byte>> = const { RefCell::new(Vec::new()) };
}

#[wasm_bindgen(js_name = connectWorkers)]
pub fn connect_workers(workers: Workers) {
    let entries = [run as *const (), describe as *const (), serve as *const ()].map(|it| it.addr());
    let table = wasm_bindgen::function_table();
    workers.connect(wasm_bindgen::memory(), table, &entries);
    WORKERS.set(Some(workers));
    POOL.set(Some(|job| {
        let (units, estimate, is_fixed) = (job.cuts.units, job.cuts.estimate, job.is_fixed());
        WORKERS.with_borrow(|it| {
            it.as_ref().is_some_and(|it| it.share(job, units, estimate, is_fixed))
        })
    }));
}

extern "C" fn run(job: &mut Job, start: usize, end: usize) -> bool {
    job.run_here(start..end)
}

/// The message of a share, which lasts until the next.
extern "C" fn describe(job: &mut Job, start: usize, end: usize) -> *const Byte {
    job.select(start..end);
    MESSAGE.with_borrow_mut(|message| {
        message::write(&mut job.share, message);
        message.as_ptr()
    })
}

/// # Safety
/// As for `message::serve`.
unsafe extern "C" fn serve(message: *const Byte, base: usize) -> bool {
    COMPILER.set(Some(compile));
    EMITTER.set(Some(plan::CHAINS));
    FUSED_TILES.set(Some(plan::fused_tile));
    // SAFETY: the caller vouches for the message.
    unsafe { message::serve(message, base).is_ok() }
}

fn compile(bytes: &[u8]) -> Option<Rc<dyn CompiledFunction>> {
    let free = FREE.with_borrow_mut(Vec::pop).unwrap_or(0);
    let position = compile_in_worker(bytes.as_ptr(), bytes.len(), free);
    (position > 0).then_some(())?;
    Some(Rc::new(TableEntry { position, has_glue: false }))
}
