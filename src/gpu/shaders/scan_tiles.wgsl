// As `scan.wgsl`, but the chunks pass through a tile a slab at a time, so that neighbouring lanes touch
// neighbouring memory. Its spare column keeps them in different banks.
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

// Fills the tile with a slab of each chunk, or empties it.
fn transfer(lane: u32, first: u32, is_out: bool) {
  let k = lane % SLAB;
  for (var owner = lane / SLAB; owner < 128u; owner += 128u / SLAB) {
    let span = spans[owner];
    let address = span.x + (first + k) * p.inner;
    let at = owner * (SLAB + 1u) + k;
    if first + k < span.y {
      if is_out { set_output(address, tile[at]); } else { tile[at] = convert(input(address)); }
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
