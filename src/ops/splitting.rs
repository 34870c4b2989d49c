//! Cutting arrays into views.

use super::checks::{at_least, shape_index};
use super::keys::Slice;
use crate::array::Array;
use crate::ensure;
use crate::error::Result;
use crate::layout::Tuple;
use crate::value::{Axes, FromValue, Shape, Value};

/// Each section is an object of its own, so there is a limit to how many are made.
const MAX_SECTIONS: i64 = 1 << 20;

/// A number of sections, or the positions at which to cut.
pub enum Sections {
    Count(i64),
    Cuts(Vec<i64>),
}

impl FromValue for Sections {
    fn from_value(value: Value) -> Result<Self> {
        match &value {
            Value::List(_) => Vec::from_value(value).map(Self::Cuts),
            Value::Array(cuts) | Value::Typed(cuts, _) if cuts.rank() > 0 => {
                Vec::from_value(value).map(Self::Cuts)
            }
            _ => {
                let count = i64::from_value(value)?;
                ensure!(count > 0, Value, "cannot make {count} sections");
                ensure!(count <= MAX_SECTIONS, Memory, "{count} sections exceed {MAX_SECTIONS}");
                Ok(Self::Count(count))
            }
        }
    }
}

/// `split(ary, indices_or_sections, axis=0)`
///
/// Views of a number of equal sections along an axis, or of those between some positions.
pub fn split(ary: &Array, sections: Sections, axis: i64) -> Result<Vec<Array>> {
    if let (Sections::Count(count), Ok(axis)) = (&sections, ary.axis(axis)) {
        let length = ary.dim(axis);
        let divides = length.div_exact((*count).into()).is_some();
        ensure!(divides, Value, "a length of {length} does not divide into {count} equal sections");
    }
    array_split(ary, sections, axis)
}

/// `array_split(ary, indices_or_sections, axis=0)`
///
/// As `split`, but where the sections cannot be equal, the first ones are longer by 1.
pub fn array_split(ary: &Array, sections: Sections, axis: i64) -> Result<Vec<Array>> {
    let axis = shape_index(ary, axis)?;
    let (length, mut views) = (ary.dim(axis), Vec::new());
    match sections {
        Sections::Count(count) => {
            let least = length.div_floor(count);
            let start = |section: i64| least * section + (length - least * count).min(section);
            for section in 0..count {
                views.push(ary.slice(axis, start(section), start(section + 1) - start(section))?);
            }
        }
        Sections::Cuts(cuts) => {
            let mut start = None;
            for section in 0..=cuts.len() {
                let stop = cuts.get(section).copied();
                let (first, count) = Slice { start, stop, step: 1 }.resolve(length);
                views.push(ary.slice(axis, first, count)?);
                start = stop;
            }
        }
    }
    Ok(views)
}

/// `sliding_window_view(x, window_shape, axis=null, *, writeable=false)`
///
/// A view of every window of a shape, whose own axes come last. Windows that overlap are
/// read-only even with `writeable`, since writes to them would have no order on a GPU.
pub fn sliding_window_view(
    x: &Array,
    Shape(window): Shape,
    Axes(axes): Axes,
    writeable: bool,
) -> Result<Array> {
    let axes = axes.unwrap_or_else(|| (0..x.rank() as i64).collect());
    let (own, given) = (Tuple(x.shape()), Tuple(&window));
    ensure!(window.len() == axes.len(), Value, "window {given} needs {} lengths", axes.len());
    let mut view = x.clone();
    for (&axis, &length) in axes.iter().zip(&window) {
        let axis = x.axis(axis)?;
        let spare = view.dim(axis) - length;
        let fits = !length.is_negative() && !spare.is_negative();
        ensure!(fits, Value, "window {given} does not fit shape {own}");
        view = view.windows(axis, length)?;
    }
    Ok(if writeable && view.size() == x.size() { view } else { view.read_only() })
}

/// `hsplit(ary, indices_or_sections)`
///
/// `split` along axis 1, or along a vector.
pub fn hsplit(ary: &Array, sections: Sections) -> Result<Vec<Array>> {
    split(at_least(ary, 1)?, sections, (ary.rank() > 1).into())
}

/// `vsplit(ary, indices_or_sections)`
///
/// `split` along axis 0 of two or more.
pub fn vsplit(ary: &Array, sections: Sections) -> Result<Vec<Array>> {
    split(at_least(ary, 2)?, sections, 0)
}

/// `dsplit(ary, indices_or_sections)`
///
/// `split` along axis 2.
pub fn dsplit(ary: &Array, sections: Sections) -> Result<Vec<Array>> {
    split(at_least(ary, 3)?, sections, 2)
}
