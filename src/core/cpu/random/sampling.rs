//! Permutations and samples of the positions in a population.

use super::Stream;
use crate::cpu::Bytes;
use crate::error::Result;
use crate::typed::cast_slice_mut;

fn count_up(positions: &mut [u64]) {
    positions.iter_mut().zip(0..).for_each(|(position, k)| *position = k);
}

/// Fills `order` with a permutation.
pub fn permute(stream: &mut Stream, order: &mut [u64]) {
    count_up(order);
    for last in (1..order.len()).rev() {
        order.swap(last, stream.masked_up_to(last as u32) as usize);
    }
}

/// Settles the positions from `first` on, by Fisher and Yates's method.
fn shuffle_tail(stream: &mut Stream, positions: &mut [u64], first: usize) {
    for last in (first..positions.len()).rev() {
        positions.swap(last, stream.up_to(last as u64) as usize);
    }
}

/// Adds a value to a hash set whose slots are 0 or one above a member. False if it was there.
fn insert(slots: &mut [u64], value: u64) -> bool {
    let mask = slots.len() - 1;
    let mut at = (value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
    while slots[at] != 0 && slots[at] != value + 1 {
        at = (at + 1) & mask;
    }
    std::mem::replace(&mut slots[at], value + 1) == 0
}

/// Fills `sample` with distinct positions below `population`, which is at least as large.
pub fn sample_distinct(
    stream: &mut Stream,
    sample: &mut [u64],
    population: u64,
    shuffle: bool,
) -> Result<()> {
    let (count, unchosen) = (sample.len(), population - sample.len() as u64);
    if population > 10_000 && count as u64 > population / if shuffle { 50 } else { 20 } {
        let mut all = Bytes::new(population.try_into().unwrap_or(usize::MAX), 8)?;
        let all = &mut cast_slice_mut(&mut all)[..population as usize];
        count_up(all);
        shuffle_tail(stream, all, unchosen as usize);
        sample.copy_from_slice(&all[unchosen as usize..]);
        return Ok(());
    }
    // Floyd's method.
    let mut slots = Bytes::new((2 * count + 2).next_power_of_two(), 8)?;
    slots.fill(0);
    let slots = cast_slice_mut(&mut slots);
    for (chosen, newest) in sample.iter_mut().zip(unchosen..population) {
        *chosen = stream.up_to(newest);
        if !insert(slots, *chosen) {
            *chosen = newest;
            insert(slots, newest);
        }
    }
    if shuffle {
        shuffle_tail(stream, sample, 0);
    }
    Ok(())
}

/// Fills `sample` with positions as likely as their `weights`, which are finite and not negative.
/// Enough of them are positive. Without replacement, each round draws again for the repeats of the
/// round before, among the positions that are left.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn sample_weighted(
    stream: &mut Stream,
    sample: &mut [u64],
    weights: &[u8],
    replace: bool,
) -> Result<()> {
    let (count, mut found) = (weights.len() / 8, 0);
    let (mut weights, mut shares) = (Bytes::copy_of(weights)?, Bytes::new(count, 8)?);
    let weights: &mut [f64] = &mut cast_slice_mut(&mut weights)[..count];
    let shares: &mut [f64] = &mut cast_slice_mut(&mut shares)[..count];
    while found < sample.len() {
        let mut total = 0.0;
        for (share, weight) in shares.iter_mut().zip(&*weights) {
            total += weight;
            *share = total;
        }
        shares.iter_mut().for_each(|share| *share /= total);
        for _ in 0..sample.len() - found {
            let point = stream.uniform();
            let at = shares.partition_point(|&share| share <= point);
            if replace || std::mem::take(&mut weights[at]) > 0.0 {
                sample[found] = at as u64;
                found += 1;
            }
        }
    }
    Ok(())
}
