// The two builds of the module: a browser fetches only the one with relaxed SIMD, and both multiply right.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage } from "../support/browser.mjs";

/** Whether products of small whole numbers, which are exact, equal those of integers. */
async function multiply(wasm) {
  const nd = await import("ndweb");
  await nd.init({ device: "cpu", wasm });
  const random = nd.random.default_rng(5);
  const [a, b] = [[37, 300], [300, 45]].map((shape) => random.integers(-9, 9, shape));
  const agrees = (dtype) => nd.array_equalSync(a.astype(dtype).matmul(b.astype(dtype)), a.matmul(b));
  return ["float32", "float64", "complex64", "complex128"].every(agrees);
}

for (const [wasm, file] of [[undefined, "ndweb_relaxed.wasm"], ["/pkg/wasm/ndweb_bg.wasm", "ndweb_bg.wasm"]]) {
  test(`${file} is the only one fetched, and multiplies`, async () => {
    const { page, close } = await openPage();
    const fetched = [];
    page.on("request", (request) => fetched.push(request.url().split("/").at(-1)));
    assert.equal(await page.evaluate(multiply, wasm).finally(close), true);
    assert.deepEqual(fetched.filter((name) => name.endsWith(".wasm")), [file]);
  });
}
