// Correctly rounded + * / and square root. The hardware's floats only make float32's sums, and
// guess quotients and roots.

fn value_f32(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn bits_f32(x: f32) -> u32 { return bitcast<u32>(x); }

// x * 2^n, for a normal or zero x.
fn scale_f32(x: f32, n: i32) -> u32 {
  let a = bits_f32(x);
  let exponent = select(exponent_f32(a) + n, ZERO_EXPONENT, iszero_f32(a));
  return round_f32(Wide(a & SIGN, exponent, vec2(0u, (a << 8u) | SIGN)));
}

// x * 2^-n as a hardware float, for a result below 2^128. What would fall under 2^-60 stops there.
fn shrink_wide(x: Wide, n: i32) -> f32 {
  let exponent = u32(max(x.exponent - n, -60) + 126) << 23u;
  return value_f32(select(x.sign | (exponent + (((x.digits.y >> 7u) + 1u) >> 1u)), 0u, x.digits.y == 0u));
}

// The hardware adds operands that are scaled so that the larger is near 1. A subnormal sum is exact.
fn add_f32(a: u32, b: u32) -> u32 {
  let sizes = vec2(normal_f32(a), normal_f32(b));
  let scale = (max(sizes.x, sizes.y) & -0x800000) - 0x3f800000;
  let scaled = vec2u(sizes - scale) | (vec2(a, b) & vec2(SIGN));
  let sides = select(scaled, vec2(0u), sizes < sizes.yx - 0x10000000);
  let sum = bits_f32(value_f32(sides.x) + value_f32(sides.y));
  let size = i32(abs_f32(sum)) + scale;
  let rounded = select(size, i32(bitcast<f32>(size + 0x4a800000)), size < 0x800000);
  let result = select(u32(min(rounded, 0x7f800000)) | (sum & SIGN), a & b & SIGN, iszero_f32(sum));
  return select(special_sum_f32(a, b), result, isfinite_f32(a) & isfinite_f32(b));
}

fn multiply_f32(a: u32, b: u32) -> u32 {
  let x = unpack_f32(a);
  let y = unpack_f32(b);
  let product = product_u32(x.digits.y, y.digits.y);
  let carry = product.y >= SIGN;
  let digits = vec2(product.x, product.y + select(product.y, 0u, carry));
  let result = round_f32(Wide(x.sign ^ y.sign, x.exponent + y.exponent + i32(carry), digits));
  return select(special_product_f32(a, b), result, isordinary_f32(a) & isordinary_f32(b));
}

// The hardware guesses 25 bits, lowered by more than its error; the exact remainder corrects them.
fn divide_f32(a: u32, b: u32) -> u32 {
  if !(isordinary_f32(a) & isordinary_f32(b)) { return special_quotient_f32(a, b); }
  let x = unpack_f32(a);
  let y = unpack_f32(b);
  let below = u32(x.digits.y < y.digits.y);
  let dividend = x.digits.y >> (8u - below);
  let divisor = y.digits.y >> 8u;
  let guess = u32(f32(dividend) / f32(divisor) * 0x1p24f) - 16u;
  let rest = (dividend << 24u) - guess * divisor;
  let more = rest / divisor;
  let digits = vec2(rest - more * divisor, (guess + more) << 7u);
  return round_f32(Wide(x.sign ^ y.sign, x.exponent - y.exponent - i32(below), digits));
}

fn sqrt_f32(a: u32) -> u32 {
  if !isordinary_f32(a) | signbit_f32(a) { return special_root_f32(a); }
  let x = unpack_f32(a);
  let square = x.digits.y >> (7u - u32(x.exponent & 1));
  let guess = u32(sqrt(f32(square)) * 0x1p12f) - 24u;
  let near = guess + ((square << 24u) - guess * guess) / (2u * guess);
  let root = near - (((square << 24u) - near * near) >> 31u);
  // A root is never halfway between two floats.
  return (u32((x.exponent >> 1u) + 126) << 23u) + ((root + 1u) >> 1u);
}

fn add_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let result = round_f64(add_wide(unpack_f64(a), unpack_f64(b)));
  return select(special_sum_f64(a, b), result, isfinite_f64(a) & isfinite_f64(b));
}

fn multiply_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let result = round_f64(multiply_wide(unpack_f64(a), unpack_f64(b)));
  return select(special_product_f64(a, b), result, isordinary_f64(a) & isordinary_f64(b));
}

fn divide_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  if !(isordinary_f64(a) & isordinary_f64(b)) { return special_quotient_f64(a, b); }
  return round_f64(divide_wide(unpack_f64(a), unpack_f64(b)));
}

fn sqrt_f64(a: vec2<u32>) -> vec2<u32> {
  if !isordinary_f64(a) | signbit_f64(a) { return special_root_f64(a); }
  return round_f64(sqrt_wide(unpack_f64(a)));
}

// These go round a loop that makes one part at a time, so that float64's arithmetic is inlined once.
const BOTH_PARTS = 2;

fn add_c128(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> {
  var z = a;
  for (var k = 0; k < BOTH_PARTS; k++) { z = vec4(z.zw, add_f64(z.xy, select(b.zw, b.xy, k == 0))); }
  return z;
}

fn times_real_c128(a: vec4<u32>, x: vec2<u32>) -> vec4<u32> {
  var z = a;
  for (var k = 0; k < BOTH_PARTS; k++) { z = vec4(z.zw, multiply_f64(z.xy, x)); }
  return z;
}

fn multiply_c128(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> {
  var z = a;
  var factors = conj_c128(b);
  for (var k = 0; k < BOTH_PARTS; k++) {
    var terms = a;
    for (var j = 0; j < BOTH_PARTS; j++) { terms = vec4(terms.zw, multiply_f64(terms.xy, select(factors.zw, factors.xy, j == 0))); }
    z = vec4(z.zw, add_f64(terms.xy, terms.zw));
    factors = b.zwxy;
  }
  return z;
}

// The steps of the CPU loop, so that the bits are the same.
fn abs_c128(z: vec4<u32>) -> vec2<u32> {
  let large = maximum_u64(abs_f64(z.xy), abs_f64(z.zw));
  if isinf_c128(z) | !isordinary_f64(large) { return select(large, INF_f64, isinf_c128(z)); }
  let n = unpack_f64(large).exponent;
  let x = round_f64(square_wide(ldexp_wide(unpack_f64(z.xy), -n)));
  let y = round_f64(square_wide(ldexp_wide(unpack_f64(z.zw), -n)));
  return round_f64(ldexp_wide(unpack_f64(sqrt_f64(add_f64(x, y))), n));
}
