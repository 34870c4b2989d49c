//! What can be done to arrays. The shape and dtype of each result are given beside the primitive.

use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{IndexMode, PadMode, Routine};
use crate::layout::{Dim, Sizes};
use crate::runtime::{RangeError, Requirement};
use crate::scalar::{Interval, Op, Signature};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    pub shape: Vec<Dim>,
    pub dtype: DType,
}

/// A new arrangement of the same elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Movement {
    Slice {
        axis: usize,
        start: Dim,
        step: i64,
    },
    Permute(Vec<usize>),
    Broadcast,
    /// Copies where strides cannot express it.
    Reshape,
    /// Joins the last two axes, which have one length.
    Diagonal,
    /// Shortens `axis`, and adds a last axis that continues along it.
    Window {
        axis: usize,
    },
    /// One part of each complex number.
    Part {
        imaginary: bool,
    },
}

/// One end of a range of integers, which it is part of.
#[derive(Clone, Copy, Hash)]
pub enum Bound {
    Integer(i128),
    /// Symbolic.
    Size(Dim),
}

impl From<i128> for Bound {
    fn from(integer: i128) -> Self {
        Self::Integer(integer)
    }
}

impl From<Dim> for Bound {
    fn from(size: Dim) -> Self {
        size.known().map_or(Self::Size(size), |length| Self::Integer(length.into()))
    }
}

/// The range that some integers must lie in.
pub struct RangeCheck {
    pub bounds: [Bound; 2],
    pub error: RangeError,
}

impl RangeCheck {
    pub fn requirement(&self, sizes: &Sizes) -> Result<Requirement> {
        let value = |bound| match bound {
            Bound::Integer(integer) => Ok(integer),
            Bound::Size(size) => size.value(sizes).map(i128::from),
        };
        let range = Interval::new(value(self.bounds[0])?, value(self.bounds[1])?);
        Ok(Requirement { range, error: Rc::clone(&self.error) })
    }
}

/// Two checks that differ only in their errors are a common subexpression.
impl Hash for RangeCheck {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bounds.hash(state);
    }
}

/// What the transforms make of a node that passes its first input on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    /// A gradient is wanted with respect to it.
    Watch,
    StopGradient,
    /// A gradient passes only where the second input is true.
    Gate,
    /// The other inputs are checks that must pass, or have assumptions that must hold.
    After,
}

#[derive(Clone, Hash)]
pub enum Primitive {
    Move(Movement),
    /// A copy, broadcast and cast.
    Convert,
    /// The inputs are broadcast and cast.
    Elementwise(Signature),
    /// 0, 1, 2 and so on.
    Iota,
    /// The axes ascend.
    Reduce {
        op: Op,
        axes: Vec<usize>,
    },
    Gather(IndexMode),
    Pad {
        mode: PadMode,
        before: Vec<Dim>,
    },
    Concatenate {
        axis: usize,
    },
    /// The same integers, or an error if one is out of range.
    Require(Rc<RangeCheck>),
    Routine(Routine),
    /// A copy of the first input after `Update::Scatter` with the others.
    Scatter {
        mode: IndexMode,
        combine: Option<Signature>,
    },
    /// A symbolic length, as a 0-d array.
    Size(Dim),
    Identity(Mark),
}

impl Primitive {
    /// Whether it depends on a size in a way that the shape of its result may not show.
    pub fn is_symbolic(&self) -> bool {
        match self {
            Self::Size(size) | Self::Move(Movement::Slice { start: size, .. }) => {
                size.is_symbolic()
            }
            Self::Require(check) => {
                check.bounds.iter().any(|bound| matches!(bound, Bound::Size(_)))
            }
            _ => false,
        }
    }
}

/// A write in place.
#[derive(Clone, Copy)]
pub enum Update {
    /// The input is broadcast and cast.
    Assign,
    Elementwise(Signature),
    Scatter {
        mode: IndexMode,
        combine: Option<Signature>,
    },
}
