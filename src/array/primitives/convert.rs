//! Copies, broadcast and cast.

use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Fusable, Linear, Lowering, Primitive,
    Pullback, Pushforward, Site, Source, Spec, Supported, Tangents, apply_one,
};
use crate::kernel::{ExprId, Kernel, Lambda};
use crate::layout::{Dim, broadcasts_to};
use crate::runtime::{View, copy_at_once};

/// A contiguous copy with this spec.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Convert(Spec);

impl Primitive for Convert {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert!(broadcasts_to(&inputs[0].shape, &self.0.shape));
        Ok(vec![self.0.clone()])
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        let (input, (shape, dtype)) = (&call.inputs[0], &call.outputs[0]);
        let is_copy = input.dtype == *dtype && input.layout.shape == *shape;
        if is_copy && let Some(copy) = copy_at_once(input) {
            return Ok(vec![copy]);
        }
        let lambda = Lambda::conversion(input.dtype, *dtype);
        call.run(Kernel::Map(lambda))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Fused(self)
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        call.unmoved()
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        if self.0.dtype.is_inexact() || inputs[0] == Dependence::Zero {
            Dependence::linear_in(0..1, inputs)
        } else {
            Vec::new()
        }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::of_work(1)
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.each(&|_, g| Ok(g.clone()))
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        Ok(vec![call.tangents[0].clone()])
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        call.apply(&Self(Spec { shape: call.output_shape(), dtype: self.0.dtype }), Batch::aligned)
    }
}

impl Fusable for Convert {
    fn element(&self, site: &mut Site) -> ExprId {
        site.read_here(0)
    }

    fn is_pointwise_in(&self, _: usize) -> bool {
        true
    }
}

impl Array {
    /// A contiguous copy, broadcast to `shape` and cast to `dtype`.
    #[inline(never)]
    pub fn convert(&self, shape: &[Dim], dtype: DType) -> Result<Self> {
        self.check_broadcasts_to(shape)?;
        apply_one(&Convert(Spec { shape: shape.to_vec(), dtype }), &[&self.local()])
    }

    /// The value of every element, if the graph shows that it is one constant.
    pub fn literal(&self) -> Option<Scalar> {
        let mut value = self.traced().ok()?;
        loop {
            if let Source::Constant { view, .. } = &value.node.source {
                return Some(view.literal()?.to_scalar());
            }
            let (primitive, input) = (value.node.primitive()?, value.node.inputs.first()?);
            let is_copy =
                primitive.as_view().is_some() || primitive.downcast::<Convert>().is_some();
            if !is_copy || !input.spec().dtype.casts_safely_to(value.spec().dtype) {
                return None;
            }
            value = input.clone();
        }
    }

    pub fn real_literal(&self) -> Option<f64> {
        self.literal().filter(|value| value.imag() == 0.0).map(Scalar::real)
    }

    pub fn is_literal(&self, number: f64) -> bool {
        self.real_literal() == Some(number)
    }

    #[inline(never)]
    pub fn copy(&self) -> Result<Self> {
        self.convert(self.shape(), self.dtype())
    }

    /// The array itself if it has this dtype, and otherwise a copy.
    pub fn cast(&self, dtype: DType) -> Result<Self> {
        if self.dtype() == dtype { Ok(self.clone()) } else { self.convert(self.shape(), dtype) }
    }
}
