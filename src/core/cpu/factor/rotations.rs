//! Applies the rotations of an iteration to its vectors. They wait in a list, and then all pass over one
//! narrow strip of the vectors at a time, which stays in the cache.

use super::Matrix;
use crate::error::Result;
use crate::typed::{cast_slice, cast_slice_mut};
use crate::vector::Pair;
use bytemuck::{Pod, Zeroable};

/// The floats of a line that lie in one strip.
const STRIP: usize = 8;
/// The list has room for about this many sweeps.
const SWEEPS: usize = 16;

/// `(x, y) = (cos x + sin y, cos y - sin x)` for two lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Rotation {
    cos: f64,
    sin: f64,
    lines: [u32; 2],
}

/// The lines of `matrix`, which has them again after `finish`. Without lines, it stands for vectors
/// that nobody wants.
pub struct Vectors<'a> {
    matrix: &'a mut Matrix,
    strips: Matrix,
    list: Matrix,
    waiting: usize,
}

impl<'a> Vectors<'a> {
    /// Rotations may reach only the first `rotated` lines.
    #[inline(never)]
    pub fn new(matrix: &'a mut Matrix, rotated: usize) -> Result<Self> {
        let (count, width) = (matrix.count.min(rotated), matrix.length * matrix.parts);
        let strips = Matrix::zeros(width.div_ceil(STRIP), count * STRIP, 1)?;
        let list = Matrix::zeros(count * SWEEPS.min(count), size_of::<Rotation>() / 8, 1)?;
        let mut vectors = Self { matrix, strips, list, waiting: 0 };
        vectors.exchange();
        Ok(vectors)
    }

    /// Swaps the elements of the matrix with those of the strips.
    #[inline(never)]
    fn exchange(&mut self) {
        let (count, strips) = (self.strips.length / STRIP, self.strips.values());
        for line in 0..count {
            for (at, value) in self.matrix.line(line, 0).iter_mut().enumerate() {
                std::mem::swap(
                    value,
                    &mut strips[(at / STRIP * count + line) * STRIP + at % STRIP],
                );
            }
        }
    }

    #[inline(always)]
    pub fn rotate(&mut self, x: usize, y: usize, cos: f64, sin: f64) {
        if self.list.count > 0 {
            self.push(Rotation { cos, sin, lines: [x as u32, y as u32] });
        }
    }

    /// A quarter turn of a line with itself, of which `apply` keeps the second result.
    pub fn negate(&mut self, line: usize) {
        self.rotate(line, line, 0.0, 1.0);
    }

    #[inline(never)]
    fn push(&mut self, rotation: Rotation) {
        cast_slice_mut(self.list.values())[self.waiting] = rotation;
        self.waiting += 1;
        if self.waiting == self.list.count {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let list = &cast_slice(self.list.values())[..std::mem::take(&mut self.waiting)];
        if !list.is_empty() {
            (0..self.strips.count)
                .for_each(|at| apply(list, cast_slice_mut(self.strips.line(at, 0))));
        }
    }

    pub fn finish(&mut self) -> &mut Matrix {
        self.flush();
        self.exchange();
        self.matrix
    }
}

/// A sweep's next rotation starts from the second line of the last, so that one stays in registers.
#[inline(never)]
#[cfg_attr(not(debug_assertions), track_caller)]
fn apply(list: &[Rotation], strip: &mut [[[f64; 2]; STRIP / 2]]) {
    let load = |line: &[[f64; 2]; STRIP / 2]| line.each_ref().map(Pair::load);
    let (mut held, mut x) = (0, load(&strip[0]));
    for &Rotation { cos, sin, lines } in list {
        let [first, second] = lines.map(|line| line as usize);
        if first != held {
            strip[held] = x.map(Pair::lanes);
            x = load(&strip[first]);
        }
        let y = load(&strip[second]);
        for k in 0..STRIP / 2 {
            strip[first][k] = (x[k] * cos + y[k] * sin).lanes();
            x[k] = y[k] * cos - x[k] * sin;
        }
        held = second;
    }
    strip[held] = x.map(Pair::lanes);
}
