// SciPy's special functions of complex64, by the methods of the CPU loops.

// erf z, by its Taylor series, for parts below one.
fn erf_small_pair(z: Pair, minus_square: Pair) -> Pair {
  var term = times_real_pair(z, to_wide(1.1283792));
  var sum = term;
  for (var n = 1u; n < 15u; n++) {
    term = multiply_pair(term, minus_square);
    term = times_real_pair(term, multiply_wide(to_wide(f32(2u * n - 1u)), inverse_wide(n * (2u * n + 1u))));
    sum = add_pair(sum, term);
  }
  return sum;
}

// erfc z in the right half-plane, by quadrature on whichever of two grids is further from the poles.
fn erfc_large_pair(z: Pair, minus_square: Pair) -> Pair {
  let has_node_at_zero = abs(fract(2.0 * to_float(z.im)) - 0.5) < 0.25;
  var sum = ZERO_pair;
  for (var t = select(0.25, 0.0, has_node_at_zero); t < 5.0; t += 0.5) {
    let square = to_wide(-t * t);
    let weight = ldexp_wide(exp_wide(square), -i32(t == 0.0));
    sum = add_pair(sum, times_real_pair(reciprocal_pair(plus_real_pair(minus_square, square)), weight));
  }
  let rule = multiply_pair(multiply_pair(sum, times_real_pair(z, to_wide(-0.31830987))), complex_exp_wide(minus_square));
  if to_float(z.re) > 6.2831855 { return rule; }
  let wave = flip_pair(complex_exp_wide(times_real_pair(z, ldexp_wide(PI_wide, 2))), u32(has_node_at_zero) << 31u);
  let half_residue = reciprocal_pair(plus_real_pair(wave, ONE_wide));
  return add_pair(rule, Pair(ldexp_wide(half_residue.re, 1), ldexp_wide(half_residue.im, 1)));
}

// erf z, or erfc z. Each is 0, 1, -1 or 2, plus or minus the one that is computed.
fn error_function_c64(z: vec2<u32>, complement: bool) -> vec2<u32> {
  let flip = u32(complement) << 31u;
  let right = flip_pair(unpack_c64(z), z.x);
  let minus_square = multiply_pair(right, flip_pair(right, SIGN));
  var whole = f32(complement);
  var rest = ZERO_pair;
  if max(abs_f32(z.x), abs_f32(z.y)) < ONE_f32 {
    rest = erf_small_pair(right, minus_square);
  } else {
    whole += value_f32(copysign_f32(ONE_f32, z.x ^ flip));
    if !isinf_f32(z.x) { rest = flip_pair(erfc_large_pair(right, minus_square), SIGN); }
  }
  var result = round_pair_c64(plus_real_pair(flip_pair(rest, z.x ^ flip), to_wide(whole)));
  let vanishes = less_f32(round_f32(minus_square.re), bits_f32(-750.0)) | isinf_f32(z.x);
  if vanishes { result = vec2(bits_f32(abs(whole)) | (z.x & ~flip & SIGN), 0u); }
  if isnan_f32(z.x) | !isfinite_f32(z.y) { result = vec2(NAN_f32); }
  if iszero_f32(z.y) { result.y = select(z.y, 0u, complement | vanishes | isnan_f32(z.x)); }
  if iszero_f32(z.x) {
    result = vec2(select(z.x, ONE_f32, complement), select(z.y ^ flip, result.y, isordinary_f32(z.y)));
  }
  return result;
}

fn erf_c64(z: vec2<u32>) -> vec2<u32> { return error_function_c64(z, false); }
fn erfc_c64(z: vec2<u32>) -> vec2<u32> { return error_function_c64(z, true); }

// The sum of 1 / (divisors[k] z^(k + 1)), over the divisors that are not zero.
fn asymptotic_pair(z: Pair, divisors: array<i32, 10>) -> Pair {
  let inverse = reciprocal_pair(z);
  var sum = ZERO_pair;
  for (var k = 9; k >= 0; k--) {
    let n = divisors[k];
    if n != 0 { sum = plus_real_pair(sum, flip_wide(inverse_wide(u32(abs(n))), u32(n))); }
    sum = multiply_pair(sum, inverse);
  }
  return sum;
}

fn ispole_c64(z: vec2<u32>) -> bool { return iszero_f32(z.y) & ispole_f32(z.x); }
fn isreflected_c64(z: vec2<u32>) -> bool { return less_f32(z.x, 0u) & (exponent_f32(z.y) < 4); }

// z, or 1 - z where that is further from the poles.
fn reflect_c64(z: vec2<u32>) -> Pair {
  if isreflected_c64(z) { return plus_real_pair(unpack_c64(negative_c64(z)), ONE_wide); }
  return unpack_c64(z);
}

fn isnear_pair(z: Pair) -> bool { return max(z.re.exponent, z.im.exponent) < 4; }

// cot(pi z), which beside the real axis, where digamma has its zeros, is good to about 50 bits.
fn cotpi_c64(z: vec2<u32>) -> Pair {
  let offset = offset_f32(z.x);
  let sine = sinpi_wide(offset);
  let cosine = sinpi_wide(subtract_wide(HALF_wide, abs_wide(offset)));
  let h = hyperbolic_wide(multiply_wide(unpack_f32(z.y), PI_wide));
  let above = Pair(multiply_wide(sine, cosine), negative_wide(multiply_wide(h.sinh, h.cosh)));
  return times_real_pair(above, divide_wide(ONE_wide, norm_pair(Pair(sine, h.sinh))));
}

fn gamma_c64(z: vec2<u32>) -> vec2<u32> {
  if ispole_c64(z) | !isfinite_c64(z) {
    return vec2(select(NAN_f32, 0u, isinf_f32(z.y) & isfinite_f32(z.x) & less_f32(z.x, HALF_f32)));
  }
  var far = reflect_c64(z);
  var factor = Pair(ONE_wide, ZERO_wide);
  while isnear_pair(far) {
    factor = multiply_pair(factor, far);
    far = plus_real_pair(far, ONE_wide);
  }
  let leading = subtract_pair(multiply_pair(plus_real_pair(far, negative_wide(HALF_wide)), complex_log_wide(far)), far);
  let series = asymptotic_pair(far, array(12, 0, -360, 0, 1260, 0, -1680, 0, 1188, 0));
  var power = add_pair(leading, plus_real_pair(series, HALF_LOG_2PI_wide));
  var above = Pair(ONE_wide, ZERO_wide);
  if isreflected_c64(z) {
    let h = hyperbolic_wide(multiply_wide(unpack_f32(z.y), PI_wide));
    let point = unpack_c64(cis_wide(multiply_wide(offset_f32(z.x), PI_wide)));
    above = times_real_pair(factor, flip_wide(PI_wide, u32(odd_f32(rint_f32(z.x))) << 31u));
    factor = Pair(multiply_wide(point.im, h.cosh), multiply_wide(point.re, h.sinh));
    power = flip_pair(power, SIGN);
  }
  let result = round_pair_c64(multiply_pair(multiply_pair(above, reciprocal_pair(factor)), complex_exp_wide(power)));
  return vec2(result.x, select(result.y, z.y, iszero_f32(z.y)));
}

fn digamma_c64(z: vec2<u32>) -> vec2<u32> {
  if ispole_c64(z) | ((z.x == (SIGN | INF_f32)) & isreflected_c64(z)) { return vec2(NAN_f32); }
  if isnan_c64(z) { return vec2(select(NAN_f32, INF_f32, isinf_c64(z)), NAN_f32); }
  if isinf_c64(z) { return vec2(INF_f32, add_f32(arctan2_f32(z.y, z.x), 0u)); }
  var far = reflect_c64(z);
  var passed = ZERO_pair;
  if isreflected_c64(z) { passed = times_real_pair(cotpi_c64(z), PI_wide); }
  while isnear_pair(far) {
    passed = add_pair(passed, reciprocal_pair(far));
    far = plus_real_pair(far, ONE_wide);
  }
  let series = asymptotic_pair(far, array(2, 12, 0, -120, 0, 252, 0, -240, 0, 132));
  let result = round_pair_c64(subtract_pair(complex_log_wide(far), add_pair(series, passed)));
  return vec2(result.x, select(result.y, 0u, iszero_f32(z.y)));
}
