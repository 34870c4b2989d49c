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

export const { bartlett, blackman, hamming, hanning, kaiser } = composites("", {
  /**
   * The triangular window of `M` points, with zeros at its ends.
   *
   * `bartlett(M)`
   */
  bartlett: ["M", (M: Scalar): Taper => taper(M, "1 - abs(x)")],
  /**
   * The Blackman window of `M` points.
   *
   * `blackman(M)`
   */
  blackman: ["M", (M: Scalar): Taper => taper(M, "0.42 + 0.5 * cos(pi * x) + 0.08 * cos(2 * pi * x)")],
  /**
   * The Hamming window of `M` points.
   *
   * `hamming(M)`
   */
  hamming: ["M", (M: Scalar): Taper => taper(M, "0.54 + 0.46 * cos(pi * x)")],
  /**
   * The Hann window of `M` points, with zeros at its ends.
   *
   * `hanning(M)`
   */
  hanning: ["M", (M: Scalar): Taper => taper(M, "0.5 + 0.5 * cos(pi * x)")],
  /**
   * The Kaiser window of `M` points. A larger `beta` makes it narrower, and 0 makes it flat.
   *
   * `kaiser(M, beta)`
   */
  kaiser: ["M beta", (M: Scalar, beta: Scalar): Taper => taper(M, "i0(beta * sqrt(1 - x * x)) / i0(float64(beta))", beta)],
});
