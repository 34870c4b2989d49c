//! Order statistics in linear time. Keys are counted into buckets, and only the buckets that hold
//! a wanted rank are sorted.

use super::ordering::Keys;
use super::sort::{by_key, room_for};
use super::{Bytes, Input, Output};
use crate::error::Result;
use crate::typed::cast_slice_mut;

/// More buckets would not stay in the cache.
const MOST_BUCKET_BITS: u32 = 16;
const UNWANTED: u32 = u32::MAX;

#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn order_statistics(inputs: &[Input], output: &mut Output) -> Result<()> {
    let (input, last) = (&inputs[0], output.layout.shape.len() - 1);
    let (length, count) = (input.layout.shape[last], output.layout.shape[last]);
    let bits = (length / 4 + 2).ilog2().min(MOST_BUCKET_BITS);
    let (mut room, mut wide) = (room_for(length)?, Bytes::new(length + (1 << bits), 8)?);
    let (entries, narrow) = cast_slice_mut::<u8, u64>(&mut wide).split_at_mut(length);
    let room = cast_slice_mut(&mut room);
    let (ends, skipped) = cast_slice_mut::<_, u32>(narrow)[..2 << bits].split_at_mut(1 << bits);
    let (keys, width) = (Keys::of(input), input.dtype.width());
    let (elements, mut slots) = (input.elements::<u8>(), output.elements_mut().chunks_mut(width));
    for (row, ranks) in inputs[1].elements::<u32>().chunks(count).enumerate() {
        let (start, buckets) = (row * length, &mut room[..length]);
        count_buckets(&keys, start, buckets, ends);
        let locate = |rank: u32| {
            let rank = rank.min(length as u32 - 1);
            (rank, bucket_of(ends, rank))
        };
        // For each wanted bucket, the number of elements in unwanted ones before it.
        skipped.fill(UNWANTED);
        for &rank in ranks {
            skipped[locate(rank).1] = 0;
        }
        let (mut begin, mut total) = (0, 0);
        for (&end, skipped) in ends.iter().zip(&mut *skipped) {
            if *skipped == UNWANTED {
                total += end - begin
            } else {
                *skipped = total
            }
            begin = end;
        }
        let mut kept = 0;
        for (at, &bucket) in buckets.iter().enumerate() {
            entries[kept] = (start + at) as u64;
            kept += usize::from(skipped[bucket as usize] != UNWANTED);
        }
        by_key(&keys, &mut entries[..kept], room, 0);
        for (&rank, slot) in ranks.iter().zip(&mut slots) {
            let (rank, bucket) = locate(rank);
            let at = entries[(rank - skipped[bucket]) as usize] as u32 as usize;
            slot.copy_from_slice(&elements[at * width..][..width]);
        }
    }
    Ok(())
}

#[inline(never)]
fn bucket_of(ends: &[u32], rank: u32) -> usize {
    ends.partition_point(|&end| end <= rank)
}

/// Finds the bucket of each element from `start` on, and how many lie in or before each bucket. The
/// buckets divide the range of the keys evenly, and complex numbers all share one.
fn count_buckets(keys: &Keys, start: usize, buckets: &mut [u64], ends: &mut [u32]) {
    let [least, most] = if keys.is_complex { [0; 2] } else { keys.read(start, buckets) };
    let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(ends.len().ilog2());
    ends.fill(0);
    for key in buckets {
        *key = if least == most { 0 } else { (*key - least) >> shift };
        ends[*key as usize] += 1;
    }
    let mut total = 0;
    for end in ends {
        total += *end;
        *end = total;
    }
}
