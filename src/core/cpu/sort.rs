//! Stable radix sorts. Real numbers of 4 or 8 bytes are sorted as keys, from which they can be had
//! again. Otherwise an entry holds one limb of a key above a 32-bit position, and the next limb counts
//! only among ties, so one loop serves every dtype.

use super::gather::pick;
use super::ordering::Keys;
use super::{Bytes, Input, Output};
use crate::dtype::{DType, Kind};
use crate::error::Result;
use crate::typed::{cast_slice, cast_slice_mut};
use bytemuck::Pod;
use num_traits::{Float, PrimInt};

/// Up to this length, insertion beats counting.
const SHORT: usize = 32;
/// More buckets would not stay in the cache.
const MOST_BUCKET_BITS: u32 = 16;

/// Fills the output with each row's elements in order or, if `positions`, with their positions.
#[inline(never)]
pub fn sort(input: &Input, output: &mut Output, positions: bool) -> Result<()> {
    let length = input.layout.shape[input.layout.shape.len() - 1];
    let mut room = room_for(length)?;
    let room = cast_slice_mut(&mut room);
    match (positions || input.dtype.is_complex(), input.dtype.width()) {
        (false, 4) => {
            sort_keys::<u32, f32>(input, output, length, cast_slice_mut(room), from_the_bottom)
        }
        (false, 8) => sort_keys::<u64, f64>(input, output, length, room, from_the_top),
        _ => return sort_entries(input, output, positions, room),
    }
    Ok(())
}

#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
fn sort_entries(
    input: &Input,
    output: &mut Output,
    positions: bool,
    room: &mut [u64],
) -> Result<()> {
    let (length, keys) = (input.layout.shape[input.layout.shape.len() - 1], Keys::of(input));
    let mut own = Bytes::new(if positions { 0 } else { length }, 8)?;
    for start in (0..input.layout.size()).step_by(length) {
        let entries =
            if positions { &mut output.elements_mut()[start..] } else { cast_slice_mut(&mut own) };
        let entries = &mut entries[..length];
        if input.dtype.width() == 1 && length > SHORT {
            let bias = if input.dtype == DType::Int8 { 128 } else { 0 };
            order_bytes(&input.elements()[start..][..length], bias, entries);
        } else {
            entries.iter_mut().zip(start as u64..).for_each(|(entry, at)| *entry = at);
            by_key(&keys, entries, room, 0);
            entries.iter_mut().for_each(|entry| *entry = u64::from(*entry as u32 - start as u32));
        }
        if !positions {
            let (width, addresses) = (input.dtype.width(), &mut cast_slice_mut(room)[..length]);
            addresses.iter_mut().zip(entries).for_each(|(address, at)| *address = *at as i32);
            let given = &input.elements()[start * width..];
            pick(width, given, addresses, &mut output.elements_mut()[start * width..]);
        }
    }
    Ok(())
}

#[inline(never)]
fn order_bytes(row: &[u8], bias: u8, positions: &mut [u64]) {
    let mut places = [0; 256];
    row.iter().for_each(|byte| places[usize::from(byte ^ bias)] += 1);
    counts_to_starts(&mut places);
    for (at, byte) in row.iter().enumerate() {
        let place = &mut places[usize::from(byte ^ bias)];
        positions[std::mem::replace(place, *place + 1) as usize] = at as u64;
    }
}

fn bucket_bits(length: usize) -> u32 {
    (length.max(SHORT).ilog2() + 1).min(MOST_BUCKET_BITS)
}

/// Scratch for sorting up to `length` keys: a copy, and the buckets of each level that 64 bits allow.
#[inline(never)]
pub(super) fn room_for(length: usize) -> Result<Bytes> {
    let bits = bucket_bits(length);
    Bytes::new(length + ((64 / bits as usize + 1) << (bits - 1)), 8)
}

/// Sorts elements as `Key`s of their own width. `F` is the float of that width.
#[inline(never)]
fn sort_keys<Key: PrimInt + Pod, F: Float + Pod>(
    input: &Input,
    output: &mut Output,
    length: usize,
    room: &mut [Key],
    sort_row: fn(&mut [Key], &mut [Key]),
) {
    let (kind, zero, sign) = (input.dtype.kind(), Key::zero(), !(Key::max_value() >> 1));
    let bias = if kind == Kind::Unsigned { zero } else { sign };
    let reversal = if kind == Kind::Float { !sign } else { zero };
    let (given, keys) = (input.elements::<Key>(), output.elements_mut::<Key>());
    keys.copy_from_slice(given);
    recode(keys, [zero, reversal, bias]);
    keys.chunks_mut(length).for_each(|row| sort_row(row, room));
    recode(keys, [bias, reversal, zero]);
    if kind == Kind::Float {
        for (row, given) in keys.chunks_mut(length).zip(given.chunks(length)) {
            order_ties::<F>(cast_slice(given), cast_slice_mut(row));
        }
    }
}

/// Flips some bits of each key, then others where it is negative, since such floats count backwards,
/// and then some more.
#[inline(never)]
fn recode<Key: PrimInt>(keys: &mut [Key], [before, if_negative, after]: [Key; 3]) {
    for key in keys {
        let bits = *key ^ before;
        *key = bits ^ bits.signed_shr(8 * size_of::<Key>() as u32 - 1) & if_negative ^ after;
    }
}

/// Among floats in the order of their bits, puts NaNs last, and them and the zeros in their first order.
#[inline(never)]
fn order_ties<F: Float>(given: &[F], row: &mut [F]) {
    let negative_nans = row.iter().take_while(|x| x.is_nan()).count();
    if negative_nans > 0 {
        row.copy_within(negative_nans.., 0);
    }
    let rest = &row[..row.len() - negative_nans];
    let mut ties =
        [rest.partition_point(|&x| x < F::zero()), rest.partition_point(|x| !x.is_nan())];
    if ties[1] < row.len() || row.get(ties[0]).is_some_and(|x| x.is_sign_negative()) {
        for &x in given.iter().filter(|x| x.is_zero() || x.is_nan()) {
            let place = &mut ties[usize::from(x.is_nan())];
            row[std::mem::replace(place, *place + 1)] = x;
        }
    }
}

/// Orders entries that have ascending positions, and whose keys tie before limb `first`.
#[inline(never)]
pub(super) fn by_key(keys: &Keys, entries: &mut [u64], room: &mut [u64], first: usize) {
    for entry in entries.iter_mut() {
        let at = *entry as u32;
        *entry = u64::from(keys.limb(at as usize, first)) << 32 | u64::from(at);
    }
    from_the_top(entries, room);
    if first + 1 < keys.limbs() {
        for ties in entries.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            if ties.len() > 1 {
                by_key(keys, ties, room, first + 1);
            }
        }
    }
}

/// Deals keys into about as many buckets, by the leading bits in which they differ, and the long buckets
/// again. Each level takes at least 6 bits, so the time is linear.
#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
fn from_the_top(keys: &mut [u64], room: &mut [u64]) {
    if keys.len() <= SHORT {
        return insertion_sort(keys);
    } else if is_ascending(keys) {
        return;
    }
    let differing = keys.iter().fold(0, |bits, key| bits | key ^ keys[0]);
    let (top, mut bits) = (differing.ilog2() + 1, bucket_bits(keys.len()));
    let (shift, longest) = loop {
        let mut shift = top.saturating_sub(bits);
        shift += (differing >> shift).trailing_zeros();
        let longest = count(keys, cast_slice_mut(&mut room[..1 << (top - shift - 1)]), shift);
        // Floats crowd into few of many buckets. Keys that do not would be written to too many places at once.
        if bits < MOST_BUCKET_BITS || longest as usize > keys.len() >> 12 {
            break (shift, longest);
        }
        bits = 10;
    };
    let (ends, room) = room.split_at_mut(1 << (top - shift - 1));
    let ends = cast_slice_mut::<u64, u32>(ends);
    room[..keys.len()].copy_from_slice(keys);
    deal(&room[..keys.len()], keys, ends, shift);
    let (mut start, mut finished) = (0, 0);
    for &end in if longest as usize > SHORT { &*ends } else { &[] } {
        if end as usize - start > SHORT {
            finish_buckets(&mut keys[finished..start]);
            finished = end as usize;
            from_the_top(&mut keys[start..finished], room);
        }
        start = end as usize;
    }
    finish_buckets(&mut keys[finished..]);
}

/// Finds where each bucket starts, and gives the length of the longest. There is a power of two of
/// them, which a key's bits from `shift` on number.
#[inline(never)]
fn count(keys: &[u64], starts: &mut [u32], shift: u32) -> u32 {
    let mask = starts.len() - 1;
    starts.fill(0);
    keys.iter().for_each(|key| starts[(key >> shift) as usize & mask] += 1);
    counts_to_starts(starts)
}

/// Moves keys to the places that `count` found, which become the ends of the buckets.
#[inline(never)]
fn deal(keys: &[u64], out: &mut [u64], places: &mut [u32], shift: u32) {
    let mask = places.len() - 1;
    for &key in keys {
        let place = &mut places[(key >> shift) as usize & mask];
        out[std::mem::replace(place, *place + 1) as usize] = key;
    }
}

/// Sorts a run of short buckets. Most have at most two keys, which one pass orders with no branch to
/// mispredict.
#[inline(never)]
fn finish_buckets(keys: &mut [u64]) {
    let Some(&(mut largest)) = keys.first() else { return };
    for at in 1..keys.len() {
        (keys[at - 1], largest) = (largest.min(keys[at]), largest.max(keys[at]));
    }
    keys[keys.len() - 1] = largest;
    insertion_sort(keys);
}

/// Replaces each count by the sum of those before it, and gives the largest.
#[inline(never)]
fn counts_to_starts(counts: &mut [u32]) -> u32 {
    let (mut total, mut largest) = (0, 0);
    for slot in counts {
        largest = largest.max(*slot);
        total += std::mem::replace(slot, total);
    }
    largest
}

/// A pass for each byte in which keys differ. Wider digits would write to more places at once
/// than the first-level cache holds.
#[inline(never)]
fn from_the_bottom(keys: &mut [u32], spare: &mut [u32]) {
    let length = keys.len();
    if length <= SHORT {
        return insertion_sort(keys);
    }
    if is_ascending(keys) {
        return;
    }
    let least = keys.iter().fold(u32::MAX, |least, &key| least.min(key));
    let mut counts = [[0u32; 256]; 4];
    for key in &*keys {
        let [a, b, c, d] = (key - least).to_le_bytes();
        for (counts, digit) in counts.iter_mut().zip([a, b, c, d]) {
            counts[usize::from(digit)] += 1;
        }
    }
    let (mut from, mut to, mut is_in_spare) = (keys, &mut spare[..length], false);
    for (byte, slots) in counts.iter_mut().enumerate() {
        if counts_to_starts(slots) as usize == length {
            continue;
        }
        let mut place = |key: u32| {
            let slot = &mut slots[((key - least) >> (8 * byte) & 255) as usize];
            to[std::mem::replace(slot, *slot + 1) as usize] = key;
        };
        let (groups, rest) = from.as_chunks();
        for &[a, b, c, d] in groups {
            _ = [place(a), place(b), place(c), place(d)];
        }
        rest.iter().for_each(|&key| place(key));
        (from, to, is_in_spare) = (to, from, !is_in_spare);
    }
    if is_in_spare {
        to.copy_from_slice(from);
    }
}

/// The standard library's `is_sorted` is several times as large.
pub(super) fn is_ascending<T: Ord>(keys: &[T]) -> bool {
    keys.windows(2).all(|two| two[0] <= two[1])
}

#[inline(never)]
fn insertion_sort<T: Ord + Copy>(keys: &mut [T]) {
    for next in 1..keys.len() {
        let (key, mut at) = (keys[next], next);
        if keys[at - 1] <= key {
            continue;
        }
        while at > 0 && keys[at - 1] > key {
            keys[at] = keys[at - 1];
            at -= 1;
        }
        keys[at] = key;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::MemoryView;
    use crate::layout::Layout;

    fn sorted(bits: &[u64], rows: usize, dtype: DType, positions: bool) -> Vec<u64> {
        let (layout, mut out) = (&Layout::contiguous(vec![rows, bits.len() / rows]), bits.to_vec());
        let memory = cast_slice_mut(&mut out);
        let mut output = MemoryView { memory, layout, dtype };
        sort(&MemoryView { memory: cast_slice(bits), layout, dtype }, &mut output, positions)
            .unwrap();
        out
    }

    /// Spread evenly, crowded, with few values, in nested clusters, and with zeros and NaNs of both signs.
    const SPREADS: [fn(u64) -> u64; 6] = [
        |random| random,
        |random| (random as i64 as f64).to_bits(),
        |random| (random >> 60).wrapping_sub(3),
        |random| u64::MAX >> (random >> 58),
        |random| random >> (random & 63),
        |random| {
            random & [1 << 63, u64::MAX, 0xfff << 52][(random >> 20) as usize % 3]
                | ((random & 1) * (0x7ff << 52))
        },
    ];

    #[test]
    fn every_spread_of_keys_sorts_as_a_stable_comparison_does() {
        for (spread, [rows, length]) in
            SPREADS.iter().flat_map(|f| [[3, 33], [2, 700], [1, 40_000]].map(|shape| (f, shape)))
        {
            let random = |k: u64| (k * k).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
            let bits: Vec<_> = (0..(rows * length) as u64).map(random).map(spread).collect();
            for dtype in [DType::Uint64, DType::Int64, DType::Float64] {
                let order = |a: u64, b: u64| match (dtype, f64::from_bits(a), f64::from_bits(b)) {
                    (DType::Uint64, ..) => a.cmp(&b),
                    (DType::Int64, ..) => (a as i64).cmp(&(b as i64)),
                    (_, a, b) => a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan())),
                };
                let (mut values, mut positions) = (Vec::new(), Vec::new());
                for row in bits.chunks(length) {
                    let mut entries: Vec<_> = (0..).zip(row.iter().copied()).collect();
                    entries.sort_by(|a, b| order(a.1, b.1));
                    values.extend(entries.iter().map(|entry| entry.1));
                    positions.extend(entries.iter().map(|entry| -> u64 { entry.0 }));
                }
                assert!(sorted(&bits, rows, dtype, false) == values, "{dtype}, {length}");
                assert!(sorted(&bits, rows, dtype, true) == positions, "{dtype}, {length}");
            }
        }
    }
}
