// A driver that refuses a shader or has no memory harms nothing else, and memory is given back.
import { testOnOwnDevice } from "../support/own-device.mjs";

testOnOwnDevice("a refused shader runs on the CPU, in its turn", async (nd, expect, { driver }) => {
  driver.refuses = (code) => code.includes("remainder_");
  const a = nd.negative(Int32Array.of(-7, -8, -9));
  const rest = a.remainder(4);
  nd.remainder(a.get("1:"), 5, { out: a.get("1:") });
  const total = rest.add(a);
  expect(await Promise.all([rest.tolist(), a.tolist(), total.tolist()]), [[3, 0, 1], [7, 3, 4], [10, 3, 5]]);
  expect([nd.stats().device, nd.stats().kernels_refused], ["webgpu", 2]);
  const again = total.remainder(4);
  expect([again.device, await again.tolist(), nd.stats().kernels_refused], ["cpu", [2, 3, 1], 2]);
});

testOnOwnDevice("every kind of kernel survives a refusal", async (nd, expect, adapter) => {
  async function program() {
    const a = nd.array(Int32Array.from({ length: 600 }, (_, k) => (k * 37) % 101)).negative().reshape(20, 30);
    const indices = a.get(0).remainder(20);
    const target = a.copy();
    nd.add.at(target, [indices], a.get(1));
    const results = [
      a.take(indices, 0), target, nd.sort(a), nd.cumsum(a, 1), a.matmul(a.T), a.sum(0), a.argmin(1),
      nd.pad(a, 2, { mode: "reflect" }), nd.concatenate([a, target]), nd.jit((x) => x.add(1).multiply(x).max(1))(a),
      nd.real(nd.fft.fft(a.get(":", ":2").astype("float32"))), await nd.flatnonzero(a.less(-50)),
    ];
    const outOfRange = await a.take(indices.add(15), 0).tolist().catch(({ name }) => name);
    return [outOfRange, ...(await Promise.all(results.map((result) => result.tolist())))];
  }
  const expected = await program();
  expect(expected[0], "IndexError");
  for (const [share, refuses] of [["all", () => true], ["some", (code) => code.length % 2 === 0]]) {
    await adapter.renew();
    adapter.driver.refuses = refuses;
    expect(await program(), expected, share);
    expect([nd.stats().device, nd.stats().kernels_refused > 0], ["webgpu", true]);
  }
});

testOnOwnDevice("when memory runs out, the pool is freed and the work goes on", async (nd, expect, { driver, heldBytes }) => {
  const kept = nd.negative(Int32Array.of(1, 2));
  const spent = nd.ones(1 << 18, "int32");
  await nd.scope(() => spent.get(0).item());
  spent.dispose();
  driver.memory = heldBytes() + 4096;
  const before = nd.stats().dispatches;
  const other = nd.full(200_000, 3, "int32");
  expect([await other.get(-1).item(), await kept.tolist()], [3, [-1, -2]]);
  expect([driver.refusedBuffers, nd.stats().dispatches - before], [1, 2]);
});

testOnOwnDevice("what the GPU has no memory for runs on the CPU, and moves back later", async (nd, expect, { driver, heldBytes }) => {
  const kept = nd.negative(Int32Array.of(1, 2));
  await kept.data();
  driver.memory = heldBytes() + 20_000;
  const large = nd.array(Int32Array.from({ length: 50_000 }, (_, k) => k)).add(kept.get(1));
  large.set([0], 7);
  expect([await large.get(":3").tolist(), await large.max().item(), (await large.data()).length], [[7, -1, 0], 49_997, 50_000]);
  await expect.rejects(() => nd.gpu_buffer(large), "MemoryError", /^gpu_buffer: .*no room/);
  expect([nd.stats().device, driver.refusedBuffers > 0], ["webgpu", true]);

  driver.memory = Infinity;
  const before = nd.stats().dispatches;
  expect([await large.negative().get(-1).item(), nd.stats().dispatches - before], [-49_997, 2]);
});

testOnOwnDevice("a read that finds no memory goes in pieces, or fails alone", async (nd, expect, { driver, heldBytes }) => {
  const count = 2_500_000;
  const a = nd.arange(count, { dtype: "int32" }).negative();
  await a.get(0).item();
  driver.memory = 0;
  await expect.rejects(() => a.data(), "MemoryError", /^data: .*no room/);
  driver.memory = heldBytes() + (5 << 20);
  const values = await a.data();
  expect([values.length, values.findIndex((value, k) => value !== -k), nd.stats().device], [count, -1, "webgpu"]);
});

testOnOwnDevice("dispose frees all but a pool at once, and the pool when it is idle", async (nd, expect, { device, heldBytes, until }) => {
  const MIB = 1 << 20;
  const source = device.createBuffer({ size: 96 * MIB, usage: GPUBufferUsage.COPY_SRC });
  const arrays = Array.from({ length: 4 }, () => nd.from_gpu_buffer(source, { dtype: "int32" }));
  source.destroy();
  await nd.scope(() => arrays[3].get(0).item());
  expect(heldBytes() >= 384 * MIB, true);
  arrays.forEach((array) => array.dispose());
  expect(heldBytes() <= 257 * MIB, true, `${heldBytes()} bytes are held`);
  expect(await until(() => heldBytes() < MIB), true);
});

testOnOwnDevice("work that nobody reads gives its memory back too", async (nd, expect, { heldBytes, submissions, until }) => {
  nd.scope(() => void nd.ones(1 << 20, "int32").negative());
  expect(await until(() => submissions.length > 0 && heldBytes() < 1 << 20), true);
});

testOnOwnDevice("a loop that never yields keeps submitting", async (nd, expect, { submissions }) => {
  let x = nd.array(Int32Array.of(0));
  for (let step = 0; step < 1500; step++) {
    const next = x.add(1);
    x.dispose();
    x = next;
  }
  expect(submissions.flat().length > 1000, true);
  expect(await x.tolist(), [1500]);
});

testOnOwnDevice("a submission that WebGPU voids fails the device, which is destroyed", async (nd, expect, { device }) => {
  const heard = [];
  const unsubscribe = nd.on_device_lost(({ name }) => heard.push(name));
  const source = nd.array(Int32Array.of(1, 2));
  device.createBindGroup = (descriptor) => GPUDevice.prototype.createBindGroup.call(device, { ...descriptor, entries: [] });
  const spoiled = source.negative();
  const reads = await Promise.allSettled([spoiled.data(), spoiled.add(1).data()]);
  for (const { reason } of reads) expect(String(reason), /^DeviceError: data: WebGPU reported/);
  await expect.rejects(() => spoiled.data(), "DeviceError", /WebGPU reported/);
  expect([(await device.lost).reason, source.negative().tolistSync(), heard], ["destroyed", [-1, -2], ["DeviceError"]]);
  unsubscribe();
  await nd.init();
  expect(await source.negative().tolist(), [-1, -2]);
});

testOnOwnDevice("an app's own error on the shared device is not ndweb's", async (nd, expect, { device }) => {
  const a = nd.negative(Int32Array.of(1, 2));
  const uncaptured = Promise.withResolvers();
  device.addEventListener("uncapturederror", (event) => (event.preventDefault(), uncaptured.resolve(event.error)));
  device.createBuffer({ size: 4, usage: 0 });
  expect([await a.tolist(), (await uncaptured.promise) instanceof GPUValidationError, nd.stats().device], [[-1, -2], true, "webgpu"]);
});

testOnOwnDevice("a refused shader of a factorisation keeps both its results, and its error", async (nd, expect, { driver }) => {
  driver.refuses = (code) => code.includes("IS_COMPLEX");
  const [w, v] = nd.linalg.eigh(nd.diag([3, 1, 2]));
  const factor = nd.linalg.cholesky(nd.diag([1, -1]));
  expect([w.device, factor.device], ["webgpu", "webgpu"]);
  expect([await w.tolist(), await v.abs().tolist()], [[1, 2, 3], [[0, 0, 1], [1, 0, 0], [0, 1, 0]]]);
  await expect.rejects(() => factor.data(), "LinAlgError", /cholesky: .* not positive definite/);
  expect([nd.stats().device, nd.stats().kernels_refused], ["webgpu", 2]);
});
