//! Sets, by sorting.

use super::dtypes::common_dtype;
use super::gathering::flat_or_along;
use super::reduction::running::cumsum;
use super::sorting::{Side, neighbours, search};
use crate::array::{Array, Chained, Operand, Shortcut, Spec, concatenate, to_pair};
use crate::cpu::find_members;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{IndexMode, PadMode};
use crate::layout::Dim;
use crate::scalar::Op;
use crate::value::OneOrMany;
use crate::{choices, dims, ensure};

choices!(MembershipKind { Sort = "sort", Table = "table" });

/// A key for each slice along axis 0 that orders them as words are ordered. Each round replaces
/// values by their ranks and joins neighbouring columns, so the rounds are few.
fn slice_keys(a: &Array) -> Result<Array> {
    let rows = a.dim(0);
    let mut keys = a.reshape(&[rows, Dim::product(&a.shape()[1..])])?;
    while !keys.is_empty() && keys.dim(1).known()? > 1 {
        let (columns, pairs) = (keys.dim(1), (keys.dim(1) + 1).div_floor(2));
        let ranks = search(&keys.ravel().sorted()?, &keys, Side::Left)?;
        let widths = [dims![0, 0], dims![0, pairs * 2 - columns]];
        let ranks = ranks.pad(&widths, PadMode::Constant, None).reshape(&dims![rows, pairs, 2])?;
        keys = ranks.pick(2, 0).mul(keys.size()).add(ranks.pick(2, 1))?;
    }
    if keys.is_empty() { Array::zeros(&[rows], DType::Bool) } else { keys.ravel() }
}

/// Whether each of the sorted slices along axis 0 differs from the one before.
fn starts_of_runs(ascending: &Array, equal_nan: bool) -> Result<Array> {
    let [before, after] = neighbours(ascending)?;
    let mut differs = before.ne(&after)?;
    if ascending.rank() > 1 {
        let others: Vec<_> = (1..ascending.rank()).collect();
        differs = differs.reduce(Op::LogicalOr, &others, DType::Bool)?;
    } else if equal_nan && ascending.dtype().is_inexact() {
        differs = differs.and(before.eq(&before))?;
    }
    concatenate(&[Array::full(&[ascending.dim(0).min(1)], true.into(), DType::Bool)?, differs], 0)
}

/// `unique(ar, return_index=false, return_inverse=false, return_counts=false, axis=null, *,
/// equal_nan=true, sorted=true)`
///
/// The distinct elements, or slices along an axis, always sorted. Then, as asked: where each
/// first occurs, the positions in them that rebuild `ar`, and how often each occurs.
pub async fn unique(
    ar: &Array,
    return_index: bool,
    return_inverse: bool,
    return_counts: bool,
    axis: Option<i64>,
    equal_nan: bool,
    _sorted: bool,
) -> Result<OneOrMany> {
    let by_slices = axis.map(|axis| ar.axis(axis)).transpose()?.is_some();
    let runs = Runs::find(ar, axis, return_index || return_inverse, equal_nan)?;
    let count = runs.total.length().await?;
    let inverse_shape = if by_slices { runs.is_start.shape() } else { ar.shape() };
    runs.describe(count, return_index, return_inverse.then_some(inverse_shape), return_counts)
}

/// The runs of equal slices in a sorted array.
struct Runs {
    /// The array, with `axis` first.
    ascending: Array,
    axis: usize,
    /// Where each slice came from, if that is needed.
    order: Option<Array>,
    is_start: Array,
    total: Array,
}

impl Runs {
    fn find(ar: &Array, axis: Option<i64>, needs_order: bool, equal_nan: bool) -> Result<Self> {
        let (a, axis) = flat_or_along(ar, axis)?;
        let a = a.axes_first(&[axis])?;
        let (ascending, order) = if needs_order || a.rank() > 1 {
            let order = slice_keys(&a)?.sorting_order()?;
            (a.take(0, &order, IndexMode::Clip)?, Some(order))
        } else {
            (a.sorted()?, None)
        };
        let is_start = starts_of_runs(&ascending, equal_nan)?;
        Ok(Self { total: is_start.count_nonzero()?, ascending, axis, order, is_start })
    }

    fn describe(
        &self,
        count: Dim,
        with_index: bool,
        inverse_shape: Option<&[Dim]>,
        with_counts: bool,
    ) -> Result<OneOrMany> {
        let starts = self.is_start.true_coordinates(count).ravel()?;
        let distinct = self.ascending.take(0, &starts, IndexMode::Clip)?;
        let mut results = vec![distinct.move_axis(0, self.axis)?];
        if let Some(order) = &self.order {
            if with_index {
                results.push(order.take(0, &starts, IndexMode::Clip)?);
            }
            if let Some(shape) = inverse_shape {
                let (inverse, runs) = (order.copy()?, cumsum(&self.is_start, None, None).sub(1)?);
                inverse.scatter(std::slice::from_ref(order), &runs, IndexMode::Clip, None)?;
                results.push(inverse.reshape(shape)?);
            }
        }
        if with_counts {
            let end = Array::zeros(&dims![1], DType::Int64).add(self.is_start.size())?;
            let [starts, ends] = neighbours(&concatenate(&[starts, end], 0)?)?;
            results.push(ends.sub(starts)?);
        }
        Ok(OneOrMany(results))
    }
}

/// `isin(element, test_elements, assume_unique=false, invert=false, *, kind=null)`
///
/// Whether each element equals one of the test elements or, with `invert`, none of them.
pub fn isin(
    element: Operand,
    test_elements: Operand,
    _assume_unique: bool,
    invert: bool,
    kind: Option<MembershipKind>,
) -> Result<Array> {
    let [element, test_elements] = &to_pair(element, test_elements)?;
    let (own, tested) = (element.dtype(), test_elements.dtype());
    let are_whole = !own.is_inexact() && !tested.is_inexact();
    ensure!(
        are_whole || kind != Some(MembershipKind::Table),
        Value,
        "kind 'table' needs integers or booleans, not {own} and {tested}"
    );
    if test_elements.is_empty() {
        return Array::full(element.shape(), invert.into(), DType::Bool);
    }
    // uint64 and signed integers have no exact common dtype. Their bits are searched instead,
    // and the comparison that follows tells a negative number from a large one.
    let common = own.promote(tested);
    let searched = if are_whole && common.is_inexact() { DType::Int64 } else { common };
    let table = test_elements.ravel().cast(searched).sorted()?;
    let sought = element.cast(searched)?;
    let composite = &|| {
        let nearest = table.take(0, &search(&table, &sought, Side::Left)?, IndexMode::Clip)?;
        element.binary(Op::Equal, if searched == common { nearest } else { nearest.cast(tested)? })
    };
    let (size, result) = (
        element.size().known().unwrap_or(0),
        Spec { shape: element.shape().to_vec(), dtype: DType::Bool },
    );
    let found = match are_whole && searched == common && size >= 256 {
        true => Shortcut {
            routine: find_members,
            operands: &[&table, &sought],
            result,
            cost: 2.0 * size as f64,
        }
        .or(composite),
        false => composite(),
    };
    if invert { found.unary(Op::LogicalNot) } else { found }
}

/// `unique_values(x)`
///
/// The distinct elements, sorted. Each NaN is distinct.
pub async fn unique_values(x: &Array) -> Result<Array> {
    marked(distinct(x, false)?).await
}

/// `unique_counts(x) -> (values, counts)`
///
/// `unique_values`, and how often each occurs.
pub async fn unique_counts(x: &Array) -> Result<Vec<Array>> {
    Ok(unique(x, false, false, true, None, false, true).await?.0)
}

/// `unique_inverse(x) -> (values, inverse_indices)`
///
/// `unique_values`, and the positions in them that rebuild `x`.
pub async fn unique_inverse(x: &Array) -> Result<Vec<Array>> {
    Ok(unique(x, false, true, false, None, false, true).await?.0)
}

/// `unique_all(x) -> (values, indices, inverse_indices, counts)`
///
/// `unique_values`, where each first occurs, the positions in them that rebuild `x`, and how often
/// each occurs.
pub async fn unique_all(x: &Array) -> Result<Vec<Array>> {
    Ok(unique(x, true, true, true, None, false, true).await?.0)
}

/// The sorted elements, and which of them differ from the one before.
fn distinct(a: &Array, equal_nan: bool) -> Result<[Array; 2]> {
    let ascending = a.ravel().sorted()?;
    let is_start = starts_of_runs(&ascending, equal_nan)?;
    Ok([ascending, is_start])
}

/// The elements of a vector at which a mask is true.
async fn marked([values, mask]: [Array; 2]) -> Result<Array> {
    let count = mask.count_nonzero()?.length().await?;
    values.take(0, &mask.true_coordinates(count).ravel()?, IndexMode::Clip)
}

/// Marks the distinct elements of `a` that `b` has too or, with `invert`, that it lacks.
#[inline(never)]
fn shared(a: &Array, b: &Array, invert: bool) -> Result<[Array; 2]> {
    let [ascending, is_start] = distinct(a, true)?;
    let mask = is_start.and(isin((&ascending).into(), b.into(), false, invert, None))?;
    Ok([ascending, mask])
}

/// Both operands as vectors of their common dtype.
#[inline(never)]
fn vectors(ar1: Operand, ar2: Operand) -> Result<[Array; 2]> {
    let [a, b] = to_pair(ar1, ar2)?;
    let dtype = a.dtype().promote(b.dtype());
    Ok([a.ravel().cast(dtype)?, b.ravel().cast(dtype)?])
}

/// `union1d(ar1, ar2)`
///
/// The sorted distinct elements that either array has.
pub async fn union1d(ar1: Operand, ar2: Operand) -> Result<Array> {
    // Of the set operations, only this one has weak scalars.
    let dtype = common_dtype(&[ar1.clone(), ar2.clone()]);
    let both = vectors(ar1.array_or(dtype)?.into(), ar2.array_or(dtype)?.into())?;
    marked(distinct(&concatenate(&both, 0)?, true)?).await
}

/// `intersect1d(ar1, ar2, assume_unique=false, return_indices=false)`
///
/// The sorted distinct elements that both arrays have and, with `return_indices`, where each first
/// occurs in either flattened array.
pub async fn intersect1d(
    ar1: Operand,
    ar2: Operand,
    _assume_unique: bool,
    return_indices: bool,
) -> Result<OneOrMany> {
    let both = vectors(ar1, ar2)?;
    let mut results = vec![marked(shared(&both[0], &both[1], false)?).await?];
    for own in both.iter().filter(|_| return_indices) {
        let places = search(&own.sorted()?, &results[0], Side::Left)?;
        results.push(own.sorting_order()?.take(0, &places, IndexMode::Clip)?);
    }
    Ok(OneOrMany(results))
}

/// `setdiff1d(ar1, ar2, assume_unique=false)`
///
/// The sorted distinct elements of `ar1` that `ar2` lacks. With `assume_unique` they keep their order.
pub async fn setdiff1d(ar1: Operand, ar2: Operand, assume_unique: bool) -> Result<Array> {
    let [a, b] = to_pair(ar1, ar2)?;
    marked(match assume_unique {
        true => [a.ravel()?, isin(a.ravel()?.into(), b.into(), true, true, None)?],
        false => shared(&a, &b, true)?,
    })
    .await
}

/// `setxor1d(ar1, ar2, assume_unique=false)`
///
/// The sorted distinct elements that only one of the arrays has.
pub async fn setxor1d(ar1: Operand, ar2: Operand, _assume_unique: bool) -> Result<Array> {
    let [a, b] = &vectors(ar1, ar2)?;
    let ([first, in_first], [second, in_second]) = (shared(a, b, true)?, shared(b, a, true)?);
    let joined = [concatenate(&[first, second], 0)?, concatenate(&[in_first, in_second], 0)?];
    marked(joined).await?.sorted()
}
