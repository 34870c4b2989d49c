//! Making an array from pieces, and trimming one.

use super::checks::{check_shape, check_vector};
use super::dtypes::common_dtype;
use super::grids::along_axis;
use super::joining::concatenate;
use super::masks::flatnonzero;
use super::reduction::any;
use super::scattering::cycled;
use crate::array::{Array, Chained, Operand, select};
use crate::dtype::DType;
use crate::error::Result;
use crate::layout::check_rank;
use crate::value::{Axes, FromValue, Indices, Shape, Value};
use crate::{choices, ensure, error};

/// Nested lists of arrays.
pub struct Blocks {
    layout: Value,
    /// How many lists each array lies in.
    depth: usize,
    arrays: Vec<Operand>,
}

impl Blocks {
    fn collect(&mut self, value: &Value, depth: usize) -> Result<()> {
        if let Value::List(items) = value {
            ensure!(!items.is_empty(), Value, "a list of blocks is empty");
            return items.iter().try_for_each(|item| self.collect(item, depth + 1));
        }
        let fits = self.arrays.is_empty() || depth == self.depth;
        ensure!(fits, Value, "the lists of blocks differ in depth");
        self.depth = depth;
        self.arrays.push(Operand::from_value(value.clone())?);
        Ok(())
    }
}

impl FromValue for Blocks {
    fn from_value(layout: Value) -> Result<Self> {
        let mut blocks = Self { layout: Value::Null, depth: 0, arrays: Vec::new() };
        blocks.collect(&layout, 0)?;
        Ok(Self { layout, ..blocks })
    }
}

/// `block(arrays)`
///
/// Nested lists of arrays, joined: the innermost along the last axis, the next along the one before.
pub fn block(blocks: Blocks) -> Result<Array> {
    let (mut arrays, mut rank) = (crate::array::to_arrays(&blocks.arrays)?, blocks.depth);
    for array in &arrays {
        rank = rank.max(array.rank());
    }
    check_rank(rank)?;
    if blocks.depth == 0 {
        return arrays[0].copy();
    }
    let dtype = common_dtype(&arrays);
    arrays.reverse();
    let mut next = || arrays.pop().expect("each block has an array").cast(dtype).with_rank(rank);
    joined(&blocks.layout, -(blocks.depth as i64), &mut next)
}

fn joined(layout: &Value, axis: i64, next: &mut dyn FnMut() -> Result<Array>) -> Result<Array> {
    let Value::List(items) = layout else { return next() };
    let mut parts = Vec::new();
    for item in items {
        parts.push(joined(item, axis + 1, next)?);
    }
    concatenate(&parts, Some(axis), None)
}

/// `select(condlist, choicelist, default=0)`
///
/// At each position, the choice that belongs to the first true condition, or else `default`.
pub fn select_among(
    conditions: &[Array],
    mut choices: Vec<Operand>,
    default: Operand,
) -> Result<Array> {
    let fits = !conditions.is_empty() && conditions.len() == choices.len();
    ensure!(fits, Value, "needs one choice for each of one or more conditions");
    choices.push(default);
    let dtype = common_dtype(&choices);
    let mut result = choices[conditions.len()].array_or(dtype).cast(dtype)?;
    for at in (0..conditions.len()).rev() {
        let own = conditions[at].dtype();
        ensure!(own == DType::Bool, Type, "a condition must be boolean, not {own}");
        result = select(&conditions[at], choices[at].array_or(dtype).cast(dtype), result)?;
    }
    Ok(result)
}

/// `resize(a, new_shape)`
///
/// A new array of any shape, filled by repeating the elements in C order.
pub fn resize(a: &Array, Shape(shape): Shape) -> Result<Array> {
    check_shape(&shape)?;
    if a.is_empty() { Array::zeros(&shape, a.dtype()) } else { cycled(a, &shape).copy() }
}

/// `ix_(*args)`
///
/// Vectors of indices, each along an axis of its own, so that together they select a block. A mask
/// stands for its true positions, and must be on the host.
pub fn ix(args: &[Indices]) -> Result<Vec<Array>> {
    let mut grids = Vec::new();
    for (axis, Indices(vector)) in args.iter().enumerate() {
        check_vector(vector, "each argument")?;
        let positions = match vector.dtype() {
            DType::Bool => vector
                .true_coordinates_now()
                .ok_or_else(|| error!(Device, "a mask is not on the host; use flatnonzero"))??,
            _ => vector.clone(),
        };
        grids.push(along_axis(&positions, axis, args.len())?);
    }
    Ok(grids)
}

choices!(Ends { Both = "fb", Swapped = "bf", Front = "f", Back = "b", CapitalBoth = "FB", CapitalFront = "F", CapitalBack = "B" });

/// `trim_zeros(filt, trim="fb", axis=null)`
///
/// The values without the zeros at the front, the back or both, along some axes or all.
pub async fn trim_zeros(filt: &Array, trim: Ends, axis: Axes) -> Result<Array> {
    let mut trimmed = filt.clone();
    for axis in axis.of(filt.rank())? {
        let others = Axes(Some((1..filt.rank() as i64).collect()));
        let kept = flatnonzero(&any(&filt.axes_first(&[axis])?, others)?).await?;
        let mut ends = [0.into(), if kept.is_empty() { 0.into() } else { filt.dim(axis) }];
        for (end, letter) in b"fb".iter().enumerate() {
            let is_named = trim.name().bytes().any(|own| own.eq_ignore_ascii_case(letter));
            if is_named && !kept.is_empty() {
                ends[end] =
                    kept.pick(0, (kept.size() - 1) * end as i64)?.length().await? + end as i64;
            }
        }
        trimmed = trimmed.slice(axis, ends[0], ends[1] - ends[0])?;
    }
    Ok(trimmed)
}
