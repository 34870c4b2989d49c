//! Sorting, and searching what is sorted.

use super::checks::{check_real, check_vector, unless_any};
use super::gathering::flat_or_along;
use crate::array::{Array, Chained, Operand, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::IndexMode;
use crate::layout::Tuple;
use crate::scalar::Op;
use crate::value::{FromValue, Indices, Target, Value, unknown_choice};
use crate::{choices, ensure, error};

/// NumPy looks only at the first letter of `quicksort`, `mergesort`, `heapsort` or `stable`.
pub struct SortKind;

impl FromValue for SortKind {
    fn from_value(value: Value) -> Result<Self> {
        let name = String::from_value(value)?;
        match name.bytes().next().map(|letter| letter.to_ascii_lowercase()) {
            Some(b'q' | b'm' | b'h' | b's') => Ok(Self),
            _ => Err(unknown_choice(&name, &["quicksort", "mergesort", "heapsort", "stable"])),
        }
    }
}

choices!(Side { Left = "left", Right = "right" });

/// How many elements of a sorted vector come before each value, in their common dtype.
pub fn search(table: &Array, values: &Array, side: Side) -> Result<Array> {
    table.search_sorted(values, side == Side::Right)
}

/// All but the last `gap` elements along an axis, and all but the first.
pub fn apart(a: &Array, axis: usize, gap: i64) -> Result<[Array; 2]> {
    let count = (a.dim(axis) - gap).max(0);
    Ok([a.slice(axis, 0, count)?, a.slice(axis, a.dim(axis) - count, count)?])
}

pub fn neighbours(a: &Array) -> Result<[Array; 2]> {
    apart(a, 0, 1)
}

fn along(
    a: &Array,
    axis: Option<i64>,
    has_both_options: bool,
    on_last_axis: fn(&Array) -> Result<Array>,
) -> Result<Array> {
    ensure!(!has_both_options, Value, "give kind or stable, but not both");
    let (a, axis) = flat_or_along(a, axis)?;
    let last = a.rank() - 1;
    let result = on_last_axis(&a.swap_axes(axis, last)?)?;
    if axis == last { Ok(result) } else { result.swap_axes(axis, last).copy() }
}

/// If `descending`, values in the opposite order but for NaN, which stays last. It undoes itself.
fn opposed(a: &Array, descending: bool) -> Result<Array> {
    let op = if a.dtype().is_inexact() { Op::Negative } else { Op::Invert };
    if descending { a.unary(op) } else { Ok(a.clone()) }
}

/// `sort(a, axis=-1, kind=null, *, stable=null, descending=false)`
///
/// A copy that ascends along an axis, or flattened if `axis` is null. NaN comes last in either order.
/// Every kind of sort is stable.
pub fn sort(
    a: &Array,
    axis: Option<i64>,
    kind: Option<SortKind>,
    stable: Option<bool>,
    descending: bool,
) -> Result<Array> {
    axis.map(|axis| a.axis(axis)).transpose()?;
    let has_both = kind.is_some() && stable.is_some();
    opposed(&along(&opposed(a, descending)?, axis, has_both, Array::sorted)?, descending)
}

/// `NDArray.sort(a, axis=-1, kind=null, *, stable=null, descending=false)`
///
/// Sorts the array in place, and returns it.
pub fn sort_in_place(
    Target(a): Target,
    axis: i64,
    kind: Option<SortKind>,
    stable: Option<bool>,
    descending: bool,
) -> Result<Array> {
    a.assign(&sort(&a, Some(axis), kind, stable, descending)?)?;
    Ok(a)
}

/// `argsort(a, axis=-1, kind=null, *, stable=null, descending=false)`
///
/// The positions that sort an axis, or the flattened array. Ties keep their order.
pub fn argsort(
    a: &Array,
    axis: Option<i64>,
    kind: Option<SortKind>,
    stable: Option<bool>,
    descending: bool,
) -> Result<Array> {
    along(&opposed(a, descending)?, axis, kind.is_some() && stable.is_some(), Array::sorting_order)
}

/// `lexsort(keys, axis=-1)`
///
/// The positions that sort by the last of the keys, then among ties by the one before, and so on.
pub fn lexsort(keys: &[Array], axis: i64) -> Result<Array> {
    ensure!(!keys.is_empty(), Type, "there must be at least one key");
    let mut order = argsort(&keys[0], Some(axis), None, None, false)?;
    let along = keys[0].with_rank(1)?.axis(axis)?;
    let pick = |a: &Array, order| a.with_rank(1)?.along(along).gather(&[order], IndexMode::Clip);
    for key in &keys[1..] {
        ensure!(key.shape() == keys[0].shape(), Value, "the keys must have one shape");
        order = pick(&order, argsort(&pick(key, order.clone())?, Some(axis), None, None, false)?)?;
    }
    order.reshape(keys[0].shape())
}

/// `sort_complex(a)`
///
/// As `sort`, with a complex result. Real parts are compared first.
pub fn sort_complex(a: &Array) -> Result<Array> {
    let dtype = a.dtype();
    let is_narrow = dtype == DType::Complex64 || dtype.is_integer() && dtype.width() <= 2;
    sort(a, Some(-1), None, None, false).cast(if is_narrow {
        DType::Complex64
    } else {
        DType::Complex128
    })
}

/// `searchsorted(a, v, side="left", sorter=null)`
///
/// Where each value would go in a sorted vector: before its equals, or after them. `sorter` gives
/// the order of a vector that is not sorted.
pub fn searchsorted(a: &Array, v: Operand, side: Side, sorter: Option<Indices>) -> Result<Array> {
    let v = &v.to_array_beside(&[a.into()])?;
    check_vector(a, "a")?;
    let Some(Indices(sorter)) = sorter else { return search(a, v, side) };
    let (dtype, given, own) = (sorter.dtype(), Tuple(sorter.shape()), Tuple(a.shape()));
    ensure!(
        dtype.is_integer() && sorter.rank() == 1,
        Type,
        "sorter must be a vector of integers, not {dtype} of shape {given}"
    );
    ensure!(given.0 == own.0, Value, "a sorter of shape {given} does not match {own}");
    let error = |index, last| error!(Value, "sorter holds {index}, outside 0 to {last}");
    let sorter = sorter.require(0, a.dim(0) - 1, error)?;
    search(&a.take(0, &sorter, IndexMode::Checked)?, v, side)
}

/// `digitize(x, bins, right=false)`
///
/// The number of the bin that holds each value, for edges that ascend or descend. A bin includes
/// its lower edge or, with `right`, its upper one.
pub fn digitize(x: Operand, bins: &Array, right: bool) -> Result<Array> {
    let x = &x.to_array_beside(&[bins.into()])?;
    check_real(x, "x")?;
    check_real(bins, "bins")?;
    check_vector(bins, "bins")?;
    let [before, after] = neighbours(bins)?;
    let (rises, falls) = (before.lt(&after).count_nonzero()?, before.gt(&after)?);
    let descends = before.ne(&after).count_nonzero()?.and(rises.eq(0))?;
    let ascending = select(&descends, bins.reversed(0), bins)?;
    let error = error!(Value, "the bins must ascend or descend");
    let ascending = unless_any(&ascending, &falls.and(rises)?, error)?;
    let places = search(&ascending, x, if right { Side::Left } else { Side::Right })?;
    select(&descends, places.mul(-1).add(bins.dim(0)), places)
}
