// Where arrays live, and pinning them.
import { testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnGpu("device is where the newest values are, for every view", async (nd, expect) => {
  const a = nd.array(Int32Array.of(1, 2, 3));
  const view = a.get("1:");
  expect([a.device, view.device], ["cpu", "cpu"]);
  const negated = a.negative();
  expect([a.device, negated.device, negated.get("::-1").device], ["cpu", "webgpu", "webgpu"]);
  view.set([0], 9);
  expect([a.device, view.device], ["webgpu", "webgpu"]);
  expect(await a.tolist(), [1, 9, 3]);
});

testOnGpu("work follows a pin, and hands it on", async (nd, expect) => {
  const onGpu = nd.array(Int32Array.of(1, 2)).to_device("webgpu");
  const onCpu = onGpu.to_device("cpu");
  expect([onGpu.device, onCpu.device], ["webgpu", "cpu"]);
  expect(await onCpu.tolist(), [1, 2]);

  const { dispatches } = nd.stats();
  const total = onCpu.add([10, 20]).sum();
  expect([total.device, total.itemSync(), nd.stats().dispatches], ["cpu", 33, dispatches]);
  expect(await onCpu.add(nd.negative([1, 1])).tolist(), [0, 1]);
  for (const made of [nd.zeros_like(onCpu), nd.diag(onCpu), nd.scatter([1, 0], onCpu, 2)]) {
    expect(made.negative().device, "cpu");
  }
  const devices = nd.coerce([onGpu, [1.5], 2]).map(({ device }) => device);
  expect(devices, ["webgpu", "webgpu", "webgpu"]);
});

testOnGpu("mixing pins is an error that names both", async (nd, expect) => {
  const [onCpu, onGpu] = ["cpu", "webgpu"].map((device) => nd.array([1, 2]).to_device(device));
  const mixtures = {
    add: () => nd.add(onCpu, onGpu),
    subtract: () => nd.subtract(onGpu.negative(), onCpu.get("::-1").copy()),
    negative: () => nd.negative(onGpu, { out: onCpu }),
    concatenate: () => nd.concatenate([onCpu, onGpu]),
    take: () => nd.take(onGpu, onCpu.astype("int32"), { mode: "clip" }),
    coerce: () => nd.coerce([onCpu, onGpu]),
    set: () => onGpu.set(":", onCpu),
    block_diag: () => nd.block_diag(onCpu, onGpu),
    linspace: () => nd.linspace(onCpu, onGpu),
  };
  for (const [name, mix] of Object.entries(mixtures)) {
    await expect.throws(mix, "DeviceError", new RegExp(`^${name}: .*cpu.*webgpu`));
  }
  expect(await nd.add(onCpu.to_device("webgpu"), onGpu).tolist(), [2, 4]);
});

testOnGpu("an operation without a kernel takes its turn on the CPU", async (nd, expect) => {
  const a = nd.add([1, 0.5], 0);
  const values = nd.gamma(a);
  a.set(":", 5);
  expect([a.device, values.device], ["webgpu", "cpu"]);
  const [one, root] = await values.multiply(2).tolist();
  expect([one, Math.abs(root - 2 * Math.sqrt(Math.PI)) < 1e-15], [2, true]);
});

testOnGpu("arrays outlive a change of device", async (nd, expect) => {
  const a = nd.negative(Int32Array.of(1, 2));
  await nd.init();
  expect(nd.stats().device, "webgpu");
  await nd.init({ device: "cpu" });
  const doubled = a.add(a);
  expect([doubled.device, await doubled.tolist()], ["cpu", [-2, -4]]);
});

testOnCpu("to_device refuses a device that is not in use", async (nd, expect) => {
  const a = nd.array([1]);
  expect(a.to_device("cpu").tolistSync(), [1]);
  await expect.throws(() => a.to_device("webgpu"), "DeviceError", /^to_device: .*webgpu/);
  await expect.throws(() => a.to_device("cuda"), "ValueError", /^to_device: .*'cuda'/);
});
