//! The primitives. Each has all its rules in one place, beside the methods that apply it.

mod calls;
mod concatenate;
mod cond;
mod convert;
mod correlation;
mod custom;
mod derivatives;
mod determinant;
mod elementwise;
mod factor;
mod factor_tangents;
mod fft;
mod gather;
mod host;
mod loops;
mod lu;
mod marks;
mod mask;
mod movement;
mod nested_support;
mod pad;
mod product;
mod reduce;
mod require;
mod running_product;
mod scan;
mod scatter;
mod sequences;
mod sort;
mod squares;
#[cfg(test)]
mod tests;
mod ties;
mod triangular_solve;

pub use concatenate::concatenate;
pub use cond::{Cond, cond};
pub use custom::CustomRule;
pub use derivatives::nonzero;
pub use elementwise::Elementwise;
pub use factor::{Decomposition, QrFactors};
pub use factor_tangents::resolution;
pub use host::run_on_host;
pub use loops::{OpenLoop, Trips};
pub use marks::{After, with_vjp};
pub use movement::Movement;
pub use require::check_where;
pub use scatter::Scatter;
pub(super) use squares::smoothed;
pub(super) use ties::{kinked_at_ties, kinked_extremes};
pub(super) use triangular_solve::coefficients_cotangent;

use crate::error::Result;
use crate::graph::{Array, Spec, Subgraph};
use crate::layout::Dim;

/// The specs of a primitive with one output.
fn one(shape: Vec<Dim>, dtype: crate::dtype::DType) -> Result<Vec<Spec>> {
    Ok(vec![Spec { shape, dtype }])
}

/// Some arrays and then others, as the inputs of a primitive.
#[inline(never)]
fn operands<'a>(first: &[&'a Array], others: &'a [Array]) -> Vec<&'a Array> {
    first.iter().copied().chain(others).collect()
}

/// Records a function of arrays that have the specs of these.
#[inline(never)]
fn trace_like(like: &[Array], body: &dyn Fn(Vec<Array>) -> Result<Vec<Array>>) -> Result<Subgraph> {
    Subgraph::trace(&Vec::from_iter(like.iter().map(Array::spec)), &mut |own| body(own))
}
