//! Functions of host memory.

use crate::cpu::{Input, Output};
use crate::error::Result;
use crate::graph::{
    Array, Backing, Batch, Cost, Cotangents, Dependence, Eager, Lowering, Planned, Primitive,
    Pullback, Pushforward, Spec, Tangents, apply,
};
use crate::kernel::{HostFunction, Routine};
use crate::runtime::View;
use by_address::ByAddress;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Host {
    function: ByAddress<Rc<HostFunction>>,
    outputs: Vec<Spec>,
}

impl Primitive for Host {
    fn shape(&self, _: &[&Spec]) -> Result<Vec<Spec>> {
        Ok(self.outputs.clone())
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::Host(Rc::clone(&self.function)))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: true }
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::Host(Rc::clone(&self.function)))
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        let is_seeded = inputs.iter().any(|&input| input >= Dependence::Linear);
        vec![if is_seeded { Dependence::Hidden } else { Dependence::Constant }; self.outputs.len()]
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.unsupported()
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.transposed(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.on_host(self)
    }
}

/// Fills new arrays by a function of host memory, which takes its turn in the queue. The operands
/// are contiguous. It is not called if every output is empty.
pub fn run_on_host(
    inputs: &[&Array],
    outputs: Vec<Spec>,
    function: impl Fn(&[Input], &mut [Output]) -> Result<()> + 'static,
) -> Result<Vec<Array>> {
    apply(&Host { function: ByAddress(Rc::new(function)), outputs }, inputs)
}

pub(super) fn stored(view: &View) -> Array {
    Array::new(Spec::of(view), Backing::Stored(view.clone()), false)
}
