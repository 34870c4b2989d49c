fn invoke(slot: u32) {
  let node = atomicLoad(&table_data[slot]);
  if node == 0u { return; }
  var address = slot;
  if !IS_DIRECT { address = addresses(node - 1u); }
  set_output(address, values(node - 1u));
}
