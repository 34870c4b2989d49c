// Exponentials, logarithms and circular functions to about 60 bits, and those of float64's functions
// that float32 computes otherwise. One series serves all: an inverse corrects a guess in float32.

// `divide_wide` reads only 53 digits.
fn divide_fine(a: Wide, b: Wide) -> Wide {
  let guess = ldexp_wide(to_wide(1.0 / shrink_wide(b, b.exponent)), -b.exponent);
  let error = subtract_wide(ONE_wide, multiply_wide(b, guess));
  return multiply_wide(multiply_wide(a, guess), add_wide(ONE_wide, add_wide(error, square_wide(error))));
}

// 1/1! + z/3! + ... + z^8/17! and 1/2! + z/4! + ... + z^8/18!, for |z| < 0.62. The sums are in fixed
// point, in units of 1 / (2048 18!), which makes each coefficient a whole number. Two more turns
// of the loop change that unit to 2^-63.
fn series_fixed(z: Wide) -> vec4<u32> {
  let size = down_u64(z.digits, u32(-1 - z.exponent));
  var sums = vec4(0u);
  var coefficient = vec2(2048u, 0u);
  for (var k = 18; k > -2; k--) {
    let product = product_u64(sums.zw, select(vec2(0xcbecbbdeu, 0xb413c31du), size, k > 0)).zw;
    sums = vec4(select(product, add_u64(coefficient, negate_if_u64(product, z.sign != 0u)), k > 0), sums.xy);
    coefficient = multiply_u64(coefficient, vec2(u32(k), 0u));
  }
  return sums;
}

fn series_fine(z: Wide) -> Pair {
  let sums = series_fixed(z);
  return Pair(normalize_wide(0u, 0, sums.xy), normalize_wide(0u, 0, sums.zw));
}

// For |x| < 0.78.
fn expm1_small_fine(x: Wide) -> Wide {
  let sums = series_fine(square_wide(x));
  return multiply_wide(x, add_wide(sums.re, multiply_wide(x, sums.im)));
}

// From 2048 on, every exponential overflows or underflows alike.
fn saturate_fine(x: Wide) -> Wide { return Wide(x.sign, min(x.exponent, 11), x.digits); }

// e^x - y. The first 50 bits of log 2 have an exact product with n.
fn exp_less_fine(x: Wide, y: Wide) -> Wide {
  let n = round(to_float(saturate_fine(x)) * 1.442695);
  let rough = subtract_wide(saturate_fine(x), multiply_wide(to_wide(n), Wide(0u, -1, vec2(0xd1cf4000u, 0xb17217f7u))));
  let rise = expm1_small_fine(subtract_wide(rough, multiply_wide(to_wide(n), Wide(0u, -51, vec2(0xce600fccu, 0xe6af278eu)))));
  return add_wide(ldexp_wide(rise, i32(n)), subtract_wide(ldexp_wide(ONE_wide, i32(n)), y));
}

fn exp_fine(x: Wide) -> Wide { return exp_less_fine(x, ZERO_wide); }

fn expm1_fine(x: Wide) -> Wide {
  if x.exponent < -60 { return x; }
  return exp_less_fine(x, ONE_wide);
}

// 2^x e^y.
fn exp2_exp_fine(x: Wide, y: Wide) -> Wide {
  let n = round(to_float(saturate_fine(x)));
  return ldexp_wide(exp_fine(add_wide(multiply_wide(subtract_wide(x, to_wide(n)), LN2_wide), y)), i32(n));
}

fn exp2_fine(x: Wide) -> Wide { return exp2_exp_fine(x, ZERO_wide); }

// log x, given x - 1 as well.
fn log_near_one_fine(x: Wide, excess: Wide) -> Wide {
  if excess.exponent < -60 { return excess; }
  let n = nearest_exponent_wide(x);
  var f = excess;
  if n != 0 { f = subtract_wide(ldexp_wide(x, -n), ONE_wide); }
  let guess = to_wide(log1p_float(to_float(f)));
  let fall = expm1_small_fine(negative_wide(guess));
  // 1 + f = e^guess (1 + error).
  let error = add_wide(add_wide(f, fall), multiply_wide(f, fall));
  let near = add_wide(guess, subtract_wide(error, ldexp_wide(square_wide(error), -1)));
  return add_wide(near, multiply_wide(to_wide(f32(n)), LN2_wide));
}

fn log_fine(x: Wide) -> Wide { return log_near_one_fine(x, subtract_wide(x, ONE_wide)); }
fn log_f64(a: vec2<u32>) -> vec2<u32> { return finish_log_f64(a, round_f64(log_fine(unpack_f64(a)))); }
fn log2_f64(a: vec2<u32>) -> vec2<u32> { return finish_log_f64(a, round_f64(multiply_wide(log_fine(unpack_f64(a)), LOG2E_wide))); }
fn log10_f64(a: vec2<u32>) -> vec2<u32> { return finish_log_f64(a, round_f64(multiply_wide(log_fine(unpack_f64(a)), LOG10E_wide))); }

// x^y, for x > 0. The product of y and the exponent of x is exact.
fn power_fine(x: Wide, y: Wide) -> Wide {
  let n = nearest_exponent_wide(x);
  return exp2_exp_fine(multiply_wide(y, to_wide(f32(n))), multiply_wide(y, log_fine(ldexp_wide(x, -n))));
}

// NumPy divides by a modulus that it has rounded, even to a subnormal.
fn hypot_fine(x: Wide, y: Wide) -> Wide {
  let size = hypot_wide(x, y);
  if size.exponent < -1022 { return unpack_f64(round_f64(size)); }
  return size;
}

fn hypot_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return abs_c128(vec4(a, b)); }

fn hyperbolic_fine(x: Wide) -> Hyperbolic {
  let rise = expm1_fine(abs_wide(x));
  let falling = divide_fine(ONE_wide, add_wide(ONE_wide, rise));
  let sinh = ldexp_wide(multiply_wide(rise, add_wide(ONE_wide, falling)), -1);
  return Hyperbolic(flip_wide(sinh, x.sign), add_wide(sinh, falling));
}

fn tanh_f64(a: vec2<u32>) -> vec2<u32> {
  let rise = expm1_fine(ldexp_wide(unpack_f64(a), 1));
  return select(round_f64(divide_fine(rise, add_wide(rise, ldexp_wide(ONE_wide, 1)))), a, isnan_f64(a));
}

// cos x + i sin x.
fn cis_fine(x: Wide) -> Pair {
  var angle = abs_wide(x);
  var quadrant = 0u;
  if x.exponent >= -1 {
    let turn = turn_wide(x);
    quadrant = (turn.w + 0x20000000u) >> 30u;
    let offset = add_wide(unpack_i64(up_u64(turn.zw, 2u)), ldexp_wide(unpack_u64(turn.xy), -62));
    angle = ldexp_wide(multiply_wide(offset, PI_wide), -65);
  }
  let z = negative_wide(square_wide(angle));
  let sums = series_fine(z);
  var point = Pair(add_wide(ONE_wide, multiply_wide(z, sums.im)), multiply_wide(angle, sums.re));
  if (quadrant & 1u) == 1u { point = Pair(negative_wide(point.im), point.re); }
  return Pair(flip_wide(point.re, quadrant << 30u), flip_wide(point.im, (quadrant << 30u) ^ x.sign));
}

fn cis_f64(a: vec2<u32>) -> vec4<u32> { return select(NAN_c128, round_pair_c128(cis_fine(unpack_f64(a))), isfinite_f64(a)); }
fn cos_f64(a: vec2<u32>) -> vec2<u32> { return cis_f64(a).xy; }
fn sin_f64(a: vec2<u32>) -> vec2<u32> { return cis_f64(a).zw; }

fn tan_f64(a: vec2<u32>) -> vec2<u32> {
  let point = cis_fine(unpack_f64(a));
  return select(NAN_f64, round_f64(divide_fine(point.im, point.re)), isfinite_f64(a));
}

// Turning the point back by the guess leaves an angle that is its own tangent.
fn arctan2_fine(y: Wide, x: Wide) -> Wide {
  let guess = arctan2_wide(y, x);
  if iszero_wide(y) { return guess; }
  let rest = multiply_pair(Pair(x, y), cis_fine(negative_wide(guess)));
  return add_wide(guess, divide_wide(rest.im, rest.re));
}

fn complex_exp_fine(z: Pair) -> Pair { return times_real_pair(cis_fine(z.im), exp_fine(z.re)); }

fn complex_log_fine(z: Pair) -> Pair {
  let excess = subtract_wide(square_wide(z.im), one_less_square_wide(z.re));
  return Pair(ldexp_wide(log_near_one_fine(norm_pair(z), excess), -1), arctan2_fine(z.im, z.re));
}
