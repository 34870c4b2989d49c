// `ndweb/wasm`: the crate's own exports, which take and give typed arrays.
import type * as functions from "./generated/raw.js";
import { type InitOptions, start, whenLoaded } from "./module.js";
import * as wasm from "./wasm/ndweb.js";

export * from "./generated/raw.js";
export { stats } from "./module.js";
export type * from "./types.js";

/** Calls the function of this name on the CPU, and returns its records at once. */
export const callSync = whenLoaded(wasm.callSync) as <Name extends keyof typeof functions>(
  name: Name | (string & {}),
  ...values: unknown[]
) => Awaited<ReturnType<(typeof functions)[Name]>>;

/** How many kernels have been given to each device while WebGPU was in use. */
export const placements: () => { cpu: number; webgpu: number } = whenLoaded(wasm.placements);

/** Loads the wasm module and chooses the device, as the `init` of `ndweb` does. */
export function init(options?: InitOptions): Promise<void> {
  return start(options);
}
