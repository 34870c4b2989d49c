//! Makes what was not selected contribute nothing to a derivative.
//!
//! The jvp and vjp rules record a graph that is linear in its seeds. There a selection leaves zeros,
//! and a later product with an infinite or NaN slope would turn them into NaN. This pass follows
//! those zeros through the graph as masks, and guards each product that they meet. A value that
//! merely happens to be 0 has no mask, so a real singularity still shows.
//!
//! A mask that guards nothing is dead code. One that depends on no values is computed at once, so
//! that it can be dropped when slices have covered the whole of an array.

use super::primitives::Elementwise;
use super::{Array, select};
use crate::array::Chained;
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::traced;
use crate::graph::{
    Linear, Node, Primitive, Spec, Subgraph, Support, Supported, Traced, ancestors, apply_one,
};
use crate::layout::Dim;
use crate::runtime::Context;
use crate::scalar::Op;

/// The most elements of a mask that is computed while tracing.
const MAX_STORED: i64 = 1 << 20;

/// The tangents or cotangents as nodes of their own, which `restricted` can tell from other uses of
/// the same arrays.
pub fn seeds(given: &[Array]) -> Result<Vec<Array>> {
    given.iter().map(|seed| seed.after(&[])).try_vec()
}

/// `results`, which are linear in `seeds`, with nothing from the elements that were not selected.
pub fn restricted(seeds: &[Array], results: &[Array]) -> Result<Vec<Array>> {
    let mut supported = Vec::new();
    for seed in seeds {
        // A seed that is itself a selection, as the basis of a Jacobian is, has that support.
        let given = &seed.traced()?.node.inputs[0].node;
        let op = given.primitive().and_then(|own| own.downcast()).map(|Elementwise(own)| own.op);
        let operand = |k: usize| Array::from(given.inputs[k].clone());
        let support = match op {
            Some(Op::Select) if operand(2).is_literal(0.0) => {
                Support::Within(operand(0).cast(DType::Bool)?)
            }
            _ => Support::Everywhere,
        };
        supported.push(Supported { value: seed.clone(), support });
    }
    let results = propagate(&supported, results)?;
    results.iter().map(|result| result.value.snapshot()).try_vec()
}

/// The seeds are nodes of their own, in the order of their ids.
pub(super) fn propagate(seeds: &[Supported], results: &[Array]) -> Result<Vec<Supported>> {
    let sources: Vec<_> = seeds.iter().map(|seed| seed.value.traced()).try_vec()?;
    let results = traced(results)?;
    let nodes = ancestors(&results, sources.first().map_or(Node::next_id(), |first| first.node.id));
    // For each node, its new outputs, or none if it is a coefficient.
    let mut found: Vec<Vec<Supported>> = Vec::new();
    let get = |found: &[Vec<Supported>], old: &Traced| {
        let new = old.position_in(&nodes).and_then(|at| found[at].get(old.output)).cloned();
        new.unwrap_or_else(|| Supported {
            value: old.clone().into(),
            support: Support::Coefficient,
        })
    };
    for node in &nodes {
        if let Ok(at) = sources.binary_search_by_key(&node.id, |source| source.node.id) {
            found.push(vec![seeds[at].clone()]);
            continue;
        }
        let inputs: Vec<_> = node.inputs.iter().map(|input| get(&found, input)).collect();
        let call = Linear { node, inputs: &inputs };
        let context = Context { function: node.function, is_tracing: true, ..Context::current() };
        // A comparison of cotangents is no cotangent.
        let is_inexact = node.outputs.iter().any(|spec| spec.dtype.is_inexact());
        found.push(match node.primitive() {
            Some(primitive) if is_inexact && !inputs.iter().all(Supported::is_coefficient) => {
                Dim::assume_nothing();
                context.enter(|| primitive.support(&call))?
            }
            _ if call.has_new_inputs()? => call.giving(Support::Coefficient)?,
            _ => Vec::new(),
        });
    }
    Ok(results.iter().map(|result| get(&found, result)).collect())
}

impl Supported {
    /// Whether any element may be other than 0.
    pub fn is_dense(&self) -> bool {
        match self.support {
            Support::Coefficient => !self.value.is_literal(0.0),
            Support::Everywhere => true,
            Support::Within(_) => false,
        }
    }

    /// The support as booleans with the value's rank, which broadcast to it.
    pub fn reached(&self) -> Result<Array> {
        let uniform = || Context::on_host(|| Array::scalar(self.is_dense().into(), DType::Bool));
        self.mask().cloned().map_or_else(uniform, Ok).with_rank(self.value.rank())
    }

    /// The support as booleans with the value's shape.
    pub fn reached_in_full(&self) -> Result<Array> {
        self.reached().broadcast_to(self.value.shape())
    }
}

impl Linear<'_> {
    /// The outputs, within the mask that `make` gives.
    pub fn within(&self, make: &dyn Fn() -> Result<Array>) -> Result<Vec<Supported>> {
        let is_operand = |input: &&Supported| input.value.dtype().is_inexact();
        if self.inputs.iter().filter(is_operand).all(Supported::is_dense) {
            return self.giving(Support::Everywhere);
        }
        self.giving(self.support_from(make)?)
    }

    pub fn support_from(&self, make: &dyn Fn() -> Result<Array>) -> Result<Support> {
        let is_small = |shape: &[Dim]| Dim::product(shape).known().is_ok_and(|n| n <= MAX_STORED);
        if !is_small(&self.node.outputs[0].shape) {
            return make().map(Support::Within);
        }
        let mask = Context::on_host(make)?;
        // What is summed over no elements is 0, so an empty mask must stay one.
        let is_known = mask.at_hand().is_some() && !mask.is_empty();
        let is_full = is_known && !mask.read_now()?.bytes().contains(&0);
        Ok(if is_full { Support::Everywhere } else { Support::Within(mask) })
    }

    /// For a primitive whose outputs are its first inputs.
    pub fn forwarded(&self) -> Result<Vec<Supported>> {
        let with_support =
            |(value, input): (Array, &Supported)| Supported { value, ..input.clone() };
        Ok(self.outputs()?.into_iter().zip(self.inputs).map(with_support).collect())
    }

    /// For a primitive that takes each element of its first input to the same place.
    pub fn unmoved(&self) -> Result<Vec<Supported>> {
        self.giving(self.inputs[0].support.clone())
    }

    /// For a primitive that moves or adds elements, as `on_masks` moves or joins booleans.
    pub fn moved(&self, on_masks: &dyn Primitive) -> Result<Vec<Supported>> {
        let operand = |input: &Supported| match input.value.dtype().is_inexact() {
            true => input.reached_in_full(),
            false => Ok(input.value.clone()),
        };
        self.within(&|| {
            let operands: Vec<_> = self.inputs.iter().map(operand).try_vec()?;
            apply_one(on_masks, &operands.iter().collect::<Vec<_>>())
        })
    }

    /// For a primitive that mixes the elements of one input along an axis.
    pub fn mixed(&self, input: usize, axis: usize) -> Result<Vec<Supported>> {
        self.within(&|| self.inputs[input].reached()?.any_along(axis))
    }

    /// For a product: which of its two inputs has a mask, if the other is a coefficient.
    pub fn masked_factor(&self) -> Option<usize> {
        (0..2).find(|&k| self.inputs[k].mask().is_some() && self.inputs[1 - k].is_coefficient())
    }

    /// The outputs, with zeros in place of one coefficient's elements where they are not `needed`.
    pub fn without_unneeded(&self, input: usize, needed: Support) -> Result<Vec<Array>> {
        let mut inputs = self.inputs.to_vec();
        inputs[input].value = guarded(inputs[input].value.clone(), needed)?.value;
        Linear { inputs: &inputs, ..*self }.outputs()
    }
}

/// The value, which is made 0 outside the support.
pub fn guarded(value: Array, support: Support) -> Result<Supported> {
    let value = if let Support::Within(mask) = &support { select(mask, value, 0)? } else { value };
    Ok(Supported { value, support })
}

/// A subgraph that also takes and gives the supports of its values.
pub struct MaskedSubgraph {
    /// Its parameters are the old ones and then the masks of those that have one. Its results are
    /// the old ones and then a mask for each.
    whole: Subgraph,
    pub is_coefficient: Vec<bool>,
    pub is_dense: Vec<bool>,
}

impl MaskedSubgraph {
    /// Only the kind of each argument's support counts. Masks have the shapes of their values.
    pub fn new(subgraph: &Subgraph, arguments: &[Support]) -> Result<Self> {
        let mut specs: Vec<_> =
            subgraph.parameters().iter().map(|own| own.spec().clone()).collect();
        for (at, support) in arguments.iter().enumerate() {
            if let Support::Within(_) = support {
                specs.push(Spec { shape: specs[at].shape.clone(), dtype: DType::Bool });
            }
        }
        let (mut is_coefficient, mut is_dense) = (Vec::new(), Vec::new());
        let whole = Subgraph::trace(&specs.iter().collect::<Vec<_>>(), &mut |mut values| {
            let (mut masks, mut seeds) = (values.split_off(arguments.len()), Vec::new());
            for (value, support) in values.iter().zip(arguments) {
                let support = match support {
                    Support::Coefficient => continue,
                    Support::Everywhere => Support::Everywhere,
                    Support::Within(_) => Support::Within(masks.remove(0)),
                };
                seeds.push(Supported { value: value.clone(), support });
            }
            let mut outputs = Vec::new();
            for result in propagate(&seeds, &subgraph.inline(values)?)? {
                is_coefficient.push(result.is_coefficient());
                is_dense.push(result.is_dense());
                masks.push(result.reached_in_full()?);
                outputs.push(result.value);
            }
            Ok([outputs, masks].concat())
        })?;
        Ok(Self { whole, is_coefficient, is_dense })
    }

    /// The results on some arguments and their masks: the values, and then a mask for each.
    pub fn inline(&self, arguments: Vec<Array>) -> Result<[Vec<Array>; 2]> {
        let mut values = self.whole.inline(arguments)?;
        let masks = values.split_off(self.is_dense.len());
        Ok([values, masks])
    }
}

impl Array {
    /// Whether any of these booleans along an axis is true. The axis stays.
    pub(super) fn any_along(&self, axis: usize) -> Result<Self> {
        if self.dim(axis) == 1 {
            return Ok(self.clone());
        }
        self.reduce(Op::LogicalOr, &[axis], DType::Bool).insert_axes(axis, 1)
    }
}
