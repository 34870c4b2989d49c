// `ndweb/jax`: ndweb's functions on the arrays of jax-js.
import { type Binary, type Library, type Tensor, type Unary, isFloat } from "./adapters/library.js";
import { registerLibrary } from "./adapters/register.js";
import { TypeError } from "./errors.js";
import type { TypedArray } from "./types.js";

/** An array or a tracer. Each use consumes one reference. */
interface Counted extends Tensor {
  readonly ref: Counted;
  /** The value that a gradient is being taken at. */
  readonly primal?: Counted;
  /** The value, if the gradient's linear part does not depend on it. */
  readonly pval?: { val: Counted | null };
  dispose(): void;
  dataSync(): TypedArray;
}

type Operation = (...values: unknown[]) => Counted;

/** What is used of the library, whose own types ndweb does not depend on. */
interface Jax {
  Array: new () => Counted;
  numpy: Record<string, Operation> & { linalg: { eigh(x: Counted): Counted[] } };
  lax: { stopGradient: Operation };
  defaultDevice(): string;
  vjp(fn: Operation, primals: Counted[]): [Counted, { (cotangent: Counted): Counted[]; dispose(): void }];
}

const NAMES: Partial<Record<Unary | Binary, string>> = {
  logical_and: "logicalAnd",
  logical_not: "logicalNot",
  logical_or: "logicalOr",
};

/** The devices that have each of the other floats. */
const DEVICES: Record<string, string[] | undefined> = { float16: ["cpu", "webgpu"], float64: ["cpu", "wasm"] };

function adapt(jax: Jax): Library {
  const np = jax.numpy;
  const Tracer = Object.getPrototypeOf(jax.Array) as typeof jax.Array;
  /** The references that the innermost scope holds. */
  let held: Counted[] | undefined;

  const lent = (x: Tensor): Counted => (x as Counted).ref;

  function own(x: Counted): Counted {
    held?.push(x);
    return x;
  }

  /** Calls a function of `numpy`, with a reference of its own to each array. */
  function apply(name: string, ...values: unknown[]): Counted {
    return own(np[name](...values.map((value) => (value instanceof Tracer ? value.ref : value))));
  }

  function concrete(x: Tensor): Counted | undefined {
    if (x instanceof jax.Array) return x;
    const inner = (x as Counted).primal ?? (x as Counted).pval?.val;
    return inner ? concrete(inner) : undefined;
  }

  /** jax-js subtracts from π/2, which loses the digits of small angles. */
  function arccos(x: Tensor): Counted {
    const ratio = apply("divide", apply("subtract", 1, x), apply("add", 1, x));
    return apply("multiply", apply("arctan", apply("sqrt", ratio)), 2);
  }

  /** Its wasm `exp` overflows half a doubling early. */
  function exp(x: Tensor): Counted {
    const isLarge = apply("astype", apply("greater", x, 80), x.dtype);
    const factor = apply("add", apply("multiply", isLarge, Math.E - 1), 1);
    return apply("multiply", apply("exp", apply("subtract", x, isLarge)), factor);
  }

  /** Under `jit`, the scatter in a gather's gradient fails on a view. These steps give it plain arrays. */
  function take(x: Tensor, indices: Tensor, axis: number): Counted {
    if (x instanceof jax.Array || !isFloat(x.dtype)) return apply("take", x, indices, axis);
    return apply("negative", apply("take", apply("negative", x), apply("maximum", indices, 0), axis));
  }

  return {
    name: "jax",
    is: (value) => value instanceof Tracer,
    holds: (dtype) =>
      ["bool", "int32", "uint32", "float32"].includes(dtype) ||
      // jax-js can make neither of the others where JavaScript has no Float16Array.
      ("Float16Array" in globalThis && (DEVICES[dtype]?.includes(jax.defaultDevice()) ?? false)),
    isTraced: (x) => !(x instanceof jax.Array) && isFloat(x.dtype),
    isAbstract: (x) => concrete(x) === undefined,
    read(x) {
      const data = concrete(x)?.ref.dataSync();
      if (!data) throw new TypeError("the array is being traced, and has no values yet");
      const shape = [...x.shape];
      return x.dtype === "bool" ? { data: Uint8Array.from(data as Int32Array), shape, dtype: "bool" } : { data, shape };
    },
    upload({ data, shape, dtype }) {
      if (data.length === 0) return apply("zeros", [...shape], { dtype });
      return apply("array", dtype === "bool" ? Int32Array.from(data as Uint8Array) : data, { shape: [...shape], dtype });
    },
    scope(fn) {
      const outer = held;
      const inner: Counted[] = (held = []);
      try {
        const results = fn().map(lent);
        outer?.push(...results);
        return results;
      } finally {
        held = outer;
        for (const x of inner) x.dispose();
      }
    },
    detach: (x) => own(jax.lax.stopGradient(lent(x))),

    unary: (name, x) => (name === "arccos" ? arccos(x) : name === "exp" ? exp(x) : apply(NAMES[name] ?? name, x)),
    binary: (name, a, b) => apply(NAMES[name] ?? name, a, b),
    where: (condition, a, b) => apply("where", condition, a, b),
    cast: (x, dtype) => apply("astype", x, dtype),
    reshape: (x, shape) => apply("reshape", x, [...shape]),
    broadcast: (x, shape) => apply("broadcastTo", x, [...shape]),
    transpose: (x, order) => apply("transpose", x, order),
    concatenate: (xs, axis) => apply("concatenate", xs.map(lent), axis),
    take,
    // jax-js offers its scatter only as the gradient of a gather.
    accumulate(values, indices, size) {
      const [taken, pull] = jax.vjp((x) => np.take(x, lent(indices), 0), [np.zeros([size], { dtype: values.dtype })]);
      own(taken);
      const [sums] = pull(lent(values));
      pull.dispose();
      return own(sums);
    },
    sum: (x, axes) => apply("sum", x, axes),
    matmul: (a, b) => apply("matmul", a, b),
    argsort: (x) => apply("argsort", x),
    // A gradient fails on jax-js's eigh even behind stopGradient, so it gets no traced array.
    eigenvectors(x) {
      const known = concrete(x);
      return known && np.linalg.eigh(known.ref).map(own)[1];
    },
  };
}

/** Makes ndweb's functions take and give the arrays of jax-js. They consume no reference. */
export function register(jax: object): void {
  if (typeof (jax as Jax | undefined)?.vjp !== "function") {
    throw new TypeError('register: expected jax-js, as from `import * as jax from "@jax-js/jax"`');
  }
  registerLibrary(adapt(jax as Jax));
}
