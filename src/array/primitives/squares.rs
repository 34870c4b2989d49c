//! Derivatives of squared magnitudes.
//!
//! `abs`, `hypot`, a norm or a distance has a kink at 0, and its square has none. The chain rule
//! cannot find the square's derivatives there, so a square that is being recorded looks at how its
//! operand was made, and is differentiated as the sum of squares under the root.

use super::concatenate::Concatenate;
use super::convert::Convert;
use super::derivatives::is_extremum;
use super::gather::Gather;
use super::loops::Loop;
use super::marks::Mark;
use super::product::Matmul;
use super::ties::ties;
use super::{Cond, Elementwise, Movement};
use crate::array::{Chained, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::graph::rewrite::{arrays, only, replay};
use crate::graph::{Array, Lowering, Primitive, Traced, apply_one};
use crate::scalar::{Op, Signature};
use std::ops::Range;

/// How many operations back from a square its root is looked for.
pub(super) const REACH: usize = 16;
/// What an operation with several operands takes of that, since the search branches there.
const BRANCH: usize = 2;

/// The result of an operation, with better derivatives if it squares a root.
pub fn smoothed(result: Array) -> Result<Array> {
    match surrogate(&result.traced()?)? {
        Some(form) => {
            result.clone().differentiated_as(&|| form.convert(result.shape(), result.dtype()))
        }
        None => Ok(result),
    }
}

fn surrogate(result: &Traced) -> Result<Option<Array>> {
    let (node, shape) = (&result.node, &result.spec().shape[..]);
    if node.primitive().is_some_and(|own| own.downcast::<Matmul>().is_some())
        && shape.ends_with(&[1.into(); 2])
    {
        // A dot product sums the products of two vectors, whatever shapes those came in.
        let (row, column) = (&node.inputs[0], &node.inputs[1]);
        let Some(terms) = product(unshaped(row), unshaped(column))? else { return Ok(None) };
        let sums = terms.reshape(&row.spec().shape).reduce(
            Op::Add,
            &[shape.len() - 1],
            terms.dtype().promote(DType::Float32),
        );
        return sums.reshape(shape).map(Some);
    }
    let Some((op, operands)) = operation(result) else { return Ok(None) };
    match (op, operands) {
        (Op::Square, [x]) => smooth_square(x),
        (Op::Multiply, [a, b]) => product(a, b),
        (Op::Power | Op::FloatPower, [x, exponent]) => power(result, x, &array(exponent)),
        // A square is its own magnitude.
        (Op::Abs | Op::Fabs, [x]) if is_squared_magnitude(x) => array(x).real().map(Some),
        _ => Ok(None),
    }
}

fn product(a: &Traced, b: &Traced) -> Result<Option<Array>> {
    if is_same(a, b, REACH / 2) {
        return smooth_square(a);
    }
    weighted(a, b)?.map_or_else(|| weighted(b, a), |own| Ok(Some(own)))
}

/// What a value is a view or a cast of, as far as the elements stay in C order.
fn unshaped(mut x: &Traced) -> &Traced {
    let keeps_order = |x: &Traced| match x.node.primitive().and_then(|own| own.downcast()) {
        Some(Movement::Reshape(_)) => true,
        Some(Movement::Permute(order)) => {
            (0..order.len()).filter(|&at| x.spec().shape[at] != 1).is_sorted_by_key(|at| order[at])
        }
        Some(_) => false,
        None => {
            let is_cast = x.node.primitive().is_some_and(|own| own.downcast::<Convert>().is_some());
            is_cast && is_real(&x.node.inputs[0]) && x.node.inputs[0].spec().shape == x.spec().shape
        }
    };
    while keeps_order(x) {
        x = &x.node.inputs[0];
    }
    x
}

/// `multiple * x`, where that is `w * x`, `x / w` or `-x`.
fn weighted(multiple: &Traced, x: &Traced) -> Result<Option<Array>> {
    let (op, factors, places) = match operation(multiple) {
        Some((op @ Op::Multiply, factors)) => (op, factors, 0..2),
        Some((op @ (Op::Divide | Op::Negative), factors)) => (op, factors, 0..1),
        _ => return Ok(None),
    };
    for k in places {
        if is_same(&factors[k], x, REACH / 2)
            && let Some(square) = smooth_square(x)?
        {
            let mut operands = arrays(factors.to_vec());
            operands[k] = square;
            return plain(op, &Vec::from_iter(&operands)).map(Some);
        }
    }
    Ok(None)
}

fn power(result: &Traced, x: &Traced, exponent: &Array) -> Result<Option<Array>> {
    let Some(p) = exponent.real_literal() else { return Ok(None) };
    if p == 2.0 {
        return smooth_square(x);
    }
    match operation(x) {
        // At 0 the derivatives from the right are all that it has.
        Some((Op::Abs | Op::Fabs, [inner])) if p > 2.0 && is_real(inner) => {
            let inner = array(inner);
            select(&inner, array(result), plain(Op::Power, &[&inner, exponent])).map(Some)
        }
        _ if p > 2.0 && p % 2.0 == 0.0 => {
            let half = exponent.mul(0.5)?;
            smooth_square(x)?.map(|square| plain(Op::Power, &[&square, &half])).transpose()
        }
        _ => Ok(None),
    }
}

fn smooth_square(x: &Traced) -> Result<Option<Array>> {
    match x.node.reduction() {
        // The extreme of a value and its negative is a magnitude, whose square is theirs.
        Some((op, axes)) if is_extremum(op) && is_real(x) => {
            let (all, y) = (&x.node.inputs[0], array(x));
            let [is_extreme, count] = ties(&array(all), &y, axes)?;
            let wide = y.dtype().promote(DType::Float32);
            let squares = select(is_extreme, square(all, REACH), 0).reduce(Op::Add, axes, wide);
            let is_magnitude = select(&y, false, count.le(2));
            select(is_magnitude, squares.div(count.cast(wide)), plain(Op::Square, &[&y])).map(Some)
        }
        _ => without_root(x, REACH),
    }
}

/// The square of `x` in a form that has no kink, if `x` is a root or is made from one.
#[cfg_attr(not(debug_assertions), track_caller)]
pub(super) fn without_root(x: &Traced, reach: usize) -> Result<Option<Array>> {
    let Some(primitive) = x.node.primitive().filter(|_| reach > 0 && is_real(x)) else {
        return Ok(None);
    };
    let (inputs, reach) = (&x.node.inputs[..], reach - 1);
    match primitive.downcast() {
        Some(Mark::Surrogate) => return without_root(&inputs[0], reach),
        Some(Mark::Root) => return Ok(Some(array(&inputs[1]))),
        _ => {}
    }
    let is_sum = matches!(primitive.lowering(), Lowering::Reduction { op: Op::Add, .. });
    if only_moves(primitive) || is_sum && array(&inputs[0]).size() == array(x).size() {
        return moved(x, 0..1, reach);
    }
    let reach = reach.saturating_sub(if inputs.len() > 1 { BRANCH } else { 0 });
    if primitive.downcast::<Concatenate>().is_some() {
        // Many parts leave less reach for each.
        return moved(x, 0..inputs.len(), reach.saturating_sub(inputs.len().ilog2() as usize));
    }
    for subgraph in primitive.subgraphs() {
        if without_root(&subgraph.results()[x.output], reach)?.is_none() {
            continue;
        }
        if let Some(own) = primitive.downcast::<Loop>() {
            return Ok(own.with_squares(inputs, Some(x.output))?.and_then(|mut all| all.pop()));
        }
        if let Some(own) = primitive.downcast::<Cond>() {
            let mut squares = own.transformed(&arrays(inputs.to_vec()), &|branch, arguments| {
                let squares = square(&branch.inline(arguments)?[x.output].traced()?, reach)?;
                only(squares.convert(&x.spec().shape, x.spec().dtype))
            })?;
            return Ok(squares.pop());
        }
    }
    let Some((op, _)) = operation(x) else { return Ok(None) };
    // Away from the kink the chain rule is right, and keeps within the range of floats.
    let only_where = |is_kink: Array, form: Array| {
        select(&is_kink, form, plain(Op::Square, &[&array(x)])).map(Some)
    };
    match op {
        Op::Abs | Op::Fabs | Op::Copysign => square(&inputs[0], reach).map(Some),
        Op::Hypot => square(&inputs[0], reach).add(square(&inputs[1], reach)).map(Some),
        Op::Sqrt | Op::Power if op == Op::Sqrt || array(&inputs[1]).is_literal(0.5) => {
            only_where(array(x).eq(0)?, array(&inputs[0]))
        }
        Op::Multiply if is_sign_of(&inputs[1], &inputs[0]) => square(&inputs[0], reach).map(Some),
        Op::Multiply if is_sign_of(&inputs[0], &inputs[1]) => square(&inputs[1], reach).map(Some),
        Op::Select => moved(x, 1..3, reach),
        Op::Negative | Op::Positive => without_root(&inputs[0], reach),
        Op::Multiply | Op::Divide | Op::Add | Op::Subtract => {
            let is_sum = matches!(op, Op::Add | Op::Subtract);
            let (first, second) =
                (without_root(&inputs[0], reach)?, without_root(&inputs[1], reach)?);
            let (k, root, other) = match (first, second) {
                (Some(_), Some(_)) if is_sum => return Ok(None),
                (Some(root), other) => (0, root, other),
                (None, Some(root)) if op != Op::Divide => (1, root, None),
                _ => return Ok(None),
            };
            // The square of an ordinary float16 may overflow.
            let operand = array(&inputs[1 - k]).cast(x.spec().dtype.promote(DType::Float32))?;
            let other = other.map_or_else(|| plain(Op::Square, &[&operand]), Ok)?;
            let mut is_kink = array(&inputs[k]).eq(0)?;
            if is_sum {
                // A distance of 0 whose target is 0. The cross term takes the root's slope of 0.
                is_kink = is_kink.and(operand.eq(0))?;
            }
            let form = plain(if is_sum { Op::Add } else { op }, &[&root, &other]);
            only_where(is_kink, form.cast(x.spec().dtype)?)
        }
        _ => Ok(None),
    }
}

/// Whether each element of the output is one of the first input's.
pub(super) fn only_moves(primitive: &dyn Primitive) -> bool {
    primitive.as_view().is_some()
        || primitive.downcast::<Convert>().is_some()
        || primitive.downcast::<Gather>().is_some()
}

/// For an `x` that only moves the elements of some inputs: the same move of their squares.
fn moved(x: &Traced, moving: Range<usize>, reach: usize) -> Result<Option<Array>> {
    let (mut inputs, mut roots) = (arrays(x.node.inputs.clone()), Vec::new());
    for k in moving.clone() {
        roots.push(without_root(&x.node.inputs[k], reach)?);
    }
    if roots.iter().all(Option::is_none) {
        return Ok(None);
    }
    for (input, root) in inputs[moving].iter_mut().zip(roots) {
        let squares = root.map_or_else(|| plain(Op::Square, &[input]), Ok)?;
        *input = squares.convert(input.shape(), input.dtype())?;
    }
    Ok(replay(&x.node, &inputs)?.pop())
}

/// The squared magnitude.
pub(super) fn square(x: &Traced, reach: usize) -> Result<Array> {
    let (value, squared) = (array(x), |part: Array| plain(Op::Square, &[&part]));
    if value.dtype().is_complex() {
        return squared(value.real()?)?.add(squared(value.imag()?));
    }
    without_root(x, reach)?.map_or_else(|| squared(value), Ok)
}

fn is_sign_of(sign: &Traced, x: &Traced) -> bool {
    matches!(operation(sign), Some((Op::Sign, [own])) if is_same(own, x, REACH / 2))
}

/// Whether it is `x * x` for a real `x`, or `z * conj(z)`.
fn is_squared_magnitude(value: &Traced) -> bool {
    let is_conjugate =
        |a, b| matches!(operation(a), Some((Op::Conj, [z])) if is_same(z, b, REACH / 2));
    match operation(value) {
        Some((Op::Square, _)) => is_real(value),
        Some((Op::Multiply, [a, b])) => {
            is_real(value) && is_same(a, b, REACH / 2) || is_conjugate(a, b) || is_conjugate(b, a)
        }
        _ => false,
    }
}

/// Whether two values are one expression of the same arrays, as far back as `reach`.
pub(super) fn is_same(a: &Traced, b: &Traced, reach: usize) -> bool {
    if a.is(b) {
        return true;
    }
    let (first, second) = (&a.node, &b.node);
    match (first.primitive(), second.primitive()) {
        (Some(own), Some(other)) if own == other && reach > 0 && a.output == b.output => {
            // Of a surrogate only the value counts. Any other mark may stand for a variable.
            let is_surrogate = own.downcast() == Some(&Mark::Surrogate);
            let count = if is_surrogate { 1 } else { first.inputs.len().max(second.inputs.len()) };
            let agree = |k| match (first.inputs.get(k), second.inputs.get(k)) {
                (Some(a), Some(b)) => is_same(a, b, reach - 1),
                _ => false,
            };
            (is_surrogate || !matches!(own.lowering(), Lowering::Forward)) && (0..count).all(agree)
        }
        (None, None) => {
            a.spec() == b.spec()
                && array(a).literal().is_some_and(|own| Some(own) == array(b).literal())
        }
        _ => false,
    }
}

pub(super) fn operation(value: &Traced) -> Option<(Op, &[Traced])> {
    let Elementwise(signature) = value.node.primitive()?.downcast()?;
    signature.output.is_inexact().then_some((signature.op, &value.node.inputs))
}

fn is_real(value: &Traced) -> bool {
    value.spec().dtype.is_inexact() && !value.spec().dtype.is_complex()
}

fn array(value: &Traced) -> Array {
    value.clone().into()
}

/// An operation on floats that is not itself looked into.
fn plain(op: Op, operands: &[&Array]) -> Result<Array> {
    let least = DType::Float16;
    let dtype = operands.iter().fold(least, |dtype, operand| dtype.promote(operand.dtype()));
    apply_one(&Elementwise(Signature::exact(op, dtype)), operands)
}
