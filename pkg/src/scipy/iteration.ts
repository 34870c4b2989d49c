// Runs a method that is a step from one state to the next: as one compiled loop, or a step at a time.
import * as nd from "../numpy.js";
import { NDArray, TypeError, cond, fori_loop, while_loop } from "../numpy.js";
import { derivativeCount, isTracing } from "../tracing.js";
import { temporaryJit } from "../jit.js";
import { untracked } from "../scope.js";
import type { Device } from "../types.js";
import { ensure } from "./arguments.js";
import { awaited } from "../composite.js";
import type { State } from "./formulas.js";
import type { Steps } from "../signatures.js";

/** A method's state has the count of its iterations in `nit`, and a boolean `done`. */
export type SolverStep = (state: State) => State;
/** A function that hears of progress. It stops the method by giving true. */
export type Callback<Values extends unknown[]> = ((...values: Values) => unknown) | null;

/** Where an array's values are, unless it is traced or lazy. */
export function deviceOf(array: NDArray): Device | undefined {
  try {
    return isTracing() ? undefined : array.device;
  } catch {
    return undefined;
  }
}

/** The value of a 0-d array. One that is traced stands for its value. */
export function* valueOf<Value = number>(array: NDArray): Steps<Value> {
  const read = awaited<unknown>(
    () => array.item(),
    () => array.itemSync(),
  );
  return (deviceOf(array) ? yield* read : array) as Value;
}

/** The same fields, with the value of each that is a 0-d array. */
export function* withValues<Fields>(fields: Record<string, unknown>): Steps<Fields> {
  for (const [name, field] of Object.entries(fields)) if (field instanceof NDArray && field.ndim === 0) fields[name] = yield* valueOf(field);
  return fields as Fields;
}

/** Raises unless all of these booleans are true, or they are traced. */
export function* check(holds: NDArray, message: string): Steps<void> {
  ensure(yield* valueOf(holds.all()), message);
}

/** Calls a user's callback, which may keep what it is given, and says whether it asks to stop. */
export function* isStoppedBy(callback: Callback<never>, values: unknown[]): Steps<boolean> {
  const own = (value: unknown): unknown => (value instanceof NDArray ? value.copy() : value);
  return (yield* awaited(() => untracked(() => callback?.(...(values.map(own) as never))))) === true;
}

export function checkCallback(callback: unknown, state: State): void {
  ensure(!callback || (typeof callback === "function" && deviceOf(state.done)), "callback must be a function, outside any trace", TypeError);
}

export const finished = (state: State, step: SolverStep): State => while_loop(({ done }) => done.logical_not(), step, state);

/** The last state. It is not `done` if the callback, which gets the `progress` of each iteration, has stopped it. */
export function* iterate(first: State, step: SolverStep, callback: Callback<never> = null, progress?: (state: State) => Steps<unknown[]>): Steps<State> {
  checkCallback(callback, first);
  // A compiled loop with such a predicate would leave the GPU.
  if (!callback && deviceOf(first.done) !== "webgpu") return finished(first, step);
  const [compiled, release] = temporaryJit(step);
  let [state, reported] = [first, 0];
  while (!(yield* valueOf(state.done))) {
    const spent = state === first ? {} : state;
    state = compiled(state);
    for (const array of Object.values(spent)) if (!Object.values(state).includes(array)) array.dispose();
    if (!callback || !progress || (yield* valueOf(state.nit)) === reported) continue;
    reported++;
    if (yield* isStoppedBy(callback, yield* progress(state))) break;
  }
  release();
  return state;
}

/**
 * Applies `body` for as long as `test` holds, and gives the result and the count. Reverse mode needs
 * a known number of steps, so under a derivative there are `limit`, and a result that needs more is NaN.
 */
export function repeatWhile(limit: number, test: (x: NDArray, count: NDArray) => NDArray, body: (x: NDArray, count: NDArray) => NDArray, x: NDArray): NDArray[] {
  const goesOn = ([own, count]: NDArray[]): NDArray => test(own, count);
  const step = ([own, count]: NDArray[]): NDArray[] => [body(own, count), count.add(1)];
  const first = [x, nd.zeros([], nd.real(x).dtype)];
  if (!derivativeCount()) return while_loop(goesOn, step, first);
  const last = fori_loop(0, limit, (_, carry) => cond(goesOn(carry), step, (same) => same, [carry]), first);
  return [last[0].multiply(nd.where(goesOn(last), NaN, nd.ones_like(last[1]))), last[1]];
}
