// Circular functions and angles to the precision of float32.

// A word of 2 / pi, after three of zeros. A compiler would copy an array into memory to index it.
fn two_over_pi_u32(at: u32) -> u32 {
  var four = vec4(0u, 0u, 0u, 0xa2f9836eu);
  four = select(four, vec4(0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u), at >= 4u);
  four = select(four, vec4(0x3c439041u, 0xfe5163abu, 0xdebbc561u, 0xb7246e3au), at >= 8u);
  four = select(four, vec4(0x424dd2e0u, 0x06492eeau, 0x09d1921cu, 0xfe1deb1cu), at >= 12u);
  four = select(four, vec4(0xb129a73eu, 0xe88235f5u, 0x2ebb4484u, 0xe99c7026u), at >= 16u);
  four = select(four, vec4(0xb45f7e41u, 0x3991d639u, 0x835339f4u, 0x9c845f8bu), at >= 20u);
  four = select(four, vec4(0xbdf9283bu, 0x1ff897ffu, 0xde05980fu, 0xef2f118bu), at >= 24u);
  four = select(four, vec4(0x5a0a6d1fu, 0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u), at >= 28u);
  four = select(four, vec4(0x9e5fea2du, 0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u), at >= 32u);
  four = select(four, vec4(0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0u), at >= 36u);
  let two = select(four.xy, four.zw, (at & 2u) != 0u);
  return select(two.x, two.y, (at & 1u) != 0u);
}

// 128 bits of the fraction of |x| / 2 pi, from 2^-31 on, which is enough for the float64 that is nearest
// to a quarter turn. Only six words of the constant matter: earlier ones add whole turns.
fn turn_wide(x: Wide) -> vec4<u32> {
  let bit = u32(min(x.exponent, 1023) + 31);
  var turn = vec4(0u);
  var carry = vec2(0u);
  var words = vec2(0u);
  for (var k = 6; k >= 0; k--) {
    words = vec2(words.y, two_over_pi_u32((bit >> 5u) + u32(k)));
    let word = up_u64(words, bit & 31u).y;
    let low = add_u64(product_u32(x.digits.x, word), vec2(carry.x, 0u));
    carry = add_u64(product_u32(x.digits.y, word), add_u64(vec2(low.y, 0u), vec2(carry.y, 0u)));
    turn = vec4(turn.yzw, low.x);
  }
  return turn;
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
  return select(near, vec2(near.y ^ SIGN, near.x), (quadrant & 1u) == 1u) ^ vec2((quadrant & 2u) * 0x40000000u);
}

// cos x + i sin x.
fn cis_wide(x: Wide) -> vec2<u32> {
  if x.exponent < -13 { return vec2(ONE_f32, round_f32(x)); }
  return cis_turn(turn_wide(x).zw) ^ vec2(0u, x.sign);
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
