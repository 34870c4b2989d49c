//! Hands a kernel and the memory of its operands to a back end.

use super::placement::candidates;
use super::recipe::Citation;
use super::storage::Contents;
use super::{Mode, View, devices, ledger};
use crate::cpu::{self, Bytes};
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::gpu::{Buffer, Candidate, Gpu, Plan};
use crate::kernel::{Kernel, Lambda};
use crate::layout::Layout;
use std::rc::Rc;

pub fn on_cpu(kernel: &Kernel, inputs: &[View], outputs: &[View], in_place: bool) -> Result<()> {
    super::work::count(kernel, inputs, outputs);
    let contents: Vec<_> = inputs.iter().map(|view| view.storage.contents()).collect();
    let mut operands = Vec::with_capacity(inputs.len());
    for (view, contents) in inputs.iter().zip(&contents) {
        operands.push(view.operand(&**contents.host()?));
    }
    let claim = |view: &View| match in_place {
        true => take_host_copy(view),
        false => Bytes::new(view.storage.size, 1),
    };
    let mut memories: Vec<_> = outputs.iter().map(claim).try_vec()?;
    let pairs = outputs.iter().zip(&mut memories);
    let mut targets: Vec<_> = pairs.map(|(view, bytes)| view.operand(&mut **bytes)).collect();
    let result = cpu::run(kernel, &operands, &mut targets);
    for (view, bytes) in outputs.iter().zip(memories) {
        view.storage.set_host(bytes);
    }
    result
}

/// The storage's bytes to write to: themselves, or a copy if a snapshot shares them.
pub fn take_host_copy(view: &View) -> Result<Bytes> {
    let contents = &mut view.storage.state.borrow_mut().contents;
    match Rc::get_mut(contents).and_then(|contents| contents.host.take()) {
        Some(bytes) => Ok(bytes),
        None => Bytes::copy_of(contents.host()?),
    }
}

/// Only a kernel with one output has a recipe, or works in place.
pub fn on_gpu(
    gpu: &Rc<Gpu>,
    kernel: &Kernel,
    plan: &Rc<Plan>,
    inputs: &[View],
    outputs: &[View],
    in_place: bool,
) -> Result<()> {
    let (storage, mut recipe) = (&outputs[0].storage, None);
    if devices::mode() == Mode::Auto && storage.pin.is_none() && outputs.len() == 1 {
        ledger::make_room(gpu);
        let sources = inputs.iter().chain(outputs.iter().filter(|_| in_place));
        let sources = sources.map(|view| Citation::new(view.storage.contents())).collect();
        let cost = kernel.cost(&candidates(inputs), &candidates(outputs)[0]);
        recipe = ledger::write_recipe(gpu, plan, sources, in_place, (cost, storage.size));
    }
    let upload = |view: &View| view.storage.contents().upload(gpu);
    let mut buffers: Vec<_> = inputs.iter().map(upload).try_vec()?;
    for output in outputs {
        buffers.push(match in_place {
            true => take_gpu_copy(gpu, output)?,
            false => Rc::new(gpu.allocate(output.storage.size)),
        });
    }
    gpu.run(plan, &buffers);
    for (output, target) in outputs.iter().zip(&buffers[inputs.len()..]) {
        output.storage.set_contents(Contents::on_gpu(Rc::clone(target)));
    }
    recipe.into_iter().for_each(|recipe| ledger::attach(&storage.contents(), recipe));
    Ok(())
}

/// The storage's buffer to write to: itself, or a copy if a snapshot shares it. A recipe that
/// cites the old contents does without their buffer.
fn take_gpu_copy(gpu: &Rc<Gpu>, view: &View) -> Result<Rc<Buffer>> {
    let contents = view.storage.contents();
    let buffer = contents.upload(gpu)?;
    // The two holders are the storage and this function.
    Ok(if contents.holders() == 2 { buffer } else { copy_on_gpu(gpu, buffer, view.storage.size) })
}

pub fn copy_on_gpu(gpu: &Rc<Gpu>, buffer: Rc<Buffer>, size: usize) -> Rc<Buffer> {
    let copy = Rc::new(gpu.allocate(size));
    let (words, dtype) = (Layout::contiguous(vec![size.div_ceil(4)]), DType::Uint32);
    let kernel = Kernel::Map(Lambda::conversion(dtype, dtype));
    let whole = [Candidate { memory: size, layout: &words, dtype }];
    let plan = gpu.plan(&kernel, &whole, &whole).expect("what has a buffer can be copied");
    gpu.run(&plan, &[buffer, Rc::clone(&copy)]);
    copy
}
