// wasm-pack alone, with its default target and profile, makes a module that works. That needs the
// Rust tools, so this is a step of its own: `npm test -- wasm-pack`.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { run } from "../../scripts/lib/process.mjs";
import { temporaryFolder } from "../support/folders.mjs";

test("a plain wasm-pack build computes", async () => {
  const folder = temporaryFolder();
  await run("wasm-pack", ["--quiet", "build", "--mode", "no-install", "--out-dir", folder]);
  const { callSync, start } = await import(pathToFileURL(path.join(folder, "ndweb.js")));
  await start("cpu");
  const square = { data: Float32Array.of(1, 2, 3, 4), shape: [2, 2] };
  assert.deepEqual(callSync("matmul", square, square), { data: Float32Array.of(7, 10, 15, 22), shape: [2, 2], dtype: "float32" });
  assert.throws(() => callSync("take", square.data, [4]), { name: "IndexError" });
});
