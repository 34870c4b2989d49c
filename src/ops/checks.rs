//! Checks of arguments that several families make.

use super::reduction::any;
use crate::array::{Array, Chained};
use crate::dtype::DType;
use crate::ensure;
use crate::error::{Error, ErrorKind, Result};
use crate::layout::{Dim, Tuple};
use crate::value::Axes;

pub fn check_shape(shape: &[Dim]) -> Result<()> {
    let is_valid = !shape.iter().any(|length| length.is_negative());
    ensure!(is_valid, Value, "no array can have shape {}", Tuple(shape));
    Ok(())
}

pub fn check_vector(a: &Array, name: &str) -> Result<()> {
    ensure!(a.rank() == 1, Value, "{name} must be a vector, not of shape {}", Tuple(a.shape()));
    Ok(())
}

pub fn check_real(a: &Array, name: &str) -> Result<()> {
    ensure!(!a.dtype().is_complex(), Type, "{name} must be real, not {}", a.dtype());
    Ok(())
}

/// The array, provided that it has so many axes.
pub fn at_least(a: &Array, rank: usize) -> Result<&Array> {
    ensure!(a.rank() >= rank, Value, "shape {} has fewer than {rank} axes", Tuple(a.shape()));
    Ok(a)
}

/// As `Array::axis`, where NumPy indexes the shape and so raises `IndexError`.
pub fn shape_index(a: &Array, axis: i64) -> Result<usize> {
    a.axis(axis).map_err(|error| error.with_kind(ErrorKind::Index))
}

/// A copy of `a`, or `error` if `faults` has a true element.
pub fn unless_any(a: &Array, faults: &Array, error: Error) -> Result<Array> {
    let found = any(faults, Axes(None)).cast(DType::Int32)?;
    a.provided(&found.require(0, 0, move |_, _| error.clone())?)
}
