fn invoke(group: u32, lane: u32) {
  let first = group * p.block;
  for (var slot = first + lane; slot < min(p.slots, first + p.block); slot += 128u) {
    let node = atomicLoad(&table_data[slot]);
    if node != 0u {
      var address = slot;
      if !IS_DIRECT { address = addresses(node - 1u); }
      set_output(address, values(node - 1u));
    }
  }
}
