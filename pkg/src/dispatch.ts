// Sends a call that has foreign arrays to their backend, or computes it for them.
import { isPlainObject } from "./containers.js";
import { TypeError, ValueError } from "./errors.js";
import { IDS } from "./generated/methods.js";
import { invoke, stats } from "./module.js";
import { NDArray } from "./ndarray.js";
import { type Entry, type Implementation, implementation, ndweb, ownerOf, ownersIn } from "./registry.js";
import { scope } from "./scope.js";
import type { Operand, ScalarType } from "./types.js";

const TRACED = "the array is being traced, and a copy would cut its gradient";

/** The same lists and objects, with `change` applied to all that `isLeaf` accepts. */
export function replace(value: unknown, isLeaf: (value: unknown) => boolean, change: (leaf: never) => unknown): unknown {
  if (isLeaf(value)) return change(value as never);
  const visit = (member: unknown): unknown => replace(member, isLeaf, change);
  if (Array.isArray(value)) return value.map(visit);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, visit(member)]));
}

/** The crate's `asarray`. A backend may convert its array to another foreign one. */
function asarray(value: Operand): NDArray {
  return (ndweb.found.get("asarray") as Implementation)(value) as NDArray;
}

/** A backend's functions know a dtype by its name, so they get `"float32"` for `nd.float32`. */
function withDtypeNames(values: unknown[]): unknown[] {
  const isScalarType = (value: unknown): value is ScalarType => typeof value === "function" && "dtype" in value;
  const named = (value: unknown): unknown => (isScalarType(value) ? value.dtype : value);
  return values.map((value) => (isPlainObject(value) && isScalarType(value.dtype) ? { ...value, dtype: value.dtype.dtype } : named(value)));
}

function isForeign(value: unknown): boolean {
  return ownerOf(value) !== undefined;
}

/** The one backend of a call, which is ndweb's if there is no other. */
function chosen(name: string, owners: Set<Entry> = new Set()): Entry {
  const [first = ndweb, second] = [...owners].filter((owner) => owner !== ndweb);
  if (second) {
    throw new TypeError(`${name}: cannot mix arrays of ${first.name} and ${second.name}; convert one with to_ndarray`);
  }
  return first;
}

/** Runs a conversion, and says in its error what it was for. */
function converting<Result>(purpose: string, convert: () => Result): Result {
  try {
    return convert();
  } catch (cause) {
    throw new TypeError(`${purpose}: ${(cause as Error)?.message ?? cause}`, { cause });
  }
}

function refuse(reason: string): never {
  throw new TypeError(reason);
}

function valuesOf(value: unknown): Operand {
  const { backend } = ownerOf(value) as Entry;
  return backend.to_ndarray ? backend.to_ndarray(value) : refuse("its arrays are never converted");
}

/** A backend needs its results at once, which the GPU cannot give. A lazy array has no device. */
function keptOnHost(array: NDArray): NDArray {
  try {
    return array.device === "cpu" ? array.to_device("cpu") : array;
  } catch {
    return array;
  }
}

/** Calls `native` on copies of the foreign arrays, and gives the results to their backend. */
export function compute(name: string, native: Implementation, values: unknown[], givesBack = true): unknown {
  const entry = chosen(name, ownersIn(values));
  const { backend } = entry;
  const hasBackend = entry !== ndweb;
  const lack = entry.functions.has(name) ? "cannot compute this case" : "has no such function";
  const purpose = hasBackend ? `${name}: ${entry.name} ${lack}, and ndweb cannot stand in` : name;
  let isTraced = false;
  const result = scope(() => {
    const operands = replace(values, isForeign, (value) => {
      isTraced ||= ownerOf(value)?.backend.is_traced?.(value) === true;
      const array = converting(purpose, () => asarray(valuesOf(value)));
      if (name === "asarray") return array;
      // A write to the copy would be lost, so it is passed as a read-only view.
      return invoke(IDS.broadcast_to, [hasBackend && givesBack ? keptOnHost(array) : array, array.shape]);
    });
    if (isTraced && !givesBack) refuse(`${purpose}: ${TRACED}`);
    try {
      return native(...(operands as unknown[]));
    } catch (error) {
      if (!/is a read-only view/.test(String(error))) throw error;
      return refuse(`${purpose}: it cannot write to a foreign array; write to to_ndarray's copy`);
    }
  });
  if (!hasBackend || !givesBack) return result;
  const giveBack = (result: unknown): unknown =>
    replace(result, (value) => value instanceof NDArray, (array: NDArray) =>
      converting(purpose, () => {
        if (isTraced && /float|complex/.test(array.dtype)) refuse(TRACED);
        return backend.from_ndarray ? backend.from_ndarray(array) : array;
      }),
    );
  return result instanceof Promise ? result.then(giveBack) : giveBack(result);
}

function route(name: string, values: unknown[]): unknown {
  const owners = ownersIn(values);
  const entry = chosen(name, owners);
  const own = implementation(entry, name);
  const native = implementation(ndweb, name);
  if (own && (entry !== ndweb || !owners)) {
    const read = (value: unknown): unknown => (ownerOf(value) === ndweb ? to_ndarray(value) : value);
    return own(...withDtypeNames(owners?.has(ndweb) ? (replace(values, isForeign, read) as unknown[]) : values));
  }
  if (!native) throw new ValueError(`call: there is no function '${name}' for ${entry.name}`);
  return compute(name, native, values);
}

/** Takes a call of the crate's function or method `fn` that has foreign arrays. */
export function routeCall(name: string, fn: Implementation, values: unknown[]): unknown {
  // Where the wrapper has taken over a name, routing the crate's function would lead back to it.
  return ndweb.found.get(name) === fn ? route(name, values) : compute(name, fn, values, false);
}

/** Makes a function that is written in the wrapper public under this name, like the crate's. */
export function dispatched<Fn extends (...values: never[]) => unknown>(name: string, fn: Fn): Fn {
  ndweb.found.set(name, fn as unknown as Implementation);
  return ((...values: never[]) => (ownersIn(values) ? route(name, values) : fn(...values))) as Fn;
}

/** The name of the backend that a call with these operands goes to: `"ndweb"`, unless one is foreign. */
export function infer_backend(...xs: unknown[]): string {
  if (xs.some((x) => typeof x === "symbol")) refuse("infer_backend: a symbol is not an operand");
  return chosen("infer_backend", ownersIn(xs)).name;
}

/** Calls a function by its name, such as `"linalg.det"` or one given to `register_function`. */
export function call(name: string, ...args: unknown[]): unknown {
  if (typeof name !== "string") refuse("call: expected the name of a function");
  return route(name, args);
}

function convert(name: string, x: unknown): NDArray {
  const owner = ownerOf(x);
  return converting(owner ? `${name}: cannot read this array of ${owner.name}` : name, () => {
    if (owner?.backend.is_traced?.(x)) refuse(TRACED);
    // Naming its device fails for a lazy array, and for no other. That device may have been lost.
    if (x instanceof NDArray) x.to_device(stats().device === "cpu" ? "cpu" : x.device).dispose();
    const members = !owner && ownersIn([x]) && replace(x, isForeign, (item) => convert(name, item));
    return asarray(owner ? valuesOf(x) : ((members || x) as Operand));
  });
}

/** Any operand, a foreign array too, as an `NDArray`. It refuses one that is being traced. */
export function to_ndarray(x: unknown): NDArray {
  return convert("to_ndarray", x);
}

/** Another name for `to_ndarray`. */
export function to_numpy(x: unknown): NDArray {
  return convert("to_numpy", x);
}
