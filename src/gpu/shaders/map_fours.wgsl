// An invocation fills up to 32 vectors of four words, beside those of its neighbours. It leaves any
// that are in doubt, or not whole, until the end, so that the lanes do such work together.
fn invoke(group: u32, lane: u32) {
  let first = 4u * (group * 128u * p.rounds + lane);
  let end = min(p.size, first + 512u * p.rounds);
  var left = 0u;
  var bit = 1u;
  var i = first;
  for (; i + 4u <= end; i += 512u) {
    doubt = false;
    let four = vec4(quick_formula(i, 0u), quick_formula(i, 1u), quick_formula(i, 2u), quick_formula(i, 3u));
    if doubt { left |= bit; } else { output_data[(p.first + i) / 4u] = four; }
    bit += bit;
  }
  if i < end { left |= bit; }
  for (var k = 0u; left != 0u; k = (k + 1u) % 4u) {
    i = first + 512u * firstTrailingBit(left);
    if i + k < end { output_data[(p.first + i) / 4u][k] = formula(i, k); }
    if k == 3u { left &= left - 1u; }
  }
}
