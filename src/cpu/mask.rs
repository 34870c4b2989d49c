//! Routines driven by a boolean mask. Their loops do not branch on its values.

use super::{Input, Output, by_width};
use bytemuck::Pod;

/// The number of true elements.
pub fn count(mask: &[u8]) -> usize {
    // Each byte of the sum holds a count of at most 255.
    let count_chunk = |chunk: &[[u8; 8]]| {
        let sums = chunk.iter().fold(0, |sums, &word| sums + u64::from_le_bytes(word));
        sums.to_le_bytes().into_iter().map(usize::from).sum::<usize>()
    };
    let (words, rest) = mask.as_chunks();
    words.chunks(252).map(count_chunk).sum::<usize>() + rest.iter().filter(|&&set| set != 0).count()
}

/// A bit for each of up to 64 elements.
fn bits(mask: &[u8]) -> u64 {
    // The product gathers the low bit of each byte in the top byte.
    let pack = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let (words, rest) = mask.as_chunks();
    let high = rest.iter().rfold(0, |bits, &set| bits << 1 | u64::from(set));
    words.iter().rfold(high, |bits, word| bits << 8 | pack(word))
}

/// Calls `visit` with the position of each true element.
#[inline]
fn for_each_set(mask: &[u8], mut visit: impl FnMut(usize)) {
    for (index, chunk) in mask.chunks(64).enumerate() {
        let mut bits = bits(chunk);
        while bits != 0 {
            visit(64 * index + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

pub fn nonzero(mask: &Input, output: &mut Output) {
    let Some((&row_length, outer)) = mask.layout.shape.split_last() else { return };
    let count = output.layout.shape[1];
    let (leading, columns) = output.elements_mut::<i64>().split_at_mut(outer.len() * count);
    let mut row_position = vec![0; outer.len()];
    let mut found = 0;
    for row in mask.elements::<u8>().chunks_exact(row_length) {
        let first = found;
        for_each_set(row, |column| {
            if let Some(slot) = columns.get_mut(found) {
                *slot = column as i64;
                found += 1;
            }
        });
        for (coordinates, &coordinate) in leading.chunks_exact_mut(count).zip(&row_position) {
            coordinates[first..found].fill(coordinate);
        }
        for (coordinate, &length) in row_position.iter_mut().zip(outer).rev() {
            *coordinate += 1;
            if *coordinate < length as i64 {
                break;
            }
            *coordinate = 0;
        }
    }
}

pub fn place(inputs: &[Input], output: &mut Output) {
    output.elements_mut::<u8>().copy_from_slice(inputs[2].elements());
    by_width!(output.dtype.width(), place_of(inputs[0].elements(), &inputs[1], output));
}

fn place_of<T: Pod>(mask: &[u8], values: &Input, output: &mut Output) {
    let (values, out) = (values.elements::<T>(), output.elements_mut::<T>());
    let mut next = 0;
    for_each_set(mask, |position| {
        out[position] = values[next];
        next = if next + 1 == values.len() { 0 } else { next + 1 };
    });
}
