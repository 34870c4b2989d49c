// Convolutions of whole arrays, by sums over windows or by the Fourier transform.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure, inexact, isComplex } from "../arguments.js";
import { composites } from "../../composite.js";
import { type PerAxis, axesOf, isInexact, oneOf } from "../ndimage/arguments.js";
import { block, padded, slide } from "../ndimage/windows.js";

type Extent = "full" | "same" | "valid";
/** The starts and the lengths of a block of the full convolution. */
type Part = [starts: number[], lengths: number[]];

const BOUNDARIES = { fill: "constant", wrap: "wrap", symm: "reflect" } as const;

const product = (lengths: readonly number[]): number => lengths.reduce((size, length) => size * length, 1);

/** The part that a mode keeps. Axes that are not among `axes` broadcast. `shift` is 1 to move an even kernel's centre on. */
function partOf(x: NDArray, kernel: NDArray, mode: Extent, axes = axesOf(null, x), shift = 0): Part {
  ensure(x.ndim === kernel.ndim, "in1 and in2 must have the same number of axes");
  oneOf("mode", mode, ["full", "same", "valid"]);
  const excess = axes.map((axis) => x.shape[axis] - kernel.shape[axis]);
  ensure(mode !== "valid" || Math.min(0, ...excess) * Math.max(0, ...excess) === 0, "for mode valid, one input must be at least as large as the other on every axis");
  const [starts, lengths]: Part = [[], []];
  x.shape.forEach((own, axis) => {
    const [other, slides] = [kernel.shape[axis], axes.includes(axis)];
    const full = slides ? own + other - 1 : Math.max(own, other);
    lengths[axis] = mode === "same" ? own : mode === "valid" && slides ? Math.abs(own - other) + 1 : full;
    starts[axis] = (full - lengths[axis] + shift) >> 1;
  });
  return [starts, lengths];
}

function bySums(x: NDArray, kernel: NDArray, [starts, lengths]: Part, boundary: keyof typeof BOUNDARIES = "fill", fill: Operand = 0): NDArray {
  const firsts = starts.map((start, axis) => start + 1 - kernel.shape[axis]);
  const widths = firsts.map((first, axis) => [-first, starts[axis] + lengths[axis] - x.shape[axis]].map((width) => Math.max(width, 0)));
  const whole = padded(nd.asarray(x, nd.result_type(x, kernel)), widths, BOUNDARIES[boundary], fill);
  const spans = lengths.map((length, axis) => length + kernel.shape[axis] - 1);
  return slide(block(whole, firsts.map((first) => Math.max(first, 0)), spans), nd.flip(kernel));
}

/** The least length from `least` on that has no prime factor above 5. */
function fastLength(least: number): number {
  let best = Infinity;
  for (let fives = 1; fives < 5 * least; fives *= 5) {
    for (let odd = fives; odd < 3 * least; odd *= 3) best = Math.min(best, odd * 2 ** Math.max(0, Math.ceil(Math.log2(least / odd))));
  }
  return best;
}

function fftconvolve(in1: Operand, in2: Operand, mode: Extent = "full", axes: PerAxis | null = null): NDArray {
  const [x, kernel] = [inexact(in1), inexact(in2)];
  if (x.ndim === kernel.ndim && x.size * kernel.size === 0) return nd.zeros(0);
  const own = axesOf(axes, x).filter((axis) => x.shape[axis] > 1 && kernel.shape[axis] > 1);
  const part = partOf(x, kernel, mode, own);
  if (own.length === 0) return block(x.multiply(kernel), ...part);
  const lengths = own.map((axis) => fastLength(x.shape[axis] + kernel.shape[axis] - 1));
  const [forward, inverse] = isComplex(x) || isComplex(kernel) ? [nd.fft.fftn, nd.fft.ifftn] : [nd.fft.rfftn, nd.fft.irfftn];
  return block(inverse(forward(x, lengths, own).multiply(forward(kernel, lengths, own)), lengths, own), ...part).copy();
}

/** What a correlation convolves with. */
function mirrored(in2: Operand): NDArray {
  const kernel = nd.flip(in2);
  return isComplex(kernel) ? kernel.conj() : kernel;
}

const ofAnyRank =
  (kernelOf: (in2: Operand) => NDArray) =>
  (in1: Operand, in2: Operand, mode: Extent = "full", method: "auto" | "direct" | "fft" = "auto"): NDArray => {
    const [x, kernel] = [nd.asarray(in1), kernelOf(in2)];
    const [part, dtype] = [partOf(x, kernel, mode), nd.result_type(x, kernel)];
    ensure(x.size * kernel.size > 0, "in1 and in2 must have elements");
    const [large, small] = x.size < kernel.size ? [kernel, x] : [x, kernel];
    const points = product(x.shape.map((own, axis) => own + kernel.shape[axis] - 1));
    const isQuicker = isInexact({ dtype }) && product(part[1]) * small.size > 20 * points * Math.log2(points) + 1e5;
    if (oneOf("method", method, ["auto", "direct", "fft"]) === "fft" || (method === "auto" && isQuicker)) {
      const sums = fftconvolve(x, kernel, mode);
      return nd.asarray(isInexact({ dtype }) ? sums : sums.rint().astype("int64"), dtype);
    }
    // NumPy's function has no border of zeros, which an infinite tap would turn into NaN.
    return x.ndim === 1 && mode !== "valid" ? block(nd.convolve(x, kernel), ...part) : bySums(large, small, part);
  };

const ofMatrices =
  (kernelOf: (in2: Operand) => NDArray, shift: number) =>
  (in1: Operand, in2: Operand, mode: Extent = "full", boundary: keyof typeof BOUNDARIES = "fill", fillvalue: Operand = 0): NDArray => {
    const [x, kernel] = [nd.asarray(in1), kernelOf(in2)];
    ensure(x.ndim === 2 && x.size * kernel.size > 0, "in1 and in2 must be matrices with elements");
    oneOf("boundary", boundary, Object.keys(BOUNDARIES));
    ensure(nd.size(fillvalue) === 1, "fillvalue must be one number");
    const part = partOf(x, kernel, mode, [0, 1], shift);
    return mode === "valid" && x.size < kernel.size ? bySums(kernel, x, part) : bySums(x, kernel, part, boundary, fillvalue);
  };

const asIs = (in2: Operand): NDArray => nd.asarray(in2);

export const convolution = composites("signal.", {
  /**
   * `signal.convolve(in1, in2, mode="full", method="auto")`
   *
   * The convolution of two arrays with the same number of axes. `"auto"` takes the Fourier transform for large arrays of floats.
   */
  convolve: ["in1 in2 mode method", ofAnyRank(asIs)],
  /**
   * `signal.correlate(in1, in2, mode="full", method="auto")`
   *
   * The convolution with the reversed conjugate of `in2`.
   */
  correlate: ["in1 in2 mode method", ofAnyRank(mirrored)],
  /**
   * `signal.fftconvolve(in1, in2, mode="full", axes=null)`
   *
   * The convolution along some axes, by the Fourier transform. The other axes broadcast.
   */
  fftconvolve: ["in1 in2 mode axes", fftconvolve],
  /**
   * `signal.convolve2d(in1, in2, mode="full", boundary="fill", fillvalue=0)`
   *
   * The convolution of two matrices. Outside `in1` lies `fillvalue`, or by `"wrap"` and `"symm"` its repeats or its mirror images.
   */
  convolve2d: ["in1 in2 mode boundary fillvalue", ofMatrices(asIs, 0)],
  /**
   * `signal.correlate2d(in1, in2, mode="full", boundary="fill", fillvalue=0)`
   *
   * As `convolve2d`, with the reversed conjugate of `in2`.
   */
  correlate2d: ["in1 in2 mode boundary fillvalue", ofMatrices(mirrored, 1)],
});
