// Logarithms and inverse functions of complex numbers, with C99's branch cuts and special values.

// scale log(x + i z.im), given |x + i z.im|^2 - 1.
fn scaled_log_$T(z: $Value, x: Wide, excess: Wide, scale: Wide) -> $Value {
  if isnan_$T(z) { return $Value(select(NAN_$R, INF_$R, isinf_$T(z)), NAN_$R); }
  let y = unpack_far_$R(z.$im);
  let norm = add_wide(square_wide(x), square_wide(y));
  let size = ldexp_wide(log_near_one_$W(norm, excess), -1);
  let result = round_$T(multiply_wide(size, scale), multiply_wide(arctan2_$W(y, x), scale));
  return $Value(select(select(result.$re, INF_$R, isinf_$T(z)), SIGN_$R | INF_$R, iszero_wide(norm)), result.$im);
}

// |z|^2 - 1. Taking one from the larger square first loses nothing.
fn norm_excess_$T(z: $Value) -> Wide {
  let large = unpack_far_$R(maximum_$U(abs_$R(z.$re), abs_$R(z.$im)));
  let small = unpack_far_$R(minimum_$U(abs_$R(z.$re), abs_$R(z.$im)));
  return subtract_wide(square_wide(small), one_less_square_wide(large));
}

fn log_$T(z: $Value) -> $Value { return scaled_log_$T(z, unpack_far_$R(z.$re), norm_excess_$T(z), ONE_wide); }
fn log2_$T(z: $Value) -> $Value { return scaled_log_$T(z, unpack_far_$R(z.$re), norm_excess_$T(z), LOG2E_wide); }
fn log10_$T(z: $Value) -> $Value { return scaled_log_$T(z, unpack_far_$R(z.$re), norm_excess_$T(z), LOG10E_wide); }

fn log1p_$T(z: $Value) -> $Value {
  let x = unpack_far_$R(z.$re);
  let twice = ldexp_wide(x, 1);
  var terms = array(square_wide(x), square_wide(unpack_$R(z.$im)));
  let first = u32(less_$U(abs_$R(z.$re), abs_$R(z.$im)));
  return scaled_log_$T(z, add_wide(x, ONE_wide), add_wide(add_wide(twice, terms[first]), terms[1u - first]), ONE_wide);
}

// With A the mean distance from z to 1 and -1, arcsin z = arctan2(x, side) + i height, where side
// is the root of A^2 - x^2 and height is arccosh A.
struct Ellipse_$T { side: Wide, height: $Part }

fn ellipse_$T(z: $Value) -> Ellipse_$T {
  let x = unpack_far_$R(abs_$R(z.$re));
  let y = unpack_far_$R(z.$im);
  let far = add_wide(x, ONE_wide);
  let near = subtract_wide(x, ONE_wide);
  let to_near = hypot_wide(near, y);
  let common_part = overhang_wide(far, y, hypot_wide(far, y));
  let beyond_x = ldexp_wide(add_wide(common_part, overhang_wide(near, y, to_near)), -1);
  let beyond_one = ldexp_wide(add_wide(common_part, overhang_wide(negative_wide(near), y, to_near)), -1);
  let side = sqrt_wide(multiply_wide(beyond_x, add_wide(beyond_x, ldexp_wide(x, 1))));
  let height = select(round_$R(arccosh1p_$W(beyond_one)), NAN_$R, isnan_$T(z));
  return Ellipse_$T(side, copysign_$R(select(height, INF_$R, isinf_$T(z)), z.$im));
}

fn arcsin_$T(z: $Value) -> $Value {
  let ellipse = ellipse_$T(z);
  let angle = round_$R(arctan2_$W(unpack_far_$R(z.$re), ellipse.side));
  return $Value(select(angle, NAN_$R, isnan_$T(z) & !iszero_$R(z.$re)), ellipse.height);
}

fn arccos_$T(z: $Value) -> $Value {
  let ellipse = ellipse_$T(z);
  let angle = round_$R(arctan2_$W(ellipse.side, unpack_far_$R(z.$re)));
  return $Value(select(angle, NAN_$R, isnan_$T(z) & !iszero_$R(z.$re)), ellipse.height ^ SIGN_$R);
}

fn arcsinh_$T(z: $Value) -> $Value { return swap_$T(arcsin_$T(swap_$T(z))); }

fn arccosh_$T(z: $Value) -> $Value {
  let w = arccos_$T(z);
  return $Value(abs_$R(w.$im), select(copysign_$R(w.$re, z.$im), w.$re, isnan_$R(z.$im)));
}

fn arctanh_$T(z: $Value) -> $Value {
  let signs = z & SIGN_$T;
  if isnan_$T(z) {
    let limit = round_$T(ZERO_wide, ldexp_wide(PI_wide, -1));
    return signs | select_parts_$T(NAN_$T, limit, iszero_$R(z.$re) | isinf_$T(z), isinf_$R(z.$im));
  }
  if all((z ^ signs) == $Value(ONE_$R, $Part())) { return signs | $Value(INF_$R, $Part()); }
  let x = unpack_far_$R(abs_$R(z.$re));
  let y = unpack_far_$R(abs_$R(z.$im));
  let gap = add_wide(square_wide(subtract_wide(ONE_wide, x)), square_wide(y));
  let re = log1p_$W(divide_wide(ldexp_wide(x, 2), gap));
  let im = arctan2_$W(ldexp_wide(y, 1), negative_wide(norm_excess_$T(z)));
  return signs | round_$T(ldexp_wide(re, -2), ldexp_wide(im, -1));
}

fn arctan_$T(z: $Value) -> $Value { return swap_$T(arctanh_$T(swap_$T(z))); }
