//! The modes whose borders hold a statistic of the values beside them.

use super::BorderMode;
use super::computed::by_axis;
use super::pairs::lengths_per_side;
use crate::array::{Array, concatenate};
use crate::ensure;
use crate::error::Result;
use crate::layout::Dim;
use crate::ops::quantiles::median;
use crate::ops::reduction::extreme;
use crate::ops::reduction::moments::mean;
use crate::scalar::Op;
use crate::value::{Axes, Data};

pub fn with_statistic(
    array: &Array,
    widths: &[[Dim; 2]],
    mode: BorderMode,
    stat_length: Option<Data>,
) -> Result<Array> {
    let lengths = stat_length.map(|given| lengths_per_side(&given.0, array.rank())).transpose()?;
    let has_none = lengths.iter().flatten().flatten().any(|&length| length == 0);
    let needs_some = matches!(mode, BorderMode::Maximum | BorderMode::Minimum) && !array.is_empty();
    ensure!(!(has_none && needs_some), Value, "a stat_length of 0 has no {}", mode.name());
    by_axis(array, widths, &|array, axis, [before, after]| {
        let whole = array.dim(axis);
        let [first, last] = lengths.as_ref().map_or([whole; 2], |lengths| lengths[axis]);
        let (first, last) = (first.min(whole), last.min(whole));
        let front = statistic(&array.slice(axis, 0, first)?, axis, mode)?;
        let back = match first == whole && last == whole {
            true => front.clone(),
            false => statistic(&array.slice(axis, whole - last, last)?, axis, mode)?,
        };
        let front = front.broadcast_to(&array.shape_with(axis, before))?;
        concatenate(
            &[front, array.clone(), back.broadcast_to(&array.shape_with(axis, after))?],
            axis,
        )
    })
}

/// In the dtype of the values, to which integers are rounded.
fn statistic(values: &Array, axis: usize, mode: BorderMode) -> Result<Array> {
    let (axis, dtype) = (Axes(Some(vec![axis as i64])), values.dtype());
    let result = match mode {
        BorderMode::Maximum => return extreme(Op::Maximum, values, &axis, true),
        BorderMode::Minimum => return extreme(Op::Minimum, values, &axis, true),
        BorderMode::Mean => mean(values, axis, None, true),
        _ => median(values, axis, false, true),
    }?;
    if dtype.is_integer() { result.unary(Op::Rint)? } else { result }.cast(dtype)
}
