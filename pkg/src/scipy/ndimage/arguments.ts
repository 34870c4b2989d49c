// Reads and checks the parameters that `ndimage` and `signal` have in common.
import * as nd from "../../numpy.js";
import { AxisError, NDArray, RuntimeError, TypeError } from "../../numpy.js";
import type { DType, Operand } from "../../types.js";
import { ensure, isComplex } from "../arguments.js";

/** One number, or one for each axis. */
export type PerAxis = number | readonly number[] | NDArray;

/** The most entries of a list that a parameter may make JavaScript build. */
const LONGEST = 2 ** 26;

export function oneOf<Choice>(name: string, value: unknown, choices: readonly Choice[], Class?: typeof RuntimeError): Choice {
  ensure(choices.includes(value as Choice), `${name} must be one of: ${choices.join(", ")}`, Class);
  return value as Choice;
}

export const isInexact = ({ dtype }: { dtype: DType }): boolean => /^[fc]/.test(dtype);

/** The elements of a real operand that is on the host. */
export function numbers(operand: Operand): number[] {
  if (typeof operand === "number") return [operand];
  const array = nd.asarray(operand);
  if (isComplex(array)) throw new TypeError("expected real numbers");
  return Array.from(array.dataSync() as Iterable<number>, Number);
}

/** As `numbers`, or nothing where they are traced or on the GPU alone. */
export function numbersAtHand(array: NDArray): number[] | undefined {
  try {
    return numbers(array);
  } catch {
    return undefined;
  }
}

export function real(name: string, value: Operand): number {
  const values = numbers(value);
  ensure(values.length === 1 && Number.isFinite(values[0]), `${name} must be a finite number`);
  return values[0];
}

export function integer(name: string, value: Operand, least = -LONGEST, most = LONGEST): number {
  const number = real(name, value);
  ensure(Number.isInteger(number) && number >= least && number <= most, `${name} must be an integer from ${least} to ${most}`);
  return number;
}

export const tabulate = <Item>(length: number, item: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => item(at));

export function axisOf(axis: number, { ndim }: NDArray): number {
  const at = integer("axis", axis);
  if (at < -ndim || at >= ndim) throw new AxisError(`axis ${at} is out of bounds for an array of ${ndim} dimensions`);
  return (at + ndim) % ndim;
}

/** Distinct axes, or all for null. */
export function axesOf(axes: PerAxis | null, array: NDArray): number[] {
  const list = axes === null ? tabulate(array.ndim, Number) : numbers(axes).map((axis) => axisOf(axis, array));
  ensure(new Set(list).size === list.length, "axes must be distinct");
  return list;
}

/** A value for each of `count` axes, from a list of them or from one. */
export function perAxis<Item = number>(name: string, value: Item | readonly Item[] | NDArray, count: number): Item[] {
  const isArray = value instanceof NDArray ? value.ndim > 0 : ArrayBuffer.isView(value);
  const list: unknown[] = isArray ? numbers(value as NDArray) : Array.isArray(value) ? value : Array(count).fill(value);
  ensure(list.length === count, `${name} must have ${count} entries`, RuntimeError);
  return list as Item[];
}
