// What the composites need of the core beyond its public names.
import helpers from "../core.js";
import type * as sparse from "../sparse.js";

export const { CsrArray, checkFormat, derivativeCount, indicesOf, isOptions, isTracing, ndweb, steps: crate, temporaryJit, untracked, withDerivatives, withoutZeros } = helpers;
export type CsrArray = sparse.CsrArray;
export const { awaited, composites, formula } = helpers;
// An assertion needs a declared type.
export const ensure: typeof helpers.ensure = helpers.ensure;
