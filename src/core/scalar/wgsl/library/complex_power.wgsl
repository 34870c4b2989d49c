// Powers of complex64, by NumPy's cases, and the product with a logarithm that they rest on.

fn power_c64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  if iszero_c64(b) { return vec2(ONE_f32, 0u); }
  if iszero_c64(a) { return vec2(select(NAN_f32, 0u, less_f32(0u, b.x))); }
  if iszero_f32(b.y) && trunc_f32(b.x) == b.x && abs_f32(b.x) < bits_f32(100.0) {
    return whole_power_c64(a, i32(value_f32(b.x)));
  }
  if isfinite_c64(a) & isfinite_c64(b) { return round_pair(exp_pair(times_log_c64(b, a))); }
  let product = special_times_log_c64(b, a);
  if product.x == (SIGN | INF_f32) { return vec2(0u, product.y & SIGN); }
  return vec2(select(NAN_f32, INF_f32, product.x == INF_f32), NAN_f32);
}

fn xlogy_c64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  if iszero_c64(a) & !isnan_c64(b) { return vec2(0u); }
  if isfinite_c64(a) & isfinite_c64(b) & !iszero_c64(b) { return round_pair(times_log_c64(a, b)); }
  return special_times_log_c64(a, b);
}

fn times_log_c64(factor: vec2<u32>, z: vec2<u32>) -> Pair {
  return multiply_pair(unpack_c64(factor), log_pair(unpack_c64(z)));
}

// Up to the cube there is no first product with one, which would turn an infinity into NaN.
fn whole_power_c64(a: vec2<u32>, n: i32) -> vec2<u32> {
  let one = vec2(ONE_f32, 0u);
  var product = one;
  var started = n < 0 || n > 3;
  var factor = a;
  for (var bits = abs(n); bits != 0; bits >>= 1u) {
    if (bits & 1) == 1 {
      product = select(factor, multiply_c64(product, factor), started);
      started = true;
    }
    factor = square_c64(factor);
  }
  if n < 0 { return divide_c64(one, product); }
  return product;
}

// factor log z, with an infinity or NaN in it. No part of the product is finite, so only the signs
// and classes of the factors matter. As in C, an infinity outlives a product that is all NaN.
fn special_times_log_c64(factor: vec2<u32>, z: vec2<u32>) -> vec2<u32> {
  var logarithm = vec2(sign_wide(norm_excess_c64(z)), sign_wide(unpack_f32(z.y)));
  if signbit_f32(z.x) { logarithm.y = copysign_f32(ONE_f32, z.y); }
  if z.x == INF_f32 && isfinite_f32(z.y) { logarithm.y = 0u; }
  if isnan_c64(z) { logarithm = vec2(NAN_f32); }
  if isinf_c64(z) { logarithm.x = INF_f32; }
  if iszero_c64(z) { logarithm.x = SIGN | INF_f32; }
  let product = multiply_c64(factor, logarithm);
  if isnan_f32(product.x) && isnan_f32(product.y) && (isinf_c64(logarithm) || isinf_c64(factor)) {
    return times_real_c64(multiply_c64(direction_c64(factor), direction_c64(logarithm)), INF_f32);
  }
  return product;
}

fn sign_wide(x: Wide) -> u32 { return select(x.sign | ONE_f32, 0u, iszero_wide(x)); }

fn direction_c64(z: vec2<u32>) -> vec2<u32> {
  if isinf_c64(z) { return sign_of_infinities_c64(z); }
  return select(z, vec2(0u), vec2(isnan_f32(z.x), isnan_f32(z.y)));
}
