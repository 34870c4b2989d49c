// A team of lanes makes one part of a result. Each lane combines evenly spaced values, and then the
// team joins its totals, 16 at a time. A lane that is in doubt repeats its whole run.
var<workgroup> totals: array<T, 128>;

fn fold(result: u32, first: u32, end: u32) -> T {
  let step = p.parts * p.team;
  var total = initial();
  var has_total = first == 0u && p.has_initial != 0u;
  for (var k = first; k < end; k += step) {
    let next = formula(result, k);
    total = select(next, combine(total, next), has_total);
    has_total = true;
  }
  return total;
}

fn join(first: u32, step: u32, end: u32) -> T {
  var total = totals[first];
  for (var k = first + step; k < end; k += step) { total = combine(total, totals[k]); }
  return total;
}

fn invoke(group: u32, lane: u32) {
  let along_rows = p.along_rows != 0u;
  let teams = 128u / p.team;
  let member = select(lane / teams, lane % p.team, along_rows);
  let i = group * teams + select(lane % teams, lane / p.team, along_rows);
  let is_used = i < p.results * p.parts;
  let result = select(i % p.results, i / p.parts, along_rows);
  let first = select(i / p.results, i % p.parts, along_rows) * p.team + member;
  let end = select(0u, p.length, is_used);
  var total: T;
  if IS_QUICK { total = quick_fold(result, first, end); }
  if doubt || !IS_QUICK { total = fold(result, first, end); }
  let apart = select(teams, 1u, along_rows);
  for (var count = p.team; count > 1u; count /= 16u) {
    let left = max(count / 16u, 1u);
    if member < count { totals[lane] = total; }
    workgroupBarrier();
    if member < left {
      doubt = !IS_QUICK;
      if IS_QUICK { total = quick_join(lane, left * apart, lane + count * apart); }
      if doubt { total = join(lane, left * apart, lane + count * apart); }
    }
  }
  if is_used && member == 0u { set_output(i, total); }
}
