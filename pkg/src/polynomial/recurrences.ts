// Runs a family's recurrence on arrays: on values at points, or on the coefficients of a series.
import { formula } from "./core.js";
import * as nd from "../index.js";
import { scope } from "../index.js";
import type { NDArray } from "../ndarray.js";
import { type Family, POWERS, bands } from "./families.js";

/** The product of `u` and `a x + b`, as a formula and its other names. Terms with a factor of 0 are left out, since they would make NaN of infinity. */
export type Times = [text: (b: number) => string, names: object];

export const atPoints = (x: NDArray): Times => [(): string => "u * (a * x + b)", { x }];

/** For series as long as `like`, whose last coefficient is 0. */
export function inBasis(family: Family, like: NDArray): Times {
  const [up, level, down] = bands(family, like.length).map((band) => (band.some(Boolean) ? nd.array(band, like.dtype) : null));
  const shifts = `a * (np.roll(u * up, 1)${down ? " + np.roll(u * down, -1)" : ""})`;
  return [(b): string => (b || level ? `${shifts} + u * (a * level + b)` : shifts), { up, level: level ?? 0, down }];
}

const terms = (product: string, c: unknown): string => (c ? `${product} - c * v` : product);

/** `first` times each polynomial up to a degree. */
export function ascending({ recurrence }: Family, [product, names]: Times, first: NDArray, degree: number): NDArray[] {
  const values = [first];
  for (let k = 0; k < degree; k++) {
    const [a, b, c, d] = recurrence(k);
    values.push(formula(`(${terms(product(b), c)}) / d`, { ...names, a, b, c, d, u: values[k], v: values[k - 1] ?? 0 }));
  }
  return values;
}

/** The sum of `coefficients[k] * unit` times polynomial `k`, by Clenshaw's method. */
export function summed({ recurrence }: Family, [product, names]: Times, coefficients: NDArray, unit: NDArray | 1 = 1): NDArray {
  let u: NDArray = coefficients.get(-1).multiply(unit);
  let v: NDArray | null = null;
  for (let k = coefficients.length - 2; k >= 0; k--) {
    const [[a, b, , d], [, , c, later]] = [recurrence(k), recurrence(k + 1)];
    const step = { ...names, a: a / d, b: b / d, c: c / later, u, v, unit };
    const text = `term * unit + ${terms(product(b), c && v)}`;
    const next: NDArray = scope(() => formula(text, { ...step, term: coefficients.get(k) }));
    v?.dispose();
    [u, v] = [next, u];
  }
  return u;
}

export const padded = (c: NDArray, length: number): NDArray => nd.pad(c, [0, length - c.length]);

/** The product of two series of one dtype. */
export function product(family: Family, first: NDArray, second: NDArray): NDArray {
  if (family === POWERS) return nd.convolve(first, second);
  if (first.length > second.length) return product(family, second, first);
  return scope(() => {
    const unit = padded(second, first.length + second.length - 1);
    return summed(family, inBasis(family, unit), first, unit);
  });
}

/** A series in another basis. */
export function converted(from: Family, to: Family, c: NDArray): NDArray {
  const unit = padded(nd.ones(1, c.dtype), c.length);
  return summed(from, inBasis(to, unit), c, unit);
}
