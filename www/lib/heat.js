// Numbers as colours.
import * as nd from "ndweb";

const STOPS = [
  [11, 16, 38],
  [49, 46, 129],
  [162, 48, 141],
  [244, 114, 82],
  [254, 240, 168],
];

function colour(level) {
  const position = (level / 256) * (STOPS.length - 1);
  const [from, to] = STOPS.slice(Math.floor(position));
  return [...from.map((start, at) => Math.round(start + (to[at] - start) * (position % 1))), 255];
}

/** An RGBA colour for each of 256 levels, from dark to bright. */
export const HEAT = {
  data: Uint8Array.from(Array.from({ length: 256 }, (_, level) => colour(level)).flat()),
  shape: [256, 4],
};

/** The colours of levels, on a new last axis. Levels beyond 0 to 255 are clipped. */
export const coloured = (levels) => nd.take(HEAT, levels.astype("int32"), { axis: 0, mode: "clip" });

export const LONGEST_SIDE = 1024;

/** A view of every so many rows and columns, which is small enough to draw. */
export function thinned(array) {
  const every = `::${Math.ceil(Math.max(...array.shape.slice(0, 2)) / LONGEST_SIDE)}`;
  return array.get(every, every);
}

/** Any array as levels from 0, for its least finite value, to 255. Complex numbers go by magnitude. */
export function stretched(array) {
  const values = (array.dtype.startsWith("complex") ? array.abs() : array).astype("float64");
  const isFinite = values.isfinite();
  const [least, most] = [nd.where(isFinite, values, Infinity).min(), nd.where(isFinite, values, -Infinity).max()];
  const levels = values.subtract(least).divide(most.subtract(least)).multiply(255);
  return nd.where(levels.isnan(), 0, levels).clip(0, 255).round().astype("uint8");
}
