//! Choosing between two subgraphs.

use super::{check_where, run_on_host};
use crate::array::backward::{backward, reaches_results};
use crate::array::select;
use crate::cpu::{Bytes, Input, Output};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::{replay, traced};
use crate::graph::{
    Array, Backing, Batch, Cost, Cotangents, Eager, Lowering, Node, Primitive, Pullback, Spec,
    Subgraph, Traced, apply,
};
use crate::layout::Dim;
use crate::runtime::{Context, View};
use crate::scalar::Op;
use by_address::ByAddress;
use std::cell::OnceCell;
use std::rc::Rc;

/// The first input is a 0-d boolean, and the others are the arguments of both branches.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cond {
    /// For true, and for false. Their results have the same specs.
    branches: [Subgraph; 2],
    /// For each argument, whether a gradient can reach it in either branch.
    is_differentiable: Rc<[bool]>,
    /// The form that needs no read of the predicate, once that has been needed.
    predicated: ByAddress<Rc<OnceCell<Subgraph>>>,
}

impl Primitive for Cond {
    fn shape(&self, inputs: &[&Spec]) -> Result<Vec<Spec>> {
        let specs =
            |values: &[Traced]| values.iter().map(|own| own.spec().clone()).collect::<Vec<_>>();
        let [first, second] = &self.branches;
        debug_assert!(inputs[0].shape.is_empty() && inputs[0].dtype == DType::Bool);
        debug_assert!(specs(first.parameters()).iter().eq(inputs[1..].iter().copied()));
        debug_assert!(specs(first.results()) == specs(second.results()));
        Ok(specs(first.results()))
    }

    fn eager(&self, call: Eager) -> Result<Vec<View>> {
        if call.inputs[0].is_readable_now() {
            let is_true = stored(&call.inputs[0]).read_now()?.bytes()[0] != 0;
            return self.branches[usize::from(!is_true)].run(&call.inputs[1..], call.sizes);
        }
        if self.predicated.get().is_none() {
            let pred = Spec { shape: Vec::new(), dtype: DType::Bool };
            let arguments = self.branches[0].parameters().iter().map(Traced::spec);
            let specs: Vec<_> = [&pred].into_iter().chain(arguments).collect();
            let both = Subgraph::trace(&specs, &mut |inputs| self.predicate(&inputs, None))?;
            self.predicated.get_or_init(|| both);
        }
        self.predicated.get().expect("it has just been made").run(&call.inputs, call.sizes)
    }

    fn lowering(&self) -> Lowering<'_> {
        Lowering::Opaque { may_fail: true }
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    /// A `cond` of the branches' pullbacks, each of which computes its branch again.
    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (arguments, wanted) = (&call.inputs[1..], &call.wanted[1..]);
        let operands: Vec<_> =
            arguments.iter().chain(call.cotangents.iter().flatten()).cloned().collect();
        let specs: Vec<_> = operands.iter().map(Array::spec).collect();
        let pullback = |branch: &Subgraph| {
            Subgraph::trace(&specs, &mut |mut arguments| {
                let cotangents = arguments.split_off(wanted.len());
                let inputs = kept(traced(&arguments)?, wanted.iter().copied());
                let outputs = traced(&branch.inline(arguments)?)?;
                backward(
                    &inputs,
                    &kept(outputs, call.cotangents.iter().map(Option::is_some)),
                    &cotangents,
                )
            })
        };
        let [first, second] = &self.branches;
        let mut pulled =
            cond(&call.inputs[0], [pullback(first)?, pullback(second)?], &operands)?.into_iter();
        Ok(call
            .wanted
            .iter()
            .map(|&is_wanted| is_wanted.then(|| pulled.next()).flatten())
            .collect())
    }

    fn batch(&self, _: &Batch) -> Result<Vec<Array>> {
        unreachable!("a predicate may differ across a batch, so a cond is predicated beforehand")
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        input > 0 && self.is_differentiable[input - 1]
    }

    fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        let nodes = self.branches.iter().flat_map(Subgraph::nodes);
        nodes.for_each(|node| node.collect_sizes(sizes));
    }

    fn subgraphs(&self) -> &[Subgraph] {
        &self.branches
    }
}

impl Cond {
    /// Records both branches and a selection. The branch that is not taken raises no error, and
    /// sends no NaN into a gradient; neither branch does unless `is_reached` is true.
    pub fn predicate(&self, inputs: &[Array], is_reached: Option<&Array>) -> Result<Vec<Array>> {
        let (pred, arguments) = (&inputs[0], &inputs[1..]);
        let inline = |branch: &Subgraph, is_chosen: Array| {
            let is_taken =
                is_reached.map_or(Ok(is_chosen.clone()), |outer| outer.and(&is_chosen))?;
            let gated = |x: &Array| {
                if x.dtype().is_inexact() { x.gated(&is_chosen) } else { Ok(x.clone()) }
            };
            let arguments = arguments.iter().map(gated).collect::<Result<_>>()?;
            branch.inline_with(arguments, &mut |node, inputs| guarded(node, inputs, &is_taken))
        };
        let then = inline(&self.branches[0], pred.clone())?;
        let otherwise = inline(&self.branches[1], pred.unary(Op::LogicalNot)?)?;
        then.iter().zip(otherwise).map(|(then, otherwise)| select(pred, then, otherwise)).collect()
    }
}

/// The node on new inputs, unable to fail unless its branch is taken.
fn guarded(node: &Rc<Node>, inputs: Vec<Array>, is_taken: &Array) -> Result<Vec<Array>> {
    let Some(primitive) = node.primitive() else { return replay(node, &inputs) };
    if let Some(inner) = primitive.downcast::<Cond>() {
        return inner.predicate(&inputs, Some(is_taken));
    }
    match primitive.lowering() {
        Lowering::Check(check) => {
            Ok(vec![inputs[0].after(&[check_where(check, is_taken, &inputs[0])?])?])
        }
        Lowering::Opaque { may_fail: true } => {
            let (primitive, all) = (primitive.shared(), [is_taken].into_iter().chain(&inputs));
            run_on_host(&all.collect::<Vec<_>>(), node.outputs.clone(), move |inputs, outputs| {
                if inputs[0].elements::<u8>()[0] != 0 {
                    return run_in_memory(&*primitive, &inputs[1..], outputs);
                }
                outputs.iter_mut().for_each(|output| output.memory.fill(0));
                Ok(())
            })
        }
        Lowering::Fused(_)
        | Lowering::View(_)
        | Lowering::Reduction { .. }
        | Lowering::Forward
        | Lowering::Opaque { may_fail: false } => replay(node, &inputs),
    }
}

fn run_in_memory(
    primitive: &dyn Primitive,
    inputs: &[Input],
    outputs: &mut [Output],
) -> Result<()> {
    let view = |input: &Input| {
        View::from_bytes(Bytes::copy_of(input.elements())?, input.layout.shape.clone(), input.dtype)
    };
    let inputs = inputs.iter().map(view).collect::<Result<_>>()?;
    let sized = outputs.iter().map(|output| (output.layout.shape.clone(), output.dtype)).collect();
    let results =
        Context::on_host(|| primitive.eager(Eager { inputs, outputs: sized, sizes: &[] }))?;
    for (output, result) in outputs.iter_mut().zip(&results) {
        output.elements_mut().copy_from_slice(stored(result).read_now()?.bytes());
    }
    Ok(())
}

fn stored(view: &View) -> Array {
    Array::new(Spec::of(view), Backing::Stored(view.clone()), false)
}

fn kept<T>(items: Vec<T>, mask: impl Iterator<Item = bool>) -> Vec<T> {
    items.into_iter().zip(mask).filter_map(|(item, is_kept)| is_kept.then_some(item)).collect()
}

/// The first branch of the arguments if `pred`, a 0-d boolean, is true, and otherwise the second.
/// Where the predicate is on the host, only that branch runs.
pub fn cond(pred: &Array, branches: [Subgraph; 2], arguments: &[Array]) -> Result<Vec<Array>> {
    let [first, second] = branches.each_ref().map(reaches_results);
    let is_differentiable =
        first.iter().zip(second).map(|(&first, second)| first || second).collect();
    let cond = Cond { branches, is_differentiable, predicated: ByAddress(Rc::default()) };
    apply(&cond, &[pred].into_iter().chain(arguments).collect::<Vec<_>>())
}
