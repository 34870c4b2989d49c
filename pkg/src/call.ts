// Turns the crate's numbered functions into JavaScript functions and methods.
import { checkLoaded } from "./module.js";
import { call } from "./wasm/ndweb.js";

export function invoke<Result>(id: number, values: unknown[], sync = false): Result {
  checkLoaded();
  return call(id, values, sync);
}

export function define<Signature>(id: number, sync = false): Signature {
  return ((...values: unknown[]): unknown => invoke(id, values, sync)) as Signature;
}

/** Gives a class its methods, each as a name, a number and whether it is a `Sync` twin. */
export function defineMethods(prototype: object, methods: [string, number, boolean?][]): void {
  for (const [name, id, sync] of methods) {
    const value = function (this: unknown, ...values: unknown[]): unknown {
      return invoke(id, [this, ...values], sync);
    };
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
