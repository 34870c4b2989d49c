//! Arguments that give a value for each side of each axis.

use crate::array::{Array, Chained};
use crate::dtype::Scalar;
use crate::error::{Result, TryVec};
use crate::layout::{Dim, Tuple, broadcasts_to, normalize_axis};
use crate::value::{FromValue, Value};
use crate::{dims, ensure, error};

/// The values as a `[rank, 2]` array.
pub fn per_side(values: &Array, rank: usize) -> Result<Array> {
    let (given, wanted) = (Tuple(values.shape()), dims![rank, 2]);
    ensure!(
        broadcasts_to(given.0, &wanted),
        Value,
        "shape {given} gives neither one value, one pair, nor a pair for each of {rank} axes"
    );
    values.broadcast_to(&wanted)
}

/// Whole numbers, none negative, for each side of each axis.
pub fn lengths_per_side(value: &Value, rank: usize) -> Result<Vec<[Dim; 2]>> {
    if let Some(Scalar::Int(length @ 0..=0xffff_ffff)) = value.scalar().map(Scalar::as_integer) {
        return Ok(vec![[Dim::from(length as i64); 2]; rank]);
    }
    let lengths = value.to_indices()?;
    let dtype = lengths.dtype();
    ensure!(dtype.is_integer(), Type, "widths and lengths must be integers, not {dtype}");
    let lengths = per_side(&lengths, rank).read_now()?;
    let length = |length: Scalar| match length.integer() {
        Some(length @ 0..) => Ok(Dim::from(length.try_into().unwrap_or(i64::MAX))),
        _ => Err(error!(Value, "widths and lengths cannot be negative, as {length} is")),
    };
    Ok(lengths.scalars().map(length).try_vec()?.as_chunks().0.to_vec())
}

/// Widths in any form that `lengths_per_side` takes, or an object with those of some axes.
pub struct PadWidth(Value);

impl FromValue for PadWidth {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(value))
    }
}

impl PadWidth {
    pub(super) fn for_rank(&self, rank: usize) -> Result<Vec<[Dim; 2]>> {
        let Value::Object(entries) = &self.0 else { return lengths_per_side(&self.0, rank) };
        let mut widths = vec![dims![0, 0]; rank];
        for (key, value) in entries {
            let axis = key.parse().map_err(|_| error!(Type, "'{key:.60}' is not an axis"))?;
            widths[normalize_axis(axis, rank)?] = lengths_per_side(value, 1)?[0];
        }
        Ok(widths)
    }
}
