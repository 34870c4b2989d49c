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
pub fn search_sorted(inputs: &[Input], output: &mut [u64], after_ties: bool) -> Result<()> {
    let (table, values) = (Keys::of(&inputs[0]), Keys::of(&inputs[1]));
    let length = inputs[0].layout.size();
    if table.is_complex {
        search_complex([&table, &values], length, output, after_ties);
        return Ok(());
    }
    // Many values repay a pass over the table.
    if output.len() >= length.max(BATCH) {
        let mut keys = Bytes::new(length, size_of::<u64>())?;
        let keys = &mut cast_slice_mut(&mut keys)[..length];
        table.read(0, keys);
        if is_ascending(keys) {
            return search_with_guide(keys, &values, output, after_ties);
        }
    }
    let mut keys = [0; BATCH];
    for (batch, places) in output.chunks_mut(BATCH).enumerate() {
        values.read(batch * BATCH, &mut keys[..places.len()]);
        places.fill(0);
        descend(length, &keys, places, after_ties, |at| table.real(at));
    }
    Ok(())
}

/// Whether each integer of the second input is among those of the first, which are sorted.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn find_members(inputs: &[Input], output: &mut Output) -> Result<()> {
    let (length, found) = (inputs[0].layout.size(), output.elements_mut::<u8>());
    if length == 0 {
        found.fill(0);
        return Ok(());
    }
    let mut table = Bytes::new(length, size_of::<u64>())?;
    let table = &mut cast_slice_mut(&mut table)[..length];
    let ([least, most], unit) =
        (Keys::of(&inputs[0]).read(0, table), 64 - 8 * inputs[0].dtype.width());
    let offset = |key: u64| key.wrapping_sub(least) >> unit;
    // A bit for each number in the table's range, unless each value's place in the table takes less room.
    let words = (offset(most) / 64 + 1).min(found.len() as u64) as usize;
    let (mut room, is_searched) = (Bytes::zeros(words, size_of::<u64>())?, words == found.len());
    let (room, values) = (&mut cast_slice_mut(&mut room)[..words], Keys::of(&inputs[1]));
    if is_searched {
        search_sorted(inputs, room, false)?;
    } else {
        table.iter().for_each(|&key| room[(offset(key) / 64) as usize] |= 1 << (offset(key) % 64));
    }
    let mut keys = [0; BATCH];
    for (batch, found) in found.chunks_mut(BATCH).enumerate() {
        values.read(batch * BATCH, &mut keys[..found.len()]);
        for ((found, &key), at) in found.iter_mut().zip(&keys).zip(batch * BATCH..) {
            *found = u8::from(if is_searched {
                table.get(room[at] as usize) == Some(&key)
            } else {
                offset(key) <= offset(most)
                    && room[(offset(key) / 64) as usize] >> (offset(key) % 64) & 1 == 1
            });
        }
    }
    Ok(())
}

fn search_complex(
    [table, values]: [&Keys; 2],
    length: usize,
    output: &mut [u64],
    after_ties: bool,
) {
    for (at, place) in output.iter_mut().enumerate() {
        let (key, mut low, mut high) = (values.complex(at), 0, length);
        while low < high {
            let middle = low.midpoint(high);
            match table.complex(middle).cmp(&key) as i8 >= after_ties.into() {
                true => high = middle,
                false => low = middle + 1,
            }
        }
        *place = low as u64;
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
        let keys = &mut keys[..places.len()];
        let ends = values.read(batch * BATCH, keys);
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
