// Functions of float64 and complex128 on the GPU, with no round trip. `double.py` writes the expected values.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";
import { onGpu } from "../support/resident.mjs";

const CASES = JSON.parse(readFileSync(new URL("double.json", import.meta.url)));
const spacing = (x) => 2 ** Math.max(Math.floor(Math.log2(Math.abs(x))) - 52, -1074);

for (const [name, rows] of Object.entries(CASES)) {
  test(`${name} is within its bound of mpmath's value`, async () => {
    const columns = rows[0].map((_, at) => Float64Array.from(rows, (row) => row[at]));
    const expected = columns.pop();
    const actual = await (await onGpu(nd[name], columns.map((column) => nd.array(column)))).data();
    const bound = name === "power" ? 3 : 1;
    expected.forEach((value, at) => assert.ok(Math.abs(actual[at] - value) <= bound * spacing(value), `${rows[at]}: ${actual[at]}`));
  });
}

test("powers that float64 can hold are exact", async () => {
  const rows = CASES.power.slice(-6);
  const [bases, exponents, expected] = [0, 1, 2].map((at) => rows.map((row) => row[at]));
  assert.deepEqual(await (await onGpu(nd.power, [nd.array(bases), nd.array(exponents)])).tolist(), expected);
});

// Its real part is tiny, so the angle's correction subtracts two equal inexact products.
test("log1p of a tiny complex number is that number", async () => {
  const parts = Float64Array.from({ length: 4000 }, (_, k) => (k % 2 ? k * 2 ** -600 : -1e-300));
  assert.deepEqual(await (await onGpu(nd.log1p, [nd.array(parts).view("complex128")])).data(), parts);
});

const wave = (length) => nd.random.default_rng(length).standard_normal([2, 2 * length]).to_device("cpu").view("complex128");

test("the FFT of complex128 has the CPU's accuracy, for radices, long tables of roots and a large prime", async () => {
  for (const length of [12, 4096, 17]) {
    for (const transform of [nd.fft.fft, nd.fft.ifft]) {
      const [actual, expected] = [await onGpu(transform, [wave(length)]), transform(wave(length))];
      const error = await nd.linalg.norm(actual.to_device("cpu").subtract(expected)).divide(nd.linalg.norm(expected)).item();
      assert.ok(error < 4 * Number.EPSILON, `${length}: ${error}`);
    }
  }
});

test("the FFT of complex128 keeps an infinity through quarter turns, and subnormals", async () => {
  for (const value of [Infinity, 5e-324]) {
    const signal = nd.array([0, value, 0, 0], "complex128").to_device("cpu");
    assert.ok(await nd.array_equal((await onGpu(nd.fft.fft, [signal])).to_device("cpu"), nd.fft.fft(signal)));
  }
});

test("a split step of Schrödinger's equation stays on the GPU", async () => {
  const step = (psi, potential) => nd.evaluate("np.abs(np.fft.ifft(np.fft.fft(psi * np.exp(-0.1j * potential)) * np.exp(-1j * potential))) ** 2", { psi, potential });
  const inputs = [wave(16), nd.linspace(0, 9, 16).to_device("cpu")];
  nd.testing.assert_allcloseSync(nd.array(await (await onGpu(step, inputs)).tolist()).to_device("cpu"), step(...inputs), 1e-13);
});
