//! A kernel that is being run in shares.

use super::share::{Share, ShareOperand, Span};
use crate::cpu::sharing::DIVIDER;
use crate::cpu::{Input, Output};
use crate::dtype::{DType, Element};
use crate::error::Result;
use crate::kernel::{Expr, ExprId, Kernel, Lambda, Routine};
use crate::layout::Layout;
use crate::scalar::Op;
use std::cell::Cell;
use std::ops::Range;

/// Has each unit of a job done once, and stops at an error. Or it declines, having done none.
pub type Pool = fn(&mut Job) -> bool;

thread_local! {
    pub static POOL: Cell<Option<Pool>> = const { Cell::new(None) };
}

/// Shares are ranges of units. A unit is `grain` positions along the axis, and the last is all the rest.
/// The operands must outlive the job, and nothing else may use them meanwhile.
pub struct Job {
    axis: usize,
    length: usize,
    grain: usize,
    pub units: usize,
    /// In nanoseconds, on one thread.
    pub estimate: f64,
    /// The node that holds where the share starts, if the lambda asks for its position.
    start: Option<ExprId>,
    /// The one that was selected last.
    pub share: Share,
    outcome: Result<()>,
}

impl Job {
    pub(super) fn new(axis: usize, length: usize, grain: usize, estimate: f64) -> Self {
        let (share, units) = (Share::new(Kernel::Routine(Routine::Matmul)), length / grain);
        Self { axis, length, grain, units, estimate, start: None, share, outcome: Ok(()) }
    }

    pub(super) fn add(
        &mut self,
        storage: Span,
        layout: Layout,
        dtype: DType,
        is_cut: bool,
    ) -> &mut ShareOperand {
        let step = if is_cut { layout.strides[self.axis] * self.grain as isize } else { 0 };
        let origin = layout.offset as isize;
        self.share.spans.push(storage);
        self.share.operands.push_mut(ShareOperand { storage, origin, step, is_cut, layout, dtype })
    }

    /// Adds an input. They come before the outputs.
    pub(super) fn read(&mut self, input: &Input, layout: Layout, is_cut: bool) {
        let storage = [input.memory.as_ptr().expose_provenance(), input.memory.len()];
        self.add(storage, layout, input.dtype, is_cut);
        self.share.inputs += 1;
    }

    pub(super) fn write(
        &mut self,
        to: &mut Output,
        layout: Layout,
        is_cut: bool,
    ) -> &mut ShareOperand {
        // Memory is copied by spans, so what lies in the gaps must come back unchanged.
        self.share.is_in_place |= !layout.is_contiguous();
        let storage = [to.memory.as_mut_ptr().expose_provenance(), to.memory.len()];
        self.add(storage, layout, to.dtype, is_cut)
    }

    /// Adds an input for each load, and gives the lambda of a share. It declines one that gathers.
    pub(super) fn read_for(
        &mut self,
        whole: &Lambda,
        inputs: &[Input],
        shape: &[usize],
    ) -> Option<Lambda> {
        let (mut lambda, mut ids) = (Lambda::default(), Vec::new());
        for &(ref node, dtype) in whole.nodes() {
            ids.push(match node {
                Expr::Load { input, at } => {
                    let input = at.is_empty().then_some(&inputs[*input])?;
                    let strides = input.layout.broadcast_strides(0, shape.len());
                    let offset = input.layout.offset;
                    self.read(input, Layout { shape: shape.to_vec(), strides, offset }, true);
                    lambda.read(self.share.inputs - 1, dtype)
                }
                &Expr::Coordinate(axis) if axis == self.axis => {
                    let start = *self.start.get_or_insert_with(|| lambda.int32(0));
                    let within = lambda.coordinate(axis);
                    lambda.binary(Op::Add, within, start)
                }
                _ => {
                    self.share.is_in_place |= matches!(node, Expr::Target);
                    lambda.push(node.renumbered(&ids), dtype)
                }
            });
        }
        Some(lambda)
    }

    /// Whether each share must be one unit.
    pub fn is_fixed(&self) -> bool {
        matches!(self.share.kernel, Kernel::Reduce(_))
    }

    pub fn select(&mut self, units: Range<usize>) {
        let start = units.start * self.grain;
        let end = if units.end == self.units { self.length } else { units.end * self.grain };
        for (operand, span) in self.share.operands.iter_mut().zip(&mut self.share.spans) {
            if operand.is_cut {
                operand.layout.shape[self.axis] = end - start;
            }
            *span = operand.move_to(units.start);
        }
        if let Kernel::Reduce(reduction) = &mut self.share.kernel {
            reduction.shape[self.axis] = end - start;
        }
        if let (Some(node), Some(lambda)) = (self.start, self.share.lambda()) {
            lambda.list()[node].0 = Expr::Constant(Element::int32(start as i32));
        }
    }

    /// Runs a share on this thread, and says whether it succeeded.
    pub fn run_here(&mut self, units: Range<usize>) -> bool {
        self.select(units);
        // SAFETY: the spans lie within the operands, which outlive the job.
        self.outcome = unsafe { self.share.run() };
        self.outcome.is_ok()
    }

    /// It declines if the job cannot be cut, or need not be.
    pub(super) fn run(mut self, kernel: Kernel) -> Option<Result<()>> {
        self.share.kernel = kernel;
        let has_elements = self.share.operands.iter().all(|it| it.layout.size() > 0);
        (self.units > 1 && has_elements).then_some(())?;
        self.select(0..1);
        // No two shares may write to one span.
        for (operand, span) in
            self.share.operands.iter().zip(&self.share.spans).skip(self.share.inputs)
        {
            (span[1] / operand.dtype.width() <= operand.step.unsigned_abs()).then_some(())?;
        }
        let divider = DIVIDER.take();
        let is_shared = POOL.get().is_some_and(|pool| pool(&mut self));
        let is_done_here = !is_shared && self.is_fixed();
        if is_done_here {
            (0..self.units).all(|unit| self.run_here(unit..unit + 1));
        }
        DIVIDER.set(divider);
        (is_shared || is_done_here).then_some(self.outcome)
    }
}
