//! The values that a reduction combines. Those of a fused lambda are computed a run at a time, as
//! they would lie in an eager call's result. The reduction then gives the bits of the eager one.

use super::map::map_box;
use super::regions::Part;
use super::{Bytes, Input, Output};
use crate::error::Result;
use crate::layout::Layout;
use std::ops::Range;

pub struct Values<'a> {
    /// Where they are computed, it is contiguous and has no memory.
    pub input: Input<'a>,
    /// What computes them, from `inputs`. There are none if they are in memory.
    parts: &'a [Part],
    inputs: &'a [Input<'a>],
    buffer: Option<Bytes>,
    /// The addresses of the elements that are at hand.
    held: Range<usize>,
    /// About how many elements to compute at once, if fewer are asked for.
    pub batch: usize,
}

impl<'a> Values<'a> {
    pub fn new(input: Input<'a>, parts: &'a [Part], inputs: &'a [Input<'a>]) -> Self {
        let held = 0..if parts.is_empty() { usize::MAX } else { 0 };
        Self { input, parts, inputs, buffer: None, held, batch: 0 }
    }

    pub fn are_computed(&self) -> bool {
        !self.parts.is_empty()
    }

    /// Memory that holds so many elements from `start` on, and the address of its first element.
    #[inline]
    pub fn holding(&mut self, start: usize, count: usize) -> Result<(usize, &[u8])> {
        if start < self.held.start || start + count > self.held.end {
            self.compute(start, count)?;
        }
        Ok((self.held.start, self.buffer.as_deref().unwrap_or(self.input.memory)))
    }

    #[inline(never)]
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn compute(&mut self, mut next: usize, count: usize) -> Result<()> {
        let Input { layout: whole, dtype, .. } = self.input;
        let wanted = (self.batch / count).max(1) * count;
        self.held = next..next + wanted.min(whole.size() - next);
        self.buffer = None;
        let memory = self.buffer.insert(Bytes::new(self.held.len(), dtype.width())?);
        while next < self.held.end {
            // The largest box that starts there, as a range along each axis, and its elements.
            let (mut ranges, mut size) = (Vec::new(), 0);
            for (&length, &stride) in whole.shape.iter().zip(&whole.strides) {
                let (stride, at) = (stride as usize, next / stride as usize % length);
                let mut count = length - at;
                if size == 0 {
                    let fitting =
                        if next.is_multiple_of(stride) { self.held.end - next } else { 0 };
                    count = count.min(fitting / stride);
                    size = count * stride;
                }
                ranges.push(at..at + count.max(1));
            }
            for part in self.parts {
                let offset = 0usize.wrapping_sub(self.held.start);
                let (mut layout, mut start) = (Layout { offset, ..whole.clone() }, Vec::new());
                for (axis, (range, &first)) in ranges.iter().zip(&part.start).enumerate() {
                    let low = range.start.max(first);
                    let high = range.end.min(first + part.layout.shape[axis]);
                    layout.shape[axis] = high.saturating_sub(low);
                    layout.offset = layout.offset.wrapping_add(low * whole.strides[axis] as usize);
                    start.push(low - first);
                }
                if layout.size() > 0 {
                    let output = &mut Output { memory, layout: &layout, dtype };
                    map_box(&part.lambda, &part.inputs(self.inputs), &start, output)?;
                }
            }
            next += size.max(1);
        }
        Ok(())
    }
}
