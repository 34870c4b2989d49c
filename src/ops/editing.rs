//! Copies with slices added or removed.

use super::checks::check_vector;
use super::gathering::flat_or_along;
use super::joining::{self, join};
use super::keys::Key;
use super::repeating::{integers_now, repeat_each, table, take_positions};
use super::reshaping::{atleast_3d, without_leading_ones};
use crate::array::{Array, Chained, Operand, concatenate, to_pair};
use crate::error::Result;
use crate::layout::{Dim, Tuple};
use crate::value::Data;
use crate::{ensure, fail};

/// `dstack(tup)`
///
/// The arrays joined along axis 2, after `atleast_3d`.
pub fn dstack(arrays: &[Array]) -> Result<Array> {
    joining::concatenate(&atleast_3d(arrays)?.0, Some(2), None)
}

/// `column_stack(tup)`
///
/// The arrays joined along axis 1, with vectors as columns.
pub fn column_stack(arrays: &[Array]) -> Result<Array> {
    join(arrays, &|a| a.insert_axes(a.rank(), 2usize.saturating_sub(a.rank())), 1, None)
}

/// `append(arr, values, axis=null)`
///
/// The two joined along an axis, or flattened first if `axis` is null.
pub fn append(arr: Operand, values: Operand, axis: Option<i64>) -> Result<Array> {
    joining::concatenate(&to_pair(arr, values)?, axis, None)
}

/// One axis of an array that is being edited.
struct Edited {
    array: Array,
    axis: usize,
    length: Dim,
}

impl Edited {
    fn new(arr: &Array, axis: Option<i64>) -> Result<Self> {
        axis.map(|axis| arr.axis(axis)).transpose()?;
        let (array, axis) = flat_or_along(arr, axis)?;
        Ok(Self { length: array.dim(axis), array, axis })
    }

    /// The positions that a key names, counted from the start. None is beyond `last`.
    fn positions(&self, key: &Key, last: Dim) -> Result<Vec<i64>> {
        let mut positions = match key {
            Key::Integer(position) => vec![position.known()?],
            Key::Indices(positions) => integers_now(positions)?,
            Key::Slice(slice) => {
                let (start, count) = slice.resolve(self.length);
                let (start, mut positions) = (start.known()?, table(count, 0)?);
                positions.iter_mut().zip(0..).for_each(|(own, k)| *own = start + k * slice.step);
                positions
            }
            Key::Mask(mask) => {
                check_vector(mask, "a mask")?;
                let mut positions = integers_now(mask)?;
                positions.iter_mut().zip(1..).for_each(|(own, ordinal)| *own = *own * ordinal - 1);
                positions.retain(|&position| position >= 0);
                positions
            }
            _ => fail!(Index, "obj must be an integer, a slice string, or integers or booleans"),
        };
        let (axis, length, last) = (self.axis, self.length.known()?, last.known()?);
        for position in &mut positions {
            ensure!(
                (-length..=last).contains(position),
                Index,
                "index {position} is out of bounds for axis {axis} with size {length}"
            );
            *position += if *position < 0 { length } else { 0 };
        }
        Ok(positions)
    }

    /// A copy with `removed` slices from `position` on replaced by `middle`, if there is one.
    fn spliced(&self, position: i64, removed: i64, middle: Option<Array>) -> Result<Array> {
        let (Self { array, axis, length }, rest) = (self, position + removed);
        let mut parts = vec![array.slice(*axis, 0, position)?];
        parts.extend(middle);
        parts.push(array.slice(*axis, rest, *length - rest)?);
        concatenate(&parts, *axis)
    }

    /// The values as `count` slices, broadcast as in an assignment.
    fn slices(&self, values: Array, count: Dim) -> Result<Array> {
        without_leading_ones(&values, self.array.rank())
            .broadcast_to(&self.array.shape_with(self.axis, count))
    }
}

/// `insert(arr, obj, values, axis=null)`
///
/// A copy with values put before some positions of an axis, or of the flattened array. `obj` is
/// an integer, a slice string, or integers or booleans on the host.
pub fn insert(arr: &Array, obj: Key, values: Data, axis: Option<i64>) -> Result<Array> {
    let edited = Edited::new(arr, axis)?;
    let Edited { ref array, axis, length } = edited;
    let rank = match &obj {
        Key::Integer(_) => 0,
        Key::Indices(positions) => positions.rank(),
        _ => 1,
    };
    ensure!(rank <= 1, Value, "obj has {rank} dimensions, but may have one at most");
    let positions = edited.positions(&obj, length)?;
    let values = values.to_array(arr.dtype()).with_rank(array.rank())?;
    if let [position] = positions[..] {
        let values = if rank == 0 { values.move_axis(0, axis)? } else { values };
        let count = values.dim(axis);
        return edited.spliced(position, 0, Some(edited.slices(values, count)?));
    }
    let both = concatenate(&[array.clone(), edited.slices(values, positions.len().into())?], axis)?;
    // A counting sort: each old slice follows the new ones at its position, which keep their order.
    let mut places = table(length + 1, 0)?;
    positions.iter().for_each(|&position| places[position as usize] += 1);
    take_positions(&both, axis, both.dim(axis), &mut |sources| {
        let (old, mut next) = (places.len() - 1, 0);
        for (position, place) in places.iter_mut().enumerate() {
            let own = next + *place;
            if position < old {
                sources[own as usize] = position as i32;
            }
            (*place, next) = (next, own + 1);
        }
        for (number, &position) in positions.iter().enumerate() {
            let place = &mut places[position as usize];
            sources[*place as usize] = (old + number) as i32;
            *place += 1;
        }
    })
}

/// `delete(arr, obj, axis=null)`
///
/// A copy without some positions of an axis, or of the flattened array. `obj` is as for `insert`.
pub fn delete(arr: &Array, obj: Key, axis: Option<i64>) -> Result<Array> {
    let edited = Edited::new(arr, axis)?;
    let length = edited.length;
    if let Key::Mask(mask) = &obj {
        let shape = Tuple(mask.shape());
        ensure!(shape.0 == [length], Value, "a mask of shape {shape} lacks the length {length}");
    }
    let positions = edited.positions(&obj, length - 1)?;
    if let [position] = positions[..] {
        return edited.spliced(position, 1, None);
    }
    let mut counts = table(length, 1)?;
    positions.iter().for_each(|&position| counts[position as usize] = 0);
    repeat_each(&edited.array, edited.axis, &counts)
}
