// `ndweb/wasm` on its own: this process never connects the wrapper.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as raw from "ndweb/wasm";
import { loadSuite } from "../conformance/suite.mjs";
import { openPage } from "../support/browser.mjs";

const GRID = { data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
const TAKEN = { data: Float32Array.of(3, 1, 6, 4), shape: [2, 2], dtype: "float32" };

await raw.init();

test("a function takes typed arrays and shapes, and gives a record", async () => {
  assert.deepEqual(await raw.take(GRID, Int32Array.of(2, 0), { axis: 1 }), TAKEN);
  assert.deepEqual(raw.callSync("take", GRID, [2, 0], 1), TAKEN);
  assert.equal(raw.stats().live_arrays, 0);
});

test("lists and plain values come back as such", async () => {
  const positions = { data: BigInt64Array.of(1n), shape: [1], dtype: "int64" };
  assert.deepEqual(await raw.nonzero(Int8Array.of(0, 4)), [positions]);
  assert.deepEqual(raw.callSync("nonzero", Int8Array.of(0, 4)), [positions]);
  assert.deepEqual(await raw.shape(GRID), [2, 3]);
});

test("a result of any dtype is an operand again", async () => {
  for (const dtype of ["bool", "float16", "complex64", "uint64"]) {
    const record = await raw.astype([0, 1], dtype);
    assert.equal(record.dtype, dtype);
    assert.deepEqual(await raw.flip(record), await raw.astype([1, 0], dtype));
  }
});

test("an in-place function writes before it returns", async () => {
  const memory = new Int32Array(3);
  const done = raw.add_at(memory, [1, 1], 2);
  assert.deepEqual([...memory], [0, 4, 0]);
  assert.equal(await done, undefined);
});

test("errors have their names without the wrapper's classes", async () => {
  await assert.rejects(raw.take(GRID, [9]), { name: "IndexError", message: /^take: index 9/ });
  assert.throws(() => raw.callSync("take", GRID, [9]), { name: "IndexError" });
  assert.throws(() => raw.callSync("tkae"), { name: "ValueError", message: /'tkae'/ });
});

test("every function of the conformance suite is exported", () => {
  const ofCrate = loadSuite().units.filter(({ group }) => !["series", "signal", "ndimage"].includes(group));
  const calls = ofCrate.flatMap(({ cases }) => cases.map(([name]) => name));
  const names = new Set(calls.filter((name) => !name.startsWith(".")));
  assert.ok(names.size > 50);
  const exportOf = (name) => raw[name.replace(".", "_")] ?? raw[name.replace(/^\w+\./, "ufunc_")];
  const ofWrapper = ["c_", "finfo", "iinfo", "isdtype", "issubdtype", "mgrid", "ogrid", "r_"];
  assert.deepEqual([...names].filter((name) => !exportOf(name) && !ofWrapper.includes(name)), []);
});

test("a method of ufuncs takes the ufunc's name", async () => {
  assert.deepEqual([...(await raw.ufunc_accumulate("subtract", [9, 2, 3])).data], [9, 7, 4]);
});

test("they run on WebGPU, and callSync on the CPU beside them", async () => {
  const { page, close } = await openPage({ webgpu: true });
  try {
    const { early, sync, gpu, dispatches } = await page.evaluate(async () => {
      const raw = await import("ndweb/wasm");
      const early = await (async () => raw.zeros(1))().catch(String);
      await raw.init({ device: "webgpu" });
      const operands = [{ data: Float32Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] }, [2, 0], 1];
      const sync = [...raw.callSync("take", ...operands).data];
      const before = raw.stats().dispatches;
      const gpu = [...(await raw.take(...operands)).data];
      return { early, sync, gpu, dispatches: [before, raw.stats().dispatches > 0] };
    });
    assert.match(early, /^DeviceError: .*await init\(\)/);
    assert.deepEqual([sync, gpu], [[...TAKEN.data], [...TAKEN.data]]);
    assert.deepEqual(dispatches, [0, true]);
  } finally {
    await close();
  }
});
