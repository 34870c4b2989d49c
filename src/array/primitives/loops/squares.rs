//! Carries the squares of roots into and out of a loop, for [`super::super::squares`].

use super::super::squares::{REACH, smoothed, square, without_root};
use super::Loop;
use crate::array::Chained;
use crate::array::transposition::packed;
use crate::error::Result;
use crate::graph::rewrite::{arrays, replay, traced};
use crate::graph::{Array, Traced};

impl Loop {
    /// The outputs of a loop whose step also has the square of each input that is a root, if the step
    /// squares anything. Or else only the square of the output that is `wanted`.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn with_squares(
        &self,
        inputs: &[Traced],
        wanted: Option<usize>,
    ) -> Result<Option<Vec<Array>>> {
        let like = |x: &Traced, square: Result<Array>| {
            square.broadcast_to(&x.spec().shape).cast(x.spec().dtype)
        };
        let mut squares = Vec::new();
        for (k, input) in inputs.iter().enumerate() {
            let is_known =
                wanted == Some(k) && k < self.carries || without_root(input, REACH)?.is_some();
            squares.push(if is_known { Some(like(input, square(input, REACH))?) } else { None });
        }
        let mut is_needed = wanted.is_some();
        if !is_needed && squares.iter().all(Option::is_none) {
            return Ok(None);
        }
        let (mut open, mut arguments) = self.reopened(&arrays(inputs.to_vec()))?;
        let mut carried = Vec::from_iter(0..self.carries);
        for (k, square) in squares.into_iter().enumerate() {
            let Some(square) = square else { continue };
            carried.extend((k < self.carries).then_some(k));
            arguments[k] = arguments[k].as_root_of(self.entered(&mut open, k, square)?)?;
        }
        let results = traced(&self.body.inline_with(arguments, &mut |node, inputs| {
            let mut outputs = replay(node, &inputs)?;
            let plain = outputs[0].traced()?;
            outputs[0] = smoothed(outputs[0].clone())?;
            is_needed |= !outputs[0].traced()?.is(&plain);
            Ok(outputs)
        })?)?;
        if !is_needed {
            return Ok(None);
        }
        let squared = |k: usize| like(&results[k], square(&results[k], REACH))?.traced();
        for (at, (carry, &k)) in open.carries.iter_mut().zip(&carried).enumerate() {
            carry.next = if at < self.carries { results[k].clone() } else { squared(k)? };
        }
        open.emitted = match wanted {
            Some(k) if k < self.carries => Vec::new(),
            Some(k) => vec![squared(k)?],
            None => results[self.carries..].to_vec(),
        };
        let is_output = |at: usize| match at < self.carries {
            true => wanted.is_none(),
            false => wanted == Some(carried[at]),
        };
        let (mut last, stacks) = open.close(self.trips, &is_output, &Array::from)?;
        for (at, carry) in last.iter_mut().enumerate() {
            carry.take_if(|_| !is_output(at));
        }
        Ok(Some([packed(&last).0, stacks].concat()))
    }
}
