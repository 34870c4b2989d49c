// Fills one word of narrow elements, keeping those outside the output.
fn invoke(i: u32) {
  const BITS = 32u / LANES;
  let at = p.first / LANES + i;
  var word = output_data[at];
  for (var lane = 0u; lane < LANES; lane++) {
    let position = at * LANES + lane - p.first;
    if position < p.size {
      let shift = lane * BITS;
      word = (word & ~(((1u << BITS) - 1u) << shift)) | (value(position) << shift);
    }
  }
  output_data[at] = word;
}
