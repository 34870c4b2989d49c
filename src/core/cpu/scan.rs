//! The `Scan` routine, which combines elements in order, as NumPy does.

use super::{Input, Output};
use crate::dtype::DType;
use crate::scalar::{Loop, Op, Signature};
use crate::typed::{cast_slice, cast_slice_mut};
use bytemuck::Pod;

/// Shorter rows do not repay a call of the SIMD loop.
const WIDE_ROW: usize = 8;

/// Scans one block, whose rows have the given number of elements.
type Columns = fn(&mut [u8], &[u8], usize);

#[cfg_attr(not(debug_assertions), track_caller)]
pub fn scan(op: Op, input: &Input, output: &mut Output) {
    let (length, mut dtype) = (input.layout.shape[1], input.dtype);
    let row = input.layout.shape[2] * dtype.width();
    if op == Op::Add {
        dtype = dtype.real();
    }
    let inner = row / dtype.width();
    let by_columns = column_loop(op, dtype).filter(|_| inner < WIDE_ROW);
    let combine = Loop::new(Signature::exact(op, dtype));
    let blocks = input.elements::<u8>().chunks_exact(length * row);
    for (out, block) in output.elements_mut::<u8>().chunks_exact_mut(length * row).zip(blocks) {
        if let Some(by_columns) = by_columns {
            by_columns(out, block, inner);
            continue;
        }
        out[..row].copy_from_slice(&block[..row]);
        for start in (row..block.len()).step_by(row) {
            let (done, rest) = out.split_at_mut(start);
            combine.run(&mut rest[..row], &[&done[start - row..], &block[start..start + row]]);
        }
    }
}

fn column_loop(op: Op, dtype: DType) -> Option<Columns> {
    use DType::*;
    macro_rules! with {
        ($combine:expr) => {
            Some(|out, block, inner| columns(out, block, inner, $combine))
        };
    }
    match (op, dtype) {
        (Op::Add, Int32 | Uint32) => with!(u32::wrapping_add),
        (Op::Add, Int64 | Uint64) => with!(u64::wrapping_add),
        (Op::Add, Float32) => with!(|a: f32, b| a + b),
        (Op::Add, Float64) => with!(|a: f64, b| a + b),
        (Op::Multiply, Int64 | Uint64) => with!(u64::wrapping_mul),
        (Op::Multiply, Float32) => with!(|a: f32, b| a * b),
        (Op::Multiply, Float64) => with!(|a: f64, b| a * b),
        _ => None,
    }
}

#[inline(always)]
fn columns<T: Pod>(out: &mut [u8], block: &[u8], inner: usize, combine: impl Fn(T, T) -> T) {
    let block: &[T] = cast_slice(block);
    let out: &mut [T] = &mut cast_slice_mut(out)[..block.len()];
    for column in 0..inner {
        let (mut running, mut at) = (block[column], column + inner);
        out[column] = running;
        while at < block.len() {
            running = combine(running, block[at]);
            out[at] = running;
            at += inner;
        }
    }
}
