//! A loop's derivatives and its batched form, each of which is a loop again.

use super::super::cond;
use super::residuals::residuals;
use super::{Loop, OpenLoop, Trips};
use crate::array::Chained;
use crate::array::batching::batch_subgraph;
use crate::array::flow::among;
use crate::array::forward::push_forward;
use crate::array::transposition::{packed, pull_back, spread};
use crate::dtype::DType;
use crate::error::Result;
use crate::fail;
use crate::graph::rewrite::traced;
use crate::graph::{Array, Batch, Cotangents, Pullback, Pushforward, Subgraph, Tangents, Traced};
use crate::scalar::Op;

impl Loop {
    /// A loop with this one's carries and rows on other inputs, and the arguments for its body.
    pub(super) fn reopened(&self, inputs: &[Array]) -> Result<(OpenLoop, Vec<Array>)> {
        let (mut open, mut arguments) = (OpenLoop::default(), inputs.to_vec());
        for (k, argument) in arguments.iter_mut().enumerate() {
            *argument = self.entered(&mut open, k, inputs[k].clone())?;
        }
        Ok((open, arguments))
    }

    /// What stands in the step for an array that is a carry, has rows or is constant, as input `k` is.
    pub(super) fn entered(&self, open: &mut OpenLoop, k: usize, array: Array) -> Result<Array> {
        match k {
            _ if k < self.carries => open.carry(array),
            _ if self.is_row(k) => open.row(array),
            _ => Ok(array),
        }
    }

    /// Marks all that derivatives pass to from the marked values, over any number of steps: forwards
    /// from the body's parameters to its results, or else backwards. It gives the marks of both.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn flow(&self, mut marked: Vec<bool>, is_forward: bool) -> [Vec<bool>; 2] {
        loop {
            let mut reached = match is_forward {
                true => self.body.reached_from(&marked),
                false => self.body.leading_to(&among(self.body.results(), &marked)),
            };
            let mut has_grown = false;
            for k in 0..self.carries {
                has_grown |= reached[k] && !marked[k];
                reached[k] |= marked[k];
                marked[k] = reached[k];
            }
            if !has_grown {
                return if is_forward { [marked, reached] } else { [reached, marked] };
            }
        }
    }

    /// Which parameters and which results lie on a path from some inputs to some outputs.
    fn active(&self, inputs: Vec<bool>, outputs: Vec<bool>) -> [Vec<bool>; 2] {
        let mut active = self.flow(inputs, true);
        for (active, matters) in active.iter_mut().zip(self.flow(outputs, false)) {
            active.iter_mut().zip(matters).for_each(|(is_active, matters)| *is_active &= matters);
        }
        active
    }

    /// A loop that carries the tangents beside the values.
    pub(super) fn pushed_forward(&self, call: &Pushforward) -> Result<Tangents> {
        let (_, varies) = packed(call.tangents);
        let [has_tangent, is_given] = self.active(varies, call.needed.to_vec());
        let (mut open, arguments) = self.reopened(call.inputs)?;
        let mut tangents = vec![None; arguments.len()];
        for k in (0..arguments.len()).filter(|&k| has_tangent[k]) {
            tangents[k] = Some(self.entered(&mut open, k, call.tangent(k)?)?);
        }
        let pushed = push_forward(&self.body, arguments.clone(), &tangents, &is_given)?;
        self.record_step(&mut open, arguments)?;
        let mut carries = self.carries..open.carries.len();
        for tangent in traced(&pushed)? {
            match carries.next() {
                Some(k) => open.carries[k].next = tangent,
                None => open.emitted.push(tangent),
            }
        }
        let (last, stacks) = open.close(self.trips, &|k| k >= self.carries, &Array::from)?;
        Ok(spread([packed(&last[self.carries..]).0, stacks].concat(), &is_given))
    }

    /// Sets the next values of the carries that `reopened` gave.
    fn record_step(&self, open: &mut OpenLoop, arguments: Vec<Array>) -> Result<()> {
        for (carry, next) in
            open.carries[..self.carries].iter_mut().zip(self.body.inline(arguments)?)
        {
            carry.next = next.traced()?;
        }
        Ok(())
    }

    /// A loop that saves what each step's pullback needs, and one that goes back through those.
    pub(super) fn pulled_back(&self, call: &Pullback) -> Result<Cotangents> {
        let (_, has_effect) = packed(call.cotangents);
        let [is_wanted, has_cotangent] = self.active(call.wanted.to_vec(), has_effect);
        if !is_wanted.contains(&true) {
            return call.zero();
        }
        let Trips::Counted { count, is_reversed } = self.trips else {
            fail!(
                Type,
                "reverse mode cannot pass through while_loop, or a fori_loop whose bounds are \
                 traced, since the number of steps is not known; use scan, or jvp or jacfwd"
            )
        };
        let (mut forward, arguments) = self.reopened(call.inputs)?;
        let mut backward = forward.clone();
        backward.carries.clear();
        let mut cotangents = vec![None; call.outputs.len()];
        for k in (0..cotangents.len()).filter(|&k| has_cotangent[k]) {
            let whole = call.cotangent(k)?;
            cotangents[k] = Some(if k < self.carries {
                backward.carry(whole)?
            } else {
                backward.row(whole)?
            });
        }
        let pulled =
            pull_back(arguments.clone(), &is_wanted, &|own| self.body.inline(own), &cotangents)?;
        self.record_step(&mut forward, arguments)?;

        let mut carried = 0;
        for (k, part) in pulled.iter().enumerate() {
            let Some(part) = part else { continue };
            if self.is_row(k) {
                backward.emitted.push(part.traced()?);
                continue;
            }
            // A constant's cotangent is the sum of those of all the steps.
            let next = match k < self.carries {
                true => part.clone(),
                false => backward.carry(part.zeros_like()?).add(part)?,
            };
            backward.carries[carried].next = next.traced()?;
            carried += 1;
        }

        forward.emitted = residuals(&forward, &backward);
        let (_, saved) = forward.close(self.trips, &|_| false, &Array::from)?;
        backward.rows.extend(forward.emitted.into_iter().zip(saved));
        let back = Trips::Counted { count, is_reversed: !is_reversed };
        let (sums, stacks) = backward.close(back, &|_| true, &Array::from)?;
        let (mut sums, mut stacks) = (packed(&sums).0.into_iter(), stacks.into_iter());
        let own = |(k, &is_wanted): (usize, &bool)| match is_wanted {
            true if self.is_row(k) => stacks.next(),
            true => sums.next(),
            false => None,
        };
        Ok(is_wanted.iter().enumerate().map(own).collect())
    }

    /// A loop of the batched step. A carry is batched if it is so at first, or after any step.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub(super) fn batched(&self, call: &Batch) -> Result<Vec<Array>> {
        let (axes, mut inputs, mut body) = (call.axes(), call.given.to_vec(), self.body.clone());
        let rank = |k: usize| self.body.results()[k].spec().shape.len();
        for k in (0..self.carries + self.rows).filter(|&k| call.is_batched(k)) {
            inputs[k] =
                if k < self.carries { call.filled(k)? } else { inputs[k].move_axis(axes, 0)? };
        }
        loop {
            let is_uneven = self.trips == Trips::While && inputs[0].rank() > 0;
            if is_uneven && body == self.body {
                body = self.step_unless_done()?;
            }
            let (mut open, arguments) = self.reopened(&inputs)?;
            let results = batch_subgraph(&body, arguments)?;
            let mut has_grown = false;
            for (k, (carry, next)) in open.carries.iter_mut().zip(&results).enumerate() {
                if next.rank() > inputs[k].rank() {
                    (inputs[k], has_grown) = (call.filled(k)?, true);
                }
                let next = if inputs[k].rank() > rank(k) {
                    call.fill(next, rank(k))?
                } else {
                    next.clone()
                };
                carry.next = next.traced()?;
            }
            if has_grown {
                continue;
            }
            if is_uneven {
                let any = |flags: &Array| {
                    flags.reduce(Op::LogicalOr, &Vec::from_iter(0..axes), DType::Bool)
                };
                open.carry(any(&inputs[0])?)?;
                let goes_on = open.carries.remove(self.carries);
                open.carries.insert(0, goes_on);
                open.carries[0].next = any(&results[0])?.traced()?;
            }
            open.emitted = traced(&results[self.carries..])?;
            let (last, stacks) = open.close(self.trips, &|_| true, &Array::from)?;
            let (mut outputs, _) = packed(&last[is_uneven.into()..]);
            for stack in stacks {
                let is_batched = stack.rank() > 1 + rank(outputs.len());
                outputs.push(if is_batched { stack.move_axis(0, axes)? } else { stack });
            }
            return Ok(outputs);
        }
    }

    /// The body of a `While` loop, made to leave the carries as they are once the predicate is false.
    fn step_unless_done(&self) -> Result<Subgraph> {
        let specs: Vec<_> = self.body.parameters().iter().map(Traced::spec).collect();
        let idle =
            Subgraph::trace(&specs, &mut |arguments| Ok(arguments[..self.carries].to_vec()))?;
        Subgraph::trace(&specs, &mut |own| cond(&own[0], [self.body.clone(), idle.clone()], &own))
    }
}
