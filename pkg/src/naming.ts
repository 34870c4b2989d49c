import { AssertionError, IndexError, MemoryError, RuntimeError, TypeError, ValueError } from "./errors.js";

/** Runs the steps of a function of the wrapper, so that their errors bear its name and not their own. */
export function naming<Result>(name: string, steps: () => Result): Result {
  try {
    return steps();
  } catch (error) {
    if ([TypeError, ValueError, IndexError, MemoryError, RuntimeError, AssertionError].some((Class) => error instanceof Class)) {
      (error as Error).message = (error as Error).message.replace(/^([\w.]+: )?/, `${name}: `);
    }
    throw error;
  }
}
