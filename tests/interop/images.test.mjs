// Images, and handing buffers to an app that draws.
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnBoth("from_image_data gives RGBA, RGB or grey", async (nd, expect) => {
  const data = Uint8ClampedArray.of(255, 0, 0, 1, 0, 255, 0, 2, 255, 255, 255, 3);
  const image = globalThis.ImageData ? new globalThis.ImageData(data, 1) : { data, width: 1, height: 3 };
  const [rgba, rgb] = [nd.from_image_data(image), nd.from_image_data(image, 3)];
  const grey = nd.from_image_data(image, { channels: 1 });
  expect([...(await nd.to_image_data(rgba)).data], [...data]);
  data.fill(9);
  expect([rgba.shape, rgba.dtype, await rgba.item(2, 0, 3)], [[3, 1, 4], "uint8", 3]);
  expect(await rgb.tolist(), [[[255, 0, 0]], [[0, 255, 0]], [[255, 255, 255]]]);
  expect([grey.dtype, await grey.tolist()], ["uint8", [[76], [150], [255]]]);
  await expect.throws(() => nd.from_image_data(image, 2), "ValueError", /1, 3 or 4/);
  await expect.throws(() => nd.from_image_data({ data, width: 2, height: 2 }), "ValueError", /reshape/);
  await expect.throws(() => nd.from_image_data(null), "TypeError", /ImageData/);
});

testOnBoth("to_image_data spreads grey, adds alpha and clamps as the platform does", async (nd, expect) => {
  const levels = [-300, -1, 0.5, 1.5, 2.5, 127, 254.5, 256, 1000];
  for (const dtype of ["float64", "float32", "float16", "int16", "int64"]) {
    const grey = nd.array(dtype.startsWith("f") ? [...levels, NaN, Infinity] : levels).astype(dtype);
    const image = await nd.to_image_data(grey.copy().reshape(1, -1));
    const clamped = [...Uint8ClampedArray.from(await grey.tolist())];
    expect([...image.data], clamped.flatMap((level) => [level, level, level, 255]), dtype);
    expect([image.width, image.height, image.data.constructor.name], [grey.size, 1, "Uint8ClampedArray"]);
    expect(image instanceof (globalThis.ImageData ?? Object), true);
  }
  const pixels = async (a) => [...(await nd.to_image_data(a)).data];
  expect(await pixels(nd.arange(6).reshape(3, 1, 2).T), [0, 2, 4, 255, 1, 3, 5, 255]);
  expect(await pixels([[[true]], [[false]]]), [255, 255, 255, 255, 0, 0, 0, 255]);
  expect([...nd.to_image_dataSync([[[1, 2, 3, 4]]]).data], [1, 2, 3, 4]);
  for (const shape of [[4], [2, 2, 2], [0, 3]]) {
    await expect.rejects(() => nd.to_image_data(nd.zeros(shape)), "ValueError", /^to_image_data: shape/);
  }
  await expect.rejects(() => nd.to_image_data([[{ re: 1, im: 0 }]]), "TypeError", /complex128/);
});

testOnCpu("there is nothing to hand over without WebGPU", async (nd, expect) => {
  await expect.throws(() => nd.gpu_device(), "DeviceError", /^gpu_device: webgpu is not in use/);
  await expect.rejects(() => nd.gpu_buffer([1]), "DeviceError", /^gpu_buffer: webgpu is not in use/);
});

testOnGpu("an app draws a result with no read back, and keeps the buffer", async (nd, expect) => {
  const { GPUBufferUsage: Use, GPUTextureUsage, GPUMapMode } = globalThis;
  const device = nd.gpu_device();
  async function bytesOf(size, encode) {
    const staging = device.createBuffer({ size, usage: Use.MAP_READ | Use.COPY_DST });
    const encoder = device.createCommandEncoder();
    encode(encoder, staging);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    return [...new Uint8Array(staging.getMappedRange())];
  }
  const read = (buffer) => bytesOf(buffer.size, (e, to) => e.copyBufferToBuffer(buffer, 0, to, 0, buffer.size));

  const { readbacks } = nd.stats();
  const a = nd.arange(8, { dtype: "uint8" }).add(1);
  const pending = [a, a.reshape(2, 4).T.get("1:"), Int16Array.of(1, 2), nd.zeros(0)].map(nd.gpu_buffer);
  a.set("...", 0);
  a.dispose();
  const [whole, view, uploaded, empty] = await Promise.all(pending);
  for (let round = 0; round < 4; round++) nd.full(8, 9, "uint8").add(1).dispose();
  const texture = device.createTexture({
    size: [2, 1],
    format: "rgba8unorm",
    usage: GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC,
  });
  const drawn = await bytesOf(8, (encoder, buffer) => {
    encoder.copyBufferToTexture({ buffer: whole }, { texture }, [2, 1]);
    encoder.copyTextureToBuffer({ texture }, { buffer }, [2, 1]);
  });
  expect(drawn, [1, 2, 3, 4, 5, 6, 7, 8]);
  expect([view.size, (await read(view)).slice(0, 6)], [8, [2, 6, 3, 7, 4, 8]]);
  expect([await read(uploaded), empty.size], [[1, 0, 2, 0], 0]);
  expect(nd.stats().readbacks, readbacks);

  whole.destroy();
  const spoilt = nd.take([1, 2], nd.add(Int32Array.of(0, 1), 1));
  await expect.rejects(() => nd.gpu_buffer(spoilt), "IndexError", /index 2/);
  expect(await nd.add([1], 1).tolist(), [2]);
});
