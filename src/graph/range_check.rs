//! The range that some integers must lie in, whose ends may be symbolic.

use crate::error::Result;
use crate::layout::{Dim, Sizes};
use crate::runtime::{RangeError, Requirement};
use crate::scalar::Interval;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// One end of a range of integers, which it is part of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Limit {
    Integer(i128),
    /// Symbolic.
    Size(Dim),
}

impl From<i128> for Limit {
    fn from(integer: i128) -> Self {
        Self::Integer(integer)
    }
}

impl From<Dim> for Limit {
    fn from(size: Dim) -> Self {
        size.known().map_or(Self::Size(size), |length| Self::Integer(length.into()))
    }
}

#[derive(Clone)]
pub struct RangeCheck {
    pub bounds: [Limit; 2],
    pub error: RangeError,
}

impl RangeCheck {
    pub fn requirement(&self, sizes: &Sizes) -> Result<Requirement> {
        let value = |bound| match bound {
            Limit::Integer(integer) => Ok(integer),
            Limit::Size(size) => size.value(sizes).map(i128::from),
        };
        let range = Interval::new(value(self.bounds[0])?, value(self.bounds[1])?);
        Ok(Requirement { range, error: Rc::clone(&self.error) })
    }
}

/// Two checks that differ only in their errors are a common subexpression.
impl PartialEq for RangeCheck {
    fn eq(&self, other: &Self) -> bool {
        self.bounds == other.bounds
    }
}

impl Eq for RangeCheck {}

impl Hash for RangeCheck {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bounds.hash(state);
    }
}
