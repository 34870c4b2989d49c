//! The length of an axis, while a shape is being worked out.

use crate::error::Result;
use std::fmt;
use std::ops::{Add, Mul, Sub};

/// Arithmetic saturates, so a shape computed from hostile input stays too large, and is refused
/// when an array of that shape is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim(i64);

impl Dim {
    /// The length as a number. Code that only adds, multiplies and compares lengths for
    /// equality does not call this, and so does not depend on their being known.
    pub fn known(self) -> Result<i64> {
        Ok(self.0)
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        Self(self.0.min(other.into().0))
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        Self(self.0.max(other.into().0))
    }

    /// Rounds down. The divisor is positive.
    pub fn div_floor(self, divisor: i64) -> Self {
        Self(self.0.div_euclid(divisor))
    }

    /// The quotient, if there is exactly one and it is whole.
    pub fn div_exact(self, divisor: Self) -> Option<Self> {
        (self.0.checked_rem(divisor.0)? == 0).then(|| Self(self.0 / divisor.0))
    }

    pub fn product(dims: &[Self]) -> Self {
        dims.iter().fold(Self(1), |product, &dim| product * dim)
    }
}

impl From<i64> for Dim {
    fn from(length: i64) -> Self {
        Self(length)
    }
}

impl From<i32> for Dim {
    fn from(length: i32) -> Self {
        Self(length.into())
    }
}

impl From<usize> for Dim {
    fn from(length: usize) -> Self {
        Self(length as i64)
    }
}

impl PartialEq<i64> for Dim {
    fn eq(&self, other: &i64) -> bool {
        self.0 == *other
    }
}

impl<T: Into<Dim>> Add<T> for Dim {
    type Output = Self;
    fn add(self, other: T) -> Self {
        Self(self.0.saturating_add(other.into().0))
    }
}

impl<T: Into<Dim>> Sub<T> for Dim {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        Self(self.0.saturating_sub(other.into().0))
    }
}

impl<T: Into<Dim>> Mul<T> for Dim {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        Self(self.0.saturating_mul(other.into().0))
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An array of lengths, from numbers and `Dim`s: `dims![rows, 1, 2]`.
#[macro_export]
macro_rules! dims {
    ($($length:expr),* $(,)?) => { [$($crate::layout::Dim::from($length)),*] };
}
