// float32 on the hardware's floats, without branches.
//
// `quick_NAME` gives the bits that NAME gives, or else sets `doubt`. The linker derives such a twin
// of every other function from these. Doubt is decided by integers, from the operands: the hardware's
// result for a NaN or an overflow may be any number at all. Each result passes through integer
// operations on its bits, so no compiler can fuse or regroup two operations.

var<private> doubt: bool;

// Doubts a size unless it is 0 or from 2^-62 to 2^62, where no one operation overflows or underflows.
fn watch_f32(size: u32) { doubt |= (size - 0x20800000u >= 0x3e000000u) & (size != 0u); }

// Beside a larger operand of that size, it makes no difference whether the smaller is flushed.
fn quick_add_f32(a: u32, b: u32) -> u32 {
  watch_f32(max(abs_f32(a), abs_f32(b)));
  let sum = bits_f32(value_f32(a) + value_f32(b));
  return select(sum, a & b & SIGN, abs_f32(sum) == 0u);
}

fn quick_multiply_f32(a: u32, b: u32) -> u32 {
  watch_f32(abs_f32(a));
  watch_f32(abs_f32(b));
  return copysign_f32(bits_f32(value_f32(a) * value_f32(b)), a ^ b);
}

// A whole number below 2^22 as an integer. Browsers clamp the operand of `i32()`, which costs more than this.
fn whole_float(x: f32) -> i32 { return bitcast<i32>(x + 0x1.8p23f) - 0x4b400000; }

fn digits_f32(a: u32) -> i32 { return i32((a & 0x7fffffu) | 0x800000u); }

// The hardware guesses 24 digits. The exact remainder, which fits a word, corrects and rounds them.
fn quick_divide_f32(a: u32, b: u32) -> u32 {
  watch_f32(abs_f32(a));
  watch_f32(max(abs_f32(b), 1u));
  let divisor = digits_f32(b);
  let dividend = digits_f32(a) + select(0, digits_f32(a), digits_f32(a) < divisor);
  let unit = 1.0 / f32(divisor);
  let guess = bitcast<i32>(f32(dividend) * unit) - 0x3f000000;
  let near = guess + whole_float(floor(f32(dividend * 0x800000 - guess * divisor) * unit));
  let digits = near + i32(2 * (dividend * 0x800000 - near * divisor) > divisor);
  return copysign_f32(select(((a - b + HALF_f32) & INF_f32) + u32(digits), 0u, abs_f32(a) == 0u), a ^ b);
}

fn quick_sqrt_f32(a: u32) -> u32 {
  watch_f32(a);
  let square = digits_f32(a) + select(0, digits_f32(a), (a & 0x800000u) == 0u);
  let unit = inverseSqrt(f32(square) * 0x1p23f);
  let guess = bitcast<i32>(f32(square) * unit) - 0x3f000000;
  let near = guess + whole_float(floor(f32(square * 0x800000 - guess * guess) * unit * 0.5));
  let digits = near + i32(square * 0x800000 - near * near > near);
  return select((((a + 0x3e800000u) >> 1u) & INF_f32) + u32(digits), 0u, a == 0u);
}

// Takes off n quarter turns in three parts: 12 bits exactly in floats, 19 more in integers, and a
// fraction of the last. That serves below 2^13, unless nearly everything cancels.
fn quick_cis_f32(a: u32) -> vec2<u32> {
  let x = value_f32(abs_f32(a));
  let n = round(x * 0.63661975);
  let last = n * 0.13050474;
  let turns = whole_float(n);
  let rest = i32((x - n * 1.57080078125) * 0x1p31f) + turns * 9566 - whole_float(round(last));
  doubt |= (abs_f32(a) >= 0x46000000u) | (abs(rest) < 2 * turns);
  let point = cis_float(select((f32(rest) - (last - round(last))) * 0x1p-31f, x, n == 0.0), u32(turns));
  return select(point ^ vec2(0u, a & SIGN), vec2(ONE_f32, a), abs_f32(a) < 0x39000000u);
}

// It tries its twin first, so that the two never differ.
fn cis_f32(a: u32) -> vec2<u32> {
  let before = doubt;
  doubt = false;
  let point = quick_cis_f32(a);
  let is_near = !doubt;
  doubt = before;
  if is_near { return point; }
  return select(vec2(NAN_f32), cis_wide(unpack_f32(a)), isfinite_f32(a));
}

// The rest hold for every operand, and need no twins.

// The bits of e^x, for |x| <= 104. The exponent may overflow its field, either way.
// `trunc` keeps a compiler from joining the two parts of log 2.
fn exp_bits_float(x: f32) -> u32 {
  let n = round(x * 1.442695);
  let r = trunc((x - n * 0.693359375) * 0x1p31f) * 0x1p-31f + n * 2.1219444e-4;
  return bits_f32(1.0 + (r + r * r * (0.5 + r * exp_tail_float(r)))) + u32(whole_float(n)) * 0x800000u;
}

fn exp_f32(a: u32) -> u32 {
  let bits = exp_bits_float(value_f32(copysign_f32(min(abs_f32(a), 0x42d00000u), a)));
  let subnormal = bits_f32(round(value_f32(bits + 0x4a800000u)) + 0x1p23f) - 0x4b000000u;
  return select(select(min(bits, INF_f32), subnormal, (i32(a) < 0) & (i32(bits) < 0x800000)), a, isnan_f32(a));
}

fn tanh_f32(a: u32) -> u32 {
  let x = value_f32(min(abs_f32(a), 0x41200000u));
  let near = x + x * x * x * horner_float(x * x, vec4(-0.3333328, 0.13331442, -0.053739715, 0.020639084), -0.005704984);
  let far = 1.0 - 2.0 / (value_f32(exp_bits_float(2.0 * x)) + 1.0);
  return select(copysign_f32(bits_f32(select(far, near, x < 0.625)), a), a, isnan_f32(a) | (abs_f32(a) < 0x39000000u));
}
