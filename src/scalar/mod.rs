//! Operations on single elements: for each, its type rule, its CPU loop and its WGSL.

mod table;

pub use table::{Op, Signature};
