// What the conformance cases of `polynomial` cannot say: accuracy at high degrees, nested results, callbacks, limits and memory.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb/polynomial";

await nd.init({ device: "cpu" });
const { polynomial, chebyshev, legendre, hermite, laguerre } = nd.polynomial;
const { assert_allcloseSync: assertClose } = nd.testing;

test("Gauss's rules are within a small factor of NumPy's error", (context) => {
  for (const [name, n, places, exact, errors] of JSON.parse(readFileSync(new URL("quadrature.json", import.meta.url)))) {
    nd.call(`polynomial.${name}`, n).forEach((found, part) => {
      const error = found.get(places).divide(exact[part]).subtract(1).abs().max().itemSync();
      const report = `${name}(${n})[${part}]: ${error.toExponential(1)}, and NumPy ${errors[part].toExponential(1)}`;
      context.diagnostic(report);
      assert.ok(error <= 4 * Math.max(errors[part], Number.EPSILON), report);
    });
  }
});

test("weights that underflow are 0, and the others still sum to the integral", () => {
  assertClose(hermite.hermgauss(501)[1].sum(), Math.sqrt(Math.PI), { rtol: 1e-13 });
  assertClose(laguerre.laggauss(400)[1].sum(), 1, { rtol: 1e-12 });
});

test("a full fit gives the details of its least squares", () => {
  const [c, [residuals, rank, singular, rcond]] = polynomial.polyfit([-1, 0, 1], [1, 0, 1], 1, { full: true });
  assertClose(nd.hstack([c, residuals, singular]), [2 / 3, 0, 2 / 3, 1, 1], { atol: 1e-15 });
  assert.deepEqual([Number(rank.itemSync()), rcond.itemSync()], [2, 3 * Number.EPSILON]);
});

test("chebinterpolate recovers a series, and passes further arguments", () => {
  assertClose(chebyshev.chebinterpolate(chebyshev.chebval, 4, [[1, -2, 3]]), [1, -2, 3, 0, 0], { atol: 1e-14 });
  assertClose(chebyshev.chebval(0.3, chebyshev.chebinterpolate(nd.exp, 200)), Math.exp(0.3), { rtol: 1e-12 });
});

test("evaluate knows the functions, with Python's numbers", async () => {
  const text = `x, w = np.polynomial.legendre.leggauss(np.arange(4).max())
    P = np.polynomial.polynomial
    c = P.polytrim(P.polyint(P.polyfit(x, 3 * x ** 2, [0, 2]), m=1, k=[2], lbnd=-1), 1e-9)
    np.hstack([c, P.polypow([1, 1], 2.0), P.polyvander2d(2, 3, (1, 1))[0], np.lib.scimath.sqrt(-4).imag])`;
  for (const result of [nd.evaluate(text), await nd.evaluate_async(text)]) assertClose(result, [3, 0, 0, 1, 1, 2, 1, 1, 3, 2, 6, 2], { atol: 1e-14 });
});

test("counts beyond the limits are refused", () => {
  const calls = [() => legendre.leggauss(5001), () => legendre.legvander(0, 1e9), () => legendre.legint([1], 1e9), () => polynomial.polypow([1, 1], 1e9)];
  for (const call of calls) assert.throws(call, { name: "ValueError", message: /^polynomial\.\w+\.\w+: \w+ must be from/ });
});

test("a result shares no memory with the coefficients", () => {
  const [c, one] = [nd.array([1, 2]), nd.array([3])];
  const results = [legendre.legder(c, 0), legendre.legint(c, 0), legendre.legpow(c, 1), legendre.legtrimSync(c), legendre.legdiv(c, [1, 2, 3])[1], legendre.leg2poly(one)];
  for (const result of results) result.fill(0);
  assert.deepEqual([c.tolistSync(), one.tolistSync()], [[1, 2], [3]]);
});

test("a long series at many points keeps only a few arrays at a time", () => {
  // All 600 steps together would not fit into wasm's 4 GB.
  const x = nd.linspace(-1, 1, 2 ** 20);
  const c = nd.zeros(601);
  c[600] = 1;
  assertClose(chebyshev.chebval(x, c), x.arccos().multiply(600).cos(), { atol: 1e-9 });
});
