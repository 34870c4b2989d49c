//! Fourier transforms, in float64 for both precisions: Stockham's passes where the length has only
//! small prime factors, and otherwise Bluestein's convolution.
//!
//! `rustfft` is too large here. For float64 alone it adds about 70 kB gzip with its planner, and
//! 24 kB as a few hand-picked algorithms, which have no SIMD.

mod factor;
mod passes;
mod plan;

use super::{Bytes, Input, Output};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Kernel, Routine};
use crate::typed::cast_slice_mut;
use factor::Point;
use plan::{Lines, Plan};

/// Lines are transformed in batches of about this many points, which stay in the cache.
const BATCH_POINTS: usize = 2048;
const MOST_LINES: usize = 64;
/// Columns are read one to four cache lines at a time, as far as this many points allow.
const COLUMN_POINTS: usize = 1 << 14;

/// `Routine::Fft` from reals, or to them, as the dtypes say.
pub fn real_fft(inputs: &[Input], output: &mut Output) -> Result<()> {
    let routine = Routine::Fft { inverse: inputs[0].dtype.is_complex() };
    super::run(&Kernel::Routine(routine), inputs, std::slice::from_mut(output))
}

/// Reals are taken in twos as complex numbers, which halves the work.
#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
pub fn fft(inverse: bool, input: &Input, output: &mut Output) -> Result<()> {
    let (is_real, shape) = (input.dtype != output.dtype, &input.layout.shape);
    let length = if is_real { shape[1].max(output.layout.shape[1]) / 2 } else { shape[1] };
    let (outer, inner) = (shape[0], shape[2]);
    let (plan, total) = (Plan::cached(length, is_real)?, outer * inner);
    let [given, wanted] =
        [inverse, !inverse].map(|has_terms| length + usize::from(is_real && has_terms));
    let points = plan.room() + 1;
    let columns = (COLUMN_POINTS / plan.room()).clamp(4, 16);
    let fewest = if plan.room() > 1 << 20 { 1 } else { inner.min(columns) };
    let batch = (BATCH_POINTS / plan.room()).max(fewest).min(MOST_LINES).min(total);
    let mut room = Bytes::new(2 * points * batch, size_of::<Point>())?;
    let (mut starts, mut done) = ([0; MOST_LINES], 0);
    let is_single = input.dtype.real() == DType::Float32;
    while done < total {
        let count = batch.min(total - done);
        let (points, spare) = cast_slice_mut(&mut room).split_at_mut(points * count);
        let (mut lines, starts) = (Lines { points, spare, count }, &mut starts[..count]);
        find_starts(starts, done, given, inner);
        // The inverse is the forward transform of the input read backwards.
        let from = |k: usize| if inverse && (k > 0 || is_real) { length - k } else { k } * inner;
        if is_single {
            let source = input.elements::<[f32; 2]>();
            each_point(starts, given, from, |own, at| {
                lines.points[own] = source[at].map(f64::from)
            });
        } else {
            let source = input.elements::<Point>();
            each_point(starts, given, from, |own, at| lines.points[own] = source[at]);
        }
        match is_real {
            true => plan.transform_reals(&mut lines, inverse),
            false => plan.transform(&mut lines),
        }
        find_starts(starts, done, wanted, inner);
        let to = |k: usize| k * inner;
        if is_single {
            let (target, narrow) =
                (output.elements_mut(), |[re, im]: Point| [re as f32, im as f32]);
            each_point(starts, wanted, to, |own, at| target[at] = narrow(lines.points[own]));
        } else {
            let target = output.elements_mut();
            each_point(starts, wanted, to, |own, at| target[at] = lines.points[own]);
        }
        done += count;
    }
    Ok(())
}

/// Where the lines from `first` on start, among `[outer, length, inner]` elements.
#[inline(never)]
fn find_starts(starts: &mut [usize], first: usize, length: usize, inner: usize) {
    for (line, start) in (first..).zip(starts) {
        *start = line + line / inner * (length - 1) * inner;
    }
}

/// Visits the points of interleaved lines, giving each one's place in the batch and in the array.
#[inline(always)]
fn each_point(
    starts: &[usize],
    length: usize,
    offset: impl Fn(usize) -> usize,
    mut visit: impl FnMut(usize, usize),
) {
    let mut own = 0;
    for k in 0..length {
        let offset = offset(k);
        for start in starts {
            visit(own, start + offset);
            own += 1;
        }
    }
}
