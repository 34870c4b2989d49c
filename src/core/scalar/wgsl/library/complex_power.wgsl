// Powers of complex numbers, by NumPy's cases, and the product with a logarithm that they rest on.

fn power_$T(a: $Value, b: $Value) -> $Value {
  if iszero_$T(b) { return $Value(ONE_$R, $Part()); }
  if iszero_$T(a) { return select(NAN_$T, $Value(), less_$R($Part(), b.$re)); }
  if iszero_$R(b.$im) && all(trunc_$R(b.$re) == b.$re) && less_$U(abs_$R(b.$re), round_$R(to_wide(100.0))) {
    return whole_power_$T(a, i32(truncate_i32(unpack_$R(b.$re))));
  }
  if isfinite_$T(a) & isfinite_$T(b) { return round_pair_$T(complex_exp_$W(times_log_$T(b, a))); }
  let product = special_times_log_$T(b, a);
  if all(product.$re == (SIGN_$R | INF_$R)) { return $Value($Part(), product.$im & SIGN_$R); }
  return $Value(select(NAN_$R, INF_$R, all(product.$re == INF_$R)), NAN_$R);
}

fn xlogy_$T(a: $Value, b: $Value) -> $Value {
  if iszero_$T(a) & !isnan_$T(b) { return $Value(); }
  if isfinite_$T(a) & isfinite_$T(b) & !iszero_$T(b) { return round_pair_$T(times_log_$T(a, b)); }
  return special_times_log_$T(a, b);
}

fn times_log_$T(factor: $Value, z: $Value) -> Pair {
  return multiply_pair(unpack_$T(factor), complex_log_$W(unpack_$T(z)));
}

// Up to the cube there is no first product with one, which would turn an infinity into NaN.
fn whole_power_$T(a: $Value, n: i32) -> $Value {
  let one = $Value(ONE_$R, $Part());
  var product = one;
  var started = n < 0 || n > 3;
  var factor = a;
  for (var bits = abs(n); bits != 0; bits >>= 1u) {
    if (bits & 1) == 1 {
      product = select(factor, multiply_$T(product, factor), started);
      started = true;
    }
    factor = square_$T(factor);
  }
  if n < 0 { return divide_$T(one, product); }
  return product;
}

// factor log z, with an infinity or NaN in it. No part of the product is finite, so only the signs
// and classes of the factors matter. As in C, an infinity outlives a product that is all NaN.
fn special_times_log_$T(factor: $Value, z: $Value) -> $Value {
  let excess = norm_excess_$T(z);
  var size = select(round_$R(flip_wide(ONE_wide, excess.sign)), $Part(), iszero_wide(excess));
  var angle = select(sign_$R(z.$im), copysign_$R(ONE_$R, z.$im), signbit_$R(z.$re));
  if all(z.$re == INF_$R) && isfinite_$R(z.$im) { angle = $Part(); }
  if isnan_$T(z) { size = NAN_$R; angle = NAN_$R; }
  if isinf_$T(z) { size = INF_$R; }
  if iszero_$T(z) { size = SIGN_$R | INF_$R; }
  let logarithm = $Value(size, angle);
  let product = multiply_$T(factor, logarithm);
  if isnan_$R(product.$re) && isnan_$R(product.$im) && (isinf_$T(logarithm) || isinf_$T(factor)) {
    return times_real_$T(multiply_$T(direction_$T(factor), direction_$T(logarithm)), INF_$R);
  }
  return product;
}

fn direction_$T(z: $Value) -> $Value {
  if isinf_$T(z) { return sign_of_infinities_$T(z); }
  return select_parts_$T(z, $Value(), isnan_$R(z.$re), isnan_$R(z.$im));
}
