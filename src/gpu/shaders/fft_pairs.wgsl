// The numbers in which complex128 is transformed. A butterfly rounds only its results.
alias Z = Pair;
fn number(z: vec4<u32>) -> Z { return unpack_c128(z); }
fn bits(z: Z) -> vec4<u32> { return round_pair_c128(z); }
fn plus(a: Z, b: Z) -> Z { return add_pair(a, b); }

// b is a root of unity, and often a quarter turn.
fn times(a: Z, b: Z) -> Z {
  if iszero_wide(b.im) { return flip_pair(a, b.re.sign); }
  if iszero_wide(b.re) { return flip_pair(Pair(negative_wide(a.im), a.re), b.im.sign); }
  return multiply_pair(a, b);
}

fn is_trusted(largest: vec4<u32>) -> bool { return isfinite_c128(largest); }
