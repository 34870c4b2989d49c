// Functions that reshape, reorder, join or cut arrays.
import { call, empty, isArray, ownerOf, ownersIn } from "./core.js";
import type { NDArray } from "../ndarray.js";
import { type Arguments, type Context, type Definition, linear } from "./context.js";
import { axesOf, positions, upload } from "./host.js";
import { type Tensor, isInteger, range } from "./library.js";
import { Real } from "./real.js";

type Load = (value: unknown) => Real;

/** ndweb's function on another first operand, with the other arguments as they were given. */
function replayed(context: Context, first: NDArray, operand: string, args: Arguments): NDArray {
  const options = Object.entries(args).filter(([name]) => name !== operand);
  return call(context.call.name, first, Object.fromEntries(options)) as NDArray;
}

/** The elements stay in order, so the result's shape and dtype say all. */
function reshaping(operand: string): Definition {
  return linear([operand], (load, args, { call: { library }, result }) => {
    const x = args[operand] as Tensor;
    // No kernel runs, so even a back end that is not trusted with integers can do this.
    const isKept = ownerOf(x) !== undefined && x.dtype === result.dtype && isInteger(x.dtype);
    return isKept ? new Real(library, x) : load(x);
  });
}

/** Where each axis is as long as its number, the result's shape is the order of the axes. */
const permuting = linear(["a"], (load, args, context) => {
  const x = load(args.a);
  return x.transpose([...replayed(context, empty(range(x.rank)), "a", args).shape]);
});

/** Each element of the result is one of the operand's, or 0. */
function rearranging(operand: string): Definition {
  return linear([operand], (load, args, context) => {
    const x = load(args[operand]);
    const sources = replayed(context, positions(x.shape, 1), operand, args);
    return x.pick(x.wrap(upload(x.library, sources)));
  });
}

/** The entries of a list, or the subarrays of an array. */
function entries(load: Load, list: unknown): Real[] {
  if (Array.isArray(list)) return list.map(load);
  const whole = load(list);
  return range(whole.shape[0]).map((at) => whole.take(at));
}

function blockDiagonal(load: Load, { arrs }: Arguments, { result: { shape } }: Context): Real {
  const [first, ...others] = arrs as unknown[];
  const isBlock = (item: unknown): boolean => !Array.isArray(item) && (isArray(item) || ownersIn([item]) !== undefined);
  const isOneList = others.length === 0 && Array.isArray(first) && first.some(isBlock);
  const last = shape.length - 1;
  let start = 0;
  const rows = (isOneList ? first : (arrs as unknown[])).map((value) => {
    const block = load(value).withRank(shape.length);
    const [height, width] = block.shape.slice(-2);
    const of = (columns: number): number[] => [...shape.slice(0, -2), height, columns];
    const before = block.zeros(of(start));
    start += width;
    return Real.concatenate([before, block.broadcast(of(width)), block.zeros(of(shape[last] - start))], last);
  });
  return Real.concatenate(rows, last - 1);
}

export const MOVEMENT: Record<string, Definition> = {
  asarray: reshaping("a"),
  astype: reshaping("x"),
  flatten: reshaping("x"),
  ravel: reshaping("a"),
  reshape: reshaping("a"),
  expand_dims: reshaping("a"),
  squeeze: reshaping("a"),
  atleast_1d: linear(["arys"], (load, { arys }, { result }) => load((arys as unknown[])[result.index])),
  coerce: linear(["arrays"], (load, { arrays }, { result: { index } }) =>
    Array.isArray(arrays) ? load(arrays[index]) : load(arrays).take(index),
  ),
  broadcast_to: linear(["array"], (load, { array }, { result }) => load(array).broadcast(result.shape)),

  transpose: permuting,
  moveaxis: permuting,
  swapaxes: permuting,

  diag: rearranging("v"),
  diagonal: rearranging("a"),
  flip: rearranging("m"),
  roll: rearranging("a"),
  tril: rearranging("m"),
  triu: rearranging("m"),

  concatenate: linear(["arrays"], (load, { arrays, axis = 0 }) => {
    const parts = entries(load, arrays).map((part) => (axis === null ? part.flat() : part));
    return Real.concatenate(parts, axesOf(axis, parts[0].rank)[0]);
  }),
  stack: linear(["arrays"], (load, { arrays, axis = 0 }, { result: { shape } }) => {
    const [along] = axesOf(axis, shape.length);
    return Real.concatenate(entries(load, arrays).map((part) => part.reshape(shape.with(along, 1))), along);
  }),
  hstack: linear(["tup"], (load, { tup }, { result }) =>
    Real.concatenate(entries(load, tup).map((part) => part.withRank(1)), Math.min(1, result.shape.length - 1)),
  ),
  unstack: linear(["x"], (load, { x, axis = 0 }, { result }) =>
    load(x).take(result.index, axesOf(axis, result.shape.length + 1)[0]),
  ),
  block_diag: linear(["arrs"], blockDiagonal),
};
