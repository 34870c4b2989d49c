//! The `Map` kernel, which also runs gathers, padding and copies.

use super::shader::{Binding, Shader};
use super::{Gpu, Operand, lambda};
use crate::include_wgsl;
use crate::kernel::Lambda;

pub fn map(gpu: &Gpu, lambda: &Lambda, inputs: &[Operand], output: &Operand) {
    let inputs: Vec<_> = inputs.iter().map(Operand::binding).collect();
    let (mut shader, count, body) = shader(lambda, &inputs, &output.binding());
    shader.run(gpu, count, body);
}

/// The declarations, the number of invocations and the body.
pub fn shader<'a>(
    lambda: &Lambda,
    inputs: &[Binding<'a>],
    output: &Binding<'a>,
) -> (Shader<'a>, usize, &'static str) {
    let (layout, mut shader) = (output.layout, Shader::default());
    lambda::declare(&mut shader, lambda, inputs, &lambda.space(inputs, layout));
    let lanes = 4 / output.dtype.width();
    if lanes <= 1 || !layout.is_contiguous() {
        shader.write("output", output.storage());
        return (shader, layout.size(), "fn invoke(i: u32) { set_output(address(i), value(i)); }");
    }
    let (first, end) = (layout.offset, layout.offset + layout.size());
    shader
        .write_words("output", output.storage())
        .declare(format_args!("const LANES = {lanes}u;"))
        .parameter("first", first)
        .parameter("size", layout.size());
    (shader, end.div_ceil(lanes) - first / lanes, include_wgsl!("shaders/map_words.wgsl"))
}

/// Copies `input`, broadcast and cast.
pub fn copy(gpu: &Gpu, input: &Operand, output: &Operand) {
    if output.layout.size() > 0 {
        map(gpu, &Lambda::conversion(input.dtype, output.dtype), &[*input], output);
    }
}

pub fn concatenate(gpu: &Gpu, axis: usize, inputs: &[Operand], output: &Operand) {
    let mut start = 0;
    for input in inputs {
        let length = input.layout.shape[axis];
        let part = output.layout.sliced(axis, start, 1, length);
        copy(gpu, input, &Operand { layout: &part, ..*output });
        start += length;
    }
}
