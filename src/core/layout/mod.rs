//! Shapes, signed strides and the limits on both.

mod dim;
mod shape;
mod space;
mod strides;
mod symbols;

pub use dim::Dim;
pub use shape::{
    MAX_ELEMENTS, MAX_RANK, Tuple, broadcast_shapes, broadcasts_to, check_rank, checked_lengths,
    normalize_axes, normalize_axis, other_axes,
};
pub use space::{Space, Walk};
pub use strides::{Layout, contiguous_strides};
pub use symbols::Sizes;
