//! Computes contents again from their recipes, on the CPU or on the GPU.

use super::execute::copy_on_gpu;
use super::ledger;
use super::recipe::{Citation, Recipe};
use super::storage::Contents;
use crate::cpu::{self, Bytes};
use crate::dtype::Element;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::kernel::{Expr, Kernel, Lambda, MemoryView};
use crate::layout::Layout;
use crate::scalar::Op;
use std::rc::Rc;

/// The last results of a replay on the CPU stay on the host, up to this much, if they have other uses.
const KEPT_BYTES: u64 = 256 << 20;

/// The steps that lead to some contents, each after those that it reads.
struct Replay(Vec<(Rc<Contents>, Rc<Recipe>)>);

impl Replay {
    /// Goes back as far as contents that have a host copy, or one on `gpu`.
    fn of(root: &Rc<Contents>, gpu: Option<&Rc<Gpu>>) -> Self {
        let missing = |contents: &Rc<Contents>| {
            let is_there = gpu.is_some_and(|gpu| contents.buffer_on(gpu).is_some());
            Some((Rc::clone(contents), contents.recipe().filter(|_| !is_there)?))
        };
        let mut steps = Vec::new();
        // Each entry has the number of its sources that have been visited.
        let mut path = Vec::from_iter(missing(root).map(|step| (step, 0)));
        while let Some((step, visited)) = path.pop() {
            let Some(source) = step.1.sources.get(visited) else {
                steps.push(step);
                continue;
            };
            let next = missing(source);
            path.push((step, visited + 1));
            let is_new =
                |(_, recipe): &(_, Rc<Recipe>)| recipe.uses.replace(recipe.uses.get() + 1) == 0;
            path.extend(next.filter(is_new).map(|step| (step, 0)));
        }
        Self(steps)
    }
}

impl Drop for Replay {
    /// A replay that has failed leaves no trace in the recipes.
    fn drop(&mut self) {
        for (_, recipe) in &self.0 {
            recipe.uses.set(0);
            recipe.interim.take();
        }
    }
}

/// The recipe of a source that this replay has computed, if the present step is its last use.
fn spend(source: &Citation) -> Option<Rc<Recipe>> {
    let recipe = source.recipe().filter(|recipe| recipe.uses.get() > 0)?;
    (recipe.uses.replace(recipe.uses.get() - 1) == 1).then_some(recipe)
}

impl Contents {
    /// Makes the host copy now, if there is a recipe.
    pub fn replay_on_cpu(self: &Rc<Self>) -> Result<()> {
        let replay = Replay::of(self, None);
        let mut bytes_left: u64 = replay.0.iter().map(|(_, recipe)| recipe.size as u64).sum();
        for (at, (contents, recipe)) in replay.0.iter().enumerate() {
            let mut bytes = recipe.run_on_cpu()?;
            contents.keep_known_bounds(&mut bytes, recipe.size)?;
            // The replay itself refers to the contents once, and each of its steps that reads them.
            let has_other_uses = Rc::strong_count(contents) > 1 + recipe.uses.get();
            // The last step may only take out a part of the one before, which is then seen too.
            let is_late = bytes_left <= KEPT_BYTES || at + 2 >= replay.0.len();
            if has_other_uses && is_late {
                // Later kernels must not use values that were rounded differently.
                contents.gpu.take();
                contents.set_host(bytes);
            } else {
                recipe.interim.replace(Some(bytes));
            }
            bytes_left -= recipe.size as u64;
        }
        Ok(())
    }

    /// Checks may have been skipped on the strength of extremes that were read from the GPU.
    fn keep_known_bounds(&self, bytes: &mut [u8], size: usize) -> Result<()> {
        let Some(bounds) = self.bounds.get().filter(|bounds| bounds.is_measured) else {
            return Ok(());
        };
        let (mut lambda, dtype) = (Lambda::default(), bounds.dtype);
        let mut value = lambda.push(Expr::Target, dtype);
        for (op, end) in [(Op::Maximum, bounds.interval.low), (Op::Minimum, bounds.interval.high)] {
            let end = lambda.constant(Element::from_bytes(dtype, &end.to_le_bytes()));
            value = lambda.binary(op, value, end);
        }
        let layout = &Layout::contiguous(vec![size / dtype.width()]);
        cpu::run(&Kernel::Map(lambda), &[], &mut [MemoryView { memory: bytes, layout, dtype }])
    }

    /// Makes the copy on this GPU, if there is a recipe.
    pub fn replay_on_gpu(self: &Rc<Self>, gpu: &Rc<Gpu>) -> Result<()> {
        for (contents, recipe) in &Replay::of(self, Some(gpu)).0 {
            let mut buffers = Vec::new();
            for source in &recipe.sources {
                buffers.push(source.upload(gpu)?);
            }
            for source in recipe.sources.iter().filter(|source| spend(source).is_some()) {
                source.gpu.take();
            }
            let target = match buffers.pop_if(|_| recipe.in_place) {
                Some(old) if Rc::strong_count(&old) == 1 => old,
                Some(old) => copy_on_gpu(gpu, old, recipe.size),
                None => Rc::new(gpu.allocate(recipe.size)),
            };
            buffers.push(Rc::clone(&target));
            gpu.run(&recipe.plan, &buffers);
            contents.gpu.replace(Some(target));
        }
        ledger::list_resident(self);
        Ok(())
    }
}

impl Recipe {
    /// Each source has a host copy, or has been computed by this replay.
    fn run_on_cpu(&self) -> Result<Bytes> {
        let recipes: Vec<_> = self.sources.iter().map(|source| source.recipe()).collect();
        let inputs = self.sources.len() - usize::from(self.in_place);
        // A chain of small writes to a large array copies it once at most.
        let is_last_use = |recipe: &&Rc<Recipe>| self.in_place && recipe.uses.get() == 1;
        let old = recipes.last().and_then(|last| last.as_ref().filter(is_last_use)?.interim.take());
        let interims: Vec<_> =
            recipes.iter().map(|recipe| recipe.as_ref().map(|own| own.interim.borrow())).collect();
        let values = |at: usize| match interims[at].as_deref() {
            Some(Some(bytes)) => Ok(bytes),
            _ => self.sources[at].host(),
        };
        let mut output = match old {
            Some(bytes) => bytes,
            None if self.in_place => Bytes::copy_of(values(inputs)?)?,
            None => Bytes::new(self.size, 1)?,
        };
        let mut memories: Vec<&[u8]> = Vec::new();
        for at in 0..inputs {
            memories.push(values(at)?);
        }
        self.plan.run_on_cpu(&memories, std::slice::from_mut(&mut output))?;
        drop(interims);
        self.sources.iter().filter_map(spend).for_each(|recipe| drop(recipe.interim.take()));
        for (copy, part) in &*self.seen.borrow() {
            copy.undo_copy(part.host()?, &mut output);
        }
        Ok(output)
    }
}
