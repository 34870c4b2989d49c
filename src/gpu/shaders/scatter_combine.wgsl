// One level of the tree over the updates of an address. The first group of each level goes
// into the output; the others leave their totals for the next level.
fn invoke(i: u32) {
  let rank = ranks(i);
  if rank % p.stride != 0u || rank / p.stride % p.fan_in != 0u { return; }
  let key = keys(i);
  var total = totals(i);
  var member = 1u;
  if rank == 0u {
    total = output(key);
    member = u32(p.stride > 1u);
  }
  for (; member < p.fan_in; member++) {
    let at = i + member * p.stride;
    if at >= p.invocations || keys(at) != key { break; }
    total = combine(total, totals(at));
  }
  if rank == 0u { set_output(key, total); } else { set_totals(i, total); }
}
