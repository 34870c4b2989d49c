//! The primitives that have no inputs: positions, and symbolic lengths.

use super::one;
use crate::array::Chained;
use crate::dtype::{DType, Scalar};
use crate::error;
use crate::error::Result;
use crate::graph::{
    Array, Batch, Cost, Cotangents, Eager, Fusable, Lowering, Primitive, Pullback, Pushforward,
    Site, Spec, Tangents, apply_one,
};
use crate::kernel::{Expr, ExprId, Kernel, Lambda};
use crate::layout::Dim;
use crate::runtime::View;

/// 0, 1, 2 and so on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Iota {
    length: Dim,
    dtype: DType,
}

impl Primitive for Iota {
    fn shape(&self, _: &[&Spec]) -> Result<Vec<Spec>> {
        one(vec![self.length], self.dtype)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        let mut lambda = Lambda::default();
        let position = lambda.coordinate(0);
        lambda.cast(position, self.dtype);
        call.run(Kernel::Map(lambda))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Fused(self)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::of_work(1)
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.zero()
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.zero()
    }

    fn batch(&self, _: &Batch) -> Result<Vec<Array>> {
        unreachable!("it has no input that could be batched")
    }
}

impl Fusable for Iota {
    fn element(&self, site: &mut Site) -> ExprId {
        let position = site.position;
        position[0].node(site.lambda())
    }

    fn is_pointwise_in(&self, _: usize) -> bool {
        false
    }
}

/// A symbolic length, as a 0-d array.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Length {
    size: Dim,
    dtype: DType,
}

impl Primitive for Length {
    fn shape(&self, _: &[&Spec]) -> Result<Vec<Spec>> {
        one(Vec::new(), self.dtype)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        let mut lambda = Lambda::default();
        lambda.constant(Scalar::from(self.size.value(call.sizes)?).to_element(self.dtype)?);
        call.run(Kernel::Map(lambda))
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Fused(self)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::of_work(1)
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        call.zero()
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        call.zero()
    }

    fn batch(&self, _: &Batch) -> Result<Vec<Array>> {
        unreachable!("it has no input that could be batched")
    }

    fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        self.size.collect_sizes(sizes);
    }
}

impl Fusable for Length {
    fn element(&self, site: &mut Site) -> ExprId {
        site.lambda().push(Expr::Size(self.size), DType::Int64)
    }

    fn is_pointwise_in(&self, _: usize) -> bool {
        false
    }
}

impl Array {
    /// 0, 1, 2 and so on, `length` of them.
    #[inline(never)]
    pub fn iota(length: impl Into<Dim>, dtype: DType) -> Result<Self> {
        apply_one(&Iota { length: length.into(), dtype }, &[])
    }

    /// A length as a 0-d array, which is lazy if the length is symbolic.
    pub fn of_size(size: Dim, dtype: DType) -> Result<Self> {
        if !size.is_symbolic() {
            return Self::scalar(size.known()?.into(), dtype);
        }
        let lazy = |dtype| apply_one(&Length { size, dtype }, &[]);
        let Some((least, most)) = dtype.integer_range().filter(|_| dtype != DType::Int64) else {
            return lazy(dtype);
        };
        let error = move |value, _| error!(Value, "{value} is out of bounds for {dtype}");
        lazy(DType::Int64)?.require(least, most, error).cast(dtype)
    }
}
