// A team of lanes makes one part of a result. Each lane combines evenly spaced values, and then the
// team joins its totals in a tree.
var<workgroup> totals: array<T, 128>;

fn invoke(group: u32, lane: u32) {
  let along_rows = p.along_rows != 0u;
  let teams = 128u / p.team;
  let member = select(lane / teams, lane % p.team, along_rows);
  let i = group * teams + select(lane % teams, lane / p.team, along_rows);
  let is_used = i < p.results * p.parts;
  let result = select(i % p.results, i / p.parts, along_rows);
  let first = select(i / p.results, i % p.parts, along_rows) * p.team + member;
  var total = initial();
  for (var k = first; is_used && k < p.length; k += p.parts * p.team) {
    let next = value(k * p.results + result);
    if k == first && (k != 0u || p.has_initial == 0u) { total = next; } else { total = combine(total, next); }
  }
  for (var half = p.team / 2u; half > 0u; half /= 2u) {
    totals[lane] = total;
    workgroupBarrier();
    if member < half { total = combine(total, totals[lane + half * select(teams, 1u, along_rows)]); }
    workgroupBarrier();
  }
  if is_used && member == 0u { set_output(i, total); }
}
