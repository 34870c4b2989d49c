// What the composites need of the core beyond its public names.
import helpers from "../core.js";
import type * as sparse from "../sparse.js";

export const { CsrArray, checkFormat, derivativeCount, dispatched, indicesOf, isOptions, isTracing, isWholeFloat, naming, ndweb, steps: crate, sweeping, temporaryJit, track, untracked, withDerivatives, withoutZeros } = helpers;
export type CsrArray = sparse.CsrArray;
