//! Second derivatives where values tie for the result of `max` or `min`.
//!
//! The slopes jump there, so their own derivatives are NaN, as at any kink. The exception is an
//! extreme that only keeps exponentials in range, as in `exp(x - max(x))`. Any other shift would give
//! the same function, so the share of each tied value does not matter.
//!
//! To find those, one pass follows how each value responds to a change of the extremes. Each extreme
//! and each unknown factor gets a rate of its own, so rates cancel only where the algebra does.

use super::derivatives::{is_chosen, is_extremum};
use super::marks::{After, Mark};
use super::product::Matmul;
use super::squares::{REACH, is_same, only_moves, operation};
use crate::array::flow::{needed_outputs, passes};
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::{Node, Traced};
use crate::scalar::Op;
use std::rc::Rc;

/// As the extremes change by `c`, a value gains `rate * c`, or else the factor `exp(rate * c)`.
#[derive(Clone, Copy, Default, PartialEq)]
struct Response {
    rate: f64,
    is_factor: bool,
}

/// What becomes of a response, the later kinds taking precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Linear,
    /// It is exponentiated, and then cancels, or is linear again after a logarithm.
    Shift,
    Curved,
}

/// For each node, whether it is an extreme whose ties are kinks of `outputs`.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn kinked_extremes(nodes: &[Rc<Node>], outputs: &[Traced]) -> Vec<bool> {
    let mut is_kinked: Vec<_> = nodes.iter().map(|node| extreme_axes(node).is_some()).collect();
    if !is_kinked.contains(&true) {
        return is_kinked;
    }
    let needed = needed_outputs(nodes, outputs);
    let mut responses = vec![Response::default(); nodes.len()];
    // For each node, the fate of its own response, and the least that it gives those of its operands.
    let mut fates = vec![Fate::Linear; nodes.len()];
    let mut of_operands = fates.clone();
    // The position of each extreme, and of the first that is the same.
    let mut extremes = Vec::<(usize, usize)>::new();
    let responding = |responses: &[Response], node: &Node, k: usize| {
        node.inputs[k].position_in(nodes).filter(|&at| passes(node, k) && responses[at].rate != 0.0)
    };
    for (at, node) in nodes.iter().enumerate().filter(|&(at, _)| needed[at].contains(&true)) {
        let mut operands = [Response::default(); 3];
        for k in 0..node.inputs.len() {
            responding(&responses, node, k).inspect(|&from| operands[k.min(2)] = responses[from]);
        }
        if operands != [Response::default(); 3] {
            let own = response(node, operands);
            // Rates are near 1, and a quotient of two may be rounded.
            responses[at] = own.filter(|own| own.rate.abs() > 1e-12).unwrap_or_default();
            of_operands[at] = match own {
                Some(own) if own.is_factor => Fate::Shift,
                Some(_) => Fate::Linear,
                None => Fate::Curved,
            };
        }
        if is_kinked[at] {
            // The same extreme is often written twice, a few lines apart.
            let is_twin = |&own: &usize| is_same(&result(&nodes[own]), &result(node), REACH / 2);
            let first =
                extremes.iter().rev().take(REACH).map(|own| own.1).find(is_twin).unwrap_or(at);
            responses[at].rate = arbitrary(&nodes[first]);
            extremes.push((at, first));
        }
    }
    for at in outputs.iter().filter_map(|output| output.position_in(nodes)) {
        if responses[at].is_factor {
            fates[at] = Fate::Curved;
        }
    }
    for (at, node) in nodes.iter().enumerate().rev() {
        let fate = fates[at].max(of_operands[at]);
        for k in 0..node.inputs.len() {
            responding(&responses, node, k).inspect(|&from| fates[from] = fates[from].max(fate));
        }
    }
    extremes.iter().for_each(|&(at, first)| fates[first] = fates[first].max(fates[at]));
    extremes.iter().for_each(|&(at, first)| is_kinked[at] = fates[first] != Fate::Shift);
    is_kinked
}

fn result(node: &Rc<Node>) -> Traced {
    Traced { node: Rc::clone(node), output: 0 }
}

/// A node's response, if it has either form.
fn response(node: &Rc<Node>, [a, b, c]: [Response; 3]) -> Option<Response> {
    let primitive = node.primitive()?;
    let term = |rate| Some(Response { rate, is_factor: false });
    let factor = |rate| Some(Response { rate, is_factor: true });
    let literal = |k: usize| Array::from(node.inputs[k].clone()).real_literal();
    let weight = |k: usize| literal(k).unwrap_or(arbitrary(&node.inputs[k].node));
    let is_multiple = |own: Response| own.is_factor || own.rate == 0.0;
    let op = match operation(&result(node)) {
        Some((op, _)) => op,
        None if primitive.downcast::<Matmul>().is_some() => Op::Multiply,
        None if matches!(node.reduction(), Some((Op::Add, _))) => {
            return if a.is_factor { Some(a) } else { term(a.rate * arbitrary(node)) };
        }
        None if primitive.downcast() == Some(&Mark::Surrogate) => return Some(b),
        None if only_moves(primitive) || primitive.downcast::<After>().is_some() => return Some(a),
        None => return None,
    };
    let sign = if matches!(op, Op::Subtract | Op::Divide) { -1.0 } else { 1.0 };
    match op {
        Op::Exp if !a.is_factor => factor(a.rate),
        Op::Log if a.is_factor => term(a.rate),
        Op::Reciprocal if a.is_factor => factor(-a.rate),
        Op::Negative if a.is_factor => Some(a),
        Op::Negative => term(-a.rate),
        Op::Add | Op::Subtract if !a.is_factor && !b.is_factor => term(a.rate + sign * b.rate),
        Op::Add | Op::Subtract if a == b => Some(a),
        Op::Multiply | Op::Divide if is_multiple(a) && is_multiple(b) => {
            factor(a.rate + sign * b.rate)
        }
        Op::Multiply if a.rate == 0.0 => term(b.rate * weight(0)),
        Op::Multiply if b.rate == 0.0 => term(a.rate * weight(1)),
        Op::Divide if b.rate == 0.0 => term(a.rate / weight(1)),
        // A constant masks what does not count.
        Op::Select if b == c || literal(2).is_some() => Some(b),
        Op::Select if literal(1).is_some() => Some(c),
        _ => None,
    }
}

/// A number near 1 that has no simple relation to that of another node.
fn arbitrary(node: &Node) -> f64 {
    1.0 + (node.id.wrapping_pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 11) as f64 / 9e15
}

fn extreme_axes(node: &Node) -> Option<&[usize]> {
    node.reduction().filter(|&(op, _)| is_extremum(op)).map(|(_, axes)| axes)
}

/// Where `x` holds the extremes `y` that it has along `axes`, and how often, with `y`'s shape.
pub(super) fn ties(x: &Array, y: &Array, axes: &[usize]) -> Result<[Array; 2]> {
    let is_extreme = is_chosen(&x.cast(y.dtype())?, &y.with_axes(axes)?)?;
    let count = is_extreme.reduce(Op::Add, axes, DType::Int32)?;
    Ok([is_extreme, count])
}

/// The tangent or cotangent of the extremes `y` that a node takes of `x`, with a kink at their ties.
pub fn kinked_at_ties(node: &Node, x: &Array, y: &Array, derivative: &Array) -> Result<Array> {
    let [_, count] = ties(x, y, extreme_axes(node).expect("only extremes have ties"))?;
    derivative.with_kinks(count.gt(1), y, y)
}

impl Array {
    /// The same tangents or cotangents of `y`, whose own derivatives by `x` are NaN where a finite `y`
    /// `is_tied`.
    pub(super) fn with_kinks(&self, is_tied: Result<Self>, y: &Self, x: &Self) -> Result<Self> {
        let is_kink = y.unary(Op::Isfinite).binary(Op::LogicalAnd, is_tied)?;
        self.mul(Self::scalar(1.into(), self.dtype().promote(x.dtype()))?.kinked(&is_kink, x))
    }
}
