// `ndweb/tfjs`: ndweb's functions on TensorFlow.js tensors.
import { type Binary, type Library, type Tensor, type Unary, isComplex, isFloat, range, sizeOf } from "./adapters/library.js";
import { registerLibrary } from "./adapters/register.js";
import { TypeError } from "./errors.js";
import type { DType } from "./types.js";

type Operation = (...values: unknown[]) => Tensor;
type Save = (tensors: Tensor[]) => void;
type Differentiated = { value: Tensor; gradFunc(dy: Tensor, saved: Tensor[]): Tensor[] };

/** What is used of the library, whose own types ndweb does not depend on. */
type Tfjs = Record<string, Operation> & {
  Tensor: new () => Tensor;
  tidy<Result>(fn: () => Result): Result;
  customGrad(fn: (x: Tensor, save: Save) => Differentiated): Operation;
  backend_util: { assertAndGetBroadcastShape(a: readonly number[], b: readonly number[]): number[] };
  engine(): { isTapeOn(): boolean };
  getKernel(name: string, backend: unknown): unknown;
  topk(x: Tensor, k: number): { indices: Tensor };
  unstack(x: Tensor): Tensor[];
};

const NAMES: Partial<Record<Unary | Binary, string>> = {
  arccos: "acos",
  arcsin: "asin",
  arctan: "atan",
  divide: "div",
  logical_and: "logicalAnd",
  logical_not: "logicalNot",
  logical_or: "logicalOr",
  multiply: "mul",
  subtract: "sub",
};

/** Beyond this rank, arithmetic on the wasm backend gives garbage. */
const MAX_RANK = 6;

function adapt(tf: Tfjs): Library {
  const isTaping = (): boolean => tf.engine().isTapeOn();

  /** tfjs fails on a taped operation that has no gradient, even if only a condition depends on it. */
  function untaped(fn: () => Tensor): Tensor {
    return isTaping() ? tf.customGrad(() => ({ value: fn(), gradFunc: () => [] }))() : fn();
  }

  // tfjs has no gradient for a scatter, and that of a gather needs a kernel that its wasm backend
  // lacks. Along the first axis, each is the gradient of the other.
  function gather(source: Tensor, indices: Tensor): Tensor {
    return tf.customGrad((x, save) => {
      save([indices]);
      return { value: tf.gather(x, indices), gradFunc: (dy, [saved]) => [scatter(dy, saved, x.shape[0])] };
    })(source);
  }

  function scatter(values: Tensor, indices: Tensor, length: number): Tensor {
    return tf.customGrad((x, save) => {
      save([indices]);
      const value = tf.scatterND(tf.reshape(indices, [-1, 1]), x, x.shape.with(0, length));
      return { value, gradFunc: (dy, [saved]) => [gather(dy, saved)] };
    })(values);
  }

  /** The parts are stacked. The gradient is the transform in the other direction. */
  function fourier(stacked: Tensor): Tensor {
    return tf.customGrad((x) => {
      const z = tf.fft(tf.complex(...tf.unstack(x)));
      return { value: tf.stack([tf.real(z), tf.imag(z)]), gradFunc: (dy) => [tf.reverse(fourier(tf.reverse(dy, 0)), 0)] };
    })(stacked);
  }

  /** No gradient passes through a complex tensor, so it goes through the parts that made it. */
  const tapedParts = new WeakMap<Tensor, Tensor[]>();

  const commonShape = tf.backend_util.assertAndGetBroadcastShape;

  /** A product with ones is exact, and has a quicker gradient than `tile`. */
  function broadcast(x: Tensor, shape: readonly number[]): Tensor {
    if (`${x.shape}` === `${shape}`) return x;
    if (x.dtype === "bool") return tf.notEqual(broadcast(tf.cast(x, "int32"), shape), tf.scalar(0, "int32"));
    if (shape.length <= MAX_RANK) return tf.mul(x, tf.ones(shape, x.dtype));
    const sources = tf.broadcastTo(tf.reshape(tf.range(0, sizeOf(x.shape), 1, "int32"), x.shape), shape);
    return tf.reshape(gather(tf.reshape(x, [-1]), tf.reshape(sources, [-1])), shape);
  }

  function binary(name: Binary, a: Tensor, b: Tensor): Tensor {
    const shape = commonShape(a.shape, b.shape);
    if (shape.length > MAX_RANK) {
      const [left, right] = [a, b].map((x) => tf.reshape(broadcast(x, shape), [-1]));
      return tf.reshape(binary(name, left, right), shape);
    }
    return name === "equal" || name === "less" ? untaped(() => tf[name](a, b)) : tf[NAMES[name] ?? name](a, b);
  }

  return {
    name: "tfjs",
    is: (value) => value instanceof tf.Tensor,
    holds: (dtype) =>
      ["bool", "int32", "float32"].includes(dtype) ||
      (dtype === "complex64" && tf.getKernel("Complex", tf.getBackend()) !== undefined),
    // The tape does not say which tensors it watches.
    isTraced: ({ dtype }) => isTaping() && (isFloat(dtype) || isComplex(dtype)),
    isAbstract: () => false,
    read(x) {
      if (x.dtype === "string") throw new TypeError("ndweb has no dtype string");
      const data = (x as Tensor & { dataSync(): Float32Array }).dataSync();
      // After a cast that widens, tfjs keeps the values in their old class.
      const Class = x.dtype === "bool" ? Uint8Array : x.dtype === "int32" ? Int32Array : Float32Array;
      return { data: data instanceof Class ? data : new Class(data), shape: [...x.shape], dtype: x.dtype as DType };
    },
    upload: ({ data, shape, dtype }) => tf.tensor(data, [...shape], dtype),
    scope: (fn) =>
      tf.tidy(() => {
        const results = fn();
        return [results, results.map((result) => tapedParts.get(result))] as const;
      })[0],
    detach: (x) => untaped(() => tf.clone(x)),

    unary: (name, x) => tf[NAMES[name] ?? name](x),
    binary,
    where(condition, a, b) {
      const shape = commonShape(condition.shape, commonShape(a.shape, b.shape));
      return tf.where(...[condition, a, b].map((x) => broadcast(x, shape)));
    },
    // The product rounds integers to float32, which the cast alone puts off.
    cast: (x, dtype) => untaped(() => binary("multiply", tf.cast(x, dtype), tf.scalar(1, dtype))),
    reshape: (x, shape) => tf.reshape(x, [...shape]),
    broadcast,
    transpose: (x, order) => tf.transpose(x, order),
    concatenate: (xs, axis) => tf.concat(xs, axis),
    take(x, indices, axis) {
      const order = range(x.shape.length).with(0, axis).with(axis, 0);
      return axis === 0 ? gather(x, indices) : tf.transpose(gather(tf.transpose(x, order), indices), order);
    },
    accumulate: scatter,
    sum: (x, axes) => tf.sum(x, axes),
    matmul: (a, b) => tf.matMul(a, b),
    argsort: (x) => tf.topk(isFloat(x.dtype) ? tf.neg(x) : tf.sub(tf.scalar(-1, "int32"), x), x.shape[1]).indices,
    complex: {
      join(re, im) {
        const z = tf.complex(re, im);
        if (isTaping()) tapedParts.set(z, [re, im]);
        return z;
      },
      split(z) {
        const parts = tapedParts.get(z) as (Tensor & { isDisposed: boolean })[] | undefined;
        return parts?.every((part) => !part.isDisposed) ? parts : [tf.real(z), tf.imag(z)];
      },
      fft: (re, im) => tf.unstack(fourier(tf.stack([re, im]))),
    },
  };
}

/** Makes ndweb's functions take and give the tensors of `tf`, which is TensorFlow.js or its core. */
export function register(tf: object): void {
  if (typeof (tf as Tfjs | undefined)?.customGrad !== "function") {
    throw new TypeError('register: expected TensorFlow.js, as from `import * as tf from "@tensorflow/tfjs"`');
  }
  registerLibrary(adapt(tf as Tfjs));
}
