// Second derivatives of smooth functions where values tie for an extreme, or in a sort.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { testOnBoth } from "../support/devices.mjs";
import { assertClose } from "./close.mjs";
import { readFixture } from "./fixtures.mjs";

await nd.init({ device: "cpu" });
const expected = await readFixture("products.json");
const { exp, jacfwd, jacrev, log, negative, square } = nd;

/** In each of the four orders of the two modes. */
const hessians = (fn, point) =>
  [jacfwd, jacrev].flatMap((outer) => [jacfwd, jacrev].map((inner) => outer(inner((x) => fn(x).sum()))(point).tolistSync()));

test("a tie that does not cancel gives NaN", () => {
  const largestAtOnePlace = (x) => {
    const target = x.get(":1").copy();
    nd.maximum.at(target, [0], x.get("1:"));
    return target;
  };
  const gaps = (x) => nd.stack([x.get(0).subtract(x.get(1)), x.get(1).subtract(x.get(0))]);
  const ways = [
    (x) => square(nd.ptp(x)),
    (x) => x.max().multiply(x.min()),
    (x) => square(x.max().add(negative(x).max())),
    (x) => square(x.subtract(x.max())),
    (x) => exp(nd.ptp(x)).add(exp(negative(nd.ptp(x)))),
    (x) => square(exp(x.subtract(x.max())).sum().subtract(2)),
    (x) => square(log(exp(x.subtract(x.max())).sum().divide(2))),
    (x) => square(nd.checkpoint(nd.ptp)(x)),
    (x) => square(nd.vmap(nd.ptp)(x.reshape([1, 2]))),
    (x) => square(nd.nanmax(x).subtract(nd.nanmin(x))),
    (x) => square(nd.concatenate([[0], gaps(x)]).max()),
    (x) => nd.stack([square(gaps(x)).sum(), 0]).max(),
    (x) => square(largestAtOnePlace(x).add(largestAtOnePlace(negative(x)))),
    (x) => square(nd.sort(x).get(1).add(nd.sort(negative(x)).get(1))),
    (x) => square(nd.median(nd.concatenate([[0], gaps(x)]))),
  ];
  for (const way of ways) {
    for (const found of hessians(way, [1, 1])) assert.deepEqual(found.flat(), [NaN, NaN, NaN, NaN], `${way}`);
  }
});

test("a tie that is not selected leaves the curvature alone", () => {
  const ways = [
    (x) => square(x.reshape([2, 2]).max(1).get(1)),
    (x) => square(nd.sort(x).get(-1)),
    (x) => square(x.max()),
    (x) => square(nd.maximum(x.subtract(2), 0).reshape([2, 2]).max(1)),
  ];
  for (const way of ways) {
    for (const found of hessians(way, [1, 1, 0, 3])) assertClose(found, nd.diag([0, 0, 0, 2]).tolistSync(), 0, `${way}`);
  }
});

test("a shift by the maximum cancels at equal logits", () => {
  const shifted = (x) => x.subtract(x.max(-1, { keepdims: true }));
  const softmax = (x) => {
    const terms = exp(shifted(x));
    return terms.divide(terms.sum(-1, { keepdims: true }));
  };
  const logSoftmax = (z) => z.subtract(log(exp(z).sum()));
  const logsumexp = (x, peak = x.max()) => log(exp(x.subtract(peak)).sum()).add(peak);
  const misfit = (p) => square(p.subtract([1, 0, 0.5]));
  const ways = {
    logsumexp: [
      logsumexp,
      nd.logsumexp,
      (x) => log(exp(x.subtract(x.max())).sum()).add(x.max()),
      (x) => negative(logSoftmax(shifted(x)).get(1)),
      (x) => negative(log(softmax(x)).multiply([0, 1, 0])),
      (x, z = shifted(x)) => log(exp(z).sum()).subtract(z.multiply([0, 1, 0]).sum()),
      (x, peak = x.max()) => logsumexp(x, nd.where(nd.isfinite(peak), peak, 0)),
      (x) => nd.vmap(logsumexp)(nd.stack([x, x])).mean(),
      (x) => nd.scan((total, row) => [total.add(logsumexp(row)), null], 0, x.reshape([1, 3]))[0],
    ],
    softmax: [
      (x) => misfit(softmax(x)),
      (x) => misfit(nd.softmax(x)),
      (x) => misfit(exp(logSoftmax(shifted(x)))),
      (x) => misfit(exp(x.subtract(logsumexp(x)))),
      (x) => misfit(nd.checkpoint(softmax)(x)),
      (x, e = exp(shifted(x.multiply(3)).divide(3))) => misfit(e.matmul(nd.eye(3)).divide(e.sum())),
      (x, e = nd.where([true, true, true], exp(shifted(x)), 0)) => misfit(e.multiply(nd.reciprocal(e.sum()))),
    ],
  };
  for (const [name, all] of Object.entries(ways)) {
    for (const way of all) for (const found of hessians(way, [0, 0, 0])) assertClose(found, expected[name], 1e-14, `${way}`);
  }
});

testOnBoth("ties are kinks on both devices, but for a shift", async (nd, expect) => {
  const zeros = nd.zeros([2], "float32");
  const product = (fn) => nd.jvp(nd.grad(fn), [zeros], [nd.array([4, 0], "float32")])[1].round(4).tolist();
  expect(await product((x) => nd.square(nd.ptp(x))), [NaN, NaN]);
  expect(await product((x, peak = x.max()) => nd.log(nd.exp(x.subtract(peak)).sum()).add(peak)), [1, -1]);
});
