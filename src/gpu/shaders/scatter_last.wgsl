// Only the last update of each address is written.
fn invoke(i: u32) {
  if i + 1u == p.invocations || keys(i + 1u) != keys(i) {
    set_output(keys(i), values(order(i)));
  }
}
