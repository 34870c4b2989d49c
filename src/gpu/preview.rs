//! The WGSL of a fused kernel, without a device.

use super::reduce::Pass;
use super::shader::Bind;
use super::{Plan, lambda, map};
use crate::dtype::DType;
use crate::kernel::{Lambda, Reduction};
use crate::layout::Layout;
use crate::scalar::{Op, wgsl};

/// The module for a general lambda over `rank` axes, with or without a reduction along some.
pub fn preview(
    lambda: &Lambda,
    inputs: &[DType],
    rank: usize,
    reduction: Option<(Op, &[usize])>,
) -> Option<String> {
    if !lambda::is_printable(lambda, rank) {
        return None;
    }
    // Lengths are parameters, so any will do.
    let (flat, whole) = (Layout::contiguous(vec![1]), Layout::contiguous(vec![1; rank]));
    // With no bindings to spare, the lambda stays in one stage.
    let plan = &Plan::default();
    let buffer = plan.allocate(0, 0);
    let inputs: Vec<_> = inputs.iter().map(|&dtype| buffer.view(&flat, dtype)).collect();
    let output = buffer.view(&whole, lambda.dtype(lambda.result()));
    let source = match reduction {
        Some((op, axes)) => {
            let (lambda, shape, axes) = (lambda.clone(), whole.shape.clone(), axes.to_vec());
            Pass::new(plan, &Reduction { lambda, op, shape, axes, initial: None }, &inputs)
                .source(plan, output.storage())
        }
        None => {
            let (mut shader, count, body) = map::shader(plan, lambda, &inputs, &output);
            shader.source(count, body)
        }
    };
    Some(wgsl::link(&source))
}
