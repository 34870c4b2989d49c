// A library's real array, with methods that chain and that take numbers for arrays.
import type { DType } from "../types.js";
import { type Binary, type Library, type Tensor, type Unary, isFloat, range, sizeOf } from "./library.js";

type Other = Real | number;

const CLASSES = { bool: Uint8Array, int32: Int32Array, uint32: Uint32Array, float32: Float32Array, float64: Float64Array };
const LARGEST_FLOAT32 = 2 ** 128 - 2 ** 104;

export class Real {
  constructor(
    readonly library: Library,
    readonly tensor: Tensor,
  ) {}

  get shape(): readonly number[] {
    return this.tensor.shape;
  }

  get rank(): number {
    return this.shape.length;
  }

  get size(): number {
    return sizeOf(this.shape);
  }

  get dtype(): DType {
    return this.tensor.dtype as DType;
  }

  wrap(tensor: Tensor): Real {
    return new Real(this.library, tensor);
  }

  /** A scalar or a vector in the same library, by default of the same dtype. */
  constant(values: Other | ArrayLike<number>, dtype = this.dtype): Real {
    if (values instanceof Real) return values;
    const isScalar = typeof values === "number";
    const data = new CLASSES[dtype as "int32"](isScalar ? [values] : values);
    return this.wrap(this.library.upload({ data, shape: isScalar ? [] : [data.length], dtype }));
  }

  zeros(shape = this.shape): Real {
    return this.constant(0).broadcast(shape);
  }

  apply(name: Unary): Real {
    return this.wrap(this.library.unary(name, this.tensor));
  }

  #binary(name: Binary, other: Other): Real {
    return this.wrap(this.library.binary(name, this.tensor, this.constant(other).tensor));
  }

  add(other: Other): Real {
    return this.#binary("add", other);
  }

  sub(other: Other): Real {
    return this.#binary("subtract", other);
  }

  mul(other: Other): Real {
    return this.#binary("multiply", other);
  }

  div(other: Other): Real {
    return this.#binary("divide", other);
  }

  /** `other` divided by this. */
  under(other: Other): Real {
    return this.constant(other).div(this);
  }

  equal(other: Other): Real {
    return this.#binary("equal", other);
  }

  less(other: Other): Real {
    return this.#binary("less", other);
  }

  greater(other: Other): Real {
    return this.constant(other).less(this);
  }

  and(other: Real): Real {
    return this.#binary("logical_and", other);
  }

  or(other: Real): Real {
    return this.#binary("logical_or", other);
  }

  not(): Real {
    return this.apply("logical_not");
  }

  isNan(): Real {
    return this.apply("isnan");
  }

  isInfinite(): Real {
    return this.apply("abs").greater(this.dtype === "float64" ? Number.MAX_VALUE : LARGEST_FLOAT32);
  }

  /** This, with `other` where `condition` holds. */
  unless(condition: Real, other: Other): Real {
    return this.wrap(this.library.where(condition.tensor, this.constant(other).tensor, this.tensor));
  }

  detach(): Real {
    return this.wrap(this.library.detach(this.tensor));
  }

  cast(dtype: DType): Real {
    if (dtype === this.dtype) return this;
    if (dtype !== "bool") return this.wrap(this.library.cast(this.tensor, dtype));
    return (this.dtype === "float64" ? this : this.cast("float32")).equal(0).not();
  }

  reshape(shape: readonly number[]): Real {
    return this.wrap(this.library.reshape(this.tensor, shape));
  }

  flat(): Real {
    return this.reshape([this.size]);
  }

  /** With leading axes of length 1, up to this rank. */
  withRank(rank: number): Real {
    return this.reshape([...range(rank - this.rank).fill(1), ...this.shape]);
  }

  /** A vector, shaped to broadcast along one axis of `other`. */
  along(axis: number, other: Real): Real {
    return this.reshape(other.shape.map((_, at) => (at === axis ? this.size : 1)));
  }

  broadcast(shape: readonly number[]): Real {
    if (`${shape}` === `${this.shape}`) return this;
    if (sizeOf(shape) === 0) return this.constant([]).reshape(shape);
    return this.wrap(this.library.broadcast(this.tensor, shape));
  }

  transpose(order: number[]): Real {
    if (order.every((axis, at) => axis === at)) return this;
    if (this.size === 0) return this.reshape(order.map((axis) => this.shape[axis]));
    return this.wrap(this.library.transpose(this.tensor, order));
  }

  swap(first: number, second: number): Real {
    return this.transpose(range(this.rank).with(first, second).with(second, first));
  }

  static concatenate(parts: Real[], axis: number): Real {
    const [first = parts[0], ...others] = parts.filter(({ shape }) => shape[axis] > 0);
    if (others.length === 0) return first;
    const length = parts.reduce((total, { shape }) => total + shape[axis], 0);
    if (first.size === 0) return first.reshape(first.shape.with(axis, length));
    return first.wrap(first.library.concatenate([first, ...others].map(({ tensor }) => tensor), axis));
  }

  /** The indices are in range, and their axes replace `axis`. */
  take(indices: Other | ArrayLike<number>, axis = 0): Real {
    const at = this.constant(indices, "int32");
    const shape = this.shape.toSpliced(axis, 1, ...at.shape);
    if (sizeOf(shape) === 0) return this.zeros(shape);
    return this.wrap(this.library.take(this.tensor, at.flat().tensor, axis)).reshape(shape);
  }

  /** The elements at these flat positions, which count from 1. Position 0 gives 0. */
  pick(positions: Real): Real {
    return Real.concatenate([this.zeros([1]), this.flat()], 0).take(positions);
  }

  /** `size` zeros, with each element added at its index. */
  accumulate(indices: Real, size: number): Real {
    if (indices.size === 0) return this.zeros([size]);
    const values = this.broadcast(indices.shape).flat();
    return this.wrap(this.library.accumulate(values.tensor, indices.flat().tensor, size));
  }

  /** The summed axes stay, with length 1. */
  sum(axes: number[]): Real {
    const shape = this.shape.map((length, axis) => (axes.includes(axis) ? 1 : length));
    if (this.size === 0) return this.zeros(shape);
    return axes.length === 0 ? this : this.wrap(this.library.sum(this.tensor, axes)).reshape(shape);
  }

  /** Of two stacks of matrices, each with three axes. */
  matmul(other: Real): Real {
    const [count, rows, inner] = this.shape;
    const shape = [count, rows, other.shape[2]];
    if (inner === 0) return this.zeros(shape);
    if (isFloat(this.dtype)) return this.wrap(this.library.matmul(this.tensor, other.tensor));
    const products = this.reshape([count, rows, inner, 1]).mul(other.reshape([count, 1, inner, shape[2]]));
    return products.sum([2]).reshape(shape);
  }

  /** Sorted along an axis, with NaN last. */
  sort(axis: number): Real {
    const moved = this.swap(axis, this.rank - 1);
    const length = this.shape[axis];
    const rows = moved.reshape([this.size / length, length]);
    const isNan = isFloat(this.dtype) && rows.isNan();
    const keys = isNan ? rows.unless(isNan, Infinity) : rows;
    const order = this.wrap(this.library.argsort(keys.detach().tensor));
    const starts = order.constant(range(rows.shape[0])).mul(length).along(0, rows);
    let sorted = keys.flat().take(order.add(starts));
    if (isNan) {
      const remaining = order.constant(range(length).reverse());
      sorted = sorted.unless(remaining.less(isNan.cast("int32").sum([1])), NaN);
    }
    return sorted.reshape(moved.shape).swap(axis, this.rank - 1);
  }
}
