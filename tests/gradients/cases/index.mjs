// For each differentiable function, the calls whose gradients are checked.
import { core, indexing } from "./indexing.mjs";
import { elementwise, special, reduction } from "./numeric.mjs";
import { shape, product, fft, linalg, polynomials, transform } from "./algebra.mjs";
import { filters } from "./filters.mjs";
import { series } from "./series.mjs";

export const CASES = {
  ...core,
  ...indexing,
  ...elementwise,
  ...special,
  ...reduction,
  ...shape,
  ...product,
  ...fft,
  ...linalg,
  ...polynomials,
  ...transform,
  ...filters,
  ...series,
};
