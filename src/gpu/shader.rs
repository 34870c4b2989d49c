//! Assembles one dispatch: a WGSL body, with its bindings and parameters declared around it.
//!
//! The body defines `fn invoke(i: u32)`. Values are raw bits, as `scalar::wgsl` describes.
//! Sizes and offsets are parameters, so that one pipeline serves every shape.

use super::plan::{Dispatch, WORKGROUP_SIZE};
use super::rates::Work;
use super::{Plan, Slot, SlotView};
use crate::dtype::{DType, Element};
use crate::scalar::Signature;
use crate::scalar::wgsl::{self, Size};
use std::fmt::{Arguments, Write};

/// What an invocation spends on addresses and loops at each step, in instructions.
const STEP_INSTRUCTIONS: usize = 16;

/// A buffer as a flat list of elements.
#[derive(Clone, Copy)]
pub struct Port<'a> {
    buffer: &'a Slot,
    pub dtype: DType,
    /// Bytes from one element to the next.
    width: usize,
    offset: usize,
}

/// The forms in which a shader takes an operand.
pub trait Bind<'a> {
    /// The operand's whole storage, to be indexed by address.
    fn storage(&self) -> Port<'a>;

    /// A contiguous operand, from its first element.
    fn port(&self) -> Port<'a>;
}

impl<'a> Bind<'a> for SlotView<'a> {
    fn storage(&self) -> Port<'a> {
        Port { buffer: self.memory, dtype: self.dtype, width: self.dtype.width(), offset: 0 }
    }

    fn port(&self) -> Port<'a> {
        Port { offset: self.layout.offset, ..self.storage() }
    }
}

/// Temporary elements. Narrow ones get a whole word each, which needs no atomics.
pub struct Scratch {
    pub buffer: Slot,
    dtype: DType,
}

impl Scratch {
    pub fn new(plan: &Plan, count: usize, dtype: DType) -> Self {
        Self { buffer: plan.allocate(count, dtype.width().max(4)), dtype }
    }

    pub fn port(&self) -> Port<'_> {
        Port {
            buffer: &self.buffer,
            dtype: self.dtype,
            width: self.dtype.width().max(4),
            offset: 0,
        }
    }
}

#[derive(Default)]
pub struct Shader {
    declarations: String,
    members: String,
    parameters: Vec<u32>,
    /// Each buffer, with the width of its elements.
    buffers: Vec<(Slot, usize)>,
    /// What one step of an invocation runs, beside its addresses.
    size: Size,
    /// The steps of one invocation, less one.
    repeats: usize,
    /// Those of one invocation, where they are the hardware's own.
    multiply_adds: usize,
}

impl Shader {
    /// Counts an expression in the work of each step.
    pub fn weigh(&mut self, expression: &str) -> &mut Self {
        self.size += wgsl::size(expression);
        self
    }

    /// Whether what has been weighed is much less work in its twins, which run on the hardware's
    /// floats. The body knows this as `IS_QUICK`.
    pub fn is_quick(&self) -> bool {
        self.size.is_quick()
    }

    /// Says that an invocation goes through its operands and its arithmetic about this many times.
    pub fn steps(&mut self, steps: usize) -> &mut Self {
        self.repeats = steps.saturating_sub(1);
        self
    }

    /// Says that an invocation's arithmetic is this many of the hardware's multiply-adds, in tiles.
    pub fn multiply_adds(&mut self, count: usize) -> &mut Self {
        (self.multiply_adds, self.size) = (count, Size::default());
        self
    }

    #[inline(never)]
    pub fn declare(&mut self, text: Arguments) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = writeln!(self.declarations, "{text}");
        self
    }

    /// Declares `p.name: u32`.
    pub fn parameter(&mut self, name: &str, value: usize) -> &mut Self {
        let _ = write!(self.members, "{name}: u32, ");
        self.parameters.push(value as u32);
        self
    }

    /// Declares `fn name() -> T`, which gives a value that is passed as parameters.
    pub fn constant(&mut self, name: &str, element: Element) -> &mut Self {
        let mut words = String::new();
        for (k, &word) in element.words().iter().enumerate() {
            self.parameter(&format!("{name}_{k}"), word as usize);
            let _ = write!(words, "p.{name}_{k}, ");
        }
        let value = wgsl::value_type(element.dtype);
        self.declare(format_args!("fn {name}() -> {value} {{ return {value}({words}); }}"))
    }

    /// Declares `name` as the type of a dtype's values.
    pub fn alias(&mut self, name: &str, dtype: DType) -> &mut Self {
        self.declare(format_args!("alias {name} = {};", wgsl::value_type(dtype)))
    }

    /// Declares `fn name(a, b)` for a binary operation.
    pub fn binary(&mut self, name: &str, signature: Signature) -> &mut Self {
        let [a, b, result] =
            [signature.inputs[0], signature.inputs[1], signature.output].map(wgsl::value_type);
        let value = wgsl::apply(signature, &["a", "b"]);
        self.weigh(&value);
        self.declare(format_args!("fn {name}(a: {a}, b: {b}) -> {result} {{ return {value}; }}"))
    }

    /// Declares `fn name(a)` for a cast.
    pub fn cast(&mut self, name: &str, from: DType, to: DType) -> &mut Self {
        let (a, result) = (wgsl::value_type(from), wgsl::value_type(to));
        let value = wgsl::cast(from, to, "a");
        self.weigh(&value);
        self.declare(format_args!("fn {name}(a: {a}) -> {result} {{ return {value}; }}"))
    }

    /// Declares `fn name(i: u32) -> T`.
    pub fn read(&mut self, name: &str, port: Port) -> &mut Self {
        self.bind(name, port, "read", false)
    }

    /// Declares `fn name(i: u32) -> T` and `fn set_name(i: u32, value: T)`. The buffer must not
    /// be bound a second time.
    pub fn write(&mut self, name: &str, port: Port) -> &mut Self {
        let (lanes, bits) = (4 / port.width.min(4), 8 * port.width);
        self.bind(name, port, "read_write", lanes > 1);
        let store = if lanes == 1 {
            format!("{name}_data[at] = value;")
        } else {
            // Other invocations own the rest of the word, and flip only their own bits.
            let word = format!("&{name}_data[at / {lanes}u]");
            format!("atomicXor({word}, ({name}(i) ^ value) << (at % {lanes}u * {bits}u));")
        };
        let value = wgsl::value_type(port.dtype);
        self.declare(format_args!(
            "fn set_{name}(i: u32, value: {value}) {{ let at = p.{name}_offset + i; {store} }}"
        ))
    }

    /// Declares `fn name(i: u32) -> u32` and `name_data`, the whole storage as vectors of four words.
    pub fn fours(&mut self, name: &str, operand: &SlotView, access: &str) -> &mut Self {
        self.buffers.push((operand.memory.clone(), 4));
        let binding = self.buffers.len();
        self.declare(format_args!(
            "@group(0) @binding({binding}) var<storage, {access}> {name}_data: array<vec4u>;\n\
             fn {name}(i: u32) -> u32 {{ return {name}_data[i / 4u][i % 4u]; }}"
        ))
    }

    /// Declares `fn name(i: u32) -> T` and the plain words `name_data`, for a body in which each
    /// invocation owns whole words.
    pub fn write_words(&mut self, name: &str, port: Port) -> &mut Self {
        self.bind(name, port, "read_write", false)
    }

    /// Declares the words `name_data` as atomics, for a port that starts with its buffer.
    pub fn atomics(&mut self, name: &str, port: Port) -> &mut Self {
        self.bind(name, Port { dtype: DType::Uint32, width: 4, ..port }, "read_write", true)
    }

    fn bind(&mut self, name: &str, port: Port, access: &str, atomic: bool) -> &mut Self {
        self.buffers.push((port.buffer.clone(), port.width));
        let (binding, value) = (self.buffers.len(), wgsl::value_type(port.dtype));
        let (lanes, bits) = (4 / port.width.min(4), 8 * port.width);
        let word = format!("{name}_data[at / {lanes}u]");
        let word = if atomic { format!("atomicLoad(&{word})") } else { word };
        let load = match lanes {
            1 if !atomic => format!("{name}_data[at]"),
            1 => word,
            _ => format!("({word} >> (at % {lanes}u * {bits}u)) & {}u", (1 << bits) - 1),
        };
        let stored = if atomic { "atomic<u32>" } else { value };
        self.parameter(&format!("{name}_offset"), port.offset).declare(format_args!(
            "@group(0) @binding({binding}) var<storage, {access}> {name}_data: array<{stored}>;\n\
             fn {name}(i: u32) -> {value} {{ let at = p.{name}_offset + i; return {load}; }}"
        ))
    }

    /// Calls the body's `invoke` for each `i` below `count`. The body must use every binding.
    pub fn run(&mut self, plan: &Plan, count: usize, body: &str) {
        if count > 0 {
            let source = self.source(count, body);
            self.dispatch(plan, source, count.div_ceil(WORKGROUP_SIZE));
        }
    }

    /// Ends the declarations, and gives the module that `run` would, without its library functions.
    pub fn source(&mut self, count: usize, body: &str) -> String {
        let call = format_args!(
            "let i = group * {WORKGROUP_SIZE}u + lane;\n  if i < p.invocations {{ invoke(i); }}"
        );
        self.parameter("invocations", count).module(body, call)
    }

    /// Calls the body's `invoke(group, lane)`, which may use barriers, in all 128 lanes of `count`
    /// workgroups.
    pub fn run_workgroups(&mut self, plan: &Plan, count: usize, body: &str) {
        if count > 0 {
            let source = self.workgroup_source(body);
            self.dispatch(plan, source, count);
        }
    }

    /// As `source`, for `run_workgroups`.
    pub fn workgroup_source(&self, body: &str) -> String {
        self.module(body, format_args!("invoke(group, lane);"))
    }

    /// The first two parameters are the range of workgroups, since a heavy dispatch runs in pieces.
    fn module(&self, body: &str, call: Arguments) -> String {
        let (Self { declarations, members, .. }, is_quick) = (self, self.is_quick());
        format!(
            "struct Parameters {{ first_group: u32, end_group: u32, {members}}}\n\
             @group(0) @binding(0) var<uniform> p: Parameters;\n\
             const IS_QUICK = {is_quick};\n{declarations}{body}\n\
             @compute @workgroup_size({WORKGROUP_SIZE})\n\
             fn main(@builtin(workgroup_id) id: vec3<u32>, \
             @builtin(num_workgroups) grid: vec3<u32>, \
             @builtin(local_invocation_index) lane: u32) {{\n  \
             let group = p.first_group + id.y * grid.x + id.x;\n  \
             if group >= p.end_group {{ return; }}\n  {call}\n}}\n"
        )
    }

    fn dispatch(&mut self, plan: &Plan, source: String, workgroups: usize) {
        let invocations = workgroups as f64 * WORKGROUP_SIZE as f64;
        let steps = invocations * (self.repeats + 1) as f64;
        let mut work = Work {
            instructions: steps * (STEP_INSTRUCTIONS + self.size.quick / 2) as f64,
            multiply_adds: invocations * self.multiply_adds as f64,
            bytes: 0.0,
        };
        let mut buffers = Vec::new();
        for (slot, width) in &self.buffers {
            // What is read again comes from a cache.
            work.bytes += (steps * *width as f64).min(slot.bytes as f64);
            buffers.push(slot.number);
        }
        let (shader, parameters) = (plan.shader(source), std::mem::take(&mut self.parameters));
        plan.push(Dispatch { shader, parameters, buffers, workgroups, work });
    }
}
