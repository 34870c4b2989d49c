//! What the rules of several primitives have in common, as methods of what each rule is given.

use super::{OpenLoop, Trips, run_on_host, with_vjp};
use crate::array::Chained;
use crate::array::batching::batch_subgraph;
use crate::array::flow::among;
use crate::array::precision::{or_zeros, wide};
use crate::array::transposition::{packed, pull_back, spread, transpose};
use crate::error::{Result, TryVec};
use crate::fail;
use crate::graph::rewrite::{arrays, only, traced};
use crate::graph::{
    Array, Batch, Cotangents, Primitive, Pullback, Pushforward, Spec, Subgraph, Tangents, apply,
    run_in_memory,
};
use crate::layout::Dim;
use crate::runtime::Context;

fn apply_to(primitive: &dyn Primitive, inputs: &[Array]) -> Result<Vec<Array>> {
    apply(primitive, &inputs.iter().collect::<Vec<_>>())
}

impl Pullback<'_> {
    /// The cotangent of an output, with zeros for one that has no effect on the loss.
    pub fn cotangent(&self, output: usize) -> Result<Array> {
        or_zeros(&self.cotangents[output], self.outputs[output].spec())
    }

    /// Calls `rule` with the number of each input that is wanted, and the first output's cotangent.
    pub fn each(&self, rule: &dyn Fn(usize, &Array) -> Result<Array>) -> Result<Cotangents> {
        let g = self.cotangent(0)?;
        let own = |(k, &is_wanted): (usize, &bool)| is_wanted.then(|| rule(k, &g)).transpose();
        self.wanted.iter().enumerate().map(own).try_vec()
    }

    /// For a primitive whose outputs are integers, or do not vary with its inputs.
    pub fn zero(&self) -> Result<Cotangents> {
        Ok(vec![None; self.inputs.len()])
    }

    pub fn unsupported(&self) -> Result<Cotangents> {
        let function = Context::current().function;
        fail!(Type, "{function} has no gradient; pass its operands through stop_gradient")
    }
}

impl Pushforward<'_> {
    /// The tangent of an input, with zeros for one that does not vary.
    pub fn tangent(&self, input: usize) -> Result<Array> {
        or_zeros(&self.tangents[input], self.inputs[input].spec())
    }

    /// For a primitive whose outputs are integers, or do not vary with its inputs.
    pub fn zero(&self) -> Result<Tangents> {
        Ok(vec![None; self.outputs.len()])
    }

    /// For a primitive that is linear in all its inexact, differentiable inputs together.
    pub fn linear(&self, primitive: &dyn Primitive) -> Result<Tangents> {
        let mut inputs = self.inputs.to_vec();
        for (k, input) in inputs.iter_mut().enumerate() {
            if input.dtype().is_inexact() && primitive.is_differentiable_in(k) {
                *input = self.tangent(k)?;
            }
        }
        Ok(apply_to(primitive, &inputs)?.into_iter().map(Some).collect())
    }

    /// The sum of what `share` gives for each input that varies, and its tangent.
    pub fn sum(&self, share: &dyn Fn(usize, &Array) -> Result<Option<Array>>) -> Result<Tangents> {
        let mut sum = None::<Array>;
        for (k, tangent) in self.tangents.iter().enumerate() {
            if let Some(tangent) = tangent
                && let Some(term) = share(k, tangent)?
            {
                sum = Some(if let Some(sum) = sum { sum.add(term)? } else { term });
            }
        }
        Ok(vec![sum])
    }

    /// For a primitive that is linear in each input while the others stay as they are.
    pub fn multilinear(&self, primitive: &dyn Primitive) -> Result<Tangents> {
        self.sum(&|k, tangent| {
            let mut inputs = self.inputs.to_vec();
            inputs[k] = tangent.clone();
            Ok(apply_to(primitive, &inputs)?.pop())
        })
    }

    /// The transpose of the primitive's vjp, which is linear in the cotangents.
    pub fn transposed(&self, primitive: &dyn Primitive) -> Result<Tangents> {
        let (tangents, varies) = packed(self.tangents);
        let vjp = |seeds: Vec<Array>| {
            let seeds = spread(arrays(among(&traced(&seeds)?, self.needed)), self.needed);
            let function = &|inputs: Vec<Array>| apply_to(primitive, &inputs);
            let pulled = pull_back(self.inputs.to_vec(), &varies, function, &seeds);
            Ok(packed(&pulled?).0)
        };
        transpose(self.outputs, self.needed, &vjp, &Vec::from_iter(tangents.into_iter().map(Some)))
    }
}

impl Batch<'_> {
    /// How many leading axes there are.
    pub fn axes(&self) -> usize {
        self.shape.len()
    }

    /// False for an input that all the items share.
    pub fn is_batched(&self, input: usize) -> bool {
        self.given[input].rank() == self.inputs[input].rank()
    }

    /// The spec of one item of an input.
    pub fn item(&self, input: usize) -> Spec {
        let Spec { shape, dtype } = self.inputs[input].spec();
        Spec { shape: shape[self.axes()..].to_vec(), dtype: *dtype }
    }

    /// An array whose items have `rank` axes, batched or not, with the whole of the batch's shape.
    pub fn fill(&self, array: &Array, rank: usize) -> Result<Array> {
        array.broadcast_to(&[self.shape, &array.shape()[array.rank() - rank..]].concat())
    }

    /// An input with the whole of the batch's shape.
    pub fn filled(&self, input: usize) -> Result<Array> {
        self.fill(&self.inputs[input], self.inputs[input].rank() - self.axes())
    }

    /// An input that is to broadcast to the output, with the output's rank.
    pub fn aligned(&self, input: usize) -> Result<Array> {
        let (input, rank) = (&self.inputs[input], self.axes() + self.outputs[0].shape.len());
        input.insert_axes(self.axes(), rank - input.rank())
    }

    /// The batched shape of the first output.
    pub fn output_shape(&self) -> Vec<Dim> {
        [self.shape, &self.outputs[0].shape].concat()
    }

    /// All the inputs, each as `prepare` gives it.
    pub fn all(&self, prepare: fn(&Self, usize) -> Result<Array>) -> Result<Vec<Array>> {
        (0..self.inputs.len()).map(|k| prepare(self, k)).try_vec()
    }

    /// Applies a primitive to all the inputs, each as `prepare` gives it.
    pub fn apply(
        &self,
        primitive: &dyn Primitive,
        prepare: fn(&Self, usize) -> Result<Array>,
    ) -> Result<Vec<Array>> {
        apply_to(primitive, &self.all(prepare)?)
    }

    /// For a primitive of `[outer, length, inner]` elements: the batch joins the first axis.
    pub fn in_outer_axis(&self, primitive: &dyn Primitive) -> Result<Vec<Array>> {
        let rows = self.filled(0)?.around(self.axes() + 1)?;
        only(apply(primitive, &[&rows])?[0].reshape(&self.output_shape()))
    }

    /// Batches a composite that does to one item what the primitive does.
    pub fn through(&self, item: &dyn Fn(Vec<Array>) -> Result<Vec<Array>>) -> Result<Vec<Array>> {
        let specs: Vec<_> = (0..self.inputs.len()).map(|k| self.item(k)).collect();
        batch_function(&specs, self.given.to_vec(), item)
    }

    /// Runs the primitive on one item after another, in a loop.
    pub fn item_by_item(&self, primitive: &dyn Primitive) -> Result<Vec<Array>> {
        let (count, mut inputs) = (Dim::product(self.shape), self.given.to_vec());
        let batched: Vec<_> = (0..inputs.len()).filter(|&k| self.is_batched(k)).collect();
        for &k in &batched {
            inputs[k] = self.filled(k).reshape(&[&[count], &self.item(k).shape[..]].concat())?;
        }
        let mut open = OpenLoop::default();
        for &k in &batched {
            inputs[k] = open.row(inputs[k].clone())?;
        }
        open.emitted = traced(&apply_to(primitive, &inputs)?)?;
        let trips = Trips::Counted { count, is_reversed: false };
        let (_, mut stacks) = open.close(trips, &|_| true, &Array::from)?;
        for (stack, item) in stacks.iter_mut().zip(self.outputs) {
            *stack = stack.reshape(&[self.shape, &item.shape].concat())?;
        }
        Ok(stacks)
    }

    /// As `item_by_item`, for a primitive without a derivative: the loop is one step on the host, and
    /// so takes one read of values that are on the GPU.
    pub fn on_host(&self, primitive: &dyn Primitive) -> Result<Vec<Array>> {
        let stacked = |spec: &Spec| Spec { shape: [self.shape, &spec.shape].concat(), ..*spec };
        let (inputs, specs) = (self.all(Self::filled)?, self.outputs.iter().map(stacked).collect());
        let (own, axes) = (primitive.shared(), self.axes());
        run_on_host(&Vec::from_iter(&inputs), specs, move |inputs, outputs| {
            let count = outputs[0].layout.shape[..axes].iter().product();
            (0..count).try_for_each(|item| run_in_memory(&*own, inputs, outputs, axes, item))
        })
    }

    /// The batched outputs, with the batched form of the primitive's vjp as their own.
    pub fn with_vjp_of_items(
        &self,
        primitive: &dyn Primitive,
        outputs: Vec<Array>,
    ) -> Result<Vec<Array>> {
        let items: Vec<_> = (0..self.inputs.len()).map(|k| self.item(k)).collect();
        let (primitive, output_items) = (primitive.shared(), self.outputs.to_vec());
        let mut operands = self.given.to_vec();
        for (k, operand) in operands.iter_mut().enumerate() {
            if !primitive.is_differentiable_in(k) {
                *operand = operand.stop_gradient()?;
            }
        }
        with_vjp(outputs, &operands, move |call| {
            let (cotangents, has_effect) = packed(call.cotangents);
            let (mut specs, wanted) = (items.clone(), call.wanted);
            for (spec, _) in output_items.iter().zip(&has_effect).filter(|pair| *pair.1) {
                specs.push(Spec { shape: spec.shape.clone(), dtype: wide(spec.dtype) });
            }
            let pulled =
                batch_function(&specs, [call.inputs, &cotangents].concat(), &|mut own| {
                    let cotangents = spread(own.split_off(items.len()), &has_effect);
                    let function = &|inputs: Vec<Array>| apply_to(&*primitive, &inputs);
                    Ok(packed(&pull_back(own, wanted, function, &cotangents)?).0)
                })?;
            Ok(spread(pulled, wanted))
        })
    }
}

/// Traces a function on items of these specs, and records it on the arguments.
fn batch_function(
    specs: &[Spec],
    arguments: Vec<Array>,
    function: &dyn Fn(Vec<Array>) -> Result<Vec<Array>>,
) -> Result<Vec<Array>> {
    batch_subgraph(&Subgraph::trace(&Vec::from_iter(specs), &mut |own| function(own))?, arguments)
}
