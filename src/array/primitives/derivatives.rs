//! Applies the derivatives that the rows of the scalar operations state.

use crate::array::{Array, Chained, Operand, map, select};
use crate::error::Result;
use crate::scalar::{FormulaStep, Op};

/// The cotangent of operand `k`, given the operands, the result `y` and its cotangent `g`.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn cotangent(
    op: Op,
    operands: &[Array],
    k: usize,
    y: &Array,
    g: &Array,
) -> Result<Option<Array>> {
    let known_b = operands[operands.len() - 1].real_literal();
    let Some(formula) = op.derivative(k, operands[k].dtype(), known_b) else { return Ok(None) };
    let mut values: Vec<Operand> = Vec::new();
    for step in formula.steps {
        values.push(match step {
            FormulaStep::Operand(at) => (&operands[at]).into(),
            FormulaStep::Result => y.into(),
            FormulaStep::Seed => g.into(),
            FormulaStep::Constant(scalar) => scalar.into(),
            FormulaStep::One => Array::scalar(1.into(), operands[k].dtype())?.into(),
            FormulaStep::Kinked([slope, is_kink, x]) => {
                let array = |at: usize| values[at].to_array();
                array(slope)?.kinked(&array(is_kink)?, &array(x)?)?.into()
            }
            FormulaStep::Apply(op, arguments) => {
                map(op, &arguments.map(|at| values[at].clone())[..op.arity()], None)?.into()
            }
            FormulaStep::Real(at) => values[at].to_array().real()?.into(),
            FormulaStep::Imaginary(at) => values[at].to_array().imag()?.into(),
        });
    }
    values[formula.result].to_array().map(Some)
}

impl Array {
    /// These slopes, which are only a convention where `is_kink`. There their own derivative by `x`
    /// is NaN.
    pub fn kinked(&self, is_kink: &Self, x: &Self) -> Result<Self> {
        let jump = select(is_kink, Self::scalar(f64::NAN.into(), self.dtype()), 0)?;
        let surrogate = self.add(x.mul(jump))?;
        self.broadcast_to(surrogate.shape()).differentiated_as(&|| Ok(surrogate.clone()))
    }
}

/// 1 in place of 0, where a derivative is taken to vanish.
pub fn nonzero(x: &Array) -> Result<Array> {
    select(x.eq(0), 1, x)
}

/// Whether an operation picks the larger or the smaller operand.
pub fn is_extremum(op: Op) -> bool {
    matches!(op, Op::Maximum | Op::Minimum | Op::Fmax | Op::Fmin)
}

/// Where `x` is what a maximum or minimum gave, which may be NaN.
pub fn is_chosen(x: &Array, extreme: &Array) -> Result<Array> {
    x.eq(extreme)?.or(x.ne(x)?.and(extreme.ne(extreme)))
}
