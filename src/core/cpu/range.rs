//! The range that integers lie in.

use super::tile::{TILE, Tile};
use super::{Bytes, Input};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::layout::{Space, Walk};
use crate::scalar::Interval;
use bytemuck::{Pod, cast_slice};
use num_traits::Bounded;
use std::ops::ControlFlow;

/// Visits the elements in C order, a contiguous run at a time. One stands for a broadcast axis.
fn for_each_run(input: &Input, visit: &mut dyn FnMut(&[u8]) -> ControlFlow<()>) -> Result<()> {
    let (layout, width) = (input.layout, input.dtype.width());
    if layout.size() == 0 {
        return Ok(());
    }
    if layout.is_contiguous() {
        let _ = input.elements().chunks(4 * TILE * width).try_for_each(visit);
        return Ok(());
    }
    let axes = layout.shape.iter().zip(&layout.strides);
    let shape: Vec<_> =
        axes.map(|(&length, &stride)| if stride == 0 { 1 } else { length }).collect();
    let space = Space::merged(&shape, vec![Walk::over(layout, 0, shape.len())]);
    let mut tile = Tile::in_order(&space.shape);
    let mut scratch = Bytes::new(tile.size(), width)?;
    while visit(tile.load(input.memory, &space.walks[0], width, &mut scratch)).is_continue()
        && tile.advance()
    {}
    Ok(())
}

/// Bounds on the elements of an integer array that has some, found at the speed of memory. They
/// are its extremes, except that 64-bit ones may be rounded outwards to multiples of 2^32.
pub fn bounds(input: &Input) -> Option<Interval> {
    let mut all = None;
    let widen = &mut |values: &[u8]| {
        let own = run_bounds(input.dtype, values);
        all = Some(all.unwrap_or(own).hull(own));
        ControlFlow::Continue(())
    };
    for_each_run(input, widen).ok()?;
    all
}

fn run_bounds(dtype: DType, values: &[u8]) -> Interval {
    let [even, odd] = match dtype {
        DType::Bool | DType::Uint8 => lane_extremes::<u8>(values),
        DType::Int8 => lane_extremes::<i8>(values),
        DType::Uint16 => lane_extremes::<u16>(values),
        DType::Int16 => lane_extremes::<i16>(values),
        DType::Uint32 | DType::Uint64 => lane_extremes::<u32>(values),
        _ => lane_extremes::<i32>(values),
    };
    if dtype.width() < 8 {
        return even.hull(odd);
    }
    // wasm has no 64-bit SIMD minimum, so the halves were taken apart. The low ones add to the
    // bounds only where reading them as signed has kept their order.
    let is_ordered = (even.low < 0) == (even.high < 0);
    let (least, most) =
        if is_ordered { (even.low as u32, even.high as u32) } else { (0, u32::MAX) };
    Interval::new(odd.low << 32 | i128::from(least), odd.high << 32 | i128::from(most))
}

/// The extremes of the elements at even positions, and of those at odd ones.
fn lane_extremes<T: Pod + Ord + Bounded + Into<i128>>(values: &[u8]) -> [Interval; 2] {
    const LANES: usize = 16;
    let (mut least, mut most) = ([T::max_value(); LANES], [T::min_value(); LANES]);
    let (rows, rest) = cast_slice::<u8, T>(values).as_chunks::<LANES>();
    for row in rows {
        for lane in 0..LANES {
            (least[lane], most[lane]) = (least[lane].min(row[lane]), most[lane].max(row[lane]));
        }
    }
    let mut found = [(T::max_value(), T::min_value()); 2];
    let lanes = least.into_iter().zip(most).take(rows.len() * LANES);
    for (at, (least, most)) in lanes.chain(rest.iter().map(|&value| (value, value))).enumerate() {
        found[at % 2] = (found[at % 2].0.min(least), found[at % 2].1.max(most));
    }
    found.map(|(least, most)| Interval::new(least.into(), most.into()))
}

/// The first element of an integer array, in C order, that is outside `range`.
pub fn first_outside(input: &Input, range: Interval) -> Result<Option<i128>> {
    let whole = Interval::of(input.dtype).expect("only integers and booleans are checked");
    let (Interval { low, high }, width) = (range.intersection(whole), input.dtype.width());
    let mut found = None;
    for_each_run(input, &mut |values| {
        if low <= high && all_within(width, values, low as u64, (high - low) as u64) {
            return ControlFlow::Continue(());
        }
        let integer = |bytes| Scalar::read(input.dtype, bytes).integer();
        found = values.chunks_exact(width).filter_map(integer).find(|&x| !range.contains(x));
        ControlFlow::Break(())
    })?;
    Ok(found)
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
