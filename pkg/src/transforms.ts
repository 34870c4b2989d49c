import { call, compute, dispatched, infer_backend, to_ndarray } from "./dispatch.js";
import { TypeError } from "./errors.js";
import { checkLoaded } from "./module.js";
import { NDArray } from "./ndarray.js";
import { type Implementation, ownersIn } from "./registry.js";
import { scope } from "./scope.js";
import { Size } from "./size.js";
import { type AnyFunction, checkFunction, detached, trace } from "./tracing.js";
import { type Tree, flatten, isArray, isPlainObject, isScalar } from "./tree.js";
import type { Integer, Operand, Shape, Target } from "./types.js";
import * as wasm from "./wasm/ndweb.js";

/** How many programs each function under `jit` keeps. */
const CACHE_SIZE = 32;

/** A typed array or a record serves for an array. */
type Jitted<Args extends unknown[], Result> = (...args: { [At in keyof Args]: Args[At] extends NDArray ? Target : Args[At] }) => Result;

interface Traced {
  program: wasm.Program;
  build: Tree["build"];
}

/** A cached program could not notice a change inside a `Map`, a generator or a user's class. */
function isJitLeaf(value: unknown): boolean {
  if (isArray(value)) return true;
  const isOpaque = value && typeof value === "object" && !(value instanceof Size);
  if (isOpaque && !Array.isArray(value) && !isPlainObject(value)) {
    throw new TypeError("jit: cannot look into an instance of a class; use lists and plain objects");
  }
  return false;
}

function traceProgram(fn: AnyFunction, inputs: Tree): Traced {
  let parameters: NDArray[] = [];
  const { result } = trace("jit", fn, () => {
    parameters = wasm.standIns(inputs.leaves);
    return inputs.build(wasm.detach(parameters));
  });
  const { leaves, build } = flatten(result, isJitLeaf);
  return { program: new wasm.Program([leaves, parameters]), build };
}

/**
 * A function that does what `fn` does, in fused kernels. `fn` is traced once for each combination
 * of the arrays' shapes and dtypes and of the other arguments' values. Arguments and results may
 * be nested lists and objects of arrays.
 */
export function jit<Args extends NDArray[], Result>(
  fn: (...args: Args) => Result,
): Jitted<Args, Result>;
export function jit<Args extends unknown[], Result>(fn: (...args: Args) => Result): Jitted<Args, Result>;
export function jit<Args extends unknown[], Result>(fn: (...args: Args) => Result): (...args: Args) => Result {
  checkFunction("jit", fn);
  const cache = new Map<string, Traced>();
  return function jitted(...args: Args): Result {
    checkLoaded();
    if (ownersIn(args)) {
      // Another backend's work is not ndweb's to fuse.
      return infer_backend(args) === "ndweb" ? (compute("jit", jitted as Implementation, args) as Result) : fn(...args);
    }
    const inputs = flatten(args, isJitLeaf);
    const specs = wasm.signature(inputs.leaves);
    if (specs === undefined) return trace("jit", fn, () => detached(args)).result as Result;
    const key = specs + inputs.structure;
    let traced = cache.get(key);
    if (!traced) scope(() => void (traced = traceProgram(fn, inputs)));
    const { program, build } = traced as Traced;
    cache.delete(key);
    cache.set(key, { program, build });
    for (const [oldest, entry] of cache) {
      if (cache.size <= CACHE_SIZE) break;
      entry.program.free();
      cache.delete(oldest);
    }
    return build(program.call(inputs.leaves)) as Result;
  };
}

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
  const program = new wasm.Program([leaves]);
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
  return scope(() => {
    const [first, second] = [true_fn, false_fn].map((fn) => {
      const { result, start } = trace("cond", fn, () => detached(operands));
      return { start, ...flatten(result, (value) => isArray(value) || isScalar(value)) };
    });
    if (first.structure !== second.structure) {
      throw new TypeError(`cond: the branches give ${first.structure} and ${second.structure}`);
    }
    const results = wasm.cond([pred, first.leaves, second.leaves], first.start, second.start);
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
  return scope(() => {
    const { result, start } = trace("index_lambda", expression, () => wasm.coordinates([shape]));
    return wasm.indexLambda([shape, result], start);
  });
}
