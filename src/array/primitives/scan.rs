//! Passes along the middle axis of `[outer, length, inner]` elements.

use super::one;
use super::running_product::through_running_product;
use crate::array::Chained;
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Planned, Primitive,
    Pullback, Pushforward, Spec, Support, Supported, Tangents, apply_one,
};
use crate::kernel::Routine;
use crate::runtime::View;
use crate::scalar::Op;

/// The running results of an operation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Accumulate(pub Op);

impl Primitive for Accumulate {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[0].shape.len() == 3 && self.0.has_loop(inputs[0].dtype));
        Ok(vec![inputs[0].clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::Scan(self.0))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        if self.0 == Op::Add {
            call.moved(&Self(Op::LogicalOr))
        } else {
            call.giving(Support::Everywhere)
        }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::Scan(self.0))
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        if self.0 == Op::Add { Dependence::linear_in(0..1, inputs) } else { Vec::new() }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        if self.0 == Op::Add {
            call.each(&|_, g| g.reversed(1).accumulate(Op::Add).reversed(1))
        } else if self.0 == Op::Multiply {
            call.each(&|_, g| through_running_product(&call.inputs[0].cast(g.dtype())?, g, false))
        } else {
            call.unsupported()
        }
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        if self.0 == Op::Multiply {
            let tangent = call.tangent(0)?;
            let x = call.inputs[0].cast(tangent.dtype())?;
            return Ok(vec![Some(through_running_product(&x, &tangent, true)?)]);
        }
        if self.0 == Op::Add { call.linear(self) } else { call.transposed(self) }
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.in_outer_axis(self)
    }
}

/// The positions of the first `Maximum` or `Minimum`, or of the first NaN.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ArgExtremum(Op);

impl Primitive for ArgExtremum {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let [outer, _, inner] = inputs[0].shape[..] else { unreachable!("it takes three axes") };
        one(vec![outer, inner], DType::Int64)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::ArgExtremum(self.0))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::ArgExtremum(self.0))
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
        call.in_outer_axis(self)
    }
}

impl Array {
    /// The running results along the middle axis of three, for an `op` that has a loop for the
    /// array's dtype.
    pub fn accumulate(&self, op: Op) -> Result<Self> {
        apply_one(&Accumulate(op), &[self])
    }

    /// The `[outer, inner]` positions of the extremes along the middle axis of three. The dtype is
    /// one of `Routine::ArgExtremum`'s.
    pub fn arg_extremum(&self, op: Op) -> Result<Self> {
        apply_one(&ArgExtremum(op), &[self])
    }
}
