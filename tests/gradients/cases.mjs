// For each differentiable function, the calls whose gradients are checked.
import * as nd from "ndweb";

const [S, V, M, Q, T] = [[], [4], [2, 3], [3, 3], [2, 3, 2]];
const at = (values) => ({ point: values });
const real = (fn, ...inputs) => ({ fn, inputs, dtypes: ["float64"] });
/** Checked with real inputs and with complex ones. */
const both = (fn, ...inputs) => ({ fn, inputs, dtypes: ["float64", "complex128"] });

const lookUp = (name) => name.split(".").reduce((space, part) => space[part], nd);
/** The same cases for several functions. */
const each = (names, cases) =>
  Object.fromEntries(names.split(" ").map((name) => [name, cases(lookUp(name))]));
/** The first argument after `write` has changed it. */
const after =
  (write) =>
  (x, ...others) => (write(x, ...others), x);
const positive = (x) => x.add(1);
const mask = [
  [true, false, true],
  [false, true, true],
];
const withNan = at([
  [0.3, NaN, -0.7],
  [0.9, 0.2, NaN],
]);

const core = {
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
const indexing = {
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

const elementwise = {
  ...each("abs sign positive reciprocal square exp exp2 expm1 log1p real imag conj", (f) => [
    both(f, V),
  ]),
  ...each("sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh", (f) => [both(f, [8])]),
  ...each("sqrt log log2 log10", (f) => [
    real((x) => f(positive(x)), V),
    both((x) => f(x.astype("complex128").add({ re: 0, im: 0.05 })), [8]),
  ]),
  ...each("cbrt deg2rad rad2deg", (f) => [real(f, V)]),
  ...each("remainder fmod hypot copysign arctan2 logaddexp", (f) => [
    real(f, M, [3]),
    real((x, y) => f(x.multiply(7), y), V, V),
  ]),
  ...each("maximum minimum", (f) => [both(f, M, [3])]),
  ...each("fmax fmin", (f) => [both(f, M, [3]), real(f, withNan, [3])]),
  ...each("maximum.at minimum.at", (f) => [
    both(
      after((x, v) => f(x, [1, 1, 3, 1, 0, 0], v)),
      V,
      [6],
    ),
  ]),
  "multiply.at": [
    both(
      after((x, v) => nd.multiply.at(x, [1, 1, 3, 1], v)),
      V,
      V,
    ),
    both(
      after((x, v) => nd.multiply.at(x, [0, 1, 1, 2, 2, 3], v)),
      at([0, 2, 3, 0]),
      at([2, 0, 3, 0, 0, 0]),
    ),
  ],
  arccosh: [
    real((x) => nd.arccosh(x.add(2)), V),
    both((x) => nd.arccosh(x.add({ re: 0, im: 0.05 })), [8]),
  ],
  power: [
    both((x, y) => nd.power(positive(x), y), M, [3]),
    both((x) => nd.power(x, [3, -2, 0, 1]), V),
    real((x) => nd.power(x, [0, 1, 2, 3]), at([0, 0, 0, 0])),
    real(nd.power, at([2, 0.5]), at([0, 1])),
    real((y) => nd.power(0, y.add(2)), V),
  ],
  logaddexp: [
    real(nd.logaddexp, M, [3]),
    real(nd.logaddexp, at([0.5, 800, -Infinity]), at([0.5, -800, 1])),
  ],
  nextafter: [real(nd.nextafter, V, V)],
  ...each("floor ceil trunc rint round", (f) => [real((x) => f(x.multiply(5)).multiply(x), V)]),
  floor_divide: [real((x, y) => nd.floor_divide(x, y).multiply(x), V, V)],
  clip: [
    real((x) => nd.clip(x, -0.4, 0.5), M),
    real(nd.clip, M, [3], S),
    real((x, y) => nd.clip(x, { max: y }), M, S),
  ],
  sinc: [both(nd.sinc, V), both(nd.sinc, at([0, 1e-12, -1e-7, 0.05, 0.11, 1]))],
  angle: [both((x) => nd.angle(x, true), V)],
  nan_to_num: [both(nd.nan_to_num, V), real((x, y) => nd.nan_to_num(x, { nan: y }), withNan, S)],
};

const special = {
  gammaln: [real(nd.gammaln, at([-3.4, -0.5, 0.3, 1, 40]))],
  expit: [real(nd.expit, V), real(nd.expit, at([-800, 0, 30]))],
  ...each("gamma digamma erf erfc", (f) => [
    real(f, at([-3.4, -0.5, 0.3, 0.5, 1, 4.5])),
    both(f, [6]),
  ]),
  xlogy: [
    both((x, y) => nd.xlogy(x, positive(y)), M, [3]),
    real(nd.xlogy, at([0]), at([2])),
    real((y) => nd.xlogy(0, y), at([0])),
  ],
  logsumexp: [
    both(nd.logsumexp, M),
    real(
      (x) => nd.logsumexp(x, { axis: 1, keepdims: true }),
      at([
        [0.5, 0.5, -Infinity],
        [1, -9, -Infinity],
      ]),
    ),
    real((x, b) => nd.logsumexp(x, { axis: 0, b, return_sign: true }), M, M),
    real((x, b) => nd.logsumexp(x, { b }), V, at([1, 0, 2, 0])),
    real((x) => nd.logsumexp(x, { b: [1e-20, 2e-20, 0] }), at([1, 2, 900])),
    real(
      (x) => nd.logsumexp(nd.logsumexp(x, 1)),
      at([
        [-Infinity, -Infinity],
        [1, 2],
      ]),
    ),
  ],
  entr: [real((x) => nd.entr(positive(x)), M), real((x) => nd.entr(positive(x), []), V)],
};

const zeros = at([
  [2, 0, 3, 0.5],
  [0, 2, 0, 3],
  [0, 0, 0, 2],
]);
const QUANTILE_METHODS = "linear lower nearest midpoint hazen inverted_cdf";
const reduction = {
  ...each("mean min max ptp median", (f) => [
    both(f, M),
    real((x) => f(x, { axis: [0, 2], keepdims: true }), T),
  ]),
  ...each("var std", (f) => [
    both(f, M),
    both((x) => f(x, { axis: 1, ddof: 1 }), M),
    real((x, mean) => f(x, { mean }), V, S),
  ]),
  ...each("nansum nanmean nanmin nanmax nanstd", (f) => [
    both(f, M),
    real((x) => f(x, 1), withNan),
  ]),
  ...each("cumsum cumprod", (f) => [
    both(f, M),
    both((x) => f(x, 1), T),
    real((x) => f(x, 1), zeros),
    real(f, [1]),
  ]),
  max: [both(nd.max, M), real((x) => nd.max(x, { axis: 0, initial: 0.3 }), M)],
  prod: [
    both(nd.prod, M),
    both((x) => nd.prod(x, [0, 2]), T),
    both((x) => nd.prod(x, 1), zeros),
    real((x) => nd.prod(x, 1), [2, 1]),
    real(nd.prod, S),
    real((x) => x.get("1:1").prod().add(x), V),
  ],
  diff: [
    both((x) => nd.diff(x, 2), M),
    real((x, y) => nd.diff(x, { axis: 0, prepend: y, append: y }), M, S),
  ],
  average: [both(nd.average, M), both((x, w) => nd.average(x, 1, positive(w), true), M, [3])],
  quantile: [
    ...QUANTILE_METHODS.split(" ").map((method) =>
      real((x) => nd.quantile(x, [0, 0.3, 0.8, 1], { axis: 1, method }), M),
    ),
    real(nd.quantile, M, at([0.3, 0.75])),
  ],
  percentile: [real((x) => nd.percentile(x, 35), M)],
  cov: [
    both(nd.cov, [2, 4]),
    real((x, y) => nd.cov(x, y, false, true), M, M),
    real((x, w) => nd.cov(x, { fweights: [1, 2, 3], aweights: positive(w) }), M, [3]),
  ],
  corrcoef: [both(nd.corrcoef, [3, 4]), real(nd.corrcoef, V, V)],
  bincount: [real((w) => nd.bincountSync([1, 3, 1, 0], w), V)],
  histogram: [
    real((x, weights) => nd.histogram(x, 3, { weights }), M, M),
    real((x, w) => nd.histogram(x, [-1, 0, 1], null, true, positive(w)), M, M),
  ],
  sort: [
    both(nd.sort, M),
    real((x) => nd.sort(x, 0), T),
    real((x) => nd.sort(x, null), M),
    real(
      after((x) => x.get(1).sort()),
      M,
    ),
  ],
};

const shape = {
  ...each("tril triu", (f) => [both((x) => f(x, 1), Q), real(f, [3])]),
  ...each("dstack column_stack", (f) => [both((x, y) => f([x, y]), V, V)]),
  linspace: [
    both((x, y) => nd.linspace(x, y, 4), S, S),
    real((x, y) => nd.linspace(x, y, 3, false, true), [2], S),
    real((x, y) => nd.linspace(x, y, 4), at(1), at(1)),
  ],
  logspace: [
    both((x, y) => nd.logspace(x, y, 3), S, S),
    real((x, y) => nd.logspace(x, 1, 3, true, y.add(2)), S, S),
  ],
  meshgrid: [
    both(nd.meshgrid, [2], [3]),
    real((x, y) => nd.meshgrid(x, y, { indexing: "ij", sparse: true }), [2], [3]),
  ],
  vander: [both(nd.vander, V), real((x) => nd.vander(x, 4, true), at([0, 1, -2]))],
  block_diag: [both(nd.block_diag, M, [2], S)],
  tile: [both((x) => nd.tile(x, [2, 1, 2]), M)],
  repeat: [both((x) => nd.repeat(x, 2), M), real((x) => nd.repeat(x, [2, 0, 3], 1), M)],
  roll: [both((x) => nd.roll(x, 2), M), real((x) => nd.roll(x, [1, -4], [0, 1]), M)],
  rot90: [both(nd.rot90, M), real((x) => nd.rot90(x, 3, [2, 1]), T)],
  split: [both((x) => nd.split(x, 2), V), real((x) => nd.split(x, [2, 1], 1), M)],
  array_split: [both((x) => nd.array_split(x, 3), V)],
  append: [both(nd.append, M, V), real((x, y) => nd.append(x, y, 0), M, [1, 3])],
  insert: [
    both((x, y) => nd.insert(x, 1, y, 1), M, [2]),
    real((x, y) => nd.insert(x, [3, 0, 3], y), V, [3]),
  ],
  delete: [
    both((x) => nd.delete(x, 1, 1), M),
    real((x) => nd.delete(x, [0, 2, 2]), V),
    real((x) => nd.delete(x, "::2"), V),
  ],
  sliding_window_view: [
    both((x) => nd.sliding_window_view(x, [2, 2]), Q),
    real((x) => nd.sliding_window_view(x, 2, 1), T),
  ],
};

const product = {
  matmul: [
    both(nd.matmul, M, Q),
    both(nd.matmul, [3], T),
    both(nd.matmul, M, [3]),
    real(nd.matmul, [2, 1, 2, 3], T),
    both((x, y) => nd.matmul(nd.real(x), y), V, V),
  ],
  dot: [both(nd.dot, M, T), real(nd.dot, S, V), real(nd.dot, V, V)],
  ...each("vdot inner outer", (f) => [both(f, M, M)]),
  vecdot: [both(nd.vecdot, M, [3]), real((x, y) => nd.vecdot(x, y, { axis: 0 }), M, M)],
  kron: [both(nd.kron, M, [2, 2]), real(nd.kron, V, M)],
  tensordot: [
    both(
      (x, y) =>
        nd.tensordot(x, y, [
          [1, 0],
          [1, 2],
        ]),
      M,
      T,
    ),
    real((x, y) => nd.tensordot(x, y, 0), V, M),
  ],
  einsum: [
    both((x, y, z) => nd.einsum("ij,jk,k", x, y, z), M, Q, [3]),
    both((x) => nd.einsum("iji->j", x), T),
    real((x, y) => nd.einsum("...j,jj->j...", x, y), M, Q),
  ],
  trace: [both(nd.trace, Q), real((x) => nd.trace(x, 1, 0, 1), T)],
  cross: [both(nd.cross, M, [3]), real((x, y) => nd.cross(x, y, { axis: 0 }), Q, Q)],
  convolve: ["full", "same", "valid"].flatMap((mode) => [
    both((x, y) => nd.convolve(x, y, mode), [5], [2]),
    real((x, y) => nd.convolve(x, y, mode), [3], [4]),
  ]),
  interp: [
    real(nd.interp, [8], at([-0.6, -0.05, 0.2, 0.7]), V),
    both((y) => nd.interp([-1, 0, 0.5, 2, 3], [0, 1, 2], y), [3]),
    real(
      (x, y, ends) => nd.interp(x, [0, 1], y, ends.get(0), ends.get(1)),
      at([-1, 0.5, 2]),
      [2],
      [2],
    ),
    real((x, xp, y) => nd.interp(x, xp, y, { period: 0.77 }), V, [3], [3]),
    real((x) => nd.interp(x, [0, 1, 2], [1, 3, 5]), at([1])),
  ],
};

const NORMS = [null, "ortho", "forward"];
const fft = {
  ...each("fft.fft fft.ifft fft.irfft", (f) => [
    ...NORMS.map((norm) => both((x) => f(x, { norm }), V)),
    both((x) => f(x, 5, 0), M),
    both((x) => f(x, 2), M),
  ]),
  ...each("fft.fft2 fft.ifft2 fft.fftn fft.ifftn fft.irfft2", (f) => [
    both(f, M),
    real((x) => f(x, [3, 3], [2, 0], "ortho"), T),
  ]),
  ...each("fft.fftshift fft.ifftshift", (f) => [both(f, M)]),
  "fft.rfft": [real(nd.fft.rfft, V), real((x) => nd.fft.rfft(x, 5, 0, "forward"), M)],
  "fft.rfft2": [real(nd.fft.rfft2, M), real((x) => nd.fft.rfft2(x, [3, 4]), M)],
};

const linalg = {
  "linalg.eigvalsh": [
    both(nd.linalg.eigvalsh, Q),
    both((x) => nd.linalg.eigvalsh(x, "U"), [2, 2, 2]),
  ],
  "linalg.solve": [
    both(nd.linalg.solve, Q, [3]),
    both(nd.linalg.solve, Q, T),
    real(nd.linalg.solve, [2, 2, 2], M),
  ],
  ...each("linalg.inv linalg.slogdet", (f) => [both(f, Q), real(f, [2, 2, 2])]),
  "linalg.det": [
    both(nd.linalg.det, Q),
    real(nd.linalg.det, [2, 2, 2]),
    real(
      nd.linalg.det,
      at([
        [1, 2, 3],
        [2, 4, 6],
        [0, 1, -1],
      ]),
    ),
    both(
      nd.linalg.det,
      at([
        [
          [1, 2],
          [2, 4],
        ],
        [
          [0, 1],
          [0, 0],
        ],
        [
          [1, 2],
          [3, 4],
        ],
      ]),
    ),
    real(nd.linalg.det, at([[0]])),
  ],
  "linalg.norm": [
    both(nd.linalg.norm, T),
    ...[1, 2, 3, 0.5, -1, Infinity, -Infinity].map((ord) =>
      both((x) => nd.linalg.norm(x, ord, 1), M),
    ),
    ...["fro", 1, -1, Infinity].map((ord) => both((x) => nd.linalg.norm(x, ord, [2, 1], true), T)),
    ...["nuc", 2, -2].flatMap((ord) =>
      [[2, 4], T].map((shape) => both((x) => nd.linalg.norm(x, ord, [-2, -1]), shape)),
    ),
  ],
  "linalg.matrix_power": [
    both((x) => nd.linalg.matrix_power(x, 3), Q),
    real((x) => nd.linalg.matrix_power(x.add(nd.eye(2).multiply(2)), -2), [2, 2]),
  ],
};

const transform = {
  cond: [1, -1].map((sign) =>
    real(
      (x) =>
        nd.cond(
          x.get(0).multiply(sign).greater(0),
          (y) => nd.sqrt(y.multiply(sign)),
          (y) => nd.log(y.multiply(-sign)),
          [x],
        ),
      at([0.5, 2]),
    ),
  ),
  index_lambda: [
    both((x, y) => nd.index_lambda([3, 2], (i, j) => x.get(j, i).multiply(y.get(i.add(j)))), M, V),
    real((x) => nd.index_lambda([6], (i) => nd.where(i.less(4), nd.sin(x.get(i)), x.get(0))), V),
  ],
  jit: [
    both(
      nd.jit((x, y) => nd.sin(x).multiply(y)),
      M,
      [3],
    ),
  ],
};

export const CASES = {
  ...core,
  ...indexing,
  ...elementwise,
  ...special,
  ...reduction,
  ...shape,
  ...product,
  ...fft,
  ...linalg,
  ...transform,
};
