fn floats(z: vec2<u32>) -> vec2<f32> { return bitcast<vec2<f32>>(z); }
fn times(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> { return a * b.x + vec2(-a.y, a.x) * b.y; }

fn root(power: u32) -> vec2<f32> {
  let coarse = floats(roots(p.step + power / p.step));
  return coarse + times(coarse, floats(roots(power % p.step)));
}

// Point k of a line that has `length` of them.
fn point(outer: u32, k: u32, length: u32, inner: u32) -> vec2<u32> {
  let at = select(k, length - k, p.backwards != 0u && k != 0u);
  return input((outer * length + at) * p.inner + inner);
}
