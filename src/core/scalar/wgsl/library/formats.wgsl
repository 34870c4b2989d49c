// The layouts of floats and complex numbers, and the conversions between them.

const SIGN_f16 = 0x8000u;
const INF_f16 = 0x7c00u;
const NAN_f16 = 0x7e00u;
const ONE_f16 = 0x3c00u;

const SIGN_f32 = SIGN;
const INF_f32 = 0x7f800000u;
const NAN_f32 = 0x7fc00000u;
const ONE_f32 = 0x3f800000u;
const HALF_f32 = 0x3f000000u;
const DEGREE_f32 = 0x3c8efa35u;
const RADIAN_f32 = 0x42652ee0u;
const FRACTION_BITS_f32 = 23;

const SIGN_f64 = vec2(0u, SIGN);
const INF_f64 = vec2(0u, 0x7ff00000u);
const NAN_f64 = vec2(0u, 0x7ff80000u);
const ONE_f64 = vec2(0u, 0x3ff00000u);
const HALF_f64 = vec2(0u, 0x3fe00000u);
const DEGREE_f64 = vec2(0xa2529d39u, 0x3f91df46u);
const RADIAN_f64 = vec2(0x1a63c1f8u, 0x404ca5dcu);
const FRACTION_BITS_f64 = 52;

fn real_c64(z: vec2<u32>) -> u32 { return z.x; }
fn imag_c64(z: vec2<u32>) -> u32 { return z.y; }
fn real_c128(z: vec4<u32>) -> vec2<u32> { return z.xy; }
fn imag_c128(z: vec4<u32>) -> vec2<u32> { return z.zw; }

fn exponent_f32(a: u32) -> i32 { return i32((a >> 23u) & 0xffu) - 127; }
fn exponent_f64(a: vec2<u32>) -> i32 { return i32((a.y >> 20u) & 0x7ffu) - 1023; }

// The bits of |a|, with a subnormal given its leading one and an exponent field below 1. That of zero is -149.
fn normal_f32(a: u32) -> i32 {
  let size = i32(abs_f32(a));
  return select(size, bitcast<i32>(f32(size)) - 0x4a800000, size < 0x800000);
}

// An infinity or NaN unpacks as a number too large for its format.
fn unpack_f16(a: u32) -> Wide { return unpack_f32(f32_from_f16(a)); }

fn unpack_f32(a: u32) -> Wide {
  let bits = normal_f32(a);
  let digits = select((u32(bits) * 0x100u) | SIGN, 0u, iszero_f32(a));
  return Wide(a & SIGN, select((bits >> 23u) - 127, ZERO_EXPONENT, digits == 0u), vec2(0u, digits));
}

fn unpack_f64(a: vec2<u32>) -> Wide {
  let digits = up_u64(a, 11u);
  var x = Wide(a.y & SIGN, exponent_f64(a), digits | SIGN_f64);
  if x.exponent == -1023 { x = normalize_wide(x.sign, -1022, digits); }
  return x;
}

fn unpack_u64(a: vec2<u32>) -> Wide { return normalize_wide(0u, 63, a); }
fn unpack_i64(a: vec2<u32>) -> Wide { return normalize_wide(a.y & SIGN, 63, abs_i64(a)); }

// The magnitude nearest to x, ties to even, in a format of one word.
fn round_narrow(x: Wide, fraction_bits: u32, bias: i32) -> u32 {
  let biased = min(x.exponent + bias, 2 * bias + 1);
  let dropped = u32(max(1 - biased, 0)) + 31u - fraction_bits;
  let kept = down_u32(x.digits.y, dropped);
  let rest = (x.digits.y << (32u - dropped)) | u32(x.digits.x != 0u) | (kept & 1u);
  let rounded = kept + u32((rest > SIGN) & (dropped <= 32u));
  return min(u32(max(biased - 1, 0)) * (1u << fraction_bits) + rounded, u32(2 * bias + 1) << fraction_bits);
}

fn round_f16(x: Wide) -> u32 { return (x.sign >> 16u) | round_narrow(x, 10u, 15); }
fn round_f32(x: Wide) -> u32 { return x.sign | round_narrow(x, 23u, 127); }

fn round_f64(x: Wide) -> vec2<u32> {
  var digits = x.digits;
  if x.exponent < -1022 { digits = down_sticky_u64(digits, u32(-1022 - x.exponent)); }
  let kept = down_u64(digits, 11u);
  let carry = u32(((digits.x & 0x7ffu) | (kept.x & 1u)) > 0x400u);
  let magnitude = add_u64(kept, vec2(carry, u32(max(x.exponent + 1022, 0)) * 0x100000u));
  return select(magnitude, INF_f64, x.exponent > 1023) | vec2(0u, x.sign);
}

fn f32_from_f16(a: u32) -> u32 {
  let magnitude = abs_f16(a);
  let normal = (magnitude << 13u) + select(0x70000000u, 0x38000000u, isfinite_f16(a));
  let subnormal = bitcast<u32>(f32(magnitude) * 0x1p-24f) & ~SIGN;
  return ((a & SIGN_f16) << 16u) | select(normal, subnormal, magnitude < 0x400u);
}

fn f64_from_f32(a: u32) -> vec2<u32> {
  let bits = normal_f32(a);
  let high = u32(bits >> 3u) + select(0x70000000u, 0x38000000u, isfinite_f32(a));
  return vec2(u32(bits) * 0x20000000u, (a & SIGN) | select(high, 0u, iszero_f32(a)) | select(0u, NAN_f64.y, isnan_f32(a)));
}

fn f64_from_f16(a: u32) -> vec2<u32> { return f64_from_f32(f32_from_f16(a)); }

// A NaN keeps its sign and the top of its payload.
fn f16_from_f32(a: u32) -> u32 {
  let nan = select(0u, max((a >> 13u) & 0x3ffu, 1u), isnan_f32(a));
  return round_f16(unpack_f32(a)) | nan;
}

fn f16_from_f64(a: vec2<u32>) -> u32 {
  let nan = select(0u, NAN_f16 | ((a.y >> 10u) & 0x3ffu), isnan_f64(a));
  return round_f16(unpack_f64(a)) | nan;
}

fn f32_from_f64(a: vec2<u32>) -> u32 {
  let nan = select(0u, NAN_f32 | (down_u64(a, 29u).x & 0x7fffffu), isnan_f64(a));
  return round_f32(unpack_f64(a)) | nan;
}

// As on x86-64, what is out of range gives the least integer.
fn truncate_i64(x: Wide) -> vec2<u32> {
  let whole = negate_if_u64(down_u64(x.digits, u32(63 - x.exponent)), x.sign != 0u);
  return select(whole, SIGN_i64, x.exponent > 62);
}

fn truncate_i32(x: Wide) -> u32 {
  let whole = negate_if_u32(down_u32(x.digits.y, u32(31 - x.exponent)), x.sign != 0u);
  return select(whole, SIGN, x.exponent > 30);
}

fn truncate_u64(x: Wide, nan: bool) -> vec2<u32> {
  let large = (x.sign == 0u) & (x.exponent > 62) & !nan;
  return select(truncate_i64(x), select(vec2(0u), x.digits, x.exponent == 63), large);
}
