//! Operations on single elements: for each, its type rule, its CPU loop and its WGSL.

mod facts;
mod loops;
mod math;
mod signature;
mod table;
pub mod wgsl;

pub use loops::Loop;
pub use signature::Signature;
pub use table::Op;
