// Logarithms and inverse functions of complex64, with C99's branch cuts and special values.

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
  return vec2(abs_f32(w.y), select(copysign_f32(w.x, z.y), w.x, isnan_f32(z.y)));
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
