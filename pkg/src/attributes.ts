// What an array's view tells of its memory.
import { widthOf } from "./dtype-info.js";
import { TypeError } from "./errors.js";
import { IDS } from "./generated/methods.js";
import { invoke } from "./module.js";
import { naming } from "./naming.js";
import { type NDArray, internals } from "./ndarray.js";
import { DTYPES, OPAQUE, type View, sizeOf } from "./storage.js";

export function storedView(array: NDArray): View {
  const view = internals.viewOf(array);
  if (!view || view.dtype === OPAQUE) throw new TypeError("only an NDArray that is neither lazy nor disposed has a place in memory");
  return view;
}

/** The attributes of an `NDArray` that may throw. */
export const attributes: Record<string, (array: NDArray) => unknown> = {
  mT: (array) => array.matrix_transpose(),
  flat: (array) => invoke(IDS.flat, [array]),
  itemsize: (array) => widthOf(array.dtype),
  nbytes: (array) => array.size * widthOf(array.dtype),
  strides: (array) => storedView(array).axes.filter((_, at) => at % 2 === 1).map((stride) => stride * array.itemsize),
  base(array) {
    const { base } = storedView(array).owner;
    return base !== array && internals.viewOf(base) ? base : null;
  },
};

/** The first byte of a view's elements, and the one after the last. */
function extent({ offset, axes, dtype }: View): [number, number] {
  const ends: [number, number] = [offset, offset + 1];
  for (let at = 0; at < axes.length; at += 2) ends[axes[at + 1] < 0 ? 0 : 1] += (axes[at] - 1) * axes[at + 1];
  return ends.map((end) => end * widthOf(DTYPES[dtype])) as typeof ends;
}

/** Whether two arrays lie in overlapping ranges of memory. They may still have no element in common. */
export function may_share_memory(a: NDArray, b: NDArray): boolean {
  const views = naming("may_share_memory", () => [a, b].map(storedView));
  const [first, second] = views.map(extent);
  return views[0].storage === views[1].storage && views.every(sizeOf) && first[0] < second[1] && second[0] < first[1];
}

/** For each `unit` bytes of a view's extent, 1 if an element covers them. */
function footprint(view: View, unit: number): Uint8Array {
  const { axes } = view;
  const [start, end] = extent(view);
  const width = widthOf(DTYPES[view.dtype]) / unit;
  const marks = new Uint8Array((end - start) / unit).fill(1, 0, width);
  // Each axis repeats what is marked so far. Doubling keeps that quick for overlapping windows too.
  let reach = width;
  for (let at = 0; at < axes.length; at += 2) {
    for (let done = 1; done < axes[at]; done *= 2) {
      const shift = Math.min(done, axes[at] - done) * Math.abs(axes[at + 1]) * width;
      for (let from = reach - 1; from >= 0; from--) marks[from + shift] |= marks[from];
      reach += shift;
    }
  }
  return marks;
}

/** Whether two arrays have a byte in common. */
export function shares_memory(a: NDArray, b: NDArray): boolean {
  const [first, second] = naming("shares_memory", () => [a, b].map(storedView));
  if (!may_share_memory(a, b)) return false;
  const unit = Math.min(a.itemsize, b.itemsize);
  const [others, shift] = [footprint(second, unit), (extent(first)[0] - extent(second)[0]) / unit];
  return footprint(first, unit).some((mark, at) => mark && others[at + shift]);
}
