//! A program for the CPU whose sizes are all known, planned once and then run with no general
//! machinery. Its buffers are laid out beforehand, its small kernels are compiled to wasm, and it
//! holds its own loops and branches. Nothing here knows arrays or graphs.
//!
//! A step names its buffers by number, and finds their addresses in a table. So a loop passes on
//! its carry, and moves to its next row, by changing that table.

mod builder;
mod chain;
mod kernels;
mod lanes;
mod modules;
mod nest;
mod product_tiles;
mod reductions;
mod run;

pub use builder::{Builder, PlanValue, Rows, Trips};
pub use chain::CHAINS;
pub use product_tiles::fused_tile;

use crate::cpu::assembler::CompiledFunction;
use crate::dtype::DType;
use crate::error::Error;
use crate::kernel::Kernel;
use crate::layout::Layout;
use crate::scalar::{Interval, Loop};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

pub struct Plan {
    steps: Vec<PlanStep>,
    buffers: Vec<Buffer>,
    /// The bytes that all scratch buffers take together.
    pub scratch_bytes: usize,
    /// A rough time in nanoseconds for its slowest kernel.
    pub greatest_cost: f64,
    constants: Vec<Vector>,
    functions: Vec<Rc<dyn CompiledFunction>>,
}

/// Sixteen bytes, aligned for any dtype.
type Vector = [u64; 2];

/// The number of the buffer that holds a plan's constants.
const CONSTANTS: usize = 0;

#[derive(Clone, Copy)]
struct Buffer {
    /// In bytes.
    size: usize,
    home: Home,
}

/// Where a buffer lies when a run starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Constants,
    Input(usize),
    Output(usize),
    /// At this offset in the scratch memory. Only these change places.
    Scratch(usize),
    /// Within another buffer, where a loop puts it.
    Row {
        is_writable: bool,
    },
}

/// Some elements of a buffer.
#[derive(Clone)]
struct Place {
    buffer: usize,
    layout: Rc<Layout>,
    dtype: DType,
}

/// Some bytes of a buffer.
type Span = (usize, Range<usize>);

/// A step that writes to a buffer reads no other buffer that overlaps it.
enum PlanStep {
    /// One segment of one of the plan's functions.
    Compiled {
        function: usize,
        segment: usize,
    },
    /// An operation that has no SIMD code, on contiguous elements.
    Elementwise {
        run: Loop,
        inputs: Vec<Span>,
        output: Span,
    },
    Kernel {
        kernel: Kernel,
        inputs: Vec<Place>,
        outputs: Vec<Place>,
        function: &'static str,
    },
    Check {
        values: Place,
        range: Interval,
        error: Box<dyn Fn(i128) -> Error>,
    },
    /// A check of one int64, such as a loop's index, at an offset in a buffer.
    CheckOne {
        buffer: usize,
        offset: usize,
        range: RangeInclusive<i64>,
        error: Box<dyn Fn(i128) -> Error>,
    },
    /// Two scratch buffers of one size change places.
    Swap(usize, usize),
    /// The first arm runs if a boolean is true, and otherwise the second.
    Branch {
        predicate: Span,
        arms: [Vec<PlanStep>; 2],
    },
    /// Each row is a buffer, and the bytes that it goes through.
    Counted {
        count: u64,
        is_reversed: bool,
        rows: Vec<(usize, Span)>,
        body: Vec<PlanStep>,
    },
    /// The body runs for as long as the boolean in a buffer is true.
    While {
        predicate: usize,
        body: Vec<PlanStep>,
    },
}
