//! Runs a plan's kernel on the CPU, where the GPU cannot or its result cannot be waited for.

use super::plan::Original;
use super::stream::Command;
use super::{Gpu, Plan};
use crate::cpu::{self, Bytes};
use crate::error::{ErrorKind, Result};
use crate::kernel::{Expr, IndexMode, Kernel, MemoryView, Routine};
use std::rc::Rc;

impl Plan {
    fn original(&self) -> &Original {
        self.original.as_ref().expect("a plan that runs is that of a kernel")
    }

    /// Runs the kernel on the storage of its inputs and its outputs. As on the GPU, no indices make it
    /// go astray: their check may be open, or have been made on values that were rounded differently.
    pub fn run_on_cpu(&self, inputs: &[&[u8]], outputs: &mut [Bytes]) -> Result<()> {
        let Original { kernel, operands, .. } = self.original();
        let mut sources = Vec::new();
        for (&memory, &(ref layout, dtype)) in inputs.iter().zip(operands) {
            sources.push(MemoryView { memory, layout, dtype });
        }
        let mut targets = Vec::new();
        for (bytes, &(ref layout, dtype)) in outputs.iter_mut().zip(&operands[inputs.len()..]) {
            targets.push(MemoryView { memory: &mut **bytes, layout, dtype });
        }
        let mask;
        // Wrapping leaves an index that is in range as it is.
        let kernel = match *kernel {
            Kernel::Gather(IndexMode::Checked) => &Kernel::Gather(IndexMode::Wrap),
            Kernel::Scatter { mode: IndexMode::Checked, combine } => {
                &Kernel::Scatter { mode: IndexMode::Wrap, combine }
            }
            Kernel::Routine(Routine::Nonzero) => {
                mask = with_count(&sources[0], targets[0].layout.shape[1])?;
                sources[0].memory = &mask;
                kernel
            }
            _ => kernel,
        };
        cpu::run(kernel, &sources, &mut targets)
    }

    /// Whether the kernel copies a view of its one input, element for element.
    pub fn is_copy(&self) -> bool {
        let Original { kernel: Kernel::Map(lambda), operands, .. } = self.original() else {
            return false;
        };
        matches!(lambda.nodes(), [(Expr::Load { .. }, _)])
            && !lambda.is_general
            && matches!(&operands[..], [(from, _), (to, _)] if from.shape == to.shape)
    }

    /// Puts the output of a plan that [`Self::is_copy`] back where it came from.
    pub fn undo_copy(&self, output: &[u8], input: &mut [u8]) {
        let operands = &self.original().operands;
        let (ref layout, dtype) = operands[1];
        cpu::copy_view(&MemoryView { memory: output, layout, dtype }, input, &operands[0].0);
    }
}

/// The storage of a mask, changed as little as it takes to have `count` true elements.
fn with_count(mask: &cpu::Input, count: usize) -> Result<Bytes> {
    let mut copy = Bytes::copy_of(mask.memory)?;
    let elements = &mut copy[mask.layout.offset..][..mask.layout.size()];
    let found = elements.iter().filter(|&&element| element != 0).count();
    let surplus = u8::from(found > count);
    let wrong = elements.iter_mut().rev().filter(|element| **element == surplus);
    wrong.take(found.abs_diff(count)).for_each(|element| *element ^= 1);
    Ok(copy)
}

impl Gpu {
    /// All before the command has been submitted, and nothing after it.
    pub(super) async fn run_on_cpu(self: &Rc<Self>, command: &Command) -> Result<()> {
        let Command { plan, blocks, .. } = command;
        let (operands, inputs) = (plan.original().operands.len(), plan.original().inputs);
        // The output is read too, since the kernel may work in place.
        let mut copies = Vec::new();
        for (slot, block) in blocks[..operands].iter().enumerate() {
            let mut copy = Bytes::new(plan.slots.borrow()[slot].bytes as usize, 1)?;
            self.read(block, &mut copy).await?;
            copies.push(copy);
        }
        let (sources, outputs) = copies.split_at_mut(inputs);
        match plan.run_on_cpu(&Vec::from_iter(sources.iter().map(|copy| &**copy)), outputs) {
            // The shader would have left this mark, which a check is waiting for.
            Err(error) if error.kind() == ErrorKind::LinAlg => outputs[0].fill(u8::MAX),
            outcome => outcome?,
        }
        for (block, output) in blocks[inputs..].iter().zip(outputs) {
            self.write(block, output);
        }
        self.count(|counters| counters.dispatches -= plan.dispatches.borrow().len() as u64);
        Ok(())
    }
}
