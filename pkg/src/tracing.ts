// Calls a user's function while the crate records what it does.
import { TypeError } from "./errors.js";
import { checkLoaded } from "./module.js";
import { flatten } from "./tree.js";
import { detach, enterTrace, leaveTrace } from "./wasm/ndweb.js";

export type AnyFunction = (...args: never[]) => unknown;

export function checkFunction(transform: string, fn: unknown): void {
  if (typeof fn !== "function") throw new TypeError(`${transform}: expected a function`);
  if (Object.prototype.toString.call(fn) === "[object AsyncFunction]") {
    throw new TypeError(`${transform}: the function cannot be async, as it is traced at once`);
  }
}

/** The result of `fn`, and the crate's mark of where its trace started. */
export function trace(
  transform: string,
  fn: AnyFunction,
  makeArguments: () => unknown,
): { result: unknown; start: number } {
  checkLoaded();
  enterTrace();
  let result: unknown;
  let start: number;
  try {
    result = fn(...(makeArguments() as never[]));
  } finally {
    start = leaveTrace();
  }
  if (result instanceof Promise) {
    result.catch(() => undefined);
    throw new TypeError(`${transform}: a traced function cannot read values; return the array`);
  }
  return { result, start };
}

/** The arguments with lazy arrays of their own, so that writes do not reach the caller's. */
export function detached(args: readonly unknown[]): unknown[] {
  const { leaves, build } = flatten(args);
  return build(detach(leaves)) as unknown[];
}
