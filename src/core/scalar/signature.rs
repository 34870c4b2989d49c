//! Choosing a loop for some operands, as NumPy 2 and SciPy do.

use super::Op;
use super::row::Typing;
use crate::dtype::{DType, Kind, OperandType, result_type};
use crate::error::{Error, Result};
use crate::{ensure, error};

/// An operation together with the dtypes that one of its loops reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub op: Op,
    /// One dtype for each operand; entries past the arity repeat the last.
    pub inputs: [DType; 3],
    pub output: DType,
}

impl Signature {
    /// The loop whose value operands all have `dtype`, which must be one that `op` has a loop for.
    #[inline(never)]
    pub fn exact(op: Op, dtype: DType) -> Self {
        let (first, output) = match op.row().typing {
            Typing::Common
            | Typing::NotBool { .. }
            | Typing::TrueDivision
            | Typing::DoubleFirst => (dtype, dtype),
            Typing::Predicate | Typing::Comparison | Typing::Logical => (dtype, DType::Bool),
            Typing::Count => (dtype, DType::Uint8),
            Typing::RealResult => (dtype, dtype.real()),
            Typing::ComplexResult => (dtype, dtype.promote(DType::Complex64)),
            Typing::Selection => (DType::Bool, dtype),
        };
        Self { op, inputs: [first, dtype, dtype], output }
    }

    /// Whether, with this second operand, it gives the bits of `Op::Square`, which has SIMD code.
    pub fn squares(self, second: f64) -> bool {
        self.op == Op::Power && second == 2.0 && !self.output.is_complex()
    }
}

impl Op {
    /// The dtypes that the operands are cast to, and the dtype of the result.
    pub fn resolve(self, operands: &[OperandType]) -> Result<Signature> {
        let values = self.value_operands(operands)?;
        let common = match *values {
            [OperandType::Strong(only)] => only,
            [OperandType::Strong(first), OperandType::Strong(second)] => first.promote(second),
            [OperandType::Strong(own), OperandType::Weak(weak)]
            | [OperandType::Weak(weak), OperandType::Strong(own)]
                if own.kind() >= weak.kind() =>
            {
                own
            }
            _ => result_type(values),
        };
        if let [first, second] = *values
            && self.is_comparison()
            && common == DType::Float64
            && first.dtype().is_integer()
            && second.dtype().is_integer()
        {
            // No dtype holds both uint64 and a signed integer, so each side keeps its sign.
            let [first, second] = [first, second].map(|operand| match operand.dtype().kind() {
                Kind::Signed => DType::Int64,
                _ => DType::Uint64,
            });
            return Ok(Signature {
                op: self,
                inputs: [first, second, second],
                output: DType::Bool,
            });
        }
        match self.loop_dtype(values, common) {
            Some(dtype) => Ok(Signature::exact(self, dtype)),
            None => Err(self.unsupported(operands, common)),
        }
    }

    /// As `resolve`, under a ufunc's `dtype` argument.
    pub fn resolve_for_output(self, operands: &[OperandType], dtype: DType) -> Result<Signature> {
        let values = self.value_operands(operands)?;
        let typing = self.row().typing;
        let has_fixed_output = self.is_predicate() || typing == Typing::Count;
        let signature = if has_fixed_output {
            self.resolve(operands)?
        } else if typing == Typing::RealResult && values[0].dtype().is_complex() {
            Signature::exact(self, values[0].dtype().promote(dtype))
        } else {
            Signature::exact(
                self,
                if typing == Typing::ComplexResult { dtype.real() } else { dtype },
            )
        };
        ensure!(
            signature.output == dtype && self.has_loop(signature.inputs[2]),
            Type,
            "no loop takes {} and gives {dtype}",
            describe(operands)
        );
        if has_fixed_output {
            return Ok(signature);
        }
        let to = signature.inputs[2];
        for operand in values {
            let from = operand.dtype();
            // A lone scalar has nothing to be weak beside, so NumPy makes it an array.
            let is_weak_integer = *operand == OperandType::Weak(DType::Int64) && values.len() > 1;
            ensure!(
                from.casts_within_kind_to(to) || is_weak_integer && to.is_integer(),
                Type,
                "cannot cast an operand from {from} to {to} under the rule 'same_kind'"
            );
        }
        Ok(signature)
    }

    /// The operands that take part in promotion: all but the condition of a selection.
    fn value_operands(self, operands: &[OperandType]) -> Result<&[OperandType]> {
        let (wanted, given) = (self.arity(), operands.len());
        ensure!(wanted == given, Type, "takes {wanted} operands, but {given} were given");
        Ok(&operands[usize::from(self.row().typing == Typing::Selection)..])
    }

    fn loop_dtype(self, values: &[OperandType], common: DType) -> Option<DType> {
        let dtype = match self.row().typing {
            Typing::NotBool { .. } if common == DType::Bool => return None,
            Typing::TrueDivision if !common.is_inexact() => DType::Float64,
            Typing::Logical => DType::Bool,
            Typing::DoubleFirst => {
                let is_exact = values.iter().all(|&value| value == OperandType::Strong(common));
                if is_exact && self.has_loop(common) {
                    common
                } else {
                    common.promote(DType::Float64)
                }
            }
            _ if self.has_loop(common) => return Some(common),
            // Each operand is weighed alone: int8 with uint8 fits float16, though int16 does not.
            _ => {
                let holds = |to: DType, value: &OperandType| match *value {
                    OperandType::Strong(from) => from.casts_safely_to(to),
                    OperandType::Weak(_) => common.casts_safely_to(to),
                };
                let fits = |&to: &DType| self.has_loop(to) && values.iter().all(|v| holds(to, v));
                return DType::ALL.into_iter().find(fits);
            }
        };
        self.has_loop(dtype).then_some(dtype)
    }

    #[cold]
    fn unsupported(self, operands: &[OperandType], common: DType) -> Error {
        let operands = describe(operands);
        match (self.row().typing, common) {
            (Typing::NotBool { instead: Some(other) }, DType::Bool) => {
                error!(Type, "not supported for {operands}; use {}", other.name())
            }
            _ => error!(Type, "not supported for {operands}"),
        }
    }
}

fn describe(operands: &[OperandType]) -> String {
    let mut text = String::new();
    for operand in operands {
        text += if text.is_empty() { "" } else { " and " };
        text += operand.dtype().name();
    }
    text
}
