// Sum `i` is one part of result `i % p.results`.
fn add_to_sum(i: u32, value: T) {
  var total = value;
  if IS_DEEP && p.first_chunk > 0u { total = plus(sums(i), value); }
  set_sums(i, total);
}

// The sum of those terms from `first` to `end` that lie in the chunk of sum `i`.
fn sum_chunk(i: u32, starts: vec2u, first: u32, end: u32) -> T {
  let start = (p.first_chunk + i / p.results) * p.chunk;
  let stop = min(min(end, p.depth), start + p.chunk);
  var total = T();
  for (var k = max(first, start); k < stop; k++) {
    total = plus(total, times(left(starts.x + k * p.a_term), right(starts.y + b_term(k))));
  }
  return total;
}
