//! What the back ends' Fourier transforms share: how a length is split, and the roots of unity.

use std::f64::consts::FRAC_PI_2;

/// The radices whose product is `length`: powers of two up to `widest`, then odd primes up to
/// `largest_prime`. None if it has a larger factor.
#[inline(never)]
pub fn radices(mut length: usize, widest: usize, largest_prime: usize) -> Option<Vec<usize>> {
    let (mut radices, mut radix) = (Vec::new(), widest);
    while length > 1 && radix <= largest_prime {
        if length.is_multiple_of(radix) {
            radices.push(radix);
            length /= radix;
        } else {
            radix = match radix {
                2 => 3,
                even if even % 2 == 0 => even / 2,
                odd => odd + 2,
            };
        }
    }
    (length == 1).then_some(radices)
}

/// The length of the cyclic convolution by which Bluestein's method transforms `length` points.
/// It has no prime factor above 5.
pub fn convolution_length(length: usize) -> usize {
    let multiple = |odd: &usize| odd * (2 * length).div_ceil(*odd).next_power_of_two();
    [1, 3, 5, 9, 15].iter().map(multiple).fold(usize::MAX, usize::min)
}

/// `exp(-2 pi i power / order)`. The angle is reduced in integers, so quarter turns are exact.
#[inline(never)]
pub fn root_of_unity(power: u64, order: u64) -> [f64; 2] {
    let quarters = 4 * (power % order);
    let nearest = (quarters + order / 2) / order;
    let rest = (nearest * order) as i64 - quarters as i64;
    let (sin, cos) = libm::sincos(FRAC_PI_2 * (rest as f64 / order as f64));
    match nearest % 4 {
        0 => [cos, sin],
        1 => [sin, -cos],
        2 => [-cos, -sin],
        _ => [-sin, cos],
    }
}
