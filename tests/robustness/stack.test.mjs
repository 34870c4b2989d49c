// A call near the end of JavaScript's stack is refused or works, and leaves the library sound.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage } from "../support/browser.mjs";
import { openFirefox } from "../support/firefox.mjs";
import overflow from "./survival/overflow.mjs";

const PROGRAM = "/tests/robustness/survival/overflow.mjs";
const VALUES = { plain: 18, views: 5, nested: 5, getter: 5, composite: 82, gradient: 18, fused: 809, chain: 9, text: 1, promise: 6, runaway: 9 };
const EXPECTED = Object.fromEntries(Object.entries(VALUES).map(([name, value]) => [name, [true, value]]));

test("in Node", async () => assert.deepEqual(await overflow("cpu"), EXPECTED));

test("in Chromium, on WebGPU", async () => {
  const { page, close } = await openPage({ webgpu: true });
  try {
    assert.deepEqual(await page.evaluate(async (path) => (await import(path)).default("webgpu"), PROGRAM), EXPECTED);
    assert.ok(await page.evaluate(async () => (await import("ndweb")).stats().dispatches > 0));
  } finally {
    await close();
  }
});

test("in Firefox", async () => {
  const { call, close } = await openFirefox();
  assert.deepEqual(await call(PROGRAM, "cpu").finally(close), EXPECTED);
});
