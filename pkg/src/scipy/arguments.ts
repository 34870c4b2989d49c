// Checks and conversions of the solvers' arguments.
import * as nd from "../numpy.js";
import { TypeError } from "../numpy.js";
import { ensure } from "../composite.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";

export { ensure };

/** The entry of a table that a parameter names. */
export function choose<Entry>(parameter: string, table: Record<string, Entry>, name: unknown): Entry {
  ensure(Object(name) !== name && Object.hasOwn(table, name as string), `${parameter} must be one of ${Object.keys(table).join(", ")}`);
  return table[name as string];
}

/** Refuses any of these parameters that is no number from `least` on. With a least of 1 they are counts. */
export function checkNumbers(least: 0 | 1, parameters: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(parameters)) {
    ensure(typeof value === "number" && value >= least && !(least && value % 1), `${name} must be a ${least ? "whole " : ""}number from ${least} on`);
  }
}

export function pairOf<First, Second>(parameter: string, pair: readonly [First, Second]): readonly [First, Second] {
  ensure(Array.isArray(pair) && pair.length === 2, `${parameter} must be a pair`);
  return pair;
}

export const isComplex = (a: NDArray): boolean => a.dtype[0] === "c";

/** An array of floats or complex numbers, in single precision or double. */
export function inexact(operand: Operand): NDArray {
  const a = nd.asarray(operand);
  return nd.asarray(a, /^[fc]/.test(a.dtype) ? nd.promote_types(a.dtype, "float32") : "float64");
}

/** An array of float64. */
export function real(parameter: string, operand: Operand): NDArray {
  const a = nd.asarray(operand);
  ensure(!isComplex(a), `${parameter} must be real`);
  return nd.asarray(a, "float64");
}

/** A user's function, with its further arguments. It gets copies, since it may write to them. */
export function withArguments(fn: unknown, args: unknown = []): (...arrays: NDArray[]) => Operand {
  ensure(typeof fn === "function", "expected a function", TypeError);
  return (...arrays) => fn(...arrays.map((array) => array.copy()), ...(Array.isArray(args) ? args : [args]));
}
