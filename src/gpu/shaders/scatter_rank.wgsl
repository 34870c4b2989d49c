// Sorts the values, and finds how many earlier updates share each one's address.
fn invoke(i: u32) {
  let key = keys(i);
  var low = select(i, 0u, i > 0u && keys(i - 1u) == key);
  var high = i;
  while low < high {
    let middle = (low + high) / 2u;
    if keys(middle) < key { low = middle + 1u; } else { high = middle; }
  }
  set_ranks(i, i - low);
  set_totals(i, values(order(i)));
}
