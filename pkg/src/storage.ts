// What an NDArray is: a view of storage, whose values are in one of several places.
import type { DType } from "./types.js";

export const NO_HANDLE = -1;

/** In the module's order. */
export const DTYPES: readonly DType[] = [
  "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
  "float16", "float32", "float64", "complex64", "complex128",
];
/** In bytes. */
export const WIDTHS: readonly number[] = [1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16];
/** The dtype of a view that only the module can look into, such as a lazy array. */
export const OPAQUE = -1;

/** Bytes of one or more storages that have no handle. Only those storages keep a parcel alive. */
export interface Parcel {
  /** A copy that the collector owns, or undefined while the bytes are in the nursery. */
  bytes: Uint8Array | undefined;
  /** The position of the first byte. */
  start: number;
  /** The module's `State` of the storage, which has its pin. */
  state: number;
}

/** The call that makes some contents again. */
export interface Recipe {
  id: number;
  /** The arguments, with a `Cited` for each array and a `Nested` for each temporary of a formula. */
  values: unknown[];
  citations: readonly Citation[];
  /** The contents that the call writes to, if it makes no new array. */
  target: Citation | undefined;
  /** The nanoseconds of the longest chain of recipes that ends in this one. */
  cost: number;
  /** Those of this recipe alone. */
  work: number;
  /** The bytes that the chains start from, which the recipe keeps from the collector. */
  burdens: readonly Burden[];
  /** Recipes are numbered in the order of their calls. */
  serial: number;
}

export interface Burden {
  bytes: number;
  /** Whether the array never had a recipe, as one from a file or a generator. */
  isFresh: boolean;
}

/** What recipes refer to: one version of some storage's contents. */
export interface Citation {
  /** Where that version is now, or undefined once it is gone. */
  storage: Storage | undefined;
  /** Whether a dropped array depends on it, so that it must not go. */
  isNeeded: boolean;
  /** How many calls have read it. */
  readers: number;
  /** The kibibytes of the results that have cited it. */
  weight: number;
  burden: readonly Burden[] | undefined;
}

/** An operand of a direct call. One that is missing, or of no use to it, is undefined. */
export type Plain = View | number | undefined;

/** A ufunc that is yet to run, with those of its operands that are too. */
export interface Expression {
  result: View;
  /** The numbers of the function, and of its direct call. */
  id: number;
  call: number;
  operands: Plain[];
  /** In nanoseconds, of this call alone. */
  work: number;
  /** At most how many operands and ufuncs it has in all. */
  leaves: number;
  operations: number;
  /** The bytes of its operands that no call has used yet, and that it may be alone in keeping. */
  freshBytes: number;
  /** The expression that it is fused into. */
  consumer: Expression | undefined;
}

/** How large storage has been used. */
export interface Usage {
  /** Stands for the place in the program that made it. */
  site: number;
  uses: number;
  /** The number of uses after which earlier results of its site were never used again. */
  expected: number;
  /** The `clock` at its last use. */
  lastUse: number;
  /** How many pending steps of a recomputation read it. */
  holds: number;
  /** The kibibytes of the results whose recipes its writes have spoiled. */
  orphaned: number;
  /** Whether it has given up a recipe. */
  isCheckpoint: boolean;
  /** Whether it has been written while dropped arrays depended on it, as a simulation's state is. */
  isRewritten: boolean;
  /** The call that will give it its values, while that is deferred. */
  expression: Expression | undefined;
}

/**
 * The bytes behind some views. They have a handle in the module, or lie in a parcel, or have been
 * dropped and exist only as a recipe, or are deferred.
 */
export class Storage {
  // A field that is only declared costs no second pass over each new object.
  declare readonly size: number;
  /** How many of its views have not been disposed of. */
  declare views: number;
  declare handle: number;
  declare parcel: Parcel | undefined;
  declare position: number;
  declare recipe: Recipe | undefined;
  declare citation: Citation | undefined;
  /** Small storage has none. */
  declare usage: Usage | undefined;
  /** The generation of `census.ts` that counts it. */
  declare generation: number;

  constructor(size: number) {
    this.size = size;
    this.handle = NO_HANDLE;
    this.views = this.position = this.generation = 0;
    this.parcel = this.recipe = this.citation = this.usage = undefined;
  }
}

/** Sums of these stay small integers, and an engine recompiles what meets a larger one. */
export const kibibytes = ({ size }: Storage): number => size >>> 10;

/** An object that only the views of one storage refer to, so that the collector can tell when all are gone. */
export interface Owner {
  /** An untouched buffer, by which the collector weighs GPU memory. */
  pressure: ArrayBuffer | undefined;
  /** The first array that was made of the storage. */
  base: object | undefined;
}

export const newOwner = (): Owner => ({ pressure: undefined, base: undefined });

/** Offsets and strides count elements. A view never changes. */
export class View {
  declare readonly storage: Storage;
  declare readonly owner: Owner;
  /** A position in `DTYPES`, or `OPAQUE`. */
  declare readonly dtype: number;
  declare readonly offset: number;
  /** The length and the stride of each axis in turn. */
  declare readonly axes: readonly number[];
  declare readonly isWritable: boolean;

  constructor(storage: Storage, owner: Owner, dtype: number, offset: number, axes: readonly number[], isWritable: boolean) {
    this.storage = storage;
    this.owner = owner;
    this.dtype = dtype;
    this.offset = offset;
    this.axes = axes;
    this.isWritable = isWritable;
  }
}

export const NO_AXES: readonly number[] = [];

/** Some words, as a view's axes. A literal is several times as quick as a list that grows. */
export function axesIn(words: Int32Array, at: number, count: number): readonly number[] {
  if (count === 0) return NO_AXES;
  if (count === 2) return [words[at], words[at + 1]];
  if (count === 4) return [words[at], words[at + 1], words[at + 2], words[at + 3]];
  if (count === 6) return [words[at], words[at + 1], words[at + 2], words[at + 3], words[at + 4], words[at + 5]];
  const axes = [];
  for (let word = 0; word < count; word++) axes.push(words[at + word]);
  return axes;
}

export const shapeOf = ({ axes }: View): number[] => axes.filter((_, at) => at % 2 === 0);

export function sizeOf({ axes }: View): number {
  let size = 1;
  for (let at = 0; at < axes.length; at += 2) size *= axes[at];
  return size;
}

export const bytesOf = (view: View): number => sizeOf(view) * WIDTHS[view.dtype];
