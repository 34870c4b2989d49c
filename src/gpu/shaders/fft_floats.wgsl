// The numbers in which complex64 is transformed.
alias Z = vec2<f32>;
fn number(z: vec2<u32>) -> Z { return bitcast<Z>(z); }
fn bits(z: Z) -> vec2<u32> { return bitcast<vec2<u32>>(z); }
fn plus(a: Z, b: Z) -> Z { return a + b; }
fn times(a: Z, b: Z) -> Z { return a * b.x + vec2(-a.y, a.x) * b.y; }

// The hardware is trusted from 2^-90 to 2^120, where nothing overflows or is lost by flushing.
fn is_trusted(largest: vec2<u32>) -> bool {
  let size = max(largest.x, largest.y);
  return size == 0u || size - 0x12800000u < 0x69000000u;
}
