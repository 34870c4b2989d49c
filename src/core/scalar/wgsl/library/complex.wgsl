// Complex order and arithmetic, by NumPy's formulas.

fn iszero_$T(z: $Value) -> bool { return iszero_$R(real_$T(z) | imag_$T(z)); }
fn isnan_$T(z: $Value) -> bool { return !ordered_$R(real_$T(z), imag_$T(z)); }
fn isinf_$T(z: $Value) -> bool { return isinf_$R(real_$T(z)) | isinf_$R(imag_$T(z)); }
fn isfinite_$T(z: $Value) -> bool { return isfinite_$R(real_$T(z)) & isfinite_$R(imag_$T(z)); }

fn equal_$T(a: $Value, b: $Value) -> bool {
  return equal_$R(real_$T(a), real_$T(b)) & equal_$R(imag_$T(a), imag_$T(b));
}

fn less_$T(a: $Value, b: $Value) -> bool {
  let by_real = less_$R(real_$T(a), real_$T(b)) & ordered_$R(imag_$T(a), imag_$T(b));
  return by_real | (equal_$R(real_$T(a), real_$T(b)) & less_$R(imag_$T(a), imag_$T(b)));
}

fn less_equal_$T(a: $Value, b: $Value) -> bool { return less_$T(a, b) | equal_$T(a, b); }

fn maximum_$T(a: $Value, b: $Value) -> $Value { return select(b, a, isnan_$T(a) | less_equal_$T(b, a)); }
fn minimum_$T(a: $Value, b: $Value) -> $Value { return select(b, a, isnan_$T(a) | less_equal_$T(a, b)); }
fn fmax_$T(a: $Value, b: $Value) -> $Value { return select(b, a, isnan_$T(b) | less_equal_$T(b, a)); }
fn fmin_$T(a: $Value, b: $Value) -> $Value { return select(b, a, isnan_$T(b) | less_equal_$T(a, b)); }

// Numbers first, then those with NaN in the imaginary part, in the real part, and in both.
fn nan_class_$T(z: $Value) -> u32 { return 2u * u32(isnan_$R(real_$T(z))) + u32(isnan_$R(imag_$T(z))); }

fn sorts_before_$T(a: $Value, b: $Value) -> bool {
  let by_imag = !less_$R(real_$T(b), real_$T(a)) & less_$R(imag_$T(a), imag_$T(b));
  let by_value = less_$R(real_$T(a), real_$T(b)) | by_imag;
  return select(nan_class_$T(a) < nan_class_$T(b), by_value, nan_class_$T(a) == nan_class_$T(b));
}

fn negative_$T(z: $Value) -> $Value { return z ^ $Value(SIGN_$R, SIGN_$R); }
fn conj_$T(z: $Value) -> $Value { return z ^ $Value($Part(0u), SIGN_$R); }
fn rint_$T(z: $Value) -> $Value { return $Value(rint_$R(real_$T(z)), rint_$R(imag_$T(z))); }
fn swap_$T(z: $Value) -> $Value { return $Value(imag_$T(z), real_$T(z)); }

fn add_$T(a: $Value, b: $Value) -> $Value {
  return $Value(add_$R(real_$T(a), real_$T(b)), add_$R(imag_$T(a), imag_$T(b)));
}

fn subtract_$T(a: $Value, b: $Value) -> $Value { return add_$T(a, negative_$T(b)); }

fn times_real_$T(z: $Value, x: $Part) -> $Value {
  return $Value(multiply_$R(real_$T(z), x), multiply_$R(imag_$T(z), x));
}

fn multiply_$T(a: $Value, b: $Value) -> $Value {
  return add_$T(times_real_$T(a, real_$T(b)), times_real_$T(swap_$T(conj_$T(a)), imag_$T(b)));
}

fn square_$T(z: $Value) -> $Value { return multiply_$T(z, z); }

// Smith's method. Where b is mostly imaginary, both operands are turned a quarter.
fn divide_$T(a: $Value, b: $Value) -> $Value {
  if iszero_$T(b) {
    return $Value(special_quotient_$R(real_$T(a), $Part(0u)), special_quotient_$R(imag_$T(a), $Part(0u)));
  }
  let upright = less_$U(abs_$R(real_$T(b)), abs_$R(imag_$T(b)));
  let divisor = select(b, swap_$T(b), upright);
  let ratio = divide_$R(imag_$T(divisor), real_$T(divisor));
  let scale = reciprocal_$R(add_$R(real_$T(divisor), multiply_$R(imag_$T(divisor), ratio)));
  let turned = conj_$T(swap_$T(a));
  let sum = add_$T(select(a, turned, upright), times_real_$T(select(turned, a, upright), ratio));
  return times_real_$T(sum, scale);
}

fn reciprocal_$T(z: $Value) -> $Value {
  let upright = less_$U(abs_$R(real_$T(z)), abs_$R(imag_$T(z)));
  let divisor = select(z, swap_$T(z), upright);
  let ratio = divide_$R(imag_$T(divisor), real_$T(divisor));
  let norm = add_$R(real_$T(divisor), multiply_$R(imag_$T(divisor), ratio));
  let result = $Value(reciprocal_$R(norm), divide_$R(ratio, norm));
  return conj_$T(select(result, swap_$T(result), upright));
}
