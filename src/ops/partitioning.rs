//! Partial sorting.

use super::gathering::flat_or_along;
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::scalar::Op;
use crate::value::{Indices, Target};
use crate::{choices, ensure, error};

choices!(SelectionKind { Introselect = "introselect" });

/// Each pivot takes a pass over the elements, so a sort is quicker than more of them.
const MOST_PIVOTS: i64 = 8;

/// Positions that partition the last axis. Between pivots the elements keep their order, so every
/// device gives the same positions.
fn partitioning_order(a: &Array, kth: &Array) -> Result<Array> {
    let last = a.rank() - 1;
    if !a.repays_selection() || !kth.size().known().is_ok_and(|count| count <= MOST_PIVOTS) {
        return a.sorting_order()?.provided(&kth.reduce(Op::Add, &[0], DType::Int64)?);
    }
    let pivots = a.order_statistics(&kth.insert_axes(1, last)?).insert_axes(last + 1, 1)?;
    let count = |first: &Array, second: &Array| {
        first.binary(Op::SortsBefore, second).reduce(Op::Add, &[0], DType::Int8)
    };
    count(&pivots, a).sub(count(a, &pivots))?.sorting_order()
}

#[inline(never)]
fn partitioned(a: &Array, kth: &Indices, axis: Option<i64>, gives_values: bool) -> Result<Array> {
    let (a, axis) = flat_or_along(a, axis)?;
    let (kth, length, last) = (kth.integers()?, a.dim(axis), a.rank() - 1);
    let is_vector = kth.rank() <= 1 && kth.dtype() != DType::Bool;
    ensure!(is_vector, Value, "kth must be an integer or a vector of them");
    let mut kth = kth.ravel()?;
    if !a.is_empty() {
        let error = |kth, last| error!(Value, "kth is {kth}, but the last position is {last}");
        kth = kth.require(length * -1, length - 1, error).cast(DType::Int64)?;
        kth = kth.binary(Op::Remainder, length)?;
    }
    let lines = a.swap_axes(axis, last)?;
    let mut result = partitioning_order(&lines, &kth)?;
    if gives_values {
        result = lines.along(last).gather(&[result], IndexMode::Clip)?;
    }
    if axis == last { Ok(result) } else { result.swap_axes(axis, last).copy() }
}

/// `partition(a, kth, axis=-1, kind="introselect")`
///
/// A copy in which each position in `kth` has the element that a sort would put there, with none
/// greater before it and none less after it. It takes linear time.
pub fn partition(a: &Array, kth: Indices, axis: Option<i64>, _: SelectionKind) -> Result<Array> {
    axis.map(|axis| a.axis(axis)).transpose()?;
    partitioned(a, &kth, axis, true)
}

/// `NDArray.partition(a, kth, axis=-1, kind="introselect")`
///
/// Partitions the array in place, and returns it.
pub fn partition_in_place(
    Target(a): Target,
    kth: Indices,
    axis: i64,
    kind: SelectionKind,
) -> Result<Array> {
    a.assign(&partition(&a, kth, Some(axis), kind)?)?;
    Ok(a)
}

/// `argpartition(a, kth, axis=-1, kind="introselect")`
///
/// The positions from which `partition` takes its elements.
pub fn argpartition(a: &Array, kth: Indices, axis: Option<i64>, _: SelectionKind) -> Result<Array> {
    partitioned(a, &kth, axis, false)
}
