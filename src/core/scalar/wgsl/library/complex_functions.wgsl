// Elementary functions of complex64, with C99's branch cuts and special values. Wide intermediates
// keep each part accurate near zero, near overflow and beside the branch points.

fn round_c64(re: Wide, im: Wide) -> vec2<u32> { return vec2(round_f32(re), round_f32(im)); }
fn abs_c64(z: vec2<u32>) -> u32 { return hypot_f32(z.x, z.y); }

fn sign_of_infinities_c64(z: vec2<u32>) -> vec2<u32> {
  return select(vec2(0u), vec2(sign_f32(z.x), sign_f32(z.y)), vec2(isinf_f32(z.x), isinf_f32(z.y)));
}

fn sign_c64(z: vec2<u32>) -> vec2<u32> {
  if isinf_f32(z.x) != isinf_f32(z.y) { return sign_of_infinities_c64(z); }
  if !isfinite_c64(z) { return vec2(NAN_f32); }
  if iszero_c64(z) { return vec2(0u); }
  let size = hypot_wide(unpack_f32(z.x), unpack_f32(z.y));
  return round_c64(divide_wide(unpack_f32(z.x), size), divide_wide(unpack_f32(z.y), size));
}

fn sqrt_c64(z: vec2<u32>) -> vec2<u32> {
  if isinf_f32(z.y) { return vec2(INF_f32, z.y); }
  if iszero_c64(z) { return vec2(0u, z.y); }
  let x = unpack_far_f32(abs_f32(z.x));
  let y = unpack_f32(abs_f32(z.y));
  let large = sqrt_wide(ldexp_wide(add_wide(x, hypot_wide(x, y)), -1));
  var parts = round_c64(large, ldexp_wide(divide_wide(y, large), -1));
  if isnan_c64(z) { parts = vec2(select(NAN_f32, INF_f32, isinf_f32(z.x)), NAN_f32); }
  return select(parts, parts.yx, signbit_f32(z.x)) | vec2(0u, z.y & SIGN);
}

// (re cos z.y, im sin z.y), for factors that depend on z.x.
fn rotate_c64(z: vec2<u32>, re: Wide, im: Wide) -> vec2<u32> {
  if isnan_f32(z.x) { return vec2(NAN_f32, select(NAN_f32, z.y, iszero_f32(z.y))); }
  let point = unpack_c64(cis_f32(z.y));
  if isfinite_f32(z.y) { return round_c64(multiply_wide(re, point.re), multiply_wide(im, point.im)); }
  if isinf_f32(z.x) { return vec2(INF_f32, NAN_f32); }
  return select(vec2(NAN_f32), vec2(z.x, 0u), vec2(iszero_wide(re), iszero_wide(im)));
}

fn exp_c64(z: vec2<u32>) -> vec2<u32> {
  if z.x == (SIGN | INF_f32) && !isfinite_f32(z.y) { return vec2(0u, z.y & SIGN); }
  let size = exp_wide(unpack_f32(z.x));
  return rotate_c64(z, size, size);
}

fn exp2_c64(z: vec2<u32>) -> vec2<u32> { return exp_c64(times_real_c64(z, round_f32(LN2_wide)) | (z & vec2(SIGN))); }

// NumPy's formula, with each step rounded as there.
fn expm1_c64(z: vec2<u32>) -> vec2<u32> {
  let point = cis_f32(z.y);
  let half_sine = sin_f32(multiply_f32(z.y, HALF_f32));
  let sag = multiply_f32(add_f32(half_sine, half_sine), half_sine);
  return vec2(subtract_f32(multiply_f32(expm1_f32(z.x), point.x), sag), multiply_f32(exp_f32(z.x), point.y));
}

fn sinh_c64(z: vec2<u32>) -> vec2<u32> {
  let h = hyperbolic_wide(unpack_f32(z.x));
  return rotate_c64(z, h.sinh, h.cosh);
}

fn cosh_c64(z: vec2<u32>) -> vec2<u32> {
  let h = hyperbolic_wide(unpack_f32(z.x));
  return rotate_c64(z, h.cosh, h.sinh);
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y).
fn tanh_c64(z: vec2<u32>) -> vec2<u32> {
  if isnan_f32(z.x) | !isfinite_f32(z.y) {
    if isinf_f32(z.x) { return vec2(sign_f32(z.x), z.y & SIGN); }
    return select(vec2(NAN_f32), z, vec2(iszero_f32(z.x), iszero_f32(z.y)));
  }
  let h = hyperbolic_wide(unpack_f32(z.x));
  let point = cis_f32(z.y);
  let cosine = unpack_f32(point.x);
  let scale = divide_wide(ONE_wide, add_wide(square_wide(h.sinh), square_wide(cosine)));
  let re = multiply_wide(h.sinh, h.cosh);
  let im = multiply_wide(cosine, unpack_f32(point.y));
  return round_c64(multiply_wide(re, scale), multiply_wide(im, scale));
}

// Swapping the parts is i conj(z), and these functions commute with conjugation.
fn sin_c64(z: vec2<u32>) -> vec2<u32> { return sinh_c64(z.yx).yx; }
fn cos_c64(z: vec2<u32>) -> vec2<u32> { return cosh_c64(conj_c64(z).yx); }
fn tan_c64(z: vec2<u32>) -> vec2<u32> { return tanh_c64(z.yx).yx; }
