//! Functions written without branches, tables or calls, so that loops over them vectorise. A lane
//! does the same arithmetic as a scalar, so a result does not depend on its place in the array.

use super::Real;
use super::coefficients::*;
use std::f64::consts::FRAC_1_PI;

/// The sines and cosines here and in `pairs` hold up to this magnitude.
pub const ANGLE_LIMIT: f64 = (1 << 20) as f64;

/// Constants in parts whose leading ones are short, so that their multiples are exact.
const LN_2_SINGLE: [f64; 2] = [0.693145751953125, 1.4286068203094173e-6];
const PI_PARTS: [f64; 2] = [3.1415926218032837, 3.178650954705639e-8];

/// Sums the even and the odd powers apart, which halves the chain of dependent operations.
#[inline(always)]
pub fn polynomial<T: Real, const N: usize>(x: T, coefficients: &[f64; N]) -> T {
    let square = x * x;
    let mut sums = [T::zero(); 2];
    for power in (0..N).rev() {
        let (sum, term) = (&mut sums[power % 2], T::of(coefficients[power]));
        *sum = if power + 2 < N { *sum * square + term } else { term };
    }
    sums[0] + x * sums[1]
}

/// Lets NaN through.
#[inline(always)]
fn clamp(x: f32, limit: f32) -> f32 {
    let x = if x > limit { limit } else { x };
    if x < -limit { -limit } else { x }
}

#[inline(always)]
fn exp_near_zero(r: f32) -> f32 {
    1.0 + (r + r * r * polynomial(r, &EXP_SINGLE))
}

/// `exp(r) * 2^k` for a small `r`, where `rounded` is `k + ROUNDER`.
#[inline(always)]
pub fn scaled_exp(r: f32, rounded: f32) -> f32 {
    // Two factors, which are normal even where `2^k` is not.
    let both = rounded.to_bits().wrapping_add(2 * 127);
    let power = |biased: u32| f32::from_bits(biased << 23);
    exp_near_zero(r) * power(both >> 1) * power(both - (both >> 1))
}

/// The arguments of `scaled_exp`.
#[inline(always)]
pub fn reduced_for_exp(x: f32) -> (f32, f32) {
    whole_octaves(clamp(x, 150.0))
}

/// `x` less the nearest multiple `k` of `ln(2)`, and `k + ROUNDER`.
#[inline(always)]
fn whole_octaves(x: f32) -> (f32, f32) {
    let rounded = x * std::f32::consts::LOG2_E + f32::ROUNDER;
    let (k, [high, low]) = (rounded - f32::ROUNDER, LN_2_SINGLE.map(f32::of));
    (x - k * high - k * low, rounded)
}

#[inline(always)]
pub fn expit(x: f32) -> f32 {
    let (r, rounded) = reduced_for_exp(-x);
    (1.0 + scaled_exp(r, rounded)).recip()
}

#[inline(always)]
pub fn log(x: f32) -> f32 {
    const LIFT: u8 = 60;
    let is_subnormal = x < f32::MIN_POSITIVE;
    let (m, k) = split_exponent(if is_subnormal { x * (1u64 << LIFT) as f32 } else { x });
    let k = k - if is_subnormal { LIFT.into() } else { 0.0 };

    // log(1 + f) is 2 atanh(s), arranged so that the exact term f leads.
    let f = m - 1.0;
    let s = f / (m + 1.0);
    let (z, half_square, [high, low]) = (s * s, 0.5 * f * f, LN_2_SINGLE.map(f32::of));
    let small = s * (half_square + z * polynomial(z, &LOG_SINGLE)) + k * low - half_square;

    let outside = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    let result = if x > 0.0 { small + f + k * high } else { outside };
    if x == f32::INFINITY { x } else { result }
}

/// `(m, k)` with `x = m * 2^k` and `m` from `sqrt(1/2)` to `sqrt(2)`, if `x` is normal and positive.
#[inline(always)]
fn split_exponent(x: f32) -> (f32, f32) {
    let least = std::f32::consts::FRAC_1_SQRT_2.to_bits();
    let bits = x.to_bits().wrapping_add(1f32.to_bits() - least);
    let biased = f32::from_bits(f32::ROUNDER.to_bits() | bits >> 23);
    (f32::from_bits((bits & ((1 << 23) - 1)) + least), biased - (f32::ROUNDER + 127.0))
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    // From 10 on the result rounds to 1, so the exponential's power of two is never out of range.
    let (size, z) = (if x.abs() > 10.0 { 10.0 } else { x.abs() }, x * x);
    let (r, rounded) = whole_octaves(size + size);
    let octaves = f32::from_bits((rounded.to_bits() << 23).wrapping_add(1f32.to_bits()));
    let near_one = 1.0 - 2.0 / (exp_near_zero(r) * octaves + 1.0);
    let near_zero = size + size * z * polynomial(z, &TANH_SINGLE);
    if size < 0.625 { near_zero } else { near_one }.copysign(x)
}

/// `sin(x + half_turns * pi)`, where `half_turns` is 0 or 1/2. Double precision lets one polynomial
/// cover half a turn, and keeps the results next to the zeros accurate.
#[inline(always)]
fn shifted_sin_single(x: f32, half_turns: f64) -> f32 {
    let x = f64::from(x);
    let rounded = x * FRAC_1_PI + half_turns + f64::ROUNDER;
    let k = rounded - f64::ROUNDER - half_turns;
    let r = x - k * PI_PARTS[0] - k * PI_PARTS[1];
    let sine = r * (1.0 + r * r * polynomial(r * r, &SIN_SINGLE));
    f64::from_bits(sine.to_bits() ^ rounded.to_bits() << 63) as f32
}

#[inline(always)]
pub fn sin_single(x: f32) -> f32 {
    shifted_sin_single(x, 0.0)
}

#[inline(always)]
pub fn cos_single(x: f32) -> f32 {
    shifted_sin_single(x, 0.5)
}

#[inline(always)]
pub fn hypot_single(x: f32, y: f32) -> f32 {
    let (wide_x, wide_y) = (f64::from(x), f64::from(y));
    let length = (wide_x * wide_x + wide_y * wide_y).sqrt() as f32;
    if x.is_infinite() | y.is_infinite() { f32::INFINITY } else { length }
}

/// Faster than `libm::hypot`, and within about 1 ULP.
#[inline(always)]
pub fn modulus(x: f64, y: f64) -> f64 {
    const UP: f64 = f64::from_bits((1023 + 600) << 52);
    let size = x.abs() + y.abs();
    let (scale, undo) = if size > 1e150 { (1.0 / UP, UP) } else { (1.0, 1.0) };
    let (scale, undo) = if size < 1e-140 { (UP, 1.0 / UP) } else { (scale, undo) };
    let length = ((x * scale).powi(2) + (y * scale).powi(2)).sqrt() * undo;
    if x.is_infinite() | y.is_infinite() { f64::INFINITY } else { length }
}
