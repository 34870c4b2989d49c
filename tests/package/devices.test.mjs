// Which device `init` settles on, in browsers with and without an adapter and in Node.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage } from "../support/browser.mjs";

/** Calls `init` for each device in turn, doing some work after each. Runs in Node or in a page. */
async function tryDevices(devices) {
  const nd = await import("ndweb");
  const outcomes = [];
  for (const device of devices) {
    try {
      await nd.init({ device });
    } catch (error) {
      const { name, message } = error;
      outcomes.push({ refusal: { name, message, exported: error instanceof nd.DeviceError } });
      continue;
    }
    const before = nd.stats().dispatches;
    const values = await nd.pad(Int32Array.of(1, 2, 3), 2, { mode: "reflect" }).tolist();
    const stats = nd.stats();
    outcomes.push({ values, ...stats, dispatched: stats.dispatches > before });
  }
  return outcomes;
}

async function inBrowser({ webgpu }, devices) {
  const { page, close } = await openPage({ webgpu });
  try {
    return await page.evaluate(tryDevices, devices);
  } finally {
    await close();
  }
}

function assertRanOn(expected, { refusal, values, device, dispatched }) {
  assert.equal(refusal, undefined);
  assert.deepEqual(values, [3, 2, 1, 2, 3, 2, 1]);
  assert.equal(device, expected);
  assert.equal(dispatched, expected === "webgpu");
}

function assertRefused({ refusal }) {
  assert.equal(refusal?.name, "DeviceError");
  assert.ok(refusal.exported, "it is an instance of the exported class");
  assert.match(refusal.message, /webgpu/i);
}

test("a browser without an adapter falls back and says why, but refuses webgpu", async () => {
  const devices = ["webgpu", "auto", "webgpu", "cpu"];
  const [forcedFirst, auto, forcedLater, cpu] = await inBrowser({ webgpu: false }, devices);
  assertRefused(forcedFirst);
  assertRanOn("cpu", auto);
  assert.match(auto.reason, /adapter/i);
  assertRefused(forcedLater);
  assertRanOn("cpu", cpu);
});

test("a software adapter is used only when asked for", async () => {
  const devices = ["auto", "webgpu", "cpu", "webgpu"];
  const [auto, forced, cpu, forcedAgain] = await inBrowser({ webgpu: true }, devices);
  assertRanOn("cpu", auto);
  assert.match(auto.reason, /software/i);
  assertRanOn("webgpu", forced);
  assertRanOn("cpu", cpu);
  assertRanOn("webgpu", forcedAgain);
});

test("Node falls back and says why, but refuses webgpu", async () => {
  const [auto, forced] = await tryDevices(["auto", "webgpu"]);
  assertRanOn("cpu", auto);
  assert.match(auto.reason, /webgpu|adapter/i);
  assertRefused(forced);
});
