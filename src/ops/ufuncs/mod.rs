//! What all ufuncs share: `out`, `where` and `casting`.

pub mod composed;
pub mod methods;

use super::casting::Casting;
use super::masks::assign_where;
use crate::array::{Array, Chained, Operand, map, map_into, resolve, select};
use crate::dtype::{DType, Kind, OperandType, Scalar};
use crate::error::Result;
use crate::scalar::{Op, Signature};
use crate::value::{FromValue, Value};
use crate::{ensure, error};

/// Booleans that pick the elements to compute, or `None` for all.
pub struct Where(pub Option<Array>);

impl FromValue for Where {
    fn from_value(value: Value) -> Result<Self> {
        match &value {
            Value::Bool(true) => return Ok(Self(None)),
            Value::Array(mask) | Value::Typed(mask, _) => {
                ensure!(mask.dtype() == DType::Bool, Type, "expected bool, not {}", mask.dtype());
            }
            _ => {}
        }
        Ok(Self(Some(value.to_array(Some(DType::Bool))?)))
    }
}

/// An argument of a ufunc. If that takes only integers, so are the whole numbers in a list.
pub fn to_operand(op: Op, value: Value) -> Result<Operand> {
    match value {
        Value::List(_) if op.has_loop(DType::Int64) && !op.has_loop(DType::Float64) => {
            value.to_indices().map(Operand::from)
        }
        _ => Operand::from_value(value),
    }
}

/// The values, provided that the loop has a result for each as its second operand.
pub fn as_second_operand(signature: Signature, values: &Array) -> Result<Array> {
    if signature.op != Op::Power || signature.output.kind() != Kind::Signed {
        return Ok(values.clone());
    }
    let error = |power, _| error!(Value, "integers to the negative power {power} are not allowed");
    values.require(0, i128::MAX, error)
}

/// Calls a ufunc. Without `out`, the elements that `mask` leaves out are zero.
pub fn call(
    op: Op,
    mut operands: Vec<Operand>,
    out: Option<Array>,
    dtype: Option<DType>,
    Where(mask): Where,
    casting: Casting,
) -> Result<Array> {
    let mut loop_output = None;
    if casting != Casting::SameKind {
        let output = cast_operands(op, &mut operands, dtype, casting)?;
        if let Some(out) = &out {
            casting.check(output, out.dtype())?;
            loop_output = Some(output).filter(|own| !own.casts_within_kind_to(out.dtype()));
        }
    }
    if let Some(mask) = &mask {
        disarm(op, &mut operands, mask)?;
    }
    let Some(out) = out else {
        let result = map(op, &operands, dtype)?;
        return if let Some(mask) = mask { select(&mask, result, false) } else { Ok(result) };
    };
    if mask.is_none() && loop_output.is_none() {
        return map_into(op, &operands, dtype, &out).map(|()| out);
    }
    let result = Array::zeros(out.shape(), loop_output.unwrap_or(out.dtype()))?;
    map_into(op, &operands, dtype, &result)?;
    match mask {
        Some(mask) => assign_where(&out, &mask, &result)?,
        None => out.assign(&result)?,
    }
    Ok(out)
}

/// Holds the operands to a rule, and gives the dtype of the result.
fn cast_operands(
    op: Op,
    operands: &mut [Operand],
    dtype: Option<DType>,
    casting: Casting,
) -> Result<DType> {
    // Choosing a loop allows only casts within a kind, so the others are made first.
    if let (Casting::Unsafe, Some(to)) = (casting, dtype)
        && resolve(op, operands, dtype).is_err()
    {
        for operand in operands.iter_mut() {
            *operand = operand.to_array().cast(to)?.into();
        }
    }
    let signature = resolve(op, operands, dtype)?;
    for (operand, to) in operands.iter().zip(signature.inputs) {
        // Logical functions take the truth of any dtype.
        if let (OperandType::Strong(from), false) = (operand.operand_type(), to == DType::Bool) {
            casting.check(from, to)?;
        }
    }
    Ok(signature.output)
}

/// Gives the elements that are left out a value which raises no error and has a finite slope.
fn disarm(op: Op, operands: &mut [Operand], mask: &Array) -> Result<()> {
    let neutral = match op {
        Op::Add => 0,
        Op::Subtract => operands.iter().find_map(Operand::integer).unwrap_or(0),
        _ => 1,
    };
    for operand in operands {
        if let Operand::Array(array) = operand
            && !array.is_weak()
        {
            let filler = Array::scalar(Scalar::Int(neutral), array.dtype());
            *array = select(mask, &*array, filler.map_or(false.into(), Operand::from))?;
        }
    }
    Ok(())
}
