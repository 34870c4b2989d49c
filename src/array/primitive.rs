//! What can be done to arrays. The shape and dtype of each result are given beside the primitive.

use crate::dtype::DType;
use crate::error::Error;
use crate::kernel::{IndexMode, PadMode, Routine};
use crate::layout::Dim;
use crate::scalar::{Op, Signature};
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

#[derive(Clone)]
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
        complain: Complaint,
    },
    Routine(Routine),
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
