//! Binary search without branches. A batch of values descends together, so their loads overlap.

use super::ordering::Keys;
use super::sort::is_ascending;
use super::{Bytes, Input, Output};
use crate::error::Result;
use crate::typed::cast_slice_mut;

pub(super) const BATCH: usize = 64;
/// A guide has at most two to this power of buckets.
const MOST_BUCKET_BITS: u32 = 16;

#[inline(never)]
pub fn search_sorted(inputs: &[Input], output: &mut Output, after_ties: bool) -> Result<()> {
    let (table, values) = (Keys::of(&inputs[0]), Keys::of(&inputs[1]));
    let (length, output) = (inputs[0].layout.size(), output.elements_mut());
    if table.is_complex {
        search(length, output, after_ties, |at| table.complex(at), |at| values.complex(at));
        return Ok(());
    }
    // Many values repay a pass over the table.
    if output.len() >= length.max(BATCH) {
        let mut keys = Bytes::new(length, size_of::<u64>())?;
        let keys = &mut cast_slice_mut(&mut keys)[..length];
        keys.iter_mut().enumerate().for_each(|(at, key)| *key = table.real(at));
        if is_ascending(keys) {
            return search_with_guide(keys, &values, output, after_ties);
        }
    }
    search(length, output, after_ties, |at| table.real(at), |at| values.real(at));
    Ok(())
}

fn search<Key: Ord + Copy + Default>(
    length: usize,
    output: &mut [u64],
    after_ties: bool,
    table: impl Fn(usize) -> Key,
    value: impl Fn(usize) -> Key,
) {
    let mut keys = [Key::default(); BATCH];
    for (batch, places) in output.chunks_mut(BATCH).enumerate() {
        for (k, (place, key)) in places.iter_mut().zip(&mut keys).enumerate() {
            (*place, *key) = (0, value(batch * BATCH + k));
        }
        descend(length, &keys, places, after_ties, &table);
    }
}

/// Shortens each search in the better of two ways. A guide tells where each even share of the
/// keys' range starts, which suits integers. Or a batch looks only between the answers for its least
/// and its greatest value, which suits values that are in order.
fn search_with_guide(
    table: &[u64],
    values: &Keys,
    output: &mut [u64],
    after_ties: bool,
) -> Result<()> {
    let (least, range) = (table[0], table[table.len() - 1] - table[0]);
    let bucket_bits = MOST_BUCKET_BITS.min(table.len().ilog2() + 2);
    let shift = (u64::BITS - range.leading_zeros()).saturating_sub(bucket_bits);
    let bucket = |key: u64| (key.saturating_sub(least).min(range) >> shift) as usize;
    let mut starts = Bytes::new(1 << bucket_bits, size_of::<u32>())?;
    let starts = cast_slice_mut::<u8, u32>(&mut starts);
    starts.fill(0);
    table.iter().for_each(|&key| starts[bucket(key)] += 1);
    let (fullest, mut total) = (starts.iter().fold(0, |most, &count| count.max(most)), 0);
    for start in starts.iter_mut() {
        // Every search spans as many keys as the fullest bucket, and must end within the table.
        let count = std::mem::replace(start, total.min(table.len() as u32 - fullest));
        total += count;
    }

    let mut keys = [0; BATCH];
    for (batch, places) in output.chunks_mut(BATCH).enumerate() {
        let (keys, mut ends) = (&mut keys[..places.len()], [u64::MAX, 0]);
        for (k, key) in keys.iter_mut().enumerate() {
            *key = values.real(batch * BATCH + k);
            ends = [ends[0].min(*key), ends[1].max(*key)];
        }
        let mut answers = ends.map(|key| starts[bucket(key)].into());
        descend_keys(fullest as usize, &ends, &mut answers, after_ties, table);
        let span = (answers[1] - answers[0]) as u32;
        if span <= fullest {
            places.fill(answers[0]);
        } else {
            places
                .iter_mut()
                .zip(&*keys)
                .for_each(|(place, &key)| *place = starts[bucket(key)].into());
        }
        descend_keys(span.min(fullest) as usize, keys, places, after_ties, table);
    }
    Ok(())
}

#[inline(never)]
fn descend_keys(span: usize, keys: &[u64], places: &mut [u64], after_ties: bool, table: &[u64]) {
    descend(span, keys, places, after_ties, |at| table[at]);
}

/// Moves each place forward to its key's answer, which is at most `span` further on.
#[inline(always)]
pub(super) fn descend<Key: PartialOrd + Copy>(
    span: usize,
    keys: &[Key],
    places: &mut [u64],
    after_ties: bool,
    table: impl Fn(usize) -> Key,
) {
    let mut candidates = span + 1;
    while candidates > 1 {
        let half = candidates / 2;
        for (place, &key) in places.iter_mut().zip(keys) {
            let probe = table(*place as usize + half - 1);
            let is_passed = if after_ties { probe <= key } else { probe < key };
            *place += half as u64 & u64::from(is_passed).wrapping_neg();
        }
        candidates -= half;
    }
}
