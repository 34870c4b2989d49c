// Jacobi's method. `work` has the matrix and, below it, the vectors if they are wanted.

// Clears element [j, k] unless it is negligible, and tells whether it did.
fn rotate(start: u32, j: u32, k: u32) -> bool {
  let off = unpack_c128(widen(work(start + j * p.n + k)));
  let upper = unpack_f64(work(start + j * p.n + j).xy);
  let lower = unpack_f64(work(start + k * p.n + k).xy);
  let norm = norm_pair(off);
  if iszero_wide(norm) || norm.exponent + 110 < upper.exponent + lower.exponent { return false; }
  let half = ldexp_wide(subtract_wide(lower, upper), -1);
  let gap = add_wide(abs_wide(half), sqrt_wide(add_wide(square_wide(half), norm)));
  // A step of Newton's keeps the rotations from stretching the vectors little by little.
  let square = add_wide(square_wide(gap), norm);
  let root = sqrt_wide(square);
  let scale = divide_fine(ldexp_wide(root, 1), add_wide(square, square_wide(root)));
  let cosine = real(round_f64(multiply_wide(gap, scale)));
  let sine = narrow(round_pair_c128(times_real_pair(off, flip_wide(scale, half.sign))));
  for (var row = 0u; row < p.height; row++) {
    let at = start + row * p.n;
    let x = subtract_$T(multiply_$T(cosine, work(at + j)), multiply_$T(conjugate(sine), work(at + k)));
    let y = add_$T(multiply_$T(cosine, work(at + k)), multiply_$T(sine, work(at + j)));
    set_work(at + j, x);
    set_work(at + k, y);
    if row < p.n {
      set_work(start + j * p.n + row, conjugate(x));
      set_work(start + k * p.n + row, conjugate(y));
    }
  }
  let shift = flip_wide(divide_fine(norm, gap), half.sign);
  set_work(start + j * p.n + j, real(round_f64(subtract_wide(upper, shift))));
  set_work(start + k * p.n + k, real(round_f64(add_wide(lower, shift))));
  set_work(start + j * p.n + k, $Value());
  set_work(start + k * p.n + j, $Value());
  return true;
}

fn invoke(i: u32) {
  let size = p.n * p.n;
  let start = i * p.height * p.n;
  var is_finite = true;
  for (var at = 0u; at < p.height * p.n; at++) {
    var z = real(select(vec2(0u), ONE_f64, (at - size) % (p.n + 1u) == 0u));
    if at < size { z = a(i * size + at); }
    is_finite &= isfinite_$T(z) | (p.n == 1u);
    set_work(start + at, z);
  }
  var has_changed = is_finite;
  for (var sweep = 0u; sweep < 40u && has_changed; sweep++) {
    has_changed = false;
    for (var j = 0u; j < p.n; j++) {
      for (var k = j + 1u; k < p.n; k++) { has_changed |= rotate(start, j, k); }
    }
  }
  for (var j = 0u; j < p.n; j++) {
    let value = work(start + j * p.n + j).xy;
    var rank = j;
    for (var k = 0u; k < p.n; k++) {
      let other = work(start + k * p.n + k).xy;
      rank += u32(k > j && sorts_before_f64(other, value)) - u32(k < j && sorts_before_f64(value, other));
    }
    set_first(i * p.n + rank, select(select(REFUSED.xy, NAN_f64, p.n == 2u), value, is_finite));
    for (var row = 0u; row < p.height - p.n; row++) {
      set_second(i * size + row * p.n + rank, select(narrow(NAN_c128), work(start + size + row * p.n + j), is_finite));
    }
  }
}
