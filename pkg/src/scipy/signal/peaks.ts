// The peaks of a signal. Their number depends on its values, so they are found in JavaScript.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure, isComplex } from "../arguments.js";
import { composites } from "../../composite.js";
import { valuesOf } from "../values.js";
import { real } from "../ndimage/arguments.js";
import type { Steps } from "../../signatures.js";

/** A least value, or `[least, most]` with null for no bound. A bound is a number, or an array with one for each sample. */
type Bounds = Operand | readonly [Operand | null, Operand | null] | null;
/** A peak's place, the ends of its flat top, and those properties that have been asked for. */
type Peak = { at: number; first: number; last: number; own: Record<string, number> };

/** The samples, or the middles of flat runs, that are higher than both neighbours. */
function maxima(x: Float64Array): Peak[] {
  const peaks = [];
  for (let first = 1, last = 1; first < x.length; first = ++last) {
    while (x[last + 1] === x[first]) last++;
    if (x[first - 1] < x[first] && x[last + 1] < x[first]) peaks.push({ at: (first + last) >> 1, first, last, own: {} });
  }
  return peaks;
}

/** The peaks that have no higher survivor within `distance`. */
function spaced(x: Float64Array, peaks: Peak[], distance: number): Peak[] {
  const isRemoved = new Uint8Array(peaks.length);
  for (const k of [...peaks.keys()].sort((a, b) => x[peaks[b].at] - x[peaks[a].at] || b - a)) {
    for (const side of isRemoved[k] ? [] : [-1, 1]) {
      for (let other = k + side; Math.abs(peaks[other]?.at - peaks[k].at) < distance; other += side) isRemoved[other] = 1;
    }
  }
  return peaks.filter((_, k) => !isRemoved[k]);
}

/** For each peak, the lowest sample on one side before a higher one, within `reach`. */
function bases(x: Float64Array, peaks: Peak[], side: number, reach: number): number[] {
  // Without a limit, a search skips what that of a lower peak has covered, so all take linear time together.
  const [ends, lows] = [0, 1].map(() => new Int32Array(x.length).map((_, at) => at));
  const inOrder = <Item>(items: Item[]): Item[] => (side < 0 ? items : [...items].reverse());
  return inOrder(
    inOrder(peaks).map(({ at: peak }) => {
      let [at, base] = [peak, peak];
      for (; x[at] <= x[peak] && Math.abs(at - peak) <= reach; at = ends[at] + side) if (x[lows[at]] < x[base]) base = lows[at];
      if (reach === Infinity) [ends[peak], lows[peak]] = [at - side, base];
      return base;
    }),
  );
}

/** Where the signal falls to `height`, between a peak and its base. */
function crossing(x: Float64Array, peak: number, base: number, side: number, height: number): number {
  let at = peak;
  while (at !== base && height < x[at]) at += side;
  return x[at] < height ? at - (side * (height - x[at])) / (x[at - side] - x[at]) : at;
}

function* find_peaks(
  signal: Operand,
  height: Bounds = null,
  threshold: Bounds = null,
  distance: number | null = null,
  prominence: Bounds = null,
  width: Bounds = null,
  wlen: number | null = null,
  rel_height: number = 0.5,
  plateau_size: Bounds = null,
): Steps<[NDArray, Record<string, NDArray>]> {
  const given = nd.asarray(signal);
  ensure(given.ndim === 1 && !isComplex(given), "x must be a real vector");
  const x = yield* valuesOf(given);
  let peaks = maxima(x);
  const names: string[] = [];
  /** Gives each peak some properties, and keeps those whose first `tested` lie within the bounds. */
  function* select(bounds: Bounds, properties: string, measure: (peak: Peak, k: number) => number[], tested = 1): Steps<void> {
    const [own, limits] = [properties.split(" "), [] as (Float64Array | null)[]];
    for (const bound of Array.isArray(bounds) && bounds.length === 2 ? bounds : [bounds]) {
      const limit = bound === null ? null : yield* valuesOf(nd.asarray(bound, "float64"));
      ensure(limit === null || limit.length === 1 || limit.length === x.length, "a bound must be a number, or have the length of x");
      limits.push(limit);
    }
    const [least, most] = limits;
    names.push(...own);
    peaks = peaks.filter((peak, k) =>
      measure(peak, k).every((value, at) => {
        peak.own[own[at]] = value;
        return at >= tested || ((!least || value >= least[peak.at % least.length]) && (!most || value <= most[peak.at % most.length]));
      }),
    );
  }
  if (plateau_size !== null) yield* select(plateau_size, "plateau_sizes left_edges right_edges", ({ first, last }) => [last - first + 1, first, last]);
  if (height !== null) yield* select(height, "peak_heights", ({ at }) => [x[at]]);
  if (threshold !== null) yield* select(threshold, "left_thresholds right_thresholds", ({ at }) => [x[at] - x[at - 1], x[at] - x[at + 1]], 2);
  if (distance !== null) {
    ensure(real("distance", distance) >= 1, "distance must be at least 1");
    peaks = spaced(x, peaks, real("distance", distance));
  }
  if (prominence !== null || width !== null) {
    const span = wlen === null ? Infinity : real("wlen", wlen);
    ensure(span > 1, "wlen must be above 1");
    const [left, right] = [-1, 1].map((side) => bases(x, peaks, side, Math.floor(Math.ceil(span) / 2)));
    yield* select(prominence, "prominences left_bases right_bases", ({ at }, k) => [x[at] - Math.max(x[left[k]], x[right[k]]), left[k], right[k]]);
  }
  if (width !== null) {
    const depth = real("rel_height", rel_height);
    ensure(depth >= 0, "rel_height must not be negative");
    yield* select(width, "widths width_heights left_ips right_ips", ({ at, own }) => {
      const level = x[at] - own.prominences * depth;
      const [left, right] = [crossing(x, at, own.left_bases, -1, level), crossing(x, at, own.right_bases, 1, level)];
      return [right - left, level, left, right];
    });
  }
  const column = (name: string): NDArray => nd.array(Float64Array.from(peaks, ({ at, own }) => own[name] ?? at), /^$|sizes|edges|bases/.test(name) ? "int64" : "float64");
  return [column(""), Object.fromEntries(names.map((name) => [name, column(name)]))];
}

export const peaks = composites("signal.", {
  /**
   * `signal.find_peaks(x, height=null, threshold=null, distance=null, prominence=null, width=null, wlen=null, rel_height=0.5, plateau_size=null)`
   *
   * `[peaks, properties]`: the places of the local maxima that meet the conditions, and what was measured to test those.
   */
  find_peaks: ["x height threshold distance prominence width wlen rel_height plateau_size", find_peaks],
});
