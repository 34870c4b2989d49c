// Symmetric windows, which taper a signal towards its ends.
import { composites, ensure, formula } from "./composite.js";
import { TypeError } from "./errors.js";
import { arange, asarray } from "./generated/functions.js";
import type { NDArray } from "./ndarray.js";
import type { Scalar } from "./types.js";

type Taper = NDArray<"float64">;

/** A formula of `x`, which takes even steps from -1 to 1. As in NumPy, a length need not be whole. */
function taper(M: Scalar, text: string, beta?: Scalar): Taper {
  const given: NDArray = asarray(M);
  ensure(given.ndim === 0 && given.dtype[0] !== "c", "M must be a real number", TypeError);
  const length = Number(given.itemSync());
  ensure(Number.isFinite(length), "M is not finite");
  const steps = arange(Math.ceil(beta !== undefined ? length : length < 1 ? 0 : length - 0.5), { dtype: "float64" });
  return formula(length === 1 ? "steps + 1" : `x = (2 * steps - span) / span\n${text}`, { steps, span: length - 1, beta });
}

const functions = composites("", {
  bartlett: ["M", (M: Scalar): Taper => taper(M, "1 - abs(x)")],
  blackman: ["M", (M: Scalar): Taper => taper(M, "0.42 + 0.5 * cos(pi * x) + 0.08 * cos(2 * pi * x)")],
  hamming: ["M", (M: Scalar): Taper => taper(M, "0.54 + 0.46 * cos(pi * x)")],
  hanning: ["M", (M: Scalar): Taper => taper(M, "0.5 + 0.5 * cos(pi * x)")],
  kaiser: ["M beta", (M: Scalar, beta: Scalar): Taper => taper(M, "i0(beta * sqrt(1 - x * x)) / i0(float64(beta))", beta)],
});

/**
 * The triangular window of `M` points, with zeros at its ends.
 *
 * `bartlett(M)`
 */
export const bartlett: typeof functions.bartlett = functions.bartlett;

/**
 * The Blackman window of `M` points.
 *
 * `blackman(M)`
 */
export const blackman: typeof functions.blackman = functions.blackman;

/**
 * The Hamming window of `M` points.
 *
 * `hamming(M)`
 */
export const hamming: typeof functions.hamming = functions.hamming;

/**
 * The Hann window of `M` points, with zeros at its ends.
 *
 * `hanning(M)`
 */
export const hanning: typeof functions.hanning = functions.hanning;

/**
 * The Kaiser window of `M` points. A larger `beta` makes it narrower, and 0 makes it flat.
 *
 * `kaiser(M, beta)`
 */
export const kaiser: typeof functions.kaiser = functions.kaiser;
