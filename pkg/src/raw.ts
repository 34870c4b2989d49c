// `ndweb/wasm`: the crate's own exports, which take and give typed arrays.
import { type InitOptions, start } from "./module.js";

export * from "./generated/raw.js";
export { stats } from "./module.js";
export { callSync } from "./wasm/ndweb.js";

/** Loads the wasm module and chooses the device, as the `init` of `ndweb` does. */
export function init(options?: InitOptions): Promise<void> {
  return start(options);
}
