//! Transforms of traced functions: programs, derivatives, batches, conditionals and index lambdas.
//!
//! The caller runs the user's function between `trace::enter` and `trace::leave`, and hands the
//! lazy results to these.

mod branches;
mod compiled;
mod custom;
mod index_lambda;
mod jacobian;
mod jit;
mod loops;
mod pullback;
mod tape;
#[cfg(test)]
mod tests;
mod vmap;

pub use branches::cond;
pub use compiled::{Compiled, settle};
pub use custom::{CustomCall, checkpoint, seeds};
pub use index_lambda::{coordinates, index_lambda};
pub use jit::{Argument, JitOutcome, Jitted};
pub use loops::{Finished, LoopKind, LoopTrace, as_carry};
pub use pullback::Pullback;
pub use tape::Tape;
pub use vmap::Mapping;
