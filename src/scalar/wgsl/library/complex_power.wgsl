// Powers of complex64, by NumPy's cases.

fn power_c64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  if iszero_c64(b) { return vec2(ONE_f32, 0u); }
  if iszero_c64(a) { return vec2(select(NAN_f32, 0u, less_f32(0u, b.x))); }
  if iszero_f32(b.y) && trunc_f32(b.x) == b.x && abs_f32(b.x) < bits_f32(100.0) {
    return whole_power_c64(a, i32(value_f32(b.x)));
  }
  if !(isfinite_c64(a) & isfinite_c64(b)) { return special_power_c64(a, b); }
  let x = unpack_f32(a.x);
  let y = unpack_f32(a.y);
  let log_size = ldexp_wide(log_wide(add_wide(square_wide(x), square_wide(y)), 6u), -1);
  let angle = argument_wide(x, y);
  let re = unpack_f32(b.x);
  let im = unpack_f32(b.y);
  let size = exp_wide(subtract_wide(multiply_wide(re, log_size), multiply_wide(im, angle)));
  let phase = add_wide(multiply_wide(re, angle), multiply_wide(im, log_size));
  return stretch_c64(cis_wide(phase), size, size);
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

// e^(b log a) with an infinity or NaN in it. No part of the product is finite, so only the signs
// and classes of the factors matter. As in C, an infinity outlives a product that is all NaN.
fn special_power_c64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  var logarithm = vec2(sign_wide(norm_excess_c64(a)), sign_wide(unpack_f32(a.y)));
  if signbit_f32(a.x) { logarithm.y = copysign_f32(ONE_f32, a.y); }
  if a.x == INF_f32 && isfinite_f32(a.y) { logarithm.y = 0u; }
  if isnan_c64(a) { logarithm = vec2(NAN_f32); }
  if isinf_c64(a) { logarithm.x = INF_f32; }
  var product = multiply_c64(b, logarithm);
  if isnan_f32(product.x) && isnan_f32(product.y) && (isinf_c64(a) || isinf_c64(b)) {
    product = times_real_c64(multiply_c64(direction_c64(b), direction_c64(logarithm)), INF_f32);
  }
  if product.x == (SIGN | INF_f32) { return vec2(0u, product.y & SIGN); }
  return vec2(select(NAN_f32, INF_f32, product.x == INF_f32), NAN_f32);
}

fn sign_wide(x: Wide) -> u32 { return select(x.sign | ONE_f32, 0u, iszero_wide(x)); }

fn direction_c64(z: vec2<u32>) -> vec2<u32> {
  if isinf_c64(z) { return sign_of_infinities_c64(z); }
  return select(z, vec2(0u), vec2(isnan_f32(z.x), isnan_f32(z.y)));
}
