//! Recording a loop.

use super::{Loop, Trips};
use crate::array::transposition::spread;
use crate::error::Result;
use crate::graph::{Array, Node, Source, Spec, Subgraph, Traced, apply};
use by_address::ByAddress;
use std::rc::Rc;

/// A loop whose step is being recorded. That may use any array from around it, as a constant.
#[derive(Clone)]
pub struct OpenLoop {
    /// The id from which on nodes belong to the step.
    pub(super) start: u64,
    pub carries: Vec<Carry>,
    /// What stands for a row in the step, and the array that it is a row of.
    pub(super) rows: Vec<(Traced, Array)>,
    /// What each step adds to a stack.
    pub emitted: Vec<Traced>,
    /// Whether the step may square an input that is a root. A rule's loop has been through that.
    pub is_from_user: bool,
}

#[derive(Clone)]
pub struct Carry {
    pub first: Array,
    /// At the start of a step, and at its end.
    pub present: Traced,
    pub next: Traced,
}

impl Default for OpenLoop {
    /// The step starts here.
    fn default() -> Self {
        Self {
            start: Node::next_id(),
            carries: Vec::new(),
            rows: Vec::new(),
            emitted: Vec::new(),
            is_from_user: false,
        }
    }
}

impl OpenLoop {
    /// Adds a carry, and gives what stands for it in the step. It stays as it is unless `next` is set.
    pub fn carry(&mut self, first: Array) -> Result<Array> {
        let present = Array::leaf(Source::Input(None), first.spec().clone())?;
        self.carry_as(present.traced()?, first);
        Ok(present)
    }

    /// Makes a value of the step a carry.
    pub fn carry_as(&mut self, present: Traced, first: Array) -> &mut Carry {
        self.carries.push_mut(Carry { first, next: present.clone(), present })
    }

    /// What stands for a row of `stack` in the step.
    pub fn row(&mut self, stack: Array) -> Result<Array> {
        let spec = Spec { shape: stack.shape()[1..].to_vec(), dtype: stack.dtype() };
        let row = Array::leaf(Source::Input(None), spec)?;
        self.rows.push((row.traced()?, stack));
        Ok(row)
    }

    /// Records the loop, and gives its last carries and its stacks. A carry is left out unless it is
    /// `wanted` or the rest depend on it. `outer` gives the array for a value from around the step.
    #[cfg_attr(not(debug_assertions), track_caller)]
    pub fn close(
        &self,
        trips: Trips,
        wanted: &dyn Fn(usize) -> bool,
        outer: &dyn Fn(Traced) -> Array,
    ) -> Result<(Vec<Option<Array>>, Vec<Array>)> {
        let presents = self.carries.iter().map(|carry| &carry.present);
        let all: Vec<_> = presents.chain(self.rows.iter().map(|row| &row.0)).cloned().collect();
        let carries = self.carries.len();
        let mut is_kept = vec![false; all.len()];
        for (k, is_kept) in is_kept[..carries].iter_mut().enumerate() {
            *is_kept = wanted(k) || k == 0 && trips == Trips::While;
        }
        let results = loop {
            let kept = self.carries.iter().zip(&is_kept).filter(|pair| *pair.1);
            let results: Vec<_> =
                kept.map(|pair| &pair.0.next).chain(&self.emitted).cloned().collect();
            let before = is_kept.clone();
            for (is_kept, is_used) in
                is_kept.iter_mut().zip(Subgraph::used(&results, self.start, &all))
            {
                *is_kept |= is_used;
            }
            if is_kept[..carries] == before[..carries] {
                break results;
            }
        };
        if results.is_empty() {
            return Ok((vec![None; carries], Vec::new()));
        }

        let (mut parameters, mut inputs) = (Vec::new(), Vec::new());
        let given =
            self.carries.iter().map(|carry| &carry.first).chain(self.rows.iter().map(|row| &row.1));
        for (k, input) in given.enumerate().filter(|&(k, _)| is_kept[k]) {
            parameters.push(all[k].clone());
            inputs.push(input.clone());
        }
        let (body, captures) = Subgraph::enclose(&results, self.start, &parameters)?;
        inputs.extend(captures.into_iter().map(outer));
        let kept = results.len() - self.emitted.len();
        let mut is_differentiable = body.leading_to(body.results());
        // With no steps, a carry passes straight through.
        is_differentiable[..kept].fill(true);
        let primitive = Loop {
            body,
            trips,
            carries: kept,
            rows: parameters.len() - kept,
            is_differentiable: is_differentiable.into(),
            prepared: ByAddress(Rc::default()),
        };
        let mut outputs = apply(&primitive, &inputs.iter().collect::<Vec<_>>())?;
        if self.is_from_user && outputs[0].is_lazy() {
            outputs =
                primitive.with_squares(&outputs[0].traced()?.node.inputs, None)?.unwrap_or(outputs);
        }
        let stacks = outputs.split_off(kept);
        Ok((spread(outputs, &is_kept[..carries]), stacks))
    }
}
