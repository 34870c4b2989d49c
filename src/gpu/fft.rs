//! Fourier transforms: one dispatch for each of Stockham's passes where the length has
//! only small prime factors, and otherwise Bluestein's convolution.

use super::shader::{Bind, Port, Scratch, Shader};
use super::{Plan, Slot, SlotView};
use crate::dtype::DType::{self, Complex64};
use crate::dtype::{Element, Scalar};
use crate::include_wgsl;
use crate::kernel::fft::{convolution_length, radices, root_of_unity};
use crate::layout::Layout;
use crate::scalar::wgsl::{instantiate, value_type};

/// Each radix is a pipeline of its own, whose size grows with the square.
const LARGEST_PRIME: usize = 13;
const COARSE_ROOTS: usize = 1024;

/// What `fft_multiply.wgsl` multiplies by.
#[derive(Clone, Copy)]
enum Factor {
    Chirp,
    Filter,
    /// Ignores the input, and gives the filter before its transform.
    ConjugateChirp,
}

fn small_radices(length: usize, dtype: DType) -> Option<Vec<usize>> {
    // In complex128 only quarter turns are cheap.
    let widest = if dtype == Complex64 { 8 } else { 4 };
    // A lone point still has to be copied.
    if length == 1 { Some(vec![1]) } else { radices(length, widest, LARGEST_PRIME) }
}

fn element(re: f64, im: f64, dtype: DType) -> Element {
    Scalar::Complex(re, im).to_element(dtype).expect("the dtype is complex")
}

pub fn fft(plan: &Plan, inverse: bool, input: &SlotView, output: &SlotView) {
    let [outer, length, inner] = [0, 1, 2].map(|axis| input.layout.shape[axis]);
    let dtype = input.dtype;
    let lines = Lines { plan, outer, inner, dtype };
    if let Some(radices) = small_radices(length, dtype) {
        let roots = Roots::new(plan, length, dtype);
        return lines.passes(&roots, &radices, input.port(), inverse, output.port());
    }

    let padded = convolution_length(length);
    let (roots, chirp) = (Roots::new(plan, padded, dtype), Roots::new(plan, 2 * length, dtype));
    let radices =
        small_radices(padded, dtype).expect("a convolution's length has only small factors");
    let (line, filter) = (Lines { outer: 1, inner: 1, ..lines }, Scratch::new(plan, padded, dtype));
    let (signal, spectrum) = (lines.scratch(padded), lines.scratch(padded));
    let (signal, spectrum, filter) = (signal.port(), spectrum.port(), filter.port());
    let multiply =
        |lines: &Lines, factor: Factor, from, backwards: bool, to, lengths: [usize; 2]| {
            chirp
                .shader(from, backwards, to, lines.inner)
                .steps(if dtype == Complex64 { padded.ilog2() as usize } else { 3 })
                .read("weights", filter)
                .parameter("factor", factor as usize)
                .parameter("from_length", lengths[0])
                .parameter("to_length", lengths[1])
                .run(
                    plan,
                    lines.count(lengths[1]),
                    &instantiate(include_wgsl!("shaders/fft_multiply.wgsl"), dtype),
                );
        };
    multiply(&line, Factor::ConjugateChirp, spectrum, false, signal, [padded; 2]);
    line.passes(&roots, &radices, signal, false, filter);
    multiply(&lines, Factor::Chirp, input.port(), inverse, signal, [length, padded]);
    lines.passes(&roots, &radices, signal, false, spectrum);
    multiply(&lines, Factor::Filter, spectrum, false, signal, [padded; 2]);
    lines.passes(&roots, &radices, signal, true, spectrum);
    multiply(&lines, Factor::Chirp, spectrum, false, output.port(), [padded, length]);
}

/// The lines along the middle axis of `[outer, length, inner]`, for any length.
struct Lines<'a> {
    plan: &'a Plan,
    outer: usize,
    inner: usize,
    dtype: DType,
}

impl Lines<'_> {
    fn count(&self, length: usize) -> usize {
        self.outer * length * self.inner
    }

    fn scratch(&self, length: usize) -> Scratch {
        Scratch::new(self.plan, self.count(length), self.dtype)
    }

    /// The inverse is the forward transform of the input read backwards.
    fn passes(&self, roots: &Roots, radices: &[usize], from: Port, inverse: bool, to: Port) {
        let spare = self.scratch(roots.order);
        let (mut source, mut span) = (from, 1);
        for (pass, &radix) in radices.iter().enumerate() {
            let target = if (radices.len() - pass) % 2 == 1 { to } else { spare.port() };
            let mut shader = roots.shader(source, inverse && pass == 0, target, self.inner);
            shader.declare(format_args!("const RADIX = {radix}u;\nconst UNITS = array("));
            for power in 0..radix as u64 {
                let [re, im] = root_of_unity(power, radix as u64);
                let unit = element(re, im, self.dtype);
                shader.declare(format_args!("{}(", value_type(self.dtype)));
                for word in unit.words() {
                    shader.declare(format_args!("{word}u,"));
                }
                shader.declare(format_args!("),"));
            }
            shader.declare(format_args!(");")).parameter("radix", radix).parameter("span", span);
            let butterflies = self.count(roots.order / radix);
            // Each output of a butterfly sums over all its inputs.
            shader.steps(radix * radix.div_ceil(2)).run(
                self.plan,
                butterflies,
                &instantiate(include_wgsl!("shaders/fft_pass.wgsl"), self.dtype),
            );
            (source, span) = (target, span * radix);
        }
    }
}

/// Roots of unity, computed in float64 since WGSL's sines are too coarse. Two short tables stand
/// for a long one: how far each of the first `step` roots is from 1, then every `step`th root.
struct Roots {
    order: usize,
    step: usize,
    table: Slot,
    layout: Layout,
    dtype: DType,
}

impl Roots {
    fn new(plan: &Plan, order: usize, dtype: DType) -> Self {
        let step = order.div_ceil(COARSE_ROOTS);
        let (count, mut table) = (step + order.div_ceil(step), Vec::new());
        for at in 0..count {
            let (power, less) = if at < step { (at, 1.0) } else { ((at - step) * step, 0.0) };
            let [re, im] = root_of_unity(power as u64, order as u64);
            table.extend_from_slice(element(re - less, im, dtype).bytes());
        }
        let layout = Layout::contiguous(vec![count]);
        Self { order, step, table: plan.upload(&table), layout, dtype }
    }

    /// Declares what both shaders use.
    fn shader(&self, from: Port, backwards: bool, to: Port, inner: usize) -> Shader {
        let mut shader = Shader::default();
        let numbers = if self.dtype == Complex64 {
            include_wgsl!("shaders/fft_floats.wgsl")
        } else {
            shader.weigh("multiply_c128(a, b)");
            include_wgsl!("shaders/fft_pairs.wgsl")
        };
        let points = instantiate(include_wgsl!("shaders/fft_points.wgsl"), self.dtype);
        shader
            .read("input", from)
            .read("roots", self.table.view(&self.layout, self.dtype).port())
            .write("output", to)
            .parameter("order", self.order)
            .parameter("step", self.step)
            .parameter("inner", inner)
            .parameter("backwards", backwards.into())
            .declare(format_args!("{numbers}{points}"));
        shader
    }
}
