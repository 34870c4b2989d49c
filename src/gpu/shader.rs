//! Assembles one dispatch: a WGSL body, with its bindings and parameters declared around it.
//!
//! The body defines `fn invoke(i: u32)`. Values are raw bits, as `scalar::wgsl` describes.
//! Sizes and offsets are parameters, so that one pipeline serves every shape.

use super::device::WORKGROUP_SIZE;
use super::{Buffer, BufferView, Gpu};
use crate::dtype::{DType, Element};
use crate::scalar::{Signature, wgsl};
use std::fmt::{Arguments, Write};
use std::rc::Rc;

/// A buffer as a flat list of elements.
#[derive(Clone, Copy)]
pub struct Port<'a> {
    /// `None` in a shader that is only shown.
    buffer: Option<&'a Buffer>,
    pub dtype: DType,
    /// Bytes from one element to the next.
    width: usize,
    offset: usize,
}

/// An operand that has no buffer if the shader is only shown.
pub type Binding<'a> = crate::kernel::MemoryView<'a, Option<&'a Buffer>>;

/// The forms in which a shader takes an operand.
pub trait Bind<'a> {
    fn binding(&self) -> Binding<'a>;

    /// The operand's whole storage, to be indexed by address.
    fn storage(&self) -> Port<'a> {
        let Binding { memory, dtype, .. } = self.binding();
        Port { buffer: memory, dtype, width: dtype.width(), offset: 0 }
    }

    /// A contiguous operand, from its first element.
    fn port(&self) -> Port<'a> {
        Port { offset: self.binding().layout.offset, ..self.storage() }
    }
}

impl<'a> Bind<'a> for BufferView<'a> {
    fn binding(&self) -> Binding<'a> {
        Binding { memory: Some(self.memory), layout: self.layout, dtype: self.dtype }
    }
}

impl<'a> Bind<'a> for Binding<'a> {
    fn binding(&self) -> Self {
        *self
    }
}

/// Temporary elements. Narrow ones get a whole word each, which needs no atomics.
pub struct Scratch {
    pub buffer: Buffer,
    dtype: DType,
}

impl Scratch {
    pub fn new(gpu: &Rc<Gpu>, count: usize, dtype: DType) -> Self {
        Self { buffer: gpu.allocate(count * dtype.width().max(4)), dtype }
    }

    pub fn port(&self) -> Port<'_> {
        Port {
            buffer: Some(&self.buffer),
            dtype: self.dtype,
            width: self.dtype.width().max(4),
            offset: 0,
        }
    }
}

#[derive(Default)]
pub struct Shader<'a> {
    declarations: String,
    members: String,
    parameters: Vec<u32>,
    buffers: Vec<&'a wgpu::Buffer>,
    bindings: usize,
}

impl<'a> Shader<'a> {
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
        self.declare(format_args!("fn {name}(a: {a}, b: {b}) -> {result} {{ return {value}; }}"))
    }

    /// Declares `fn name(a)` for a cast.
    pub fn cast(&mut self, name: &str, from: DType, to: DType) -> &mut Self {
        let (a, result) = (wgsl::value_type(from), wgsl::value_type(to));
        let value = wgsl::cast(from, to, "a");
        self.declare(format_args!("fn {name}(a: {a}) -> {result} {{ return {value}; }}"))
    }

    /// Declares `fn name(i: u32) -> T`.
    pub fn read(&mut self, name: &str, port: Port<'a>) -> &mut Self {
        self.bind(name, port, "read", false)
    }

    /// Declares `fn name(i: u32) -> T` and `fn set_name(i: u32, value: T)`. The buffer must not
    /// be bound a second time.
    pub fn write(&mut self, name: &str, port: Port<'a>) -> &mut Self {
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

    /// Declares `fn name(i: u32) -> T` and the plain words `name_data`, for a body in which each
    /// invocation owns whole words.
    pub fn write_words(&mut self, name: &str, port: Port<'a>) -> &mut Self {
        self.bind(name, port, "read_write", false)
    }

    fn bind(&mut self, name: &str, port: Port<'a>, access: &str, atomic: bool) -> &mut Self {
        self.buffers.extend(port.buffer.map(|buffer| &buffer.raw));
        self.bindings += 1;
        let (binding, value) = (self.bindings, wgsl::value_type(port.dtype));
        let (lanes, bits) = (4 / port.width.min(4), 8 * port.width);
        let word = format!("{name}_data[at / {lanes}u]");
        let word = if atomic { format!("atomicLoad(&{word})") } else { word };
        let load = match lanes {
            1 => format!("{name}_data[at]"),
            _ => format!("({word} >> (at % {lanes}u * {bits}u)) & {}u", (1 << bits) - 1),
        };
        let stored = if atomic { "atomic<u32>" } else { value };
        self.parameter(&format!("{name}_offset"), port.offset).declare(format_args!(
            "@group(0) @binding({binding}) var<storage, {access}> {name}_data: array<{stored}>;\n\
             fn {name}(i: u32) -> {value} {{ let at = p.{name}_offset + i; return {load}; }}"
        ))
    }

    /// Calls the body's `invoke` for each `i` below `count`. The body must use every binding.
    pub fn run(&mut self, gpu: &Gpu, count: usize, body: &str) {
        if count > 0 {
            gpu.dispatch(self.source(count, body), &self.parameters, &self.buffers, count);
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
    pub fn run_workgroups(&mut self, gpu: &Gpu, count: usize, body: &str) {
        if count > 0 {
            let source = self.workgroup_source(count, body);
            gpu.dispatch(source, &self.parameters, &self.buffers, count * WORKGROUP_SIZE);
        }
    }

    /// As `source`, for `run_workgroups`.
    pub fn workgroup_source(&mut self, count: usize, body: &str) -> String {
        let call = format_args!("if group < p.workgroups {{ invoke(group, lane); }}");
        self.parameter("workgroups", count).module(body, call)
    }

    fn module(&self, body: &str, call: Arguments) -> String {
        let Self { declarations, members, .. } = self;
        format!(
            "struct Parameters {{ {members}}}\n\
             @group(0) @binding(0) var<uniform> p: Parameters;\n\
             {declarations}{body}\n\
             @compute @workgroup_size({WORKGROUP_SIZE})\n\
             fn main(@builtin(workgroup_id) id: vec3<u32>, \
             @builtin(num_workgroups) grid: vec3<u32>, \
             @builtin(local_invocation_index) lane: u32) {{\n  \
             let group = id.y * grid.x + id.x;\n  {call}\n}}\n"
        )
    }
}
