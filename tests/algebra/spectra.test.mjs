// General eigenproblems: hard matrices against exact values, and the structure that the results promise.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });
const { eig, eigvals, schur, norm } = nd.linalg;
const HARD = JSON.parse(readFileSync(new URL("spectra.json", import.meta.url)));
const EPSILON = Number.EPSILON;

const arrayOf = ([re, im]) => (im ? nd.multiply(im, { re: 0, im: 1 }).add(re) : nd.array(re));
const largest = (a) => nd.abs(a).max().itemSync();

function checkSchur(a, output) {
  const [[t, z], n] = [schur(a, output), a.length];
  assert.ok(largest(z.matmul(t).matmul(z.conj().T).subtract(a)) <= 20 * n * EPSILON * largest(a), "a = z t z*");
  assert.ok(largest(z.conj().T.matmul(z).subtract(nd.eye(n))) <= 20 * n * EPSILON, "z is unitary");
  assert.equal(largest(nd.tril(t, t.dtype === "float64" ? -2 : -1)), 0);
  const rows = t.dtype === "float64" ? t.tolistSync() : [];
  for (let k = 1; k < rows.length; k++) {
    if (rows[k][k - 1] === 0) continue;
    assert.equal(rows[k][k], rows[k - 1][k - 1]);
    assert.equal(Math.sign(rows[k][k - 1]), -Math.sign(rows[k - 1][k]));
    assert.ok(!rows[k + 1]?.[k], "blocks do not overlap");
  }
}

function checkEig(a) {
  const [w, v] = eig(a);
  assert.deepEqual(eigvals(a).tolistSync(), w.tolistSync());
  assert.ok(largest(a.matmul(v).subtract(v.multiply(w))) <= 20 * a.length * EPSILON * largest(a), "a v = v w");
  assert.ok(largest(norm(v, { axis: 0 }).subtract(1)) <= 8 * EPSILON, "the vectors have length 1");
  const values = a.dtype === "float64" ? w.tolistSync() : [];
  for (let k = 0; k < values.length; k++) {
    if (values[k].im === 0) {
      assert.equal(largest(v.get(":", k).imag()), 0);
      continue;
    }
    assert.ok(values[k].im > 0);
    assert.deepEqual(values[k + 1], { re: values[k].re, im: -values[k].im });
    assert.equal(largest(v.get(":", k).conj().subtract(v.get(":", ++k))), 0);
  }
}

function checkAll(a) {
  checkEig(a);
  for (const output of ["real", "complex"]) checkSchur(a, output);
}

for (const { name, a, exact, floor, lapackError } of HARD) {
  test(`${name}: the eigenvalues are as accurate as LAPACK's`, () => {
    const wanted = arrayOf(exact);
    const errors = nd.abs(eigvals(arrayOf(a)).get(":", null).subtract(wanted)).divide(nd.maximum(nd.abs(wanted), floor));
    const error = Math.max(largest(errors.min(0)), largest(errors.min(1)));
    // Two stable methods round differently, so their errors agree only in magnitude.
    assert.ok(error <= 10 * Math.max(lapackError, EPSILON), `${error}, against ${lapackError}`);
    checkAll(arrayOf(a));
  });
}

test("small matrices of -1, 0 and 1, which are often defective or stall the usual shifts", () => {
  const rng = nd.random.default_rng(17);
  for (let trial = 0; trial < 300; trial++) {
    const n = 2 + (trial % 6);
    const draw = () => rng.integers(-1, 2, [n, n]).multiply(rng.integers(0, 2, [n, n])).astype("float64");
    nd.scope(() => checkAll(trial % 5 === 0 ? draw().multiply({ re: 0, im: 1 }).add(draw()) : draw()));
  }
});

test("matrices beyond one block of reflections", () => {
  const a = nd.random.default_rng(1).normal({ size: [2, 101, 101] });
  checkAll(a[0]);
  checkAll(a[1].multiply({ re: 0, im: 1 }).add(a[0]));
  checkAll(nd.ones([70, 70]));
  checkAll(nd.eye(70, { k: 1 }));
});

test("balancing comes before the scaling into range, which would lose the small element", () => {
  const values = eigvals([[0, 1e-300], [4e300, 0]]);
  assert.ok(largest(values.subtract([2, -2])) <= 4 * EPSILON);
});

test("schur has no gradient, and says so", () => {
  assert.throws(() => nd.grad((a) => schur(a)[0].sum())(nd.eye(2)), { name: "TypeError", message: /schur has no gradient/ });
});

test("the eigenvalues have a gradient where they repeat with enough vectors", () => {
  const slopes = nd.grad((a) => nd.square(eig(a).eigenvalues).sum().real())(nd.diag([2, 2, 3]));
  assert.deepEqual(slopes.tolistSync(), nd.diag([4, 4, 6]).tolistSync());
});

test("the eigenvectors of real matrices that lack rank have length 1", () => {
  const rng = nd.random.default_rng(3);
  for (let round = 0; round < 60; round++) {
    const [left, right] = rng.integers(-3, 4, [2, 1 + (round % 2), 5]).astype("float64");
    checkEig(left.T.matmul(right));
  }
});
