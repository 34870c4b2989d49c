// NumPy's package `lib`.
import { storedView } from "./attributes.js";
import { composites, ensure } from "./composite.js";
import { emath } from "./emath.js";
import { AxisError, TypeError } from "./errors.js";
import { wrap } from "./general.js";
import { asarray, broadcast_to, sliding_window_view } from "./generated/functions.js";
import type { NDArray } from "./ndarray.js";
import { View } from "./storage.js";
import type { Operand, Shape } from "./types.js";

type Whole = number | bigint;

function normalized(axis: Whole, ndim: Whole, prefix: string | null = null): number {
  const [own, rank] = [Number(axis), Number(ndim)];
  ensure(Number.isInteger(own) && Number.isInteger(rank), "expected integers", TypeError);
  ensure(own >= -rank && own < rank, `${prefix ? `${prefix}: ` : ""}axis ${own} is out of bounds for an array of dimension ${rank}`, AxisError);
  return (own + rank) % rank;
}

const strides = composites("lib.stride_tricks.", {
  /**
   * A view of the same memory, with other lengths and other strides in bytes. It must lie within the
   * memory of `x.base`, or of `x`. A `shape` needs `strides`. Unless it is plain that no element occurs twice, it is read-only.
   *
   * `lib.stride_tricks.as_strided(x, shape=null, strides=null, subok=false, writeable=true)`
   */
  as_strided: ["x shape strides subok writeable", (x: Operand, shape: Shape | null = null, strides: readonly Whole[] | null = null, _subok?: boolean, writeable: boolean = true): NDArray => {
    const a: NDArray = asarray(x);
    const { storage, owner, dtype, offset, isWritable } = storedView(a);
    const lengths = broadcast_to(false, shape ?? a.shape).shape;
    const steps = Array.from(strides ?? (shape ? [] : a.strides), (stride) => Number(stride) / a.itemsize);
    ensure(steps.length === lengths.length && steps.every(Number.isSafeInteger), `expected a stride for each axis, in multiples of ${a.itemsize} bytes`);
    const isEmpty = lengths.includes(0);
    const axes = lengths.map((length, axis) => [length, length > 1 && !isEmpty ? steps[axis] : 0]);
    let [low, high, overlaps] = [offset, offset, false];
    for (const [length, step] of [...axes].sort((first, second) => Math.abs(first[1]) - Math.abs(second[1]))) {
      overlaps ||= length > 1 && Math.abs(step) <= high - low;
      if (step < 0) low += (length - 1) * step;
      else high += (length - 1) * step;
    }
    ensure(isEmpty || (low >= 0 && (high + 1) * a.itemsize <= storage.size), "the view would reach outside the array's memory");
    return wrap(new View(storage, owner, dtype, isEmpty ? 0 : offset, axes.flat(), isWritable && writeable && !overlaps));
  }],
});

const array_utils = composites("lib.array_utils.", {
  /**
   * An axis counted from the front, or an `AxisError`.
   *
   * `lib.array_utils.normalize_axis_index(axis, ndim, msg_prefix=null)`
   */
  normalize_axis_index: ["axis ndim msg_prefix", normalized],
  /**
   * As `normalize_axis_index`, for a list of axes.
   *
   * `lib.array_utils.normalize_axis_tuple(axis, ndim, argname=null, allow_duplicate=false)`
   */
  normalize_axis_tuple: ["axis ndim argname allow_duplicate", (axis: Whole | readonly Whole[], ndim: Whole, argname: string | null = null, allow_duplicate: boolean = false): number[] => {
    const axes = [axis].flat().map((own) => normalized(own, ndim, argname));
    ensure(allow_duplicate || new Set(axes).size === axes.length, "an axis is repeated");
    return axes;
  }],
});

/** Further tools, under the names that NumPy gives them. */
export const lib: {
  /** Another name for `emath`. */
  scimath: typeof emath;
  /** Views with other strides. */
  stride_tricks: typeof strides & {
    /** Another name for `sliding_window_view`. */
    sliding_window_view: typeof sliding_window_view;
  };
  /** Checks of axes. */
  array_utils: typeof array_utils;
} = { scimath: emath, stride_tricks: { ...strides, sliding_window_view }, array_utils };
