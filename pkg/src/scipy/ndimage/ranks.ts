// Filters that pick one element of each window: the least, the greatest or the median.
import * as nd from "../../numpy.js";
import { RuntimeError, TypeError, iinfo, scope } from "../../numpy.js";
import crate from "../../generated/functions.js";
import { derivativeCount } from "../../tracing.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure, isComplex } from "../arguments.js";
import { composites } from "../../composite.js";
import { type PerAxis, axesOf, integer, isInexact, numbers, perAxis, tabulate } from "./arguments.js";
import { onAllAxes } from "./correlation.js";
import { type Modes, separably } from "./linear.js";
import { type Output, deliver } from "./output.js";
import { type Mode, block, borders, coordinatesOf, fold, onAxis, padded } from "./windows.js";

type Pick = (a: NDArray, b: NDArray) => NDArray;
/** Gives the result from the padded input, the places of a window's elements, and the result's shape. */
type Select = (whole: NDArray, places: number[][], shape: readonly number[]) => NDArray;

/** A larger window is quicker to slide than to pass through a sorting network. */
const LARGEST_NETWORK = 32;
/** The results that a band has at least. */
const BAND = 2 ** 14;

/** Under a derivative, one operand is selected. A border repeats elements, and `pick` would take such a tie for a kink. */
const selecting =
  (pick: Pick): Pick =>
  (a, b) => {
    const picked = pick(a, b);
    return derivativeCount() === 0 ? picked : nd.where(picked.equal(a), a, nd.where(picked.equal(b), b, picked));
  };

const [least, leastNumber, greatest] = [nd.minimum, nd.fmin, nd.maximum].map(selecting);

/** The coordinates of the true elements of a footprint on the host. */
export const placesOf = (footprint: NDArray): number[][] =>
  numbers(footprint).flatMap((value, at) => (value === 0 ? [] : [coordinatesOf(at, footprint.shape)]));

/** The array with its border, in which `cval` is the nearest value that its dtype holds. */
function bordered(x: NDArray, widths: number[][], mode: Mode, cval: number): NDArray {
  if (isComplex(x)) throw new TypeError("input must be real");
  if (isInexact(x)) return padded(x, widths, mode, cval);
  const { min, max } = x.dtype === "bool" ? { min: 0, max: 1 } : iinfo(x.dtype);
  const [value] = numbers(cval);
  return padded(x, widths, mode, value < min ? min : value > max ? max : Math.trunc(value));
}

/** Batcher's merge exchange, as pairs of wires. It is Algorithm 5.2.2M in Knuth's The Art of Computer Programming. */
function sortingNetwork(count: number): number[][] {
  const pairs = [];
  const top = 2 ** (Math.ceil(Math.log2(count)) - 1);
  for (let p = top; p >= 1; p /= 2) {
    for (let q = 2 * top, r = 0, distance = p; q > p; q /= 2, r = p, distance = q - p) {
      for (let wire = 0; wire + distance < count; wire++) if ((wire & p) === r) pairs.push([wire, wire + distance]);
    }
  }
  return pairs;
}

/** The elementwise median of some arrays, by those comparisons of a sorting network that bear on it. NaN sorts last. */
function middleOf(wires: NDArray[]): NDArray {
  const middle = wires.length >> 1;
  const needed = new Set([middle]);
  const steps = [];
  for (const [low, high] of sortingNetwork(wires.length).reverse()) {
    if (!needed.has(low) && !needed.has(high)) continue;
    steps.unshift([low, high, needed.has(low), needed.has(high)] as const);
    needed.add(low).add(high);
  }
  for (const [low, high, needsLow, needsHigh] of steps) {
    const [a, b] = [wires[low], wires[high]];
    if (needsLow) wires[low] = leastNumber(a, b);
    if (needsHigh) wires[high] = greatest(a, b);
    a.dispose();
    b.dispose();
  }
  return wires[middle];
}

/** Works in bands along the first axis, so that the wires of one band stay in the cache. */
const byNetwork: Select = (whole, places, [length, ...rest]) => {
  const size = rest.reduce((product, own) => product * own, length);
  const rows = Math.ceil(length / Math.min(places.length, size / BAND));
  const band = (start: number): NDArray => {
    const [part, lengths] = [whole.get(`${start}:`), [Math.min(rows, length - start), ...rest]];
    return middleOf(places.map((place) => block(part, place, lengths)));
  };
  return nd.concatenate(tabulate(Math.ceil(length / rows), (at) => scope(() => band(at * rows))));
};

/** Sorts all elements once. The crate then follows the median as the window slides along its longest axis. */
const bySliding: Select = (whole, places, shape) => {
  const spans = whole.shape.map((own, axis) => own - shape[axis]);
  const longest = spans.lastIndexOf(Math.max(...spans));
  const order = [...spans.keys()].filter((axis) => axis !== longest).concat(longest);
  const turned = whole.transpose(order);
  const offsets = Int32Array.from(places, (place) => order.reduce((offset, axis) => offset * whole.shape[axis] + place[axis], 0)).sort();
  const runs = [...offsets].flatMap((offset, at) => [offsets[at - 1] === offset - 1 ? [] : offset, offsets[at + 1] === offset + 1 ? [] : offset + 1].flat());
  const flat = turned.ravel();
  const picked = crate.medians(flat.argsort().astype("int32"), nd.asarray(Int32Array.from(runs)).reshape([-1, 2]));
  return flat.take(block(nd.moveaxis(picked.reshape(turned.shape), -1, longest), shape.map(() => 0), shape));
};

const median: Select = (whole, places, shape) => (places.length > LARGEST_NETWORK ? bySliding : byNetwork)(whole, places, shape);

/** The filter that selects from each window. `pick` chooses between two, if the selection can be made one axis at a time. */
const filterOf =
  (select: Select, pick?: Pick) =>
  (
    input: Operand,
    size: PerAxis | null = null,
    footprint: Operand | null = null,
    output: Output = null,
    mode: Modes = "reflect",
    cval: number = 0,
    origin: PerAxis = 0,
    axes: PerAxis | null = null,
  ): NDArray => {
    const image = nd.asarray(input);
    const own = axesOf(axes, image);
    ensure(size !== null || footprint !== null, "size or footprint must be given", RuntimeError);
    const given = footprint === null ? null : nd.asarray(footprint);
    const sizes = perAxis("size", given?.shape ?? (size as PerAxis), own.length).map((length) => integer("size", length, 1));
    if (pick && (!given || !numbers(given).includes(0))) {
      const origins = perAxis("origin", origin, own.length);
      return separably(image, own, output, mode, (x, axis, edge, _, at) => {
        let result = bordered(x, borders(onAxis(x, axis, sizes[at], 1), onAxis(x, axis, origins[at], 0)), edge, cval);
        // Each step joins two runs, which doubles their length.
        for (let run = 1; run < sizes[at]; run *= 2) {
          const step = Math.min(run, sizes[at] - run);
          result = pick(result.get(...onAxis(x, axis, `:${-step}`, ":")), result.get(...onAxis(x, axis, `${step}:`, ":")));
        }
        return result;
      });
    }
    const [window, origins] = onAllAxes(image, given ?? nd.broadcast_to(true, sizes), origin, axes);
    integer("the window's size", window.size, 1, 2 ** 22);
    const places = placesOf(window);
    ensure(places.length > 0, "footprint must have a true element");
    const whole = bordered(image, borders(window.shape, origins), mode as Mode, cval);
    return deliver(image.ndim > 0 && image.size > 0 ? select(whole, places, image.shape) : image, output, image);
  };

/** Combines the elements of each window in turn. */
export const folding =
  (pick: Pick): Select =>
  (whole, places, shape) => {
    const result = fold(places, (place) => block(whole, place, shape), pick);
    return places.length > 1 ? result : result.copy();
  };

const PARAMETERS = "input size footprint output mode cval origin *axes";

export const ranks = composites("ndimage.", {
  /**
   * `ndimage.minimum_filter(input, size=null, footprint=null, output=null, mode="reflect", cval=0, origin=0, *, axes=null)`
   *
   * The least value in a box of `size`, or under a `footprint`, around each element.
   */
  minimum_filter: [PARAMETERS, filterOf(folding(least), least)],
  /**
   * `ndimage.maximum_filter(input, size=null, footprint=null, output=null, mode="reflect", cval=0, origin=0, *, axes=null)`
   *
   * The greatest value in a box of `size`, or under a `footprint`, around each element.
   */
  maximum_filter: [PARAMETERS, filterOf(folding(greatest), greatest)],
  /**
   * `ndimage.median_filter(input, size=null, footprint=null, output=null, mode="reflect", cval=0, origin=0, *, axes=null)`
   *
   * The median of a box of `size`, or under a `footprint`, around each element. Of two middle values it is the greater.
   */
  median_filter: [PARAMETERS, filterOf(median)],
});
