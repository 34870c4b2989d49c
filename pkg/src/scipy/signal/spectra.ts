// Functions that work on a signal's spectrum.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure, inexact, isComplex } from "../arguments.js";
import { composites } from "../../composite.js";
import { axisOf, integer, oneOf, real } from "../ndimage/arguments.js";
import { along, cut, extended, lastIs, scaled, vector } from "./axis.js";
import { type Window, get_window, isNamed } from "./tapers.js";
import { detrend } from "./trends.js";

/** How a signal is cut into segments, and how their spectra are scaled. */
type Segmenting = [
  fs?: number,
  window?: Window | Operand,
  nperseg?: number | null,
  noverlap?: number | null,
  nfft?: number | null,
  detrend?: "constant" | "linear" | false | ((segments: NDArray) => NDArray),
  return_onesided?: boolean,
  scaling?: "density" | "spectrum",
  axis?: number,
];

const SEGMENTING = "x fs window nperseg noverlap nfft detrend return_onesided scaling axis";
const MODES = ["psd", "complex", "magnitude", "angle", "phase"] as const;

/** Factors for the bins of a real signal's spectrum, which count those that have a mirror image twice. */
const doubling = (points: number): Float64Array => vector((points >> 1) + 1, (at) => (at === 0 || 2 * at === points ? 1 : 2));

/**
 * The frequencies, the times, the `[..., segments, frequencies]` spectra or their power, and the signal's axis. By default,
 * neighbours share a part of their samples that is `overlap`.
 */
function segmented(operand: Operand, options: Segmenting, defaultWindow: Window, overlap: number, isPower: boolean): [NDArray, NDArray, NDArray, number] {
  const [fs = 1, window = defaultWindow, nperseg, noverlap, nfft, trend = "constant", return_onesided = true, scaling = "density", axis = -1] = options;
  const given = nd.asarray(operand);
  const x = lastIs(nd.asarray(given, nd.promote_types(given.dtype, "float32")), axis);
  const [samples, rate] = [x.shape[x.ndim - 1], real("fs", fs)];
  ensure(samples > 0 && rate > 0, "x must have samples, and fs must be positive");
  const taper = isNamed(window) ? get_window(window, Math.min(integer("nperseg", nperseg ?? 256, 1), samples)) : inexact(window);
  const length = taper.size;
  ensure(isNamed(window) || (taper.ndim === 1 && length > 0 && length <= samples && length === (nperseg ?? length)), "window must be a vector of nperseg samples, no longer than x");
  const step = length - integer("noverlap", noverlap ?? Math.floor(length * overlap), undefined, length - 1);
  const points = integer("nfft", nfft ?? length, length);
  const windows = nd.sliding_window_view(x, length, -1).get("...", `::${step}`, ":");
  const segments = typeof trend === "function" ? trend(windows) : trend ? detrend(windows, -1, trend) : windows;
  const isDensity = oneOf("scaling", scaling, ["density", "spectrum"]) === "density";
  const tapered = scaled(segments, taper.divide(isDensity ? taper.abs().square().sum().multiply(rate).sqrt() : taper.sum().abs()));
  const isHalved = return_onesided && !isComplex(tapered);
  const spectra = (isHalved ? nd.fft.rfft : nd.fft.fft)(tapered, points);
  const power = (): NDArray => nd.real(spectra).square().add(nd.imag(spectra).square());
  return [
    (isHalved ? nd.fft.rfftfreq : nd.fft.fftfreq)(points, 1 / rate),
    nd.array(vector(windows.shape[x.ndim - 1], (at) => (length / 2 + at * step) / rate)),
    isPower ? scaled(power(), isHalved ? doubling(points) : 1) : spectra,
    axisOf(axis, x),
  ];
}

/** The median of `count` estimates of a power, over their mean. Allen and others give it in "FINDCHIRP" (2012). */
const medianBias = (count: number): number => vector((count - 1) >> 1, (at) => 1 / (2 * at + 3) - 1 / (2 * at + 2)).reduce((sum, term) => sum + term, 1);

function resample(
  x: Operand,
  num: number,
  t: Operand | null = null,
  axis: number = 0,
  window: Window | Operand | ((frequencies: NDArray) => Operand) | null = null,
  domain: "time" | "freq" = "time",
): NDArray | NDArray[] {
  const [signal, count, isTime] = [inexact(x), integer("num", num, 1), oneOf("domain", domain, ["time", "freq"]) === "time"];
  const length = signal.shape[axisOf(axis, signal)];
  const y = along(signal, axis, (own) => {
    const weights = window === null ? null : isNamed(window) ? nd.fft.fftshift(get_window(window, length)) : typeof window === "function" ? window(nd.fft.fftfreq(length)) : window;
    ensure(length > 0 && (weights === null || `${nd.shape(weights)}` === `${length}`), "x must have samples, and window one for each");
    // The bin at half the sampling rate stands for both signs, which part where the rate rises.
    const factors = nd.multiply(vector(length, (at) => (2 * at === length && count >= length ? 0.5 : 1) * (count / length)), weights ?? 1);
    const [given, isReal, half] = [isTime ? nd.fft.fft(own) : own, isTime && !isComplex(own), Math.min(count, length) >> 1];
    // In SciPy, a window widens all but a real signal.
    const spectrum = isReal || weights === null ? scaled(given, factors) : given.multiply(factors);
    const result = nd.fft.ifft(extended(cut(spectrum, `:${half + 1}`), 0, count - half - 1).add(extended(cut(spectrum, `${length - half}:`), count - half, 0)));
    return isReal ? nd.real(result).copy() : result;
  });
  if (t === null) return y;
  const [first, second] = [0, 1].map((at) => nd.asarray(t, "float64").get(at));
  return [y, second.subtract(first).multiply(length / count).multiply(nd.arange(count)).add(first)];
}

const functions = composites("signal.", {
  /**
   * `signal.hilbert(x, N=null, axis=-1)`
   *
   * The analytic signal, whose real part is `x` and whose imaginary part is its Hilbert transform.
   */
  hilbert: [
    "x N axis",
    (x: Operand, N: number | null = null, axis: number = -1) =>
      along(inexact(x), axis, (own, length) => {
        ensure(!isComplex(own), "x must be real");
        const points = integer("N", N ?? length, 1, 2 ** 28);
        return nd.fft.ifft(scaled(nd.fft.rfft(own, points), doubling(points)), points);
      }),
  ],
  resample: ["x num t axis window domain", resample],
  /**
   * `signal.welch(x, fs=1, window="hann", nperseg=null, noverlap=null, nfft=null, detrend="constant", return_onesided=true, scaling="density", axis=-1, average="mean")`
   *
   * `[f, Pxx]`: frequencies, and the power at each, averaged over segments that overlap. It is Welch's method of 1967.
   */
  welch: [
    `${SEGMENTING} average`,
    (x: Operand, ...rest: [...Segmenting, average?: "mean" | "median"]): [NDArray, NDArray] => {
      const isMean = oneOf("average", rest[9] ?? "mean", ["mean", "median"]) === "mean";
      const [frequencies, times, power, axis] = segmented(x, rest as Segmenting, "hann", 1 / 2, true);
      return [frequencies, nd.moveaxis(isMean ? power.mean(-2) : nd.median(power, -2).divide(medianBias(times.size)), -1, axis)];
    },
  ],
  /**
   * `signal.spectrogram(x, fs=1, window=["tukey", 0.25], nperseg=null, noverlap=null, nfft=null, detrend="constant", return_onesided=true, scaling="density", axis=-1, mode="psd")`
   *
   * `[f, t, Sxx]`: frequencies, the times of segments, and their spectra, in which time is the last axis.
   */
  spectrogram: [
    `${SEGMENTING} mode`,
    (x: Operand, ...rest: [...Segmenting, mode?: (typeof MODES)[number]]): [NDArray, NDArray, NDArray] => {
      const mode = oneOf("mode", rest[9] ?? "psd", MODES);
      const [frequencies, times, spectra, axis] = segmented(x, rest as Segmenting, ["tukey", 0.25], 1 / 8, mode === "psd");
      const shown = mode === "magnitude" ? spectra.abs() : mode === "angle" ? nd.angle(spectra) : mode === "phase" ? nd.unwrap(nd.angle(spectra)) : spectra;
      return [frequencies, times, nd.moveaxis(shown, -1, axis)];
    },
  ],
});

type Resampling = { axis?: number; window?: Parameters<typeof resample>[4]; domain?: "time" | "freq" };

export const spectra = functions as Omit<typeof functions, "resample"> & {
  /**
   * `signal.resample(x, num, t=null, axis=0, window=null, domain="time")`
   *
   * A periodic signal at `num` samples, by cutting or padding its spectrum. With the times `t`, it gives `[y, new times]`.
   */
  resample: {
    /** A periodic signal at `num` samples. With the times `t`, it gives `[y, new times]`. */
    (x: Operand, num: number, options: Resampling & { t: Operand }): [NDArray, NDArray];
    (x: Operand, num: number, t?: Resampling | null, axis?: number, window?: Resampling["window"], domain?: "time" | "freq"): NDArray;
    (x: Operand, num: number, t: Operand, axis?: number | Resampling, window?: Resampling["window"], domain?: "time" | "freq"): [NDArray, NDArray];
  };
};
