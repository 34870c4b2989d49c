//! Chooses the loop for the operands of a direct call. It knows only the cases that cannot fail.

use super::{OPERAND, Slot};
use crate::dtype::{DType, OperandType, Scalar};
use crate::kernel::Lambda;
use crate::scalar::{Interval, Op, Signature};

/// A whole number beside integers, whose results must be shown not to wrap.
#[derive(Clone, Copy)]
pub struct Guard {
    /// The position of the array among the two operands.
    pub array: usize,
    number: i128,
}

impl Guard {
    /// Bounds on the results, if those on the array show that none wraps.
    pub fn bounds(self, signature: Signature, array: Interval) -> Option<Interval> {
        let mut operands = [Interval::point(self.number); 2];
        operands[self.array] = array;
        signature.bounds(operands[0], operands[1])
    }
}

#[derive(Clone, Copy)]
pub enum DirectOperand {
    Number(f64),
    /// Python's `int` or `float`, which needs no guard.
    Weak(DType),
    Array(DType),
}

impl DirectOperand {
    pub fn of(slot: &Slot) -> Self {
        match (slot.is_number(), slot.dtype()) {
            (true, DType::Bool) => Self::Number(slot.number),
            (true, dtype) => Self::Weak(dtype),
            (false, dtype) => Self::Array(dtype),
        }
    }

    fn is_number(&self) -> bool {
        !matches!(self, Self::Array(_))
    }
}

#[inline]
pub fn resolve(op: Op, operands: &[DirectOperand]) -> Option<(Signature, Option<Guard>)> {
    let (mut types, mut whole) = ([OperandType::Weak(DType::Float64); 3], None);
    for (at, (operand, own)) in operands.iter().zip(&mut types).enumerate() {
        *own = match *operand {
            DirectOperand::Array(dtype) => OperandType::Strong(dtype),
            DirectOperand::Weak(dtype) => OperandType::Weak(dtype),
            DirectOperand::Number(number) => {
                let number = Scalar::from_number(number);
                whole = if let Scalar::Whole(_) = number { Some((at, number)) } else { whole };
                number.operand_type()
            }
        };
    }
    // With no array among the values, a whole number has no dtype to follow.
    let (conditions, values) = operands.split_at(usize::from(op == Op::Select));
    if values.iter().all(DirectOperand::is_number)
        || conditions.iter().any(DirectOperand::is_number)
    {
        return None;
    }
    let signature = op.resolve(&types[..operands.len()]).ok()?;
    let is_integer = signature.output.is_integer();
    if op == Op::Power && is_integer || whole.is_some() && signature.inputs[1] == DType::Float16 {
        return None;
    }
    let Some((at, number)) = whole.filter(|_| is_integer) else { return Some((signature, None)) };
    let number = number.integer()?;
    if op.divides() && (at == 0 || number == 0) {
        return None;
    }
    Some((signature, op.can_overflow().then(|| Guard { array: 1 - at, number })))
}

/// All that [`lambda`] asks of an operand, given the token that follows it.
#[inline]
pub fn key_of(slot: &Slot, next: Option<&i32>) -> u32 {
    if !slot.is_number() {
        return slot.dtype;
    }
    let is_special = match next.and_then(|&token| Op::ALL.get(token as usize)) {
        Some(Op::Power) => slot.number == 2.0,
        op => slot.number == 0.0 && op.is_some_and(|op| op.divides()),
    };
    let is_whole = matches!(Scalar::from_number(slot.number), Scalar::Whole(_));
    slot.dtype | 1 << 4 | u32::from(is_whole) << 5 | u32::from(is_special) << 6
}

/// An expression in postfix order as a lambda, and the dtype in which it reads each operand.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn lambda(
    tokens: &[i32],
    slots: &[Slot],
    target: Option<DType>,
    allows_guards: bool,
) -> Option<(Lambda, Vec<DType>)> {
    let (mut lambda, mut dtypes) = (Lambda::default(), Vec::new());
    // An array's node, or the position of a number, which has none until its dtype is known.
    let mut stack: Vec<(DirectOperand, usize)> = Vec::new();
    for &token in tokens {
        if token == OPERAND {
            let (at, slot) = (dtypes.len(), &slots[dtypes.len()]);
            dtypes.push(slot.dtype());
            stack.push((
                DirectOperand::of(slot),
                if slot.is_number() { at } else { lambda.read(at, slot.dtype()) },
            ));
            continue;
        }
        let op = Op::ALL[token as usize];
        let (arity, first) = (op.arity(), stack.len() - op.arity());
        let operands = [0, 1, 2].map(|at| stack[first + at.min(arity - 1)].0);
        let (mut signature, guard) = resolve(op, &operands[..arity])?;
        (allows_guards || guard.is_none()).then_some(())?;
        let mut arguments = Vec::new();
        for (&(operand, at), dtype) in stack[first..].iter().zip(signature.inputs) {
            if !operand.is_number() {
                arguments.push(at);
                continue;
            }
            dtypes[at] = dtype;
            if arguments.len() == 1 && signature.squares(slots[at].number) {
                signature.op = Op::Square;
            } else {
                arguments.push(lambda.read(at, dtype));
            }
        }
        stack.truncate(first);
        stack.push((DirectOperand::Array(signature.output), lambda.apply(signature, &arguments)));
    }
    match (&stack[..], target) {
        (&[(DirectOperand::Array(own), value)], _) => {
            let to = target.unwrap_or(own);
            assigns(own, to).then(|| lambda.cast(value, to))?;
        }
        ([_], Some(to)) => (dtypes[0], _) = (to, lambda.read(0, to)),
        _ => return None,
    }
    Some((lambda, dtypes))
}

/// Whether assigning one dtype to another is a plain cast.
pub fn assigns(from: DType, to: DType) -> bool {
    from.casts_safely_to(to) || to.is_inexact() && from.casts_within_kind_to(to)
}
