// Turns the crate's numbered functions into JavaScript functions and methods.
import { checkLoaded } from "./module.js";
import { type Implementation, OWN, ownersIn } from "./registry.js";
import { call, callPlainly, keptOutcome } from "./wasm/ndweb.js";

/** `dispatch.ts` takes the calls that have foreign arrays. It imports the functions made here. */
export const routing = {} as { route(fn: Implementation, values: unknown[], method?: string): unknown };

/** How `index.ts` turns arrays into handles and back. Anything but a live array has a negative one. */
export const arrays = {} as { handleOf(value: unknown): number; wrap(handle: number, ballast: number): object };

/** In place of a result's handle. The crate knows these codes. */
const [DECLINED, UNDEFINED, KEPT, ARGUMENT] = [-1, -2, -3, -4];

/** Makes a call whose arguments are an array and up to two more arrays or numbers, or declines. */
function tryPlainly(id: number, count: number, a: unknown, b: unknown, c: unknown): number {
  const first = count > 3 ? -1 : arrays.handleOf(a);
  if (first < 0) return DECLINED;
  const [isSecondArray, isThirdArray] = [count > 1 && typeof b !== "number", count > 2 && typeof c !== "number"];
  const second = isSecondArray ? arrays.handleOf(b) : (b as number);
  const third = isThirdArray ? arrays.handleOf(c) : (c as number);
  if ((isSecondArray && second < 0) || (isThirdArray && third < 0)) return DECLINED;
  return callPlainly(id, count, 1 | (+isSecondArray << 1) | (+isThirdArray << 2), first, second ?? 0, third ?? 0);
}

function resultOf(code: number, a: unknown, b: unknown, c: unknown): unknown {
  if (code >= 0) return arrays.wrap(code, 0);
  if (code === UNDEFINED) return undefined;
  return code === KEPT ? keptOutcome() : [a, b, c][ARGUMENT - code];
}

/** The public functions, by their numbers. A `Sync` twin has the number's complement. */
const defined = new Map<number, Implementation>();

export function invoke<Result>(id: number, values: unknown[], sync = false): Result {
  checkLoaded();
  return call(id, values, sync);
}

export function define<Signature>(id: number, sync = false): Signature {
  const fn = (...values: unknown[]): unknown => {
    const code = tryPlainly(id, values.length, values[0], values[1], values[2]);
    if (code !== DECLINED) return resultOf(code, values[0], values[1], values[2]);
    return ownersIn(values) ? routing.route(fn, values) : invoke(id, values, sync);
  };
  defined.set(sync ? ~id : id, fn);
  return fn as Signature;
}

/** Gives a class its methods, each as a name, a number and whether it is a `Sync` twin. */
export function defineMethods(prototype: object, methods: [string, number, boolean?][]): void {
  Object.defineProperty(prototype, OWN, {});
  for (const [name, id, sync] of methods) {
    const value = function (this: unknown, ...others: unknown[]): unknown {
      const code = tryPlainly(id, 1 + others.length, this, others[0], others[1]);
      if (code !== DECLINED) return resultOf(code, this, others[0], others[1]);
      const values = [this, ...others];
      if (!ownersIn(values)) return invoke(id, values, sync);
      const fn = defined.get(sync ? ~id : id) ?? ((...copies): unknown => invoke(id, copies, sync));
      return routing.route(fn, values, name);
    };
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
