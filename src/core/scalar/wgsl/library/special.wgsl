// SciPy's special functions of float32.

// erf x, for |x| < 1/2.
fn erf_small_wide(x: Wide) -> Wide {
  let z = to_float(x) * to_float(x);
  let excess = horner_float(z, vec4(0.12837917, -0.3761261, 0.112828486, -0.026757954), 0.0047182157);
  return multiply_wide(x, add_wide(ONE_wide, to_wide(excess)));
}

// erfc |z|, for |z| >= 1/2. The polynomial is x e^(x^2) erfc x, fitted until erfc underflows.
fn erfc_large_wide(z: Wide) -> Wide {
  let x = value_f32(min(round_f32(abs_wide(z)), bits_f32(10.2)));
  let t = (x - 1.0) / (x + 2.0);
  let high = horner_float(t, vec4(-0.032741345, -0.05669798, 0.002732412, 0.020850368), -0.0070598554);
  let scaled = horner_float(t, vec4(0.42758358, 0.46311483, -0.6064517, 0.35287908), high);
  let bell = exp_wide(negative_wide(square_wide(z)));
  return multiply_wide(bell, unpack_f32(divide_f32(bits_f32(scaled), bits_f32(x))));
}

fn erf_f32(a: u32) -> u32 {
  if isnan_f32(a) { return a; }
  if abs_f32(a) < HALF_f32 { return round_f32(erf_small_wide(unpack_f32(a))); }
  return copysign_f32(bits_f32(1.0 - to_float(erfc_large_wide(unpack_f32(a)))), a);
}

fn erfc_wide(x: Wide) -> Wide {
  if x.exponent < -1 { return to_wide(1.0 - to_float(erf_small_wide(x))); }
  let tail = erfc_large_wide(x);
  if x.sign == 0u { return tail; }
  return to_wide(2.0 - to_float(tail));
}

fn erfc_f32(a: u32) -> u32 { return select(round_f32(erfc_wide(unpack_f32(a))), a, isnan_f32(a)); }

// The power series, whose terms do not cancel. From 100 on, every order overflows.
fn bessel_i_f32(a: u32, b: u32) -> u32 {
  if !isfinite_f32(a) | (abs_f32(b) > bits_f32(16.0)) { return NAN_f32; }
  let order = u32(value_f32(abs_f32(b)));
  let x = ldexp_wide(unpack_f32(copysign_f32(min(abs_f32(a), bits_f32(100.0)), a)), -1);
  var term = ONE_wide;
  for (var k = 1u; k <= order; k++) { term = multiply_wide(term, multiply_wide(x, inverse_wide(k))); }
  var sum = term;
  for (var k = 1u; k < 100u && term.exponent + 30 > sum.exponent; k++) {
    term = multiply_wide(term, multiply_wide(square_wide(x), inverse_wide(k * (k + order))));
    sum = add_wide(sum, term);
  }
  return round_f32(sum);
}

// The gamma family is computed to about 50 bits, which keeps it accurate beside its zeros. An
// argument is raised to z >= 16; `product` is that of the values passed, `slope` its derivative.
struct Raised { z: Wide, product: Wide, slope: Wide }

fn raise_wide(x: Wide) -> Raised {
  var raised = Raised(x, ONE_wide, to_wide(0.0));
  while raised.z.exponent < 4 {
    raised.slope = add_wide(multiply_wide(raised.slope, raised.z), raised.product);
    raised.product = multiply_wide(raised.product, raised.z);
    raised.z = add_wide(raised.z, ONE_wide);
  }
  return raised;
}

// 1/12 - w / second + w^2 tail(w): the asymptotic series, in w = 1 / z^2.
fn asymptotic_wide(w: Wide, second: u32, tail: vec4<f32>) -> Wide {
  let rest = to_wide(to_float(w) * horner_float(to_float(w), tail, 0.0));
  return subtract_wide(inverse_wide(12u), multiply_wide(w, subtract_wide(inverse_wide(second), rest)));
}

// a less the nearest whole number.
fn offset_f32(a: u32) -> Wide { return subtract_wide(unpack_f32(a), unpack_f32(rint_f32(a))); }

fn ispole_f32(a: u32) -> bool { return iszero_f32(a) | (signbit_f32(a) & (trunc_f32(a) == a)); }

// gamma a = factor e^power.
struct GammaParts { factor: Wide, power: Wide }

const HALF_LOG_2PI_wide = Wide(0u, -1, vec2(0x25f5a535u, 0xeb3f8e43u));

fn gamma_parts_f32(a: u32) -> GammaParts {
  let x = unpack_f32(abs_f32(a));
  let raised = raise_wide(x);
  let inverse = divide_wide(ONE_wide, raised.z);
  let series = asymptotic_wide(square_wide(inverse), 360u, vec4(1.0, -1.0, 1.0, -691.0) / vec4(1260.0, 1680.0, 1188.0, 360360.0));
  let leading = subtract_wide(multiply_wide(subtract_wide(raised.z, HALF_wide), log_wide(raised.z, 6u)), raised.z);
  let power = add_wide(leading, add_wide(HALF_LOG_2PI_wide, multiply_wide(series, inverse)));
  var above = ONE_wide;
  var below = raised.product;
  if signbit_f32(a) {
    above = multiply_wide(PI_wide, raised.product);
    below = multiply_wide(x, flip_wide(sinpi_wide(offset_f32(a)), u32(odd_f32(rint_f32(a))) << 31u));
  }
  return GammaParts(divide_wide(above, below), flip_wide(power, a));
}

fn gamma_f32(a: u32) -> u32 {
  if iszero_f32(a) { return a | INF_f32; }
  if ispole_f32(a) | !isfinite_f32(a) { return special_root_f32(a); }
  let parts = gamma_parts_f32(a);
  return round_f32(multiply_wide(parts.factor, exp_wide(parts.power)));
}

fn gammaln_f32(a: u32) -> u32 {
  if !isfinite_f32(a) { return a; }
  if ispole_f32(a) { return INF_f32; }
  if a == ONE_f32 || a == bits_f32(2.0) { return 0u; }
  let parts = gamma_parts_f32(a);
  return round_f32(add_wide(parts.power, log_wide(abs_wide(parts.factor), 6u)));
}

fn digamma_f32(a: u32) -> u32 {
  if iszero_f32(a) { return (a ^ SIGN) | INF_f32; }
  if ispole_f32(a) | !isfinite_f32(a) { return special_root_f32(a); }
  var x = unpack_f32(a);
  var reflection = to_wide(0.0);
  if signbit_f32(a) {
    let offset = offset_f32(a);
    let cosine = sinpi_wide(subtract_wide(HALF_wide, abs_wide(offset)));
    reflection = divide_wide(multiply_wide(PI_wide, cosine), sinpi_wide(offset));
    x = subtract_wide(ONE_wide, x);
  }
  let raised = raise_wide(x);
  let inverse = divide_wide(ONE_wide, raised.z);
  let w = square_wide(inverse);
  let series = asymptotic_wide(w, 120u, vec4(1.0, -1.0, 1.0, -691.0) / vec4(252.0, 240.0, 132.0, 32760.0));
  let correction = add_wide(ldexp_wide(inverse, -1), multiply_wide(series, w));
  let passed = add_wide(divide_wide(raised.slope, raised.product), reflection);
  return round_f32(subtract_wide(log_wide(raised.z, 6u), add_wide(correction, passed)));
}
