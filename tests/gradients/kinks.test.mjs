// Gradients at points where a function has no derivative, or where the plain formula fails.
import { test } from "node:test";
import * as nd from "ndweb";
import { assertClose } from "./close.mjs";

await nd.init({ device: "cpu" });

const { det, eigvalsh, norm } = nd.linalg;
const diagonal = (...values) =>
  values.map((value, i) => values.map((_, j) => (i === j ? value : 0)));

function writtenAt(ufunc) {
  return (x) => {
    const target = x.get(":1").copy();
    ufunc.at(target, [0, 0], x.get("1:"));
    return target;
  };
}

/** Each is a function, a point, and the gradient there of the sum of its results. */
const KINKS = {
  "abs is flat at 0": [nd.abs, [0, -2], [0, -1]],
  "hypot is flat at 0": [(x) => nd.hypot(x, x), [0], [0]],
  "arctan2 is flat at 0": [(x) => nd.arctan2(x, x), [0], [0]],
  "norm is flat at 0": [
    (x) => norm(x, null, 1),
    [
      [0, 0],
      [3, 4],
    ],
    [0, 0, 0.6, 0.8],
  ],
  "a squared norm is flat at 0": [(x) => nd.square(norm(x)), [0, 0], [0, 0]],
  "the 3-norm is flat at 0": [(x) => norm(x, 3), [0, 0], [0, 0]],
  "std is flat at equal values": [nd.std, [2, 2], [0, 0]],
  "sqrt is infinitely steep at 0": [nd.sqrt, [0, 4], [Infinity, 0.25]],
  "sinc keeps its digits near 0": [
    (x) => nd.sinc(x).multiply(3e9),
    [0, 1e-9],
    [0, -(Math.PI ** 2)],
  ],
  "ties in max share": [nd.max, [3, 1, 3], [0.5, 0, 0.5]],
  "ties in maximum share": [(x) => nd.maximum(x, 1), [0, 1, 2], [0, 0.5, 1]],
  "ties in minimum.at share": [writtenAt(nd.minimum), [1, 2, 1], [0.5, 0, 0.5]],
  "a NaN that wins max takes the gradient": [nd.max, [1, NaN], [0, 1]],
  "a NaN that wins maximum takes the gradient": [(x) => nd.maximum(x, 0), [NaN], [1]],
  "clip gives half at a limit": [(x) => nd.clip(x, 0, 1), [-1, 0, 0.5, 1, 2], [0, 0.5, 1, 0.5, 0]],
  "ties in sort keep their order": [(x) => nd.sort(x).multiply([1, 2, 3]), [5, 0, 5], [2, 1, 3]],
  "interp slopes to the right": [(x) => nd.interp(x, [0, 1, 2], [0, 1, 4]), [0, 1, 2], [1, 3, 0]],
  "entr is flat at 0": [nd.entr, [0, 1], [0, -1]],
  "xlogy is flat at (0, 0)": [(x) => nd.xlogy(x, x), [0, 1], [0, 1]],
  "logsumexp of nothing is flat": [nd.logsumexp, [-Infinity, -Infinity], [0, 0]],
  "equal infinities in logaddexp share": [
    (x) => nd.logaddexp(x, -Infinity),
    [-Infinity, 1],
    [0.5, 1],
  ],
  "steps are flat": [(x) => nd.floor(x).add(nd.sign(x)).add(x.astype("int32")), [0, 1.5], [0, 0]],
  "det has cofactors at a matrix that is singular but for rounding": [
    (x) => det(x.divide(10)).multiply(1000),
    [
      [1, 2, 3],
      [4, 5, 6],
      [7, 8, 9],
    ],
    [
      [-3, 6, -3],
      [6, -12, 6],
      [-3, 6, -3],
    ],
  ],
  "det is flat at rank n - 2": [
    det,
    [
      [1, 2, 3],
      [2, 4, 6],
      [3, 6, 9],
    ],
    diagonal(0, 0, 0),
  ],
  "det has cofactors at a singular matrix whose rows differ in scale": [
    det,
    [
      [1e8, 2e8, 0],
      [1, 2, 0],
      [0, 0, 1],
    ],
    [
      [2, -1, 0],
      [-2e8, 1e8, 0],
      [0, 0, 0],
    ],
  ],
  "det is flat at 0": [det, diagonal(0, 0), diagonal(0, 0)],
  "equal eigenvalues do no harm": [
    (x) => nd.square(eigvalsh(x)),
    diagonal(2, 2, 1),
    diagonal(4, 4, 2),
  ],
};

for (const [name, [fn, point, expected]] of Object.entries(KINKS)) {
  test(name, () => {
    assertClose(
      nd
        .grad((x) => fn(x).sum())(point)
        .tolistSync(),
      expected,
    );
  });
}

test("complex abs, sign, angle and norm are flat at 0", () => {
  for (const fn of [nd.abs, nd.sign, nd.angle, norm]) {
    const gradient = nd.grad((z) => nd.real(fn(z)).sum())(nd.zeros([1], "complex128"));
    assertClose(nd.abs(gradient).tolistSync(), [0]);
  }
});

test("the lowest eigenvalue has its curvature when the others are equal", () => {
  const lowest = (t) => eigvalsh(nd.diag([0, 2, 2]).add(nd.eye(3, 3, -1).multiply(t))).get(0);
  assertClose(nd.grad(nd.grad(lowest))(0).itemSync(), -1);
});

test("the entropy of a pure state is flat along pure states", () => {
  const entropy = (x) => {
    const state = x.divide(norm(x));
    return nd.entr(nd.clip(eigvalsh(nd.outer(state, nd.conj(state))), 0, 1));
  };
  for (const state of [
    [1, 0, 0],
    [1, 2, -3],
    [{ re: 1, im: 2 }, 0.5, { re: 0, im: -1 }],
  ]) {
    assertClose(nd.abs(nd.grad(entropy)(state)).tolistSync(), [0, 0, 0]);
  }
});
