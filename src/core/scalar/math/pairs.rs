//! float64 functions of ordinary arguments, two at a time. Each gives NaN for the other arguments,
//! which `loops::pairs` then hands to a slower function. `exp` and `log_parts` follow Tang's
//! table-driven method.

use super::Real;
use super::coefficients::*;
use super::tables::{ExpTable, LEAST_MANTISSA, LogTable, STEP_BITS, STEPS};
use super::vector::ANGLE_LIMIT;
use crate::vector::Pair;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LN_2, LOG2_E};

/// A number as the sum of a leading part and a small rest.
pub type Parts = [Pair; 2];

const MANTISSA: u64 = (1 << 52) - 1;
const ONE: u64 = 1f64.to_bits();
/// The leading parts are short, so that their multiples are exact.
const HALF_PI_PARTS: [f64; 4] =
    [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];

/// Sums the even and the odd powers apart, which halves the chain of dependent operations.
#[inline(always)]
fn polynomial<const N: usize>(x: Pair, coefficients: &[f64; N]) -> Pair {
    let (square, mut sums) = (x * x, [x; 2]);
    // One loop over all the powers would be too long for the compiler to unroll.
    for (parity, sum) in sums.iter_mut().enumerate() {
        let highest = (N - 1 - parity) / 2;
        *sum = coefficients[2 * highest + parity].into();
        for power in (0..highest).rev() {
            *sum = *sum * square + coefficients[2 * power + parity];
        }
    }
    sums[0] + x * sums[1]
}

/// The leading 26 bits, of which any two have an exact product.
#[inline(always)]
fn shortened(x: Pair) -> Pair {
    x & Pair::of_bits(u64::MAX << 27)
}

/// Zero for a positive, normal and finite number, and otherwise NaN.
#[inline(always)]
fn abnormality(x: Pair) -> Pair {
    x.lt(f64::MIN_POSITIVE) | (x * 0.0)
}

/// `[m, k]` with `x = m * 2^k`, where the bits of `m` are `least` or up to twice as large a number.
#[inline(always)]
fn split_exponent(x: Pair, least: u64) -> [Pair; 2] {
    let bits = x.add_bits(Pair::of_bits(ONE - least));
    let k = (bits.shift_right(52) | f64::ROUNDER) - (f64::ROUNDER + 1023.0);
    [(bits & Pair::of_bits(MANTISSA)).add_bits(Pair::of_bits(least)), k]
}

/// The arguments of `exp_reduced` for `x`: what is left after a whole number of steps, and that
/// number plus `ROUNDER`.
#[inline(always)]
pub fn reduce_for_exp(x: Pair) -> [Pair; 2] {
    let rounded = x * (LOG2_E * STEPS as f64) + f64::ROUNDER;
    let (k, [high, low]) = (rounded - f64::ROUNDER, LN_2_SHORT.map(|part| part / STEPS as f64));
    [x - k * high - k * low, rounded]
}

/// The same for a power of two.
#[inline(always)]
pub fn reduce_for_exp2(x: Pair) -> [Pair; 2] {
    let rounded = x * STEPS as f64 + f64::ROUNDER;
    let r = (x - (rounded - f64::ROUNDER) * (1.0 / STEPS as f64)) * LN_2;
    [r | x.abs().gt(990.0), rounded]
}

/// The same for an exponent in two parts.
#[inline(always)]
pub fn reduce_parts_for_exp([high, low]: Parts) -> [Pair; 2] {
    let [r, rounded] = reduce_for_exp(high);
    [(r + low) | high.abs().gt(690.0), rounded]
}

/// The exponential less `offset`, if it is far from the ends of the range.
#[inline(always)]
pub fn exp_reduced([r, rounded]: [Pair; 2], offset: f64, table: &ExpTable) -> Pair {
    let [first, second] = rounded.low_words().map(|k| Pair::load(&table[k as usize % STEPS]));
    let [power, excess] = first.zip(second);
    let scale = power.add_bits(rounded.shift_left(52 - STEP_BITS));
    (scale - offset) + scale * (excess + r + r * r * polynomial(r, &EXP_STEP))
}

/// Turns the result of `exp_reduced` for `x` into 0 where that is right, and NaN where it is wrong.
#[inline(always)]
pub fn limit_exp(result: Pair, x: Pair) -> Pair {
    (result | x.abs().gt(690.0)).unless(x.lt(-746.0))
}

/// `exp(x) - 1`, from a value of it that is accurate unless `x` is small.
#[inline(always)]
pub fn expm1(rough: Pair, x: Pair) -> Pair {
    let near_zero = x + x * x * polynomial(x, &EXP_DOUBLE);
    x.abs().lt(0.34).select(near_zero, rough) | x.signs() | x.gt(690.0)
}

/// `sinh(x)`, from `exp(|x|)`.
#[inline(always)]
pub fn sinh(exponential: Pair, x: Pair) -> Pair {
    let (size, z) = (x.abs(), x * x);
    let near_zero = size + size * z * polynomial(z, &SINH);
    let far = exponential * 0.5 - Pair::splat(0.5) / exponential;
    size.lt(1.0).select(near_zero, far) | x.signs()
}

#[inline(always)]
pub fn log(x: Pair) -> Pair {
    let [m, k] = split_exponent(x, FRAC_1_SQRT_2.to_bits());
    // log(1 + f) is 2 atanh(s), arranged so that the exact term f leads.
    let (f, [high, low]) = (m - 1.0, LN_2_DOUBLE);
    let s = f / (m + 1.0);
    let (z, half_square) = (s * s, f * f * 0.5);
    let small = s * (half_square + z * polynomial(z, &LOG_DOUBLE)) + k * low - half_square;
    small + f + (k * high + abnormality(x))
}

/// The logarithm to about 64 bits, of which the leading part has 26.
#[inline(always)]
pub fn log_parts(x: Pair, table: &LogTable) -> Parts {
    let [m, k] = split_exponent(x, LEAST_MANTISSA);
    let steps = x.add_bits(Pair::of_bits(ONE - LEAST_MANTISSA)).shift_right(52 - STEP_BITS);
    let [first, second] = steps.low_words().map(|step| &table[step as usize % STEPS]);
    let [inverse, log_c] = Pair::load(&first.leading).zip(Pair::load(&second.leading));

    // `m / c = 1 + r`. With `m` rounded to 13 bits, both parts of `r` are exact, and so is `exact`.
    let short = m.add_bits(Pair::of_bits(1 << 39)) & Pair::of_bits(u64::MAX << 40);
    let (r_high, r_low) = (short * inverse - 1.0, (m - short) * inverse);
    let (r, half, [high, low]) = (r_high + r_low, r_high * 0.5, LN_2_DOUBLE);
    let exact = (k * high + log_c) + (r_high - r_high * half);

    let tails = k * low + Pair::new(first.rest, second.rest) - r_low * (half + r * 0.5);
    let rest = tails + r * r * r * polynomial(r, &LOG_STEP);
    let leading = shortened(exact + r_low + rest);
    [leading, (exact - leading + r_low + rest) + abnormality(x)]
}

/// The product with a factor whose leading part has 26 bits too.
#[inline(always)]
pub fn times([high, low]: Parts, [factor_high, factor_low]: Parts) -> Parts {
    [high * factor_high, high * factor_low + low * (factor_high + factor_low)]
}

/// `log(1 + x)`, from the logarithm of that sum as it is rounded.
#[inline(always)]
pub fn log1p(x: Pair, [high, low]: Parts) -> Pair {
    let sum = x + 1.0;
    // Near 0, the lost part is too large a share of the result for a correction of first order.
    let lost = (x - (sum - 1.0)) / sum;
    x.abs().lt(1e-9).select(x - x * x * 0.5, high + (low + lost))
}

/// `y log(|x|)`, from the logarithm.
#[inline(always)]
pub fn power_exponent(y: Pair, logarithm: Parts) -> Parts {
    times(logarithm, [shortened(y), y - shortened(y)])
}

/// `x^y`, from `|x|^y`. The exponents that `real::power` treats apart are left to it.
#[inline(always)]
pub fn signed_power(x: Pair, y: Pair, magnitude: Pair) -> Pair {
    let rounded = y + f64::ROUNDER;
    let is_complex = x.lt(0.0) & (rounded - f64::ROUNDER).ne(y);
    let is_apart = y.eq(2.0) | y.eq(0.5) | y.eq(-1.0) | y.abs().gt(1e15);
    magnitude | x & rounded.shift_left(63) | is_complex | is_apart
}

/// What is left of an angle after a whole number of quarter turns, in two parts, and that number
/// plus `ROUNDER`.
#[inline(always)]
pub fn reduce_angle(x: Pair) -> [Pair; 3] {
    let rounded = x * FRAC_2_PI + f64::ROUNDER;
    let (k, [first, second, third, fourth]) = (rounded - f64::ROUNDER, HALF_PI_PARTS);
    let exact = x - k * first;
    let rough = exact - k * second;
    let r = rough - k * third;
    // The tail gathers what the subtractions round away.
    let tail = (exact - rough - k * second) + (rough - r - k * third) - k * fourth;
    [r | x.abs().gt(ANGLE_LIMIT), tail, rounded]
}

/// The sine and the cosine of what is left of an angle after `quadrant` quarter turns.
#[derive(Clone, Copy)]
pub struct Reduced {
    sine: Parts,
    cosine: Parts,
    /// In the lowest bits.
    quadrant: Pair,
}

impl Reduced {
    #[inline(always)]
    pub fn new([r, tail, quadrant]: [Pair; 3]) -> Self {
        let (z, one) = (r * r, Pair::splat(1.0));
        let leading = one - z * 0.5;
        let rest = (one - leading - z * 0.5) + (z * z * polynomial(z, &COS_DOUBLE) - r * tail);
        let sine = [r, r * z * polynomial(z, &SIN_DOUBLE) + tail * leading];
        Self { sine, cosine: [leading, rest], quadrant }
    }

    /// The sine of the whole angle and some more quarter turns.
    #[inline(always)]
    pub fn sin(self, quarter_turns: u64) -> Pair {
        let (Self { sine: [r, tail], cosine: [high, low], .. }, quadrant) =
            (self, self.quadrant.add_bits(Pair::of_bits(quarter_turns)));
        is_odd(quadrant).select(high + low, (r + tail) | r.signs())
            ^ quadrant.shift_left(62).signs()
    }

    /// A short quotient, and a correction from its exact remainder.
    #[inline(always)]
    pub fn tan(self) -> Pair {
        let (Self { sine, cosine, .. }, is_odd) = (self, is_odd(self.quadrant));
        let either = |a: Parts, b: Parts| [is_odd.select(a[0], b[0]), is_odd.select(a[1], b[1])];
        let ([high, low], [over_high, over_low]) = (either(cosine, sine), either(sine, cosine));
        let over = over_high + over_low;
        let (inverse, short) = (Pair::splat(1.0) / over, shortened(over));
        let rough = shortened((high + low) * inverse);
        let remainder = high - rough * short + low - rough * (over_high - short + over_low);
        ((rough + remainder * inverse) | sine[0].signs()) ^ is_odd.signs()
    }
}

/// A mask of the lanes whose lowest bit is set.
#[inline(always)]
fn is_odd(bits: Pair) -> Pair {
    (bits.shift_left(63) | 1.0).lt(0.0)
}

/// The arcsine of `|x|` up to 1/2. Beyond, half its distance from a quarter turn.
#[inline(always)]
pub fn reduced_arcsin(x: Pair) -> Parts {
    let (size, is_far) = (x.abs(), x.abs().gt(0.5));
    let z = is_far.select(Pair::splat(0.5) - size * 0.5, x * x);
    let s = is_far.select(z.sqrt(), size);
    let short = shortened(s);
    // The least float keeps 0 from being divided by itself.
    let rest = is_far.select((z - short * short) / (s + short + f64::MIN_POSITIVE), s - short);
    [short, rest + s * z * polynomial(z, &ARCSIN)]
}

/// A number of eighth turns, and a multiple of an angle that is small or short beside them.
#[inline(always)]
fn turned(eighths: Pair, factor: Pair, [high, low]: Parts) -> Pair {
    (eighths * QUARTER_PI[0] + factor * high) + (eighths * QUARTER_PI[1] + factor * low)
}

#[inline(always)]
pub fn arcsin(x: Pair, reduced: Parts) -> Pair {
    let is_far = x.abs().gt(0.5);
    turned(is_far & 2.0, is_far.select((-2.0).into(), 1.0.into()), reduced) | x.signs()
}

#[inline(always)]
pub fn arccos(x: Pair, reduced: Parts) -> Pair {
    let is_far = x.abs().gt(0.5);
    let factor = is_far.select(2.0.into(), (-1.0).into()) ^ x.signs();
    turned(is_far.select(x.lt(0.0) & 4.0, 2.0.into()), factor, reduced)
}

/// `arctan2(y, x)` is `base + arctan(t)` for a small `t`, apart from its sign. Gives `t`, and
/// `base` in two parts.
#[inline(always)]
pub fn reduce_for_arctan(y: Pair, x: Pair) -> [Pair; 3] {
    let (is_steep, is_left) = (y.abs().gt(x.abs()), x.lt(0.0));
    let (a, b) = (is_steep.select(x, y).abs(), is_steep.select(y, x).abs());
    // `arctan(a / b)` is measured from that of `c`, which is 0, 1/2 or 1. The numerator is exact.
    let (is_past_half, is_near_one) = (a.gt(b * 0.4375), a.gt(b * 0.6875));
    let stepped = |half: f64, one: f64| is_past_half & is_near_one.select(one.into(), half.into());
    let c = stepped(0.5, 1.0);
    let t = (a - c * b) / (b + c * a);

    let flip = (is_steep ^ is_left).signs();
    let quarters = is_steep.select(2.0.into(), is_left & 4.0);
    let base = |part: usize| {
        quarters * QUARTER_PI[part] + (stepped(ARCTAN_HALF[part], QUARTER_PI[part]) ^ flip)
    };
    [t ^ flip | b.lt(1e-290) | b.gt(1e290) | (x * 0.0 * y).abs(), base(0), base(1)]
}

#[inline(always)]
pub fn arctan_reduced([t, high, low]: [Pair; 3], y: Pair) -> Pair {
    let z = t * t;
    (high + (t + (low + t * z * polynomial(z, &ARCTAN)))) | y.signs()
}

/// `tanh(x)`, from `exp(2 |x|)`.
#[inline(always)]
pub fn tanh(x: Pair, exponential: Pair) -> Pair {
    let (size, z) = (x.abs(), x * x);
    let near_one = Pair::splat(1.0) - Pair::splat(2.0) / (exponential + 1.0);
    let near_zero = size + size * z * polynomial(z, &TANH_DOUBLE);
    size.lt(0.625).select(near_zero, near_one) | x.signs()
}

/// The magnitudes of two complex numbers, where their squares need no scaling.
#[inline(always)]
pub fn modulus(first: Pair, second: Pair) -> Pair {
    let [re, im] = first.zip(second);
    let size = re.abs() + im.abs();
    (re * re + im * im).sqrt() | size.gt(1e150) | size.lt(1e-140) & size.gt(0.0)
}

/// The product of two complex numbers.
#[inline(always)]
pub fn complex_product(a: Pair, b: Pair) -> Pair {
    let [re, im] = a.zip(a);
    re * b + ((im * b.swapped()) ^ Pair::new(-0.0, 0.0))
}

/// Two quotients of complex numbers, with the bits of `complex::divide`.
#[inline(always)]
pub fn complex_quotients(a: [Pair; 2], b: [Pair; 2]) -> [Pair; 2] {
    let ([a_re, a_im], [b_re, b_im]) = (a[0].zip(a[1]), b[0].zip(b[1]));
    let is_steep = b_re.abs().lt(b_im.abs());
    let exchanged = |x: Pair, y: Pair| (is_steep.select(y, x), is_steep.select(x, y));
    let ((large, small), (x, y)) = (exchanged(b_re, b_im), exchanged(a_re, a_im));
    // Dividing by 0 is multiplying each part by infinity.
    let (is_zero, ratio) = (large.eq(0.0) & small.eq(0.0), small / large);
    let scale = Pair::splat(1.0) / (large + small * ratio).unless(is_zero);
    let (from, taken) = exchanged(y, x * ratio);
    (is_zero.select(x, x + y * ratio) * scale).zip(is_zero.select(y, from - taken) * scale)
}
