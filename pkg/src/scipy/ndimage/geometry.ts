// ndimage's geometric transforms, each of which says where in the input its results lie.
import * as nd from "../../numpy.js";
import { RuntimeError } from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure, inexact } from "../arguments.js";
import { composites } from "../../composite.js";
import { type PerAxis, axesOf, integer, numbers, numbersAtHand, perAxis, real, tabulate } from "./arguments.js";
import { type Interpolation, interpolate } from "./splines.js";

const SHARED = "output order mode cval prefilter";

/** The coordinates along each axis of a shape, as arrays that broadcast together. */
const gridOf = (shape: readonly number[]): NDArray[] => nd.indices(shape, "float64", true) as NDArray[];

/** One value for each of `count` axes, which may be traced. */
const entriesOf = (values: Operand, count: number): NDArray[] => nd.unstack(nd.broadcast_to(values, [count]));

/** `matrix @ position + offset` for each position in a shape. */
function mapped(matrix: NDArray, offset: Operand, shape: readonly number[]): NDArray[] {
  const grid = gridOf(shape);
  return entriesOf(offset, matrix.shape[0]).map((start, row) => grid.reduce((sum, own, column) => sum.add(own.multiply(matrix.get(row, column))), start));
}

/** Exact at multiples of a right angle. */
function cosine(degrees: number): number {
  const value = Math.cos(((degrees % 360) * Math.PI) / 180);
  return degrees % 90 === 0 ? Math.round(value) : value;
}

/** Python's rounding, of halves to even. */
const rounded = (value: number): number => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

export const geometry = composites("ndimage.", {
  /**
   * `ndimage.map_coordinates(input, coordinates, output=null, order=3, mode="constant", cval=0, prefilter=true)`
   *
   * The values of a spline through `input`, at positions whose coordinates lie along the first axis of `coordinates`.
   */
  map_coordinates: [
    `input coordinates ${SHARED}`,
    (input: Operand, coordinates: Operand, ...rest: Interpolation) => {
      const [image, positions] = [nd.asarray(input), inexact(coordinates)];
      ensure(positions.ndim > 1 && positions.shape[0] === image.ndim, "coordinates must have an array for each axis of input", RuntimeError);
      return interpolate(image, nd.unstack(positions), rest);
    },
  ],
  /**
   * `ndimage.affine_transform(input, matrix, offset=0, output_shape=null, output=null, order=3, mode="constant", cval=0, prefilter=true)`
   *
   * The result at position `p` is the input's at `matrix @ p + offset`. The matrix may be a diagonal, or hold the offset in a last column.
   */
  affine_transform: [
    `input matrix offset output_shape ${SHARED}`,
    (input: Operand, matrix: Operand, offset: Operand = 0, output_shape: readonly number[] | null = null, ...rest: Interpolation) => {
      const [image, given] = [nd.asarray(input), nd.asarray(matrix)];
      const shape = numbers(output_shape ?? (rest[0] as NDArray | null)?.shape ?? image.shape);
      const [rows, columns] = [image.ndim, shape.length];
      const full = given.ndim === 1 ? nd.diag(given) : given;
      const [height, width] = full.shape;
      const hasOffset = width === rows + 1 && rows === columns && (height === rows || height === width);
      ensure(full.ndim === 2 && columns > 0 && (hasOffset || (height === rows && width === columns)), `matrix must be ${rows} by ${columns}`, RuntimeError);
      const bottom = height > rows ? numbersAtHand(full.get(rows)) : undefined;
      ensure(bottom?.every((value, at) => value === Number(at === rows)) ?? true, "the last row of matrix must be zeros and a 1");
      const own = full.get(`:${rows}`);
      return interpolate(image, mapped(own, hasOffset ? own.get(":", rows) : offset, shape), rest);
    },
  ],
  /**
   * `ndimage.shift(input, shift, output=null, order=3, mode="constant", cval=0, prefilter=true)`
   *
   * The input, moved by a distance along each axis.
   */
  shift: [
    `input shift ${SHARED}`,
    (input: Operand, shift: Operand, ...rest: Interpolation) => {
      const image = nd.asarray(input);
      const distances = entriesOf(shift, image.ndim);
      return interpolate(image, gridOf(image.shape).map((own, axis) => own.subtract(distances[axis])), rest);
    },
  ],
  /**
   * `ndimage.zoom(input, zoom, output=null, order=3, mode="constant", cval=0, prefilter=true, *, grid_mode=false)`
   *
   * The input, stretched by a factor along each axis. The centres of the outer elements stay in place, or with `grid_mode` their edges.
   */
  zoom: [
    `input zoom ${SHARED} *grid_mode`,
    (input: Operand, zoom: PerAxis, ...rest: [...Interpolation, grid_mode?: boolean]) => {
      const image = nd.asarray(input);
      const shape = perAxis("zoom", zoom, image.ndim).map((factor, axis) => integer("the zoomed length", rounded(image.shape[axis] * real("zoom", factor)), 0));
      const positions = gridOf(shape).map((own, axis) => {
        const [from, to] = [image.shape[axis], shape[axis]];
        return rest[5] ? own.add(0.5).multiply(from / to).subtract(0.5) : own.multiply(to > 1 ? (from - 1) / (to - 1) : 1);
      });
      return interpolate(image, positions, rest as Interpolation);
    },
  ],
  /**
   * `ndimage.rotate(input, angle, axes=[1, 0], reshape=true, output=null, order=3, mode="constant", cval=0, prefilter=true)`
   *
   * The input, turned by `angle` degrees in the plane of two axes. With `reshape` the result is large enough to hold all of it.
   */
  rotate: [
    `input angle axes reshape ${SHARED}`,
    (input: Operand, angle: number, axes: readonly number[] = [1, 0], reshape: boolean = true, ...rest: Interpolation) => {
      const image = nd.asarray(input);
      ensure(image.ndim > 1, "input must have at least 2 axes");
      const plane = axesOf(axes, image).sort((a, b) => a - b);
      ensure(plane.length === 2, "axes must have 2 entries");
      const degrees = real("angle", angle);
      const [c, s] = [cosine(degrees), cosine(degrees - 90)];
      const matrix = [[c, s], [-s, c]];
      const from = plane.map((axis) => image.shape[axis]);
      const to = reshape ? matrix.map(([y, x]) => Math.trunc(Math.abs(y * from[0]) + Math.abs(x * from[1]) + 0.5)) : from;
      const offset = tabulate(2, (row) => (from[row] - 1) / 2 - (matrix[row][0] * (to[0] - 1) + matrix[row][1] * (to[1] - 1)) / 2);
      const positions = mapped(nd.asarray(matrix), offset, to);
      return interpolate(nd.moveaxis(image, plane, [0, 1]), positions, rest, (result) => nd.moveaxis(result, [0, 1], plane));
    },
  ],
});
