// Shorthands for wide numbers, and series that reach about 52 bits with them.

const ONE_wide = Wide(0u, 0, SIGN_f64);
const HALF_wide = Wide(0u, -1, SIGN_f64);
const PI_wide = Wide(0u, 1, vec2(0x2168c235u, 0xc90fdaa2u));
const LN2_wide = Wide(0u, -1, vec2(0xd1cf79acu, 0xb17217f7u));
const LOG2E_wide = Wide(0u, 0, vec2(0x5c17f0bcu, 0xb8aa3b29u));
const LOG10E_wide = Wide(0u, -2, vec2(0x37287195u, 0xde5bd8a9u));

fn to_wide(x: f32) -> Wide { return unpack_f32(bits_f32(x)); }
fn to_float(x: Wide) -> f32 { return shrink_wide(x, 0); }
fn iszero_wide(x: Wide) -> bool { return x.digits.y == 0u; }
fn abs_wide(x: Wide) -> Wide { return Wide(0u, x.exponent, x.digits); }
fn negative_wide(x: Wide) -> Wide { return flip_wide(x, SIGN); }
fn flip_wide(x: Wide, by: u32) -> Wide { return Wide(x.sign ^ (by & SIGN), x.exponent, x.digits); }
fn ldexp_wide(x: Wide, n: i32) -> Wide { return Wide(x.sign, x.exponent + n, x.digits); }
fn subtract_wide(a: Wide, b: Wide) -> Wide { return add_wide(a, negative_wide(b)); }
fn square_wide(x: Wide) -> Wide { return multiply_wide(x, x); }
fn hypot_wide(a: Wide, b: Wide) -> Wide { return sqrt_wide(add_wide(square_wide(a), square_wide(b))); }
fn one_less_square_wide(x: Wide) -> Wide { return multiply_wide(subtract_wide(ONE_wide, x), add_wide(ONE_wide, x)); }

// hypot(x, y) - x, without cancellation, given the hypotenuse.
fn overhang_wide(x: Wide, y: Wide, hypotenuse: Wide) -> Wide {
  let sum = add_wide(hypotenuse, abs_wide(x));
  if (x.sign != 0u) | iszero_wide(sum) { return sum; }
  return divide_wide(square_wide(y), sum);
}

// c[0] + c[1] x + c[2] x^2 + c[3] x^3 + rest x^4.
fn horner_float(x: f32, c: vec4<f32>, rest: f32) -> f32 {
  return c.x + x * (c.y + x * (c.z + x * (c.w + x * rest)));
}

// 1 / n, for n below 2^16.
fn inverse_wide(n: u32) -> Wide {
  let second = (SIGN % n) << 16u;
  let third = (second % n) << 16u;
  return normalize_wide(0u, 0, vec2(((second / n) << 16u) | (third / n), SIGN / n));
}

// 1 + z/3 + z^2/5 + ..., with `terms` wide terms and four more in float32.
fn odd_series_wide(z: Wide, terms: u32) -> Wide {
  let tail = 1.0 / (vec4(1.0, 3.0, 5.0, 7.0) + f32(2u * terms));
  var sum = to_wide(horner_float(to_float(z), tail, 0.0));
  for (var k = terms; k > 0u; k--) {
    sum = add_wide(inverse_wide(2u * k - 1u), multiply_wide(sum, z));
  }
  return sum;
}

// log x, for x > 0, as 2 arctanh s. One term gives 29 bits, two 34, and six 52.
fn log_wide(x: Wide, terms: u32) -> Wide {
  let n = nearest_exponent_wide(x);
  let m = ldexp_wide(x, -n);
  let s = divide_wide(subtract_wide(m, ONE_wide), add_wide(m, ONE_wide));
  let log_m = multiply_wide(ldexp_wide(s, 1), odd_series_wide(square_wide(s), terms));
  return add_wide(multiply_wide(to_wide(f32(n)), LN2_wide), log_m);
}

// The angle of x + i y, which is not zero. It is halved three times, so that the series is short.
fn argument_wide(x: Wide, y: Wide) -> Wide {
  var base = abs_wide(x);
  for (var i = 0; i < 3; i++) { base = add_wide(base, hypot_wide(base, y)); }
  let s = divide_wide(y, base);
  let angle = multiply_wide(ldexp_wide(s, 3), odd_series_wide(negative_wide(square_wide(s)), 7u));
  if x.sign == 0u { return angle; }
  return subtract_wide(flip_wide(PI_wide, y.sign), angle);
}

// The n for which x / 2^n lies between the roots of 1/2 and 2.
fn nearest_exponent_wide(x: Wide) -> i32 { return x.exponent + i32(x.digits.y > 0xb504f333u); }

// sin(pi x), for |x| <= 1/2.
fn sinpi_wide(x: Wide) -> Wide {
  let angle = multiply_wide(x, PI_wide);
  let z = square_wide(angle);
  var sum = ONE_wide;
  for (var k = 20u; k > 0u; k -= 2u) {
    sum = subtract_wide(ONE_wide, multiply_wide(multiply_wide(sum, z), inverse_wide(k * (k + 1u))));
  }
  return multiply_wide(angle, sum);
}
