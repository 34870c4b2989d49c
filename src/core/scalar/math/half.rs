//! float16 as its bits. The conversions have no branches, so they vectorise, and keep a NaN's
//! payload.

const SIGN: u32 = 0x8000;
const INFINITY: u32 = 0x7c00;
const LEAST_NORMAL: u32 = 0x0400;
/// How many more fraction bits float32 has.
const SHIFT: u32 = 13;
/// The difference of the two exponent biases, in float32's exponent field.
const REBIAS: u32 = (127 - 15) << 23;
/// The float32 whose last place is worth the least float16, 2^-24.
const SUBNORMAL_BASE: f32 = 0.5;

#[inline]
pub fn widen(bits: u16) -> f32 {
    let (sign, magnitude) = (u32::from(bits) & SIGN, u32::from(bits) & !SIGN);
    let subnormal = f32::from_bits(SUBNORMAL_BASE.to_bits() + magnitude) - SUBNORMAL_BASE;
    let normal = (magnitude << SHIFT) + if magnitude < INFINITY { REBIAS } else { 2 * REBIAS };
    f32::from_bits(sign << 16 | if magnitude < LEAST_NORMAL { subnormal.to_bits() } else { normal })
}

/// Rounds to nearest, ties to even.
#[inline]
pub fn narrow(value: f32) -> u16 {
    let bits = value.abs().to_bits();
    let subnormal = (value.abs() + SUBNORMAL_BASE).to_bits().wrapping_sub(SUBNORMAL_BASE.to_bits());
    let rounding = (1 << (SHIFT - 1)) - 1 + (bits >> SHIFT & 1);
    let normal = ((bits + rounding).wrapping_sub(REBIAS) >> SHIFT).min(INFINITY);
    let nan = INFINITY | (bits >> SHIFT & (LEAST_NORMAL - 1)).max(1);
    let number = if bits < (LEAST_NORMAL << SHIFT) + REBIAS { subnormal } else { normal };
    (value.to_bits() >> 16 & SIGN | if value.is_nan() { nan } else { number }) as u16
}

pub fn next_after(from: u16, toward: u16) -> u16 {
    let (x, y) = (widen(from), widen(toward));
    if x.is_nan() || x == y {
        from
    } else if y.is_nan() {
        toward
    } else if x == 0.0 {
        toward & SIGN as u16 | 1
    } else if (x < y) == (x > 0.0) {
        from + 1
    } else {
        from - 1
    }
}
