// Polynomials that are fitted to a signal by least squares.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { inexact } from "../arguments.js";
import { composites } from "../../composite.js";
import { integer, numbers, oneOf, real, tabulate } from "../ndimage/arguments.js";
import { sumsAlong } from "../ndimage/correlation.js";
import { along, cut, inPrecisionOf, scaled, vector } from "./axis.js";

const MODES = ["interp", "mirror", "constant", "nearest", "wrap"] as const;

/**
 * A derivative of the polynomials that are orthonormal over `length` samples, at `t` from their middle. The recurrence is in
 * Gorry, "General least-squares smoothing and differentiation by the convolution (Savitzky-Golay) method" (1990).
 */
function gram(length: number, degree: number, derivative: number, t: number): number[] {
  const step = (k: number): number => Math.sqrt((k * k * (length * length - k * k)) / (16 * k * k - 4));
  let values = tabulate(degree + 1, () => 0);
  for (let order = 0; order <= derivative; order++) {
    const lower = values;
    values = [order > 0 ? 0 : length ** -0.5];
    for (let k = 0; k < degree; k++) values.push((t * values[k] + order * lower[k] - step(k) * (values[k - 1] ?? 0)) / step(k + 1));
  }
  return values;
}

function savgol_filter(
  x: Operand,
  window_length: number,
  polyorder: number,
  deriv: number = 0,
  delta: number = 1,
  axis: number = -1,
  mode: (typeof MODES)[number] = "interp",
  cval: Operand = 0,
): NDArray {
  const fitsEnds = oneOf("mode", mode, MODES) === "interp";
  return along(inexact(x), axis, (signal, samples) => {
    const length = integer("window_length", window_length, 1, fitsEnds ? samples : 2 ** 16);
    const [degree, order] = [integer("polyorder", polyorder, 0, Math.min(length - 1, 64)), integer("deriv", deriv, 0, 64)];
    const [middle, half, unit] = [(length - 1) / 2, length >> 1, real("delta", delta) ** -order];
    const fitAt = (first: number, count: number): NDArray => nd.array(tabulate(count, (at) => gram(length, degree, order, first + at - middle))).multiply(unit);
    const basis = nd.array(tabulate(length, (at) => gram(length, degree, 0, at - middle)));
    const taps = nd.flip(basis.matmul(fitAt(middle, 1).get(0)));
    const y = sumsAlong(signal, taps, signal.ndim - 1, fitsEnds ? "constant" : (mode as "wrap"), cval, signal.dtype, 0, true);
    if (!fitsEnds || half === 0) return y;
    const end = (slice: string, first: number): NDArray => cut(signal, slice).matmul(inPrecisionOf(y, basis)).matmul(inPrecisionOf(y, fitAt(first, half).T));
    return nd.concatenate([end(`:${length}`, 0), cut(y, `${half}:${samples - half}`), end(`${-length}:`, length - half)], -1);
  });
}

export function detrend(data: Operand, axis: number = -1, type: "linear" | "constant" = "linear", bp: Operand = 0, overwrite_data: boolean = false): NDArray {
  // This only allows the input to change, and it never does.
  integer("overwrite_data", overwrite_data, 0, 1);
  const centred = (x: NDArray): NDArray => x.subtract(x.mean(-1, { keepdims: true }));
  return along(inexact(data), axis, (x, samples) => {
    if (oneOf("type", type, ["linear", "constant", "l", "c"])[0] === "c" || samples === 0) return centred(x);
    const breaks = [...new Set([0, samples, ...numbers(bp).map((at) => integer("bp", at, 0, samples))])].sort((a, b) => a - b);
    const pieces = breaks.slice(1).map((end, at) => {
      const [piece, length] = [centred(cut(x, `${breaks[at]}:${end}`)), end - breaks[at]];
      const line = inPrecisionOf(x, vector(length, (k) => (k - (length - 1) / 2) / (Math.sqrt((length ** 3 - length) / 12) || 1)));
      return piece.subtract(scaled(piece.matmul(line).get("...", null), line));
    });
    return pieces.length > 1 ? nd.concatenate(pieces, -1) : pieces[0];
  });
}

export const trends = composites("signal.", {
  /**
   * `signal.savgol_filter(x, window_length, polyorder, deriv=0, delta=1, axis=-1, mode="interp", cval=0)`
   *
   * The value or a derivative of the polynomial that fits the window around each sample best.
   */
  savgol_filter: ["x window_length polyorder deriv delta axis mode cval", savgol_filter],
  /**
   * `signal.detrend(data, axis=-1, type="linear", bp=0, overwrite_data=false)`
   *
   * The data less its mean, or less the line that fits best between each two break points `bp`.
   */
  detrend: ["data axis type bp overwrite_data", detrend],
});
