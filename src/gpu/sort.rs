//! A stable merge sort. In each pass, every invocation finds its place on the merge path and
//! produces a few elements.

use super::Gpu;
use super::shader::{Port, Scratch, Shader};
use crate::dtype::DType;
use crate::scalar::{Op, Signature};
use std::rc::Rc;

/// The elements that one invocation produces.
const CHUNK: usize = 16;

pub struct Sorted {
    pub keys: Scratch,
    /// The uint32 position in its row that each key came from.
    pub order: Scratch,
}

/// Sorts each of `rows` rows of `length` keys, with NaN last.
pub fn sort_rows(gpu: &Rc<Gpu>, keys: Port, rows: usize, length: usize) -> Sorted {
    let allocate = || Sorted {
        keys: Scratch::new(gpu, rows * length, keys.dtype),
        order: Scratch::new(gpu, rows * length, DType::Uint32),
    };
    let (mut sorted, mut merged) = (allocate(), allocate());
    let body = "fn invoke(i: u32) { set_keys(i, input(i)); set_order(i, i % p.length); }";
    Shader::default()
        .read("input", keys)
        .write("keys", sorted.keys.port())
        .write("order", sorted.order.port())
        .parameter("length", length)
        .run(gpu, rows * length, body);
    let mut run = 1;
    while run < length {
        let chunk = CHUNK.min(2 * run);
        Shader::default()
            .read("keys", sorted.keys.port())
            .read("order", sorted.order.port())
            .write("merged_keys", merged.keys.port())
            .write("merged_order", merged.order.port())
            .binary("before", Signature::exact(Op::SortsBefore, keys.dtype))
            .parameter("length", length)
            .parameter("run", run)
            .parameter("chunk", chunk)
            .parameter("chunks", length.div_ceil(chunk))
            .run(gpu, rows * length.div_ceil(chunk), include_str!("shaders/merge.wgsl"));
        std::mem::swap(&mut sorted, &mut merged);
        run *= 2;
    }
    sorted
}
