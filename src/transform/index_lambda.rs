//! Arrays defined by an expression of their own indices. The expression is traced on 0-d indices,
//! and then batched as under `vmap`, with a leading axis for each index.

use crate::array::Chained;
use crate::array::batching::batch_trace;
use crate::array::primitives::{Cond, Elementwise, check_where};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::graph::rewrite::{Rewritten, replay};
use crate::graph::{Array, Source, Spec, Traced, ancestors};
use crate::layout::{Dim, Tuple};
use crate::runtime::Context;
use crate::scalar::Op;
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
    let original = value.traced()?;
    let root = with_lenient_checks(&predicated(&original, start)?.traced()?, start)?.traced()?;
    let (mut indices, mut ranges, rank) = (Vec::new(), Vec::new(), shape.len());
    for node in ancestors(from_ref(&root), start) {
        let axis = (node.id - start) as usize;
        if matches!(node.source, Source::Coordinate) && axis < rank {
            let range = Array::iota(shape[axis], DType::Int64)?;
            ranges.push(range.insert_axes(1, rank - axis - 1).with_rank(rank)?);
            indices.extend(node.results());
        }
    }
    batch_trace(&[root], start, &indices, ranges)?[0]
        .convert(shape, value.dtype())?
        .in_place_of(&original)
}

/// The value with a selection for each `cond`, whose predicate may differ from index to index.
fn predicated(root: &Traced, start: u64) -> Result<Array> {
    let nodes = ancestors(from_ref(root), start);
    let rewritten = Rewritten::default().apply(&nodes, &mut |node, inputs| match node
        .primitive()
        .and_then(|primitive| primitive.downcast::<Cond>())
    {
        Some(cond) => cond.predicate(&inputs, None),
        None => replay(node, &inputs),
    })?;
    Ok(rewritten.get(root))
}

/// The value with each index checked only where a `where` selects what it reads.
fn with_lenient_checks(root: &Traced, start: u64) -> Result<Array> {
    let nodes = ancestors(from_ref(root), start);
    let unchecked = Rewritten::default().apply(&nodes, &mut |node, inputs| {
        if node.check().is_some() { Ok(inputs) } else { replay(node, &inputs) }
    })?;
    let always = Array::scalar(true.into(), DType::Bool)?;
    let (mut conditions, mut checks) = (vec![None::<Array>; nodes.len()], Vec::new());
    for (at, node) in nodes.iter().enumerate().rev() {
        let own = conditions[at].clone().unwrap_or(always.clone());
        if let Some(check) = node.check() {
            let context = Context { function: node.function, ..Context::current() };
            checks
                .push(context.enter(|| check_where(check, &own, &unchecked.get(&node.inputs[0])))?);
        }
        let operation = node.primitive().and_then(|primitive| primitive.downcast::<Elementwise>());
        let selects = operation.is_some_and(|Elementwise(signature)| signature.op == Op::Select);
        let selector = node.inputs.first().filter(|mask| selects && mask.spec().shape.is_empty());
        for (position, input) in node.inputs.iter().enumerate() {
            let Some(slot) = input.position_in(&nodes).map(|at| &mut conditions[at]) else {
                continue;
            };
            let needed = match (selector, position) {
                (Some(mask), 1) => own.and(unchecked.get(mask))?,
                (Some(mask), 2) => own.and(unchecked.get(mask).unary(Op::LogicalNot))?,
                _ => own.clone(),
            };
            *slot = Some(match slot.take() {
                Some(known) if !known.is(&needed) => known.or(needed)?,
                _ => needed,
            });
        }
    }
    unchecked.get(root).after(&checks)
}
