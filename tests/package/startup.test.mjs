// Before and during `init`. The tests share one module, and so depend on their order.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";

const NOT_READY = { name: "DeviceError", message: /await init\(\)/ };

test("a call before init says what to do", () => {
  for (const call of [() => nd.zeros(1), () => nd.add.at([1], [0], 1), nd.stats]) {
    assert.throws(call, NOT_READY);
  }
});

test("init refuses what it does not know", async () => {
  await assert.rejects(nd.init("cpu"), { name: "TypeError", message: /^init: .*options/ });
  await assert.rejects(nd.init({ devise: "cpu" }), { name: "TypeError", message: /'devise'/ });
});

test("init says when the module does not load", async () => {
  for (const wasm of [new URL("missing.wasm", import.meta.url), Uint8Array.of(1, 2, 3)]) {
    await assert.rejects(nd.init({ wasm }), { name: "DeviceError", message: /^init: .*load/ });
    assert.throws(() => nd.zeros(1), NOT_READY);
  }
});

test("init takes the module's bytes, and is not done until it resolves", async () => {
  const wasm = readFileSync(new URL(import.meta.resolve("ndweb/ndweb_bg.wasm")));
  const starts = [nd.init({ wasm }), nd.init()];
  assert.throws(() => nd.zeros(1), NOT_READY);
  await Promise.all(starts);
  assert.deepEqual(nd.zeros(1).tolistSync(), [0]);
});

test("calling init again harms no array, even when it fails", async () => {
  const a = nd.array([1, 2]);
  await nd.init();
  await assert.rejects(nd.init({ device: "gpu" }), { name: "ValueError", message: /'gpu'/ });
  await nd.init({ device: "cpu" });
  assert.deepEqual(a.add(1).tolistSync(), [2, 3]);
});
