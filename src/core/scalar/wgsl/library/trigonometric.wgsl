// Circular functions and angles to the precision of float32.

// The bits of 2 / pi, after 96 zeros.
const TWO_OVER_PI = array(
  0u, 0u, 0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u,
  0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau);

fn two_over_pi_u32(bit: u32) -> u32 {
  return up_u64(vec2(TWO_OVER_PI[(bit >> 5u) + 1u], TWO_OVER_PI[bit >> 5u]), bit & 31u).y;
}

// 64 bits of the fraction of digits 2^(exponent - 31) / 2 pi, for an exponent from -63 to 288.
// Only 96 bits of the constant matter: earlier ones add whole turns.
fn turn_u32(digits: u32, exponent: i32) -> vec2<u32> {
  let bit = u32(exponent + 63);
  let low = product_u32(digits, two_over_pi_u32(bit + 64u)).y;
  let high = digits * two_over_pi_u32(bit);
  return add_u64(product_u32(digits, two_over_pi_u32(bit + 32u)), vec2(low, high));
}

// The cosine and sine of a fraction of a turn.
fn cis_turn(turn: vec2<u32>) -> vec2<u32> {
  let offset = unpack_i64(up_u64(turn, 2u));
  return cis_float(shrink_wide(multiply_wide(offset, PI_wide), 65), (turn.y + 0x20000000u) >> 30u);
}

// Those of r, which is at most an eighth of a turn, and some quarter turns.
fn cis_float(r: f32, quadrant: u32) -> vec2<u32> {
  let z = r * r;
  let sine = r + r * z * horner_float(z, vec4(-0.16666667, 0.00833338, -0.00019853511, 2.8375123e-6), 0.0);
  let cosine = 1.0 + z * horner_float(z, vec4(-0.5, 0.041666646, -0.0013887301, 2.4430661e-5), 0.0);
  let near = vec2(bits_f32(cosine), bits_f32(sine));
  return select(near, vec2(near.y ^ SIGN, near.x), (quadrant & 1u) == 1u) ^ vec2((quadrant >> 1u) << 31u);
}

// cos x + i sin x.
fn cis_wide(x: Wide) -> vec2<u32> {
  if x.exponent < -13 { return vec2(ONE_f32, round_f32(x)); }
  let turn = add_u64(turn_u32(x.digits.y, x.exponent), turn_u32(x.digits.x, x.exponent - 32));
  return cis_turn(turn) ^ vec2(0u, x.sign);
}

fn cos_f32(a: u32) -> u32 { return cis_f32(a).x; }
fn sin_f32(a: u32) -> u32 { return cis_f32(a).y; }

fn tan_f32(a: u32) -> u32 {
  let point = cis_f32(a);
  return divide_f32(point.y, point.x);
}

fn arctan2_wide(y: Wide, x: Wide) -> Wide {
  if iszero_wide(y) & (x.sign == 0u) { return y; }
  if iszero_wide(y) { return flip_wide(PI_wide, y.sign); }
  let steep = select(x.exponent < y.exponent, x.digits.y < y.digits.y, x.exponent == y.exponent);
  let sides = vec2(bits_f32(shrink_wide(y, y.exponent)), bits_f32(shrink_wide(x, x.exponent)));
  let ordered = select(sides, sides.yx, steep) & vec2(~SIGN);
  var angle = ldexp_wide(unpack_f32(divide_f32(ordered.x, ordered.y)), -abs(y.exponent - x.exponent));
  if angle.exponent >= -13 {
    let t = to_float(angle);
    let z = t * t;
    let high = horner_float(z, vec4(-0.08418121, 0.058212325, -0.03143414, 0.011053138), -0.0018247393);
    angle = to_wide(t + t * z * horner_float(z, vec4(-0.33333302, 0.1999863, -0.14265151, 0.109571025), high));
  }
  if steep | (x.sign != 0u) {
    let towards_zero = steep != (x.sign != 0u);
    angle = add_wide(ldexp_wide(PI_wide, -i32(steep)), flip_wide(angle, u32(towards_zero) << 31u));
  }
  return flip_wide(angle, y.sign);
}
