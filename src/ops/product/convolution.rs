//! Convolution and correlation of vectors.

use super::{bilinear, check_vectors};
use crate::array::{Array, Chained, Operand};
use crate::ensure;
use crate::error::Result;
use crate::layout::Tuple;
use crate::value::{FromValue, Value, unknown_choice};

#[derive(Clone, Copy)]
pub enum ConvolveMode {
    Valid,
    Same,
    Full,
}

impl FromValue for ConvolveMode {
    /// NumPy also takes a mode's place in this list.
    fn from_value(value: Value) -> Result<Self> {
        const NAMES: [&str; 3] = ["valid", "same", "full"];
        let place = match value {
            Value::Text(text) => {
                let place = NAMES.iter().position(|name| *name == text);
                place.ok_or_else(|| unknown_choice(&text, &NAMES))? as i64
            }
            other => i64::from_value(other)?,
        };
        ensure!((0..3).contains(&place), Value, "{place} is not 0, 1 or 2");
        Ok([Self::Valid, Self::Same, Self::Full][place as usize])
    }
}

/// `convolve(a, v, mode="full")`
///
/// The convolution of two vectors: wherever they overlap, as long as the longer, or only where they
/// overlap completely.
pub fn convolve(a: Operand, v: Operand, mode: ConvolveMode) -> Result<Array> {
    bilinear(a, v, &|a, v| convolution(a, v, mode))
}

pub fn convolution(a: &Array, v: &Array, mode: ConvolveMode) -> Result<Array> {
    for array in [a, v] {
        let is_vector = array.rank() <= 1 && !array.is_empty();
        ensure!(is_vector, Value, "shape {} is not a vector with elements", Tuple(array.shape()));
    }
    let (signal, taps) = if (a.size() - v.size()).is_negative() { (v, a) } else { (a, v) };
    let length = match mode {
        ConvolveMode::Full => signal.size() + taps.size() - 1,
        ConvolveMode::Same => signal.size(),
        ConvolveMode::Valid => signal.size() - taps.size() + 1,
    };
    signal.ravel()?.convolve(&taps.ravel()?, length)
}

/// `correlate(a, v, mode="valid")`
///
/// The sums of `a[n + k] * conj(v[n])` for each lag `k`, with the modes of `convolve`.
pub fn correlate(a: &Array, v: &Array, mode: ConvolveMode) -> Result<Array> {
    check_vectors(a, v)?;
    let v = v.conjugate()?;
    if (a.size() - v.size()).is_negative() {
        // NumPy then takes the middle from the other end.
        return convolution(&a.reversed(0)?, &v, mode).reversed(0).copy();
    }
    convolution(a, &v.reversed(0)?, mode)
}
