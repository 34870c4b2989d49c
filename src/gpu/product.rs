//! Matrix products and correlations. Long sums are cut into chunks, some of which run side by side
//! and the others in later dispatches.

use super::reduce::reduce;
use super::shader::{Bind, Shader};
use super::{Plan, SlotView, lambda};
use crate::dtype::DType;
use crate::include_wgsl;
use crate::kernel::{Lambda, Nest, Products, Reduction, Spacing, Windows};
use crate::layout::{Layout, Space, Walk};
use crate::scalar::{Op, Signature};

/// The terms in a chunk.
const CHUNK: usize = 512;
/// Chunks run side by side until there are this many sums to keep the device busy.
const BUSY: usize = 1 << 20;

/// Chooses its shaders as if the rows, the depth and the columns were at least `most`.
pub fn matmul(plan: &Plan, inputs: &[SlotView], output: &SlotView, most: [usize; 3]) {
    let Products { batch, rows, depth, columns, left, right } =
        Products::new(inputs[0].layout, inputs[1].layout);
    let (terms, starts) =
        (Nest::new(depth, right[0] as usize), Nest::new(columns, right[1] as usize));
    let (count, signal) = (batch.size(), 0);
    let windows = Windows { count, rows, depth, columns, signal, terms, starts, overhang: 0 };
    multiply(plan, inputs, output, &batch, left.map(|step| step as usize), &windows, most);
}

pub fn correlate(plan: &Plan, spacings: &[Spacing], inputs: &[SlotView], output: &SlotView) {
    let windows = Windows::new(spacings, [inputs[0].layout, inputs[1].layout, output.layout]);
    let walk = |input: usize, size: usize| Walk {
        offset: inputs[input].layout.offset as isize,
        strides: vec![size as isize],
    };
    let walks = vec![walk(0, windows.rows * windows.depth), walk(1, windows.signal)];
    let batch = Space { shape: vec![windows.count], walks };
    multiply(plan, inputs, output, &batch, [windows.depth, 1], &windows, [0; 3]);
}

/// `left` has the steps between the rows and between the terms of the left matrices.
fn multiply(
    plan: &Plan,
    inputs: &[SlotView],
    output: &SlotView,
    batch: &Space,
    left: [usize; 2],
    right: &Windows,
    most: [usize; 3],
) {
    let &Windows { rows, depth, columns, overhang, .. } = right;
    // Arithmetic on 64 bits costs far more than the reads that tiles would save.
    let is_tiled =
        output.dtype.real().width() == 4 && rows.max(most[0]) >= 8 && columns.max(most[2]) >= 16;
    sum_in_chunks(plan, inputs, output, depth, most[1] > CHUNK, &|shader, sums| {
        let coordinates = lambda::coordinates(shader, &batch.shape);
        let a = lambda::address(shader, "a", &batch.walks[0]);
        let b = lambda::address(shader, "b", &batch.walks[1]);
        shader
            .declare(format_args!(
                "fn matrices(i: u32) -> vec2u {{\n{coordinates}return vec2({a}, {b}); }}"
            ))
            .parameter("rows", rows)
            .parameter("columns", columns)
            .parameter("a_row", left[0])
            .parameter("a_term", left[1])
            .parameter("overhang", overhang)
            .parameter(
                "reach",
                overhang + if overhang > 0 { right.signal } else { depth + columns },
            );
        declare_offset(shader, "b_term", &right.terms);
        declare_offset(shader, "b_column", &right.starts);
        if is_tiled {
            // An invocation makes 32 words. What it loads is little beside its products.
            shader.steps(32).multiply_adds(32 * mean_chunk(depth));
            run_tiles(plan, shader, output.dtype, [sums / (rows * columns), rows, columns]);
        } else {
            shader.run(plan, sums, include_wgsl!("shaders/matmul.wgsl"));
        }
    });
}

fn run_tiles(plan: &Plan, shader: &mut Shader, dtype: DType, [count, rows, columns]: [usize; 3]) {
    let (parts, is_float) = (dtype.width() / 4, dtype.is_inexact());
    let (lane, element) =
        (if is_float { "f32" } else { "u32" }, if parts == 1 { "z.x" } else { "z" });
    let workgroups = count * rows.div_ceil(64 / parts) * columns.div_ceil(64 / parts);
    shader
        .declare(format_args!(
            "const PARTS = {parts}u; const IS_FLOAT = {is_float}; alias Lane = {lane};\n\
             fn element(z: vec2u) -> T {{ return {element}; }}"
        ))
        .run_workgroups(plan, workgroups, include_wgsl!("shaders/matmul_tiles.wgsl"));
}

fn mean_chunk(depth: usize) -> usize {
    depth / depth.div_ceil(CHUNK).max(1)
}

/// Declares `fn name(i: u32) -> u32`, as `Nest::offset`. One axis takes no division.
fn declare_offset(shader: &mut Shader, name: &str, nest: &Nest) {
    let (mut sum, mut number) = (String::from("0u"), String::from("i"));
    for (axis, &(length, step)) in nest.0.iter().enumerate() {
        let own = format!("{name}{axis}");
        shader.parameter(&format!("{own}_step"), step).parameter(&own, length);
        sum += &match axis + 1 == nest.0.len() {
            true => format!(" + {number} * p.{own}_step"),
            false => format!(" + {number} % p.{own} * p.{own}_step"),
        };
        number += &format!(" / p.{own}");
    }
    shader.declare(format_args!("fn {name}(i: u32) -> u32 {{ return {sum}; }}"));
}

/// `run` completes and runs a shader that adds one chunk to each of some number of sums.
fn sum_in_chunks(
    plan: &Plan,
    inputs: &[SlotView],
    output: &SlotView,
    depth: usize,
    always_in_parts: bool,
    run: &dyn Fn(&mut Shader, usize),
) {
    let (dtype, results) = (output.dtype, output.layout.size());
    let chunks = depth.div_ceil(CHUNK).max(1);
    let parts = chunks.min(BUSY.div_ceil(results));
    let layout = Layout::contiguous(vec![parts, results]);
    let partial =
        (parts > 1 || always_in_parts).then(|| plan.allocate(layout.size(), dtype.width()));
    let partial = partial.as_ref().map(|buffer| buffer.view(&layout, dtype));
    for pass in 0..chunks.div_ceil(parts) {
        let mut shader = Shader::default();
        shader
            .steps(mean_chunk(depth))
            .alias("T", dtype)
            .read("left", inputs[0].storage())
            .read("right", inputs[1].storage())
            .write("sums", partial.as_ref().unwrap_or(output).port())
            .binary("plus", Signature::exact(Op::Add, dtype))
            .binary("times", Signature::exact(Op::Multiply, dtype))
            .parameter("results", results)
            .parameter("depth", depth)
            .parameter("chunk", CHUNK)
            .parameter("first_chunk", pass * parts)
            .declare(format_args!(
                "const IS_DEEP = {};\n{}",
                always_in_parts || chunks > 1,
                include_wgsl!("shaders/sum_of_products.wgsl")
            ));
        run(&mut shader, layout.size());
    }
    if let Some(partial) = partial {
        let (lambda, shape) = (Lambda::conversion(dtype, dtype), layout.shape.clone());
        let total = Reduction { lambda, op: Op::Add, shape, axes: vec![0], initial: None };
        reduce(plan, &total, &[partial], output);
    }
}
