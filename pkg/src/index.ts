import { arrays } from "./call.js";
import { evict } from "./cells.js";
import { lost } from "./device-loss.js";
import { compute, replace } from "./dispatch.js";
import * as errors from "./errors.js";
import { lent } from "./lent.js";
import { type InitOptions, start } from "./module.js";
import { handles } from "./ndarray.js";
import { isPlain, ownerOf, ownersIn } from "./registry.js";
import { track } from "./scope.js";
import { sizes } from "./size.js";
import { checkFunction } from "./tracing.js";
import { flatten, isArray, isScalar } from "./tree.js";
import { connect } from "./wasm/ndweb.js";

export { on_device_lost } from "./device-loss.js";
export { call, infer_backend, to_ndarray, to_numpy } from "./dispatch.js";
// By name, since webpack cannot merge a file whose exports it does not know.
export { AxisError, DeviceError, IndexError, LinAlgError } from "./errors.js";
export { MemoryError, TypeError, ValueError } from "./errors.js";
export type { Functions } from "./generated/foreign.js";
export * from "./generated/functions.js";
export * from "./hand-off.js";
export { type LoadOptions, load, loadSync } from "./files.js";
export { savez, savezSync, savez_compressed, savez_compressedSync } from "./files.js";
export { type Pixmap, from_image_data, to_image_data, to_image_dataSync } from "./images.js";
export { type CsrArray, sparse } from "./sparse.js";
export { type InitOptions, type Stats, stats } from "./module.js";
export { grad, value_and_grad, vjp, type GradOptions } from "./gradients.js";
export { NDArray } from "./ndarray.js";
export { type Generator, random } from "./random.js";
export { type Backend, register_alias, register_backend, register_function } from "./registry.js";
export { scope } from "./scope.js";
export { Size } from "./size.js";
export { type Program, compile, cond, index_lambda, jit } from "./transforms.js";
export type * from "./types.js";

arrays.handleOf = handles.handleOf;
arrays.wrap = (handle, ballast) => track(handles.wrap(handle, ballast));
Object.assign(lent, { checkFunction, compute, flatten, isArray, isPlain, isScalar, ownerOf, ownersIn, replace });

/**
 * Loads the wasm module and chooses the device. Calling it again is harmless, and changes the
 * device only if one is named. It replaces a WebGPU device that has been lost.
 */
export function init(options?: InitOptions): Promise<void> {
  return start(options, () =>
    connect({
      ...arrays,
      evict,
      lost,
      size: sizes.wrap,
      error: (name: keyof typeof errors, message: string): Error => new errors[name](message),
    }),
  );
}
