// What cases are written with. A case is a function, its inputs, and the dtypes to try.
import * as nd from "ndweb";

/** The shapes of a scalar, a vector, a matrix, a square matrix and a tensor. */
export const [S, V, M, Q, T] = [[], [4], [2, 3], [3, 3], [2, 3, 2]];
export const at = (values) => ({ point: values });
export const real = (fn, ...inputs) => ({ fn, inputs, dtypes: ["float64"] });
/** Checked with real inputs and with complex ones. */
export const both = (fn, ...inputs) => ({ fn, inputs, dtypes: ["float64", "complex128"] });

const lookUp = (name) => name.split(".").reduce((space, part) => space[part], nd);
/** The same cases for several functions. */
export const each = (names, cases) =>
  Object.fromEntries(names.split(" ").map((name) => [name, cases(lookUp(name))]));
/** The first argument after `write` has changed it. */
export const after =
  (write) =>
  (x, ...others) => (write(x, ...others), x);
export const positive = (x) => x.add(1);
export const mask = [
  [true, false, true],
  [false, true, true],
];
export const withNan = at([
  [0.3, NaN, -0.7],
  [0.9, 0.2, NaN],
]);
