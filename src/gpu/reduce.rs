//! The `Reduce` kernel: each pass shrinks the reduced length by a constant factor.

use super::shader::Shader;
use super::{Gpu, Operand, lambda};
use crate::dtype::Element;
use crate::kernel::{Lambda, Reduction};
use crate::layout::Layout;
use std::rc::Rc;

/// The values that one invocation combines.
const FAN_IN: usize = 32;

pub fn reduce(gpu: &Rc<Gpu>, reduction: &Reduction, inputs: &[Operand], output: &Operand) {
    let (space, reduced) = reduction.space(inputs);
    let (dtype, results) = (output.dtype, output.layout.size());
    let length = space.size() / results;
    let parts = length.div_ceil(FAN_IN);
    // Neighbouring invocations read neighbouring elements, whichever axis is the dense one.
    let along_rows = space.walks.iter().any(|walk| walk.strides[reduced - 1].abs() == 1);
    let (shape, axis) = if along_rows { ([results, parts], 1) } else { ([parts, results], 0) };
    let layout = Layout::contiguous(shape.to_vec());
    let partial = (parts > 1).then(|| gpu.allocate(layout.size() * dtype.width()));
    let partial = partial.as_ref().map(|buffer| buffer.view(&layout, dtype));
    let mut shader = Shader::default();
    lambda::declare(&mut shader, &reduction.lambda, inputs, &space);
    shader
        .write("output", partial.as_ref().unwrap_or(output).port())
        .binary("combine", reduction.combine())
        .constant("initial", reduction.initial.unwrap_or(Element::zero(dtype)))
        .parameter("has_initial", (parts == 1 && reduction.initial.is_some()).into())
        .parameter("along_rows", along_rows.into())
        .parameter("results", results)
        .parameter("parts", parts)
        .parameter("length", length)
        .run(gpu, layout.size(), include_str!("shaders/reduce.wgsl"));
    if let Some(partial) = partial {
        let (lambda, shape) = (Lambda::conversion(dtype, dtype), shape.to_vec());
        let rest = Reduction { lambda, shape, axes: vec![axis], ..*reduction };
        reduce(gpu, &rest, &[partial], output);
    }
}
