import { call, dispatched, to_ndarray } from "./dispatch.js";
import { TypeError } from "./errors.js";
import { checkLoaded } from "./module.js";
import { NDArray } from "./ndarray.js";
import { ownersIn } from "./registry.js";
import { checkFunction, detached, trace, traceScope } from "./tracing.js";
import { flatten, isArray, isScalar } from "./tree.js";
import type { Integer, Operand, Shape } from "./types.js";
import * as wasm from "./wasm/ndweb.js";

/** Fused kernels that compute some lazy arrays, for any values of their symbolic sizes. */
export interface Program<Outputs> {
  /** Binds each placeholder by name. A size that no shape gives goes by its name too. */
  run(bindings?: Record<string, Operand | Integer>): Outputs;
  /** The WGSL of each fused kernel that a GPU can run. */
  readonly wgsl: string;
  /** The steps, with each kernel as an index lambda. */
  toString(): string;
}

/** The program that computes a lazy array, or nested lists and objects of them. */
export function compile<Outputs>(outputs: Outputs): Program<Outputs> {
  checkLoaded();
  const { leaves, build } = flatten(outputs);
  if (leaves.length === 0) throw new TypeError("compile: expected one or more arrays");
  const program = new wasm.Program(leaves);
  return {
    run(bindings: Record<string, Operand | Integer> = {}): Outputs {
      if (Object(bindings) !== bindings || isArray(bindings) || Array.isArray(bindings)) {
        throw new TypeError("run: expected an object with a value for each placeholder");
      }
      const own = Object.entries(bindings).flatMap(([name, x]) => [name, ownersIn([x]) ? to_ndarray(x) : x]);
      return build(program.run(own)) as Outputs;
    },
    get wgsl(): string {
      return program.wgsl();
    },
    toString: (): string => program.text(),
  };
}

/**
 * `true_fn(...args)` or `false_fn(...args)`. If `pred` is a 0-d array, both are traced and must
 * agree in shapes and dtypes; the one not taken affects no value, error or gradient.
 */
export function cond<Args extends unknown[], Result>(
  pred: boolean | Operand,
  true_fn: (...args: Args) => Result,
  false_fn: (...args: Args) => Result,
  args: Args | { args: Args } = [] as unknown[] as Args,
): Result {
  checkFunction("cond", true_fn);
  checkFunction("cond", false_fn);
  const operands = args instanceof NDArray || Array.isArray(args) ? args : args?.args;
  if (!Array.isArray(operands)) throw new TypeError("cond: args must be a list");
  if (operands.length > 2 ** 15) throw new TypeError("cond: too many args for one call");
  if (typeof pred === "boolean") return (pred ? true_fn : false_fn)(...(operands as Args));
  if (ownersIn([pred, operands])) return call("cond", pred, true_fn, false_fn, operands) as Result;
  return traceScope(() => {
    const [first, second] = [true_fn, false_fn].map((fn) => {
      const { result, start } = trace("cond", fn, () => detached(operands));
      return { start, ...flatten(result, (value) => isArray(value) || isScalar(value)) };
    });
    if (first.structure !== second.structure) {
      throw new TypeError(`cond: the branches give ${first.structure} and ${second.structure}`);
    }
    const results = wasm.cond([pred, first.leaves, second.leaves], first.start);
    return first.build(results) as Result;
  });
}

dispatched("cond", cond);

/**
 * The lazy array whose element at each position is `expression` of that position's indices, which
 * are 0-d int64 arrays. An index out of range is an error unless a `where` discards what it reads.
 */
export function index_lambda(shape: Shape, expression: (...indices: NDArray[]) => Operand): NDArray {
  checkFunction("index_lambda", expression);
  return traceScope(() => {
    const { result, start } = trace("index_lambda", expression, () => wasm.coordinates([shape]));
    return wasm.indexLambda([shape, result], start);
  });
}
