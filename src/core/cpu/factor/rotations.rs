//! Applies the rotations of an iteration to its vectors. Where those are large, the rotations wait in a
//! list, and then all pass over one narrow strip of the vectors at a time, which stays in the cache.
//!
//! A line in the strips is to be multiplied by its scale. A rotation's cosine goes into the scales, which
//! leaves half of the multiplications. That is as accurate, since each sum has the same terms but for a factor.

use super::Matrix;
use super::lines::scale;
use crate::error::Result;
use crate::typed::{cast_slice, cast_slice_mut};
use crate::vector::Pair;
use bytemuck::{Pod, Zeroable};
use std::array::from_fn;

/// The floats of a line that lie in one strip.
const STRIP: usize = 8;
/// The list has room for about this many sweeps.
const SWEEPS: usize = 16;
/// Vectors with no more floats than this in all are rotated at once.
const SMALL: usize = 1024;
/// Before a scale falls below this, it is multiplied in.
const LEAST_SCALE: f64 = 1e-100;
/// Marks the first line of a step that is a quarter turn.
const QUARTER_TURN: u32 = 1 << 31;

type Piece = [[f64; 2]; STRIP / 2];

/// For two lines, `(x, y) = (x + f y, y - g x)` or, in a quarter turn, `(f y, -g x)`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ScaledRotation {
    factors: [f64; 2],
    /// Where they lie in a strip, in bytes.
    lines: [u32; 2],
}

/// The lines of `matrix`, which has them again after `finish`. Without lines, it stands for vectors
/// that nobody wants.
pub struct Vectors<'a> {
    matrix: &'a mut Matrix,
    /// These three are empty for small vectors.
    strips: Matrix,
    scales: Matrix,
    list: Matrix,
    waiting: usize,
}

impl<'a> Vectors<'a> {
    /// Rotations may reach only the first `rotated` lines.
    #[inline(never)]
    pub fn new(matrix: &'a mut Matrix, rotated: usize) -> Result<Self> {
        let (count, width) = (matrix.count.min(rotated), matrix.length * matrix.parts);
        let count = if count * width <= SMALL { 0 } else { count };
        let strips = Matrix::zeros(width.div_ceil(STRIP), count * STRIP, 1)?;
        let list = Matrix::zeros(count * SWEEPS.min(count), size_of::<ScaledRotation>() / 8, 1)?;
        let mut vectors =
            Self { matrix, strips, scales: Matrix::zeros(1, count, 1)?, list, waiting: 0 };
        vectors.exchange();
        Ok(vectors)
    }

    /// Swaps the elements of the matrix with those of the strips, whose scales it takes in.
    #[inline(never)]
    fn exchange(&mut self) {
        let (count, strips) = (self.scales.length, self.strips.values());
        for (line, scale) in self.scales.values().iter_mut().enumerate() {
            for (at, value) in self.matrix.line(line, 0).iter_mut().enumerate() {
                let other = &mut strips[(at / STRIP * count + line) * STRIP + at % STRIP];
                (*value, *other) = (*other * *scale, *value);
            }
            *scale = 1.0;
        }
    }

    /// `(x, y) = (cos x + sin y, cos y - sin x)` for two different lines.
    #[inline(always)]
    pub fn rotate(&mut self, x: usize, y: usize, cos: f64, sin: f64) {
        if self.matrix.count > 0 {
            self.rotate_lines(x, y, cos, sin);
        }
    }

    #[inline(never)]
    fn rotate_lines(&mut self, x: usize, y: usize, cos: f64, sin: f64) {
        if self.list.count == 0 {
            let ([first, second], sin) =
                (self.matrix.pair(x.min(y), x.max(y), 0), if x < y { sin } else { -sin });
            for (x, y) in first.iter_mut().zip(second) {
                (*x, *y) = (*x * cos + *y * sin, *y * cos - *x * sin);
            }
            return;
        }
        let scales = self.scales.values();
        let old = Pair::new(scales[x], scales[y]);
        let is_turned = (old * cos).abs().lt(LEAST_SCALE).low_words() != [0, 0];
        let (new, factors, mark) = match is_turned {
            true => (Pair::splat(1.0), old.swapped(), QUARTER_TURN),
            false => (old * cos, old.swapped() * sin / (old * cos), 0),
        };
        [scales[x], scales[y]] = new.lanes();
        let place = |line: usize| (line * size_of::<Piece>()) as u32;
        let step = ScaledRotation { factors: factors.lanes(), lines: [place(x) | mark, place(y)] };
        cast_slice_mut(self.list.values())[self.waiting] = step;
        self.waiting += 1;
        if self.waiting == self.list.count {
            self.flush();
        }
        // The rest of the rotation follows. Its cosine, or else the next one, is large.
        if is_turned {
            self.rotate_lines(x, y, sin, -cos);
        }
    }

    pub fn negate(&mut self, line: usize) {
        if self.list.count > 0 {
            self.scales.values()[line] *= -1.0;
        } else if self.matrix.count > 0 {
            scale(self.matrix.line(line, 0), -1.0);
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let list = &cast_slice(self.list.values())[..std::mem::take(&mut self.waiting)];
        if !list.is_empty() {
            for at in 0..self.strips.count {
                // SAFETY: each line of the list has a scale, and so a piece in every strip.
                unsafe { apply(list, self.strips.line(at, 0).as_mut_ptr().cast()) };
            }
        }
    }

    pub fn finish(&mut self) -> &mut Matrix {
        self.flush();
        self.exchange();
        self.matrix
    }
}

/// A sweep's next step starts from the second line of the last, so that one stays in registers.
///
/// # Safety
/// The strip must have a first piece, and those that the list names.
#[inline(never)]
unsafe fn apply(list: &[ScaledRotation], strip: *mut Piece) {
    // SAFETY: the caller vouches for these pieces.
    let load =
        |line: u32| unsafe { *strip.byte_add(line as usize) }.map(|lanes| Pair::load(&lanes));
    // SAFETY: likewise.
    let store = |line: u32, x: [Pair; STRIP / 2]| unsafe {
        *strip.byte_add(line as usize) = x.map(Pair::lanes)
    };
    let (mut held, mut x) = (0, load(0));
    for step in list {
        let ([f, g], first, second) = (step.factors, step.lines[0], step.lines[1]);
        if first != held {
            store(held, x);
            held = first & !QUARTER_TURN;
            x = load(held);
            if first != held {
                store(held, load(second).map(|y| y * f));
                (held, x) = (second, x.map(|x| x * -g));
                continue;
            }
        }
        let y = load(second);
        store(first, from_fn(|k| x[k] + y[k] * f));
        (held, x) = (second, from_fn(|k| y[k] - x[k] * g));
    }
    store(held, x);
}
