//! Applies the derivatives that the rows of the scalar operations state.

use crate::array::{Array, Operand, map, select};
use crate::error::Result;
use crate::scalar::{FormulaStep, Op};

/// The cotangent of operand `k`, given the operands, the result `y` and its cotangent `g`.
pub fn cotangent(
    op: Op,
    operands: &[Array],
    k: usize,
    y: &Array,
    g: &Array,
) -> Result<Option<Array>> {
    let Some(formula) = op.derivative(k, operands[k].dtype()) else { return Ok(None) };
    let mut values: Vec<Operand> = Vec::new();
    for step in formula.steps {
        values.push(match step {
            FormulaStep::Operand(at) => (&operands[at]).into(),
            FormulaStep::Result => y.into(),
            FormulaStep::Seed => g.into(),
            FormulaStep::Constant(scalar) => scalar.into(),
            FormulaStep::Apply(op, arguments) => {
                map(op, &arguments.map(|at| values[at].clone())[..op.arity()], None)?.into()
            }
            FormulaStep::Real(at) => values[at].to_array()?.real()?.into(),
            FormulaStep::Imaginary(at) => values[at].to_array()?.imag()?.into(),
        });
    }
    values[formula.result].to_array().map(Some)
}

/// 1 in place of 0, where a derivative is taken to vanish.
pub fn nonzero(x: &Array) -> Result<Array> {
    select(&x.eq(0)?, 1, x)
}

/// `b`, changed so that `a / b` is 0 where both are.
pub fn divisor(a: &Array, b: &Array) -> Result<Array> {
    select(&a.or(b)?, b, 1)
}

/// Whether an operation picks the larger or the smaller operand.
pub fn is_extremum(op: Op) -> bool {
    matches!(op, Op::Maximum | Op::Minimum | Op::Fmax | Op::Fmin)
}

/// Where `x` is what a maximum or minimum gave, which may be NaN.
pub fn is_chosen(x: &Array, extreme: &Array) -> Result<Array> {
    x.eq(extreme)?.or(x.ne(x)?.and(extreme.ne(extreme)?)?)
}
