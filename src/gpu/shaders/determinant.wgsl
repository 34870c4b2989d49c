// From the factors `a` and the permutation `b`, by way of the logarithm, as on the CPU.
fn invoke(i: u32) {
  var sign = real(ONE_f64);
  var logarithm = vec2(0u);
  for (var row = i * p.n; row < (i + 1u) * p.n; row++) {
    let pivot = a(row * p.n + row % p.n);
    if iszero_$T(pivot) {
      sign = $Value();
      logarithm = negative_f64(INF_f64);
      break;
    }
    let size = abs_$T(pivot);
    logarithm = add_f64(logarithm, log_f64(size));
    if IS_COMPLEX {
      sign = multiply_$T(sign, over(pivot, size));
    } else if less_f64(pivot.xy, vec2(0u)) {
      sign = negative_$T(sign);
    }
    for (var k = i * p.n; k < row; k++) {
      if b(k) > b(row) { sign = negative_$T(sign); }
    }
  }
  if p.is_logarithmic == 0u { sign = narrow(times_real_c128(widen(sign), exp_f64(logarithm))); }
  set_first(i, sign);
  set_second(i, logarithm);
}
