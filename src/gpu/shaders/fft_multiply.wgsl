// The root of power k * k, which is reduced as it is formed since it may not fit a word.
fn chirp(k: u32) -> vec2<f32> {
  var power = 0u;
  for (var bit = 32u - countLeadingZeros(k); bit > 0u; bit--) {
    power = (2u * power + ((k >> (bit - 1u)) & 1u) * k) % p.order;
  }
  return root(power);
}

// The pointwise steps of Bluestein's method. p.factor is a `Factor`; p.order is twice the length.
fn invoke(i: u32) {
  let k = i / p.inner % p.to_length;
  var z = vec2(0u);
  if p.factor == 2u {
    let distance = min(k, p.to_length - k);
    if 2u * distance < p.order { z = bitcast<vec2<u32>>(chirp(distance) * vec2(1.0, -1.0) / f32(p.to_length)); }
  } else if k < p.from_length {
    var factor = weights(k);
    if p.factor == 0u { factor = bitcast<vec2<u32>>(chirp(k)); }
    z = multiply_c64(point(i / p.inner / p.to_length, k, p.from_length, i % p.inner), factor);
  }
  set_output(i, z);
}
