// Boolean images: erosion, dilation and connected components.
import * as nd from "../../numpy.js";
import { RuntimeError, while_loop } from "../../numpy.js";
import crate from "../../generated/functions.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure } from "../arguments.js";
import { composites } from "../../composite.js";
import { type PerAxis, axesOf, integer, numbers, tabulate } from "./arguments.js";
import { onAllAxes } from "./correlation.js";
import { type Output, deliver } from "./output.js";
import { folding, placesOf } from "./ranks.js";
import { block, borders, coordinatesOf, padded } from "./windows.js";

/** The given structure, or by default the centre and its nearest neighbours along each axis. */
function structureOf(structure: Operand | null, axes: number): NDArray {
  if (structure !== null) return nd.asarray(structure);
  const shape = tabulate(integer("the number of axes", axes, 0, 12), () => 3);
  const isNear = (at: number): number => Number(coordinatesOf(at, shape).filter((place) => place !== 1).length < 2);
  return nd.asarray(Uint8Array.from(tabulate(3 ** axes, isNear))).reshape(shape);
}

const morphing =
  (dilates: boolean) =>
  (
    input: Operand,
    structure: Operand | null = null,
    iterations: number = 1,
    mask: Operand | null = null,
    output: Output = null,
    border_value: number | boolean = 0,
    origin: PerAxis = 0,
    brute_force: boolean = false,
    axes: PerAxis | null = null,
  ): NDArray => {
    // SciPy's two methods give the same result.
    integer("brute_force", brute_force, 0, 1);
    const image = nd.not_equal(input, 0);
    const given = structureOf(structure, axesOf(axes, image).length);
    const [window, origins] = onAllAxes(image, dilates ? nd.flip(given) : given, origin, axes);
    const [places, widths] = [placesOf(window), borders(window.shape, origins, dilates)];
    ensure(mask === null || `${nd.shape(mask)}` === `${image.shape}`, "mask must have the shape of input", RuntimeError);
    const combine = folding(dilates ? nd.logical_or : nd.logical_and);
    function step(x: NDArray): NDArray {
      const whole = padded(x, widths, "constant", numbers(border_value)[0] !== 0);
      const next = places.length > 0 ? combine(whole, places, x.shape) : nd.full_like(x, !dilates);
      return mask === null ? next : nd.where(mask, next, x);
    }
    const most = integer("iterations", iterations);
    if (most === 1) return deliver(step(image), output, image);
    // Without its centre, a structure can make the image alternate for ever.
    const hasCentre = places.some((place) => place.every((at, axis) => at === widths[axis][0]));
    ensure(most > 0 || hasCentre, "iterations must be positive for a structure without its centre");
    const [result] = while_loop(
      ([, hasChanged, count]) => hasChanged.logical_and(count.less(most > 0 ? most : Infinity)),
      ([x, , count]) => {
        const next = step(x);
        return [next, next.not_equal(x).any(), count.add(1)];
      },
      [image, nd.asarray(true), nd.asarray(0)],
    );
    return deliver(result, output, image);
  };

const PARAMETERS = "input structure iterations mask output border_value origin brute_force *axes";

export const morphology = composites("ndimage.", {
  /**
   * `ndimage.binary_erosion(input, structure=null, iterations=1, mask=null, output=null, border_value=0, origin=0, brute_force=false, *, axes=null)`
   *
   * True where all of `structure` fits within the true elements. With `iterations` below 1 it repeats until nothing changes.
   */
  binary_erosion: [PARAMETERS, morphing(false)],
  /**
   * `ndimage.binary_dilation(input, structure=null, iterations=1, mask=null, output=null, border_value=0, origin=0, brute_force=false, *, axes=null)`
   *
   * True wherever `structure` reaches from a true element. With `iterations` below 1 it repeats until nothing changes.
   */
  binary_dilation: [PARAMETERS, morphing(true)],
  /**
   * `ndimage.label(input, structure=null)`
   *
   * `[labels, count]`: the connected sets of elements other than 0, numbered from 1 as int32, and their number as a 0-d array.
   */
  label: [
    "input structure !output",
    (input: Operand, structure: Operand | null = null): [NDArray, NDArray] => {
      const image = nd.not_equal(input, 0);
      const [window, ones] = [structureOf(structure, image.ndim), image.shape.map(() => 1)];
      const places = placesOf(window);
      const isSymmetric = `${places}` === `${placesOf(nd.flip(window))}`;
      ensure(`${window.shape}` === `${ones.map(() => 3)}` && isSymmetric, "structure must be symmetric, with length 3 on each axis");
      // An empty border keeps the ends of neighbouring rows apart.
      const whole = padded(image, borders(window.shape, ones.map(() => 0)));
      const offsets = Int32Array.from(places, (place) => place.reduce((offset, at, axis) => offset * whole.shape[axis] + at - 1, 0));
      const labels = block(crate.components(whole, offsets), ones, image.shape).copy();
      return [labels, labels.max({ initial: 0 }).astype("int64")];
    },
  ],
});
