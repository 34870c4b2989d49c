// Elementary functions of complex64, with C99's branch cuts and special values. Wide intermediates
// keep each part accurate near zero, near overflow and beside the branch points.

fn times_i_c64(z: vec2<u32>) -> vec2<u32> { return vec2(z.y ^ SIGN, z.x); }
fn over_i_c64(z: vec2<u32>) -> vec2<u32> { return vec2(z.y, z.x ^ SIGN); }
fn round_c64(re: Wide, im: Wide) -> vec2<u32> { return vec2(round_f32(re), round_f32(im)); }
fn abs_c64(z: vec2<u32>) -> u32 { return hypot_f32(z.x, z.y); }

fn sign_c64(z: vec2<u32>) -> vec2<u32> {
  let infinite = vec2(isinf_f32(z.x), isinf_f32(z.y));
  if any(infinite) && !all(infinite) { return select(vec2(0u), vec2(sign_f32(z.x), sign_f32(z.y)), infinite); }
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

// (re cos y, im sin y), for factors that are functions of x. A zero stays one beside NaN.
fn rotate_c64(z: vec2<u32>, re: Wide, im: Wide) -> vec2<u32> {
  let point = cis_f32(z.y);
  let result = round_c64(multiply_wide(re, unpack_f32(point.x)), multiply_wide(im, unpack_f32(point.y)));
  if isnan_f32(z.x) { return vec2(NAN_f32, select(NAN_f32, z.y, iszero_f32(z.y))); }
  if isfinite_f32(z.y) { return result; }
  if isinf_f32(z.x) { return vec2(INF_f32, NAN_f32); }
  return select(vec2(NAN_f32), vec2(z.x, 0u), vec2(iszero_wide(re), iszero_wide(im)));
}

fn exp_c64(z: vec2<u32>) -> vec2<u32> {
  if z.x == (SIGN | INF_f32) && !isfinite_f32(z.y) { return vec2(0u, z.y & SIGN); }
  let size = exp_wide(unpack_f32(z.x));
  return rotate_c64(z, size, size);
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

fn sin_c64(z: vec2<u32>) -> vec2<u32> { return over_i_c64(sinh_c64(times_i_c64(z))); }
fn cos_c64(z: vec2<u32>) -> vec2<u32> { return cosh_c64(times_i_c64(z)); }
fn tan_c64(z: vec2<u32>) -> vec2<u32> { return over_i_c64(tanh_c64(times_i_c64(z))); }

// scale log(x + i z.y), given |x + i z.y|^2 - 1.
fn scaled_log_c64(z: vec2<u32>, x: Wide, excess: Wide, scale: Wide) -> vec2<u32> {
  if isnan_c64(z) { return vec2(select(NAN_f32, INF_f32, isinf_c64(z)), NAN_f32); }
  let y = unpack_far_f32(z.y);
  let norm = add_wide(square_wide(x), square_wide(y));
  let size = ldexp_wide(log_near_one_wide(norm, excess), -1);
  let result = round_c64(multiply_wide(size, scale), multiply_wide(arctan2_wide(y, x), scale));
  return vec2(select(select(result.x, INF_f32, isinf_c64(z)), SIGN | INF_f32, iszero_wide(norm)), result.y);
}

// |z|^2 - 1. Taking one from the larger square first loses nothing.
fn norm_excess_c64(z: vec2<u32>) -> Wide {
  let large = unpack_far_f32(max(abs_f32(z.x), abs_f32(z.y)));
  let small = unpack_far_f32(min(abs_f32(z.x), abs_f32(z.y)));
  return add_wide(subtract_wide(square_wide(large), ONE_wide), square_wide(small));
}

fn log_c64(z: vec2<u32>) -> vec2<u32> { return scaled_log_c64(z, unpack_far_f32(z.x), norm_excess_c64(z), ONE_wide); }
fn log2_c64(z: vec2<u32>) -> vec2<u32> { return scaled_log_c64(z, unpack_far_f32(z.x), norm_excess_c64(z), LOG2E_wide); }
fn log10_c64(z: vec2<u32>) -> vec2<u32> { return scaled_log_c64(z, unpack_far_f32(z.x), norm_excess_c64(z), LOG10E_wide); }

fn log1p_c64(z: vec2<u32>) -> vec2<u32> {
  let x = unpack_far_f32(z.x);
  let twice = ldexp_wide(x, 1);
  var terms = array(square_wide(x), square_wide(unpack_f32(z.y)));
  let first = u32(abs_f32(z.x) < abs_f32(z.y));
  return scaled_log_c64(z, add_wide(x, ONE_wide), add_wide(add_wide(twice, terms[first]), terms[1u - first]), ONE_wide);
}

// hypot(x, y) - x, without cancellation, given the hypotenuse.
fn overhang_wide(x: Wide, y: Wide, hypotenuse: Wide) -> Wide {
  let sum = add_wide(hypotenuse, abs_wide(x));
  if (x.sign != 0u) | iszero_wide(sum) { return sum; }
  return divide_wide(square_wide(y), sum);
}

// With A the mean distance from z to 1 and -1, arcsin z = arctan2(x, side) + i height, where side
// is the root of A^2 - x^2 and height is arccosh A.
struct Ellipse { side: Wide, height: u32 }

fn ellipse_c64(z: vec2<u32>) -> Ellipse {
  let x = unpack_far_f32(abs_f32(z.x));
  let y = unpack_far_f32(z.y);
  let far = add_wide(x, ONE_wide);
  let near = subtract_wide(x, ONE_wide);
  let to_near = hypot_wide(near, y);
  let common_part = overhang_wide(far, y, hypot_wide(far, y));
  let beyond_x = ldexp_wide(add_wide(common_part, overhang_wide(near, y, to_near)), -1);
  let beyond_one = ldexp_wide(add_wide(common_part, overhang_wide(negative_wide(near), y, to_near)), -1);
  let side = sqrt_wide(multiply_wide(beyond_x, add_wide(beyond_x, ldexp_wide(x, 1))));
  let height = select(round_f32(arccosh1p_wide(beyond_one)), NAN_f32, isnan_c64(z));
  return Ellipse(side, copysign_f32(select(height, INF_f32, isinf_c64(z)), z.y));
}

fn arcsin_c64(z: vec2<u32>) -> vec2<u32> {
  let ellipse = ellipse_c64(z);
  let angle = round_f32(arctan2_wide(unpack_far_f32(z.x), ellipse.side));
  return vec2(select(angle, NAN_f32, isnan_c64(z) & !iszero_f32(z.x)), ellipse.height);
}

fn arccos_c64(z: vec2<u32>) -> vec2<u32> {
  let ellipse = ellipse_c64(z);
  let angle = round_f32(arctan2_wide(ellipse.side, unpack_far_f32(z.x)));
  return vec2(select(angle, NAN_f32, isnan_c64(z) & !iszero_f32(z.x)), ellipse.height ^ SIGN);
}

fn arcsinh_c64(z: vec2<u32>) -> vec2<u32> { return arcsin_c64(z.yx).yx; }

fn arccosh_c64(z: vec2<u32>) -> vec2<u32> {
  let w = arccos_c64(z);
  return vec2(abs_f32(w.y), copysign_f32(w.x, z.y));
}

fn arctanh_c64(z: vec2<u32>) -> vec2<u32> {
  let signs = z & vec2(SIGN);
  if isnan_c64(z) {
    return signs | select(vec2(NAN_f32), vec2(0u, HALF_PI_f32), vec2(iszero_f32(z.x) | isinf_c64(z), isinf_f32(z.y)));
  }
  if all((z ^ signs) == vec2(ONE_f32, 0u)) { return signs | vec2(INF_f32, 0u); }
  let x = unpack_far_f32(abs_f32(z.x));
  let y = unpack_far_f32(abs_f32(z.y));
  let gap = add_wide(square_wide(subtract_wide(ONE_wide, x)), square_wide(y));
  let re = log1p_wide(divide_wide(ldexp_wide(x, 2), gap));
  let im = arctan2_wide(ldexp_wide(y, 1), negative_wide(norm_excess_c64(z)));
  return signs | round_c64(ldexp_wide(re, -2), ldexp_wide(im, -1));
}

fn arctan_c64(z: vec2<u32>) -> vec2<u32> { return arctanh_c64(z.yx).yx; }
