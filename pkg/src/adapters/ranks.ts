// Operations on any number of axes, from a library's operations on a few.
import { type Library, type Tensor, broadcastShape, range, sizeOf } from "./library.js";

/** Three axes: all that come before `axis`, that one, and all that come after. */
function around(shape: readonly number[], axis: number): number[] {
  return [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))];
}

/** Only `reshape` sees more than `maxRank` axes. The operations here need four. */
export function withinRank(library: Library, maxRank: number): Library {
  const { reshape } = library;
  const fits = ({ shape }: Pick<Tensor, "shape">): boolean => shape.length <= maxRank;

  function broadcast(x: Tensor, shape: readonly number[]): Tensor {
    if (fits({ shape })) return library.broadcast(x, shape);
    const current = [...range(shape.length - x.shape.length).fill(1), ...x.shape];
    shape.forEach((length, axis) => {
      if (current[axis] === length) return;
      const grouped = around(current, axis);
      x = library.broadcast(reshape(x, grouped), grouped.with(1, length));
      current[axis] = length;
    });
    return reshape(x, shape);
  }

  function elementwise(operands: Tensor[], operation: (...operands: Tensor[]) => Tensor): Tensor {
    if (operands.every(fits)) return operation(...operands);
    const shape = broadcastShape(operands);
    const flat = (x: Tensor): Tensor => (sizeOf(x.shape) === 1 ? reshape(x, []) : reshape(broadcast(x, shape), [sizeOf(shape)]));
    return reshape(operation(...operands.map(flat)), shape);
  }

  /** Moves each axis to its place in turn, past all those in between as one. */
  function transpose(x: Tensor, order: number[]): Tensor {
    if (fits(x)) return library.transpose(x, order);
    const { shape } = x;
    const current = range(shape.length);
    order.forEach((axis, place) => {
      const from = current.indexOf(axis);
      if (from === place) return;
      const groups = [current.slice(0, place), current.slice(place, from), [axis], current.slice(from + 1)];
      x = library.transpose(reshape(x, groups.map((group) => sizeOf(group.map((at) => shape[at])))), [0, 2, 1, 3]);
      current.splice(place, 0, ...current.splice(from, 1));
    });
    return reshape(x, order.map((axis) => shape[axis]));
  }

  return {
    ...library,
    unary: (name, x) => elementwise([x], (flat) => library.unary(name, flat)),
    binary: (name, a, b) => elementwise([a, b], (left, right) => library.binary(name, left, right)),
    where: (...operands) => elementwise(operands, library.where),
    cast: (x, dtype) => elementwise([x], (flat) => library.cast(flat, dtype)),
    broadcast,
    transpose,
    concatenate(xs, axis) {
      if (fits(xs[0])) return library.concatenate(xs, axis);
      const joined = library.concatenate(xs.map((x) => reshape(x, around(x.shape, axis))), 1);
      return reshape(joined, xs[0].shape.with(axis, joined.shape[1]));
    },
    take(x, indices, axis) {
      if (fits(x)) return library.take(x, indices, axis);
      return reshape(library.take(reshape(x, around(x.shape, axis)), indices, 1), x.shape.with(axis, indices.shape[0]));
    },
    sum(x, axes) {
      if (fits(x)) return library.sum(x, axes);
      const sumOver = (y: Tensor, axis: number): Tensor =>
        reshape(library.sum(reshape(y, around(y.shape, axis)), [1]), y.shape.with(axis, 1));
      return reshape(axes.reduce(sumOver, x), x.shape.filter((_, axis) => !axes.includes(axis)));
    },
  };
}
