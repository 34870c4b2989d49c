//! Transforms of traced functions: programs, gradients, conditionals and index lambdas.
//!
//! The caller runs the user's function between `trace::enter` and `trace::leave`, and hands the
//! lazy results to these.

mod branches;
mod compiled;
mod index_lambda;
mod jit;
mod tape;

pub use branches::cond;
pub use compiled::{Compiled, settle};
pub use index_lambda::{coordinates, index_lambda};
pub use jit::{Argument, JitOutcome, Jitted};
pub use tape::Tape;
