// A workgroup computes 64 by 64 words of one product from tiles that it shares, and each invocation
// eight by four of them. The `PARTS` of a complex number are multiplied apart, and joined at the end.
//
// The hardware never sees an infinity or a NaN. Round 0 takes them as zeros, which serves each sum
// that has none. Any other sum is infinite if all the terms that have one are infinities of one sign,
// and otherwise NaN. So rounds 1 and 2 add up the signs of those terms, for the left operand and for
// the right if it has any, and their total is compared with their number.
const SPAN = 4u / PARTS;

var<workgroup> left_tile: array<vec4<Lane>, 128>;
var<workgroup> right_tile: array<vec4<Lane>, 128>;
// For each of 64 rows and then of 64 columns, the words that are not finite.
var<workgroup> counts: array<atomic<u32>, 128>;
// For the whole workgroup: the two parts of `largest`, and `flags`.
var<workgroup> notes: array<atomic<u32>, 3>;
var<workgroup> summary: vec3u;

// The greatest finite size on each side.
var<private> largest: vec2u;
// A bit for each round that is needed, and `TINY`.
var<private> flags: u32;
// Some word is below 2^-40, so it, a product or a sum may be flushed to zero.
const TINY = 8u;

fn word(side: u32, start: u32, line: u32, n: u32) -> u32 {
  let at = line + n / PARTS;
  if side == 0u { return vec2u(left(start + min(at, p.rows - 1u) * p.a_row))[n % PARTS]; }
  return vec2u(right(start + b_column(min(at, p.columns - 1u))))[n % PARTS];
}

// What a round multiplies in place of four words of one term, from rows or columns that start at `line`.
fn fetch(side: u32, start: u32, term: u32, end: u32, line: u32, round: u32) -> vec4<Lane> {
  let k = min(term, end - 1u);
  let at = start + select(b_term(k), k * p.a_term, side == 0u);
  var words = vec4(word(side, at, line, 0u), word(side, at, line, 1u), word(side, at, line, 2u), word(side, at, line, 3u));
  words = select(vec4u(), words, term < end);
  if IS_FLOAT {
    let sizes = words & vec4(~SIGN);
    let is_finite = sizes < vec4(INF_f32);
    let kept = select(vec4u(), sizes, is_finite);
    if round == 0u && !all(is_finite) {
      flags |= 2u << side;
      for (var n = 0u; n < 4u; n++) { atomicAdd(&counts[64u * side + line % (16u * SPAN) + n / PARTS], u32(!is_finite[n])); }
    }
    largest[side] = max(largest[side], max(max(kept.x, kept.y), max(kept.z, kept.w)));
    flags |= select(0u, TINY, any(sizes - 1u < vec4(0x2b800000u)));
    let has_sign = select(sizes - 1u < vec4(INF_f32), sizes == vec4(INF_f32), round == side + 1u);
    words = (words ^ sizes) | select(select(vec4u(), vec4(ONE_f32), has_sign), kept, round == 0u);
  }
  return bitcast<vec4<Lane>>(words);
}

fn invoke(group: u32, lane: u32) {
  let across = (p.columns - 1u) / (16u * SPAN) + 1u;
  let down = (p.rows - 1u) / (16u * SPAN) + 1u;
  let size = p.rows * p.columns;
  let count = p.results / size;
  // This counts through the matrices, and then through the parts of their sums.
  let product = group / (across * down);
  let starts = matrices(product % count);
  let corner = vec2(group / across % down, group % across) * 16u * SPAN;
  let within = vec2(lane / 16u * 2u, lane % 16u) * SPAN;
  let own = corner + within;
  let first = (p.first_chunk + product / count) * p.chunk;
  let end = min(p.depth, first + p.chunk);

  var lines = array<vec4<Lane>, 8>();
  var seen = vec3(0u, 0u, 1u);
  // A bit for each of this invocation's sums that the hardware may have spoilt.
  var spoilt = 0u;
  for (var round = 0u; (seen.z & 7u) >> round != 0u; round++) {
    for (var term = first; term < end && ((seen.z >> round) & 1u) != 0u; term += 8u) {
      left_tile[lane] = fetch(0u, starts.x, term + lane % 8u, end, corner.x + lane / 8u * SPAN, round);
      right_tile[lane] = fetch(1u, starts.y, term + lane / 16u, end, own.y, round);
      workgroupBarrier();
      for (var k = 0u; k < 8u; k++) {
        let y = right_tile[k * 16u + lane % 16u];
        let x = left_tile[(lane & 0x70u) + k];
        lines[0] += x.x * y;
        lines[1] += x.y * y;
        lines[2] += x.z * y;
        lines[3] += x.w * y;
        let z = left_tile[(lane & 0x70u) + k + 8u];
        lines[4] += z.x * y;
        lines[5] += z.y * y;
        lines[6] += z.z * y;
        lines[7] += z.w * y;
      }
      workgroupBarrier();
    }
    if IS_FLOAT && round == 0u {
      atomicMax(&notes[0], largest.x);
      atomicMax(&notes[1], largest.y);
      atomicOr(&notes[2], flags | 1u);
      workgroupBarrier();
      if lane == 0u { summary = vec3(atomicLoad(&notes[0]), atomicLoad(&notes[1]), atomicLoad(&notes[2])); }
      seen = workgroupUniformLoad(&summary);
    }
    if round == 1u && (seen.z & 4u) != 0u { continue; }

    // Indexing a copy lets the original stay in registers.
    var found = lines;
    lines = array<vec4<Lane>, 8>();
    // Products below 2^116 cannot overflow a chunk's sum. Flushing loses less than 2^-116 times the
    // largest word or 1, which shows only in a sum below this.
    let may_overflow = seen.x + seen.y >= 0xb8000000u;
    let least = select(0u, max(max(seen.x, seen.y), ONE_f32) - 0x2c000000u, (seen.z & TINY) != 0u);
    for (var at = 0u; at < 2u * SPAN * SPAN; at++) {
      let place = vec2(at / SPAN, at % SPAN);
      let y = place.x * PARTS;
      let x = place.y * PARTS;
      var sum = vec2(found[y][x]);
      if PARTS == 2u {
        sum = vec2(sum.x - found[y + 1u][x + 1u], found[y][x + 1u] + found[y + 1u][x]);
      }
      let terms = atomicLoad(&counts[within.x + place.x]) + atomicLoad(&counts[64u + within.y + place.y]);
      var words = bitcast<vec2u>(sum);
      let sizes = words & vec2(~SIGN);
      // As in NumPy, a sum starts from +0, so it is never -0.
      words = select(words, sizes, vec2(IS_FLOAT) & (sizes == vec2u()));
      if round > 0u { words = select(vec2(NAN_f32), (words ^ sizes) | vec2(INF_f32), abs(sum) == vec2(Lane(terms))); }
      if all(own + place < vec2(p.rows, p.columns)) && (terms > 0u) == (round > 0u) {
        if may_overflow || (round == 0u && any(sizes < vec2(least))) {
          spoilt |= 1u << at;
        } else {
          add_to_sum(product * size + dot(own + place, vec2(p.columns, 1u)), element(words));
        }
      }
    }
  }
  for (; spoilt != 0u; spoilt &= spoilt - 1u) {
    let place = own + vec2(firstTrailingBit(spoilt) / SPAN, firstTrailingBit(spoilt) % SPAN);
    let i = product * size + dot(place, vec2(p.columns, 1u));
    add_to_sum(i, sum_chunk(i, starts + vec2(place.x * p.a_row, b_column(place.y)), 0u, p.depth));
  }
}
