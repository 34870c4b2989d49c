//! Copies part of a graph, with changes.

use crate::array::{Array, Operand, Primitive, Spec, select};
use crate::dtype::{DType, Scalar};
use crate::error::Result;
use crate::graph::{Bound, Node, Traced};
use std::rc::Rc;

pub type Rule<'a> = dyn FnMut(&Rc<Node>, Vec<Array>) -> Result<Vec<Array>> + 'a;

/// The new values of a list of nodes from `ancestors`.
pub struct Rewritten<'a> {
    nodes: &'a [Rc<Node>],
    values: Vec<Vec<Array>>,
}

impl<'a> Rewritten<'a> {
    /// Gives `rule` each node in turn, with the new values of its inputs.
    pub fn new(nodes: &'a [Rc<Node>], rule: &mut Rule) -> Result<Self> {
        let mut rewritten = Self { nodes, values: Vec::new() };
        for node in nodes {
            let inputs = node.inputs.iter().map(|input| rewritten.get(input)).collect();
            rewritten.values.push(rule(node, inputs)?);
        }
        Ok(rewritten)
    }

    /// A value from outside the list stays as it is.
    pub fn get(&self, old: &Traced) -> Array {
        old.position_in(self.nodes)
            .map_or_else(|| old.clone().into(), |at| self.values[at][old.output].clone())
    }
}

pub fn traced(arrays: &[Array]) -> Result<Vec<Traced>> {
    arrays.iter().map(Array::traced).collect()
}

pub fn arrays(values: Vec<Traced>) -> Vec<Array> {
    values.into_iter().map(Array::from).collect()
}

/// Another primitive in the place of a node.
pub fn replace(
    node: &Node,
    primitive: Primitive,
    inputs: &[Array],
    outputs: Vec<Spec>,
) -> Result<Vec<Array>> {
    node.replacement(primitive, traced(inputs)?, outputs).map(arrays)
}

/// The node's own operation on other inputs of the same specs.
pub fn replay(node: &Rc<Node>, inputs: &[Array]) -> Result<Vec<Array>> {
    match node.primitive() {
        Some(primitive) => replace(node, primitive.clone(), inputs, node.outputs.clone()),
        None => Ok(arrays(node.results())),
    }
}

/// A `Require` node's check of `values`, which applies only where `condition` is true.
pub fn check_where(node: &Node, condition: &Array, values: &Array) -> Result<Array> {
    let Some(primitive @ Primitive::Require(check)) = node.primitive() else {
        return Ok(values.clone());
    };
    // Elsewhere the upper bound takes the place of the values, in a dtype that holds both.
    let (highest, dtype) = match check.bounds[1] {
        Bound::Size(size) => (size.into(), DType::Int64),
        Bound::Integer(high) if values.dtype() == DType::Uint64 && high >= 0 => {
            (Scalar::Int(high.min(u64::MAX.into())).into(), DType::Uint64)
        }
        Bound::Integer(high) => {
            (Operand::from(high.clamp(i64::MIN.into(), i64::MAX.into()) as i64), DType::Int64)
        }
    };
    let is_narrowed = values.dtype() == DType::Uint64 && dtype == DType::Int64;
    let values = if is_narrowed { values.min(i64::MAX)? } else { values.clone() };
    let values = select(condition, values.cast(dtype)?, highest)?;
    Ok(replace(
        node,
        primitive.clone(),
        std::slice::from_ref(&values),
        vec![values.spec().clone()],
    )?
    .remove(0))
}
