//! Checks that integers lie in a range.

use super::tile::Tile;
use super::{Bytes, Input};
use crate::dtype::Scalar;
use crate::error::Result;
use crate::layout::{Space, Walk};
use bytemuck::cast_slice;
use std::ops::RangeInclusive;

/// The first element of an integer array, in C order, that is outside `range`.
pub fn first_outside(input: &Input, range: &RangeInclusive<i128>) -> Result<Option<i128>> {
    let (layout, width) = (input.layout, input.dtype.width());
    let Some((least, most)) = input.dtype.integer_range() else { return Ok(None) };
    let (low, high) = (least.max(*range.start()), most.min(*range.end()));
    if layout.size() == 0 || (low, high) == (least, most) {
        return Ok(None);
    }
    // One element stands for a whole broadcast axis.
    let axes = layout.shape.iter().zip(&layout.strides);
    let shape: Vec<_> =
        axes.map(|(&length, &stride)| if stride == 0 { 1 } else { length }).collect();
    let space = Space::merged(&shape, vec![Walk::over(layout, 0, shape.len())]);
    let mut tile = Tile::in_order(&space.shape);
    let mut scratch = Bytes::new(tile.size(), width)?;
    loop {
        let values = tile.load(input.memory, &space.walks[0], width, &mut scratch);
        if low > high || !all_within(width, values, low as u64, (high - low) as u64) {
            let integer = |bytes| Scalar::read(input.dtype, bytes).integer();
            let mut integers = values.chunks_exact(width).filter_map(integer);
            return Ok(integers.find(|value| !range.contains(value)));
        }
        if !tile.advance() {
            return Ok(None);
        }
    }
}

/// Tests `low <= value <= low + span` without a branch. Wrapping makes it right for either
/// signedness.
fn all_within(width: usize, values: &[u8], low: u64, span: u64) -> bool {
    macro_rules! widest_offset {
        ($unsigned:ty) => {{
            let offsets = cast_slice(values).iter().map(|v: &$unsigned| v.wrapping_sub(low as _));
            u64::from(offsets.fold(0, <$unsigned>::max))
        }};
    }
    match width {
        1 => widest_offset!(u8) <= span,
        2 => widest_offset!(u16) <= span,
        4 => widest_offset!(u32) <= span,
        // wasm has no unsigned 64-bit SIMD comparison, so this collects the borrows instead.
        _ => {
            let borrow = |value: &u64| {
                let offset = value.wrapping_sub(low);
                (!span & offset) | (!(span ^ offset) & span.wrapping_sub(offset))
            };
            cast_slice(values).iter().map(borrow).fold(0, |all, borrow| all | borrow) >> 63 == 0
        }
    }
}
