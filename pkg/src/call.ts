// Turns the crate's numbered functions into JavaScript functions and methods.
import { UFUNCS } from "./generated/numbers.js";
import { checkLoaded } from "./module.js";
import { type Implementation, OWN, ownersIn } from "./registry.js";
import { call, callDirectly } from "./wasm/ndweb.js";

/** `dispatch.ts` takes the calls that have foreign arrays. It imports the functions made here. */
export const routing = {} as { route(fn: Implementation, values: unknown[], method?: string): unknown };

/** How `index.ts` turns arrays into handles and back. Anything but a live array has a negative one. */
export const arrays = {} as { handleOf(value: unknown): number; wrap(handle: number, ballast: number): object };

/** In place of a second handle. The crate knows these codes. */
const [MISSING, NUMBER] = [-1, -2];

/** The result of an elementwise call on one or two small arrays, if the crate can take its short way. */
function direct(id: number, count: number, first: unknown, second: unknown): object | undefined {
  if (id >= UFUNCS || count > 2) return undefined;
  const own = arrays.handleOf(first);
  if (own < 0) return undefined;
  const isNumber = typeof second === "number";
  const other = count === 1 ? MISSING : isNumber ? NUMBER : arrays.handleOf(second);
  if (other < 0 && count === 2 && !isNumber) return undefined;
  const handle = callDirectly(id, own, other, isNumber ? second : 0);
  return handle === undefined ? undefined : arrays.wrap(handle, 0);
}

/** The public functions, by their numbers. A `Sync` twin has the number's complement. */
const defined = new Map<number, Implementation>();

export function invoke<Result>(id: number, values: unknown[], sync = false): Result {
  checkLoaded();
  return call(id, values, sync);
}

export function define<Signature>(id: number, sync = false): Signature {
  const fn = (...values: unknown[]): unknown =>
    direct(id, values.length, values[0], values[1]) ??
    (ownersIn(values) ? routing.route(fn, values) : invoke(id, values, sync));
  defined.set(sync ? ~id : id, fn);
  return fn as Signature;
}

/** Gives a class its methods, each as a name, a number and whether it is a `Sync` twin. */
export function defineMethods(prototype: object, methods: [string, number, boolean?][]): void {
  Object.defineProperty(prototype, OWN, {});
  for (const [name, id, sync] of methods) {
    const value = function (this: unknown, ...others: unknown[]): unknown {
      const result = direct(id, 1 + others.length, this, others[0]);
      if (result) return result;
      const values = [this, ...others];
      if (!ownersIn(values)) return invoke(id, values, sync);
      const fn = defined.get(sync ? ~id : id) ?? ((...copies): unknown => invoke(id, copies, sync));
      return routing.route(fn, values, name);
    };
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
