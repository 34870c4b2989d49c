// Puts an update in the slot of its address and block. That is found by double hashing, in which
// neighbouring addresses first try neighbouring slots.
fn insert(i: u32, address: u32) {
  var slot = address;
  var has_claimed = false;
  if !IS_DIRECT {
    let block = i >> p.shift;
    slot += block * 0x9e3779b1u;
    let step = reverseBits((address ^ (block << 16u)) * 0x9e3779b1u) | 1u;
    loop {
      slot &= p.slots - 1u;
      let claim = atomicCompareExchangeWeak(&table_data[slot], 0u, i + 1u);
      has_claimed = claim.exchanged;
      if has_claimed { break; }
      // A weak exchange may fail for no reason.
      if claim.old_value != 0u {
        let other = claim.old_value - 1u;
        if addresses(other) == address && (other >> p.shift) == block { break; }
        slot += step;
      }
    }
  }
  if COMBINES {
    var next = 0u;
    if !has_claimed { next = atomicExchange(&table_data[slot], i + 1u); }
    set_links(i, next);
  } else {
    atomicMax(&table_data[slot], i + 1u);
  }
}

fn invoke(group: u32, lane: u32) {
  if !IS_FIRST && atomicLoad(&table_data[p.flag]) == 0u { return; }
  let first = group * p.block;
  for (var i = first + lane; i < min(p.count, first + p.block); i += 128u) {
    let address = addresses(i);
    if IS_FIRST || address != ~0u { insert(i, address); }
  }
}
