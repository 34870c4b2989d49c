// Reads and writes with square brackets.
import { IndexError } from "../errors.js";
import steps from "../generated/functions.js";
import { NDArray } from "../ndarray.js";
import * as ranges from "../ranges.js";
import { CsrArray } from "../sparse.js";
import { DTYPES, View } from "../storage.js";
import { Exact } from "../terms.js";
import type { Key } from "../types.js";
import { index } from "../views.js";
import { attribute } from "./attributes.js";
import { call, elementIn, scalarOf } from "./calls.js";
import { TAKE, applyDirectly, elementAt, settleAll, settledView, termOf, writeDirectly } from "./formulas.js";
import { type Scalar, isReal } from "./numbers.js";
import { typeError } from "./places.js";
import { ask, current } from "./run.js";
import { Member, Sequence, type Value, arrayOf, isArray, isTuple, itemsOf, readOnly, readable, stable, toArgument, toCaller } from "./values.js";

function boundOf(value: Value): unknown {
  if (value === null) return "";
  const bound: Scalar = typeof value === "number" ? value : (elementIn(value, "int") ?? scalarOf(value));
  if (bound instanceof Exact) return bound.integer === undefined ? bound.number.toFixed(1) : toCaller(bound);
  return isReal(bound) ? +bound : `${bound.im}j`;
}

/** A slice is a string, as it is for `get` and for `mgrid`. */
export function sliceOf(bounds: Value[]): string {
  return `${boundOf(bounds[0])}:${boundOf(bounds[1])}${bounds.length > 2 ? `:${boundOf(bounds[2])}` : ""}`;
}

/** A 0-d array of integers is a number where that needs no wait, since NumPy then gives a view. */
function keyOf(value: Value): unknown {
  if (typeof value !== "object") return value;
  return value instanceof Exact && value.integer !== undefined ? value.number : (elementIn(value, "int") ?? toArgument(value));
}

/** The keys among a step's values, from `first` on. One key that was written with no comma may be a tuple. */
function keysIn(values: Value[], first: number, isSingle: boolean, convert = keyOf): unknown[] {
  const key = values[first];
  if (isSingle) return typeof key === "object" && isTuple(key) ? itemsOf(key).map(convert) : [convert(key)];
  return values.length === first + 2 ? [convert(key), convert(values[first + 1])] : values.slice(first).map(convert);
}

const isMask = (key: unknown): boolean => (Array.isArray(key) ? isMask(key[0]) : typeof key === "boolean" || (isArray(key) && key.dtype === "bool"));

function fromList(list: Value, keys: unknown[]): Value {
  const items = itemsOf(list);
  const part = keys.length === 1 ? index({ offset: 0, axes: [items.length, 1] } as never, keys) : undefined;
  if (!part || part.axes.length > 2) throw new IndexError("evaluate: a list takes one integer within its range, or a slice");
  const { offset, axes: [length, step] } = part;
  return length === undefined ? items[offset] : new Sequence(Array.from({ length }, (_, at) => items[offset + at * step]), isTuple(list));
}

/** The values are the array and its keys. `isUpdated` says that the result will be assigned to the same place. */
export function read(values: Value[], isSingle: boolean, isUpdated: boolean): Value {
  const base = values[0];
  const view = settledView(base);
  if (!view && toArgument(base) instanceof CsrArray) return call(attribute("get")(values), keysIn(values, 1, isSingle));
  if (!view && base instanceof Member) {
    if (Object.values(ranges).includes(base.value as never)) return call(base, keysIn(values, 1, isSingle, stable));
    // A result such as the properties of `find_peaks` is a dictionary in Python.
    return typeof base.value === "function" ? typeError("a function cannot be indexed") : attribute(String(toCaller(values[1])))(values);
  }
  const taken = view && isSingle && !isUpdated && typeof values[1] === "object" && (termOf(values[1]) as View)?.axes?.length === 2 && applyDirectly(TAKE, values);
  if (taken) return taken;
  const keys = keysIn(values, 1, isSingle);
  const part = view && index(view, keys);
  if (part) return part.axes.length > 0 || keys.includes("...") ? part : elementAt(part);
  if (base instanceof Sequence || Array.isArray(base)) return fromList(base, keys);
  const array = (isUpdated ? arrayOf : readable)(stable(base));
  if (keys.some(isMask)) return ask(() => array[current.answers ? "filter" : "filterSync"](...(keys as Key[])));
  const result = array.get(...(keys as Key[]));
  if (result.ndim === 0 && !keys.includes("...")) return result.copy();
  // NumPy's scalars give a view. One whose value is not at hand gives a copy.
  const indices = keys.filter((key) => typeof key === "object" && key !== null);
  const isCopy = indices.length > 0 && indices.every((key) => isArray(key) && key.ndim === 0);
  return !isCopy ? result : isUpdated ? result.copy() : readOnly(result);
}

/** By dtype, whether it is a signed integer of fewer than 64 bits. */
const IS_NARROW = DTYPES.map((name) => /^int[^6]/.test(name));

/** A 0-d array stands for one of NumPy's scalars. Under keys that give a view, signed integers refuse one that they cannot hold. */
function assignable(value: Value, array: Value, keys: unknown[]): unknown {
  const own = toArgument(value);
  if (!isArray(own) || own.ndim > 0 || keys.some((key) => Object(key) === key && (key as NDArray).ndim !== 0)) return own;
  const { dtype } = arrayOf(array);
  return dtype[0] !== "i" || dtype === own.dtype ? own : (elementIn(own, "float") ?? elementIn(own, "int") ?? steps.within_range(own, dtype));
}

/** The values are what is assigned, the array, and its keys. */
export function write(values: Value[], isSingle: boolean): void {
  const { 0: value, 1: base } = values;
  const keys = keysIn(values, 2, isSingle);
  const view = settledView(base);
  const target = view && index(view, keys);
  const term = target && IS_NARROW[target.dtype] ? (termOf(value) as View | undefined) : undefined;
  const mayWrap = term?.axes?.length === 0 && term.dtype !== target?.dtype;
  if (target && !mayWrap && writeDirectly(target, value)) return;
  const array = stable(base);
  if (!isArray(array) && !ArrayBuffer.isView(array)) typeError("only an array's elements can be assigned");
  const operand = assignable(value, array, keys);
  settleAll();
  (NDArray.prototype.set as (...values: unknown[]) => void).call(array, keys, operand);
}

/** As `write`, after an augmented assignment. A view has been updated in place. */
export function writeBack(values: Value[], isSingle: boolean): void {
  if (!(values[0] instanceof View)) write(values, isSingle);
}
