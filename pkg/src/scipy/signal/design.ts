// Windows, the design of filters, and their frequency response.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure } from "../arguments.js";
import { composites } from "../../composite.js";
import { integer, oneOf, real, tabulate } from "../ndimage/arguments.js";
import { fold } from "../ndimage/windows.js";
import { cut, extended } from "./axis.js";
import { type Butter, butter, cutoffsOf } from "./butterworth.js";
import { type Window, get_window } from "./tapers.js";

const PASSES = [true, false, "lowpass", "highpass", "bandpass", "bandstop"] as const;

/** The parameter of the window whose transition is `width` half-cycles per sample wide, by Kaiser's formulas of 1974. */
function kaiserBeta(taps: number, width: number): number {
  const decibels = 2.285 * (taps - 1) * Math.PI * width + 7.95;
  return decibels > 50 ? 0.1102 * (decibels - 8.7) : decibels > 21 ? 0.5842 * (decibels - 21) ** 0.4 + 0.07886 * (decibels - 21) : 0;
}

function firwin(
  numtaps: number,
  cutoff: Operand,
  width: number | null = null,
  window: Window = "hamming",
  pass_zero: (typeof PASSES)[number] = true,
  scale: boolean = true,
  fs: number | null = null,
): NDArray {
  const [taps, cutoffs] = [integer("numtaps", numtaps, 1), cutoffsOf("cutoff", cutoff, fs)];
  const kind = `${oneOf("pass_zero", pass_zero, PASSES)}`;
  ensure(typeof pass_zero === "boolean" || kind.startsWith("band") === cutoffs.length > 1, `cutoff has the wrong length for ${kind}`);
  const edges = /true|low|stop/.test(kind) ? [0, ...cutoffs] : cutoffs;
  if (edges.length % 2 === 1) edges.push(1);
  ensure(edges.at(-1) !== 1 || taps % 2 === 1, "a filter that passes fs/2 needs an odd numtaps");
  const times = nd.arange(taps).subtract((taps - 1) / 2).astype("float64");
  // An ideal band is the difference of two ideal low passes.
  const ideal = fold([...edges.keys()], (at) => nd.sinc(times.multiply(edges[at])).multiply(at % 2 === 1 ? edges[at] : -edges[at]), nd.add);
  const response = ideal.multiply(get_window(width === null ? window : kaiserBeta(taps, (2 * real("width", width)) / (fs ?? 2)), taps, false));
  const middle = edges[0] === 0 ? 0 : edges[1] === 1 ? 1 : (edges[0] + edges[1]) / 2;
  return scale ? response.divide(response.dot(times.multiply(Math.PI * middle).cos())) : response;
}

function freqz(
  b: Operand,
  a: Operand = 1,
  worN: Operand | null = 512,
  whole: boolean = false,
  plot: null = null,
  fs: number = 2 * Math.PI,
  include_nyquist: boolean = false,
): [NDArray, NDArray] {
  const given = worN ?? plot ?? 512;
  const count = Number.isInteger(given) || typeof given === "bigint" ? integer("worN", given, 0) : undefined;
  const period = count && (whole ? count : 2 * (include_nyquist ? count - 1 : count));
  const rate = real("fs", fs);
  const w = count === undefined ? nd.atleast_1d(given).astype("float64") : nd.arange(count).astype("float64").multiply(rate / (period || 1));
  const delay = w.multiply({ re: 0, im: (-2 * Math.PI) / rate }).exp();
  function response(operand: Operand): NDArray {
    const terms = nd.atleast_1d(operand).astype("complex128");
    const [length] = terms.shape;
    ensure(length > 0, "b and a must have elements");
    // On an even grid, terms that lie a period apart have the same phase.
    if (period && terms.ndim === 1) return cut(nd.fft.fft(extended(terms, 0, period - 1 - ((length - 1) % period)).reshape([-1, period]).sum(0)), `:${count}`);
    return fold(tabulate(length + 1, Number), (at) => (at > 0 ? terms.get(-at) : nd.zeros_like(delay)), (sum, term) => sum.multiply(delay).add(term));
  }
  return [w, response(b).divide(response(a))];
}

const functions = composites("signal.", {
  /**
   * `signal.get_window(window, Nx, fftbins=true)`
   *
   * A window of `Nx` samples, by a name such as `"hann"` or a list such as `["kaiser", 8]`. It is periodic, or without `fftbins` symmetric.
   */
  get_window: ["window Nx fftbins", get_window],
  butter: ["N Wn btype analog output fs", butter],
  /**
   * `signal.firwin(numtaps, cutoff, *, width=null, window="hamming", pass_zero=true, scale=true, fs=null)`
   *
   * The taps of a filter with linear phase, by the window method. Bands that pass and stop alternate at the `cutoff` frequencies.
   */
  firwin: ["numtaps cutoff *width *window *pass_zero *scale *fs", firwin],
  /**
   * `signal.freqz(b, a=1, worN=512, whole=false, plot=null, fs=2*pi, include_nyquist=false)`
   *
   * `[w, h]`: frequencies, and a digital filter's response at them. `worN` is their number, or a list of them. `plot` is not supported.
   */
  freqz: ["b a worN whole !plot fs include_nyquist", freqz],
});

export const design = functions as Omit<typeof functions, "butter"> & {
  /**
   * `signal.butter(N, Wn, btype="low", analog=false, output="ba", fs=null)`
   *
   * A Butterworth filter of order `N`, as `[b, a]`, `[z, p, k]` or an array of sections. Use `"sos"` for a high order or a narrow band.
   */
  butter: Butter;
};
