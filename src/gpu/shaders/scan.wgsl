// Runs through one chunk, and writes either its total or each running value.
fn invoke(i: u32) {
  let totals_only = p.totals_only != 0u;
  let chunk = i / p.inner % p.chunks;
  let line = i / p.inner / p.chunks * p.length * p.inner + i % p.inner;
  let first = chunk * p.chunk;
  var started = chunk > 0u && !totals_only;
  var total: T;
  if started { total = carries(i - p.inner); }
  for (var k = first; k < min(first + p.chunk, p.length); k++) {
    let next = convert(input(line + k * p.inner));
    if started { total = combine(total, next); } else { total = next; }
    started = true;
    if !totals_only { set_output(line + k * p.inner, total); }
  }
  if totals_only { set_output(i, total); }
}
