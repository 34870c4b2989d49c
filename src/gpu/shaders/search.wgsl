// The answer is one of `candidates` places, from `place` on.
fn invoke(i: u32) {
  let value = values(i);
  var place = 0u;
  var candidates = p.length + 1u;
  while candidates > 1u {
    let half = candidates / 2u;
    let probe = table(place + half - 1u);
    let is_passed = select(before(probe, value) != 0u, before(value, probe) == 0u, p.after_ties != 0u);
    place += select(0u, half, is_passed);
    candidates -= half;
  }
  set_output(i, vec2(place, 0u));
}
