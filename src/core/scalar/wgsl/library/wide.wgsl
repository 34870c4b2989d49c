// Finite floats with 64 digits and no limit on the exponent, by integer arithmetic. Inexact results
// have their last bit set, so that one operation on float64 operands rounds correctly afterwards.

// digits * 2^(exponent - 63), with the top digit set, or zero with ZERO_EXPONENT.
struct Wide { sign: u32, exponent: i32, digits: vec2<u32> }

const ZERO_EXPONENT = -100000;

fn normalize_wide(sign: u32, exponent: i32, digits: vec2<u32>) -> Wide {
  let zeros = leading_zeros_u64(digits);
  return Wide(sign, select(exponent - i32(zeros), ZERO_EXPONENT, zeros == 64u), up_u64(digits, zeros));
}

fn down_sticky_u64(a: vec2<u32>, n: u32) -> vec2<u32> {
  let rest = a * (2u << (~n & 31u));
  let lost = select(a.x | select(a.y, rest.y, n < 64u), rest.x, n < 32u);
  return down_u64(a, n) | vec2(min(lost, 1u), 0u);
}

fn add_wide(a: Wide, b: Wide) -> Wide {
  let swap = select(a.exponent < b.exponent, less_u64(a.digits, b.digits), a.exponent == b.exponent);
  // Both keep a mark of their last bit, or the difference of two equal numbers would be negative.
  let larger = select(a.digits, b.digits, swap);
  let large = down_u64(larger, 1u) | (larger & ONE_u64);
  let small = down_sticky_u64(select(b.digits, a.digits, swap), u32(abs(a.exponent - b.exponent)) + 1u);
  let sum = add_u64(large, negate_if_u64(small, a.sign != b.sign));
  let sign = select(select(a.sign, b.sign, swap), a.sign & b.sign, iszero_u64(sum));
  return normalize_wide(sign, max(a.exponent, b.exponent) + 1, sum);
}

fn multiply_wide(a: Wide, b: Wide) -> Wide {
  let product = product_u64(a.digits, b.digits);
  let carry = product.w >= SIGN;
  let digits = select(add_u64(product.zw, product.zw), product.zw, carry);
  let exponent = select(a.exponent + b.exponent + i32(carry), ZERO_EXPONENT, product.w == 0u);
  return Wide(a.sign ^ b.sign, exponent, digits | vec2(u32(!iszero_u64(product.xy)), 0u));
}

fn estimate_u64(a: vec2<u32>) -> f32 { return f32(a.y) * 0x1p32f + f32(a.x); }

// Keeps an estimate below the truth, whichever way the hardware rounds.
const UNDERESTIMATE = 1.0f - 0x1p-20f;

// The quotient and remainder of (a * 2^bits) / b, for the first 53 digits of each. The hardware
// guesses 18 bits at a time, and is at most one short.
fn long_divide_wide(a: Wide, b: Wide, bits: i32) -> vec4<u32> {
  let divisor = down_u64(b.digits, 11u);
  let inverse = UNDERESTIMATE / estimate_u64(divisor);
  var rest = down_u64(a.digits, 11u);
  var quotient = vec2(0u);
  for (var left = bits; left > 0; left -= 18) {
    let n = u32(min(left, 18));
    let digit = vec2(u32(estimate_u64(rest) * inverse * f32(1u << n)), 0u);
    rest = subtract_u64(up_u64(rest, n), multiply_u64(digit, divisor));
    quotient = add_u64(up_u64(quotient, n), digit);
  }
  let corrected = vec4(add_u64(quotient, ONE_u64), subtract_u64(rest, divisor));
  return select(corrected, vec4(quotient, rest), less_u64(rest, divisor));
}

// b is not zero.
fn divide_wide(a: Wide, b: Wide) -> Wide {
  let result = long_divide_wide(a, b, 54);
  let digits = up_u64(result.xy, 1u) | vec2(u32(!iszero_u64(result.zw)), 0u);
  return normalize_wide(a.sign ^ b.sign, a.exponent - b.exponent + 8, digits);
}

// |a| >= |b| > 0.
fn fmod_wide(a: Wide, b: Wide) -> Wide {
  return normalize_wide(a.sign, b.exponent + 11, long_divide_wide(a, b, a.exponent - b.exponent).zw);
}

// a is not negative. The root grows by 9 bits at a time, and stays at most one short.
fn sqrt_wide(a: Wide) -> Wide {
  if a.digits.y == 0u { return a; }
  let square = down_u64(a.digits, 11u - u32(a.exponent & 1));
  var inverse = inverseSqrt(estimate_u64(square)) * UNDERESTIMATE;
  var root = vec2(u32(estimate_u64(square) * inverse), 0u);
  var rest = subtract_u64(square, product_u32(root.x, root.x));
  for (var i = 0; i < 3; i++) {
    let digit = vec2(u32(estimate_u64(rest) * inverse * 256.0), 0u);
    rest = subtract_u64(up_u64(rest, 18u), multiply_u64(digit, add_u64(up_u64(root, 10u), digit)));
    root = add_u64(up_u64(root, 9u), digit);
    inverse *= 0x1p-9f;
  }
  let gap = up_u64(root, 1u) | ONE_u64;
  let short = !less_u64(rest, gap);
  let inexact = any(rest != select(vec2(0u), gap, short));
  let digits = up_u64(add_u64(root, vec2(u32(short), 0u)), 10u) | vec2(u32(inexact), 0u);
  return Wide(0u, a.exponent >> 1u, digits);
}
