//! Fourier transforms: Stockham's passes where the length has only small prime factors, and otherwise
//! Bluestein's convolution. Both precisions share the plans, whose tables are in double precision.
//!
//! `rustfft` is too large here. For float64 alone it adds about 70 kB gzip with its planner, and
//! 24 kB as a few hand-picked algorithms, which have no SIMD.

mod factor;
mod passes;
mod plan;

use super::product::copy_column;
use super::{Bytes, Input, Output, bounds};
use crate::error::Result;
use crate::kernel::{Kernel, Routine};
use crate::vector::{VECTOR_BYTES, Vector};
use factor::Points;
use plan::{Lines, Plan};

/// From this length on, a line whose points are adjacent is transformed alone.
const LONG_LINE: usize = 256;
/// Other lines are interleaved in batches of about this many bytes, which stay in the cache.
const BATCH_BYTES: usize = 16 << 10;
/// Columns are read one to four cache lines at a time, as far as this many bytes allow.
const COLUMN_BYTES: usize = 1 << 19;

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
    let (inner, total, width) = (shape[2], shape[0] * shape[2], 2 * input.dtype.real().width());
    let plan = Plan::cached(length, is_real)?;
    let [given, wanted] =
        [inverse, !inverse].map(|has_terms| length + usize::from(is_real && has_terms));
    let (room, columns) = (plan.room(), (COLUMN_BYTES / plan.room()).clamp(64, 256) / width);
    // Vectors run across lines, so single precision needs two of them to fill those of the first pass.
    let fewest = inner.min(columns).max(VECTOR_BYTES / width);
    let is_alone = room > 1 << 20 || fewest == 1 && room >= LONG_LINE;
    let batch = if is_alone { 1 } else { (BATCH_BYTES / width / room).max(fewest) };
    let mut scratch = Bytes::new(2 * (room + 1) * batch.min(total), width)?;
    let (source, target, mut done) = (input.elements(), output.elements_mut(), 0);
    while done < total {
        let count = batch.min(total - done);
        let (points, spare) = scratch.split_at_mut((room + 1) * count * width);
        let [points, spare] = [points, spare].map(|bytes| Points { bytes, width });
        let mut lines = Lines { points, spare, count };
        each_run(done, count, [given, inner], &mut |array, own, run| {
            let mut read =
                |array, own, points| copy(source, array, &mut lines.points, own, [points, run]);
            // The inverse is the forward transform of the input read backwards.
            match (inverse, is_real) {
                (false, _) => read(array, own, given),
                (true, true) => read(array.back_from(length), own, given),
                (true, false) => {
                    read(array, own, 1);
                    read(array.back_from(length - 1), own.at(1), length - 1);
                }
            }
        });
        match is_real {
            true => plan.transform_reals(&mut lines, inverse),
            false => plan.transform(&mut lines),
        }
        each_run(done, count, [wanted, inner], &mut |array, own, run| {
            copy(
                lines.points.bytes,
                own,
                &mut Points { bytes: target, width },
                array,
                [wanted, run],
            );
        });
        done += count;
    }
    Ok(())
}

/// Where some evenly spaced lines lie. All count points.
#[derive(Clone, Copy)]
struct Places {
    start: isize,
    point: isize,
    line: isize,
}

impl Places {
    fn at(self, point: usize) -> Self {
        Self { start: self.start + point as isize * self.point, ..self }
    }

    fn back_from(self, point: usize) -> Self {
        Self { point: -self.point, ..self.at(point) }
    }
}

/// Takes `count` lines of `[outer, length, inner]` points, from `first` on, in evenly spaced runs.
/// It gives each run's places in the array and in the batch, and the number of its lines.
#[inline(never)]
fn each_run(
    first: usize,
    count: usize,
    [length, inner]: [usize; 2],
    visit: &mut dyn FnMut(Places, Places, usize),
) {
    let mut line = first;
    while line < first + count {
        let (left, start) = (first + count - line, line + line / inner * (length - 1) * inner);
        let (run, apart) =
            if inner == 1 { (left, length) } else { (left.min(inner - line % inner), 1) };
        let array = Places { start: start as isize, point: inner as isize, line: apart as isize };
        visit(
            array,
            Places { start: (line - first) as isize, point: count as isize, line: 1 },
            run,
        );
        line += run;
    }
}

/// Copies so many points of so many lines.
#[inline(never)]
fn copy(source: &[u8], from: Places, target: &mut Points, to: Places, [points, lines]: [usize; 2]) {
    if points == 0 {
        return;
    }
    let width = target.width;
    // The longer loop is the inner one, unless that would cross a cache line at each step.
    let is_along = lines == 1 || points > lines && from.line != to.line;
    let (outer, inner) = if is_along { (lines, points) } else { (points, lines) };
    let in_bytes = |Places { start, point, line }, bytes: usize| {
        bounds::check(bytes / width, start, [(points, point), (lines, line)]);
        if is_along { [start, line, point] } else { [start, point, line] }
            .map(|it| it * width as isize)
    };
    let ([from, from_outer, from_step], [to, to_outer, to_step]) =
        (in_bytes(from, source.len()), in_bytes(to, target.bytes.len()));
    for k in 0..outer as isize {
        let from = source.as_ptr().wrapping_offset(from + k * from_outer);
        let to = target.bytes.as_mut_ptr().wrapping_offset(to + k * to_outer);
        // SAFETY: these points have passed the bounds check, and lie in different slices.
        unsafe {
            if outer == 1 && from_step == width as isize && to_step == from_step {
                to.copy_from_nonoverlapping(from, inner * width);
            } else if width == 8 {
                copy_column::<u64>(from, from_step, to, to_step as usize, inner);
            } else {
                copy_column::<Vector>(from, from_step, to, to_step as usize, inner);
            }
        }
    }
}
