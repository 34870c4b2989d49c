// Exponentials, logarithms and circular functions to about 60 bits, and those of float64's functions
// that float32 computes otherwise. One series serves all: an inverse corrects a guess in float32.

// `divide_wide` reads only 53 digits.
fn divide_fine(a: Wide, b: Wide) -> Wide {
  let guess = ldexp_wide(to_wide(1.0 / shrink_wide(b, b.exponent)), -b.exponent);
  let error = subtract_wide(ONE_wide, multiply_wide(b, guess));
  return multiply_wide(multiply_wide(a, guess), add_wide(ONE_wide, add_wide(error, square_wide(error))));
}

// 1/1! + z/3! + ... + z^8/17! and 1/2! + z/4! + ... + z^8/18!, for |z| < 0.62. The sums are in fixed
// point, in units of 1 / (2048 18!), which makes each coefficient a whole number.
fn series_fixed(z: Wide) -> vec4<u32> {
  let size = down_u64(z.digits, u32(-1 - z.exponent));
  var sums = vec4(0u);
  var coefficient = vec2(2048u, 0u);
  for (var k = 18u; k > 0u; k--) {
    sums = vec4(add_u64(coefficient, negate_if_u64(product_u64(sums.zw, size).zw, z.sign != 0u)), sums.xy);
    coefficient = multiply_u64(coefficient, vec2(k, 0u));
  }
  return sums;
}

fn series_fine(z: Wide) -> Pair {
  let sums = series_fixed(z);
  return times_real_pair(Pair(unpack_u64(sums.xy), unpack_u64(sums.zw)), Wide(0u, -64, vec2(0xcbecbbdeu, 0xb413c31du)));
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

// As `TWO_OVER_PI`, which is kept short since a compiler may copy a table wherever it is indexed.
const TWO_OVER_PI_fine = array(
  0u, 0u, 0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
  0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu, 0xb129a73eu,
  0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu, 0xbdf9283bu,
  0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du,
  0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u, 0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u);

// cos x + i sin x. Of 1 / 2 pi, 192 bits give 128 of the fraction of a turn, which is enough for the
// float64 that is nearest to a quarter turn.
fn cis_fine(x: Wide) -> Pair {
  var angle = abs_wide(x);
  var quadrant = 0u;
  if x.exponent >= -1 {
    var table = TWO_OVER_PI_fine;
    var words: array<u32, 6>;
    for (var k = 0u; k < 6u; k++) {
      let bit = u32(min(x.exponent, 1023) + 31) + 32u * k;
      words[k] = up_u64(vec2(table[(bit >> 5u) + 1u], table[bit >> 5u]), bit & 31u).y;
    }
    let middle = product_u64(x.digits, vec2(words[3], words[2]));
    let low = add_u64(middle.xy, product_u64(x.digits, vec2(words[5], words[4])).zw);
    let carried = add_u64(middle.zw, vec2(u32(less_u64(low, middle.xy)), 0u));
    let turn = add_u64(carried, multiply_u64(x.digits, vec2(words[1], words[0])));
    quadrant = (turn.y + 0x20000000u) >> 30u;
    let offset = add_wide(unpack_i64(up_u64(turn, 2u)), ldexp_wide(unpack_u64(low), -62));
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
