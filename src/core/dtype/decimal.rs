//! The decimal digits of floats.
//!
//! Every float has a finite decimal expansion, so this writes it out and rounds that. Rust's own
//! formatting is several times faster, but adds 7 kB to the download.

use super::DType;
use std::fmt;

/// A finite number without its sign. Those that are not zero are ordered by size.
#[derive(Default, PartialEq, PartialOrd)]
pub struct Decimal {
    /// The power of ten of the first digit.
    pub exponent: i32,
    /// Neither the first nor the last is 0.
    digits: Vec<u8>,
}

/// `(mantissa, exponent)` with `size = mantissa * 2^exponent`, where 1 in the mantissa is the gap
/// to the next float of `dtype`; and whether the gap below is half of that.
fn binary_parts(size: f64, dtype: DType) -> (u64, i32, bool) {
    let (precision, least) = match dtype {
        DType::Float16 => (11, -24),
        DType::Float32 => (24, -149),
        _ => (53, -1074),
    };
    let (fraction, above) = libm::frexp(size);
    let exponent = (above - precision).max(least);
    (libm::scalbn(size, -exponent) as u64, exponent, fraction == 0.5 && exponent > least)
}

impl Decimal {
    /// `mantissa * 2^exponent`. A negative power of 2 is that of 5, with the point moved.
    #[inline(never)]
    fn from_binary(mantissa: u64, exponent: i32) -> Self {
        const BASE: u64 = 1_000_000_000;
        // Nine digits each, the lowest first.
        let mut groups = vec![mantissa % BASE, mantissa / BASE];
        let mut left = exponent.unsigned_abs();
        while left > 0 {
            let (step, mut carry) = (left.min(12), 0);
            let factor = u64::pow(if exponent < 0 { 5 } else { 2 }, step);
            for group in &mut groups {
                carry += *group * factor;
                (*group, carry) = (carry % BASE, carry / BASE);
            }
            if carry > 0 {
                groups.push(carry);
            }
            left -= step;
        }
        let mut digits = vec![0; groups.len() * 9];
        for (at, digit) in digits.iter_mut().rev().enumerate() {
            *digit = (groups[at / 9] % 10) as u8;
            groups[at / 9] /= 10;
        }
        Self::new(digits.len() as i32 - 1 + exponent.min(0), &digits)
    }

    #[inline(never)]
    fn new(mut exponent: i32, mut digits: &[u8]) -> Self {
        while let [0, rest @ ..] = digits {
            (exponent, digits) = (exponent - 1, rest);
        }
        while let [rest @ .., 0] = digits {
            digits = rest;
        }
        Self { exponent: if digits.is_empty() { 0 } else { exponent }, digits: digits.into() }
    }

    /// All the digits of a float.
    #[inline(never)]
    pub fn exact(size: f64) -> Self {
        let (mantissa, exponent, _) = binary_parts(size, DType::Float64);
        Self::from_binary(mantissa, exponent)
    }

    /// The fewest digits that tell `size` from its neighbours in `dtype`.
    #[inline(never)]
    pub fn shortest(size: f64, dtype: DType) -> Self {
        let (mantissa, exponent, is_lopsided) = binary_parts(size, dtype);
        if mantissa == 0 {
            return Self::default();
        }
        let exact = Self::from_binary(mantissa, exponent);
        let low = Self::from_binary(4 * mantissa - 2 + u64::from(is_lopsided), exponent - 2);
        let high = Self::from_binary(4 * mantissa + 2, exponent - 2);
        // Above a power of two the gap is wider, so the farther decimal may be the one that fits.
        for attempt in 0.. {
            let short = exact.cut(exact.exponent - attempt / 2, attempt % 2 == 1);
            let is_tie = short == low || short == high;
            if if is_tie { mantissa % 2 == 0 } else { low < short && short < high } {
                return short;
            }
        }
        exact
    }

    /// The digit that counts `10^place`.
    #[inline(never)]
    fn digit(&self, place: i32) -> u8 {
        self.digits.get((self.exponent - place) as usize).copied().unwrap_or(0)
    }

    /// The number of digits below `10^point`.
    pub fn decimals(&self, point: i32) -> i32 {
        (self.digits.len() as i32 - 1 - self.exponent + point).max(0)
    }

    /// The nearest multiple of `10^place`, with halves going to even.
    pub fn rounded(&self, place: i32) -> Self {
        self.cut(place, false)
    }

    #[inline(never)]
    fn cut(&self, place: i32, rounds_up: bool) -> Self {
        let is_half = self.digit(place - 1) == 5 && self.decimals(place) == 1;
        let is_nearer_above =
            if is_half { self.digit(place) % 2 == 1 } else { self.digit(place - 1) >= 5 };
        let (first, mut carry) = (place.max(self.exponent + 1), is_nearer_above || rounds_up);
        let mut digits = vec![0; (first - place + 1) as usize];
        for (digit, place) in digits.iter_mut().rev().zip(place..) {
            let sum = self.digit(place) + u8::from(carry);
            (*digit, carry) = (sum % 10, sum == 10);
        }
        Self::new(first, &digits)
    }

    /// The digits with a point after that of `10^point`, and so many after the point.
    #[inline(never)]
    pub fn text(&self, point: i32, decimals: i32) -> String {
        let mut text = String::new();
        for place in (point - decimals..self.exponent.max(point) + 1).rev() {
            text.push(char::from(b'0' + self.digit(place)));
            if place == point {
                text.push('.');
            }
        }
        text
    }
}

/// Shows a float of a dtype in its fewest digits, as `1.0`, `2.5e-7` or `NaN`.
pub struct Shortest(pub f64, pub DType);

impl fmt::Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let &Self(value, dtype) = self;
        if value.is_nan() {
            return f.write_str("NaN");
        }
        if value.is_sign_negative() || f.sign_plus() {
            f.write_str(if value.is_sign_negative() { "-" } else { "+" })?;
        }
        if value.is_infinite() {
            return f.write_str("inf");
        }
        let number = Decimal::shortest(value.abs(), dtype);
        let point = if (-4..16).contains(&number.exponent) { 0 } else { number.exponent };
        let text = number.text(point, number.decimals(point).max((point == 0).into()));
        if point == 0 {
            return f.write_str(&text);
        }
        write!(f, "{}e{point}", text.strip_suffix(".").unwrap_or(&text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scattered bit patterns, and each power of two with its neighbours.
    fn patterns(fraction_bits: u32, exponents: u64) -> impl Iterator<Item = u64> {
        let powers = (1..exponents).map(move |exponent| exponent << fraction_bits);
        let scattered = (0..2000u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let scattered = scattered.map(move |bits| bits % (exponents << fraction_bits));
        powers.flat_map(|bits| [bits - 1, bits, bits + 1]).chain(scattered).chain(1..40)
    }

    /// Rust breaks a tie between two last digits upwards, and NumPy to the even one.
    fn assert_same_but_for_ties(value: f64, dtype: DType, wanted: String) {
        let short = Decimal::shortest(value, dtype);
        let is_tie = Decimal::exact(value).digits.len() == short.digits.len() + 1;
        let found = Shortest(value, dtype).to_string();
        assert!(found == wanted || is_tie && found.len() == wanted.len(), "{found} for {wanted}");
    }

    #[test]
    fn the_shortest_digits_are_rusts() {
        for value in patterns(52, 2047).map(f64::from_bits).chain([1e23, 1e16, 1e-4, f64::MAX]) {
            assert_same_but_for_ties(value, DType::Float64, format!("{value:?}"));
            assert_eq!(Shortest(-value, DType::Float64).to_string().parse(), Ok(-value));
        }
        for value in patterns(23, 255).map(|bits| f32::from_bits(bits as u32)) {
            assert_same_but_for_ties(value.into(), DType::Float32, format!("{value:?}"));
            assert_eq!(Shortest(value.into(), DType::Float32).to_string().parse(), Ok(value));
        }
    }

    #[test]
    fn rounded_digits_are_rusts() {
        let halves = [0.5, 1.5, 2.5, 0.125, 0.375, 9.9999, 0.06, 0.0004];
        for (at, value) in patterns(52, 2047).map(f64::from_bits).chain(halves).enumerate() {
            for decimals in [1, 2, 3 + at % 200] {
                let found = Decimal::exact(value).rounded(-(decimals as i32));
                assert_eq!(found.text(0, decimals as i32), format!("{value:.decimals$}"));
            }
        }
    }
}
