// The window of a result ends before element `end` of the signal, and may stick out on either side.
fn invoke(i: u32) {
  let end = p.start + i % p.results + 1u;
  let starts = vec2(p.a_start + end - p.depth, p.b_start);
  add_chunk(i, starts, p.depth - min(end, p.depth), p.length + p.depth - end);
}
