// The window functions of spectral analysis. Harris surveys them in "On the use of windows for harmonic analysis" (1978).
import * as nd from "../../numpy.js";
import { evaluate } from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure } from "../arguments.js";
import { integer, oneOf, real } from "../ndimage/arguments.js";

/** A name, a name with its parameter, or the parameter of a Kaiser window. */
export type Window = string | number | readonly [string, ...number[]];

/**
 * The coefficients of a sum of cosines, or a formula in the length `M`, the parameter `p`, and the distance `r` from
 * the centre, which is 1 at the ends.
 */
const WINDOWS: Record<string, number[] | string> = {
  boxcar: [1],
  hann: [0.5, 0.5],
  hamming: [0.54, 0.46],
  blackman: [0.42, 0.5, 0.08],
  blackmanharris: [0.35875, 0.48829, 0.14128, 0.01168],
  nuttall: [0.3635819, 0.4891775, 0.1365995, 0.0106411],
  flattop: [0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368],
  bartlett: "1 - r",
  triang: "1 - r * (M - 1) / (M + M % 2)",
  cosine: "cos(pi / 2 * r * (M - 1) / M)",
  lanczos: "sinc(r)",
  tukey: "(1 + cos(pi * maximum(1 - (1 - r) / min(p, 1), 0))) / 2",
  gaussian: "exp(-(r * (M - 1) / p) ** 2 / 8)",
  kaiser: "i0(p * sqrt(1 - r * r)) / i0(p)",
};

export const isNamed = (window: unknown): window is Window => /^(string|number|bigint)$/.test(typeof window) || (Array.isArray(window) && typeof window[0] === "string");

export function get_window(window: Window, Nx: number, fftbins: boolean = true): NDArray {
  ensure(isNamed(window), "window must be a name, or a list of a name and its parameter");
  const [given, ...parameters] = /number|bigint/.test(typeof window) ? ["kaiser", window as number] : ([window].flat() as [string, ...number[]]);
  const [name, symmetry] = (given as string).split(/_(?=periodic$|symmetric$)/);
  const form = WINDOWS[oneOf("window", name, Object.keys(WINDOWS))];
  if (name === "tukey") parameters[0] ??= 0.5;
  const count = Number(/\bp\b/.test(`${form}`));
  ensure(parameters.length === count, `the window ${name} takes ${count} parameters`);
  const length = integer("Nx", Nx, 1);
  if (length === 1) return nd.ones(1);
  const M = length + Number(symmetry ? symmetry === "periodic" : Boolean(fftbins));
  const r = nd.arange(length).multiply(2).subtract(M - 1).abs().divide(M - 1);
  const p = real("the window's parameter", (parameters[0] as Operand) ?? 0);
  if (name === "tukey" && p <= 0) return nd.ones(length);
  return evaluate(typeof form === "string" ? form : form.map((weight, k) => `${weight} * cos(${k} * pi * r)`).join("+"), { r, M, p });
}
