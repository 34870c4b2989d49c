// Windows that slide over an array: its borders, its shifted views and its sums of products.
import * as nd from "../../numpy.js";
import { RuntimeError, scope } from "../../numpy.js";
import crate from "../../generated/functions.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { isComplex } from "../arguments.js";
import { integer, oneOf, tabulate } from "./arguments.js";

/** SciPy's boundary modes, each with that of `pad`. */
const PAD_MODES = {
  reflect: "symmetric",
  constant: "constant",
  nearest: "edge",
  mirror: "reflect",
  wrap: "wrap",
  "grid-mirror": "symmetric",
  "grid-constant": "constant",
  "grid-wrap": "wrap",
} as const;

export type Mode = keyof typeof PAD_MODES;

export const modeOf = (mode: unknown): Mode => oneOf("mode", mode, Object.keys(PAD_MODES) as Mode[], RuntimeError);

/** The array with a border of `[before, after]` elements on each axis. */
export function padded(x: NDArray, widths: number[][], mode: Mode = "constant", cval: Operand = 0): NDArray {
  const own = PAD_MODES[modeOf(mode)];
  if (widths.flat().every((width) => width === 0)) return x;
  return own === "constant" || x.size === 0 ? nd.pad(x, widths, { constant_values: cval }) : nd.pad(x, widths, own);
}

/** The border that a window needs, whose centre is moved by `origins`. A reversed window has the opposite one. */
export function borders(lengths: readonly number[], origins: readonly number[], isReversed = false): number[][] {
  return lengths.map((length, axis) => {
    const centre = integer("the window's length", length, 1) >> 1;
    const before = centre + integer("origin", origins[axis], -centre, length - 1 - centre);
    return isReversed ? [length - 1 - before, before] : [before, length - 1 - before];
  });
}

/** A list for all of an array's axes, with `value` at one and `other` at the rest. */
export const onAxis = <Item>({ ndim }: NDArray, axis: number, value: Item, other: Item): Item[] =>
  tabulate(ndim, (at) => (at === axis ? value : other));

/** The view of a block. */
export const block = (x: NDArray, starts: readonly number[], lengths: readonly number[]): NDArray =>
  x.get(...starts.map((start, axis) => `${start}:${start + lengths[axis]}`));

/** The coordinates of an element, given its number in C order. */
export function coordinatesOf(number: number, shape: readonly number[]): number[] {
  const coordinates = [];
  for (let axis = shape.length - 1, rest = number; axis >= 0; rest = Math.floor(rest / shape[axis--])) {
    coordinates[axis] = rest % shape[axis];
  }
  return coordinates;
}

/** Combines the terms of some items in order, and frees what each step leaves. No step may give an array that is used elsewhere. */
export function fold<Item>(items: readonly Item[], term: (item: Item) => NDArray, combine: (total: NDArray, term: NDArray) => NDArray): NDArray {
  let total = term(items[0]);
  for (const item of items.slice(1)) {
    const last = total;
    total = scope(() => combine(last, term(item)));
    last.dispose();
  }
  return total;
}

/** The sums of products of `weights` with each window of `x` that they fit. */
export function slide(x: NDArray, weights: NDArray): NDArray {
  const steps = x.shape.map(() => 1);
  return crate.correlation(x.get(null, null), weights.get(null, null), steps, steps).get(0, 0);
}

/** A linear function with real coefficients, applied to each part of a complex array. */
export const byParts = (x: NDArray, linear: (part: NDArray) => NDArray): NDArray =>
  isComplex(x) ? linear(nd.imag(x)).multiply({ re: 0, im: 1 }).add(linear(nd.real(x))) : linear(x);
