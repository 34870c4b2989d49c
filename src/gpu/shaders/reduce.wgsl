// Combines every `parts`-th value of one result.
fn invoke(i: u32) {
  let along_rows = p.along_rows != 0u;
  let result = select(i % p.results, i / p.parts, along_rows);
  let part = select(i / p.results, i % p.parts, along_rows);
  var total = initial();
  for (var k = part; k < p.length; k += p.parts) {
    let next = value(k * p.results + result);
    if k == part && p.has_initial == 0u { total = next; } else { total = combine(total, next); }
  }
  set_output(i, total);
}
