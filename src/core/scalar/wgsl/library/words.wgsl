// The integer primitives that differ between one word and two.
//
// Drivers inline every call, so the smallest functions decide how long a shader takes to compile.
// They avoid early returns, `countLeadingZeros`, which browsers expand, and shifts, which SwiftShader
// does lane by lane. Other compilers turn a product with a power of two back into a shift.

const SIGN = 0x80000000u;
const ONE_u32 = 1u;
const ONE_u64 = vec2(1u, 0u);
const SIGN_i32 = SIGN;
const SIGN_i64 = vec2(0u, SIGN);

fn extend_i32(a: u32, spare: u32) -> u32 { return u32(i32(a << spare) >> spare); }
fn widen_u32(a: u32) -> vec2<u32> { return vec2(a, 0u); }
fn widen_i32(a: u32) -> vec2<u32> { return vec2(a, u32(i32(a) >> 31u)); }

fn less_u32(a: u32, b: u32) -> bool { return a < b; }
fn less_i32(a: u32, b: u32) -> bool { return i32(a) < i32(b); }
fn less_u64(a: vec2<u32>, b: vec2<u32>) -> bool { return select(a.y < b.y, a.x < b.x, a.y == b.y); }
fn less_i64(a: vec2<u32>, b: vec2<u32>) -> bool { return less_u64(a ^ SIGN_i64, b ^ SIGN_i64); }

fn add_u32(a: u32, b: u32) -> u32 { return a + b; }
fn subtract_u32(a: u32, b: u32) -> u32 { return a - b; }
fn multiply_u32(a: u32, b: u32) -> u32 { return a * b; }

fn add_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let low = a.x + b.x;
  return vec2(low, a.y + b.y + u32(low < a.x));
}

fn subtract_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

// All 64 bits of a product.
fn product_u32(a: u32, b: u32) -> vec2<u32> {
  let x = vec2(a & 0xffffu, a >> 16u);
  let y = vec2(b & 0xffffu, b >> 16u);
  let first = x.y * y.x + ((x.x * y.x) >> 16u);
  let second = x.x * y.y + (first & 0xffffu);
  return vec2(a * b, x.y * y.y + (first >> 16u) + (second >> 16u));
}

fn multiply_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return product_u32(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

// All 128 bits of a product.
fn product_u64(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
  let low = product_u32(a.x, b.x);
  let first = add_u64(product_u32(a.y, b.x), vec2(low.y, 0u));
  let second = add_u64(product_u32(a.x, b.y), vec2(first.x, 0u));
  let carry = add_u64(vec2(first.y, 0u), vec2(second.y, 0u));
  return vec4(low.x, second.x, add_u64(product_u32(a.y, b.y), carry));
}

// Shifts by any count. WGSL's own take it modulo 32, but naga leaves that to Vulkan, where it is undefined.
fn up_u32(a: u32, n: u32) -> u32 { return select(0u, a << n, n < 32u); }
fn down_u32(a: u32, n: u32) -> u32 { return select(0u, a >> n, n < 32u); }

fn up_u64(a: vec2<u32>, n: u32) -> vec2<u32> {
  let near = (a * (1u << (n & 31u))) | vec2(0u, select(a.x >> ((0u - n) & 31u), 0u, n == 0u));
  return select(vec2(0u, select(0u, near.x, n < 64u)), near, n < 32u);
}

fn down_u64(a: vec2<u32>, n: u32) -> vec2<u32> {
  let near = (a >> vec2(n & 31u)) | vec2(a.y * (2u << (~n & 31u)), 0u);
  return select(vec2(select(0u, near.y, n < 64u), 0u), near, n < 32u);
}

fn count_u32(n: u32) -> u32 { return n; }
fn count_u64(n: vec2<u32>) -> u32 { return select(n.x, 64u, n.y != 0u); }

fn bitwise_count_u32(a: u32) -> u32 { return countOneBits(a); }
fn bitwise_count_u64(a: vec2<u32>) -> u32 { return countOneBits(a.x) + countOneBits(a.y); }

// The exponent of a float counts them. With the second digit cleared, rounding cannot raise it.
fn leading_zeros_u64(a: vec2<u32>) -> u32 {
  let top = select(a.y, a.x, a.y == 0u);
  return min(158u - (bitcast<u32>(f32(top & ~(top >> 1u))) >> 23u), 32u) + select(0u, 32u, a.y == 0u);
}

// A zero divisor gives zero.
fn floor_divide_u32(a: u32, b: u32) -> u32 { return select(a / b, 0u, b == 0u); }
fn fmod_u32(a: u32, b: u32) -> u32 { return a % b; }
fn floor_divide_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return divmod_u64(a, b).xy; }
fn fmod_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return divmod_u64(a, b).zw; }

fn divmod_u64(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
  if (b.x | b.y) == 0u { return vec4(0u); }
  if (a.y | b.y) == 0u { return vec4(a.x / b.x, 0u, a.x % b.x, 0u); }
  var quotient = vec2(0u);
  var rest = a;
  for (var bit = i32(leading_zeros_u64(b) - leading_zeros_u64(a)); bit >= 0; bit--) {
    let part = up_u64(b, u32(bit));
    let fits = !less_u64(rest, part);
    rest = select(rest, subtract_u64(rest, part), fits);
    quotient = up_u64(quotient, 1u) | vec2(u32(fits), 0u);
  }
  return vec4(quotient, rest);
}
