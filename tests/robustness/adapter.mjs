// Runs in a page, and stands between the library and WebGPU.
import * as nd from "ndweb";

/** The `GPUDevice` that the library asked for last. */
export let device;
let claimedLimit;

const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = async function () {
  // With no descriptor, the device has WebGPU's default limits.
  device = await requestDevice.call(this);
  if (claimedLimit) {
    Object.defineProperty(device.limits, "maxStorageBufferBindingSize", { value: claimedLimit });
  }
  return device;
};

// `auto` uses only an adapter that passes for hardware.
Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });

/** Replaces the library's device. WebGPU grants no less than its defaults, so a `limit` is a claim. */
export async function renew(limit) {
  claimedLimit = limit;
  device?.destroy();
  await device?.lost;
  await nd.init({ device: "webgpu" });
}
