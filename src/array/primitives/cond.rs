//! Choosing between two subgraphs.

use super::host::stored;
use super::nested_support::support_of_cond;
use super::{check_where, operands, run_on_host, trace_like};
use crate::array::batching::batch_subgraph;
use crate::array::forward::push_forward;
use crate::array::select;
use crate::array::transposition::{packed, pull_back, spread};
use crate::dtype::DType;
use crate::error::{Result, TryVec};
use crate::graph::rewrite::{only, replay};
use crate::graph::{
    Array, Batch, Cost, Cotangents, Dependence, Eager, Linear, Lowering, Nested, Node, Planned,
    Planner, Primitive, Pullback, Pushforward, Spec, Subgraph, Supported, Tangents, Traced, apply,
    run_in_memory,
};
use crate::layout::Dim;
use crate::plan::{Builder, PlanValue};
use crate::runtime::View;
use crate::scalar::Op;
use by_address::ByAddress;
use std::cell::OnceCell;
use std::rc::Rc;

type BranchRule<'a> = dyn Fn(&Subgraph, Vec<Array>) -> Result<Vec<Array>> + 'a;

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

    #[cfg_attr(not(debug_assertions), track_caller)]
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

    fn support(&self, call: &Linear) -> Result<Vec<Supported>> {
        support_of_cond(&self.branches, call)
    }

    fn planned(&self) -> Planned<'_> {
        Planned::Nested(self)
    }

    fn linearity(&self, inputs: &[Dependence]) -> Vec<Dependence> {
        let [first, second] = &self.branches;
        let mut outputs = first.linearity(&inputs[1..]);
        let others = if first == second { Vec::new() } else { second.linearity(&inputs[1..]) };
        outputs.iter_mut().zip(others).for_each(|(own, other)| *own = own.join(other));
        outputs.iter_mut().for_each(|own| *own = own.given(inputs[0]));
        outputs
    }

    fn cost(&self, _: usize) -> Cost {
        Cost::UNFUSED
    }

    /// A `cond` of the branches' pullbacks, each of which computes its branch again.
    fn vjp(&self, call: &Pullback) -> Result<Cotangents> {
        let (cotangents, has_effect) = packed(call.cotangents);
        let pulled =
            self.transformed(&[call.inputs, &cotangents].concat(), &|branch, mut own| {
                let cotangents = spread(own.split_off(call.inputs.len() - 1), &has_effect);
                let function = &|arguments| branch.inline(arguments);
                Ok(packed(&pull_back(own, &call.wanted[1..], function, &cotangents)?).0)
            })?;
        Ok(spread(pulled, call.wanted))
    }

    fn jvp(&self, call: &Pushforward) -> Result<Tangents> {
        let (tangents, varies) = packed(&call.tangents[1..]);
        let pushed = self.transformed(&[call.inputs, &tangents].concat(), &|branch, mut own| {
            let tangents = spread(own.split_off(varies.len()), &varies);
            push_forward(branch, own, &tangents, call.needed)
        })?;
        Ok(spread(pushed, call.needed))
    }

    fn batch(&self, call: &Batch) -> Result<Vec<Array>> {
        if !call.is_batched(0) {
            return self.transformed(call.given, &|branch, own| {
                let filled = |(new, old): (&Array, &Spec)| call.fill(new, old.shape.len());
                batch_subgraph(branch, own)?.iter().zip(call.outputs).map(filled).try_vec()
            });
        }
        if self.may_fail() {
            return call.item_by_item(self);
        }
        call.through(&|inputs| self.predicate(&inputs, None))
    }

    fn is_differentiable_in(&self, input: usize) -> bool {
        input > 0 && self.is_differentiable[input - 1]
    }

    fn collect_sizes(&self, sizes: &mut Vec<Dim>) {
        for branch in &self.branches {
            branch.nodes().iter().for_each(|node| node.collect_sizes(sizes));
        }
    }

    fn subgraphs(&self) -> &[Subgraph] {
        &self.branches
    }
}

impl Nested for Cond {
    fn plan(
        &self,
        planner: &Planner,
        builder: &mut Builder,
        mut inputs: Vec<PlanValue>,
        _: &[Option<PlanValue>],
    ) -> Result<Vec<PlanValue>> {
        let mut results = Vec::new();
        for result in self.branches[0].results() {
            results.push(planner.room(builder, result.spec(), None)?);
        }
        builder.branch(inputs.remove(0), inputs, &results, &mut |builder, arm, arguments| {
            planner.subgraph(builder, &self.branches[arm], arguments, &[])
        })?;
        Ok(results)
    }

    fn is_steered_by(&self, _: usize) -> bool {
        false
    }
}

impl Cond {
    /// A `cond` of these inputs, whose branches are what `rule` makes of this one's.
    pub(super) fn transformed(&self, inputs: &[Array], rule: &BranchRule) -> Result<Vec<Array>> {
        let trace = |branch: &Subgraph| trace_like(&inputs[1..], &|own| rule(branch, own));
        let [first, second] = &self.branches;
        let then = trace(first)?;
        let otherwise = if first == second { then.clone() } else { trace(second)? };
        cond(&inputs[0], [then, otherwise], &inputs[1..])
    }

    /// Whether a branch has a step that must not run for an item that does not take it.
    fn may_fail(&self) -> bool {
        let may_fail = |own: &dyn Primitive| match own.downcast::<Self>() {
            Some(inner) => inner.may_fail(),
            None => matches!(own.lowering(), Lowering::Opaque { may_fail: true }),
        };
        let has_such =
            |nodes: &[Rc<Node>]| nodes.iter().any(|own| own.primitive().is_some_and(may_fail));
        self.branches.iter().any(|branch| has_such(branch.nodes()))
    }

    /// Records both branches and a selection. The branch that is not taken raises no error, and
    /// sends no NaN into a gradient; neither branch does unless `is_reached` is true.
    pub fn predicate(&self, inputs: &[Array], is_reached: Option<&Array>) -> Result<Vec<Array>> {
        let (pred, arguments) = (&inputs[0], &inputs[1..]);
        if self.branches[0] == self.branches[1] {
            return self.branches[0].inline_with(arguments.to_vec(), &mut |node, inputs| {
                match is_reached {
                    Some(is_reached) => guarded(node, inputs, is_reached),
                    None => replay(node, &inputs),
                }
            });
        }
        let inline = |branch: &Subgraph, is_chosen: Array| {
            let is_taken =
                is_reached.map_or(Ok(is_chosen.clone()), |outer| outer.and(&is_chosen))?;
            let gated = |x: &Array| {
                if x.dtype().is_inexact() { x.gated(&is_chosen) } else { Ok(x.clone()) }
            };
            let arguments = arguments.iter().map(gated).try_vec()?;
            branch.inline_with(arguments, &mut |node, inputs| guarded(node, inputs, &is_taken))
        };
        let then = inline(&self.branches[0], pred.clone())?;
        let otherwise = inline(&self.branches[1], pred.unary(Op::LogicalNot)?)?;
        then.iter().zip(otherwise).map(|(then, otherwise)| select(pred, then, otherwise)).try_vec()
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
            only(inputs[0].after(&[check_where(check, is_taken, &inputs[0])?]))
        }
        Lowering::Opaque { may_fail: true } => {
            let (primitive, all) = (primitive.shared(), operands(&[is_taken], &inputs));
            run_on_host(&all, node.outputs.clone(), move |inputs, outputs| {
                if inputs[0].elements::<u8>()[0] != 0 {
                    return run_in_memory(&*primitive, &inputs[1..], outputs, 0, 0);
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

/// The first branch of the arguments if `pred`, a 0-d boolean, is true, and otherwise the second.
/// Where the predicate is on the host, only that branch runs.
pub fn cond(pred: &Array, branches: [Subgraph; 2], arguments: &[Array]) -> Result<Vec<Array>> {
    let mut is_differentiable = vec![false; arguments.len()];
    for branch in &branches {
        for (any, own) in is_differentiable.iter_mut().zip(branch.leading_to(branch.results())) {
            *any |= own;
        }
    }
    let is_differentiable = is_differentiable.into();
    let cond = Cond { branches, is_differentiable, predicated: ByAddress(Rc::default()) };
    apply(&cond, &operands(&[pred], arguments))
}
