// What the routines on matrices share. `widen` and `narrow` cast to complex128 and back, so one
// text serves real and complex numbers.

// What a routine leaves at the start of a matrix's result where the CPU raises.
const REFUSED = ~$Value();

fn real(x: vec2<u32>) -> $Value { return narrow(vec4(x, 0u, 0u)); }
fn conjugate(z: $Value) -> $Value { return narrow(conj_c128(widen(z))); }

fn over(z: $Value, x: vec2<u32>) -> $Value {
  var imag = vec2(0u);
  if IS_COMPLEX { imag = divide_f64(widen(z).zw, x); }
  return narrow(vec4(divide_f64(z.xy, x), imag));
}

// Smith's method with the CPU's steps, so that the same pivots are zero.
fn quotient(dividend: $Value, divisor: $Value) -> $Value {
  let z = widen(divisor);
  var above = dividend;
  var below = z.xy;
  if IS_COMPLEX && !iszero_f64(z.zw) {
    let upright = less_u64(abs_f64(z.xy), abs_f64(z.zw));
    let ordered = select(z, swap_c128(z), upright);
    let ratios = vec4(ONE_f64, divide_f64(ordered.zw, ordered.xy));
    above = multiply_$T(dividend, narrow(conj_c128(select(ratios, swap_c128(ratios), upright))));
    below = add_f64(ordered.xy, multiply_f64(ordered.zw, ratios.zw));
  }
  return over(above, below);
}
