// Derivatives of products whose partial results leave the range of floats, against products.py.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { testOnBoth } from "../support/devices.mjs";
import { readFixture } from "./fixtures.mjs";

await nd.init({ device: "cpu" });
const tables = await readFixture("products.json");

/** Each element is held to its own `size`, or to the least normal float. */
function assertEach(found, expected, sizes, tolerance, label) {
  const least = found.dtype === "float32" ? 2 ** -126 : 2 ** -1022;
  found.dataSync().forEach((value, at) => {
    const [wanted, size] = [Number(expected[at]), Math.abs(sizes[at])];
    const isClose = value === wanted || (Number.isFinite(wanted) && Math.abs(value - wanted) <= tolerance * size + least);
    assert.ok(isClose, `${label}: element ${at} is ${value}, not ${wanted}`);
  });
}

for (const [dtype, cases] of Object.entries(tables.cumprod)) {
  test(`the slopes of cumprod and prod in ${dtype} keep their range`, () => {
    const tolerance = dtype === "float32" ? 1e-6 : 1e-14;
    const atOnePlace = (x) => {
      const target = x.get(":1").copy();
      nd.multiply.at(target, nd.zeros([x.length - 1], "int32"), x.get("1:"));
      return target;
    };
    for (const { x, jacobian } of cases) {
      for (const derive of [nd.jacrev, nd.jacfwd]) {
        for (const [fn, expected] of [[nd.cumprod, jacobian.flat()], [nd.prod, jacobian.at(-1)], [atOnePlace, jacobian.at(-1)]]) {
          assertEach(nd.scope(() => derive(fn)(nd.array(x, dtype))), expected, expected, tolerance, `${derive.name} of ${fn.name} at ${x}`);
        }
      }
    }
  });
}

testOnBoth("many factors near 1 may leave the range, and come back", async (nd, expect) => {
  const x = nd.array([1.25, 0.8], "float32").repeat(500);
  const isClose = (slopes) => nd.allclose(slopes, nd.reciprocal(x), { rtol: 1e-3 });
  expect(await isClose(nd.grad(nd.prod)(x)), true);
  expect(await isClose(nd.grad((x) => x.cumprod().get(-1))(x)), true);
});

test("the first and second derivatives of det keep their range", () => {
  for (const { a, gradient, hessian } of tables.det) {
    const { det } = nd.linalg;
    for (const [fn, pairs] of [[nd.grad(det), gradient], [nd.hessian(det), hessian], [nd.jacrev(nd.grad(det)), hessian]]) {
      const [expected, bounds] = [0, 1].map((k) => pairs.map((pair) => pair[k]));
      assertEach(fn(a), expected, bounds, 1e-11, `at ${a}`);
    }
  }
});

test("det has its curvature at a large singular matrix", () => {
  const n = 200;
  const [a, change] = [nd.diag(nd.arange(n).minimum(1).astype("float64")), nd.eye(n)];
  // The determinant of `a + t * change` is `t * (1 + t) ** (n - 1)`.
  const curvature = nd.grad(nd.grad((t) => nd.linalg.det(a.add(change.multiply(t)))))(0).itemSync();
  assert.ok(Math.abs(curvature - 2 * (n - 1)) < 1e-8, `${curvature}`);
});
