//! Operations on single elements: for each, its type rule, its CPU code and its WGSL.

mod facts;
mod interval;
mod loops;
mod math;
mod signature;
pub mod simd;
mod table;
pub mod wgsl;

pub use interval::Interval;
pub use loops::Loop;
pub use signature::Signature;
pub use table::Op;
