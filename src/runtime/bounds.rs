//! What is known of the range of the integers in storage. Contents never change, so bounds that
//! were derived or measured once spare every later check its pass.

use super::View;
use crate::cpu;
use crate::dtype::DType;
use crate::kernel::{Domain, Kernel};
use crate::layout::Layout;
use crate::scalar::Interval;

/// Holds for all the bytes of some contents, as integers of one dtype.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub dtype: DType,
    pub interval: Interval,
    /// Measuring again would find nothing tighter.
    pub is_measured: bool,
}

impl View {
    /// The record in the present contents, whatever is queued.
    pub(super) fn recorded_bounds(&self) -> Option<Bounds> {
        let bounds = self.storage.state.borrow().contents.bounds.get();
        bounds.filter(|bounds| bounds.dtype == self.dtype)
    }

    pub(super) fn recorded_interval(&self) -> Option<Interval> {
        Some(self.recorded_bounds()?.interval)
    }

    /// True where the present contents are the newest, and no error stands against them.
    pub(super) fn is_current(&self) -> bool {
        self.storage.queued_writes.get() == 0 && self.storage.state.borrow().fault().is_none()
    }

    /// Bounds on the integers that cost nothing to find.
    pub fn known_bounds(&self) -> Option<Interval> {
        self.recorded_interval().filter(|_| self.is_current())
    }

    /// Bounds on the integers, from a pass over them if they are on the host and have had none.
    pub fn measured_bounds(&self) -> Option<Interval> {
        let recorded = self.recorded_bounds();
        if recorded.is_some_and(|bounds| bounds.is_measured) || !self.is_readable_now() {
            return self.known_bounds();
        }
        // Only bounds on the whole storage can be kept, which is worth up to twice the work.
        let (contents, count) = (self.storage.contents(), self.storage.size / self.dtype.width());
        let memory = &**contents.host.get()?;
        if self.layout.size() < count / 2 {
            return cpu::bounds(&self.operand(memory));
        }
        let layout = &Layout::contiguous(vec![count]);
        let interval = cpu::bounds(&cpu::Input { memory, layout, dtype: self.dtype })?;
        let interval = recorded.map_or(interval, |known| known.interval.intersection(interval));
        self.record_bounds(interval, true);
        Some(interval)
    }

    /// Adds what a pass over the view has found, if the view is all of its storage.
    pub(super) fn narrow_bounds(&self, found: Interval, is_measured: bool) {
        let Some(whole) = Interval::of(self.dtype).filter(|_| self.is_whole()) else { return };
        let known = self.recorded_bounds();
        let interval = known.map_or(whole, |known| known.interval).intersection(found);
        self.record_bounds(interval, is_measured || known.is_some_and(|known| known.is_measured));
    }

    /// Notes bounds that hold for all of the storage's present contents.
    pub(super) fn record_bounds(&self, interval: Interval, is_measured: bool) {
        let bounds = Bounds { dtype: self.dtype, interval, is_measured };
        self.storage.state.borrow().contents.bounds.set(Some(bounds));
    }
}

/// Bounds that the storage of `output` will keep once a kernel has run.
pub(super) fn after(
    kernel: &Kernel,
    inputs: &[View],
    output: &View,
    in_place: bool,
) -> Option<Interval> {
    let whole = Interval::of(output.dtype).filter(|_| output.dtype.is_integer())?;
    let bounds = |view: &View| {
        let single = || Some(Interval::point(view.constant()?.to_scalar().integer()?));
        view.recorded_interval().or_else(single)
    };
    let target = output.recorded_interval().filter(|_| in_place);
    let input = &|at: usize| bounds(&inputs[at]);
    let domain = Domain { shape: &output.layout.shape, sizes: &[], input, target };
    let written = kernel.bounds(&domain, inputs.iter().map(|view| view.layout.size()))?;
    let overwrites_all = output.is_whole() && !matches!(kernel, Kernel::Scatter { .. });
    let all = if overwrites_all { written } else { written.hull(target?) };
    all.is_within(whole).then_some(all)
}
