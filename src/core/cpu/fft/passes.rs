//! The passes of Stockham's transform, which sorts as it goes and so needs no bit reversal.
//!
//! A pass reads `[radix, groups, width]` and writes `[groups, radix, width]`. Its inner loop runs
//! along `width`, which starts as the number of lines and grows by each radix.

use super::factor::{Factor, Point};
use crate::cpu::bounds;
use crate::vector::Pair;

/// Up to this prime, a pass that is quadratic in its radix costs less than a convolution.
pub const LARGEST_PRIME: usize = 31;

pub struct Pass<'a> {
    /// Every root of unity of the whole transform's length.
    pub roots: &'a [Point],
    pub radix: usize,
    pub groups: usize,
    pub width: usize,
}

/// Runs a butterfly of fixed radix, and multiplies each result but the first by its twiddle.
macro_rules! butterflies {
    ($pass:ident, $from:ident, $to:ident, |$first:ident, $($x:ident $k:literal),+| $results:expr) => {{
        let (width, step) = ($pass.width, $pass.roots.len() / ($pass.radix * $pass.groups));
        let (mut from, mut to, apart) = ($from.as_ptr(), $to.as_mut_ptr(), $pass.groups * width);
        let mut group = 0;
        while group < $pass.groups {
            let twiddles = [$(Factor::of(&$pass.roots[$k * group * step])),+];
            // SAFETY: `run` checked that both slices hold `radix * groups * width` points, and
            // each address here is that of one point in the layouts above, or the end.
            unsafe {
                let end = from.add(width);
                while from != end {
                    let ($first, $($x),+) = (Pair::load(&*from), $(Pair::load(&*from.add($k * apart))),+);
                    let [$first, $(mut $x),+] = $results;
                    // Multiplying by 1 would also turn infinities into NaN.
                    if group != 0 {
                        $($x = twiddles[$k - 1].times($x);)+
                    }
                    *to = $first.lanes();
                    $(*to.add($k * width) = $x.lanes();)+
                    (from, to) = (from.add(1), to.add(1));
                }
                to = to.add(($pass.radix - 1) * width);
            }
            group += 1;
        }
    }};
}

impl Pass<'_> {
    pub fn run(&self, from: &[Point], to: &mut [Point]) {
        let &Self { radix, groups, width, .. } = self;
        let axes = [(radix, (groups * width) as isize), (groups, width as isize), (width, 1)];
        bounds::check(from.len().min(to.len()), 0, axes);
        let unit = self.unit(1);
        match radix {
            2 => butterflies!(self, from, to, |a, b 1| [a + b, a - b]),
            3 => {
                let half = Pair::splat(0.5);
                butterflies!(self, from, to, |a, b 1, c 2| {
                    let (even, odd) = (a - (b + c) * half, (b - c).swapped() * unit.im);
                    [a + (b + c), even + odd, even - odd]
                });
            }
            4 => butterflies!(self, from, to, |a, b 1, c 2, d 3| {
                let turned = (b - d).swapped() * unit.im;
                [(a + c) + (b + d), (a - c) + turned, (a + c) - (b + d), (a - c) - turned]
            }),
            5 => {
                let double = self.unit(2);
                butterflies!(self, from, to, |a, b 1, c 2, d 3, e 4| {
                    let (outer, inner) = ((b - e).swapped(), (c - d).swapped());
                    let near = a + (b + e) * unit.re + (c + d) * double.re;
                    let far = a + (b + e) * double.re + (c + d) * unit.re;
                    let near_odd = outer * unit.im + inner * double.im;
                    let far_odd = outer * double.im - inner * unit.im;
                    let sum = a + (b + e) + (c + d);
                    [sum, near + near_odd, far + far_odd, far - far_odd, near - near_odd]
                });
            }
            _ => self.any_odd_radix(from, to),
        }
    }

    /// A root of unity whose order is the radix.
    fn unit(&self, power: usize) -> Factor {
        Factor::of(&self.roots[self.roots.len() / self.radix * power])
    }

    /// Opposite inputs share a cosine and a sine, and so do opposite outputs.
    #[cfg_attr(not(debug_assertions), track_caller)]
    fn any_odd_radix(&self, from: &[Point], to: &mut [Point]) {
        let &Self { roots, radix, groups, width } = self;
        let (half, apart, step) = (radix / 2, groups * width, roots.len() / (radix * groups));
        let zero = Pair::splat(0.0);
        let mut units = [self.unit(0); LARGEST_PRIME];
        for (power, unit) in units[..radix].iter_mut().enumerate() {
            *unit = self.unit(power);
        }
        let mut folded = [(zero, zero); LARGEST_PRIME / 2];
        for at in 0..apart {
            let (group, first) = (at / width, Pair::load(&from[at]));
            let (start, mut total) = (at + group * (radix - 1) * width, first);
            for k in 1..half + 1 {
                let a = Pair::load(&from[at + k * apart]);
                let b = Pair::load(&from[at + (radix - k) * apart]);
                folded[k - 1] = (a + b, (a - b).swapped());
                total = total + (a + b);
            }
            to[start] = total.lanes();
            for k in 1..half + 1 {
                let (mut even, mut odd, mut power) = (first, zero, 0);
                for &(sum, difference) in &folded[..half] {
                    power += k;
                    power -= if power >= radix { radix } else { 0 };
                    even = even + sum * units[power].re;
                    odd = odd + difference * units[power].im;
                }
                let (mut low, mut high) = (even + odd, even - odd);
                if group != 0 {
                    low = Factor::of(&roots[k * group * step]).times(low);
                    high = Factor::of(&roots[(radix - k) * group * step]).times(high);
                }
                to[start + k * width] = low.lanes();
                to[start + (radix - k) * width] = high.lanes();
            }
        }
    }
}
