// Runs cases in a page under `auto`, with a GPU that gets every kernel. Values are read at once or
// awaited as chance has it, and the device is lost in the middle of each batch.
import * as nd from "ndweb/polynomial";
import { placements } from "ndweb/wasm";
import * as adapter from "../../support/adapter.mjs";
import { runCases } from "./index.mjs";

let state = 1;
const below = (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);

/**
 * With `stalls`, no shader is ever compiled, so every value comes from a replay; that is quick.
 * Otherwise the GPU works until a read back that is chosen by chance.
 */
export default async function runUnderAuto(cases, { stalls, ...options }) {
  state = cases.length;
  const chaos = {
    prefersSync: () => below(2) === 0,
    async beforeBatch() {
      await adapter.startAuto();
      const { device, driver } = adapter;
      if (stalls) {
        driver.compilerIsFree = device.lost.then(() => Promise.reject(new Error("lost")));
        driver.compilerIsFree.catch(() => {});
        // The library stops waiting for the compiler once too many commands do, and then the loss comes early.
        const compile = device.createComputePipeline;
        device.createComputePipeline = (descriptor) => (device.destroy(), compile(descriptor));
        return void setTimeout(() => device.destroy());
      }
      let reads = below(6);
      driver.beforeRead = () => reads-- === 0 && device.destroy();
    },
    afterBatch: () => (stalls ? adapter.lose() : undefined),
  };
  await nd.init();
  const before = placements().webgpu;
  const { failures } = await runCases(nd, cases, { ...options, onGpu: true, chaos });
  return { failures, placements: placements().webgpu - before };
}
