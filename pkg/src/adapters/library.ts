// The few operations that an adapter asks of its library. The others are composed from them.
import type { ArrayRecord, DType } from "../types.js";

/** An array of the library. */
export interface Tensor {
  readonly shape: readonly number[];
  readonly dtype: string;
}

export type Unary =
  | "abs" | "arcsin" | "arctan" | "cos" | "exp" | "floor" | "isnan" | "log" | "logical_not" | "sin" | "sqrt";
export type Binary =
  | "add" | "divide" | "equal" | "less" | "logical_and" | "logical_or" | "multiply" | "subtract";

/** Thrown where the library cannot express a call, which ndweb then computes. */
export class Unsupported extends Error {}

/**
 * No operation consumes its operands. Operands are real and agree in dtype, and are boolean only
 * for a cast, a condition, a reshape or a logical operation. Axes are not negative.
 */
export interface Library {
  name: string;
  is(value: object): boolean;
  holds(dtype: DType): boolean;
  /** Whether a gradient may flow through the array. */
  isTraced(x: Tensor): boolean;
  /** Whether the array has no values yet, as under `jit`. */
  isAbstract(x: Tensor): boolean;
  read(x: Tensor): ArrayRecord;
  upload(record: ArrayRecord & { dtype: DType }): Tensor;
  /** Frees what `fn` made, except what it returns. */
  scope(fn: () => Tensor[]): Tensor[];
  /** The same values, through which no gradient flows. */
  detach(x: Tensor): Tensor;

  /** Of floats, but for `logical_not`. */
  unary(name: Unary, x: Tensor): Tensor;
  /** The operands broadcast. */
  binary(name: Binary, a: Tensor, b: Tensor): Tensor;
  /** The operands broadcast. */
  where(condition: Tensor, a: Tensor, b: Tensor): Tensor;
  cast(x: Tensor, dtype: DType): Tensor;
  reshape(x: Tensor, shape: readonly number[]): Tensor;
  broadcast(x: Tensor, shape: readonly number[]): Tensor;
  transpose(x: Tensor, order: number[]): Tensor;
  concatenate(xs: Tensor[], axis: number): Tensor;
  /** `indices` has one axis, and is in range. */
  take(x: Tensor, indices: Tensor, axis: number): Tensor;
  /** `size` zeros, with each of the flat `values` added at its index. */
  accumulate(values: Tensor, indices: Tensor, size: number): Tensor;
  sum(x: Tensor, axes: number[]): Tensor;
  /** Of two stacks of float matrices, each with three axes. */
  matmul(a: Tensor, b: Tensor): Tensor;
  /** Along the rows of a matrix that has no NaN. */
  argsort(x: Tensor): Tensor;
  complex?: {
    join(re: Tensor, im: Tensor): Tensor;
    split(z: Tensor): Tensor[];
    /** The parts of the unscaled forward transform of each row of a matrix. */
    fft(re: Tensor, im: Tensor): Tensor[];
  };
}

export const isFloat = (dtype: string): boolean => dtype.startsWith("float");
export const isInteger = (dtype: string): boolean => dtype.includes("int");
export const isComplex = (dtype: string): boolean => dtype.startsWith("complex");
export const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);
export const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

/** The shape that these broadcast to, given that they do. */
export function broadcastShape(xs: Tensor[]): number[] {
  const rank = Math.max(...xs.map(({ shape }) => shape.length));
  return range(rank).map((axis) => xs.map(({ shape }) => shape.at(axis - rank) ?? 1).find((length) => length !== 1) ?? 1);
}
