// Gathers and scatters. ndweb checks and resolves indices that have values. Abstract ones, which
// cannot raise an error, are clipped.
import { gather, isArray, NDArray, ownersIn, take } from "./core.js";
import type { Indices, Key } from "../types.js";
import { type Context, type Definition, linear } from "./context.js";
import { axesOf, onHost, positions, upload } from "./host.js";
import { Unsupported, isFloat, isInteger, range, sizeOf } from "./library.js";
import { Real } from "./real.js";

type Mode = "raise" | "wrap" | "clip";

/** Only abstract arrays are still the library's by now. */
const isAbstract = (value: unknown): boolean => ownersIn([value]) !== undefined;

function inRange(context: Context, indices: unknown, length: number, mode: Mode = "raise"): Real {
  if (mode === "wrap" || typeof indices === "string" || context.commonDtype(indices ?? false) === "bool") {
    throw new Unsupported();
  }
  let at = context.real(indices, "int32");
  if (mode === "raise") at = at.unless(at.less(0), at.add(length));
  return at.unless(at.less(0), 0).unless(at.greater(length - 1), length - 1);
}

/** `resolve` applies ndweb's function to the positions along the axis. */
function taken(context: Context, x: Real, axis: number, indices: unknown, mode: Mode, resolve: (all: NDArray) => NDArray): Real {
  const length = x.shape[axis];
  if (isAbstract(indices)) return x.take(inRange(context, indices, length, mode), axis);
  return x.take(x.wrap(upload(x.library, resolve(positions([length])))), axis);
}

/** The flat position of each element that `keys` select in an array of this shape. */
function addresses(context: Context, shape: readonly number[], keys: unknown[]): Real | NDArray {
  if (!isAbstract(keys)) return positions(shape).filterSync(...(keys as Key[]));
  const starts = keys
    .map((key, axis) => inRange(context, key, shape[axis]).mul(sizeOf(shape.slice(axis + 1))))
    .reduce((total, term) => total.add(term));
  const rest = shape.slice(keys.length);
  return starts.reshape([...starts.shape, ...rest.map(() => 1)]).add(starts.constant(range(sizeOf(rest))).reshape(rest));
}

/** Leading axes of length 1 are dropped, as in an assignment. */
function fitted(values: Real, shape: readonly number[]): Real {
  return values.reshape(values.shape.slice(Math.max(0, values.rank - shape.length))).broadcast(shape);
}

/** For each of `size` places, the number of the last write to it, from 1, or 0 for none. */
function lastWrites(like: Real, targets: Real | NDArray, size: number): Real {
  if (targets instanceof NDArray) {
    const writes = new Int32Array(size);
    (targets.dataSync() as Int32Array).forEach((target, at) => (writes[target] = at + 1));
    return like.constant(writes, "int32");
  }
  const flat = targets.flat();
  const column = (x: Real): Real => x.reshape([flat.size, 1]);
  const numbers = flat.constant(range(flat.size)).add(1);
  const later = column(flat).equal(flat).and(column(numbers).less(numbers)).cast("int32").sum([1]).flat();
  return numbers.unless(later.greater(0), 0).accumulate(flat, size);
}

export const INDEXING: Record<string, Definition> = {
  take: linear(["a"], (load, { a, indices, axis, mode }, context) => {
    const x = axis == null ? load(a).flat() : load(a).withRank(1);
    return taken(context, x, axesOf(axis, x.rank)[0], indices, mode as Mode, (all) =>
      take(all, indices as Indices, { mode: mode as Mode }),
    );
  }),
  gather: linear(["x"], (load, { x, indices }, context) =>
    taken(context, load(x), 0, indices, "raise", (all) => gather(all, indices as Indices)),
  ),
  scatter: linear(["values"], (load, { indices, values }, context) => {
    const { shape } = context.result;
    const isKey = (item: unknown): boolean => Array.isArray(item) || isArray(item) || isAbstract(item);
    const targets = addresses(context, shape, Array.isArray(indices) && indices.some(isKey) ? indices : [indices]);
    const x = fitted(load(values), targets.shape);
    return x.pick(lastWrites(x, targets, sizeOf(shape)));
  }),
  scatter_element_add: linear(["x", "value"], (load, { x, index, value }, context) => {
    // NumPy adds these in floats, and casts after each addition.
    if (isInteger(context.result.dtype) && isFloat(context.commonDtype(x, value))) throw new Unsupported();
    const base = load(x);
    const rows = (all: Real): unknown[] => range(all.shape[0]).map((at) => all.take(at).tensor);
    const keys = Array.isArray(index) ? index : isAbstract(index) ? rows(context.real(index, "int32")) : [...onHost(index)];
    const targets = addresses(context, base.shape, keys);
    const at = targets instanceof Real ? targets : base.wrap(upload(base.library, targets));
    return base.flat().add(fitted(load(value), at.shape).accumulate(at, base.size));
  }),
};
