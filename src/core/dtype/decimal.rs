//! Floats as decimal text. The standard library's formatting is faster, and a far larger download.

use std::fmt;

/// A number without its sign. Those above zero are ordered by value.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal {
    /// The power of ten of the first digit.
    pub exponent: i32,
    /// Neither the first nor the last is zero.
    digits: Vec<u8>,
}

/// A finite size as `whole * 2^power`.
fn binary_parts(size: f64) -> (u64, i32) {
    let (field, fraction) = (size.abs().to_bits() >> 52, size.to_bits() & ((1 << 52) - 1));
    (fraction | u64::from(field > 0) << 52, field.max(1) as i32 - 1075)
}

impl Decimal {
    fn new(mut digits: Vec<u8>, exponent: i32) -> Self {
        while digits.pop_if(|digit| *digit == 0).is_some() {}
        Self { exponent: if digits.is_empty() { 0 } else { exponent }, digits }
    }

    fn from_binary(whole: u64, power: i32) -> Self {
        // To halve is to multiply by five and move the point.
        let base: u64 = if power < 0 { 5 } else { 2 };
        let (mut digits, mut carry, mut left) = (Vec::new(), whole, power.unsigned_abs());
        loop {
            while carry > 0 {
                digits.push((carry % 10) as u8);
                carry /= 10;
            }
            if left == 0 {
                break;
            }
            let steps = left.min(25);
            let factor = base.pow(steps);
            left -= steps;
            for digit in &mut digits {
                carry += u64::from(*digit) * factor;
                (*digit, carry) = ((carry % 10) as u8, carry / 10);
            }
        }
        digits.reverse();
        let exponent = digits.len() as i32 - 1 + power.min(0);
        Self::new(digits, exponent)
    }

    /// All the digits of a finite float.
    pub fn exact(value: f64) -> Self {
        let (whole, power) = binary_parts(value);
        Self::from_binary(whole, power)
    }

    /// The fewest digits that tell a finite float from its neighbours.
    pub fn shortest(value: f64) -> Self {
        let (exact, (whole, power)) = (Self::exact(value), binary_parts(value));
        if whole == 0 {
            return exact;
        }
        // Below a power of two the gaps are half as wide.
        let below = if whole == 1 << 52 && power > -1074 { 1 } else { 2 };
        let low = Self::from_binary(4 * whole - below, power - 2);
        let high = Self::from_binary(4 * whole + 2, power - 2);
        for count in 1..exact.digits.len() {
            for short in [exact.rounded(count as i32), exact.cut(count, true)] {
                if low < short && short < high || whole % 2 == 0 && (short == low || short == high)
                {
                    return short;
                }
            }
        }
        exact
    }

    /// The first `count` digits, with the last of them raised by one if `is_raised`.
    fn cut(&self, count: usize, is_raised: bool) -> Self {
        let mut digits = self.digits[..count].to_vec();
        if is_raised {
            while digits.pop_if(|digit| *digit == 9).is_some() {}
            let Some(last) = digits.last_mut() else {
                return Self::new(vec![1], self.exponent + 1);
            };
            *last += 1;
        }
        Self::new(digits, self.exponent)
    }

    /// The nearest number of `count` digits, or the even one of two.
    pub fn rounded(&self, count: i32) -> Self {
        let Ok(kept) = usize::try_from(count) else { return Self::new(Vec::new(), 0) };
        let Some(&next) = self.digits.get(kept) else { return self.clone() };
        let is_tie = next == 5 && kept + 1 == self.digits.len();
        self.cut(kept, if is_tie { self.digit(count - 1) % 2 == 1 } else { next >= 5 })
    }

    fn digit(&self, at: i32) -> u8 {
        self.digits.get(at as usize).copied().unwrap_or(0)
    }

    /// How many digits follow the first.
    pub fn decimals(&self) -> usize {
        self.digits.len().saturating_sub(1)
    }

    /// The text of this number over `10^exponent`, with a point and so many digits after it.
    pub fn mantissa(&self, exponent: i32, decimals: usize) -> String {
        let (first, mut text) = (self.exponent - exponent, String::new());
        for place in (-(decimals as i32)..=first.max(0)).rev() {
            text.push(char::from(b'0' + self.digit(first - place)));
            if place == 0 {
                text.push('.');
            }
        }
        text
    }
}

/// Shows a float as `{:?}` does. The only flag that it heeds is `+`.
pub struct Shown(pub f64);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_nan() {
            return f.write_str("NaN");
        }
        let plus = if f.sign_plus() { "+" } else { "" };
        f.write_str(if self.0.is_sign_negative() { "-" } else { plus })?;
        if self.0.is_infinite() {
            return f.write_str("inf");
        }
        let short = Decimal::shortest(self.0);
        let (exponent, decimals) = (short.exponent, short.decimals());
        if (-4..16).contains(&exponent) {
            return f.write_str(&short.mantissa(0, (decimals as i32 - exponent).max(1) as usize));
        }
        let mantissa = short.mantissa(exponent, decimals);
        write!(f, "{}e{exponent}", mantissa.strip_suffix('.').unwrap_or(&mantissa))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples() -> impl Iterator<Item = f64> {
        let scattered = (0..3000u64).map(|k| f64::from_bits(k.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let powers_of_two = (0..2048).map(|field| f64::from_bits(field << 52));
        let ordinary = (0..2000).flat_map(|k| [f64::from(k) / 512.0, f64::from(k) / 1e5]);
        let edges = [-0.0, 5e-324, f64::MAX, f64::NAN, 1e23, 1e16, 1e15, 9.5e-9, 0.999_999_999];
        scattered.chain(powers_of_two).chain(ordinary).chain(edges)
    }

    #[test]
    fn the_shortest_text_reads_back_and_is_as_short_as_the_standard_one() {
        for value in samples() {
            let (text, standard) = (format!("{:+}", Shown(value)), format!("{value:+?}"));
            // Of two texts that are equally near, the standard library may take the odd one.
            let is_as_good = text.len() == standard.len() && text.parse() == Ok(value);
            assert!(text == standard || is_as_good, "{text} for {standard}");
        }
    }

    #[test]
    fn rounding_matches_the_standard_library() {
        for size in samples().map(f64::abs).filter(|size| size.is_finite()) {
            let exact = Decimal::exact(size);
            assert_eq!(exact.rounded(exact.exponent + 9).mantissa(0, 8), format!("{size:.8}"));
            let short = exact.rounded(4);
            let text = format!("{}e{}", short.mantissa(short.exponent, 3), short.exponent);
            assert_eq!(text, format!("{size:.3e}"));
        }
    }
}
