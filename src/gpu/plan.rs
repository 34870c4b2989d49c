//! What a kernel asks of a GPU: its shaders, its scratch memory and its dispatches. Nothing is
//! created yet, so a plan can be weighed against the CPU and dropped.

use super::rates::Work;
use super::{Candidate, SlotView, add_kernel, has_shaders};
use crate::dtype::DType;
use crate::kernel::Kernel;
use crate::layout::Layout;
use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

pub(super) const WORKGROUP_SIZE: usize = 128;
const LONGEST_RUN: usize = 128;

#[derive(Clone, Copy, Default)]
pub struct Limits {
    /// The most that one binding can hold.
    pub buffer_bytes: u64,
    /// The storage buffers of one shader.
    pub bindings: usize,
    /// The invocations that keep the device busy.
    pub busy: usize,
}

impl Limits {
    /// How many of `count` elements an invocation takes, so as to spread its fixed costs.
    pub fn run(&self, count: usize, least: usize) -> usize {
        (count / self.busy.max(1)).min(LONGEST_RUN).max(least)
    }
}

/// A buffer that a plan needs. Scratch is used again once every clone of its slot is gone.
#[derive(Clone)]
pub(super) struct Slot(Rc<Need>);

pub(super) struct Need {
    pub number: usize,
    pub bytes: u64,
    /// What the buffer holds at first, unless this is empty.
    pub table: Vec<u8>,
}

impl Deref for Slot {
    type Target = Need;
    fn deref(&self) -> &Need {
        &self.0
    }
}

impl Slot {
    pub fn view<'a>(&'a self, layout: &'a Layout, dtype: DType) -> SlotView<'a> {
        SlotView { memory: self, layout, dtype }
    }
}

pub(super) struct Dispatch {
    /// Its place among the plan's sources.
    pub shader: usize,
    pub parameters: Vec<u32>,
    /// The numbers of its slots, in the order of their bindings.
    pub buffers: Vec<usize>,
    pub workgroups: usize,
    pub work: Work,
}

/// The kernel itself, for the CPU to run in place of the plan.
pub(super) struct Original {
    pub kernel: Kernel,
    /// The inputs and then the outputs, which have the first slots.
    pub operands: Vec<(Layout, DType)>,
    pub inputs: usize,
}

#[derive(Default)]
pub struct Plan {
    pub(super) limits: Limits,
    pub(super) slots: RefCell<Vec<Slot>>,
    /// Each distinct shader, without its library functions.
    pub(super) sources: RefCell<Vec<Rc<str>>>,
    pub(super) dispatches: RefCell<Vec<Dispatch>>,
    pub(super) original: Option<Original>,
}

impl Plan {
    /// `None` if the kernel has no shader, or needs more than the limits allow.
    pub(super) fn new(
        limits: Limits,
        kernel: &Kernel,
        inputs: &[Candidate],
        outputs: &[Candidate],
    ) -> Option<Self> {
        let mut plan = Self { limits, ..Self::default() };
        let (mut slots, mut operands) = (Vec::new(), Vec::new());
        for operand in inputs.iter().chain(outputs) {
            slots.push(plan.add_slot(operand.memory as u64, Vec::new()));
            operands.push((operand.layout.clone(), operand.dtype));
        }
        if !plan.fits() || !has_shaders(kernel, inputs, outputs) {
            return None;
        }
        let mut views = Vec::new();
        for (slot, (layout, dtype)) in slots.iter().zip(&operands) {
            views.push(slot.view(layout, *dtype));
        }
        add_kernel(&plan, kernel, &views[..inputs.len()], &views[inputs.len()..]);
        plan.original = Some(Original { kernel: kernel.clone(), operands, inputs: inputs.len() });
        plan.fits().then_some(plan)
    }

    /// Roughly the bytes that the plan takes up. Its sources are the pipelines' once it has run.
    pub fn footprint(&self) -> u64 {
        let size = |dispatch: &Dispatch| 128 + 32 * dispatch.parameters.len() as u64;
        let tables = self.slots.borrow().iter().map(|slot| slot.table.len() as u64).sum::<u64>();
        1024 + tables + self.dispatches.borrow().iter().map(size).sum::<u64>()
    }

    fn fits(&self) -> bool {
        let Limits { buffer_bytes, bindings, .. } = self.limits;
        self.slots.borrow().iter().all(|slot| slot.bytes <= buffer_bytes)
            && self.dispatches.borrow().iter().all(|dispatch| dispatch.buffers.len() <= bindings)
    }

    fn add_slot(&self, bytes: u64, table: Vec<u8>) -> Slot {
        let mut slots = self.slots.borrow_mut();
        let slot = Slot(Rc::new(Need { number: slots.len(), bytes, table }));
        slots.push(slot.clone());
        slot
    }

    /// Scratch for `count` elements of `width` bytes, holding whatever it held before.
    pub(super) fn allocate(&self, count: usize, width: usize) -> Slot {
        let bytes = count as u64 * width as u64;
        let is_free = |slot: &&Slot| Rc::strong_count(&slot.0) == 1 && slot.bytes == bytes;
        let free = self.slots.borrow().iter().find(is_free).cloned();
        free.unwrap_or_else(|| self.add_slot(bytes, Vec::new()))
    }

    /// `bytes` is a whole number of words.
    pub(super) fn upload(&self, bytes: &[u8]) -> Slot {
        self.add_slot(bytes.len() as u64, bytes.to_vec())
    }

    /// The number of a shader, which is compiled whether or not a dispatch uses it.
    pub(super) fn shader(&self, source: String) -> usize {
        let mut sources = self.sources.borrow_mut();
        sources.iter().rposition(|known| **known == *source).unwrap_or_else(|| {
            sources.push(source.into());
            sources.len() - 1
        })
    }

    pub(super) fn push(&self, dispatch: Dispatch) {
        self.dispatches.borrow_mut().push(dispatch);
    }
}
