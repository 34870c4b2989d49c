//! Arrays defined by an expression of their own indices. The expression is traced on 0-d indices,
//! and then each of its operations gains leading axes, one for each index.

use super::rewrite::{Rewritten, arrays, check_where, replace, replay};
use crate::array::{Array, Movement, Primitive, Spec};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{Mark, Node, Source, Traced, ancestors};
use crate::kernel::Routine;
use crate::layout::{Dim, Tuple, broadcast_shapes};
use crate::scalar::Op;
use crate::{ensure, fail};
use std::rc::Rc;
use std::slice::from_ref;

/// The indices to trace with.
pub fn coordinates(rank: usize) -> Result<Vec<Array>> {
    (0..rank)
        .map(|_| Array::leaf(Source::Coordinate, Spec { shape: Vec::new(), dtype: DType::Int64 }))
        .collect()
}

/// `value` was traced from `start` on, and the coordinates were the first nodes of that trace.
pub fn index_lambda(shape: &[Dim], start: u64, value: &Array) -> Result<Array> {
    ensure!(
        value.rank() == 0,
        Value,
        "the expression must be 0-d, not of shape {}",
        Tuple(value.shape())
    );
    let root = with_lenient_checks(&value.traced()?, start)?.traced()?;
    let (nodes, rank) = (ancestors(from_ref(&root), start), shape.len());
    let spread = Rewritten::new(&nodes, &mut |node, inputs| {
        let axis = (node.id - start) as usize;
        if matches!(node.source, Source::Coordinate) && axis < rank {
            let index = Array::iota(shape[axis], DType::Int64)?;
            return Ok(vec![index.insert_axes(1, rank - axis - 1)?.with_rank(rank)?]);
        }
        let is_same = inputs
            .iter()
            .zip(&node.inputs)
            .all(|(new, old)| new.traced().is_ok_and(|new| new.is(old)));
        if is_same { Ok(arrays(node.results())) } else { batched(node, inputs, rank) }
    })?;
    spread.get(&root).convert(shape, value.dtype())
}

/// The value with each index checked only where a `where` selects what it reads.
fn with_lenient_checks(root: &Traced, start: u64) -> Result<Array> {
    let nodes = ancestors(from_ref(root), start);
    let is_check = |node: &Node| matches!(node.primitive(), Some(Primitive::Require(_)));
    let unchecked = Rewritten::new(&nodes, &mut |node, inputs| {
        if is_check(node) { Ok(inputs) } else { replay(node, &inputs) }
    })?;
    let always = Array::scalar(true.into(), DType::Bool)?;
    let (mut conditions, mut checks) = (vec![None::<Array>; nodes.len()], Vec::new());
    for (at, node) in nodes.iter().enumerate().rev() {
        let own = conditions[at].clone().unwrap_or(always.clone());
        if is_check(node) {
            checks.push(check_where(node, &own, &unchecked.get(&node.inputs[0]))?);
        }
        let selects = matches!(node.primitive(), Some(Primitive::Elementwise(signature)) if signature.op == Op::Select);
        let selector = node.inputs.first().filter(|mask| selects && mask.spec().shape.is_empty());
        for (position, input) in node.inputs.iter().enumerate() {
            let Some(slot) = input.position_in(&nodes).map(|at| &mut conditions[at]) else {
                continue;
            };
            let needed = match (selector, position) {
                (Some(mask), 1) => own.and(unchecked.get(mask))?,
                (Some(mask), 2) => own.and(unchecked.get(mask).unary(Op::LogicalNot)?)?,
                _ => own.clone(),
            };
            *slot = Some(match slot.take() {
                Some(known) if !known.is(&needed) => known.or(needed)?,
                _ => needed,
            });
        }
    }
    unchecked.get(root).marked(Mark::After, &checks)
}

/// The node on inputs of which some have gained `rank` leading axes.
fn batched(node: &Rc<Node>, mut inputs: Vec<Array>, rank: usize) -> Result<Vec<Array>> {
    let Some(mut primitive) = node.primitive().cloned() else { return Ok(arrays(node.results())) };
    if let Primitive::Identity(Mark::After) = primitive {
        return replace(node, primitive, &inputs, vec![inputs[0].spec().clone()]);
    }
    for (input, old) in inputs.iter_mut().zip(&node.inputs) {
        *input = input.with_rank(rank + old.spec().shape.len())?;
    }
    let batch =
        broadcast_shapes(&inputs.iter().map(|input| &input.shape()[..rank]).collect::<Vec<_>>())?;
    let full_rank = rank + node.outputs[0].shape.len();
    let aligned = |input: &Array| input.insert_axes(rank, full_rank - input.rank());
    let filled = |input: &Array| input.broadcast_to(&[&batch, &input.shape()[rank..]].concat());
    let mut prepare: &dyn Fn(&Array) -> Result<Array> = &filled;
    match &mut primitive {
        Primitive::Gather(_) => {
            let indexed: Vec<_> = (rank..rank + inputs.len() - 1).collect();
            let array = inputs[0].axes_first(&indexed)?;
            let array = array
                .insert_axes(indexed.len() + rank, full_rank + indexed.len() - array.rank())?;
            inputs = [Ok(array)]
                .into_iter()
                .chain(inputs[1..].iter().map(aligned))
                .collect::<Result<_>>()?;
            prepare = &|input| Ok(input.clone());
        }
        Primitive::Identity(_) => (inputs[0], prepare) = (filled(&inputs[0])?, &aligned),
        Primitive::Elementwise(_) | Primitive::Convert | Primitive::Move(Movement::Broadcast) => {
            prepare = &aligned
        }
        Primitive::Move(Movement::Slice { axis, .. } | Movement::Window { axis })
        | Primitive::Concatenate { axis } => *axis += rank,
        Primitive::Move(Movement::Permute(order)) => {
            *order = (0..rank).chain(order.iter().map(|axis| axis + rank)).collect()
        }
        Primitive::Reduce { axes, .. } => axes.iter_mut().for_each(|axis| *axis += rank),
        Primitive::Move(_)
        | Primitive::Require(_)
        | Primitive::Routine(Routine::Matmul | Routine::Sort | Routine::Argsort) => {}
        _ => fail!(Type, "{} cannot take values that depend on the indices", node.function),
    }
    let inputs: Vec<_> = inputs.iter().map(prepare).collect::<Result<_>>()?;
    let output =
        Spec { shape: [&batch[..], &node.outputs[0].shape].concat(), dtype: node.outputs[0].dtype };
    replace(node, primitive, &inputs, vec![output])
}
