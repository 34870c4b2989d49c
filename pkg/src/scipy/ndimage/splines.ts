// Values between the samples of an array, by B-splines of order 0, 1 or 3 with SciPy's boundary modes.
import * as nd from "../../numpy.js";
import { RuntimeError } from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure } from "../arguments.js";
import { oneOf, tabulate } from "./arguments.js";
import { sumsAlong } from "./correlation.js";
import { type Output, deliver, dtypeOf, saturated, workingDType } from "./output.js";
import { type Mode, coordinatesOf, fold, modeOf, padded } from "./windows.js";

/** The parameters that all the interpolating functions share. */
export type Interpolation = [output?: Output, order?: number, mode?: Mode, cval?: Operand, prefilter?: boolean];

/** The pole of the filter that turns samples into a cubic spline's coefficients. */
const POLE = Math.sqrt(3) - 2;
/** Beyond this distance that filter's response is below the rounding of float64. */
const REACH = 29;
/** The border that SciPy adds before that filter, in the modes that have no exact form of it. */
const MARGIN = 12;
/** The terms of a value, and the size of the border, grow as a power of the axes. */
const MOST_AXES = 5;

/** A cubic spline's coefficients along one axis. The response is applied as taps, which the GPU can do too. */
function prefiltered(x: NDArray, axis: number, mode: Mode): NDArray {
  const taps = tabulate(2 * REACH + 1, (at) => Math.sqrt(3) * POLE ** Math.abs(at - REACH));
  const filter = (array: NDArray, along: number): NDArray => sumsAlong(array, taps, along, mode, 0, x.dtype);
  const length = x.shape[axis];
  if (length > REACH) return filter(x, axis);
  // The border would be larger than a short axis, so the filter becomes a matrix.
  return nd.moveaxis(nd.tensordot(filter(nd.eye(length, { dtype: x.dtype }), 0), x, [1, axis]), 0, axis);
}

/** Brings coordinates to within 1 of the `length` samples, in the modes that repeat them. */
function folded(position: NDArray, length: number, mode: Mode): NDArray {
  if (length < 2) return position.multiply(0);
  if (mode === "grid-wrap") return position.remainder(length);
  if (mode === "wrap") {
    // The first and the last sample share a place. SciPy comes to the last from the left, and to the first from the right.
    const last = length - 1;
    return nd.where(position.less(0), position.fmod(last).add(last), nd.where(position.greater(last), position.fmod(last), position));
  }
  const isMirror = mode === "mirror";
  const phase = position.remainder(2 * length - (isMirror ? 2 : 0));
  const turn = isMirror ? nd.where(position.less(0), length - 1, length) : length;
  return nd.where(phase.less(turn), phase, nd.subtract(2 * length - (isMirror ? 2 : 1), phase));
}

/** The weights of the `order + 1` nearest coefficients, for the distances `t` past a sample. */
function weightsOf(t: NDArray, order: number): NDArray[] {
  const s = nd.subtract(1, t);
  if (order === 1) return [s, nd.subtract(1, s)];
  const inner = (u: NDArray): NDArray => u.square().multiply(u.subtract(2)).multiply(3).add(4).divide(6);
  const weights = [s.square().multiply(s).divide(6), inner(t), inner(s)];
  // As in SciPy the last is what remains of 1, so that halves of integers are rounded alike.
  return [...weights, weights.reduce((rest, weight) => rest.subtract(weight), nd.ones([], t.dtype))];
}

/**
 * The values at positions on the leading axes of `input`, which broadcast together. Any further axes of the input follow
 * theirs in the result. `finish` rearranges that.
 */
export function interpolate(
  input: NDArray,
  positions: NDArray[],
  [output = null, order = 3, mode = "constant", cval = 0, prefilter = true]: Interpolation,
  finish = (result: NDArray): NDArray => result,
): NDArray {
  const [axes, dtype] = [positions.length, dtypeOf(output, input)];
  ensure(axes > 0 && input.size > 0, "input must have an axis and elements");
  ensure(axes <= MOST_AXES, `input may have at most ${MOST_AXES} axes`);
  oneOf("order", order, [0, 1, 3], RuntimeError);
  const [isFilled, isClipped] = [modeOf(mode) === "grid-constant", mode === "nearest"];
  const around = (width: number): number[][] => tabulate(input.ndim, (axis) => (axis < axes ? [width, width] : [0, 0]));
  const edge = mode === "constant" || mode === "wrap" ? "mirror" : mode;
  let x = nd.asarray(input, workingDType(input, dtype));
  let margin = 0;
  if (order === 3 && prefilter) {
    margin = isFilled || isClipped ? MARGIN : 0;
    x = padded(x, around(margin), mode, cval);
    for (let axis = 0; axis < axes; axis++) x = prefiltered(x, axis, isFilled ? "mirror" : isClipped ? "reflect" : edge);
  }
  // With this border, all the coefficients of a point lie at fixed offsets from its first.
  const half = order >> 1;
  const border = half + (isFilled || isClipped ? 3 : 1);
  x = padded(x, around(border), edge, cval);

  const trailing = x.shape.slice(axes);
  const spread = (array: NDArray): NDArray => array.get("...", ...trailing.map(() => null));
  const weights: NDArray[][] = [];
  let [first, isInside] = [nd.zeros([], "int32"), nd.asarray(true)];
  const precision = nd.real(x).dtype;
  positions.forEach((own, axis) => {
    const given = nd.asarray(own, nd.promote_types(own.dtype, precision));
    const last = input.shape[axis] - 1;
    const position =
      mode === "constant" ? given.clip(0, last)
      : isFilled || isClipped ? given.clip(-margin - half - 2, last + margin + half + 1)
      : folded(given, last + 1, mode);
    if (mode === "constant") isInside = isInside.logical_and(position.equal(given));
    const sample = (order === 0 ? position.add(0.5) : position).floor();
    first = first.multiply(BigInt(x.shape[axis])).add(sample.astype("int32").add(BigInt(margin + border - half)));
    if (order > 0) weights.push(weightsOf(position.subtract(sample), order).map((weight) => spread(nd.asarray(weight, precision))));
  });

  const flat = x.reshape([-1, ...trailing]);
  const taps = positions.map(() => order + 1);
  const term = (place: number[]): NDArray => {
    const offset = place.reduce((sum, at, axis) => sum * x.shape[axis] + at);
    return weights.reduce((value, own, axis) => value.multiply(own[place[axis]]), flat.get(`${offset}:`).take(first, 0, { mode: "clip" }));
  };
  const sums = fold(tabulate((order + 1) ** axes, (at) => coordinatesOf(at, taps)), term, nd.add);
  const result = mode === "constant" ? nd.where(spread(isInside), sums, cval) : sums;
  return deliver(finish(saturated(result, dtype)), output, input);
}
