// The libraries' GPU back ends, ready to use in a page that has loaded tfjs's scripts.
import * as jax from "@jax-js/jax";
import * as nd from "ndweb";
import { register as registerJax } from "ndweb/jax";
import { register as registerTfjs } from "ndweb/tfjs";
import { jaxOn, tfjsOn } from "./backends.mjs";

export const { tf } = globalThis;
export { jax };

const kernels = { webgl: 0, webgpu: 0 };
/** WebGPU reports these later, and meanwhile leaves a kernel's result as it was. */
const faults = [];
const devices = [];

function count(api, prototype, method) {
  const original = prototype[method];
  prototype[method] = function (...args) {
    kernels[api]++;
    return original.apply(this, args);
  };
}

count("webgl", WebGL2RenderingContext.prototype, "drawArrays");
count("webgl", WebGL2RenderingContext.prototype, "drawElements");
count("webgpu", GPUComputePassEncoder.prototype, "dispatchWorkgroups");

const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = async function (descriptor) {
  const device = await requestDevice.call(this, descriptor);
  device.addEventListener("uncapturederror", ({ error }) => faults.push(error.message));
  devices.push(device);
  return device;
};

// ndweb stays on the CPU, so every kernel that is counted is the library's.
await Promise.all([nd.init({ device: "cpu" }), jax.init()]);
registerTfjs(tf);
registerJax(jax);

/** Calls `action(library, countKernels)`, which gives a list of problems, and adds those of the GPU. */
export async function withBackend(name, api, action) {
  const library = name === "tfjs" ? tfjsOn(tf, api) : jaxOn(jax, api);
  await library.select();
  const problems = await action(library, () => kernels[api]);
  await Promise.all(devices.map(({ queue }) => queue.onSubmittedWorkDone()));
  return [...problems, ...faults.splice(0)];
}

/** Calls `action` while tfjs runs even the smallest arrays on the GPU. */
export function withoutForwarding(action) {
  const forward = (isOn) => ["WEBGL_CPU_FORWARD", "WEBGPU_CPU_FORWARD"].forEach((flag) => tf.env().set(flag, isOn));
  forward(false);
  try {
    return action();
  } finally {
    forward(true);
  }
}
