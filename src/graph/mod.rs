//! The primitives, run at once or recorded as a graph; and programs, which fuse a graph into
//! kernels.

pub mod assumptions;
pub mod eager;
mod index;
mod lower;
mod node;
mod primitive;
mod print;
mod program;
mod schedule;
mod sizes;
pub mod trace;

pub use node::{Availability, Capture, Node, Source, Traced, ancestors};
pub use primitive::{Bound, Mark, Movement, Primitive, RangeCheck, Spec, Update};
pub use program::Program;
