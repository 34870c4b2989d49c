//! Weak arrays: traced 0-d arrays that stand for bare numbers, as a loop's index does. Like such a
//! number, one adopts the precision of the arrays beside it.

use super::{Array, Operand};
use crate::array::Chained;
use crate::dtype::{DType, Kind, OperandType};
use crate::error;
use crate::error::Result;
use crate::scalar::Op;

/// The greatest size up to which float64 holds every whole number.
const MOST_WHOLE: f64 = (1u64 << 53) as f64;

impl Array {
    /// A weak array in the dtype that it adopts. As for a bare number, that must be able to hold it.
    pub(super) fn weak_as(&self, dtype: DType) -> Result<Self> {
        match dtype.integer_range() {
            _ if self.dtype().kind() > dtype.kind().max(Kind::Signed) => Ok(self.clone()),
            Some((least, most)) if dtype != self.dtype() && dtype != DType::Bool => {
                let error = move |value, _| error!(Value, "{value} is out of bounds for {dtype}");
                self.require(least, most, error).cast(dtype)
            }
            _ => self.cast(dtype),
        }
    }

    /// A weak float as a weak integer, where a whole number would serve as `what`.
    pub fn as_whole(&self, what: &'static str) -> Result<Self> {
        let whole = self.cast(DType::Int64)?;
        let back =
            whole.clone().max(-MOST_WHOLE as i64).min(MOST_WHOLE as i64).cast(self.dtype())?;
        let error = move || error!(Type, "{what} must be a whole number");
        whole.unless(&back.binary(Op::NotEqual, self)?, error)?.weakened()
    }
}

/// Whether a ufunc's result is weak: its values come from weak arrays and bare numbers alone.
pub(super) fn are_all_weak(op: Op, operands: &[Operand]) -> bool {
    let values = &operands[usize::from(op == Op::Select)..];
    values.iter().any(is_weak_array)
        && values.iter().all(|operand| matches!(operand.operand_type(), OperandType::Weak(_)))
}

fn is_weak_array(operand: &Operand) -> bool {
    matches!(operand, Operand::Array(array) if array.is_weak())
}

/// The operands of a comparison in integers with none of them weak, since one that `dtype` cannot
/// hold is no error there. `None` if they need no change.
pub(super) fn compared_exactly(operands: &[Operand], dtype: DType) -> Result<Option<Vec<Operand>>> {
    if !dtype.is_integer() || !operands.iter().any(is_weak_array) {
        return Ok(None);
    }
    let mut exact = operands.to_vec();
    for operand in exact.iter_mut().filter(|operand| is_weak_array(operand)) {
        *operand = Array::from(operand.to_array()?.traced()?).into();
    }
    Ok(Some(exact))
}
