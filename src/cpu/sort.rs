//! A stable radix sort. It orders entries that hold one limb of a key above a 32-bit payload,
//! and goes on to the next limb only among ties, so one loop serves every dtype.

use super::ordering::Keys;
use super::{Bytes, Input, Output, by_width};
use crate::error::Result;
use bytemuck::{Pod, cast_slice_mut};

/// Up to this length, insertion beats counting.
const SHORT: usize = 40;
/// More buckets than this fall out of the first-level cache.
const MAX_DIGIT_BITS: u32 = 11;
const BUCKETS: usize = 1 << MAX_DIGIT_BITS;

#[inline(always)]
fn limb(entry: u64) -> u32 {
    (entry >> 32) as u32
}

/// Fills the output with each row's elements in order or, if `positions`, with their positions.
pub fn sort(input: &Input, output: &mut Output, positions: bool) -> Result<()> {
    let length = input.layout.shape[input.layout.shape.len() - 1];
    let (mut entries, mut spare) = (Bytes::new(length, 8)?, Bytes::new(length, 8)?);
    let entries = &mut cast_slice_mut(&mut entries)[..length];
    let (keys, width) = (Keys::of(input), input.dtype.width());
    let mut sorter = Sorter { keys, spare: cast_slice_mut(&mut spare), counts: [[0; BUCKETS]; 2] };
    for start in (0..input.layout.size()).step_by(length) {
        if width == 4 && !positions {
            // The element itself fits the payload, which saves fetching it afterwards.
            for (entry, &bits) in entries.iter_mut().zip(&input.elements::<u32>()[start..]) {
                *entry = keys.key_of(u64::from(bits) << 32) >> 32 << 32 | u64::from(bits);
            }
            sorter.by_limb(entries);
            for (slot, &entry) in output.elements_mut()[start..].iter_mut().zip(&*entries) {
                *slot = entry as u32;
            }
            continue;
        }
        for (entry, at) in entries.iter_mut().zip(start as u64..) {
            *entry = at;
        }
        sorter.by_key(entries, 0);
        if positions {
            for (slot, &entry) in output.elements_mut()[start..].iter_mut().zip(&*entries) {
                *slot = u64::from(entry as u32) - start as u64;
            }
        } else {
            by_width!(width, fetch(input, entries, output, start));
        }
    }
    Ok(())
}

fn fetch<T: Pod>(input: &Input, entries: &[u64], output: &mut Output, start: usize) {
    let elements = input.elements::<T>();
    for (slot, &entry) in output.elements_mut()[start..].iter_mut().zip(entries) {
        *slot = elements[entry as u32 as usize];
    }
}

struct Sorter<'a> {
    keys: Keys<'a>,
    spare: &'a mut [u64],
    /// The buckets of the digit being sorted, and those of the next.
    counts: [[u32; BUCKETS]; 2],
}

impl Sorter<'_> {
    /// Orders entries whose payloads are positions, and whose keys tie before limb `first`.
    fn by_key(&mut self, entries: &mut [u64], first: usize) {
        let keys = self.keys;
        for entry in entries.iter_mut() {
            let at = *entry as u32;
            *entry = u64::from(keys.limb(at as usize, first)) << 32 | u64::from(at);
        }
        self.by_limb(entries);
        if first + 1 < keys.limbs() {
            for ties in entries.chunk_by_mut(|&a, &b| limb(a) == limb(b)) {
                if ties.len() > 1 {
                    self.by_key(ties, first + 1);
                }
            }
        }
    }

    #[inline(never)]
    fn by_limb(&mut self, entries: &mut [u64]) {
        let length = entries.len();
        if length <= SHORT {
            return insertion_sort(entries);
        }
        let (mut least, mut most, mut varying, mut ascends) = (u32::MAX, 0, 0, true);
        let first = limb(entries[0]);
        for &entry in &*entries {
            ascends &= most <= limb(entry);
            (least, most) = (least.min(limb(entry)), most.max(limb(entry)));
            varying |= limb(entry) ^ first;
        }
        if ascends {
            return;
        }
        // Only the bits in which limbs differ take passes.
        let mut shift = varying.trailing_zeros();
        let bits = (most - least).ilog2() + 1 - shift;
        let passes = bits.div_ceil(MAX_DIGIT_BITS.min(length.ilog2() + 1));
        let digit_bits = bits.div_ceil(passes);
        let mask = (1 << digit_bits) - 1;
        let digit = |entry, shift| ((limb(entry) - least).wrapping_shr(shift) & mask) as usize;

        let [counts, next_counts] = &mut self.counts;
        let (mut from, mut to) = (entries, &mut self.spare[..length]);
        next_counts[..=mask as usize].fill(0);
        for &entry in &*from {
            next_counts[digit(entry, shift) % BUCKETS] += 1;
        }
        for _ in 0..passes {
            let mut total = 0;
            for (start, count) in counts.iter_mut().zip(&mut next_counts[..=mask as usize]) {
                *start = total;
                total += std::mem::take(count);
            }
            for &entry in &*from {
                let slot = &mut counts[digit(entry, shift) % BUCKETS];
                to[*slot as usize] = entry;
                *slot += 1;
                next_counts[digit(entry, shift + digit_bits) % BUCKETS] += 1;
            }
            std::mem::swap(&mut from, &mut to);
            shift += digit_bits;
        }
        if passes % 2 == 1 {
            to.copy_from_slice(from);
        }
    }
}

fn insertion_sort(entries: &mut [u64]) {
    for next in 1..entries.len() {
        let (entry, mut at) = (entries[next], next);
        while at > 0 && limb(entries[at - 1]) > limb(entry) {
            entries[at] = entries[at - 1];
            at -= 1;
        }
        entries[at] = entry;
    }
}
