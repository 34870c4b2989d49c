// `a[key]`, `a[key] = value` and `a.length`. JavaScript has made a string of the key by the time it arrives.
import { IndexError, TypeError } from "./errors.js";
import type { NDArray } from "./ndarray.js";
import type { Subscripts } from "./properties.js";
import { sizes } from "./size.js";
import type { Operand } from "./types.js";

const INTEGER = /^-?\d+$/;
const SLICE = /^([-\d\s]*:[-\d\s:]*|\.\.\.)$/;

function keyOf(text: string): number | string {
  if (INTEGER.test(text)) return Number(text);
  if (SLICE.test(text)) return text;
  throw new IndexError(
    `[${text.slice(0, 60)}] is not an integer or a slice. Brackets turn any other key into a string, so ` +
      "pass it to get(), filter() or set()",
  );
}

export const subscripts: Subscripts<NDArray> = {
  get: (array, key) => array.__getitem__(keyOf(key)),
  set: (array, key, value) => array.set(keyOf(key), value as Operand),
  isKey: sizes.isText,
  length({ shape }) {
    if (shape.length === 0) throw new TypeError("a 0-d array has no length and cannot be iterated; use item()");
    return shape[0];
  },
};
