// The root of power k * k, which is reduced as it is formed since it may not fit a word.
fn chirp(k: u32) -> $Value {
  var power = 0u;
  for (var bit = 32u - countLeadingZeros(k); bit > 0u; bit--) {
    power = (2u * power + ((k >> (bit - 1u)) & 1u) * k) % p.order;
  }
  return bits(root(power));
}

// The pointwise steps of Bluestein's method. p.factor is a `Factor`; p.order is twice the length.
fn invoke(i: u32) {
  let k = i / p.inner % p.to_length;
  var z = $Value();
  if p.factor == 2u {
    let distance = min(k, p.to_length - k);
    let unit = conj_$T(chirp(distance));
    let length = round_$R(unpack_u64(vec2(p.to_length, 0u)));
    if 2u * distance < p.order { z = $Value(divide_$R(unit.$re, length), divide_$R(unit.$im, length)); }
  } else if k < p.from_length {
    var factor = weights(k);
    if p.factor == 0u { factor = chirp(k); }
    z = multiply_$T(point(i / p.inner / p.to_length, k, p.from_length, i % p.inner), factor);
  }
  set_output(i, z);
}
