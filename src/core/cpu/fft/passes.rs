//! The passes of Stockham's transform, which sorts as it goes and so needs no bit reversal.
//!
//! A pass reads `[radix, groups, width]` and writes `[groups, radix, width]`. Its inner loop runs
//! along `width`, which starts as the number of lines and grows by each radix.

use super::factor::{Complexes, Factor, Point, Points};
use crate::vector::{Pair, Quad, VECTOR_BYTES};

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
    ($rows:ident, |$first:ident, $($x:ident $k:literal),+| $results:expr) => {
        $rows.each(
            |power| [$(Factor::<V>::of($rows.root($k * power))),+],
            |place, twiddles| {
                let ($first, $($x),+) = (place.read::<V>(0), $(place.read::<V>($k)),+);
                let [$first, $(mut $x),+] = $results;
                if place.is_twiddled {
                    $($x = twiddles[$k - 1].times($x);)+
                }
                place.write(0, $first);
                $(place.write($k, $x);)+
            },
        )
    };
}

impl Pass<'_> {
    /// Both sides need room for one point more than they hold.
    #[inline(always)]
    pub fn run(&self, from: &Points, to: &mut Points) {
        let &Self { roots, radix, groups, width } = self;
        let row = width.saturating_mul(from.width);
        let room = from.bytes.len().min(to.bytes.len());
        assert!(
            radix.saturating_mul(groups).saturating_mul(row) <= room.saturating_sub(from.width)
                && (2..=LARGEST_PRIME).contains(&radix)
        );
        let (order, step) = (roots.len() / radix, roots.len() / (radix * groups));
        assert!(step > 0);
        let first_advance = if row % VECTOR_BYTES == 0 { VECTOR_BYTES } else { from.width };
        let (is_single, from, to) =
            (from.width == Quad::WIDTH, from.bytes.as_ptr(), to.bytes.as_mut_ptr());
        let rows =
            Rows { roots, radix, order, step, from, to, row, apart: groups * row, first_advance };
        // SAFETY: both sides have passed the check, and the vectors have their precision.
        unsafe { if is_single { rows.transform::<Quad>() } else { rows.transform::<Pair>() } }
    }
}

/// A pass, in addresses and bytes.
#[derive(Clone, Copy)]
struct Rows<'a> {
    roots: &'a [Point],
    radix: usize,
    /// The power of the root whose order is the radix, and the step between the groups' twiddles.
    order: usize,
    step: usize,
    from: *const u8,
    to: *mut u8,
    /// Between a butterfly's results, which is a row of `width` points, and between its inputs.
    row: usize,
    apart: usize,
    /// From the first vector of a row to the second. Where a vector holds two points and the width is odd,
    /// those two overlap. With a width of 1 each vector's second point is of no use, and the next result
    /// overwrites it.
    first_advance: usize,
}

/// Where one butterfly reads and writes.
struct Place {
    from: *const u8,
    to: *mut u8,
    row: usize,
    apart: usize,
    /// The first group's twiddles are 1, and multiplying by that would turn infinities into NaN.
    is_twiddled: bool,
}

impl Place {
    /// # Safety
    /// `k` must be less than the radix.
    #[inline(always)]
    unsafe fn read<V: Complexes>(&self, k: usize) -> V {
        // SAFETY: this is a point of the pass, and there is room after the last.
        unsafe { self.from.add(k * self.apart).cast::<V>().read_unaligned() }
    }

    /// # Safety
    /// As for `read`. The results must be written in order.
    #[inline(always)]
    unsafe fn write<V: Complexes>(&self, k: usize, result: V) {
        // SAFETY: likewise.
        unsafe { self.to.add(k * self.row).cast::<V>().write_unaligned(result) }
    }
}

impl Rows<'_> {
    /// Visits each vector of each group, with what `prepare` makes of the power of that group's twiddle.
    #[inline(always)]
    fn each<T>(self, prepare: impl Fn(usize) -> T, mut butterfly: impl FnMut(&Place, &T)) {
        let Self { mut from, mut to, row, apart, .. } = self;
        let (last, mut power) = (from.wrapping_add(apart), 0);
        while from != last {
            let (prepared, end, mut advance) =
                (prepare(power), from.wrapping_add(row), self.first_advance);
            while from != end {
                butterfly(&Place { from, to, row, apart, is_twiddled: power != 0 }, &prepared);
                (from, to, advance) =
                    (from.wrapping_add(advance), to.wrapping_add(advance), VECTOR_BYTES);
            }
            (to, power) = (to.wrapping_add((self.radix - 1) * row), power + self.step);
        }
    }

    /// # Safety
    /// The power must be at most `order` times a number that is less than the radix.
    #[inline(always)]
    unsafe fn root(&self, power: usize) -> &Point {
        // SAFETY: there are at least `order * radix` roots.
        unsafe { self.roots.get_unchecked(power) }
    }

    /// # Safety
    /// The addresses must be valid for the whole pass and one point more, in the precision of `V`.
    #[inline(never)]
    unsafe fn transform<V: Complexes>(self) {
        // SAFETY: each butterfly has its radix's number of points, and a group's power is less than `order`.
        unsafe {
            let unit = Factor::<V>::of(self.root(self.order));
            match self.radix {
                2 => butterflies!(self, |a, b 1| [a + b, a - b]),
                3 => butterflies!(self, |a, b 1, c 2| {
                    let (even, odd) = (a - (b + c) * V::splat(0.5), (b - c).swapped() * unit.im);
                    [a + (b + c), even + odd, even - odd]
                }),
                4 => butterflies!(self, |a, b 1, c 2, d 3| {
                    let turned = (b - d).swapped() * unit.im;
                    [(a + c) + (b + d), (a - c) + turned, (a + c) - (b + d), (a - c) - turned]
                }),
                5 => {
                    let double = Factor::<V>::of(self.root(2 * self.order));
                    butterflies!(self, |a, b 1, c 2, d 3, e 4| {
                        let (outer, inner) = ((b - e).swapped(), (c - d).swapped());
                        let near = a + (b + e) * unit.re + (c + d) * double.re;
                        let far = a + (b + e) * double.re + (c + d) * unit.re;
                        let near_odd = outer * unit.im + inner * double.im;
                        let far_odd = outer * double.im - inner * unit.im;
                        let sum = a + (b + e) + (c + d);
                        [sum, near + near_odd, far + far_odd, far - far_odd, near - near_odd]
                    });
                }
                _ => self.any_odd_radix::<V>(),
            }
        }
    }

    /// Opposite inputs share a cosine and a sine, and so do opposite outputs.
    ///
    /// # Safety
    /// As for `transform`.
    #[inline(never)]
    unsafe fn any_odd_radix<V: Complexes>(self) {
        let (radix, zero) = (self.radix.min(LARGEST_PRIME), V::splat(0.0));
        let mut units = [Factor { re: zero, im: zero }; LARGEST_PRIME];
        let (mut folded, mut results) = ([(zero, zero); LARGEST_PRIME / 2], [zero; LARGEST_PRIME]);
        // SAFETY: each `k` and each unit's power is less than the radix.
        unsafe {
            for (k, unit) in units[..radix].iter_mut().enumerate() {
                *unit = Factor::of(self.root(k * self.order));
            }
            self.each(std::convert::identity, |place, &power| {
                let (first, mut total): (V, V) = (place.read(0), place.read(0));
                for (k, fold) in (1..).zip(&mut folded[..radix / 2]) {
                    let (a, b): (V, V) = (place.read(k), place.read(radix - k));
                    (*fold, total) = ((a + b, (a - b).swapped()), total + (a + b));
                }
                place.write(0, total);
                for k in 1..radix / 2 + 1 {
                    let (mut even, mut odd, mut power) = (first, zero, 0);
                    for &(sum, difference) in &folded[..radix / 2] {
                        power += k;
                        power -= if power >= radix { radix } else { 0 };
                        let unit = units.get_unchecked(power);
                        (even, odd) = (even + sum * unit.re, odd + difference * unit.im);
                    }
                    (results[k], results[radix - k]) = (even + odd, even - odd);
                }
                for (k, &result) in results[..radix].iter().enumerate().skip(1) {
                    let twiddled = || Factor::of(self.root(k * power)).times(result);
                    place.write(k, if place.is_twiddled { twiddled() } else { result });
                }
            });
        }
    }
}
