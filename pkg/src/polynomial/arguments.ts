// Checks and conversions of coefficients and counts.
import { ensure } from "./core.js";
import * as nd from "../index.js";
import { NDArray, TypeError } from "../index.js";
import type { Operand } from "../types.js";

/** A whole number in a range, which a 0-d array may hold. The default limit is for those that count the steps of a loop over arrays. */
export function count(name: string, given: unknown, least = 0, most = 10000): number {
  const item = given instanceof NDArray && !given.ndim ? given.itemSync() : given;
  const value = typeof item === "bigint" ? Number(item) : (item as number);
  ensure(Number.isInteger(value), `${name} must be an integer`, TypeError);
  ensure(value >= least && value <= most, `${name} must be from ${least} to ${most}`);
  return value;
}

/** As `count`, where NumPy gives a `ValueError` for a fraction. */
export function amount(name: string, given: unknown, least: number, most?: number): number {
  ensure(typeof given !== "number" || Number.isInteger(given), `${name} must be whole`);
  return count(name, given, least, most);
}

/** An array with at least one axis, in which integers become float64. */
export function floats(operand: Operand): NDArray {
  const a: NDArray = nd.asarray(operand);
  return nd.asarray(a.ndim ? a : a.reshape(1), /^[fc]/.test(a.dtype) ? a.dtype : "float64");
}

export const doubles = (a: NDArray): NDArray => nd.asarray(a, nd.promote_types(a.dtype, "float64"));

export function vector(operand: Operand): NDArray {
  const c = floats(operand);
  ensure(c.ndim === 1 && c.length, "the coefficients must be a vector that is not empty");
  return c;
}

/** Without its last zeros, if the values can be read and no derivative needs them. `polymul` knows when that is. */
export const trimmed = (c: NDArray): NDArray => c.get(`:${nd.polymul(nd.flip(c), true).length}`);

export const series = (operand: Operand): NDArray => trimmed(vector(operand));

/** Two series, in one dtype. */
export const pair = (c1: Operand, c2: Operand): [NDArray, NDArray] => nd.coerce([series(c1), series(c2)]) as [NDArray, NDArray];

/** Whether every element is known to be 0. */
export const isZero = (c: NDArray): boolean => trimmed(nd.abs(c).sum().broadcast_to([2])).length === 1;
