// Tells the app when the WebGPU device can no longer be used.
import { DeviceError, TypeError } from "./errors.js";

const listeners = new Set<(error: DeviceError) => void>();

/** Calls `listener` each time that a WebGPU device is lost or fails. The result unsubscribes. */
export function on_device_lost(listener: (error: DeviceError) => void): () => void {
  if (typeof listener !== "function") throw new TypeError("on_device_lost: expected a function");
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function lost(reason: string): void {
  // The module is still running, so a listener must not call it or throw into it yet.
  for (const listener of listeners) queueMicrotask(() => listener(new DeviceError(reason)));
}
