//! Lazy inputs and symbolic sizes.

use crate::array::{Array, Spec};
use crate::dtype::DType;
use crate::ensure;
use crate::error::Result;
use crate::graph::{Source, assumptions};
use crate::layout::{Dim, Tuple};
use crate::value::{Shape, Value};

/// A length that stays a `Size` in JavaScript even where it is a plain number.
pub struct Size(Dim);

impl From<Size> for Value {
    fn from(size: Size) -> Self {
        Self::Size(size.0)
    }
}

/// `size_param(name)`
///
/// A symbolic size, for use in shapes. Sizes with the same name are the same size.
pub fn size_param(name: &str) -> Result<Size> {
    ensure!(!name.is_empty(), Value, "the name is empty");
    let size = Dim::named(name);
    assumptions::declare(size);
    Ok(Size(size))
}

/// `placeholder(name, shape, dtype="float64")`
///
/// A lazy array that stands for an input of a program. Its shape may hold symbolic sizes.
pub fn placeholder(name: String, Shape(shape): Shape, dtype: DType) -> Result<Array> {
    let is_valid = !shape.iter().any(|dim| dim.is_negative());
    ensure!(is_valid, Value, "negative dimensions are not allowed: {}", Tuple(&shape));
    Array::leaf(Source::Input(Some(name)), Spec { shape, dtype })
}

/// `stop_gradient(x)`
///
/// The same values, which `grad` takes for constants.
pub fn stop_gradient(x: &Array) -> Result<Array> {
    x.stop_gradient()
}

/// `Size.add(size, other)`
///
/// The sum with a whole number or another size.
pub fn add(size: Dim, other: Dim) -> Result<Size> {
    Ok(Size(size + other))
}

/// `Size.subtract(size, other)`
///
/// The difference.
pub fn subtract(size: Dim, other: Dim) -> Result<Size> {
    Ok(Size(size - other))
}

/// `Size.multiply(size, other)`
///
/// The product.
pub fn multiply(size: Dim, other: Dim) -> Result<Size> {
    Ok(Size(size * other))
}

/// `Size.floor_divide(size, divisor)`
///
/// The quotient by a positive whole number, rounded down.
pub fn floor_divide(size: Dim, divisor: i64) -> Result<Size> {
    ensure!(divisor > 0, Value, "the divisor {divisor} is not positive");
    Ok(Size(size.div_floor(divisor)))
}

/// `Size.toString(size)`
///
/// The expression, such as `n + 4`.
pub fn to_string(size: Dim) -> Result<String> {
    Ok(size.to_string())
}

/// `steps.bare_number(x)`
///
/// A traced 0-d array as one that promotes as Python's int or float does.
pub fn bare_number(x: &Array) -> Result<Array> {
    ensure!(x.rank() == 0, Value, "shape {} is not a scalar's", Tuple(x.shape()));
    x.cast(if x.dtype().is_inexact() { x.dtype().promote(DType::Float64) } else { DType::Int64 })?
        .weakened()
}
