// NumPy's functions that take a function or an iterator.
import { dispatched } from "./dispatch.js";
import { TypeError, ValueError } from "./errors.js";
import { array, asarray, expand_dims, indices, moveaxis, nonzero, nonzeroSync } from "./generated/functions.js";
import { ones, unstack, where, zeros_like } from "./generated/functions.js";
import { naming } from "./naming.js";
import type { NDArray } from "./ndarray.js";
import { option } from "./options.js";
import { withPlainNumbers } from "./registry.js";
import { scope } from "./scope.js";
import type { DTypeArgument, Operand, Shape } from "./types.js";

/** The crate takes no longer list, and an iterator may never end. */
const MOST_ITEMS = 2 ** 25;

function checkFunction(caller: string, fn: unknown): void {
  if (typeof fn !== "function") throw new TypeError(`${caller}: expected a function`);
}

/** Calls `fn` once, with an array of coordinates for each axis of `shape`. They are float64 unless `dtype` says otherwise. */
export function fromfunction<Result>(fn: (...coordinates: NDArray[]) => Result, shape: Shape, options?: { dtype?: DTypeArgument }): Result {
  checkFunction("fromfunction", fn);
  const dtype = option<DTypeArgument>("fromfunction", "dtype", options) ?? "float64";
  return fn(...scope(() => unstack(naming("fromfunction", () => indices(shape, dtype)))));
}

/** A vector of the numbers that an iterable gives, or of the first `count` of them. */
export function fromiter(iter: Iterable<Operand>, dtype: DTypeArgument, count?: number | { count?: number }): NDArray {
  const wanted = option<number>("fromiter", "count", count) ?? -1;
  if (!iter?.[Symbol.iterator] || !dtype || !Number.isInteger(wanted)) throw new TypeError("fromiter: expected an iterable, a dtype and a whole count");
  // Leaving a loop early would close a generator, whose remaining items the caller may want.
  const [iterator, items] = [iter[Symbol.iterator](), [] as Operand[]];
  while (items.length !== wanted && items.length <= MOST_ITEMS) {
    const { done, value } = iterator.next();
    if (done) break;
    items.push(value);
  }
  return scope(() => {
    const result = naming("fromiter", () => array(items, dtype));
    if (result.ndim > 1 || items.length < wanted) throw new ValueError(`fromiter: expected ${wanted < 0 ? "only" : wanted} scalars`);
    return result;
  });
}
withPlainNumbers(fromiter);

type MaskFunction = (m: NDArray, k: number) => Operand;

function maskOf(n: number, mask_func: MaskFunction, k: unknown): Operand {
  checkFunction("mask_indices", mask_func);
  return mask_func(ones([n, n], "int64"), option<number>("mask_indices", "k", k) ?? 0);
}

/** The rows and columns at which `mask_func(ones([n, n]), k)` is nonzero, as for `nd.triu`. */
export function mask_indices(n: number, mask_func: MaskFunction, k?: number | { k?: number }): Promise<NDArray[]> {
  return scope(() => nonzero(maskOf(n, mask_func, k)));
}

/** As `mask_indices`, at once. The mask must be on the host. */
export function mask_indicesSync(n: number, mask_func: MaskFunction, k?: number | { k?: number }): NDArray[] {
  return scope(() => nonzeroSync(maskOf(n, mask_func, k)));
}

type Piece = Operand | ((x: NDArray, ...args: never[]) => Operand);

/**
 * At each element, the value or function that belongs to the last true condition; or else one more
 * of those, or 0. A function gets all of `x` and then `args`, and must work element by element.
 */
export const piecewise = dispatched("piecewise", (x: Operand, condlist: Operand, funclist: readonly Piece[], ...args: unknown[]): NDArray => {
  return scope(() => {
    const [values, masks] = naming("piecewise", () => [asarray(x), asarray(condlist, "bool")]);
    const conditions = masks.ndim > values.ndim ? unstack(masks) : [masks];
    const extra = funclist?.length - conditions.length;
    if (extra !== 0 && extra !== 1) throw new ValueError(`piecewise: ${conditions.length} conditions need as many functions, or one more`);
    const valueOf = (piece: Piece): NDArray =>
      asarray(typeof piece === "function" ? piece(values, ...(args as never[])) : piece, values.dtype).broadcast_to(values.shape);
    const rest = extra ? valueOf(funclist[conditions.length]).copy() : zeros_like(values);
    return conditions.reduce((result, mask, at) => where(mask.broadcast_to(values.shape), valueOf(funclist[at]), result), rest);
  });
});

/**
 * Calls `func1d(line, ...args)` for each line of `arr` along an axis. The axes of the results replace
 * that axis, and the first result sets their shape and dtype. `vmap` is quicker where it can serve.
 */
export const apply_along_axis = dispatched("apply_along_axis", alongAxis);

function alongAxis<Args extends unknown[]>(func1d: (line: NDArray, ...args: Args) => Operand, axis: number, arr: Operand, ...args: Args): NDArray {
  const name = "apply_along_axis";
  checkFunction(name, func1d);
  const moved = naming(name, () => moveaxis(arr, [axis], -1));
  const outer = moved.shape.slice(0, -1);
  const count = outer.reduce((product, length) => product * length, 1);
  if (count === 0) throw new ValueError(`${name}: there is no line to call the function with`);
  const lines = moved.reshape([count, moved.shape[outer.length]]);
  const resultAt = (row: number): Operand => func1d(lines.get(row), ...args);
  const returned = resultAt(0);
  const first = naming(name, () => asarray(returned));
  const results = zeros_like(first, { shape: [count, ...first.shape] });
  for (let row = 0; row < count; row++) {
    const result = row ? resultAt(row) : first;
    naming(name, () => results.set(row, result));
  }
  const from = (start: number): number[] => first.shape.map((_, own) => start + own);
  return moveaxis(results.reshape([...outer, ...first.shape]), from(outer.length), from(axis < 0 ? axis + moved.ndim : axis));
}

/** Calls `func(a, axis)` for each of the axes in turn, each time on the last result. An axis that `func` drops is put back. */
export const apply_over_axes = dispatched("apply_over_axes", overAxes);

function overAxes(func: (a: NDArray, axis: number) => Operand, a: Operand, axes: number | readonly number[]): NDArray {
  const name = "apply_over_axes";
  checkFunction(name, func);
  let value: NDArray = naming(name, () => asarray(a));
  const rank = value.ndim;
  for (const given of [axes].flat()) {
    if (!Number.isInteger(given)) throw new TypeError(`${name}: expected an integer or a list of them`);
    const axis = given < 0 ? given + rank : given;
    const result = func(value, axis);
    value = naming(name, () => asarray(result));
    if (value.ndim < rank) value = expand_dims(value, axis);
    if (value.ndim !== rank) throw new ValueError(`${name}: the function must keep every axis, or drop one`);
  }
  return value;
}
