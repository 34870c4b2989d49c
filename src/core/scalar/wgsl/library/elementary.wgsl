// What float32 and float64 build alike on the exponential, the logarithm and the angle.

fn exp_$T(a: $Value) -> $Value { return select(round_$T(exp_$W(unpack_$T(a))), a, isnan_$T(a)); }
fn exp2_$T(a: $Value) -> $Value { return select(round_$T(exp2_$W(unpack_$T(a))), a, isnan_$T(a)); }
fn expm1_$T(a: $Value) -> $Value { return select(round_$T(expm1_$W(unpack_$T(a))), a, isnan_$T(a)); }
fn sinh_$T(a: $Value) -> $Value { return select(round_$T(hyperbolic_$W(unpack_$T(a)).sinh), a, isnan_$T(a)); }
fn cosh_$T(a: $Value) -> $Value { return select(round_$T(hyperbolic_$W(unpack_$T(a)).cosh), a, isnan_$T(a)); }
fn expit_$T(a: $Value) -> $Value { return reciprocal_$T(add_$T(ONE_$T, exp_$T(a ^ SIGN_$T))); }

// Replaces `result` where a logarithm of `a` is zero, infinite or NaN.
fn finish_log_$T(a: $Value, result: $Value) -> $Value {
  let special = select(special_root_$T(a), SIGN_$T | INF_$T, iszero_$T(a));
  return select(special, select(result, $Value(), all(a == ONE_$T)), isordinary_$T(a) & !signbit_$T(a));
}

fn log1p_$W(x: Wide) -> Wide { return log_near_one_$W(add_wide(ONE_wide, x), x); }

fn log1p_$T(a: $Value) -> $Value {
  if all(a == (SIGN_$T | ONE_$T)) { return SIGN_$T | INF_$T; }
  if less_$U(SIGN_$T | ONE_$T, a) || !isfinite_$T(a) { return special_root_$T(a); }
  return round_$T(log1p_$W(unpack_$T(a)));
}

fn xlogy_$T(a: $Value, b: $Value) -> $Value {
  return select(multiply_$T(a, log_$T(b)), $Value(), iszero_$T(a) & !isnan_$T(b));
}

fn entr_$T(a: $Value) -> $Value { return select(xlogy_$T(a ^ SIGN_$T, a), SIGN_$T | INF_$T, less_$T(a, $Value())); }

fn logaddexp_$T(a: $Value, b: $Value) -> $Value {
  let large = maximum_$T(a, b);
  if !(isfinite_$T(a) & isfinite_$T(b)) { return select(large, $Value(), iszero_$T(large)); }
  let gap = abs_wide(subtract_wide(unpack_$T(a), unpack_$T(b)));
  return round_$T(add_wide(unpack_$T(large), log1p_$W(exp_$W(negative_wide(gap)))));
}

fn logaddexp2_$T(a: $Value, b: $Value) -> $Value {
  let large = maximum_$T(a, b);
  if !(isfinite_$T(a) & isfinite_$T(b)) { return select(large, $Value(), iszero_$T(large)); }
  if all(a == b) { return add_$T(a, ONE_$T); }
  let gap = abs_wide(subtract_wide(unpack_$T(a), unpack_$T(b)));
  return round_$T(add_wide(unpack_$T(large), multiply_wide(log1p_$W(exp2_$W(negative_wide(gap))), LOG2E_wide)));
}

fn power_$T(a: $Value, b: $Value) -> $Value {
  if all(a == ONE_$T) || iszero_$T(b) { return ONE_$T; }
  let whole = all(trunc_$T(b) == b);
  if !ordered_$T(a, b) | (signbit_$T(a) & isordinary_$T(a) & !whole) { return NAN_$T; }
  let sign = select($Value(), a & SIGN_$T, whole & odd_$T(b));
  if !isordinary_$T(a) { return sign | select($Value(), INF_$T, iszero_$T(a) == signbit_$T(b)); }
  return sign | round_$T(power_$W(unpack_$T(abs_$T(a)), unpack_$T(b)));
}

fn cbrt_$T(a: $Value) -> $Value {
  if !isordinary_$T(a) { return a; }
  return copysign_$T(round_$T(power_$W(unpack_$T(abs_$T(a)), inverse_wide(3u))), a);
}

fn arcsinh_$T(a: $Value) -> $Value {
  if !isordinary_$T(a) { return a; }
  let x = unpack_$T(abs_$T(a));
  let excess = add_wide(x, overhang_wide(ONE_wide, x, hypot_wide(x, ONE_wide)));
  return copysign_$T(round_$T(log1p_$W(excess)), a);
}

// arccosh(1 + x).
fn arccosh1p_$W(x: Wide) -> Wide {
  return log1p_$W(add_wide(x, sqrt_wide(add_wide(square_wide(x), ldexp_wide(x, 1)))));
}

fn arccosh_$T(a: $Value) -> $Value {
  if less_$U(a, ONE_$T) || !less_$U(a, INF_$T) { return select(NAN_$T, a, all(a == INF_$T)); }
  return round_$T(arccosh1p_$W(subtract_wide(unpack_$T(a), ONE_wide)));
}

fn arctanh_$T(a: $Value) -> $Value {
  if !less_$U(abs_$T(a), ONE_$T) { return select(NAN_$T, copysign_$T(INF_$T, a), all(abs_$T(a) == ONE_$T)); }
  let x = unpack_$T(abs_$T(a));
  let excess = divide_$W(ldexp_wide(x, 1), subtract_wide(ONE_wide, x));
  return copysign_$T(round_$T(ldexp_wide(log1p_$W(excess), -1)), a);
}

// An infinity becomes so large that every finite float is nothing beside it, or beside its root.
fn unpack_far_$T(a: $Value) -> Wide { return ldexp_wide(unpack_$T(a), select(0, 4000, isinf_$T(a))); }

fn arctan2_$T(a: $Value, b: $Value) -> $Value {
  return select(NAN_$T, round_$T(arctan2_$W(unpack_far_$T(a), unpack_far_$T(b))), ordered_$T(a, b));
}

fn arctan_$T(a: $Value) -> $Value { return arctan2_$T(a, ONE_$T); }

fn arcsin_$T(a: $Value) -> $Value {
  if less_$U(ONE_$T, abs_$T(a)) { return NAN_$T; }
  return round_$T(arctan2_$W(unpack_$T(a), sqrt_wide(one_less_square_wide(unpack_$T(a)))));
}

fn arccos_$T(a: $Value) -> $Value {
  if less_$U(ONE_$T, abs_$T(a)) { return NAN_$T; }
  return round_$T(arctan2_$W(sqrt_wide(one_less_square_wide(unpack_$T(a))), unpack_$T(a)));
}
