//! The Fourier transform.

use crate::array::Chained;
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Planned, Primitive,
    Pullback, Pushforward, Spec, Supported, Tangents, apply_one,
};
use crate::kernel::Routine;
use crate::layout::Dim;
use crate::runtime::View;

/// Unscaled, along the middle axis of complex `[outer, length, inner]` elements.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Fft {
    inverse: bool,
}

impl Primitive for Fft {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(inputs[0].shape.len() == 3 && inputs[0].dtype.is_complex());
        Ok(vec![inputs[0].clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        call.run_routine(Routine::Fft { inverse: self.inverse })
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: false }
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.mixed(0, 1)
    }

    fn planned(&self) -> Planned<'_> {
        Planned::routine(Routine::Fft { inverse: self.inverse })
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        Dependence::linear_in(0..1, inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    /// The matrix of the transform is symmetric.
    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.each(&|_, g| apply_one(self, &[g]))
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.linear(self)
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.in_outer_axis(self)
    }
}

impl Array {
    /// The unscaled transform of a complex array along one axis.
    pub fn fft(&self, axis: usize, inverse: bool) -> Result<Self> {
        apply_one(&Fft { inverse }, &[&self.around(axis)?]).reshape(self.shape())
    }

    /// The elements as `[outer, length, inner]`, with one axis in the middle.
    pub fn around(&self, axis: usize) -> Result<Self> {
        let (outer, inner) = (&self.shape()[..axis], &self.shape()[axis + 1..]);
        self.reshape(&[Dim::product(outer), self.dim(axis), Dim::product(inner)])
    }
}
