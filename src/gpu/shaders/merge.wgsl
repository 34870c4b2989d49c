// Produces one chunk of the merge of two sorted runs. On a tie the left run goes first.
fn invoke(i: u32) {
  let row = i / p.chunks * p.length;
  let column = i % p.chunks * p.chunk;
  let done = column % (2u * p.run);
  let first = row + column - done;
  let middle = min(first + p.run, row + p.length);
  let end = min(middle + p.run, row + p.length);
  // Finds how many of the `done` earlier elements came from the left.
  var low = done - min(done, end - middle);
  var high = min(done, middle - first);
  while low < high {
    let taken = (low + high) / 2u;
    if before(keys(middle + done - taken - 1u), keys(first + taken)) != 0u {
      high = taken;
    } else {
      low = taken + 1u;
    }
  }
  var left = first + low;
  var right = middle + done - low;
  // The next key of each run stays in a register.
  var a = keys(min(left, end - 1u));
  var b = keys(min(right, end - 1u));
  for (var at = first + done; at < min(first + done + p.chunk, end); at++) {
    let takes_right = (left == middle) | ((right < end) & (before(b, a) != 0u));
    let source = select(left, right, takes_right);
    set_merged_keys(at, select(a, b, takes_right));
    if HAS_ORDER { set_merged_order(at, order(source)); }
    let next = keys(min(source + 1u, end - 1u));
    a = select(next, a, takes_right);
    b = select(b, next, takes_right);
    left += u32(!takes_right);
    right += u32(takes_right);
  }
}
