fn beats(a: T, b: T) -> bool {
  return exceeds(a, b) != 0u || (equals(a, a) == 0u && equals(b, b) != 0u);
}

// Picks among every `parts`-th candidate of one line. At first, every position is a candidate.
fn invoke(i: u32) {
  let column = i % p.inner;
  let part = i / p.inner % p.parts;
  let block = i / p.inner / p.parts;
  var record: T;
  var winner: u32;
  for (var k = part; k < p.count; k += p.parts) {
    var at = k;
    if p.count < p.length { at = candidates((block * p.count + k) * p.inner + column).x; }
    let next = input((block * p.length + at) * p.inner + column);
    if k == part || beats(next, record) || (at < winner && !beats(record, next)) {
      record = next;
      winner = at;
    }
  }
  set_output(i, vec2(winner, 0u));
}
