//! The tables for transforms of one length, and a cache of the latest.

use super::factor::{Factor, Point, Points};
use super::passes::{LARGEST_PRIME, Pass};
use crate::error;
use crate::error::Result;
use crate::kernel::fft::{convolution_length, radices, root_of_unity};
use crate::typed::cast_slice_mut;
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

/// Lines of points, interleaved, with room for one more in each. A pass writes to `spare`.
pub struct Lines<'a> {
    pub points: Points<'a>,
    pub spare: Points<'a>,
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
        let (mut filter, mut spare) = (table(padded + 1)?, table(padded + 1)?);
        let mut chirp = table(length)?;
        let plan = Self::new(padded)?;
        for (k, point) in chirp.iter_mut().enumerate() {
            *point = root_of_unity(k as u64 * k as u64, 2 * length as u64);
            filter[k] = [point[0] / padded as f64, -point[1] / padded as f64];
            filter[(padded - k) % padded] = filter[k];
        }
        let [points, other] = [&mut filter, &mut spare]
            .map(|table| Points { bytes: cast_slice_mut(table), width: size_of::<Point>() });
        plan.run_passes(&mut Lines { points, spare: other, count: 1 });
        let mut filter = if plan.radices.len() % 2 == 0 { filter } else { spare };
        filter.truncate(padded);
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
        lines.points.bytes[self.length * lines.count * lines.points.width..].fill(0);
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
        let (scale, conjugate) = (if inverse { 1.0 } else { 0.5 }, Pair::new(0.0, -0.0));
        let points = &mut Points { bytes: lines.points.bytes, ..lines.points };
        for line in 0..count {
            // The constant and the alternating term are real, and share a point.
            let (mut low, mut high) = (line, last + line);
            let ([a, b], [c, _]) = (points.get(low).lanes(), points.get(high).lanes());
            points.set(low, if inverse { Pair::new(c + a, c - a) } else { Pair::new(a + b, 0.0) });
            points.set(high, Pair::new(a - b, 0.0));
            // Opposite terms are the sum and the difference of those of the even and the odd reals.
            for turn in self.turns.iter().skip(1) {
                (low, high) = (low + count, high - count);
                let (a, b) = (points.get(low) * scale, (points.get(high) * scale) ^ conjugate);
                let (even, odd) = (a + b, Factor::of(turn).times(a - b));
                points.set(high, (even ^ conjugate) - (odd ^ conjugate));
                points.set(low, even + odd);
            }
        }
        if inverse {
            self.transform(lines);
        }
    }

    #[inline(never)]
    fn run_passes(&self, lines: &mut Lines) {
        let (mut groups, mut width) = (self.room(), lines.count);
        for &radix in &self.radices {
            groups /= radix;
            Pass { roots: &self.roots, radix, groups, width }.run(&lines.points, &mut lines.spare);
            swap(&mut lines.points, &mut lines.spare);
            width *= radix;
        }
    }
}

impl Lines<'_> {
    /// Point `k` of each line becomes `factors[k]` times point `k` or, given an `end`, point `end - k`.
    #[inline(never)]
    fn multiply(&mut self, factors: &[Point], end: Option<usize>) {
        // Copies of these stay in registers.
        let (count, width) = (self.count, self.points.width);
        let points = Points { bytes: self.points.bytes, width };
        let mut spare = Points { bytes: self.spare.bytes, width };
        for (k, factor) in factors.iter().enumerate() {
            let (factor, to) = (Factor::of(factor), k * count);
            let from = end.filter(|_| k > 0).map_or(to, |end| end * count - to);
            for line in 0..count {
                spare.set(to + line, factor.times(points.get(from + line)));
            }
        }
        swap(&mut self.points, &mut self.spare);
    }
}
