//! The primitives in which every function is written, and the methods of arrays.
//!
//! These methods trust their callers with axes and ranges; `ops` checks what users pass.

pub mod backward;
pub mod batching;
mod chaining;
mod elementwise;
mod elimination;
pub mod flow;
pub mod forward;
mod host;
mod making;
mod movement;
mod numbers;
pub mod precision;
pub mod primitives;
pub mod support;
pub mod transposition;
mod weak;
mod writing;

pub use crate::graph::{Array, Spec};
pub use chaining::{Chained, IntoOperand};
pub use elementwise::{Operand, map, map_into, resolve, select};
pub use host::{Shortcut, beside, on_host};
pub use numbers::{check_fits, has_wrapped, operand_types, overflow, to_arrays, to_pair};
pub use primitives::{concatenate, run_on_host, with_vjp};
