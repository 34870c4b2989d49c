// `pad`, one axis after another.
import { broadcast_to, isArray, isPlainObject, pad } from "./core.js";
import { type Arguments, type Context, type Definition, linear } from "./context.js";
import { numbers, onHost, positions, upload } from "./host.js";
import { Unsupported, isComplex, isFloat, range } from "./library.js";
import { Real } from "./real.js";

/** A `[before, after]` pair for each axis. */
function pairs(value: unknown, rank: number): number[][] {
  const flat = numbers(broadcast_to(onHost(value), [rank, 2]));
  return range(rank).map((axis) => flat.slice(2 * axis, 2 * axis + 2));
}

function widthsOf(given: unknown, rank: number): number[][] {
  const isByAxis = isPlainObject(given) && !isArray(given);
  if (!isByAxis) return pairs(given, rank);
  const widths = pairs(0, rank);
  for (const [axis, width] of Object.entries(given as object)) widths[(Number(axis) + rank) % rank] = pairs(width, 1)[0];
  return widths;
}

/** The modes that only repeat elements. */
function repeated(x: Real, axis: number, widths: number[], mode: string): Real {
  return x.take(x.wrap(upload(x.library, pad(positions([x.shape[axis]]), widths, mode as "edge"))), axis);
}

/** Reflects through each end, by at most one period at a time. */
function oddlyReflected(x: Real, axis: number, widths: number[], mode: string): Real {
  const period = x.shape[axis] - Number(mode === "reflect");
  if (x.shape[axis] === 1) return repeated(x, axis, widths, "edge");
  for (let left = widths; left[0] + left[1] > 0; left = left.map((width) => Math.max(0, width - period))) {
    const [before, after] = left.map((width) => Math.min(width, period));
    const [length, skip] = [x.shape[axis], Number(mode === "reflect")];
    const side = (edge: number, sources: number[]): Real =>
      sources.length > 0 ? x.take([edge], axis).mul(2).sub(x.take(sources, axis)) : x.take([], axis);
    const first = side(0, range(before).map((at) => before - 1 + skip - at));
    x = Real.concatenate([first, x, side(length - 1, range(after).map((at) => length - 1 - skip - at))], axis);
  }
  return x;
}

function statistic(x: Real, axis: number, mode: string): Real {
  const length = x.shape[axis];
  if (mode === "mean") return x.sum([axis]).div(length);
  const sorted = x.sort(axis);
  const at = (position: number): Real => sorted.take([position], axis);
  const last = at(length - 1);
  const value = mode === "maximum" ? last : mode === "minimum" ? at(0) : at((length - 1) >> 1).add(at(length >> 1)).div(2);
  return isFloat(x.dtype) ? value.unless(last.isNan(), last) : value;
}

function padded(load: (value: unknown) => Real, args: Arguments, { result }: Context): Real {
  let x = load(args.array);
  const { rank } = x;
  const mode = String(args.mode ?? "constant");
  const isOrdered = ["maximum", "minimum", "median"].includes(mode);
  const isRounded = ["mean", "median", "linear_ramp"].includes(mode) && !isFloat(x.dtype);
  const isOdd = args.reflect_type === "odd";
  if (isRounded || (isOrdered && isComplex(result.dtype)) || (isOdd && result.dtype === "bool")) throw new Unsupported();
  const given = (axis: number, side: number): Real =>
    load(args.constant_values ?? args.end_values ?? 0).broadcast([rank, 2]).flat().take(2 * axis + side);

  function border(axis: number, side: number, width: number): Real {
    const length = x.shape[axis];
    if (mode === "constant" || mode === "empty") return given(axis, side);
    if (mode === "linear_ramp") {
      const steps = range(width).map((at) => (side ? width - 1 - at : at) / width);
      const end = given(axis, side);
      return x.take([side * (length - 1)], axis).sub(end).mul(x.constant(steps).along(axis, x)).add(end);
    }
    const count = Math.min(length, pairs(args.stat_length ?? length, rank)[axis][side]);
    if (count === 0) throw new Unsupported();
    return statistic(x.take(range(count).map((at) => at + side * (length - count)), axis), axis, mode);
  }

  widthsOf(args.pad_width, rank).forEach((widths, axis) => {
    if (widths[0] + widths[1] === 0) return;
    if (isOdd) x = oddlyReflected(x, axis, widths, mode);
    else if (["edge", "wrap", "reflect", "symmetric"].includes(mode)) x = repeated(x, axis, widths, mode);
    else {
      const [before, after] = widths.map((width, side) =>
        (width > 0 ? border(axis, side, width) : x.constant(0)).broadcast(x.shape.with(axis, width)),
      );
      x = Real.concatenate([before, x, after], axis);
    }
  });
  return x;
}

export const PADDING: Record<string, Definition> = {
  pad: linear(["array", "constant_values", "end_values"], padded),
};
