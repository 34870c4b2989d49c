//! A loop's support rule: masks are carried, read and emitted beside their values.

use super::Loop;
use crate::array::support::propagate;
use crate::array::transposition::packed;
use crate::error::Result;
use crate::graph::{Array, Linear, Support, Supported};

impl Loop {
    /// A carry has a mask if it has one at first or after any step, so this runs to a fixed point.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub(super) fn restricted(&self, call: &Linear) -> Result<Vec<Supported>> {
        let mut inputs = call.inputs.to_vec();
        loop {
            let (mut open, mut arguments) = self.reopened(&call.values())?;
            let mut seeds = Vec::new();
            for (k, input) in inputs.iter().enumerate().filter(|own| !own.1.is_coefficient()) {
                let mut support = input.support.clone();
                if input.mask().is_some() && k < self.carries + self.rows {
                    support =
                        Support::Within(self.entered(&mut open, k, input.reached_in_full()?)?);
                }
                arguments[k] = arguments[k].after(&[])?;
                seeds.push(Supported { value: arguments[k].clone(), support });
            }
            let mut results = propagate(&seeds, &self.body.inline(arguments)?)?;

            let mut has_grown = false;
            for (first, next) in inputs[..self.carries].iter_mut().zip(&results) {
                if first.mask().is_some() || first.is_coefficient() && next.is_coefficient() {
                    continue;
                }
                let is_dense = first.is_dense() && next.is_dense();
                has_grown |= first.is_coefficient() || !is_dense;
                first.support =
                    if is_dense { Support::Everywhere } else { Support::Within(first.reached()?) };
            }
            if has_grown {
                continue;
            }

            // The outputs whose masks are carried, and then those whose masks are emitted.
            let mut masked = Vec::new();
            let is_filled: Vec<_> = results.iter().map(Supported::is_dense).collect();
            for (k, result) in results.iter().enumerate() {
                match k < self.carries {
                    true => open.carries[k].next = result.value.traced()?,
                    false => open.emitted.push(result.value.traced()?),
                }
            }
            for (k, result) in results.iter_mut().enumerate() {
                let kind = if k < self.carries { inputs[k].clone() } else { result.clone() };
                if kind.mask().is_some() {
                    let mask = result.reached_in_full()?.traced()?;
                    match k < self.carries {
                        true => open.carries[self.carries + masked.len()].next = mask,
                        false => open.emitted.push(mask),
                    }
                    masked.push(k);
                }
                // A mask that is no output would refer to the step.
                result.support =
                    if kind.is_coefficient() { Support::Coefficient } else { Support::Everywhere };
            }
            // The mask of a carry that every step fills is dropped, unless the first step needs it.
            let is_wanted = |k: usize| k < self.carries || !is_filled[masked[k - self.carries]];
            let (mut last, mut stacks) = open.close(self.trips, &is_wanted, &Array::from)?;
            let mut masks = last.split_off(self.carries);
            masks.extend(stacks.split_off(results.len() - self.carries).into_iter().map(Some));
            for (result, value) in results.iter_mut().zip([packed(&last).0, stacks].concat()) {
                result.value = value;
            }
            for (&k, mask) in masked.iter().zip(masks) {
                let mask = mask.filter(|_| !is_filled[k]);
                results[k].support = mask.map_or(Support::Everywhere, Support::Within);
            }
            return Ok(results);
        }
    }
}
