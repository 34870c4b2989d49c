// Functions to differentiate, which between them call every kind of definition in the adapters.
import * as nd from "ndweb";

export const VALUES = [[0.5, -0.25, 0.75], [0.125, 0.875, -0.625], [-0.375, 0.3, 0.9]];
export const matrix = () => nd.array(VALUES, "float32");

/** Unequal weights, so that a gradient in the wrong place shows. */
export function weighted(result) {
  const flat = nd.flatten(result);
  return nd.sum(nd.multiply(flat, Float32Array.from({ length: nd.size(flat) }, (_, at) => Math.cos(at))));
}

export function energy(x) {
  const state = nd.divide(x, nd.sqrt(nd.sum(nd.multiply(x, x))));
  const density = nd.tensordot(state, state, [[1], [1]]);
  const border = nd.pad(nd.take(x, [2, 0, 2], { axis: 1 }), 1, { mode: "reflect" });
  return nd.add(nd.entr(nd.linalg.eigvalsh(density)), weighted(nd.kron(nd.sinc(border), [[1, 2]])));
}

export const FUNCTIONS = {
  moves: (x) => nd.hstack([...nd.unstack(nd.moveaxis(nd.expand_dims(x, 0), 0, -1), { axis: 1 }), nd.transpose(x)]),
  coerce: (x) => nd.coerce([nd.atleast_1d(nd.reshape(x, -1)), 1])[0],
  asarray: (x) => nd.asarray([nd.sum(x), 2, nd.take(x, 4)]),
  gather: (x) => nd.gather(x, [[2, 2], [-3, 1]]),
  scatter: (x) => nd.scatter([3, 0, 3], x, [4, 3]),
  scatter_element_add: (x) => nd.scatter_element_add(x, [[0, 0, 2], [1, 1, 0]], nd.diagonal(x)),
  diag: (x) => nd.block_diag(nd.diag(nd.diag(x), 1), x),
  pad: (x) => nd.pad(nd.pad(x, [1, 2], "median"), 1, { constant_values: nd.sum(x) }),
  where: (x) => nd.where(nd.isclose(x, 0.5), nd.round(x), nd.where(nd.greater(x, 0), x, nd.subtract(1, x))),
  angles: (x) => nd.add(nd.multiply(nd.arcsin(x), nd.arccos(x)), nd.arctan2(nd.arctan(x), nd.transpose(x))),
  conj: (x) => nd.multiply(nd.conj(x), nd.angle(x)),
  sinc: (x) => nd.sinc(nd.subtract(x, 0.5)),
  sort: (x) => nd.sort(x, 0),
  products: (x) => nd.outer(nd.vander(nd.diagonal(x), 4), nd.matmul(x, [1, 2, 3])),
  gamma: (x) => nd.gamma(nd.multiply(x, 1.9)),
  eigvalsh: (x) => nd.linalg.eigvalsh(x, "U"),
  cond: (x) => nd.cond(nd.all(nd.equal(x, 0)), nd.sqrt, (y) => nd.multiply(y, y), [x]),
};
