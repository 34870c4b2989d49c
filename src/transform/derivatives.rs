//! The cotangents of the scalar operations.

use crate::array::{Array, map, select};
use crate::dtype::Scalar;
use crate::error::Result;
use crate::fail;
use crate::scalar::Op;
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10, PI};

/// The cotangent of operand `k`, given the operands, the result `y` and its cotangent `g`.
pub fn cotangent(
    op: Op,
    operands: &[Array],
    k: usize,
    y: &Array,
    g: &Array,
) -> Result<Option<Array>> {
    use Op::*;
    let (x, a, b) = (&operands[k], &operands[0], &operands[operands.len() - 1]);
    let other = if k == 0 { b } else { a };
    let one_minus = |value: Array| map(Subtract, &[1.into(), value.into()], None);
    let negated = |value: Result<Array>| value?.unary(Negative);
    let cotangent = match (op, k) {
        (Add | Positive, _) | (Subtract | Remainder | Fmod | Nextafter, 0) => Ok(g.clone()),
        (Subtract | Negative, _) => g.unary(Negative),
        (Conj | Deg2rad | Rad2deg, _) => g.unary(op),
        (Multiply, _) => g.mul(other),
        (Divide, 0) => g.div(b),
        (Divide, _) => negated(g.mul(y)?.div(b)),
        (Remainder, _) => negated(g.mul(a.binary(FloorDivide, b)?)),
        (Fmod, _) => negated(g.mul(a.sub(y)?.div(b)?.unary(Rint)?)),
        (Abs, _) => g.mul(x.unary(Sign)?.unary(Conj)?),
        (Sign, _) if x.dtype().is_complex() => {
            g.mul(y)?.imag()?.mul(Scalar::Complex(0.0, 1.0))?.div(nonzero(x)?)
        }
        (Reciprocal, _) => negated(g.mul(y.unary(Square)?)),
        (Square, _) => g.mul(x.mul(2)?),
        (Sqrt, _) => g.div(y.mul(2)?),
        (Cbrt, _) => g.div(y.unary(Square)?.mul(3)?),
        (Power, 0) => g.mul(b.mul(a.binary(Power, select(&a.or(b)?, b.sub(1)?, 0)?)?)?),
        (Power, _) => g.mul(y.mul(nonzero(a)?.unary(Log)?)?),
        // A tie shares the cotangent.
        (Maximum | Minimum | Fmax | Fmin, _) => {
            select(&is_chosen(x, y)?, select(&is_chosen(other, y)?, g.mul(0.5)?, g)?, 0)
        }
        (Exp, _) => g.mul(y),
        (Exp2, _) => g.mul(y.mul(LN_2)?),
        (Expm1, _) => g.mul(x.unary(Exp)?),
        (Log, _) => g.div(x),
        (Log2 | Log10, _) => g.div(x.mul(if op == Log2 { LN_2 } else { LN_10 })?),
        (Log1p, _) => g.div(x.add(1)?),
        (Logaddexp, _) => {
            let is_tied_at_infinity = a.eq(b)?.and(a.unary(Isinf)?)?;
            g.mul(select(&is_tied_at_infinity, 0, x.sub(other)?)?.unary(Expit)?)
        }
        (Hypot, _) => g.mul(x.div(nonzero(y)?)?),
        (Copysign, 0) => g.mul(a.unary(Sign)?.mul(y.unary(Sign)?)?),
        (Sin, _) => g.mul(x.unary(Cos)?),
        (Cos, _) => negated(g.mul(x.unary(Sin)?)),
        (Tan, _) => g.mul(y.unary(Square)?.add(1)?),
        (Arcsin | Arccos, _) => {
            let root = one_minus(x.clone())?.mul(x.add(1)?)?.unary(Sqrt)?;
            g.div(root.mul(if op == Arcsin { 1 } else { -1 })?)
        }
        (Arctan, _) => g.div(x.unary(Square)?.add(1)?),
        (Arctan2, _) => {
            let radius = nonzero(&a.binary(Hypot, b)?)?;
            g.mul(other.div(&radius)?.div(radius.mul(if k == 0 { 1 } else { -1 })?)?)
        }
        (Sinh, _) => g.mul(x.unary(Cosh)?),
        (Cosh, _) => g.mul(x.unary(Sinh)?),
        (Tanh, _) => g.mul(one_minus(y.unary(Square)?)?),
        (Arcsinh, _) => g.div(y.unary(Cosh)?),
        (Arccosh, _) => g.div(y.unary(Sinh)?),
        (Arctanh, _) => g.div(one_minus(x.clone())?.mul(x.add(1)?)?),
        (Gamma, _) => g.mul(y.mul(x.unary(Digamma)?)?),
        (Gammaln, _) => g.mul(x.unary(Digamma)?),
        (Digamma, _) => g.mul(trigamma(x)?),
        (Erf | Erfc, _) => {
            let bell = negated(x.unary(Square))?.unary(Exp)?;
            g.mul(bell.mul(if op == Erf { FRAC_2_SQRT_PI } else { -FRAC_2_SQRT_PI })?)
        }
        (Expit, _) => g.mul(y.mul(x.unary(Negative)?.unary(Expit)?)?),
        // A probability of 0 adds nothing to an entropy, nor to its gradient.
        (Xlogy, 0) => g.mul(divisor(a, b)?.unary(Log)?),
        (Xlogy, _) => g.mul(a.div(divisor(a, b)?)?),
        (Entr, _) => negated(g.mul(nonzero(x)?.unary(Log)?.add(x.ne(0)?)?)),
        (Select, 1) => select(a, g, 0),
        (Select, 2) => select(a, 0, g),
        (Complex, 0) => g.real(),
        (Complex, _) => negated(g.imag()),
        (Imag, _) => g.mul(Scalar::Complex(0.0, -1.0)),
        // These are constant between their jumps.
        (Sign | Floor | Ceil | Trunc | Rint | FloorDivide | Copysign | Nextafter | Select, _) => {
            return Ok(None);
        }
        _ => fail!(Type, "{} has no gradient", op.name()),
    };
    cotangent.map(Some)
}

/// 1 in place of 0, where a derivative is taken to vanish.
pub fn nonzero(x: &Array) -> Result<Array> {
    select(&x.eq(0)?, 1, x)
}

/// `b`, changed so that `a / b` is 0 where both are.
pub fn divisor(a: &Array, b: &Array) -> Result<Array> {
    select(&a.or(b)?, b, 1)
}

/// Where `x` is what a maximum or minimum gave, which may be NaN.
pub fn is_chosen(x: &Array, extreme: &Array) -> Result<Array> {
    x.eq(extreme)?.or(x.ne(x)?.and(extreme.ne(extreme)?)?)
}

/// The derivative of digamma: reflection, then the recurrence up to where the series converges.
fn trigamma(x: &Array) -> Result<Array> {
    const STEPS: i32 = 12;
    const BERNOULLI: [f64; 6] =
        [-691.0 / 2730.0, 5.0 / 66.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 1.0 / 6.0];
    let is_left = x.real()?.lt(0.5)?;
    let z = select(&is_left, x.unary(Op::Negative)?.add(1)?, x)?;
    let inverse = z.add(STEPS)?.unary(Op::Reciprocal)?;
    let square = inverse.unary(Op::Square)?;
    let mut sum = square.mul(0)?;
    for coefficient in BERNOULLI {
        sum = sum.add(coefficient)?.mul(&square)?;
    }
    sum = sum.add(inverse.mul(0.5)?)?.add(1)?.mul(&inverse)?;
    for step in 0..STEPS {
        sum = sum.add(z.add(step)?.unary(Op::Square)?.unary(Op::Reciprocal)?)?;
    }
    let fraction = select(&is_left, x.sub(x.real()?.unary(Op::Rint)?)?, 0.5)?;
    let pole =
        fraction.mul(PI)?.unary(Op::Sin)?.div(PI)?.unary(Op::Square)?.unary(Op::Reciprocal)?;
    select(&is_left, pole.sub(&sum)?, sum)
}
