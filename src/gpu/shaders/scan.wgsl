// An invocation runs through one chunk, and writes either its total or each running value. The chunks
// pass through a tile a slab at a time, so that neighbouring lanes touch neighbouring memory. Its spare
// column keeps them in different banks.
var<workgroup> tile: array<T, 128u * (SLAB + 1u)>;
// The address and the length of each lane's chunk.
var<workgroup> spans: array<vec2u, 128>;
var<private> total: T;
var<private> has_total: bool;

// Scans part of the tile in place, and gives the place at which it stopped.
fn advance(first: u32, end: u32) -> u32 {
  doubt = false;
  var at = first;
  for (; at < end; at++) {
    let own = tile[at];
    let next = select(own, combine(total, own), has_total);
    if doubt { break; }
    total = next;
    tile[at] = next;
    has_total = true;
  }
  return at;
}

// Fills the tile with a slab of each chunk, or empties it. Lanes lie along a chunk unless its
// neighbours are nearer than its own next element.
fn transfer(lane: u32, first: u32, is_out: bool) {
  let is_along = p.inner < 8u;
  let step = select(vec2(0u, 1u), vec2(128u / SLAB, 0u), is_along);
  for (var at = select(vec2(lane, 0u), vec2(lane / SLAB, lane % SLAB), is_along); all(at < vec2(128u, SLAB)); at += step) {
    let span = spans[at.x];
    let address = span.x + (first + at.y) * p.inner;
    let place = at.x * (SLAB + 1u) + at.y;
    if first + at.y < span.y {
      if is_out { set_output(address, tile[place]); } else { tile[place] = convert(input(address)); }
    }
  }
}

fn invoke(group: u32, lane: u32) {
  let i = group * 128u + lane;
  let totals_only = p.totals_only != 0u;
  let start = i / p.inner % p.chunks * p.chunk;
  let length = select(0u, min(p.chunk, p.length - start), i < p.count);
  spans[lane] = vec2((i / p.inner / p.chunks * p.length + start) * p.inner + i % p.inner, length);
  has_total = start > 0u && length > 0u && !totals_only;
  if has_total { total = carries(i - p.inner); }
  for (var first = 0u; first < min(p.chunk, p.length); first += SLAB) {
    workgroupBarrier();
    transfer(lane, first, false);
    workgroupBarrier();
    let own = lane * (SLAB + 1u);
    let end = own + min(SLAB, length - min(first, length));
    _ = advance(quick_advance(own, end), end);
    workgroupBarrier();
    if !totals_only { transfer(lane, first, true); }
  }
  if totals_only && length > 0u { set_output(i, total); }
}
