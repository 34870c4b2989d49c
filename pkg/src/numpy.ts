// The public names but for SciPy's, which are composites of these.
import { attributes } from "./attributes.js";
import { lost } from "./device-loss.js";
import * as errors from "./errors.js";
import { services } from "./general.js";
import { fromCaller } from "./guard.js";
import { type InitOptions, start } from "./module.js";
import { NDArray } from "./ndarray.js";
import { openNursery } from "./nursery.js";
import { guardProperties } from "./properties.js";
import { Generator } from "./random.js";
import { Size, sizes } from "./size.js";
import { CsrArray } from "./sparse.js";
import { subscripts } from "./subscripts.js";
import { connect } from "./wasm/ndweb.js";

export { may_share_memory, shares_memory } from "./attributes.js";
export { apply_along_axis, apply_over_axes, fromfunction, fromiter, mask_indices, mask_indicesSync, piecewise } from "./callbacks.js";
export * from "./constants.js";
export { type FloatInfo, type IntegerInfo, finfo, iinfo, isdtype, issubdtype } from "./dtype-info.js";
export { evaluate, evaluate_async } from "./evaluate/index.js";
export { emath } from "./emath.js";
export { lib } from "./lib.js";
export * from "./number-text.js";
export { testing } from "./testing.js";
export { c_, mgrid, ogrid, r_ } from "./ranges.js";
export { on_device_lost } from "./device-loss.js";
export { call, infer_backend, to_ndarray, to_numpy } from "./dispatch.js";
export * from "./errors.js";
export type { Functions } from "./generated/foreign.js";
export * from "./generated/functions.js";
export * from "./hand-off.js";
export { type LoadOptions, load, loadSync } from "./files.js";
export { savez, savezSync, savez_compressed, savez_compressedSync } from "./files.js";
export type { Columns } from "./table.js";
export type { GenfromtxtOptions, LoadtxtOptions } from "./table-options.js";
export type { SavetxtOptions } from "./table-writer.js";
export { genfromtxt, genfromtxtSync, loadtxt, loadtxtSync, savetxt, savetxtSync } from "./text-files.js";
export { type Pixmap, from_image_data, to_image_data, to_image_dataSync } from "./images.js";
export { type CsrArray, sparse } from "./sparse.js";
export { type InitOptions, type Stats, stats } from "./module.js";
export { tree_map } from "./alongside.js";
export { checkpoint, custom_jvp, custom_vjp } from "./custom.js";
export { grad, jvp, value_and_grad, vjp, type GradOptions } from "./gradients.js";
export { type JacobianOptions, hessian, jacfwd, jacrev } from "./jacobians.js";
export { type VmapOptions, vmap } from "./vmap.js";
export { NDArray } from "./ndarray.js";
export { type Generator, random } from "./random.js";
export { type Backend, register_alias, register_backend, register_function } from "./registry.js";
export { scope } from "./scope.js";
export { Size } from "./size.js";
export { type JitOptions, jit } from "./jit.js";
export { type ScanOptions, fori_loop, scan, while_loop } from "./loops.js";
export { type Program, compile, cond, index_lambda } from "./transforms.js";
export type * from "./types.js";
export type { DTypeOf, ItemOf, NestedOf, TypedArrayOf } from "./typing.js";

// The classes have all their methods by now.
guardProperties("an NDArray", NDArray.prototype, { ...subscripts, attributes });
guardProperties("a csr_array", CsrArray.prototype, {
  length() {
    throw new errors.TypeError("the length of a csr_array is ambiguous; use shape[0] or nnz");
  },
});
guardProperties("a Generator", Generator.prototype);
guardProperties("a Size", Size.prototype);

/**
 * Loads the wasm module and chooses the device. Calling it again is harmless, and changes the
 * device only if one is named. It replaces a WebGPU device that has been lost.
 */
export function init(options?: InitOptions): Promise<void> {
  return start(options, () => {
    openNursery();
    connect({
      ...services,
      lost,
      size: sizes.wrap,
      numberOfSize: sizes.numberOf,
      error: (name: keyof typeof errors, message: string): Error => fromCaller(new errors[name](message)),
    });
  });
}
