// Quarter turns only move the parts, which keeps infinities from becoming NaN.
fn turn(z: vec2<u32>, by: vec2<f32>) -> vec2<u32> {
  let w = bitcast<vec2<u32>>(by);
  if by.y == 0.0 { return z ^ (w.xx & vec2(SIGN)); }
  if by.x == 0.0 { return z.yx ^ (vec2(~w.y, w.y) & vec2(SIGN)); }
  return multiply_c64(z, w);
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

  var terms: array<vec2<f32>, RADIX>;
  var largest = 0u;
  for (var j = 0u; j < RADIX; j++) {
    let z = point(outer, first + j * apart, p.order, inner);
    largest = max(largest, max(z.x & ~SIGN, z.y & ~SIGN));
    terms[j] = floats(z);
    if j > 0u { terms[j] = times(terms[j], root(j * twist)); }
  }
  // The hardware is trusted from 2^-90 to 2^120, where nothing overflows or is lost by flushing.
  if largest == 0u || largest - 0x12800000u < 0x69000000u {
    for (var k = 0u; k < RADIX; k++) {
      var sum = terms[0];
      for (var j = 1u; j < RADIX; j++) { sum += times(terms[j], floats(UNITS[j * k % RADIX])); }
      set_output(start + k * p.span * p.inner, bitcast<vec2<u32>>(sum));
    }
    return;
  }
  // p.radix keeps these loops from being unrolled.
  for (var k = 0u; k < p.radix; k++) {
    var sum = vec2(0u);
    var power = 0u;
    for (var j = 0u; j < p.radix; j++) {
      sum = add_c64(sum, turn(point(outer, first + j * apart, p.order, inner), root(power)));
      power = (power + twist + k * apart) % p.order;
    }
    set_output(start + k * p.span * p.inner, sum);
  }
}
