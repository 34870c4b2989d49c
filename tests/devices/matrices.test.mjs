// Stacks of small matrices on the GPU: the CPU's results and errors, with no round trip.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { onGpu } from "../support/resident.mjs";

const { linalg } = nd;
const rng = nd.random.default_rng(20);
const COUNT = 9;

function normal(shape, dtype) {
  const draw = () => rng.standard_normal(shape).to_device("cpu");
  return dtype === "float64" ? draw() : draw().add(draw().multiply(nd.evaluate("1j")));
}

const adjoint = (a) => a.swapaxes(-1, -2).conj();
const hermitian = (a) => a.add(adjoint(a));
const list = (values, dtype = "float64") => nd.array(values, dtype).to_device("cpu");

/** To within `ulps` of the largest expected element. */
async function assertClose(actual, expected, ulps, message) {
  const error = await actual.to_device("cpu").subtract(expected).abs().max().item();
  assert.ok(error <= ulps * Number.EPSILON * (await expected.abs().max().item()), `${message}: ${error}`);
}

for (const dtype of ["float64", "complex128"]) {
  test(`${dtype}: solve, inv, det, slogdet and cholesky`, async () => {
    for (const n of [1, 2, 5, 16]) {
      const [a, b] = [normal([COUNT, n, n], dtype), normal([COUNT, n, 3], dtype)];
      const positive = a.matmul(adjoint(a)).add(nd.eye(n).multiply(n));
      for (const [name, ...inputs] of [["solve", a, b], ["inv", a], ["det", a], ["cholesky", positive]]) {
        const result = await onGpu(linalg[name], inputs, { checks: name === "det" ? 0 : 1 });
        await assertClose(result, linalg[name](...inputs), 32, `${name} of ${n}`);
      }
      const [results, expected] = [await onGpu(linalg.slogdet, [a]), linalg.slogdet(a)];
      for (const at of [0, 1]) await assertClose(results[at], expected[at], 4, `slogdet of ${n}`);
    }
  });

  test(`${dtype}: LU has the CPU's bits, so the same matrices are singular`, async () => {
    for (const n of [3, 4, 9]) {
      const a = normal([60, n, n], dtype).rint();
      const [results, expected] = [linalg.lu_factor(a.to_device("webgpu")), linalg.lu_factor(a)];
      for (const at of [0, 1]) assert.ok(await nd.array_equal(results[at].to_device("cpu"), expected[at]));
    }
  });

  test(`${dtype}: eigh, also with repeated, graded, huge and tiny values`, async () => {
    for (const n of [1, 2, 3, 8]) {
      const random = hermitian(normal([3, n, n], dtype));
      const grades = nd.power(1e-9, nd.arange(n, { dtype: "float64" })).to_device("cpu");
      const [first, ones] = [random.get(0), nd.ones([n, n], dtype).to_device("cpu")];
      const others = [ones, ones.multiply(0), first.multiply(nd.outer(grades, grades)), first.multiply(1e300), first.multiply(1e-300)];
      const a = nd.concatenate([random, nd.stack(others)]);
      const [w, v] = (await onGpu(linalg.eigh, [a], { checks: 1 })).map((result) => result.to_device("cpu"));
      const [alone, expected] = [await onGpu(linalg.eigvalsh, [a], { checks: 1 }), linalg.eigvalsh(a)];
      assert.ok(await nd.array_equal(alone.to_device("cpu"), w));
      await assertClose(adjoint(v).matmul(v), nd.eye(n).to_device("cpu"), 16, `orthogonality of ${n}`);
      for (let at = 0; at < a.shape[0]; at++) {
        await assertClose(w.get(at), expected.get(at), 16, `values ${at} of ${n}`);
        await assertClose(v.get(at).multiply(w.get(at)).matmul(adjoint(v.get(at))), a.get(at), 32, `vectors ${at} of ${n}`);
      }
    }
  });
}

const SINGULAR = [[[2, 0], [0, 2]], [[49, 98], [49, 98]]];
const REFUSED = [
  [linalg.inv, SINGULAR],
  [linalg.inv, SINGULAR, "complex128"],
  [(a) => linalg.solve(a, a.get(0, 0)), SINGULAR],
  [linalg.cholesky, [[[2, 0], [0, 2]], [[1, 2], [2, 1]]]],
  [linalg.cholesky, [[0]], "float32"],
  [linalg.eigvalsh, [[1, 0, 0], [NaN, 1, 0], [0, 0, 1]]],
  [(a) => linalg.eigh(a)[1], [[1, 0, 0], [0, 1, 0], [0, 0, Infinity]]],
];

async function errorOnCpu(work, a) {
  try {
    await work(a).data();
  } catch ({ name, message }) {
    return { name, message };
  }
  return assert.fail("the CPU raises");
}

test("the CPU's errors reject what is computed from the result, and spare a target", async () => {
  for (const [work, values, dtype] of REFUSED) {
    const a = list(values, dtype);
    const [error, result] = [await errorOnCpu(work, a), work(a.to_device("webgpu"))];
    const target = nd.zeros(result.shape, result.dtype).to_device("webgpu");
    target.set([], result);
    await assert.rejects(result.add(1).data(), error);
    await assert.rejects(target.data(), error);
    assert.equal(await target.any().item(), false);
  }
});

test("NaN, infinities and zero pivots give what they give on the CPU", async () => {
  const odd = [[[NaN, 1], [1, 2]], [[1, 1], [1, Infinity]], [[1e-310, 0], [0, 1e300]]];
  for (const dtype of ["float64", "complex128"]) {
    for (const [name, values] of [["det", [...odd, ...SINGULAR]], ["inv", odd], ["cholesky", odd], ["eigvalsh", odd.slice(0, 2)], ["eigvalsh", [[[Infinity]], [[NaN]]]]]) {
      const a = list(values, dtype);
      const result = await onGpu(linalg[name], [a], { checks: 1 });
      assert.ok(await nd.allclose(result.to_device("cpu"), linalg[name](a), { rtol: 1e-13, atol: 0, equal_nan: true }), `${name}, ${dtype}`);
    }
  }
});

test("the determinant of an empty matrix is 1", async () => {
  assert.deepEqual(await (await onGpu(linalg.det, [nd.zeros([2, 0, 0])])).tolist(), [1, 1]);
});

test("larger matrices run on the CPU", () => {
  const identity = (n) => nd.eye(n).to_device("webgpu");
  assert.deepEqual([linalg.det(identity(17)).device, linalg.eigvalsh(identity(9)).device], ["cpu", "cpu"]);
});
