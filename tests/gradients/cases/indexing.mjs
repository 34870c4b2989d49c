import * as nd from "ndweb";
import { S, V, M, Q, T, real, both, each, after, mask } from "./parts.mjs";

export const core = {
  ...each("array asarray copy ravel flatten transpose flip negative sum", (f) => [both(f, M)]),
  ...each("atleast_1d atleast_2d atleast_3d", (f) => [both(f, S), real(f, V, M)]),
  ...each("add subtract multiply divide", (f) => [
    both(f, M, [3]),
    both(f, [2, 1], [1, 3]),
    both(f, S, V),
    both((x) => f(x, x.get("::-1")), V),
    both((x, y) => f(nd.real(x), y), V, V),
  ]),
  ...each("hstack vstack", (f) => [both((x, y) => f([x, y, x]), M, M)]),
  array: [
    both((x) => nd.array(x, { ndmin: 3 }), M),
    both(
      (x, y) =>
        nd.array([
          [x, 1],
          [y, x],
        ]),
      S,
      S,
    ),
    both((x, y) => nd.array([x, y]), V, V),
  ],
  full: [both((x) => nd.full([2, 3], x), S), real((x) => nd.full([2, 3], x), [3])],
  full_like: [both((x, y) => nd.full_like(x, y), M, S)],
  astype: [both((x) => x.astype("complex128"), V)],
  coerce: [both((x, y) => nd.coerce([x, y]), V, M)],
  reshape: [both((x) => x.reshape([3, -1]), M), real((x) => x.transpose().reshape([2, 3]), M)],
  transpose: [both(nd.transpose, M), real((x) => nd.transpose(x, [1, 2, 0]), T)],
  moveaxis: [both((x) => nd.moveaxis(x, 0, -1), T)],
  swapaxes: [both((x) => nd.swapaxes(x, 0, 1), T)],
  expand_dims: [both((x) => nd.expand_dims(x, [0, 2]), M)],
  squeeze: [both(nd.squeeze, [1, 3, 1])],
  broadcast_to: [both((x) => nd.broadcast_to(x, [2, 2, 3]), [2, 1])],
  broadcast_arrays: [both(nd.broadcast_arrays, [2, 1], [3])],
  concatenate: [
    both((x, y) => nd.concatenate([x, y, x], 1), M, [2, 1]),
    both((x, y) => nd.concatenate([nd.real(x), [], y], null), M, V),
  ],
  stack: [both((x, y) => nd.stack([x, y], -1), M, M)],
  unstack: [both((x) => nd.unstack(x, { axis: 1 }).slice(1), M)],
  sum: [
    both(nd.sum, M),
    both((x) => x.sum({ axis: [0, 2], keepdims: true }), T),
    real((x) => x.sum({ axis: 1, initial: 2 }), M),
  ],
};

const PAD_MODES = "constant edge wrap reflect symmetric linear_ramp mean median maximum minimum";
export const indexing = {
  take: [
    both(
      (x) =>
        nd.take(
          x,
          [
            [2, 0],
            [2, -1],
          ],
          1,
        ),
      M,
    ),
    ...["wrap", "clip"].map((mode) => real((x) => nd.take(x, [7, -2, 1, 1], { mode }), M)),
  ],
  take_along_axis: [
    both(
      (x) =>
        nd.take_along_axis(
          x,
          [
            [0, 0],
            [2, 1],
          ],
          1,
        ),
      M,
    ),
    real((x) => nd.take_along_axis(x, [[0, 0]], 1), M),
  ],
  gather: [both((x) => nd.gather(x, [1, 1, 0]), V)],
  put: [
    both(
      after((x, v) => nd.put(x, [4, 1, 4, 0, 4], v)),
      M,
      [3],
    ),
    real(
      after((x, v) => nd.put(x.transpose(), [9, -9], v, "clip")),
      M,
      S,
    ),
  ],
  put_along_axis: [
    both(
      after((x, v) =>
        nd.put_along_axis(
          x,
          [
            [0, 0],
            [2, 1],
          ],
          v,
          1,
        ),
      ),
      M,
      [2],
    ),
  ],
  place: [
    both(
      after((x, v) => nd.place(x, mask, v)),
      M,
      [3],
    ),
    real(
      after((x, v) => nd.place(x, x.greater(0), v)),
      M,
      [2, 4],
    ),
    real(
      after((x, v) => nd.place(x, mask, v)),
      M,
      S,
    ),
  ],
  putmask: [
    both(
      after((x, v) => nd.putmask(x, mask, v)),
      M,
      V,
    ),
  ],
  choose: [
    both(
      (x, y, z) =>
        nd.choose(
          [
            [0, 2, 1],
            [1, 1, 0],
          ],
          [x, y, z],
        ),
      M,
      [3],
      S,
    ),
    real((x) => nd.choose([5, -1, 0], x, { mode: "wrap" }), M),
  ],
  where: [both((x, y) => nd.where(mask, x, y), M, [3]), real((x) => nd.where(x, x, 2), V)],
  compress: [both((x) => nd.compressSync([true, false, true], x, 1), M)],
  extract: [both((x) => nd.extractSync(mask, x), M)],
  diagonal: [both((x) => nd.diagonal(x, 1), M), real((x) => nd.diagonal(x, -1, 1, 0), T)],
  fill_diagonal: [
    both(after(nd.fill_diagonal), Q, [2]),
    real(
      after((x, v) => nd.fill_diagonal(x, v, true)),
      [5, 2],
      S,
    ),
  ],
  diag: [both((x) => nd.diag(x, -1), V), both((x) => nd.diag(x, 1), Q)],
  scatter: [both((v) => nd.scatter([1, 3, 1, 0], v, 5), V)],
  scatter_element_add: [both((x, v) => nd.scatter_element_add(x, [1, 2], v), M, S)],
  "add.at": [
    both(
      after((x, v) => nd.add.at(x, [1, 1, 3, 1], v)),
      V,
      V,
    ),
    real(
      after((x, v) => nd.add.at(x.get("::-1"), [0, 0], v)),
      M,
      [3],
    ),
  ],
  pad: [
    ...PAD_MODES.split(" ").flatMap((mode) => [
      real(
        (x) =>
          nd.pad(
            x,
            [
              [1, 2],
              [7, 4],
            ],
            mode,
          ),
        M,
      ),
      both(
        (x) =>
          nd.pad(
            x,
            [
              [0, 0],
              [2, 0],
              [1, 1],
            ],
            mode,
          ),
        T,
      ),
    ]),
    ...["reflect", "symmetric"].map((mode) =>
      both((x) => nd.pad(x, 5, mode, { reflect_type: "odd" }), [3]),
    ),
    ...[S, [2], [2, 2]].map((shape) =>
      both(
        (x, c) =>
          nd.pad(
            x,
            [
              [1, 2],
              [2, 1],
            ],
            { constant_values: c },
          ),
        M,
        shape,
      ),
    ),
    real((x, a, b) => nd.pad(x, 2, { constant_values: [a, b] }), M, S, S),
    real((x, c) => nd.pad(x, 2, "linear_ramp", { end_values: c }), M, [2]),
    real((x) => nd.pad(x, 2, "mean", { stat_length: 2 }), V),
  ],
  get: [
    both((x) => x.get("::-1", null, "2::-2"), M),
    both((x) => x.get([1, 1, 0], ":", [0, 0, 1]), T),
    real((x) => x.get("...", -1), T),
    real((x) => x.get("1:1").sum().add(x), V),
  ],
  filter: [both((x) => x.filterSync(mask), M)],
  set: [
    both(
      after((x, v) => x.set([":", "::2"], v)),
      M,
      [2],
    ),
    both(
      after((x, v) =>
        x.set(
          [
            [1, 1, 0],
            [2, 2, 0],
          ],
          v,
        ),
      ),
      M,
      [3],
    ),
    both(
      after((x, v) => x.transpose().get("::-1").set([0], v)),
      M,
      S,
    ),
    both(
      after((x) => x.set("1:", x.get(":-1"))),
      V,
    ),
    both(
      after((x, v) => nd.real(x).set([1], nd.real(v))),
      V,
      S,
    ),
    both(
      after((x, v) => nd.multiply(x.get(0), v, { out: x.reshape([3, 2]).get(":", 1) })),
      M,
      [3],
    ),
    real(
      after((x, v) => x.set([x.greater(0)], v)),
      M,
      S,
    ),
    real(
      after((x, v) => x.set([mask], v)),
      M,
      V,
    ),
  ],
};
