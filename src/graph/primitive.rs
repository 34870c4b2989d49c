//! What can be done to arrays. The shape and dtype of each result are given beside the primitive.

use crate::dtype::DType;
use crate::error::Error;
use crate::kernel::{IndexMode, PadMode, Routine};
use crate::layout::Dim;
use crate::scalar::{Op, Signature};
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

/// Makes the error for a value, given also the greatest value that is allowed.
pub type Complaint = Rc<dyn Fn(i128, i64) -> Error>;

/// Two checks that differ only in their wording are the same check.
#[derive(Clone)]
pub struct Wording(pub Complaint);

impl Hash for Wording {
    fn hash<H: Hasher>(&self, _: &mut H) {}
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
    /// The same integers, or an error if one lies outside the bounds, which are inclusive.
    Require {
        bounds: [Dim; 2],
        complain: Wording,
    },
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
            Self::Require { bounds, .. } => bounds.iter().any(|bound| bound.is_symbolic()),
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
