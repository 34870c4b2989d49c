// SciPy's namespaces. Where NumPy has one of the same name, they are joined.
import { fft as numpyFft, linalg as numpyLinalg, register_function, sparse as basicSparse } from "../numpy.js";
import { ndweb } from "../registry.js";
import type { Implementation } from "../registry.js";
import { krylov } from "./krylov.js";
import { fitters } from "./least-squares.js";
import { matrices } from "./matrices.js";
import { matrixFunctions } from "./matrix-functions.js";
import { minimizers } from "./minimize.js";
import { cosines } from "./signal/cosines.js";
import { solves } from "./solves.js";
import { constructors } from "./sparse.js";
import { spectra } from "./spectra.js";

export { type OdeResult, type OdeSolution, integrate } from "./integrate.js";
export type { LeastSquaresResult } from "./least-squares.js";
export type { MinimizeResult } from "./minimize.js";
export { ndimage } from "./ndimage/index.js";
export { conv } from "./signal/conv.js";
export { signal } from "./signal/index.js";

/** NumPy's linear algebra, and part of SciPy's. */
export const linalg: typeof numpyLinalg & typeof matrices & typeof solves & typeof matrixFunctions = {
  ...numpyLinalg,
  ...matrices,
  ...solves,
  ...matrixFunctions,
};

/** NumPy's Fourier transforms, and SciPy's cosine transforms. */
export const fft: typeof numpyFft & typeof cosines = { ...numpyFft, ...cosines };

/** SciPy's minimisation and fitting. */
export const optimize: typeof minimizers & typeof fitters = { ...minimizers, ...fitters };

/** SciPy's sparse matrices, and the iterative methods on them. `evaluate` knows this same object. */
export const sparse: typeof basicSparse & typeof constructors & { linalg: typeof krylov & typeof spectra } = Object.assign(basicSparse, constructors, {
  linalg: { ...krylov, ...spectra },
});

// A call with a sparse matrix among its arguments goes to that backend, and these take one as it is.
for (const [name, fn] of ndweb.found) {
  const [space, key] = name.split(".");
  if (space === "integrate" || space === "optimize" || (space === "sparse" && (key === "linalg" || key in constructors))) register_function("sparse", name, fn as Implementation);
}
