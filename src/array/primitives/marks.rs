//! Primitives that pass values on, and say how they are differentiated or what they depend on.

use crate::array::select;
use crate::array::support::guarded;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::{arrays, first_of, only, traced};
use crate::graph::{
    Array, Availability, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Node,
    Primitive, Pullback, Pushforward, Spec, Supported, Tangents, Traced,
};
use crate::runtime::View;
use by_address::ByAddress;
use std::rc::Rc;

/// The first input, under a gradient of its own kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    StopGradient,
    /// A gradient passes only where the second input is true.
    Gate,
    /// The gradient is that of the second input, whose values are the same but for rounding.
    Surrogate,
    /// The second input is its square, in a form that has no kink. See `squares`.
    Root,
}

impl Primitive for Mark {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(*self != Self::Surrogate || inputs[0] == inputs[1]);
        Ok(vec![inputs[0].clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        forward(call)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Forward
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.forwarded()
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        match self {
            Self::StopGradient if inputs[0] >= Dependence::Linear => vec![Dependence::Hidden],
            Self::StopGradient | Self::Gate | Self::Root => vec![inputs[0]],
            Self::Surrogate => vec![inputs[1]],
        }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        match self {
            Self::StopGradient => call.zero(),
            Self::Gate => call.each(&|_, g| select(&call.inputs[1], g, 0)),
            Self::Surrogate | Self::Root => call.each(&|_, g| Ok(g.clone())),
        }
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        match self {
            Self::StopGradient => call.zero(),
            Self::Gate => call.linear(self),
            Self::Root => Ok(vec![call.tangents[0].clone()]),
            Self::Surrogate => Ok(vec![call.tangents[1].clone()]),
        }
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(self, |call, k| {
            let input = call.aligned(k)?;
            input.broadcast_to(&call.output_shape())
        })
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        match self {
            Self::StopGradient => false,
            Self::Gate | Self::Root => input == 0,
            Self::Surrogate => input == 1,
        }
    }
}

/// The first input. The others are checks that must pass, or have assumptions that must hold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct After;

impl Primitive for After {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        Ok(vec![inputs[0].clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        forward(call)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Forward
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.forwarded()
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        vec![inputs[0]]
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    /// The gradient must fail where the value would.
    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.each(&|_, g| {
            if call.inputs.len() > 1 { g.after(&call.inputs[1..]) } else { Ok(g.clone()) }
        })
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.linear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        only(call.given[0].after(&call.given[1..]))
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        input == 0
    }
}

type Vjp = dyn Fn(&Pullback) -> Result<Cotangents>;

/// The inputs are the outputs of a composite, and then the operands that it is differentiated by.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CustomVjp {
    outputs: usize,
    rule: ByAddress<Rc<Vjp>>,
}

impl Primitive for CustomVjp {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        Ok(inputs[..self.outputs].iter().map(|&spec| spec.clone()).collect())
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        forward(call)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Forward
    }

    /// A later derivative takes the rule, and so passes by the guards among the steps.
    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        let mut outputs = call.forwarded()?;
        for own in &mut outputs {
            *own = guarded(own.value.clone(), own.support.clone())?;
        }
        Ok(outputs)
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::ruled(self.outputs, inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (inputs, wanted) = (&call.inputs[self.outputs..], &call.wanted[self.outputs..]);
        Ok([vec![None; self.outputs], (self.rule)(&Pullback { inputs, wanted, ..*call })?].concat())
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.transposed(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        let outputs = (0..self.outputs).map(|k| call.filled(k)).try_vec()?;
        call.with_vjp_of_items(self, outputs)
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        input >= self.outputs
    }
}

pub(super) fn forward(mut call: Eager) -> Result<Vec<View>> {
    call.inputs.truncate(call.outputs.len());
    Ok(call.inputs)
}

/// Records a primitive, also on stored arrays.
fn record(primitive: &dyn Primitive, inputs: &[Array]) -> Result<Vec<Array>> {
    Node::apply(primitive, traced(inputs)?).map(arrays)
}

/// `outputs`, which a composite has computed from `operands`, with `rule` for their vjp in place of
/// that of its steps. The rule gets those operands and outputs, and must use no other arrays.
pub fn with_vjp(
    outputs: Vec<Array>,
    operands: &[Array],
    rule: impl Fn(&Pullback) -> Result<Cotangents> + 'static,
) -> Result<Vec<Array>> {
    if !operands.iter().any(Array::is_lazy) {
        return Ok(outputs);
    }
    let custom = CustomVjp { outputs: outputs.len(), rule: ByAddress(Rc::new(rule)) };
    record(&custom, &[&outputs, operands].concat())
}

impl Array {
    /// The same values, which a gradient takes for constants.
    pub fn stop_gradient(&self) -> Result<Self> {
        if self.is_lazy() { self.marked(&Mark::StopGradient, &[]) } else { self.snapshot() }
    }

    /// The same values, with the derivatives of what `surrogate` gives. That is the same function in
    /// a form whose derivatives are better, and it is computed only as far as they need it.
    pub fn differentiated_as(self, surrogate: &dyn Fn() -> Result<Self>) -> Result<Self> {
        if self.is_lazy() { self.marked(&Mark::Surrogate, &[surrogate()?]) } else { Ok(self) }
    }

    /// The same values, through which a gradient passes only where `condition` is true.
    pub(super) fn gated(&self, condition: &Self) -> Result<Self> {
        self.marked(&Mark::Gate, std::slice::from_ref(condition))
    }

    /// The same values, whose square is to be differentiated as `square`.
    pub(super) fn as_root_of(&self, square: Self) -> Result<Self> {
        self.marked(&Mark::Root, &[square])
    }

    /// The same values as a lazy array, which depends on the checks and assumptions of `others`.
    pub fn after(&self, others: &[Self]) -> Result<Self> {
        self.marked(&After, others)
    }

    /// The same values, which take their shape from `other` and so keep its assumptions on sizes.
    pub fn shaped_by(self, other: &Self) -> Result<Self> {
        if !other.is_lazy() || other.traced()?.node.availability != Availability::Unknown {
            return Ok(self);
        }
        self.after(std::slice::from_ref(other))
    }

    /// The same values, which stand for `old` in a rewritten graph and so keep its assumptions.
    pub fn in_place_of(&self, old: &Traced) -> Result<Self> {
        // Its own surrogate, since an `After` may be a variable, which `squares` cannot look behind.
        Ok(old.node.replacement(&Mark::Surrogate, vec![self.traced()?; 2])?.remove(0).into())
    }

    /// The same values as a lazy array that cannot be read, since that would cut a gradient.
    pub fn watched(&self) -> Result<Traced> {
        Node::watch(&After, self.traced()?)
    }

    fn marked(&self, mark: &dyn Primitive, others: &[Self]) -> Result<Self> {
        first_of(record(mark, &[&[self.local()], others].concat()))
    }
}
