// Quarter turns only move the parts, which keeps infinities from becoming NaN.
fn turn(z: $Value, by: $Value) -> $Value {
  let signs = by & SIGN_$T;
  if iszero_$R(by.$im) { return z ^ $Value(signs.$re, signs.$re); }
  if iszero_$R(by.$re) { return swap_$T(conj_$T(z)) ^ $Value(signs.$im, signs.$im); }
  return multiply_$T(z, by);
}

// One butterfly: joins RADIX transforms of p.span points into one.
fn invoke(i: u32) {
  let apart = p.order / RADIX;
  let inner = i % p.inner;
  let first = i / p.inner % apart;
  let outer = i / p.inner / apart;
  let within = first % p.span;
  let twist = within * (apart / p.span);
  let start = (outer * p.order + (first - within) * RADIX + within) * p.inner + inner;

  var terms: array<Z, RADIX>;
  var largest = $Value();
  for (var j = 0u; j < RADIX; j++) {
    let z = point(outer, first + j * apart, p.order, inner);
    largest = max(largest, z & ~SIGN_$T);
    terms[j] = number(z);
    if j > 0u { terms[j] = times(terms[j], root(j * twist)); }
  }
  if is_trusted(largest) {
    for (var k = 0u; k < RADIX; k++) {
      var sum = terms[0];
      for (var j = 1u; j < RADIX; j++) { sum = plus(sum, times(terms[j], number(UNITS[j * k % RADIX]))); }
      set_output(start + k * p.span * p.inner, bits(sum));
    }
    return;
  }
  // p.radix keeps these loops from being unrolled.
  for (var k = 0u; k < p.radix; k++) {
    var sum = $Value();
    var power = 0u;
    for (var j = 0u; j < p.radix; j++) {
      sum = add_$T(sum, turn(point(outer, first + j * apart, p.order, inner), bits(root(power))));
      power = (power + twist + k * apart) % p.order;
    }
    set_output(start + k * p.span * p.inner, sum);
  }
}
