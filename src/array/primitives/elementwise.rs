//! A scalar operation at each position.

use super::{derivatives, one, smoothed};
use crate::array::precision::wide;
use crate::array::support::guarded;
use crate::array::{Chained, select};
use crate::dtype::{DType, Scalar};
use crate::error::{Result, TryVec};
use crate::graph::rewrite::{first_of, only};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Fusable, Linear, Lowering, Primitive,
    Pullback, Pushforward, Site, Spec, Support, Supported, Tangents, apply_one,
};
use crate::kernel::{ExprId, Kernel, Lambda};
use crate::layout::broadcast_shapes;
use crate::runtime::View;
use crate::scalar::{Op, Signature};

/// The inputs are broadcast, and cast as the signature needs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Elementwise(pub Signature);

impl Elementwise {
    /// The kernel that gives the results in `dtype`.
    pub fn kernel(&self, inputs: &[View], dtype: DType) -> Kernel {
        let mut lambda = Lambda::default();
        let mut arguments = [0; 3];
        for (input, view) in inputs.iter().enumerate() {
            arguments[input] = lambda.read(input, view.dtype);
        }
        let result = lambda.apply(self.0, &arguments[..inputs.len()]);
        lambda.cast(result, dtype);
        Kernel::Map(lambda)
    }
}

impl Primitive for Elementwise {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        debug_assert_eq!(inputs.len(), self.0.op.arity());
        let shapes: Vec<_> = inputs.iter().map(|input| &input.shape[..]).collect();
        one(broadcast_shapes(&shapes)?, self.0.output)
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        let kernel = self.kernel(&call.inputs, call.dtype());
        call.run(kernel)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Fused(self)
    }

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        let (op, reached) = (self.0.op, |k: usize| call.inputs[k].reached());
        match (op, call.inputs) {
            (Op::Add | Op::Subtract | Op::Complex, [a, b]) if !a.is_dense() && !b.is_dense() => {
                call.within(&|| reached(0)?.or(reached(1)))
            }
            (Op::Select, [condition, a, b]) if !(a.is_dense() && b.is_dense()) => call
                .giving(call.support_from(&|| select(&condition.value, reached(1), reached(2)))?),
            (Op::Multiply | Op::Divide, _) => match call.masked_factor() {
                Some(k) if k == 0 || op == Op::Multiply => {
                    let support = call.inputs[k].support.clone();
                    let is_tame = |x: Scalar| (x.real().abs() + x.imag().abs()).is_normal();
                    if call.inputs[1 - k].value.literal().is_some_and(is_tame) {
                        return call.giving(support);
                    }
                    only(guarded(first_of(call.outputs())?, support))
                }
                _ => call.giving(Support::Everywhere),
            },
            // A user's rule may clip a cotangent, which leaves 0 as it is.
            (Op::Maximum, [_, low]) if low.value.real_literal().is_some_and(|low| low <= 0.0) => {
                call.unmoved()
            }
            (Op::Minimum, [_, high])
                if high.value.real_literal().is_some_and(|high| high >= 0.0) =>
            {
                call.unmoved()
            }
            (Op::Negative | Op::Positive | Op::Conj | Op::Imag | Op::Deg2rad | Op::Rad2deg, _) => {
                call.unmoved()
            }
            _ => call.giving(Support::Everywhere),
        }
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        let linear = match self.0.op {
            Op::Multiply => return Dependence::product(inputs),
            Op::Add | Op::Subtract | Op::Complex => 0..2,
            Op::Negative
            | Op::Positive
            | Op::Conj
            | Op::Imag
            | Op::Deg2rad
            | Op::Rad2deg
            | Op::Divide
            | Op::Ldexp => 0..1,
            Op::Select => 1..3,
            _ => return Vec::new(),
        };
        Dependence::linear_in(linear, inputs)
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::of_work(self.0.op.cost())
    }

    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        // Slopes of float16 are worked out in float32, whose range they may need.
        let cast = |(input, dtype): (&Array, DType)| input.cast(dtype).cast(wide(dtype));
        let operands: Vec<_> = call.inputs.iter().zip(self.0.inputs).map(cast).try_vec()?;
        let (mut y, g) = (call.outputs[0].clone(), &call.cotangent(0)?);
        if y.dtype() == DType::Float16 {
            let widened = Self(Signature::exact(self.0.op, DType::Float32));
            y = apply_one(&widened, &operands.iter().collect::<Vec<_>>())?;
        }
        let own = |(k, &is_wanted): (usize, &bool)| match is_wanted {
            true => derivatives::cotangent(self.0.op, &operands, k, &y, g),
            false => Ok(None),
        };
        call.wanted.iter().enumerate().map(own).try_vec()
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        if call.inputs.iter().chain(call.outputs).any(|array| array.dtype().is_complex()) {
            return call.transposed(self);
        }
        // A real derivative is its own transpose.
        call.sum(&|k, tangent| {
            let (y, wanted) =
                (&call.outputs[0], Vec::from_iter((0..call.inputs.len()).map(|at| at == k)));
            let cotangents = &[Some(tangent.cast(wide(y.dtype())).broadcast_to(y.shape())?)];
            let (inputs, outputs) = (call.inputs, call.outputs);
            Ok(self.vjp(&Pullback { inputs, outputs, cotangents, wanted: &wanted })?.remove(k))
        })
    }

    /// An item does not show that it is a root, but its batch does.
    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        let result = first_of(call.apply(self, Batch::aligned))?;
        Ok(vec![if result.is_lazy() { smoothed(result)? } else { result }])
    }
}

impl Fusable for Elementwise {
    fn element(&self, site: &mut Site) -> ExprId {
        let arguments: Vec<_> =
            (0..site.input_count()).map(|input| site.read_here(input)).collect();
        site.lambda().apply(self.0, &arguments)
    }

    fn is_pointwise_in(&self, _: usize) -> bool {
        true
    }
}
