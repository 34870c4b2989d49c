//! Pulling cotangents back through a function of arrays. For a linear function that is its
//! transpose, by which a vjp gives a jvp, and a jvp gives a vjp.

use super::backward::wide_backward;
use super::precision::wide;
use crate::error::Result;
use crate::graph::rewrite::traced;
use crate::graph::{Array, Cotangents, Traced};

/// The arguments, with a new node for each that is `chosen`; and those nodes.
pub(super) fn sources(
    mut arguments: Vec<Array>,
    chosen: &[bool],
) -> Result<(Vec<Array>, Vec<Traced>)> {
    let mut nodes = Vec::new();
    for (argument, &is_chosen) in arguments.iter_mut().zip(chosen) {
        if is_chosen {
            *argument = argument.after(&[])?;
            nodes.push(argument.traced()?);
        }
    }
    Ok((arguments, nodes))
}

/// Records `function` of some arrays, and gives the cotangents of those that are `wanted`.
pub fn pull_back(
    arguments: Vec<Array>,
    wanted: &[bool],
    function: &dyn Fn(Vec<Array>) -> Result<Vec<Array>>,
    cotangents: &[Option<Array>],
) -> Result<Cotangents> {
    let (arguments, inputs) = sources(arguments, wanted)?;
    let (mut outputs, mut given) = (Vec::new(), Vec::new());
    for (output, cotangent) in function(arguments)?.into_iter().zip(cotangents) {
        if let Some(cotangent) = cotangent {
            outputs.push(output);
            given.push(cotangent.clone());
        }
    }
    Ok(spread(wide_backward(&inputs, &traced(&outputs)?, &given)?, wanted))
}

/// The arrays, in turn, at the places that are `taken`.
pub fn spread(arrays: Vec<Array>, taken: &[bool]) -> Vec<Option<Array>> {
    let mut arrays = arrays.into_iter();
    taken.iter().map(|&is_taken| if is_taken { arrays.next() } else { None }).collect()
}

/// The arrays among some entries, and which entries hold one. It undoes [`spread`].
pub fn packed(entries: &[Option<Array>]) -> (Vec<Array>, Vec<bool>) {
    (entries.iter().flatten().cloned().collect(), entries.iter().map(Option::is_some).collect())
}

/// The transpose of `linear` applied to `given`, which has an entry for each of its outputs. Its
/// arguments are like the derivatives of `like`, and those that are `wanted` get a result.
///
/// The transpose is the same at every point, so a program never computes that. It is NaN, so that a
/// function which does depend on it gives no plausible number.
pub fn transpose(
    like: &[Array],
    wanted: &[bool],
    linear: &dyn Fn(Vec<Array>) -> Result<Vec<Array>>,
    given: &[Option<Array>],
) -> Result<Cotangents> {
    let mut point = Vec::new();
    for (array, &is_wanted) in like.iter().zip(wanted) {
        let value = if is_wanted { f64::NAN } else { 0.0 };
        point.push(Array::full(array.shape(), value.into(), wide(array.dtype()))?);
    }
    pull_back(point, wanted, linear, given)
}
