//! A kernel that is being run in shares.

use super::share::{Share, ShareOperand, ShareOperands, Span};
use crate::cpu::sharing::DIVIDER;
use crate::cpu::{Input, Output};
use crate::dtype::{DType, Element};
use crate::error::Result;
use crate::kernel::{Expr, ExprId, Kernel, Lambda};
use crate::layout::Layout;
use crate::scalar::Op;
use std::cell::Cell;
use std::ops::Range;

/// Has each unit of a job done once, and stops at an error. Or it declines, having done none.
pub type Pool = fn(&mut Job) -> bool;

thread_local! {
    pub static POOL: Cell<Option<Pool>> = const { Cell::new(None) };
}

/// Where a kernel may be cut. Shares are ranges of units. A unit is `grain` positions along the axis,
/// and the last is all the rest.
pub struct Cuts {
    axis: usize,
    length: usize,
    grain: usize,
    pub units: usize,
    /// The time of the whole, in nanoseconds, on one thread.
    pub estimate: f64,
    /// The node that holds where the share starts, if the lambda asks for its position.
    start: Option<ExprId>,
}

/// Collects a job's operands. They must outlive the job, and nothing else may use them meanwhile.
pub(super) struct JobBuilder {
    pub cuts: Cuts,
    pub operands: ShareOperands,
}

pub struct Job {
    pub cuts: Cuts,
    /// The one that was selected last.
    pub share: Share,
    outcome: Result<()>,
}

impl JobBuilder {
    pub fn new(axis: usize, length: usize, grain: usize, estimate: f64) -> Self {
        let cuts = Cuts { axis, length, grain, units: length / grain, estimate, start: None };
        Self { cuts, operands: ShareOperands::default() }
    }

    pub fn add(
        &mut self,
        storage: Span,
        layout: Layout,
        dtype: DType,
        is_cut: bool,
    ) -> &mut ShareOperand {
        let step =
            if is_cut { layout.strides[self.cuts.axis] * self.cuts.grain as isize } else { 0 };
        let origin = layout.offset as isize;
        self.operands.spans.push(storage);
        self.operands.list.push_mut(ShareOperand { storage, origin, step, is_cut, layout, dtype })
    }

    /// Adds an input. They come before the outputs.
    pub fn read(&mut self, input: &Input, layout: Layout, is_cut: bool) {
        let storage = [input.memory.as_ptr().expose_provenance(), input.memory.len()];
        self.add(storage, layout, input.dtype, is_cut);
        self.operands.inputs += 1;
    }

    pub fn write(&mut self, to: &mut Output, layout: Layout, is_cut: bool) -> &mut ShareOperand {
        // Memory is copied by spans, so what lies in the gaps must come back unchanged.
        self.operands.is_in_place |= !layout.is_contiguous();
        let storage = [to.memory.as_mut_ptr().expose_provenance(), to.memory.len()];
        self.add(storage, layout, to.dtype, is_cut)
    }

    /// Adds an input for each load, and gives the lambda of a share. It declines one that gathers.
    pub fn read_for(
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
                    lambda.read(self.operands.inputs - 1, dtype)
                }
                &Expr::Coordinate(axis) if axis == self.cuts.axis => {
                    let start = *self.cuts.start.get_or_insert_with(|| lambda.int32(0));
                    let within = lambda.coordinate(axis);
                    lambda.binary(Op::Add, within, start)
                }
                _ => {
                    self.operands.is_in_place |= matches!(node, Expr::Target);
                    lambda.push(node.renumbered(&ids), dtype)
                }
            });
        }
        Some(lambda)
    }

    /// It declines if the job cannot be cut, or need not be.
    pub fn run(self, kernel: Kernel) -> Option<Result<()>> {
        let Self { cuts, operands } = self;
        (cuts.units > 1 && operands.list.iter().all(|it| it.layout.size() > 0)).then_some(())?;
        Job { cuts, share: Share { header: [0; 3], operands, kernel }, outcome: Ok(()) }.run()
    }
}

impl Job {
    /// Whether each share must be one unit.
    pub fn is_fixed(&self) -> bool {
        matches!(self.share.kernel, Kernel::Reduce(_))
    }

    pub fn select(&mut self, units: Range<usize>) {
        let Self { cuts, share: Share { operands, kernel, .. }, .. } = self;
        let start = units.start * cuts.grain;
        let end = if units.end == cuts.units { cuts.length } else { units.end * cuts.grain };
        for (operand, span) in operands.list.iter_mut().zip(&mut operands.spans) {
            if operand.is_cut {
                operand.layout.shape[cuts.axis] = end - start;
            }
            *span = operand.move_to(units.start);
        }
        let lambda = match kernel {
            Kernel::Map(lambda) => lambda,
            Kernel::Reduce(reduction) => {
                reduction.shape[cuts.axis] = end - start;
                &mut reduction.lambda
            }
            _ => return,
        };
        if let Some(node) = cuts.start {
            let (nodes, ..) = lambda.fields();
            nodes[node].0 = Expr::Constant(Element::int32(start as i32));
        }
    }

    /// Runs a share on this thread, and says whether it succeeded.
    pub fn run_here(&mut self, units: Range<usize>) -> bool {
        self.select(units);
        // SAFETY: the spans lie within the operands, which outlive the job.
        self.outcome = unsafe { self.share.run() };
        self.outcome.is_ok()
    }

    fn run(mut self) -> Option<Result<()>> {
        self.select(0..1);
        // No two shares may write to one span.
        let ShareOperands { list, spans, inputs, .. } = &self.share.operands;
        for (operand, span) in list.iter().zip(spans).skip(*inputs) {
            (span[1] / operand.dtype.width() <= operand.step.unsigned_abs()).then_some(())?;
        }
        let divider = DIVIDER.take();
        let is_shared = POOL.get().is_some_and(|pool| pool(&mut self));
        let is_done_here = !is_shared && self.is_fixed();
        if is_done_here {
            (0..self.cuts.units).all(|unit| self.run_here(unit..unit + 1));
        }
        DIVIDER.set(divider);
        (is_shared || is_done_here).then_some(self.outcome)
    }
}
