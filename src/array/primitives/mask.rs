//! Finding and filling the true elements of a mask.

use super::one;
use crate::array::{Chained, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::only;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Primitive, Pullback,
    Pushforward, Spec, Supported, Tangents, apply_one,
};
use crate::kernel::{IndexMode, Routine};
use crate::layout::Dim;
use crate::runtime::View;
use crate::scalar::Op;

/// The `[rank, count]` coordinates of the true elements, in C order.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Nonzero {
    count: Dim,
}

impl Primitive for Nonzero {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[0].dtype == DType::Bool);
        one(vec![inputs[0].shape.len().into(), self.count], DType::Int64)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::Nonzero)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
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
        call.on_host(self)
    }
}

/// The inputs are a mask, at least one value, and an array of the mask's shape.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place;

impl Primitive for Place {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[0].dtype == DType::Bool && inputs[1].dtype == inputs[2].dtype);
        Ok(vec![inputs[2].clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::Place)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.moved(self)
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::linear_in(1..3, inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (mask, values) = (&call.inputs[0], &call.inputs[1]);
        call.each(&|k, g| {
            if k == 2 {
                return select(mask, 0, g);
            }
            let numbers = Array::iota(values.size(), DType::Int32)?;
            let sources = Array::zeros(g.shape(), DType::Int32)?.placed(mask, &numbers)?;
            let zeros = Array::zeros(numbers.shape(), g.dtype())?;
            zeros
                .with_added(&[sources], &select(mask, g, 0)?, IndexMode::Checked)
                .reshape(values.shape())
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.linear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.through(&|inputs| {
            let (mask, values, array) = (&inputs[0], inputs[1].ravel()?, &inputs[2]);
            let counts = mask.cast(DType::Int32).ravel()?.around(0).accumulate(Op::Add)?;
            let sources = counts.sub(1).reshape(array.shape())?;
            let mask = mask.reshape(array.shape())?;
            only(select(&mask, values.gather(&[sources], IndexMode::Wrap), array))
        })
    }
}

impl Array {
    /// The `[rank, count]` coordinates of a mask's true elements, of which there are `count`.
    pub fn true_coordinates(&self, count: Dim) -> Result<Self> {
        apply_one(&Nonzero { count }, &[self])
    }

    /// A copy with the values, cycled, at the elements where the mask is true.
    pub fn placed(&self, mask: &Self, values: &Self) -> Result<Self> {
        apply_one(&Place, &[mask, values, self])
    }
}
