// Elementary functions of complex numbers, with C99's branch cuts and special values. Wide intermediates
// keep each part accurate near zero, near overflow and beside the branch points.

fn round_$T(re: Wide, im: Wide) -> $Value { return $Value(round_$R(re), round_$R(im)); }
fn round_pair_$T(z: Pair) -> $Value { return round_$T(z.re, z.im); }
fn unpack_$T(z: $Value) -> Pair { return Pair(unpack_$R(z.$re), unpack_$R(z.$im)); }

// Each part from `b` where it is chosen, and otherwise from `a`.
fn select_parts_$T(a: $Value, b: $Value, real: bool, imag: bool) -> $Value {
  return $Value(select(a.$re, b.$re, real), select(a.$im, b.$im, imag));
}

const NAN_$T = $Value(NAN_$R, NAN_$R);
const SIGN_$T = $Value(SIGN_$R, SIGN_$R);

fn sign_of_infinities_$T(z: $Value) -> $Value {
  return select_parts_$T($Value(), $Value(sign_$R(z.$re), sign_$R(z.$im)), isinf_$R(z.$re), isinf_$R(z.$im));
}

fn sign_$T(z: $Value) -> $Value {
  if isinf_$R(z.$re) != isinf_$R(z.$im) { return sign_of_infinities_$T(z); }
  if !isfinite_$T(z) { return NAN_$T; }
  if iszero_$T(z) { return $Value(); }
  let size = hypot_$W(unpack_$R(z.$re), unpack_$R(z.$im));
  return round_$T(divide_wide(unpack_$R(z.$re), size), divide_wide(unpack_$R(z.$im), size));
}

fn sqrt_$T(z: $Value) -> $Value {
  if isinf_$R(z.$im) { return $Value(INF_$R, z.$im); }
  if iszero_$T(z) { return $Value($Part(), z.$im); }
  let x = unpack_far_$R(abs_$R(z.$re));
  let y = unpack_$R(abs_$R(z.$im));
  let large = sqrt_wide(ldexp_wide(add_wide(x, hypot_wide(x, y)), -1));
  var parts = round_$T(large, ldexp_wide(divide_wide(y, large), -1));
  if isnan_$T(z) { parts = $Value(select(NAN_$R, INF_$R, isinf_$R(z.$re)), NAN_$R); }
  return select(parts, swap_$T(parts), signbit_$R(z.$re)) | $Value($Part(), z.$im & SIGN_$R);
}

// (re cos z.im, im sin z.im), for factors that depend on z.re.
fn rotate_$T(z: $Value, re: Wide, im: Wide) -> $Value {
  if isnan_$R(z.$re) { return $Value(NAN_$R, select(NAN_$R, z.$im, iszero_$R(z.$im))); }
  let point = unpack_$T(cis_$R(z.$im));
  if isfinite_$R(z.$im) { return round_$T(multiply_wide(re, point.re), multiply_wide(im, point.im)); }
  if isinf_$R(z.$re) { return $Value(INF_$R, NAN_$R); }
  return select_parts_$T(NAN_$T, $Value(z.$re, $Part()), iszero_wide(re), iszero_wide(im));
}

fn exp_$T(z: $Value) -> $Value {
  if all(z.$re == (SIGN_$R | INF_$R)) && !isfinite_$R(z.$im) { return $Value($Part(), z.$im & SIGN_$R); }
  let size = exp_$W(unpack_$R(z.$re));
  return rotate_$T(z, size, size);
}

fn exp2_$T(z: $Value) -> $Value { return exp_$T(times_real_$T(z, round_$R(LN2_wide)) | (z & SIGN_$T)); }

// NumPy's formula, with each step rounded as there.
fn expm1_$T(z: $Value) -> $Value {
  let point = cis_$R(z.$im);
  let half_sine = sin_$R(multiply_$R(z.$im, HALF_$R));
  let sag = multiply_$R(add_$R(half_sine, half_sine), half_sine);
  return $Value(subtract_$R(multiply_$R(expm1_$R(z.$re), point.$re), sag), multiply_$R(exp_$R(z.$re), point.$im));
}

fn sinh_$T(z: $Value) -> $Value {
  let h = hyperbolic_$W(unpack_$R(z.$re));
  return rotate_$T(z, h.sinh, h.cosh);
}

fn cosh_$T(z: $Value) -> $Value {
  let h = hyperbolic_$W(unpack_$R(z.$re));
  return rotate_$T(z, h.cosh, h.sinh);
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y).
fn tanh_$T(z: $Value) -> $Value {
  if isnan_$R(z.$re) | !isfinite_$R(z.$im) {
    if isinf_$R(z.$re) { return $Value(sign_$R(z.$re), z.$im & SIGN_$R); }
    return select_parts_$T(NAN_$T, z, iszero_$R(z.$re), iszero_$R(z.$im));
  }
  let h = hyperbolic_$W(unpack_$R(z.$re));
  let point = cis_$R(z.$im);
  let cosine = unpack_$R(point.$re);
  let scale = divide_$W(ONE_wide, add_wide(square_wide(h.sinh), square_wide(cosine)));
  let re = multiply_wide(h.sinh, h.cosh);
  let im = multiply_wide(cosine, unpack_$R(point.$im));
  return round_$T(multiply_wide(re, scale), multiply_wide(im, scale));
}

// Swapping the parts is i conj(z), and these functions commute with conjugation.
fn sin_$T(z: $Value) -> $Value { return swap_$T(sinh_$T(swap_$T(z))); }
fn cos_$T(z: $Value) -> $Value { return cosh_$T(swap_$T(conj_$T(z))); }
fn tan_$T(z: $Value) -> $Value { return swap_$T(tanh_$T(swap_$T(z))); }
