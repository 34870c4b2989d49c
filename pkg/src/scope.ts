import { TypeError } from "./errors.js";
import { NDArray } from "./ndarray.js";

/** The arrays made so far in the innermost scope. */
let made: NDArray[] | undefined;

export function track(array: NDArray): NDArray {
  made?.push(array);
  return array;
}

/** Has the arrays that are made from now on added to a list, and gives the list that got them so far. */
export function trackIn(list: NDArray[] | undefined): NDArray[] | undefined {
  const outer = made;
  made = list;
  return outer;
}

/** A property that throws, as an archive's unreadable member does, holds no array. */
function propertiesOf(object: object): unknown[] {
  return Reflect.ownKeys(object).map((name) => {
    try {
      return Reflect.get(object, name);
    } catch {
      return undefined;
    }
  });
}

/** Calls `fn`, whose arrays no scope then frees. */
export function untracked<Result>(fn: () => Result): Result {
  const outer = made;
  made = undefined;
  try {
    return fn();
  } finally {
    made = outer;
  }
}

/** Every object that can be reached from `result` through properties, maps and sets. */
export function reachable(result: unknown): Set<unknown> {
  const found = new Set([result]);
  for (const value of found) {
    // A function may show the arrays that it needs, as the solution of an ODE does.
    if (typeof value === "function") for (const member of Object.values(value)) found.add(member);
    if (typeof value !== "object" || value === null) continue;
    if (value instanceof NDArray || ArrayBuffer.isView(value)) continue;
    const entries = value instanceof Map || value instanceof Set ? value.values() : [];
    for (const member of [...entries, ...propertiesOf(value)]) if (Object(member) === member) found.add(member);
  }
  return found;
}

/**
 * Calls `fn`, and frees every array that it made except those that it returns, alone or inside
 * lists and objects. `fn` cannot be async, but it may return a read such as `a.data()`.
 */
export function scope<Result>(fn: () => Result): Result {
  if (typeof fn !== "function") throw new TypeError("scope: expected a function");
  if (Object.prototype.toString.call(fn) !== "[object Function]") {
    throw new TypeError("scope: the function cannot be async; await outside the scope");
  }
  return sweeping(fn, (temporaries) => temporaries.forEach((array) => array.dispose()));
}

/** Calls `fn`, and then `sweep` with the arrays that it made and does not return, also if it throws. */
export function sweeping<Result>(fn: () => Result, sweep: (temporaries: NDArray[]) => void): Result {
  const outer = made;
  const own: NDArray[] = (made = []);
  let kept = new Set<unknown>();
  try {
    const result = fn();
    kept = reachable(result);
    return result;
  } finally {
    made = outer;
    for (const array of own) if (kept.has(array)) track(array);
    sweep(own.filter((array) => !kept.has(array)));
  }
}
