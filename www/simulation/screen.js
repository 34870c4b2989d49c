// A canvas, and the way that RGBA arrays reach it from each device.
import * as nd from "ndweb";
import { element } from "../lib/dom.js";

/** The pixels never leave the GPU. */
function fromGpu(canvas, device) {
  const context = canvas.getContext("webgpu");
  context.configure({ device, format: "rgba8unorm", usage: GPUTextureUsage.COPY_DST });
  return async (pixels) => {
    const buffer = await nd.gpu_buffer(pixels);
    const [encoder, texture] = [device.createCommandEncoder(), context.getCurrentTexture()];
    encoder.copyBufferToTexture({ buffer, bytesPerRow: 4 * canvas.width }, { texture }, [canvas.width, canvas.height]);
    device.queue.submit([encoder.finish()]);
    buffer.destroy();
    // Without this a slow GPU would fall ever further behind, and the frame rate would flatter it.
    await device.queue.onSubmittedWorkDone();
  };
}

function fromHost(canvas) {
  const context = canvas.getContext("2d");
  return async (pixels) => context.putImageData(await nd.to_image_data(pixels), 0, 0);
}

/** A device that replaces a lost one needs a new screen, as the CPU does. */
export const gpuInUse = () => (nd.stats().device === "webgpu" ? nd.gpu_device() : undefined);

export function newScreen(width, height) {
  const [gpu, canvas] = [gpuInUse(), element("canvas", { width, height })];
  return { gpu, canvas, show: gpu ? fromGpu(canvas, gpu) : fromHost(canvas) };
}
