// Traces a function once for each kind of call, and makes its programs do all that it does.
import { type Container, isContainer } from "./containers.js";
import { compute, infer_backend } from "./dispatch.js";
import { asarray, broadcast_to } from "./generated/functions.js";
import { checkLoaded } from "./module.js";
import { type Mutation, replay, watch } from "./mutations.js";
import { NDArray } from "./ndarray.js";
import { Generator, lendingStates } from "./random.js";
import { type Implementation, ownerOf, ownersIn } from "./registry.js";
import { sweeping, track } from "./scope.js";
import { Size } from "./size.js";
import { type AnyFunction, callTraced, checkFunction, isTracing, keepOnly, tracing } from "./tracing.js";
import { type Tree, flatten, isArray } from "./tree.js";
import type { ArrayRecord, Target, TypedArray } from "./types.js";
import * as wasm from "./wasm/ndweb.js";

/** How many programs each function under `jit` keeps. */
const CACHE_SIZE = 32;

/** A typed array or a record serves for an array. */
type Jitted<Args extends unknown[], Result> = (...args: { [At in keyof Args]: Args[At] extends NDArray ? Target : Args[At] }) => Result;

interface Traced {
  program: wasm.Jitted;
  /** The states of the generators that the function draws from. */
  states: TypedArray[];
  /** What the function assigns to the containers among its arguments. */
  mutations: Mutation[];
  /** Builds its result, followed by the values that it assigns. */
  build: Tree["build"];
  /** For each leaf of those, its position among the containers, or -1 for the next array. */
  sources: number[];
  /** The arrays that it made and may have kept. */
  survivors: NDArray[];
}

/** Generators, sizes and other backends' arrays are known by their identity. */
function opens(value: unknown): boolean {
  return !(value instanceof Generator || value instanceof Size || ownerOf(value)) && isContainer(value);
}

function traceFunction(fn: AnyFunction, inputs: Tree): Traced {
  let traced: Traced | undefined;
  const record = (): void => {
    const containers: Container[] = [];
    const args = inputs.build(wasm.enterJit(inputs.leaves), containers);
    const changes = watch(containers);
    const [result, states] = lendingStates(() => callTraced("jit", fn, args));
    const { mutations, values } = changes();
    const positions = new Map<unknown, number>(containers.map((container, position) => [container, position]));
    const { leaves, build } = flatten([result, ...values], (value) => positions.has(value) || isArray(value), opens);
    const program = new wasm.Jitted(leaves.filter((leaf) => !positions.has(leaf)));
    traced = { program, states, mutations, build, sources: leaves.map((leaf) => positions.get(leaf) ?? -1), survivors: [] };
  };
  sweeping(
    () => tracing(record),
    (made) => {
      const survivors = keepOnly(made, traced && ((arrays): boolean[] => (traced as Traced).program.keep(arrays))).map(track);
      if (traced) traced.survivors = survivors;
    },
  );
  return traced as Traced;
}

function retire({ program, survivors }: Traced): void {
  program.free();
  keepOnly(survivors);
}

/** Calls `fn` with no program. It expects `NDArray`s, and a write to a copy would be lost. */
function callDirectly(fn: AnyFunction, args: unknown[], inputs = flatten(args, isArray, opens)): unknown {
  if (inputs.leaves.every((leaf) => leaf instanceof NDArray)) return callTraced("jit", fn, args);
  const readOnly = (array: NDArray): NDArray => broadcast_to(array, array.shape);
  const arrays = inputs.leaves.map((leaf) => (leaf instanceof NDArray ? leaf : readOnly(asarray(leaf as Target))));
  const containers: Container[] = [];
  const own = inputs.build(arrays, containers);
  const changes = watch(containers);
  const result = callTraced("jit", fn, own);
  const { mutations, values } = changes();
  replay(inputs.containers, mutations, values);
  return result;
}

/** Whether a container that is assigned to occurs twice, where the trace saw two containers. */
function mutatesShared({ mutations }: Traced, { containers }: Tree): boolean {
  return mutations.length > 0 && new Set(containers).size < containers.length;
}

/** Whether two typed arrays among the leaves share memory, which the crate's copies of them do not. */
function sharesMemory(leaves: unknown[]): boolean {
  const views = leaves.flatMap((leaf) => (leaf instanceof NDArray ? [] : [((leaf as ArrayRecord).data ?? leaf) as ArrayBufferView]));
  const overlap = (a: ArrayBufferView, b: ArrayBufferView): boolean =>
    a.buffer === b.buffer && a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength;
  return new Set(views.map(({ buffer }) => buffer)).size < views.length && views.some((view, at) => views.slice(0, at).some((other) => overlap(view, other)));
}

/**
 * A function that does what `fn` does, in fused kernels: it gives the same results, makes the same
 * writes, reads captured arrays at each call and draws fresh random numbers. `fn` is traced once for
 * each combination of the arrays' shapes and dtypes and of the other arguments' values. Arguments
 * and results may be nested lists, objects, maps and instances of classes.
 */
export function jit<Args extends NDArray[], Result>(fn: (...args: Args) => Result): Jitted<Args, Result>;
export function jit<Args extends unknown[], Result>(fn: (...args: Args) => Result): Jitted<Args, Result>;
export function jit(fn: AnyFunction): AnyFunction {
  checkFunction("jit", fn);
  /** In the order of their last use. */
  const cache = new Map<string, Traced>();

  function run(key: string, args: unknown[], inputs: Tree): unknown {
    const known = cache.get(key);
    const traced = known ?? traceFunction(fn, inputs);
    cache.delete(key);
    cache.set(key, traced);
    if (cache.size > CACHE_SIZE) forget(cache.keys().next().value as string);
    if (mutatesShared(traced, inputs) || (sharesMemory(inputs.leaves) && traced.program.writes())) return callDirectly(fn, args, inputs);
    const outcome: NDArray[] | "stale" | "unforeseen" = traced.program.call([...inputs.leaves, ...traced.states], !known);
    if (outcome === "unforeseen") return callDirectly(fn, args, inputs);
    if (outcome === "stale") {
      forget(key);
      return run(key, args, inputs);
    }
    let next = 0;
    const leaves = traced.sources.map((position) => (position < 0 ? outcome[next++] : inputs.containers[position]));
    const [result, ...values] = traced.build(leaves) as unknown[];
    replay(inputs.containers, traced.mutations, values);
    return result;
  }

  function forget(key: string): void {
    const traced = cache.get(key) as Traced;
    cache.delete(key);
    retire(traced);
  }

  return function jitted(...args: unknown[]): unknown {
    checkLoaded();
    if (ownersIn(args)) {
      // Another backend's work is not ndweb's to fuse.
      return infer_backend(args) === "ndweb" ? compute("jit", jitted as Implementation, args) : fn(...(args as never[]));
    }
    if (isTracing()) return callDirectly(fn, args);
    const inputs = flatten(args, isArray, opens);
    const specs = wasm.signature(inputs.leaves);
    if (specs !== undefined) return run(specs + inputs.structure + inputs.order, args, inputs);
    return tracing(() => {
      wasm.enterTrace(false);
      return callDirectly(fn, args, inputs);
    });
  };
}
