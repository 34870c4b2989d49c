// Views and vectors along one axis of an array.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { isComplex } from "../arguments.js";
import { axisOf } from "../ndimage/arguments.js";
import { onAxis, padded } from "../ndimage/windows.js";

/** A view in which `axis` is the last. */
export const lastIs = (x: NDArray, axis: number): NDArray => nd.moveaxis(x, axisOf(axis, x), -1);

/** The result of a function that works along the last axis, along `axis`. */
export const along = (x: NDArray, axis: number, work: (x: NDArray, length: number) => NDArray): NDArray =>
  nd.moveaxis(work(lastIs(x, axis), x.shape[axisOf(axis, x)]), -1, axis);

/** A slice of the last axis. */
export const cut = (x: NDArray, slice: string): NDArray => x.get("...", slice);

/** The array with zeros around its last axis. */
export const extended = (x: NDArray, before: number, after: number): NDArray => padded(x, onAxis(x, x.ndim - 1, [before, after], [0, 0]));

/** Factors that are known in double precision, in the precision of the floats that they will meet. */
export function inPrecisionOf(x: NDArray, factors: Operand): NDArray {
  const [own, real] = [nd.asarray(factors), nd.real(x).dtype];
  return nd.asarray(own, isComplex(own) ? nd.promote_types(real, "complex64") : real);
}

/** The product of floats with factors, which do not widen them. */
export const scaled = (x: NDArray, factors: Operand): NDArray => x.multiply(inPrecisionOf(x, factors));

/** A vector of factors. */
export const vector = (length: number, factor: (at: number) => number): Float64Array => new Float64Array(length).map((_, at) => factor(at));
