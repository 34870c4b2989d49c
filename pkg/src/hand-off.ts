// Lets an app draw a result on ndweb's own WebGPU device, with no read back.
import { checkLoaded } from "./module.js";
import type { Operand } from "./types.js";
import * as wasm from "./wasm/ndweb.js";

// TypeScript 5 does not know WebGPU. These merge with its declarations where an app has them.
declare global {
  interface GPUDevice {
    label: string;
  }
  interface GPUBuffer {
    label: string;
  }
}

/** The device that ndweb computes on. It is a `DeviceError` if WebGPU is not in use. */
export function gpu_device(): GPUDevice {
  checkLoaded();
  return wasm.gpu_device();
}

/**
 * A buffer on `gpu_device()` with the values of `a`, as they are at this call, in C order. It is
 * copied on the GPU and is the caller's: it lives until its `destroy()`, whatever becomes of `a`.
 */
export async function gpu_buffer(a: Operand): Promise<GPUBuffer> {
  checkLoaded();
  return wasm.gpu_buffer([a]);
}
