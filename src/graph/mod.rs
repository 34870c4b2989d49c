//! Arrays, stored or lazy; the rules that a primitive has; and programs, which fuse a graph of
//! primitives into kernels. Nothing here knows any one primitive.

mod array;
pub mod assumptions;
pub mod capture;
mod entries;
mod index;
mod lazy;
mod linearity;
mod lower;
mod node;
mod numbering;
mod planning;
mod primitive;
mod print;
mod program;
mod range_check;
mod reading;
pub mod rewrite;
mod schedule;
mod sizes;
mod subgraph;
mod support;
#[cfg(test)]
mod tests;
pub mod trace;

pub use array::{Array, Backing, apply, apply_one, apply_view, is_tracing, stored};
pub use entries::Entry;
pub use index::Index;
pub use lazy::{Lazy, Path, Reliance};
pub use linearity::Dependence;
pub use lower::Site;
pub use node::{Availability, Capture, Captured, Node, Source, Traced, ancestors};
pub use numbering::Numbering;
pub use planning::{Nested, Planned, Planner, Prepared, run_in_memory};
pub use primitive::{
    Batch, Cost, Cotangents, Eager, Fusable, Lowering, Primitive, Pullback, Pushforward,
    Rearrangement, Spec, Tangents,
};
pub use program::{Program, Run, reduction};
pub use range_check::{Limit, RangeCheck};
pub use schedule::MAX_BUFFERS;
pub use subgraph::Subgraph;
pub use support::{Linear, Support, Supported};
