// Exponentials, logarithms, powers and hyperbolic functions to the precision of float32.

// (e^r - 1 - r - r^2/2) / r^3, for |r| <= 0.347.
fn exp_tail_float(r: f32) -> f32 {
  return horner_float(r, vec4(0.16666667, 0.04166649, 0.008333208, 0.001393269), 0.00019944269);
}

// 2^x to 28 bits, so that exact powers come out exact. It saturates beyond 2^1024. The reduction
// and the leading terms are in fixed point.
fn exp2_wide(x: Wide) -> Wide {
  let fixed = negate_if_u64(down_u64(x.digits, u32(31 - min(x.exponent, 10))), x.sign != 0u);
  let below = signbit_i32(fixed.x);
  let size = product_u32(abs_i32(fixed.x), LN2_wide.digits.y).y;
  let linear = negate_if_u32(size, below);
  let r = f32(i32(linear)) * 0x1p-32f;
  let tail = u32(i32(r * r * r * exp_tail_float(r) * 0x1p31f));
  let sum = SIGN + u32(i32(linear) >> 1u) + (product_u32(size, size).y >> 2u) + tail;
  let zeros = ~sum >> 31u;
  return Wide(0u, i32(fixed.y + u32(below) - zeros), vec2(0u, sum << zeros));
}

fn exp_wide(x: Wide) -> Wide { return exp2_wide(multiply_wide(x, LOG2E_wide)); }

fn expm1_wide(x: Wide) -> Wide {
  if x.exponent < -26 { return x; }
  if x.exponent >= -2 { return subtract_wide(exp_wide(x), ONE_wide); }
  let r = to_float(x);
  return to_wide(r + r * r * (0.5 + r * exp_tail_float(r)));
}

// log(1 + f), for f from -0.3 to 0.42, as f and a small correction.
fn log1p_float(f: f32) -> f32 {
  let s = f / (2.0 + f);
  let z = s * s;
  let tail = z * horner_float(z, 2.0 / vec4(3.0, 5.0, 7.0, 9.0), 2.0 / 11.0);
  return f - (0.5 * f * f - s * (0.5 * f * f + tail));
}

// For x = m 2^n with m near one: n and log m.
fn log_parts_float(x: Wide) -> vec2<f32> {
  let n = nearest_exponent_wide(x);
  let excess = i32((x.digits.y >> u32(n - x.exponent)) - SIGN);
  return vec2(f32(n), log1p_float(f32(excess) * 0x1p-31f));
}

fn log_float(x: Wide) -> f32 {
  let parts = log_parts_float(x);
  return parts.x * 0.6875 + (parts.x * 0.0056471806 + parts.y);
}

// log x, given x - 1 as well.
fn log_near_one_wide(x: Wide, excess: Wide) -> Wide {
  if excess.exponent < -26 { return excess; }
  if excess.exponent < -2 { return to_wide(log1p_float(to_float(excess))); }
  return to_wide(log_float(x));
}

fn log_f32(a: u32) -> u32 { return finish_log_f32(a, bits_f32(log_float(unpack_f32(a)))); }

fn log2_f32(a: u32) -> u32 {
  let parts = log_parts_float(unpack_f32(a));
  return finish_log_f32(a, bits_f32(parts.x + parts.y * 1.442695041));
}

fn log10_f32(a: u32) -> u32 {
  return finish_log_f32(a, round_f32(multiply_wide(log_wide(unpack_f32(a), 1u), LOG10E_wide)));
}

// x^y, for x > 0.
fn power_wide(x: Wide, y: Wide) -> Wide { return exp_wide(multiply_wide(y, log_wide(x, 2u))); }

fn hypot_f32(a: u32, b: u32) -> u32 {
  if isinf_f32(a) | isinf_f32(b) { return INF_f32; }
  let large = max(abs_f32(a), abs_f32(b));
  if !isordinary_f32(large) { return large; }
  let n = exponent_f32(large);
  let sides = vec2(shrink_wide(unpack_f32(a), n), shrink_wide(unpack_f32(b), n));
  return scale_f32(value_f32(sqrt_f32(bits_f32(dot(sides, sides)))), n);
}

fn abs_c64(z: vec2<u32>) -> u32 { return hypot_f32(z.x, z.y); }

struct Hyperbolic { sinh: Wide, cosh: Wide }

fn hyperbolic_wide(x: Wide) -> Hyperbolic {
  let rising = ldexp_wide(exp_wide(x), -1);
  let falling = ldexp_wide(exp_wide(negative_wide(x)), -1);
  let cosh = add_wide(rising, falling);
  if x.exponent < -13 { return Hyperbolic(x, cosh); }
  if x.exponent >= -2 { return Hyperbolic(subtract_wide(rising, falling), cosh); }
  let r = to_float(x);
  let z = r * r;
  return Hyperbolic(to_wide(r + r * z * (1.0 / 6.0 + z * (1.0 / 120.0 + z / 5040.0))), cosh);
}
