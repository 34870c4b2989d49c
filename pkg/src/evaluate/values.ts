// The values that a text computes with, and their conversion from and to JavaScript's.
import { to_ndarray } from "../dispatch.js";
import { wrap } from "../general.js";
import { asarray, broadcast_to } from "../generated/functions.js";
import { type NDArray, internals } from "../ndarray.js";
import { ownerOf } from "../registry.js";
import { Size } from "../size.js";
import { View } from "../storage.js";
import { Exact } from "../terms.js";
import type { Operand } from "../types.js";
import { Pending } from "./formulas.js";
import { float, int, isScalar } from "./numbers.js";
import { typeError, valueError } from "./places.js";

const { viewOf } = internals;

/**
 * A number, a string (which slices and `...` are too), null, an `NDArray`, a `View` or a `Pending` that has no
 * `NDArray` yet, a `Sequence`, a `Member`, or anything else that a binding holds.
 */
export type Value = unknown;

const MOST_ITEMS = 1 << 20;
const MOST_DEPTH = 64;

export function checkItems(count: number): void {
  if (count > MOST_ITEMS) valueError(`a list has at most ${MOST_ITEMS} items`);
}

/** A tuple or a list. */
export class Sequence {
  readonly items: Value[];
  /** Of all the lists within it too, which may share their parts. */
  count = 0;
  depth = 1;

  constructor(
    items: Value[],
    readonly isTuple: boolean,
    /** The list that one of ndweb's functions gave, which may have named fields. */
    readonly source?: unknown[],
  ) {
    this.items = items.map(stable);
    for (const item of items) {
      this.count += 1 + (item instanceof Sequence ? item.count : 0);
      if (item instanceof Sequence) this.depth = Math.max(this.depth, item.depth + 1);
    }
    checkItems(this.count);
    if (this.depth > MOST_DEPTH) valueError("a list is nested too deeply");
  }
}

/** A function, a namespace or another object that comes from ndweb. Only such an object shows its attributes. */
export class Member {
  /** All its attributes, if it is in the table of names. */
  attributes?: Pick<Map<string, Value>, "get">;
  /** A call with these arguments by position, or undefined to leave that to the function itself. */
  run?: (values: Value[]) => Value;
  /** Whether its second argument is what would stand in brackets, as for `add.at`. */
  takesKeys?: boolean;

  constructor(
    readonly value: unknown,
    /** What it is an attribute of. */
    readonly owner?: unknown,
    /** The function's `Sync` twin, or else itself. */
    readonly twin = value,
  ) {}
}

/** An array as an `NDArray`, and any other value as it is. */
export function stable(value: Value): Value {
  return value instanceof Pending ? value.settle() : value instanceof View ? wrap(value) : value;
}

/** An array of ndweb's, which may have been disposed of. */
export const isArray = (value: Value): value is NDArray => typeof value === "object" && value !== null && internals.isArray(value);

/** A binding, or what a function among the bindings gave. */
export const fromCaller = (value: unknown): Value => (typeof value === "bigint" ? int(value) : value);

/** What ndweb gave. Its whole numbers are ints, unless they were read from floats. */
export function fromLibrary(value: unknown, areFloats = false, isTuple = true): Value {
  if (typeof value === "number") return areFloats || !Number.isSafeInteger(value) ? float(value) : int(BigInt(value));
  if (Array.isArray(value)) return new Sequence(value.map((item) => fromLibrary(item, areFloats, isTuple)), isTuple, value);
  const isObject = typeof value === "object" && value !== null && !isArray(value) && !isScalar(value) && !ArrayBuffer.isView(value);
  return isObject && !(value instanceof Size) ? new Member(value) : fromCaller(value);
}

/** For ndweb's functions, which tell Python's ints and floats apart. */
export function toArgument(value: Value): unknown {
  if (value instanceof Exact) return value.argument;
  if (value instanceof Sequence) return value.items.map(toArgument);
  return value instanceof Member ? value.value : stable(value);
}

/** For the caller and its functions, to which an int is a number unless that would round it. */
export function toCaller(value: Value): unknown {
  if (value instanceof Exact) return Number.isSafeInteger(value.number) ? value.number : (value.integer ?? value.number);
  if (value instanceof Sequence) return value.source ?? value.items.map(toCaller);
  return toArgument(value);
}

export const arrayOf = (value: Value): NDArray => (isArray(value) ? value : ownerOf(value) ? to_ndarray(value) : asarray(toArgument(value) as Operand));
export const readOnly = (array: NDArray): NDArray => broadcast_to(array, array.shape);

/** An operand as an array. A copy is read-only, since a write to it would be lost. */
export const readable = (value: Value): NDArray => (isArray(value) ? value : readOnly(arrayOf(value)));

/** The items of a list or a tuple, or the rows of an array. */
export function itemsOf(value: Value): Value[] {
  value = stable(value);
  if (value instanceof Sequence) return value.items;
  if (!Array.isArray(value) && !isArray(value)) typeError("expected a tuple, a list or an array");
  checkItems(value.length);
  return Array.from(value as unknown[], fromCaller);
}

/** JavaScript has one kind of list. One of arrays, as `nonzero` gives, is taken for a tuple. */
export const isTuple = (value: Value): boolean => (value instanceof Sequence ? value.isTuple : Array.isArray(value) && viewOf(value[0]) !== undefined);
