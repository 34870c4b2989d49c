//! The median of each window that slides over a vector.
//!
//! As in Huang, Yang and Tang's median filter (1979), a histogram follows the window. Its bins are
//! the places in sorted order, so it serves every dtype, and a tree of counts finds a rank among them.

use super::Bytes;
use crate::ensure;
use crate::error::Result;
use crate::typed::cast_slice_mut;

/// A count is the sum of this power of two of those on the level below.
const FAN_BITS: usize = 3;

/// `order` has the positions of the elements in sorted order. A window is some runs of positions,
/// each `[start, end]` from its own. `picked` gets the position of each window's median, the
/// greater of two, and 0 where the window would pass the end.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn find_medians(order: &[u32], runs: &[[u32; 2]], picked: &mut [u32]) -> Result<()> {
    let (length, mut reach, mut members) = (order.len(), 0, 0);
    for &[start, end] in runs {
        // Runs that are out of order reach past every window.
        reach = if reach <= start && start < end { end } else { u32::MAX };
        members = end.wrapping_sub(start).wrapping_add(members);
    }
    let fits = reach as usize <= length && members > 0;
    ensure!(fits && order.iter().all(|&at| (at as usize) < length), Value, "no window fits");
    let levels = length.ilog2() as usize / FAN_BITS + 1;
    // The counts of a level start here, after `length` places in sorted order.
    let level_start = |level: usize| 3 * length - ((2 * length) >> level) + level;
    let mut scratch = Bytes::new(level_start(levels), 4)?;
    let scratch = cast_slice_mut::<u8, u32>(&mut scratch);
    scratch.fill(0);
    picked.fill(0);
    for (place, &at) in order.iter().enumerate() {
        scratch[at as usize] = place as u32;
    }
    let count = |scratch: &mut [u32], at: usize, change: i32| {
        let place = scratch[at] as usize;
        for level in 0..levels {
            let total = &mut scratch[level_start(level) + (place >> (level * FAN_BITS))];
            *total = total.wrapping_add_signed(change);
        }
    };
    for (window, picked) in picked[..length + 1 - reach as usize].iter_mut().enumerate() {
        for &[start, end] in runs {
            let (start, end) = (window + start as usize, window + end as usize);
            if window > 0 {
                count(scratch, start - 1, -1);
            }
            for at in if window > 0 { end - 1 } else { start }..end {
                count(scratch, at, 1);
            }
        }
        let (mut place, mut left) = (0, members / 2);
        for level in (0..levels).rev() {
            place <<= FAN_BITS;
            while let Some(rest) = left.checked_sub(scratch[level_start(level) + place]) {
                (place, left) = (place + 1, rest);
            }
        }
        *picked = order[place];
    }
    Ok(())
}
