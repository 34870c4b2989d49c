//! The `Map` kernel, which also runs gathers, padding and copies.

use super::shader::{Bind, Binding, Shader};
use super::{BufferView, Gpu, lambda};
use crate::include_wgsl;
use crate::kernel::Lambda;

pub fn map(gpu: &Gpu, lambda: &Lambda, inputs: &[BufferView], output: &BufferView) {
    let inputs: Vec<_> = inputs.iter().map(BufferView::binding).collect();
    if transpose(gpu, lambda, &inputs, output).is_some() {
        return;
    }
    let (mut shader, count, body) = shader(lambda, &inputs, &output.binding());
    shader.run(gpu, count, body);
}

/// Runs a lambda in tiles, if its one input is dense down the columns of a large output.
fn transpose(gpu: &Gpu, lambda: &Lambda, inputs: &[Binding], output: &BufferView) -> Option<()> {
    // A tile must fit the 16 kB that every device offers, and narrow elements share their words.
    let side = if output.dtype.width() > 8 { 16 } else { 32 };
    if lambda.is_general || inputs.len() != 1 || output.dtype.width() < 4 {
        return None;
    }
    let space = lambda.space(inputs, output.layout);
    let (&[.., rows, columns], &[.., 1, (2..)]) = (&space.shape[..], &space.walks[0].strides[..])
    else {
        return None;
    };
    (rows.min(columns) >= side).then(|| {
        let squares =
            space.size() / (rows * columns) * rows.div_ceil(side) * columns.div_ceil(side);
        let mut shader = Shader::default();
        lambda::declare(&mut shader, lambda, inputs, &space);
        shader
            .write("output", output.storage())
            .declare(format_args!("const SIDE = {side}u;"))
            .parameter("rows", rows)
            .parameter("columns", columns)
            .run_workgroups(gpu, squares, include_wgsl!("shaders/transpose.wgsl"));
    })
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
pub fn copy(gpu: &Gpu, input: &BufferView, output: &BufferView) {
    if output.layout.size() > 0 {
        map(gpu, &Lambda::conversion(input.dtype, output.dtype), &[*input], output);
    }
}

pub fn concatenate(gpu: &Gpu, axis: usize, inputs: &[BufferView], output: &BufferView) {
    let mut start = 0;
    for input in inputs {
        let length = input.layout.shape[axis];
        let part = output.layout.sliced(axis, start, 1, length);
        copy(gpu, input, &BufferView { layout: &part, ..*output });
        start += length;
    }
}
