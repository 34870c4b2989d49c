//! Runs a plan.

use super::{Home, Place, Plan, PlanStep, Span};
use crate::cpu::{self, Bytes, Input, Output, first_outside};
use crate::error::Result;
use std::{ptr, slice};

/// One run. The memory of every buffer lives for `'a`.
struct Run<'a> {
    plan: &'a Plan,
    /// Of each buffer.
    addresses: Vec<usize>,
    /// The operands of the present kernel. They are kept here so that a step allocates no list.
    inputs: Vec<Input<'a>>,
    outputs: Vec<Output<'a>>,
}

impl Plan {
    /// The operands are contiguous, and have the sizes for which the plan was made.
    pub fn run(&self, inputs: &[Input], outputs: &mut [Output]) -> Result<()> {
        let input = &|at: usize| Some(ptr::from_ref(inputs[at].elements()));
        let output = &mut |at: usize, _| Some(ptr::from_mut(outputs[at].elements_mut()));
        // SAFETY: all that memory is borrowed here, and the plan asks for each output once.
        unsafe { self.run_at(input, output) }.expect("each operand has its memory")
    }

    /// As `run`, on memory that starts with each operand's elements. It declines if one has none.
    /// `output` is also told how many bytes those take.
    ///
    /// # Safety
    /// The memory must stay valid meanwhile. The elements of an output must be writable, and overlap
    /// those of no other operand.
    pub unsafe fn run_at(
        &self,
        input: &dyn Fn(usize) -> Option<*const [u8]>,
        output: &mut dyn FnMut(usize, usize) -> Option<*mut [u8]>,
    ) -> Option<Result<()>> {
        let mut scratch = match Bytes::new(self.scratch_bytes, 1) {
            Ok(scratch) => scratch,
            Err(error) => return Some(Err(error)),
        };
        let scratch = scratch.as_mut_ptr().expose_provenance();
        let mut addresses = Vec::with_capacity(self.buffers.len());
        for buffer in &self.buffers {
            let start = |memory: *const [u8]| {
                (memory.len() >= buffer.size).then(|| memory.expose_provenance())
            };
            addresses.push(match buffer.home {
                Home::Constants => self.constants.as_ptr().expose_provenance(),
                Home::Scratch(offset) => scratch + offset,
                // An empty view's offset may lie anywhere. A row is placed before it is used.
                _ if buffer.size == 0 => scratch,
                Home::Row { .. } => 0,
                Home::Input(at) => start(input(at)?)?,
                Home::Output(at) => start(output(at, buffer.size)?)?,
            });
        }
        let mut run = Run { plan: self, addresses, inputs: Vec::new(), outputs: Vec::new() };
        Some(run.steps(&self.steps))
    }
}

impl<'a> Run<'a> {
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn steps(&mut self, steps: &'a [PlanStep]) -> Result<()> {
        for step in steps {
            match step {
                PlanStep::Compiled { function, segment } => {
                    let table = self.addresses.as_ptr().expose_provenance();
                    // SAFETY: a nest stays within the sizes of its buffers, whose addresses these are.
                    unsafe { self.plan.functions[*function].call(table, *segment, 0) };
                }
                PlanStep::Elementwise { run, inputs, output } => {
                    let mut values: [&[u8]; 3] = Default::default();
                    for (values, input) in values.iter_mut().zip(inputs) {
                        *values = self.span(input);
                    }
                    // SAFETY: the builder has checked that no input shares the output's buffer.
                    let memory = unsafe { self.memory_mut(output.0) };
                    run.run(&mut memory[output.1.clone()], &values);
                }
                PlanStep::Kernel { kernel, inputs, outputs, function } => {
                    for place in inputs {
                        self.inputs.push(self.input(place));
                    }
                    for Place { buffer, layout, dtype } in outputs {
                        // SAFETY: the builder has checked that no other operand shares the buffer.
                        let memory = unsafe { self.memory_mut(*buffer) };
                        self.outputs.push(Output { memory, layout, dtype: *dtype });
                    }
                    let result = cpu::run(kernel, &self.inputs, &mut self.outputs);
                    self.inputs.clear();
                    self.outputs.clear();
                    result.map_err(|error| error.in_function(function))?;
                }
                PlanStep::Check { values, range, error } => {
                    if let Some(value) = first_outside(&self.input(values), *range)? {
                        return Err(error(value));
                    }
                }
                PlanStep::CheckOne { buffer, offset, range, error } => {
                    let bytes =
                        self.memory(*buffer)[*offset..].first_chunk().expect("it holds an int64");
                    let value = i64::from_ne_bytes(*bytes);
                    if value < *range.start() || value > *range.end() {
                        return Err(error(value.into()));
                    }
                }
                PlanStep::Swap(first, second) => self.addresses.swap(*first, *second),
                PlanStep::Branch { predicate, arms } => {
                    self.steps(&arms[usize::from(self.span(predicate)[0] == 0)])?;
                }
                PlanStep::While { predicate, body } => {
                    while self.memory(*predicate)[0] != 0 {
                        self.steps(body)?;
                    }
                }
                &PlanStep::Counted { count, is_reversed, ref rows, ref body } => {
                    for trip in 0..count {
                        let position = if is_reversed { count - 1 - trip } else { trip };
                        for (row, (whole, bytes)) in rows {
                            let offset = position as usize * self.plan.buffers[*row].size;
                            self.addresses[*row] = self.addresses[*whole] + bytes.start + offset;
                        }
                        self.steps(body)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn memory(&self, buffer: usize) -> &'a [u8] {
        let start = ptr::with_exposed_provenance(self.addresses[buffer]);
        // SAFETY: each address is of as many live bytes as its buffer has. No step keeps a slice, and
        // none writes to what it reads through this one.
        unsafe { slice::from_raw_parts(start, self.plan.buffers[buffer].size) }
    }

    /// # Safety
    /// The buffer must be writable, and no other slice of it may be in use.
    unsafe fn memory_mut(&self, buffer: usize) -> &'a mut [u8] {
        let start = ptr::with_exposed_provenance_mut(self.addresses[buffer]);
        // SAFETY: as in `memory`, and the caller vouches for the rest.
        unsafe { slice::from_raw_parts_mut(start, self.plan.buffers[buffer].size) }
    }

    fn span(&self, (buffer, bytes): &Span) -> &'a [u8] {
        &self.memory(*buffer)[bytes.clone()]
    }

    fn input(&self, place: &'a Place) -> Input<'a> {
        Input { memory: self.memory(place.buffer), layout: &place.layout, dtype: place.dtype }
    }
}
