// Starts WebGPU in Node, and runs work that must stay on it.
import assert from "node:assert/strict";
import * as nd from "ndweb";
import { DAWN_FLAGS, loadDawn } from "./dawn.mjs";

export const gpu = (await loadDawn()).create(DAWN_FLAGS);
await nd.init({ device: "webgpu", gpu });

/** Lets the queue and the GPU finish, by reading an array that is no part of the work. */
const settle = () => nd.ones(2).to_device("webgpu").negative().data();

/**
 * The result of `work` on copies of the inputs that are pinned to the GPU. It asserts that kernels ran, that the
 * result is there too, and that no values came back, other than those of as many `checks`.
 */
export async function onGpu(work, inputs, { checks = 0 } = {}) {
  const pinned = inputs.map((input) => input.to_device("webgpu"));
  await settle();
  const before = nd.stats();
  const result = work(...pinned);
  const dispatched = nd.stats().dispatches - before.dispatches;
  const devices = [result].flat().map(({ device }) => device);
  await settle();
  const { readbacks, kernels_refused } = nd.stats();
  assert.deepEqual([dispatched > 0, kernels_refused, new Set(devices)], [true, 0, new Set(["webgpu"])]);
  assert.ok(readbacks - before.readbacks <= 1 + checks, "nothing was read back");
  return result;
}
