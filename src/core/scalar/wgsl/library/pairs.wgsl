// Complex numbers whose parts are wide.

struct Pair { re: Wide, im: Wide }

const ZERO_wide = Wide(0u, ZERO_EXPONENT, vec2(0u));
const ZERO_pair = Pair(ZERO_wide, ZERO_wide);

fn flip_pair(z: Pair, by: u32) -> Pair { return Pair(flip_wide(z.re, by), flip_wide(z.im, by)); }
fn plus_real_pair(z: Pair, x: Wide) -> Pair { return Pair(add_wide(z.re, x), z.im); }
fn times_real_pair(z: Pair, x: Wide) -> Pair { return Pair(multiply_wide(z.re, x), multiply_wide(z.im, x)); }
fn add_pair(a: Pair, b: Pair) -> Pair { return Pair(add_wide(a.re, b.re), add_wide(a.im, b.im)); }
fn subtract_pair(a: Pair, b: Pair) -> Pair { return add_pair(a, flip_pair(b, SIGN)); }
fn norm_pair(z: Pair) -> Wide { return add_wide(square_wide(z.re), square_wide(z.im)); }

fn multiply_pair(a: Pair, b: Pair) -> Pair {
  var z = a;
  var factors = Pair(b.re, negative_wide(b.im));
  for (var k = 0; k < BOTH_PARTS; k++) {
    z = Pair(z.im, add_wide(multiply_wide(a.re, factors.re), multiply_wide(a.im, factors.im)));
    factors = Pair(b.im, b.re);
  }
  return z;
}

fn reciprocal_pair(z: Pair) -> Pair {
  return times_real_pair(Pair(z.re, negative_wide(z.im)), divide_wide(ONE_wide, norm_pair(z)));
}

// To the precision of float32.
fn complex_exp_wide(z: Pair) -> Pair { return times_real_pair(unpack_c64(cis_wide(z.im)), exp_wide(z.re)); }

// To about 52 bits, for z other than zero. The mark of an inexact norm is dropped, since beside 1
// it would outweigh the whole logarithm.
fn complex_log_wide(z: Pair) -> Pair {
  var norm = norm_pair(z);
  norm.digits.x &= ~3u;
  return Pair(ldexp_wide(log_wide(norm, 6u), -1), argument_wide(z.re, z.im));
}
