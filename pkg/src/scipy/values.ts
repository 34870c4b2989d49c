// Reads values in a composite.
import { awaited } from "../composite.js";
import type { NDArray } from "../ndarray.js";
import type { Steps } from "../signatures.js";

/** In a generator, `yield*` this for the elements of a real array, in C order. */
export function* valuesOf(array: NDArray): Steps<Float64Array> {
  const values = yield* awaited<unknown>(
    () => array.data(),
    () => array.dataSync(),
  );
  return values instanceof Float64Array ? values : Float64Array.from(values as Iterable<number>, Number);
}
