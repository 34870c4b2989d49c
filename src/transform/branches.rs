//! `cond` on an array. Both branches are computed, and one is selected; the other is first made
//! harmless, so that it raises no error and sends no NaN into a gradient.

use super::rewrite::{Rewritten, check_where, replace, replay};
use crate::array::{Array, Operand, Primitive, resolve, select};
use crate::cpu::{Input, Output};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::graph::{Mark, Node, ancestors};
use crate::kernel::{HostRoutine, Routine};
use crate::layout::Tuple;
use crate::scalar::Op;
use std::rc::Rc;

pub struct Branch {
    /// Where its trace started.
    pub start: u64,
    pub results: Vec<Operand>,
}

pub fn cond(pred: &Array, then: Branch, otherwise: Branch) -> Result<Vec<Array>> {
    ensure!(
        pred.rank() == 0,
        Value,
        "the predicate must be 0-d, not of shape {}",
        Tuple(pred.shape())
    );
    let pred = pred.cast(DType::Bool)?;
    let then = guarded(then, &pred)?;
    let otherwise = guarded(otherwise, &pred.unary(Op::LogicalNot)?)?;
    let choose = |(then, otherwise): (Operand, Operand)| {
        // A bare scalar adopts the other branch's dtype.
        let dtype =
            resolve(Op::Select, &[pred.clone().into(), then.clone(), otherwise.clone()], None)?
                .output;
        let arrays = [then.array_or(dtype)?, otherwise.array_or(dtype)?];
        let [first, second] = arrays.each_ref().map(Array::spec);
        ensure!(first.shape == second.shape, Value, "the branches give {first} and {second}");
        ensure!(first.dtype == second.dtype, Type, "the branches give {first} and {second}");
        select(&pred, &arrays[0], &arrays[1])
    };
    then.into_iter().zip(otherwise).map(choose).collect()
}

fn guarded(Branch { start, mut results }: Branch, is_taken: &Array) -> Result<Vec<Operand>> {
    let mut roots = Vec::new();
    for result in &results {
        if let Operand::Array(array) = result {
            roots.push(array.traced()?);
        }
    }
    let nodes = ancestors(&roots, start);
    let rewritten = Rewritten::new(&nodes, &mut |node, mut inputs| {
        for (input, old) in inputs.iter_mut().zip(&node.inputs) {
            if old.node.id < start && input.dtype().is_inexact() {
                *input = input.marked(Mark::Gate, std::slice::from_ref(is_taken))?;
            }
        }
        harmless(node, inputs, is_taken)
    })?;
    let arrays = results.iter_mut().filter(|result| matches!(result, Operand::Array(_)));
    arrays.zip(&roots).for_each(|(result, root)| *result = rewritten.get(root).into());
    Ok(results)
}

/// The node on new inputs, unable to fail unless the branch is taken.
fn harmless(node: &Rc<Node>, mut inputs: Vec<Array>, is_taken: &Array) -> Result<Vec<Array>> {
    match node.primitive() {
        Some(Primitive::Require(_)) => {
            let check = check_where(node, is_taken, &inputs[0])?;
            return Ok(vec![inputs[0].marked(Mark::After, &[check])?]);
        }
        Some(Primitive::Routine(Routine::Factor(_))) => {
            let (matrix, rank) = (&inputs[0], inputs[0].rank());
            let rows = Array::iota(matrix.dim(rank - 2), DType::Int32)?.insert_axes(1, 1)?;
            let identity = rows.eq(Array::iota(matrix.dim(rank - 1), DType::Int32)?)?;
            inputs[0] = select(is_taken, matrix, identity)?;
        }
        Some(Primitive::Routine(Routine::Host(HostRoutine(function)))) => {
            let (function, count) = (Rc::clone(function), inputs.len());
            let skippable = move |inputs: &[Input], outputs: &mut [Output]| {
                outputs.iter_mut().for_each(|output| output.memory.fill(0));
                if inputs[count].elements::<u8>()[0] == 0 {
                    Ok(())
                } else {
                    function(&inputs[..count], outputs)
                }
            };
            inputs.push(is_taken.clone());
            let primitive = Primitive::Routine(Routine::Host(HostRoutine(Rc::new(skippable))));
            return replace(node, primitive, &inputs, node.outputs.clone());
        }
        _ => {}
    }
    replay(node, &inputs)
}
