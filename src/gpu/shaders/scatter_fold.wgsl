// Puts the position of a node among the four least, which are in order. Node 0 is none, and comes last.
fn with_node(least: vec4<u32>, node: u32) -> vec4<u32> {
  return min(least, max(vec4(0u, least.xyz), vec4(node - 1u)));
}

// Empties a slot, and combines the updates of its list in the order of their positions. The address
// of an update that has been used becomes ~0u.
fn fold(slot: u32) {
  let head = atomicExchange(&table_data[slot], 0u);
  if head == 0u { return; }
  let address = addresses(head - 1u);
  let is_whole = IS_FIRST || ((p.count - 1u) >> p.shift) == 0u;
  var total = output(address);
  var last = 0u;
  var used = 0u;
  loop {
    // Each walk along the list picks the next four positions.
    var least = vec4(~0u);
    var node = head;
    var length = 0u;
    for (; node != 0u && length < p.fan_in; length++) {
      least = with_node(least, select(0u, node, node > last));
      node = links(node - 1u);
    }
    if node != 0u {
      atomicStore(&table_data[p.flag], 1u);
      return;
    }
    for (; least.x != ~0u; least = vec4(least.yzw, ~0u)) {
      var value = values(least.x);
      if !IS_FIRST && p.round > 1u { value = totals(least.x); }
      total = select(value, combine(total, value), is_whole || used > 0u);
      set_addresses(least.x, ~0u);
      last = least.x + 1u;
      used++;
    }
    if used == length { break; }
  }
  if !is_whole {
    set_totals(last - 1u, total);
    set_addresses(last - 1u, address);
  } else if IS_FIRST || p.round > 0u {
    set_output(address, total);
  }
}

fn next(node: u32) -> u32 { return select(0u, links(max(node, 1u) - 1u), node != 0u); }

fn add(total: T, at: u32) -> T { return select(total, quick_combine(total, values(select(0u, at, at != ~0u))), at != ~0u); }

// Makes up to four ordinary updates with no loop, and leaves their list as it is. It tells whether it could.
fn fold_few(slot: u32) -> bool {
  let a = atomicLoad(&table_data[slot]);
  if !IS_DIRECT && a == 0u { return true; }
  let b = next(a);
  let c = next(b);
  let d = next(c);
  let least = with_node(with_node(with_node(with_node(vec4(~0u), a), b), c), d);
  var address = slot;
  if !IS_DIRECT { address = addresses(a - 1u); }
  doubt = next(d) != 0u;
  let total = add(add(add(add(output(address), least.x), least.y), least.z), least.w);
  if !doubt & (a != 0u) { set_output(address, total); }
  return !doubt | (a == 0u);
}

// An invocation has up to 32 slots.
fn invoke(group: u32, lane: u32) {
  if !IS_FIRST && atomicLoad(&table_data[p.flag]) == 0u { return; }
  let first = group * p.block + lane;
  var left = 0u;
  var bit = 1u;
  for (var slot = first; slot < min(p.slots, first + p.block); slot += 128u) {
    left |= bit;
    if IS_FIRST && IS_QUICK && fold_few(slot) { left ^= bit; }
    bit <<= 1u;
  }
  for (; left != 0u; left &= left - 1u) { fold(first + firstTrailingBit(left) * 128u); }
}
