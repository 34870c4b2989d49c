// What the conformance cases of `signal` and `ndimage` cannot say: results with names, functions as arguments, and refusals.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";
import * as raw from "ndweb/wasm";

await nd.init({ device: "cpu" });
const { ndimage, signal } = nd;
const noise = (shape) => nd.random.default_rng(1).random(shape);

test("find_peaks gives SciPy's peaks and properties", async () => {
  for (const [x, options, expected] of JSON.parse(readFileSync(new URL("peaks.json", import.meta.url)))) {
    for (const [peaks, properties] of [await signal.find_peaks(x, options), signal.find_peaksSync(x, options)]) {
      const found = Object.entries({ peaks, ...properties }).map(([name, own]) => [name, [own.dtype, Array.from(own.dataSync(), Number)]]);
      assert.deepEqual(Object.fromEntries(found), expected, JSON.stringify([x, options]));
    }
  }
});

test("the prominences of half a million rising peaks are found", () => {
  const steps = nd.arange(1e6);
  const [peaks, { left_bases, prominences }] = signal.find_peaksSync(steps.multiply(steps.remainder(2)), { prominence: 0 });
  assert.equal(peaks.size, 499_999);
  assert.ok(nd.array_equalSync(prominences, peaks) && nd.array_equalSync(left_bases, peaks.subtract(1)));
});

test("a window or a way to detrend may be a function", () => {
  const x = noise(32);
  const centred = (segments) => segments.subtract(segments.mean(-1, { keepdims: true }));
  assert.ok(nd.allcloseSync(signal.welch(x, { nperseg: 8, detrend: centred })[1], signal.welch(x, { nperseg: 8 })[1]));
  const window = (frequencies) => frequencies.abs().less(0.25);
  assert.ok(nd.allcloseSync(signal.resample(x, 9, { window }), signal.resample(x, 9, { window: window(nd.fft.fftfreq(32)) })));
});

test("NaN is the greatest value to a median of any size", () => {
  const x = nd.where(noise([20, 20]).less(0.4), NaN, noise([20, 20]));
  for (const size of [3, 7]) {
    const expected = ndimage.median_filter(nd.nan_to_num(x, { nan: 2 }), size);
    assert.ok(nd.array_equalSync(nd.nan_to_num(ndimage.median_filter(x, size), { nan: 2 }), expected));
  }
});

test("a filter leaves no array but its result", () => {
  const [x, sos] = [noise([40, 40]), signal.butter(4, 0.2, { output: "sos" })];
  const before = nd.stats().live_arrays;
  const results = [ndimage.median_filter(x, 3), ndimage.median_filter(x, 7), ndimage.rotate(x, 10), signal.sosfiltfilt(sos, x)];
  results.forEach((result) => result.dispose());
  assert.equal(nd.stats().live_arrays, before);
});

test("what is not supported is an error that names it", () => {
  const x = noise(40);
  assert.throws(() => ndimage.zoom(x, 2, { order: 2 }), { name: "RuntimeError", message: /ndimage.zoom: order/ });
  assert.throws(() => ndimage.shift(nd.ones([1, 1, 1, 1, 1, 4]), 0.5), { name: "ValueError", message: /5 axes/ });
  assert.throws(() => ndimage.laplace(x, new Float64Array(40)), { name: "TypeError" });
  assert.throws(() => ndimage.label(x, null, "int16"), { name: "TypeError", message: /'output'/ });
  assert.throws(() => signal.filtfilt([1], [1, 0.5], x, { method: "gust" }), { name: "ValueError", message: /method/ });
  assert.throws(() => signal.freqz([1], { plot: () => {} }), { name: "TypeError", message: /'plot'/ });
  assert.throws(() => signal.get_window(["chebwin", 60], 8), { name: "ValueError", message: /window must be one of/ });
  assert.throws(() => signal.lfilter([1], [1, { re: 0, im: 0.5 }], x), { name: "TypeError", message: /complex coefficients/ });
  assert.throws(() => nd.jit((sos) => signal.sosfiltfilt(sos, x))(nd.array([[1, 0, 0, 1, 0.5, 0]])), { name: "ValueError", message: /padlen/ });
});

test("the crate's loops refuse operands that do not fit", () => {
  const runs = (...values) => ({ data: Int32Array.from(values), shape: [values.length / 2, 2] });
  const order = Int32Array.of(2, 0, 1);
  assert.deepEqual([...raw.callSync("steps.medians", order, runs(0, 2)).data], [1, 1, 0]);
  for (const operands of [[order, runs(0, 4)], [order, runs(1, 1)], [order, runs(1, 2, 0, 1)], [order, runs(-1, 2)], [Int32Array.of(0, 2), runs(0, 1)]]) {
    assert.throws(() => raw.callSync("steps.medians", ...operands), { name: "ValueError" });
  }
  assert.throws(() => raw.callSync("steps.correlation", [[[1]]], [[[1]]], [0], [1]), { name: "ValueError" });
  assert.throws(() => raw.callSync("steps.recurrence", [[[1, 1]]], [[1]], [[[0]]]), { name: "ValueError" });
});

test("a filter along each of 64 axes is that of the few that have length", () => {
  const image = noise([2, 3, 2]).multiply(255).astype("uint8");
  const spread = image.reshape([2, ...Array(30).fill(1), 3, ...Array(31).fill(1), 2]);
  for (const x of [spread, spread.astype("float64")]) {
    const found = ndimage.gaussian_filter(x, x.shape.map((length) => (length > 1 ? 1 : 0)));
    assert.deepEqual(found.reshape(image.shape).tolistSync(), ndimage.gaussian_filter(image.astype(x.dtype), 1).tolistSync());
  }
});
