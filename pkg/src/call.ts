// Turns the crate's numbered functions into JavaScript functions and methods.
import { routeCall } from "./dispatch.js";
import { OWN } from "./entries.js";
import { invoke } from "./module.js";
import { type NDArray, handles } from "./ndarray.js";
import { type Implementation, ndweb, ownersIn } from "./registry.js";
import { track } from "./scope.js";
import { Outcome, callPlainly, keptOutcome } from "./wasm/ndweb.js";

const { handleOf } = handles;
const { Declined, Undefined, Kept, FirstArgument, SecondArgument } = Outcome;

/** The new array for a handle that the crate gave. */
export function wrap(handle: number, memoryPressure: number): NDArray {
  return track(handles.wrap(handle, memoryPressure));
}

/** Makes a call whose arguments are an array and up to two more arrays or numbers, or declines. */
function tryPlainly(id: number, count: number, a: unknown, b: unknown, c: unknown): number {
  const first = count > 3 ? -1 : handleOf(a);
  if (first < 0) return Declined;
  const [isSecondArray, isThirdArray] = [count > 1 && typeof b !== "number", count > 2 && typeof c !== "number"];
  const second = isSecondArray ? handleOf(b) : (b as number);
  const third = isThirdArray ? handleOf(c) : (c as number);
  if ((isSecondArray && second < 0) || (isThirdArray && third < 0)) return Declined;
  return callPlainly(id, count, 1 | (+isSecondArray << 1) | (+isThirdArray << 2), first, second ?? 0, third ?? 0);
}

function resultOf(outcome: number, a: unknown, b: unknown, c: unknown): unknown {
  if (outcome >= 0) return wrap(outcome, 0);
  if (outcome === Undefined) return undefined;
  if (outcome === Kept) return keptOutcome();
  return outcome === FirstArgument ? a : outcome === SecondArgument ? b : c;
}

/** The public functions, by their numbers. A `Sync` twin has the number's complement. */
const defined = new Map<number, Implementation>();

export function define<Signature>(name: string, id: number, sync = false): Signature {
  const fn = (...values: unknown[]): unknown => {
    const outcome = tryPlainly(id, values.length, values[0], values[1], values[2]);
    if (outcome !== Declined) return resultOf(outcome, values[0], values[1], values[2]);
    return ownersIn(values) ? routeCall(name, fn, values) : invoke(id, values, sync);
  };
  defined.set(sync ? ~id : id, fn);
  ndweb.found.set(name, fn);
  return fn as Signature;
}

/** Gives a class its methods, each as a name, a number and whether it is a `Sync` twin. */
export function defineMethods(prototype: object, methods: [string, number, boolean?][]): void {
  Object.defineProperty(prototype, OWN, {});
  for (const [name, id, sync] of methods) {
    const value = function (this: unknown, ...others: unknown[]): unknown {
      const outcome = tryPlainly(id, 1 + others.length, this, others[0], others[1]);
      if (outcome !== Declined) return resultOf(outcome, this, others[0], others[1]);
      const values = [this, ...others];
      if (!ownersIn(values)) return invoke(id, values, sync);
      const fn = defined.get(sync ? ~id : id) ?? ((...copies): unknown => invoke(id, copies, sync));
      return routeCall(name, fn, values);
    };
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
