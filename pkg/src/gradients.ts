import { entriesOf, isContainer, setEntry } from "./containers.js";
import { compute, to_ndarray } from "./dispatch.js";
import { TypeError, ValueError } from "./errors.js";
import type { NDArray } from "./ndarray.js";
import { type Implementation, ownerOf, ownersIn } from "./registry.js";
import { type AnyFunction, checkFunction, detached, trace, traceScope } from "./tracing.js";
import { type Tree, flatten, isArray, isScalar } from "./tree.js";
import type { Operand } from "./types.js";
import { Tape, settle } from "./wasm/ndweb.js";

type Positions = number | readonly number[];

export interface GradOptions {
  /** The position of the argument to differentiate by, or a list of them. The default is 0. */
  argnums?: Positions;
}

/** The same tree, with an `NDArray` for each operand. */
export type Arrays<Tree> = Tree extends readonly number[] | Exclude<Operand, readonly unknown[] | boolean>
  ? NDArray
  : Tree extends Map<infer Key, infer Value>
    ? Map<Key, Arrays<Value>>
    : Tree extends AnyFunction
      ? Tree
      : { [Name in keyof Tree]: Arrays<Tree[Name]> };

/** The gradient for the arguments that `argnums` picks. */
export type Gradient<Args extends unknown[], Argnums> = Argnums extends number
  ? Arrays<Args[Argnums]>
  : { [At in keyof Argnums]: Gradient<Args, Argnums[At]> };

/** Parameters that are arrays, or have no stated type, take any operand. */
export type Operands<Args> = { [At in keyof Args]: Operand };

/** A test for operands. A list that holds only scalars is one array, as it is for every other function. */
function operandTest(): (value: unknown) => boolean {
  // Lists that share their entries are looked at once. One that contains itself is no array.
  const known = new Map<unknown, boolean>();
  function isNumbers(list: unknown, depth: number): boolean {
    if (!Array.isArray(list)) return isScalar(list);
    if (!known.has(list)) {
      known.set(list, false);
      // Unlike `every`, `findIndex` stops at the first hole of a sparse list.
      known.set(list, list.length > 0 && depth < 64 && list.findIndex((entry) => !isNumbers(entry, depth + 1)) < 0);
    }
    return known.get(list) as boolean;
  }
  return (value) => isArray(value) || isNumbers(value, 0);
}

/** The arguments to differentiate by. A flag among a model's fields stays as it is, like a string. */
function watchedTree(transform: string, args: unknown[]): Tree {
  const isOperand = operandTest();
  for (const value of args) {
    if (typeof value === "boolean" || !(isOperand(value) || isContainer(value))) {
      throw new TypeError(`${transform}: gradients are with respect to floats or complex numbers, not ${value === null ? "null" : typeof value}`);
    }
  }
  const isLeaf = (value: unknown): boolean => typeof value !== "boolean" && (isOperand(value) || ownerOf(value) !== undefined);
  const tree = flatten({ ...args }, isLeaf);
  return { ...tree, leaves: tree.leaves.map((leaf) => (ownerOf(leaf) ? to_ndarray(leaf) : leaf)) };
}

/**
 * Runs `body` while the arrays of the original tree are out of reach. A function among its members
 * may have captured the original, and the gradient of what it reads there would be lost.
 */
function hidingOriginals<Result>(transform: string, { containers, holdsFunction }: Tree, body: () => Result): Result {
  if (!holdsFunction) return body();
  const refuse = (): never => {
    throw new TypeError(`${transform}: an array was read from the original object, which has no gradient; use a method, or the argument`);
  };
  const hidden = new Proxy({}, { get: refuse, getPrototypeOf: refuse });
  const open = [...new Set(containers)].filter((container) => !Object.isFrozen(container));
  const places = open.flatMap((container) => entriesOf(container).flatMap(([key, array]) => (isArray(array) ? [{ container, key, array }] : [])));
  try {
    for (const { container, key } of places) setEntry(container, key, hidden);
    return body();
  } finally {
    for (const { container, key, array } of places) setEntry(container, key, array);
  }
}

/** Traces `fn` with the arguments at `positions` watched. */
function record(
  transform: string,
  fn: AnyFunction,
  args: readonly unknown[],
  positions: readonly number[],
): { tape: Tape; inputs: Tree; outputs: Tree } {
  const inputs = watchedTree(transform, positions.map((position) => args[position]));
  const tape = new Tape(inputs.leaves);
  try {
    const guarded = (...own: never[]): unknown => hidingOriginals(transform, inputs, () => fn(...own));
    const { result } = trace(transform, guarded, () => {
      const all = detached(args.map((value, position) => (positions.includes(position) ? null : value)));
      const own = inputs.build(tape.inputs()) as unknown[];
      positions.forEach((position, at) => (all[position] = own[at]));
      return all;
    });
    const outputs = flatten(result, (value) => isArray(value) || isScalar(value));
    tape.finish(outputs.leaves);
    return { tape, inputs, outputs };
  } catch (error) {
    tape.free();
    throw error;
  }
}

function readArgnums(transform: string, options: GradOptions | Positions | undefined): Positions {
  const isOptions = typeof options === "object" && !Array.isArray(options);
  const { argnums = 0, ...others } = (isOptions ? { ...options } : { argnums: options }) as GradOptions;
  for (const name of Object.keys(others)) {
    throw new TypeError(`${transform}: unknown option '${name}'`);
  }
  if ((Array.isArray(argnums) ? argnums : [argnums]).findIndex((at) => !Number.isInteger(at)) >= 0) {
    throw new TypeError(`${transform}: argnums must be an integer or a list of integers`);
  }
  return argnums;
}

/** Gives `[value, gradient]`, and computes the value only if `keepsValue`. */
function differentiate(
  transform: string,
  fn: AnyFunction,
  options: GradOptions | Positions | undefined,
  keepsValue: boolean,
): (...args: unknown[]) => [unknown, unknown] {
  checkFunction(transform, fn);
  const argnums = readArgnums(transform, options);
  const both = (...args: unknown[]): [unknown, unknown] =>
    traceScope(() => {
      const positions = [argnums].flat().map((at) => (at < 0 ? at + args.length : at));
      const isValid = (at: number): boolean => at >= 0 && at < args.length;
      if (!positions.every(isValid) || new Set(positions).size < positions.length) {
        throw new ValueError(`${transform}: argnums ${argnums} do not fit ${args.length} arguments`);
      }
      const { tape, inputs, outputs } = record(transform, fn, args, positions);
      try {
        if (outputs.structure !== "*") {
          throw new TypeError(`${transform}: the function must give one real 0-d array`);
        }
        const arrays = settle([...tape.gradients(), ...(keepsValue ? outputs.leaves : [])]);
        const gradients = Object.values(inputs.build(arrays) as object);
        return [keepsValue && arrays.at(-1), typeof argnums === "number" ? gradients[0] : gradients];
      } finally {
        tape.free();
      }
    });
  const isForeign = (args: unknown[]): unknown => ownersIn([argnums].flat().map((at) => args.at(at)));
  return (...args) => (isForeign(args) ? (compute(transform, both, args) as [unknown, unknown]) : both(...args));
}

/**
 * The function that gives the gradient of `fn`, whose result is one real number. At a complex
 * `x + iy` the gradient is `dL/dx - i dL/dy`, as in JAX.
 */
export function grad<Args extends NDArray[], const Argnums extends Positions = 0>(
  fn: (...args: Args) => Operand,
  options?: { argnums?: Argnums } | Argnums,
): (...args: Operands<Args>) => Gradient<Args, Argnums>;
export function grad<Args extends unknown[], const Argnums extends Positions = 0>(
  fn: (...args: Args) => Operand,
  options?: { argnums?: Argnums } | Argnums,
): (...args: Args) => Gradient<Args, Argnums>;
export function grad(fn: AnyFunction, options?: GradOptions | Positions): AnyFunction {
  const both = differentiate("grad", fn, options, false);
  return (...args) => both(...args)[1];
}

/** As `grad`, but the function gives `[value, gradient]`. */
export function value_and_grad<Args extends NDArray[], const Argnums extends Positions = 0>(
  fn: (...args: Args) => Operand,
  options?: { argnums?: Argnums } | Argnums,
): (...args: Operands<Args>) => [NDArray, Gradient<Args, Argnums>];
export function value_and_grad<Args extends unknown[], const Argnums extends Positions = 0>(
  fn: (...args: Args) => Operand,
  options?: { argnums?: Argnums } | Argnums,
): (...args: Args) => [NDArray, Gradient<Args, Argnums>];
export function value_and_grad(fn: AnyFunction, options?: GradOptions | Positions): AnyFunction {
  return differentiate("value_and_grad", fn, options, true);
}

type Pulled<Args, Result> = [Result, (cotangent: Result | Operand) => { [At in keyof Args]: Arrays<Args[At]> }];

/**
 * `fn(...args)`, and a function that takes a cotangent shaped like that result to a list with a
 * cotangent for each argument.
 */
export function vjp<Args extends Operand[], Result>(
  fn: (...args: { [At in keyof Args]: NDArray }) => Result,
  ...args: Args
): Pulled<Args, Result>;
export function vjp<Args extends unknown[], Result>(fn: (...args: Args) => Result, ...args: Args): Pulled<Args, Result>;
export function vjp<Args extends unknown[], Result>(fn: (...args: Args) => Result, ...args: Args): Pulled<Args, Result> {
  checkFunction("vjp", fn);
  if (ownersIn(args)) return compute("vjp", vjp as Implementation, [fn, ...args], false) as never;
  return traceScope(() => {
    const { tape, inputs, outputs } = record("vjp", fn, args, [...args.keys()]);
    const { structure } = outputs;
    const pull = (cotangent: Result | Operand): never => {
      const whole = flatten(cotangent, operandTest());
      const given = whole.structure === structure ? whole : flatten(cotangent, (value) => isArray(value) || isScalar(value));
      if (given.structure !== structure) {
        throw new TypeError(`vjp: the result is ${structure}, but the cotangent ${given.structure}`);
      }
      return Object.values(inputs.build(tape.pull(given.leaves)) as object) as never;
    };
    return [outputs.build(settle(outputs.leaves)) as Result, pull];
  });
}
