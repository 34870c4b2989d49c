//! The `Gather` kernel.

use super::addresses::{Pairing, Run, position};
use super::copy::{SHORTEST_ROW, copy_row};
use super::{Input, Output, by_width};
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::typed::{cast_slice, cast_slice_mut};
use bytemuck::Pod;

pub fn gather(mode: IndexMode, inputs: &[Input], output: &mut Output) -> Result<()> {
    let (array, width) = (&inputs[0], output.dtype.width());
    let pairing = Pairing::new(mode, array.layout, output.layout, &inputs[1..], 2);
    pairing.for_each(&mut |tile, places| {
        let start = pairing.plain_walk().address(&tile.start) as usize;
        let out = &mut output.memory[start * width..];
        let (run, addresses) = (pairing.run, places.at);
        let memory = &array.memory[places.bytes(width, array.memory)];
        places.warm(memory);
        match (run.length, run.indexed_step, run.length * width) {
            (1, ..) => pick(width, memory, addresses, out),
            // Pixels and points are short rows, which move best as one value each.
            (_, 1, 3) => pick_rows::<3>(width, memory, addresses, out),
            (_, 1, 4) => pick_rows::<4>(width, memory, addresses, out),
            (_, 1, 8) => pick_rows::<8>(width, memory, addresses, out),
            (_, 1, 12) => pick_rows::<12>(width, memory, addresses, out),
            (_, 1, 16) => pick_rows::<16>(width, memory, addresses, out),
            _ => by_width!(width, pick_runs(run, memory, addresses, out)),
        }
    })
}

/// Copies the element at each address to `out`.
#[inline(never)]
pub fn pick(width: usize, memory: &[u8], addresses: &[i32], out: &mut [u8]) {
    by_width!(width, pick_of(memory, addresses, out));
}

fn pick_of<T: Pod>(memory: &[u8], addresses: &[i32], out: &mut [u8]) {
    let memory: &[T] = cast_slice(memory);
    let at = |place| memory[position(place, memory.len())];
    let (groups, rest) = addresses.as_chunks::<4>();
    let (out_groups, out_rest) = cast_slice_mut::<u8, T>(out)[..addresses.len()].as_chunks_mut();
    // Four loads at a time keep more cache misses in flight.
    for (out, group) in out_groups.iter_mut().zip(groups) {
        *out = [at(group[0]), at(group[1]), at(group[2]), at(group[3])];
    }
    for (out, &address) in out_rest.iter_mut().zip(rest) {
        *out = at(address);
    }
}

fn pick_rows<const BYTES: usize>(width: usize, memory: &[u8], addresses: &[i32], out: &mut [u8]) {
    for (out, &address) in out.as_chunks_mut::<BYTES>().0.iter_mut().zip(addresses) {
        out.copy_from_slice(&memory[address as usize * width..][..BYTES]);
    }
}

fn pick_runs<T: Pod>(run: Run, memory: &[u8], addresses: &[i32], out: &mut [u8]) {
    let memory: &[T] = cast_slice(memory);
    for (out, &address) in cast_slice_mut::<u8, T>(out).chunks_exact_mut(run.length).zip(addresses)
    {
        if run.length >= SHORTEST_ROW {
            copy_row(run.length, (out, 0, 1), (memory, address as isize, run.indexed_step));
            continue;
        }
        for (k, out) in out.iter_mut().enumerate() {
            *out = memory[(address as isize + k as isize * run.indexed_step) as usize];
        }
    }
}
