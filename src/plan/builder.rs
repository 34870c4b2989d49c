//! Lays out a plan's buffers, and writes its loops and branches.

use super::modules::Modules;
use super::{Buffer, CONSTANTS, Home, Place, Plan, PlanStep, Span, Vector};
use crate::cpu::Bytes;
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::kernel::{Kernel, MemoryView};
use crate::layout::Layout;
use crate::scalar::Interval;
use std::rc::Rc;

/// Values while a plan is being made. A scratch buffer is used again once it has no operands left.
pub struct PlanValue {
    pub(super) buffer: Rc<usize>,
    pub layout: Rc<Layout>,
    pub dtype: DType,
}

#[derive(Clone, Copy)]
pub enum Trips {
    Counted {
        count: u64,
        is_reversed: bool,
    },
    /// For as long as the first carry, a boolean, is true.
    While,
}

/// The arrays whose rows a loop goes through, all contiguous.
pub struct Rows<'a> {
    pub read: &'a [PlanValue],
    pub written: &'a [PlanValue],
}

/// Plans the body of a loop on its carries and its rows, those read and then those written. It gives
/// the next carries.
type Body<'a> =
    dyn FnMut(&mut Builder, Vec<PlanValue>, &[PlanValue]) -> Result<Vec<PlanValue>> + 'a;
/// Plans the arm with this number on its arguments, and gives its results.
type Arm<'a> = dyn FnMut(&mut Builder, usize, Vec<PlanValue>) -> Result<Vec<PlanValue>> + 'a;

pub struct Builder {
    pub(super) plan: Plan,
    /// The number of each buffer, shared with its operands.
    claims: Vec<Rc<usize>>,
    /// `None` where nothing is to be compiled.
    pub(super) modules: Option<Modules>,
    /// Checks that are put off until a step could fail or repeat, with their values. Nests clamp their
    /// addresses, so they can run first, with no step between them.
    waiting: Vec<(PlanStep, PlanValue)>,
    /// The public function that errors of the next steps are to name.
    pub function: &'static str,
}

impl Clone for PlanValue {
    #[inline(never)]
    fn clone(&self) -> Self {
        Self { buffer: Rc::clone(&self.buffer), layout: Rc::clone(&self.layout), dtype: self.dtype }
    }
}

impl PlanValue {
    #[inline(never)]
    pub fn with_layout(&self, layout: Layout, dtype: DType) -> Self {
        Self { buffer: Rc::clone(&self.buffer), layout: Rc::new(layout), dtype }
    }

    /// So many elements of the buffer from an offset on.
    #[inline(never)]
    pub(super) fn run(&self, offset: usize, length: usize) -> Self {
        self.with_layout(Layout { offset, ..Layout::contiguous(vec![length]) }, self.dtype)
    }

    /// The start of the buffer in C order.
    #[inline(never)]
    pub fn as_contiguous(&self, shape: &[usize]) -> Self {
        self.with_layout(Layout::contiguous(shape.to_vec()), self.dtype)
    }

    pub fn shares_buffer(&self, other: &Self) -> bool {
        self.buffer == other.buffer
    }

    #[inline(never)]
    pub(super) fn place(&self) -> Place {
        Place { buffer: *self.buffer, layout: self.layout.clone(), dtype: self.dtype }
    }

    fn size_in_bytes(&self) -> usize {
        self.layout.size().saturating_mul(self.dtype.width())
    }

    /// The bytes of a contiguous operand.
    #[inline(never)]
    pub(super) fn span(&self) -> Span {
        let size = self.size_in_bytes();
        let start = if size == 0 { 0 } else { self.layout.offset * self.dtype.width() };
        (*self.buffer, start..start + size)
    }
}

impl Builder {
    /// The plan that `write` describes. That runs again if the host refuses to compile.
    pub fn build(write: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<Plan> {
        let mut modules = Modules::new();
        loop {
            let (steps, buffers, functions) = Default::default();
            let constants = vec![Vector::default()];
            let plan =
                Plan { steps, buffers, scratch_bytes: 0, greatest_cost: 0.0, constants, functions };
            let mut builder = Self {
                plan,
                claims: Vec::new(),
                waiting: Vec::new(),
                modules: modules.take(),
                function: "",
            };
            builder.add(Home::Constants, Vec::new(), DType::Bool)?;
            write(&mut builder)?;
            builder.add_waiting_checks();
            let Self { mut plan, modules, .. } = builder;
            plan.buffers[CONSTANTS].size = size_of_val(&plan.constants[..]);
            if let Some(functions) = modules.map_or(Some(Vec::new()), Modules::compile) {
                return Ok(Plan { functions, ..plan });
            }
        }
    }

    fn add(&mut self, home: Home, shape: Vec<usize>, dtype: DType) -> Result<PlanValue> {
        let layout = Layout::contiguous(shape);
        let size = Bytes::size_of(layout.size(), dtype.width())?;
        self.plan.buffers.push(Buffer { size, home });
        self.claims.push(Rc::new(self.claims.len()));
        Ok(PlanValue { buffer: self.claim(self.claims.len() - 1), layout: layout.into(), dtype })
    }

    fn claim(&self, buffer: usize) -> Rc<usize> {
        Rc::clone(&self.claims[buffer])
    }

    pub fn input(&mut self, position: usize, shape: Vec<usize>, dtype: DType) -> Result<PlanValue> {
        self.add(Home::Input(position), shape, dtype)
    }

    /// Each position must be asked for once.
    pub fn output(
        &mut self,
        position: usize,
        shape: Vec<usize>,
        dtype: DType,
    ) -> Result<PlanValue> {
        assert!(self.plan.buffers.iter().all(|buffer| buffer.home != Home::Output(position)));
        self.add(Home::Output(position), shape, dtype)
    }

    /// Contiguous memory that no other operand uses.
    pub fn scratch(&mut self, shape: Vec<usize>, dtype: DType) -> Result<PlanValue> {
        let layout = Layout::contiguous(shape);
        let size =
            Bytes::size_of(layout.size(), dtype.width())?.next_multiple_of(size_of::<Vector>());
        let is_free = |buffer: &Buffer, claim| {
            matches!(buffer.home, Home::Scratch(_)) && Rc::strong_count(claim) == 1
        };
        let mut buffers = self.plan.buffers.iter().zip(&self.claims);
        if let Some(at) = buffers.rposition(|(own, claim)| own.size == size && is_free(own, claim))
        {
            return Ok(PlanValue { buffer: self.claim(at), layout: layout.into(), dtype });
        }
        let offset = self.plan.scratch_bytes;
        self.plan.scratch_bytes = Bytes::size_of(offset + size, 1)?;
        Ok(self.add(Home::Scratch(offset), vec![size], DType::Uint8)?.with_layout(layout, dtype))
    }

    /// One zero, which stands for an empty input of a general lambda.
    pub(super) fn zero(&self, dtype: DType) -> PlanValue {
        PlanValue {
            buffer: self.claim(CONSTANTS),
            layout: Layout::contiguous(vec![1]).into(),
            dtype,
        }
    }

    /// How many elements of its dtype the operand's buffer has room for.
    pub(super) fn capacity(&self, operand: &PlanValue) -> usize {
        let size = match *operand.buffer {
            CONSTANTS => size_of::<Vector>(),
            buffer => self.plan.buffers[buffer].size,
        };
        size / operand.dtype.width()
    }

    /// Whether the operand is all of its buffer, in C order.
    pub(super) fn is_whole(&self, operand: &PlanValue) -> bool {
        let (buffer, bytes) = operand.span();
        let spare = self.plan.buffers[buffer].size.checked_sub(bytes.end);
        operand.layout.is_contiguous()
            && bytes.start == 0
            && spare.is_some_and(|spare| spare < size_of::<Vector>())
    }

    /// The same values in a scratch buffer that no other operand uses. They are copied only if the
    /// operand has no such buffer already, so a write to an array that is then dropped is in place.
    pub fn exclusive(&mut self, operand: PlanValue) -> Result<PlanValue> {
        let is_scratch = matches!(self.plan.buffers[*operand.buffer].home, Home::Scratch(_));
        if is_scratch && Rc::strong_count(&operand.buffer) == 2 && self.is_whole(&operand) {
            return Ok(operand.as_contiguous(&operand.layout.shape));
        }
        self.copied(&operand)
    }

    pub fn contiguous(&mut self, operand: PlanValue) -> Result<PlanValue> {
        if operand.layout.is_contiguous() { Ok(operand) } else { self.copied(&operand) }
    }

    fn copied(&mut self, operand: &PlanValue) -> Result<PlanValue> {
        let copy = self.scratch(operand.layout.shape.clone(), operand.dtype)?;
        self.copy(operand, &copy)?;
        Ok(copy)
    }

    /// Asserts what makes it sound for a step to write to `output` while it uses `others`.
    pub(super) fn check_writable(&self, output: &PlanValue, others: &[PlanValue]) {
        let home = self.plan.buffers[*output.buffer].home;
        assert!(matches!(
            home,
            Home::Output(_) | Home::Scratch(_) | Home::Row { is_writable: true }
        ));
        assert!(others.iter().all(|other| other.buffer != output.buffer));
    }

    /// Runs a kernel as the CPU does outside a plan.
    pub(super) fn general(&mut self, kernel: Kernel, inputs: &[PlanValue], outputs: &[PlanValue]) {
        for (at, output) in outputs.iter().enumerate() {
            self.check_writable(output, inputs);
            self.check_writable(output, &outputs[..at]);
        }
        let sized: Vec<_> = inputs
            .iter()
            .chain(outputs)
            .map(|own| MemoryView {
                memory: own.size_in_bytes(),
                layout: &own.layout,
                dtype: own.dtype,
            })
            .collect();
        let cost = kernel.cost(&sized[..inputs.len()], &sized[inputs.len()]);
        self.plan.greatest_cost = self.plan.greatest_cost.max(cost);
        let [inputs, outputs] =
            [inputs, outputs].map(|all| all.iter().map(PlanValue::place).collect());
        self.add_waiting_checks();
        self.plan.steps.push(PlanStep::Kernel { kernel, inputs, outputs, function: self.function });
    }

    /// Ends the run with an error if one of the integers is out of range.
    pub fn check(
        &mut self,
        values: &PlanValue,
        range: Interval,
        error: Box<dyn Fn(i128) -> Error>,
    ) {
        let ends =
            [range.low.max(i64::MIN.into()), range.high.min(i64::MAX.into())].map(i64::try_from);
        if let (DType::Int64, 1, [Ok(low), Ok(high)]) = (values.dtype, values.layout.size(), ends) {
            let (buffer, bytes) = values.span();
            let check =
                PlanStep::CheckOne { buffer, offset: bytes.start, range: low..=high, error };
            self.waiting.push((check, values.clone()));
        } else if values.layout.size() > 0 {
            self.add_waiting_checks();
            self.plan.steps.push(PlanStep::Check { values: values.place(), range, error });
        }
    }

    fn add_waiting_checks(&mut self) {
        for (check, _) in self.waiting.drain(..) {
            self.plan.steps.push(check);
        }
    }

    /// Leaves each value in a scratch buffer of its size, by exchanging addresses where it can. The
    /// old contents of those buffers must be dead, unless they are among the values.
    fn deliver(&mut self, values: Vec<PlanValue>, buffers: &[usize]) -> Result<()> {
        self.add_waiting_checks();
        let mut owned = Vec::new();
        for value in values {
            owned.push(self.exclusive(value)?);
        }
        let mut sources: Vec<_> = owned.iter().map(|value| *value.buffer).collect();
        for (at, &buffer) in buffers.iter().enumerate() {
            let source = sources[at];
            if source != buffer {
                assert_eq!(self.plan.buffers[source].size, self.plan.buffers[buffer].size);
                self.plan.steps.push(PlanStep::Swap(source, buffer));
                sources.iter_mut().filter(|own| **own == buffer).for_each(|own| *own = source);
            }
        }
        Ok(())
    }

    /// The steps that `write` adds, apart from the others.
    fn block(&mut self, write: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<Vec<PlanStep>> {
        self.add_waiting_checks();
        let outer = std::mem::take(&mut self.plan.steps);
        write(self)?;
        Ok(std::mem::replace(&mut self.plan.steps, outer))
    }

    /// Operands for places whose last operands have been dropped.
    fn reclaim(&self, places: &[Place]) -> Vec<PlanValue> {
        let operand = |Place { buffer, layout, dtype }: &Place| PlanValue {
            buffer: self.claim(*buffer),
            layout: layout.clone(),
            dtype: *dtype,
        };
        places.iter().map(operand).collect()
    }

    /// Adds a loop, and gives its last carries. The body may write to those in place.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn repeat(
        &mut self,
        trips: Trips,
        first: Vec<PlanValue>,
        Rows { read, written }: Rows,
        body: &mut Body,
    ) -> Result<Vec<PlanValue>> {
        let mut carries = Vec::new();
        for carry in first {
            carries.push(self.exclusive(carry)?);
        }
        let places: Vec<_> = carries.iter().map(PlanValue::place).collect();
        let buffers: Vec<_> = places.iter().map(|place| place.buffer).collect();
        let (mut rows, mut spans) = (Vec::new(), Vec::new());
        for (at, whole) in read.iter().chain(written).enumerate() {
            let (span, shape) = (whole.span(), &whole.layout.shape);
            assert!(matches!(trips, Trips::Counted { count, .. } if count == shape[0] as u64));
            assert!(whole.layout.is_contiguous() && span.1.end <= self.plan.buffers[span.0].size);
            let is_writable = at >= read.len();
            if is_writable {
                self.check_writable(whole, read);
            }
            rows.push(self.add(Home::Row { is_writable }, shape[1..].to_vec(), whole.dtype)?);
            spans.push((*rows[at].buffer, span));
        }
        let body = self.block(&mut |builder| {
            let next = body(builder, std::mem::take(&mut carries), &rows)?;
            builder.deliver(next, &buffers)
        })?;
        self.plan.steps.push(match trips {
            Trips::Counted { count, is_reversed } => {
                PlanStep::Counted { count, is_reversed, rows: spans, body }
            }
            Trips::While => PlanStep::While { predicate: buffers[0], body },
        });
        Ok(self.reclaim(&places))
    }

    /// Runs one of two arms, which fill `results`. Those are scratch buffers of their own.
    pub fn branch(
        &mut self,
        predicate: PlanValue,
        arguments: Vec<PlanValue>,
        results: &[PlanValue],
        arm: &mut Arm,
    ) -> Result<()> {
        // Only one arm runs, so each may write to the arguments that nothing else uses.
        let places: Vec<_> = arguments.into_iter().map(|argument| argument.place()).collect();
        let buffers: Vec<_> = results.iter().map(|result| *result.buffer).collect();
        let mut plan = |number| {
            self.block(&mut |builder| {
                let values = arm(builder, number, builder.reclaim(&places))?;
                builder.deliver(values, &buffers)
            })
        };
        let arms = [plan(0)?, plan(1)?];
        self.plan.steps.push(PlanStep::Branch { predicate: predicate.span(), arms });
        Ok(())
    }
}
