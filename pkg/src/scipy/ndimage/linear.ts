// ndimage's linear filters.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { DType, Operand } from "../../types.js";
import { ensure, isComplex } from "../arguments.js";
import { composites } from "../../composite.js";
import { type PerAxis, axesOf, axisOf, integer, perAxis, real, tabulate } from "./arguments.js";
import { onAllAxes, sumsAlong, weightedSums } from "./correlation.js";
import { type Output, deliver, dtypeOf, truncated } from "./output.js";
import { type Mode, borders } from "./windows.js";

export type Modes = Mode | readonly Mode[];
type Pass = (x: NDArray, axis: number, mode: Mode, dtype: DType, at: number) => NDArray;

/** One pass along each axis in turn. As in SciPy, each is cast to the output's dtype. */
export function separably(input: NDArray, axes: number[], output: Output, mode: Modes, pass: Pass): NDArray {
  const [dtype, modes] = [dtypeOf(output, input), perAxis<Mode>("mode", mode, axes.length)];
  const result = axes.reduce((x, axis, at) => {
    const next = pass(x, axis, modes[at], dtype, at);
    return next === x ? x : truncated(next, dtype);
  }, input);
  return deliver(result, output, input);
}

/** The input and the weights. Complex weights make the input complex, and a correlation conjugates them. */
function operands(input: Operand, weights: Operand, isReversed: boolean): NDArray[] {
  const [x, w] = [nd.asarray(input), nd.asarray(weights)];
  return isComplex(w) ? [nd.asarray(x, nd.promote_types(x.dtype, "complex64")), isReversed ? w : w.conj()] : [x, w];
}

const withWindow =
  (isReversed: boolean) =>
  (input: Operand, weights: Operand, output: Output = null, mode: Mode = "reflect", cval: Operand = 0, origin: PerAxis = 0, axes: PerAxis | null = null): NDArray => {
    const [x, w] = operands(input, weights, isReversed);
    const [window, origins] = onAllAxes(x, isReversed ? nd.flip(w) : w, origin, axes);
    return deliver(weightedSums(x, window, borders(window.shape, origins, isReversed), mode, cval, dtypeOf(output, x)), output, x);
  };

const withLine =
  (isReversed: boolean) =>
  (input: Operand, weights: Operand, axis: number = -1, output: Output = null, mode: Mode = "reflect", cval: Operand = 0, origin: number = 0): NDArray => {
    const [x, w] = operands(input, weights, isReversed);
    return deliver(sumsAlong(x, w, axisOf(axis, x), mode, cval, dtypeOf(output, x), origin, isReversed), output, x);
  };

/** Adds in NumPy's order, so that a flat part of an integer image is cut as in SciPy. */
function total(values: number[]): number {
  const whole = values.length & ~7;
  const lanes = tabulate(8, () => 0);
  values.slice(0, whole).forEach((value, at) => (lanes[at % 8] += value));
  const [a, b, c, d, e, f, g, h] = lanes;
  return values.slice(whole).reduce((sum, value) => sum + value, a + b + (c + d) + (e + f + (g + h)));
}

/** The samples of a Gaussian's derivative. Those follow from the recurrence of Hermite's polynomials. */
function gaussian(sigma: number, order: number, radius: number): Float64Array {
  const variance = sigma * sigma;
  const bell = tabulate(2 * radius + 1, (at) => Math.exp((-0.5 / variance) * (at - radius) ** 2));
  const sum = total(bell);
  return Float64Array.from(bell, (height, at) => {
    let [previous, value] = [0, height / sum];
    for (let n = 0; n < order; n++) [previous, value] = [value, -((at - radius) * value + n * previous) / variance];
    return value;
  });
}

function gaussian_filter(
  input: Operand,
  sigma: PerAxis,
  order: PerAxis = 0,
  output: Output = null,
  mode: Modes = "reflect",
  cval: Operand = 0,
  truncate: number = 4,
  radius: PerAxis | null = null,
  axes: PerAxis | null = null,
): NDArray {
  const image = nd.asarray(input);
  const own = axesOf(axes, image);
  const [sigmas, orders, radii] = Object.entries({ sigma, order, radius }).map(([name, value]) => perAxis(name, value as PerAxis, own.length));
  return separably(image, own, output, mode, (x, axis, edge, dtype, at) => {
    const deviation = real("sigma", sigmas[at]);
    if (deviation <= 1e-15) return x;
    const reach = integer("radius", radii[at] ?? Math.trunc(real("truncate", truncate) * deviation + 0.5), 0, 2 ** 22);
    return sumsAlong(x, gaussian(deviation, integer("order", orders[at], 0, 99), reach), axis, edge, cval, dtype, 0, true);
  });
}

export const linear = composites("ndimage.", {
  /**
   * `ndimage.correlate(input, weights, output=null, mode="reflect", cval=0, origin=0, *, axes=null)`
   *
   * The sum of each element's neighbourhood, times the conjugates of `weights`.
   */
  correlate: ["input weights output mode cval origin *axes", withWindow(false)],
  /**
   * `ndimage.convolve(input, weights, output=null, mode="reflect", cval=0, origin=0, *, axes=null)`
   *
   * The sum of each element's neighbourhood, times the reversed `weights`.
   */
  convolve: ["input weights output mode cval origin *axes", withWindow(true)],
  /**
   * `ndimage.correlate1d(input, weights, axis=-1, output=null, mode="reflect", cval=0, origin=0)`
   *
   * As `correlate`, with a vector of weights along one axis.
   */
  correlate1d: ["input weights axis output mode cval origin", withLine(false)],
  /**
   * `ndimage.convolve1d(input, weights, axis=-1, output=null, mode="reflect", cval=0, origin=0)`
   *
   * As `convolve`, with a vector of weights along one axis.
   */
  convolve1d: ["input weights axis output mode cval origin", withLine(true)],
  /**
   * `ndimage.gaussian_filter(input, sigma, order=0, output=null, mode="reflect", cval=0, truncate=4, *, radius=null, axes=null)`
   *
   * The convolution with a Gaussian, or with its derivatives of some `order`. It is cut off at `truncate` times `sigma`.
   */
  gaussian_filter: ["input sigma order output mode cval truncate *radius *axes", gaussian_filter],
  /**
   * `ndimage.gaussian_filter1d(input, sigma, axis=-1, order=0, output=null, mode="reflect", cval=0, truncate=4, *, radius=null)`
   *
   * As `gaussian_filter`, along one axis.
   */
  gaussian_filter1d: [
    "input sigma axis order output mode cval truncate *radius",
    (input: Operand, sigma: number, axis: number = -1, order: number = 0, output: Output = null, mode: Mode = "reflect", cval: Operand = 0, truncate: number = 4, radius: number | null = null) => {
      ensure(real("sigma", sigma) > 0, "sigma must be positive");
      return gaussian_filter(input, sigma, order, output, mode, cval, truncate, radius, axis);
    },
  ],
  /**
   * `ndimage.uniform_filter(input, size=3, output=null, mode="reflect", cval=0, origin=0, *, axes=null)`
   *
   * The mean of a box around each element.
   */
  uniform_filter: [
    "input size output mode cval origin *axes",
    (input: Operand, size: PerAxis = 3, output: Output = null, mode: Modes = "reflect", cval: Operand = 0, origin: PerAxis = 0, axes: PerAxis | null = null) => {
      const image = nd.asarray(input);
      const own = axesOf(axes, image);
      const [sizes, origins] = [perAxis("size", size, own.length), perAxis("origin", origin, own.length)];
      return separably(image, own, output, mode, (x, axis, edge, dtype, at) => {
        const length = integer("size", sizes[at]);
        return length > 1 ? sumsAlong(x, new Float64Array(length).fill(1), axis, edge, cval, dtype, origins[at]).divide(length) : x;
      });
    },
  ],
  /**
   * `ndimage.sobel(input, axis=-1, output=null, mode="reflect", cval=0)`
   *
   * The central difference along `axis`, smoothed along the others.
   */
  sobel: [
    "input axis output mode cval",
    (input: Operand, axis: number = -1, output: Output = null, mode: Modes = "reflect", cval: Operand = 0) => {
      const image = nd.asarray(input);
      const [axes, modes] = [[...new Set([axisOf(axis, image), ...axesOf(null, image)])], perAxis<Mode>("mode", mode, image.ndim)];
      return separably(image, axes, output, mode, (x, own, _, dtype, at) => sumsAlong(x, at > 0 ? [1, 2, 1] : [-1, 0, 1], own, modes[own], cval, dtype));
    },
  ],
  /**
   * `ndimage.laplace(input, output=null, mode="reflect", cval=0, *, axes=null)`
   *
   * The sum of the second differences along the axes.
   */
  laplace: [
    "input output mode cval *axes",
    (input: Operand, output: Output = null, mode: Modes = "reflect", cval: Operand = 0, axes: PerAxis | null = null) => {
      const image = nd.asarray(input);
      return separably(image, axesOf(axes, image), output, mode, (sum, axis, edge, dtype, at) => {
        const term = truncated(sumsAlong(image, [1, -2, 1], axis, edge, cval, dtype), dtype);
        return at > 0 ? sum.add(term) : term;
      });
    },
  ],
});
