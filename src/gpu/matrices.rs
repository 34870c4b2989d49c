//! Factorisations and solutions of stacks of small matrices, with one invocation for each.

use super::shader::{Bind, Scratch, Shader};
use super::{Candidate, Plan, SlotView};
use crate::dtype::DType::Complex128;
use crate::include_wgsl;
use crate::kernel::{Factorisation, Routine};
use crate::scalar::wgsl::{instantiate, value_type};

/// A GPU has so many lanes that fewer invocations than this take as long.
const FEWEST_INVOCATIONS: usize = 1024;

/// One invocation cannot be cut into pieces, so its matrix must be small for a watchdog's sake.
pub fn has_shader(routine: &Routine, matrices: &Candidate) -> bool {
    let longest = match routine {
        Routine::Factor(Factorisation::Eigh | Factorisation::Eigvalsh) => 8,
        Routine::Factor(kind) if *kind != Factorisation::Cholesky => return false,
        _ => 16,
    };
    matrices.layout.shape.iter().rev().take(2).all(|&length| length <= longest)
}

/// The shaders call the inputs `a`, `b` and `c`, and the outputs `first` and `second`.
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn matrices(plan: &Plan, routine: &Routine, inputs: &[SlotView], outputs: &[SlotView]) {
    let (SlotView { layout, dtype, .. }, mut shader) = (inputs[0], Shader::default());
    let &[ref stack @ .., rows, n] = &layout.shape[..] else { unreachable!("it takes matrices") };
    let mut count: usize = stack.iter().product();
    for (input, name) in inputs.iter().zip(["a", "b", "c"]) {
        shader.read(name, input.port());
    }
    shader.write("first", outputs[0].port());
    // Determinants and eigenvalues have one shader each, whether or not a second output is wanted.
    let second =
        value_type(if matches!(routine, Routine::Determinant) { dtype.real() } else { dtype });
    match outputs.get(1) {
        Some(output) => shader.write("second", output.port()),
        None => shader.declare(format_args!("fn set_second(i: u32, value: {second}) {{}}")),
    };
    // The steps are about the multiplications and additions of one invocation.
    let (body, steps) = match routine {
        Routine::Lu => (include_wgsl!("shaders/lu.wgsl"), rows * n * (n + 6) / 3),
        Routine::TriangularSolve(triangle) => {
            let columns = outputs[0].layout.size() / (count * n);
            count *= columns;
            if inputs.len() < 3 {
                shader.declare(format_args!("fn c(i: u32) -> u32 {{ return i % p.n; }}"));
            }
            shader
                .parameter("columns", columns)
                .parameter("is_lower", triangle.is_lower.into())
                .parameter("has_unit_diagonal", triangle.has_unit_diagonal.into());
            (include_wgsl!("shaders/substitution.wgsl"), n * (n + 3) / 2)
        }
        Routine::Determinant => {
            shader.parameter("is_logarithmic", outputs.len() - 1);
            (include_wgsl!("shaders/determinant.wgsl"), 10 * (n + 1))
        }
        Routine::Factor(Factorisation::Cholesky) => {
            (include_wgsl!("shaders/cholesky.wgsl"), n * n * (n + 6) / 6)
        }
        _ => {
            let height = n * outputs.len();
            let work = Scratch::new(plan, count * height * n, dtype);
            shader.write("work", work.port()).parameter("height", height);
            (include_wgsl!("shaders/eigh.wgsl"), 9 * n * n * (height + 4))
        }
    };
    let shared = instantiate(include_wgsl!("shaders/matrices.wgsl"), dtype);
    shader
        .steps(steps * FEWEST_INVOCATIONS.div_ceil(count))
        .weigh(&instantiate("add_$T(multiply_$T(a, b), c)", dtype))
        .cast("widen", dtype, Complex128)
        .cast("narrow", Complex128, dtype)
        .parameter("rows", rows)
        .parameter("n", n)
        .declare(format_args!("const IS_COMPLEX = {};\n{shared}", dtype.is_complex()))
        .run(plan, count, &instantiate(body, dtype));
}
