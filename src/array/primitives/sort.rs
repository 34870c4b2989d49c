//! Sorting and searching, in the order of `Op::SortsBefore`.

use super::{Scatter, one};
use crate::array::{Chained, select};
use crate::dims;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::only;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Lowering, Planned, Primitive, Pullback, Pushforward,
    Spec, Tangents, apply_one,
};
use crate::kernel::{IndexMode, Routine};
use crate::layout::Dim;
use crate::runtime::View;
use crate::scalar::Op;
use std::slice::from_ref;

/// A stable sort along the last axis: the values, or else the positions that they come from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Sort {
    gives_positions: bool,
}

impl Primitive for Sort {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(!inputs[0].shape.is_empty());
        one(
            inputs[0].shape.clone(),
            if self.gives_positions { DType::Int64 } else { inputs[0].dtype },
        )
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(if self.gives_positions { Routine::Argsort } else { Routine::Sort })
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(if self.gives_positions { Routine::Argsort } else { Routine::Sort })
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (x, replace) = (&call.inputs[0], Scatter { mode: IndexMode::Checked, combine: None });
        let last = x.rank() - 1;
        call.each(&|_, g| {
            let g = kinked_at_repeats(&call.outputs[0], g)?;
            let unsorted =
                g.zeros_like()?.along(last)?.scattered(&[x.sorting_order()?], &g, replace)?;
            unsorted.pick(last + 1, 0).move_axis(0, last)
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        let (x, tangent) = (&call.inputs[0], call.tangent(0)?);
        let sorted = tangent.along(x.rank() - 1)?.gather(&[x.sorting_order()?], IndexMode::Clip)?;
        Ok(vec![Some(kinked_at_repeats(&call.outputs[0], &sorted)?)])
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, Batch::filled)
    }
}

/// A derivative of `sorted`, with a kink where those values tie. The stable order need not be one that
/// any nearby point has, so it can give a smooth function the wrong curvature.
fn kinked_at_repeats(sorted: &Array, derivative: &Array) -> Result<Array> {
    let column = sorted.in_a_column()?;
    let starts_run = column.ne(column.shifted(1, f64::NAN)).cast(DType::Int32);
    let runs = starts_run.reshape(&dims![1, sorted.size(), 1]).accumulate(Op::Add).sub(1);
    let runs = [runs.reshape(sorted.shape())?];
    let over_run = |x: &Array| {
        let sums = Array::zeros(&[x.size()], x.dtype())?.with_added(&runs, x, IndexMode::Clip);
        sums.gather(&runs, IndexMode::Clip)
    };
    let is_tied = over_run(&Array::full(sorted.shape(), 1.into(), DType::Int32)?).gt(1)?;
    // This adds 0, but brings the kink also to the values of a run that were not picked.
    let sums = over_run(derivative)?;
    let kinks = sums.with_kinks(is_tied.copy(), sorted, &over_run(sorted)?).sub(sums);
    derivative.add(select(is_tied.and(sorted.unary(Op::Isfinite)), kinks, 0))
}

/// The inputs are those of the routine. Its callers take their derivatives from a sort.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct OrderStatistics;

impl Primitive for OrderStatistics {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[1].dtype == DType::Int32);
        one(inputs[1].shape.clone(), inputs[0].dtype)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::OrderStatistics)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::OrderStatistics)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.zero()
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.zero()
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, Batch::filled)
    }
}

/// The inputs are a sorted vector that has elements, and values of its dtype.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SearchSorted {
    after_ties: bool,
}

impl Primitive for SearchSorted {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[0].shape.len() == 1 && inputs[0].dtype == inputs[1].dtype);
        one(inputs[1].shape.clone(), DType::Int64)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::SearchSorted { after_ties: self.after_ties })
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::SearchSorted { after_ties: self.after_ties })
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.zero()
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.zero()
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        match call.is_batched(0) {
            true => call.on_host(self),
            false => only(apply_one(self, &[&call.given[0], &call.given[1]])),
        }
    }
}

impl Array {
    /// A copy, sorted along the last axis.
    pub fn sorted(&self) -> Result<Self> {
        apply_one(&Sort { gives_positions: false }, &[self])
    }

    /// The positions that sort the last axis.
    pub fn sorting_order(&self) -> Result<Self> {
        apply_one(&Sort { gives_positions: true }, &[self])
    }

    /// What `sorted` puts at some ranks, in linear time. The last axes of `ranks` broadcast against
    /// all but the last of this array, which has elements. A rank that is out of range is clipped.
    pub fn order_statistics(&self, ranks: &Self) -> Result<Self> {
        let last = self.rank() - 1;
        let by_sorting =
            || self.sorted().move_axis(last, 0).gather(from_ref(ranks), IndexMode::Clip);
        if !self.repays_selection() {
            return by_sorting();
        }
        let (leading, rows) = (&ranks.shape()[..ranks.rank() - last], &self.shape()[..last]);
        let shape = [leading, rows].concat();
        let lines = ranks.max(0).min(self.dim(last))?.convert(&shape, DType::Int32)?;
        let lines = lines.reshape(&[&[Dim::product(leading)], rows].concat()).move_axis(0, last)?;
        let found = apply_one(&OrderStatistics, &[self, &lines])?;
        found.move_axis(last, 0).reshape(&shape).differentiated_as(&by_sorting)
    }

    /// Whether the last axis is so long that a few order statistics are quicker than a sort.
    pub fn repays_selection(&self) -> bool {
        self.dim(self.rank() - 1).known().is_ok_and(|length| length >= 128)
    }

    /// How many elements of this sorted vector come before each value, or also tie with it. They
    /// are compared in their common dtype.
    pub fn search_sorted(&self, values: &Self, after_ties: bool) -> Result<Self> {
        if self.is_empty() {
            return Self::zeros(values.shape(), DType::Int64);
        }
        let dtype = self.dtype().promote(values.dtype());
        apply_one(&SearchSorted { after_ties }, &[&self.cast(dtype)?, &values.cast(dtype)?])
    }
}
