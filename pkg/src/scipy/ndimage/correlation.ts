// Weighted sums over windows, with SciPy's borders and its treatment of integers and zero weights.
import * as nd from "../../numpy.js";
import { RuntimeError } from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { DType, Operand } from "../../types.js";
import { ensure } from "../arguments.js";
import { type PerAxis, axesOf, isInexact, numbersAtHand, perAxis, tabulate } from "./arguments.js";
import { workingDType } from "./output.js";
import { type Mode, block, borders, coordinatesOf, fold, onAxis, padded, slide } from "./windows.js";

/** A window for some axes as one for all, with its origin on each. As in SciPy, the order of `axes` does not turn the window. */
export function onAllAxes(x: NDArray, window: NDArray, origin: PerAxis, axes: PerAxis | null): [NDArray, number[]] {
  const own = axesOf(axes, x);
  const origins = perAxis("origin", origin, own.length);
  ensure(window.ndim === own.length, `the window must have ${own.length} axes`, RuntimeError);
  if (own.length === x.ndim) return [window, origins];
  const keys = tabulate(x.ndim, (axis) => (own.includes(axis) ? ":" : null));
  return [window.get(...keys), keys.map((_, axis) => origins[own.indexOf(axis)] ?? 0)];
}

/**
 * The sums of each window of `x` with `weights`, precise enough for a result of `dtype`. `isLine` picks the rules of
 * SciPy's filters along one axis.
 */
export function weightedSums(x: NDArray, weights: NDArray, widths: number[][], mode: Mode, cval: Operand, dtype: DType, isLine = false): NDArray {
  const wide = workingDType(x, dtype);
  const whole = padded(nd.asarray(x, wide), widths, mode, cval);
  const taps = numbersAtHand(weights) ?? [];
  // The cut to an integer shows the last bit of a sum, and SciPy passes over a zero weight, which a NaN would show.
  const showsOrder = !isInexact({ dtype }) && !taps.every(Number.isInteger);
  const showsZeros = !isLine && taps.includes(0) && !numbersAtHand(nd.isfinite(whole).all())?.[0];
  if (!showsOrder && !showsZeros) return slide(whole, nd.asarray(weights, wide));

  const shifted = (at: number): NDArray => block(whole, coordinatesOf(at, weights.shape), x.shape);
  const last = taps.length - 1;
  const sign = isLine && last % 2 === 0 ? [1, -1].find((own) => taps.every((tap, at) => tap === own * taps[last - at])) : 0;
  // These are SciPy's terms, in its order. Equal or opposite taps of a line share one product.
  const others = tabulate(sign ? last / 2 : last, Number);
  const order = isLine ? [others.length, ...others] : [...others, last].filter((at) => taps[at] !== 0);
  const term = (at: number): NDArray =>
    (sign && 2 * at < last ? (sign > 0 ? nd.add : nd.subtract)(shifted(at), shifted(last - at)) : shifted(at)).multiply(taps[at]);
  return order.length > 0 ? fold(order, term, nd.add) : nd.zeros(x.shape, wide);
}

/** As `weightedSums`, with a vector of weights along one axis. A convolution reverses them. */
export function sumsAlong(x: NDArray, weights: Operand, axis: number, mode: Mode, cval: Operand, dtype: DType, origin = 0, isReversed = false): NDArray {
  // Each tap takes a view, whose cost grows with the number of axes.
  if (x.ndim > 3 && typeof x.size === "number") {
    const count = (lengths: readonly number[]): number => lengths.reduce((total, length) => total * length, 1);
    const lines = x.reshape([count(x.shape.slice(0, axis)), x.shape[axis], count(x.shape.slice(axis + 1))]);
    return sumsAlong(lines, weights, 1, mode, cval, dtype, origin, isReversed).reshape(x.shape);
  }
  const line = nd.asarray(weights);
  ensure(line.ndim === 1 && line.size > 0, "weights must be a vector with elements", RuntimeError);
  const window = (isReversed ? nd.flip(line) : line).get(...onAxis(x, axis, ":", null));
  return weightedSums(x, window, borders(window.shape, onAxis(x, axis, origin, 0), isReversed), mode, cval, dtype, true);
}
