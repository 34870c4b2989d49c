//! Routines driven by a boolean mask. Their loops do not branch on its values.

use super::{Input, Output, by_width};
use crate::vector::sixteen_bits;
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

/// The position of the first element that is `value`.
pub fn find(mask: &[u8], value: u8) -> Option<usize> {
    let flip = u64::from(value).wrapping_sub(1);
    mask.chunks(64).enumerate().find_map(|(index, chunk)| {
        let at = (bits(chunk) ^ flip).trailing_zeros() as usize;
        (at < chunk.len()).then_some(64 * index + at)
    })
}

/// A bit for each of up to 64 elements.
#[inline(always)]
fn bits(mask: &[u8]) -> u64 {
    let quarter = |vector| u64::from(sixteen_bits(vector));
    match mask.as_chunks().0 {
        &[a, b, c, d] => quarter(a) | quarter(b) << 16 | quarter(c) << 32 | quarter(d) << 48,
        _ => few_bits(mask),
    }
}

#[inline(never)]
fn few_bits(mask: &[u8]) -> u64 {
    let (vectors, rest) = mask.as_chunks();
    let high = rest.iter().rfold(0, |bits, &set| bits << 1 | u64::from(set));
    vectors.iter().rfold(high, |bits, &vector| bits << 16 | u64::from(sixteen_bits(vector)))
}

/// Clears the lowest bit that is set, and gives its position, or 64 if there is none.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> u32 {
    std::mem::replace(bits, *bits & bits.wrapping_sub(1)).trailing_zeros()
}

/// Writes the positions of the true elements, and gives their number. It may write garbage after them.
#[inline(never)]
fn write_positions(mask: &[u8], out: &mut [i64]) -> usize {
    let mut found = 0;
    for (index, chunk) in mask.chunks(64).enumerate() {
        let (mut bits, first) = (bits(chunk), 64 * index as i64);
        // Masks of regions are mostly long runs.
        if bits == u64::MAX
            && let Some(slots) = out[found..].first_chunk_mut::<64>()
        {
            slots.iter_mut().zip(first..).for_each(|(slot, position)| *slot = position);
            found += 64;
            continue;
        }
        let end = out.len().min(found + bits.count_ones() as usize);
        let mut next = || first + i64::from(take_lowest(&mut bits));
        // Eight at a time, since where the loop ends cannot be predicted.
        while found < end
            && let Some(slots) = out[found..].first_chunk_mut::<8>()
        {
            *slots = [next(), next(), next(), next(), next(), next(), next(), next()];
            found += 8;
        }
        out[found.min(end)..end].fill_with(next);
        found = end;
    }
    found
}

#[cfg_attr(not(debug_assertions), track_caller)]
pub fn nonzero(mask: &Input, output: &mut Output) {
    let Some((&row_length, outer)) = mask.layout.shape.split_last() else { return };
    let count = output.layout.shape[1];
    let (leading, columns) = output.elements_mut::<i64>().split_at_mut(outer.len() * count);
    let mut row_position = vec![0; outer.len()];
    let mut found = 0;
    for row in mask.elements::<u8>().chunks_exact(row_length) {
        let first = found;
        found += write_positions(row, &mut columns[first..]);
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
    by_width!(output.dtype.width(), place_of(inputs, output));
}

#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
fn place_of<T: Pod>(inputs: &[Input], output: &mut Output) {
    let (values, old, mut next) = (inputs[1].elements::<T>(), inputs[2].elements::<T>(), 0);
    let chunks = inputs[0].elements().chunks(64).zip(old.chunks(64));
    for (out, (mask, old)) in output.elements_mut().chunks_mut(64).zip(chunks) {
        out.copy_from_slice(old);
        let mut bits = bits(mask);
        while bits != 0 {
            let end = values.len().min(next + bits.count_ones() as usize);
            values[next..end]
                .iter()
                .for_each(|&value| out[take_lowest(&mut bits) as usize] = value);
            next = if end == values.len() { 0 } else { end };
        }
    }
}
