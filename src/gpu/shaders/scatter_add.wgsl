// Integer sums do not depend on their order, and nor does the number of carries between two words.
fn invoke(i: u32) {
  let value = vec2<u32>(values(i));
  let at = addresses(i) * p.words;
  let low = atomicAdd(&output_data[at], value.x) + value.x;
  let high = value.y + u32(low < value.x);
  if p.words == 2u && high != 0u { atomicAdd(&output_data[at + 1u], high); }
}
