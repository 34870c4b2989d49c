//! The tables for transforms of one length, and a cache of the latest.

use super::factor::{Factor, Point};
use super::passes::{LARGEST_PRIME, Pass};
use crate::error;
use crate::error::Result;
use crate::kernel::fft::{convolution_length, radices, root_of_unity};
use crate::vector::Pair;
use std::cell::RefCell;
use std::mem::swap;
use std::rc::Rc;

const CACHED_PLANS: usize = 16;
/// 64 MiB of tables.
const CACHED_POINTS: usize = 1 << 22;

thread_local! {
    /// The most recently used is last.
    static PLANS: RefCell<Vec<Rc<Plan>>> = const { RefCell::new(Vec::new()) };
}

pub struct Plan {
    length: usize,
    radices: Vec<usize>,
    /// For the length that the passes transform, which under Bluestein's method is the longer one.
    roots: Vec<Point>,
    /// `exp(-pi i k^2 / length)`, under Bluestein's method; otherwise empty.
    chirp: Vec<Point>,
    /// The transform of the chirp's conjugate, divided by its length.
    filter: Vec<Point>,
    /// `-i exp(-pi i k / length)` up to `length / 2`, for a transform of reals; otherwise empty.
    turns: Vec<Point>,
}

/// Lines of points, interleaved, and as much room again for a pass to write to.
pub struct Lines<'a> {
    pub points: &'a mut [Point],
    pub spare: &'a mut [Point],
    pub count: usize,
}

#[inline(never)]
fn table(length: usize) -> Result<Vec<Point>> {
    let table = bytemuck::allocation::try_zeroed_vec(length);
    table.map_err(|()| error!(Memory, "unable to allocate a table of {length} points"))
}

impl Plan {
    pub fn cached(length: usize, is_real: bool) -> Result<Rc<Self>> {
        PLANS.with_borrow_mut(|plans| {
            let fits = |plan: &Rc<Self>| plan.length == length && plan.turns.is_empty() != is_real;
            let plan = match plans.iter().position(fits) {
                Some(at) => plans.remove(at),
                None => {
                    let mut turns = table(if is_real { length / 2 + 1 } else { 0 })?;
                    for (k, turn) in (0..).zip(&mut turns) {
                        *turn = root_of_unity(2 * k + length as u64, 4 * length as u64);
                    }
                    Rc::new(Self { turns, ..Self::new(length)? })
                }
            };
            plans.push(Rc::clone(&plan));
            let points = |plan: &Rc<Self>| {
                plan.roots.len() + plan.chirp.len() + plan.filter.len() + plan.turns.len()
            };
            while plans.len() > CACHED_PLANS
                || plans.iter().map(points).sum::<usize>() > CACHED_POINTS
            {
                plans.remove(0);
            }
            Ok(plan)
        })
    }

    fn new(length: usize) -> Result<Self> {
        let Some(radices) = radices(length, 4, LARGEST_PRIME) else {
            return Self::by_convolution(length);
        };
        let (mut roots, quarter) = (table(length)?, length / 4);
        for k in 0..length {
            roots[k] = if 2 * k > length {
                [roots[length - k][0], -roots[length - k][1]]
            } else if length.is_multiple_of(4) && k > quarter {
                [roots[k - quarter][1], -roots[k - quarter][0]]
            } else {
                root_of_unity(k as u64, length as u64)
            };
        }
        Ok(Self {
            length,
            radices,
            roots,
            chirp: Vec::new(),
            filter: Vec::new(),
            turns: Vec::new(),
        })
    }

    fn by_convolution(length: usize) -> Result<Self> {
        let padded = convolution_length(length);
        let (mut filter, mut spare, mut chirp) = (table(padded)?, table(padded)?, table(length)?);
        let plan = Self::new(padded)?;
        for (k, point) in chirp.iter_mut().enumerate() {
            *point = root_of_unity(k as u64 * k as u64, 2 * length as u64);
            filter[k] = [point[0] / padded as f64, -point[1] / padded as f64];
            filter[(padded - k) % padded] = filter[k];
        }
        plan.run_passes(&mut Lines { points: &mut filter, spare: &mut spare, count: 1 });
        let filter = if plan.radices.len() % 2 == 0 { filter } else { spare };
        Ok(Self { length, chirp, filter, ..plan })
    }

    /// The points that each line needs room for.
    pub fn room(&self) -> usize {
        self.roots.len()
    }

    /// The forward transform of each line's first `length` points.
    #[inline(never)]
    pub fn transform(&self, lines: &mut Lines) {
        if self.chirp.is_empty() {
            return self.run_passes(lines);
        }
        lines.multiply(&self.chirp, None);
        lines.points[self.length * lines.count..self.room() * lines.count].fill([0.0; 2]);
        self.run_passes(lines);
        lines.multiply(&self.filter, None);
        // A forward transform, read backwards, is the inverse.
        self.run_passes(lines);
        lines.multiply(&self.chirp, Some(self.room()));
    }

    /// From `length` twos of reals to `length + 1` terms or, if `inverse`, from those terms read
    /// backwards to the reals.
    pub fn transform_reals(&self, lines: &mut Lines, inverse: bool) {
        let (count, last) = (lines.count, self.length * lines.count);
        if !inverse {
            self.transform(lines);
        }
        // The constant and the alternating term are real, and share a point.
        for line in 0..count {
            let ([a, b], [c, _]) = (lines.points[line], lines.points[last + line]);
            lines.points[line] = if inverse { [c + a, c - a] } else { [a + b, 0.0] };
            lines.points[last + line] = [a - b, 0.0];
        }
        // Opposite terms are the sum and the difference of those of the even and the odd reals.
        let (scale, conjugate) = (if inverse { 1.0 } else { 0.5 }, Pair::new(0.0, -0.0));
        for (k, turn) in self.turns.iter().enumerate().skip(1) {
            for line in 0..count {
                let (turn, low, high) =
                    (Factor::of(turn), k * count + line, last - k * count + line);
                let [a, b] = [low, high].map(|at| Pair::load(&lines.points[at]) * scale);
                let (even, odd) = (a + (b ^ conjugate), turn.times(a - (b ^ conjugate)));
                lines.points[high] = ((even ^ conjugate) - (odd ^ conjugate)).lanes();
                lines.points[low] = (even + odd).lanes();
            }
        }
        if inverse {
            self.transform(lines);
        }
    }

    fn run_passes(&self, lines: &mut Lines) {
        let (mut groups, mut width) = (self.room(), lines.count);
        for &radix in &self.radices {
            groups /= radix;
            Pass { roots: &self.roots, radix, groups, width }.run(lines.points, lines.spare);
            swap(&mut lines.points, &mut lines.spare);
            width *= radix;
        }
    }
}

impl Lines<'_> {
    /// Point `k` of each line becomes `factors[k]` times point `k` or, given an `end`, point `end - k`.
    #[inline(never)]
    fn multiply(&mut self, factors: &[Point], end: Option<usize>) {
        let count = self.count;
        for (k, factor) in factors.iter().enumerate() {
            let (factor, to) = (Factor::of(factor), k * count);
            let from = end.filter(|_| k > 0).map_or(to, |end| end * count - to);
            for line in 0..count {
                self.spare[to + line] = factor.times(Pair::load(&self.points[from + line])).lanes();
            }
        }
        swap(&mut self.points, &mut self.spare);
    }
}
