// Fourier transforms in single precision on the CPU, where a vector holds two points.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });
const CASES = JSON.parse(readFileSync(new URL("transforms.json", import.meta.url)));

function signal(name, lines, length) {
  const [re, im] = nd.random.default_rng(length).standard_normal([2, lines, length]).astype("float32");
  return name === "rfft" ? re : re.add(im.multiply({ re: 0, im: 1 }));
}

test("the errors are about those of NumPy's single precision", () => {
  for (const [name, lines, n, numpyError] of CASES) {
    const single = signal(name, lines, n);
    const double = single.astype(name === "rfft" ? "float64" : "complex128");
    const [found, exact] = [single, double].map((x) => nd.fft[name](x, { n, norm: "ortho" }));
    assert.equal(found.dtype, name === "irfft" ? "float32" : "complex64");
    const error = nd.linalg.norm(found.subtract(exact)).divide(nd.linalg.norm(exact)).itemSync();
    assert.ok(error <= 1.1 * numpyError, `${name} of ${n}: ${error} against ${numpyError}`);
  }
});

test("a line has the same bits alone, among rows and among columns", () => {
  for (const [name, , n] of CASES) {
    const lines = signal(name, 5, n);
    // NaN would show any use of a neighbour.
    lines.set([1], NaN);
    const kept = [0, 2, 3, 4];
    const alone = nd.stack(kept.map((k) => nd.fft[name](lines.get(k), { n }))).dataSync();
    assert.deepEqual(nd.fft[name](lines, { n }).take(kept, 0).dataSync(), alone, `${name} of rows of ${n}`);
    if (name.endsWith("rfft")) continue;
    assert.deepEqual(nd.fft[name](lines.T.copy(), { axis: 0 }).T.take(kept, 0).dataSync(), alone, `${name} of columns of ${n}`);
  }
});
