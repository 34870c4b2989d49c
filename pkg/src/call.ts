// Turns the crate's numbered functions into JavaScript functions and methods.
import { checkLoaded } from "./module.js";
import { type Implementation, OWN, ownersIn } from "./registry.js";
import { call } from "./wasm/ndweb.js";

/** `dispatch.ts` takes the calls that have foreign arrays. It imports the functions made here. */
export const routing = {} as { route(fn: Implementation, values: unknown[], method?: string): unknown };

/** The public functions, by their numbers. A `Sync` twin has the number's complement. */
const defined = new Map<number, Implementation>();

export function invoke<Result>(id: number, values: unknown[], sync = false): Result {
  checkLoaded();
  return call(id, values, sync);
}

export function define<Signature>(id: number, sync = false): Signature {
  const fn = (...values: unknown[]): unknown =>
    ownersIn(values) ? routing.route(fn, values) : invoke(id, values, sync);
  defined.set(sync ? ~id : id, fn);
  return fn as Signature;
}

/** Gives a class its methods, each as a name, a number and whether it is a `Sync` twin. */
export function defineMethods(prototype: object, methods: [string, number, boolean?][]): void {
  Object.defineProperty(prototype, OWN, {});
  for (const [name, id, sync] of methods) {
    const value = function (this: unknown, ...others: unknown[]): unknown {
      const values = [this, ...others];
      if (!ownersIn(values)) return invoke(id, values, sync);
      const fn = defined.get(sync ? ~id : id) ?? ((...copies): unknown => invoke(id, copies, sync));
      return routing.route(fn, values, name);
    };
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
