// Losing the WebGPU device in the middle of queued work.
import { testOnOwnDevice } from "../support/own-device.mjs";

testOnOwnDevice("pending reads reject, and host copies keep working", async (nd, expect, { device }) => {
  const made = nd.array(Int32Array.of(1, 2, 3));
  const [fetched, target] = [made.negative(), nd.array(Int32Array.of(4, 5, 6))];
  await fetched.data();

  const onGpu = made.add(fetched).add(1);
  const routed = nd.erf(onGpu.astype("float64")).add(1);
  nd.put(target, onGpu, 9);
  const reads = [onGpu.data(), onGpu.get("::2").data(), routed.data(), nd.nonzero(onGpu), target.data()];
  target.set([0], 7);
  const settled = Promise.allSettled(reads);
  // The reads have been submitted by the time that a few microtasks have run.
  for (let turn = 0; turn < 20; turn++) await undefined;
  device.destroy();
  await settled;
  for (const read of reads) await expect.rejects(() => read, "DeviceError", /^\w+: .*device was lost/);

  expect([nd.stats().device, /lost/.test(nd.stats().reason)], ["cpu", true]);
  expect(await target.tolist(), [7, 5, 6]);
  expect(made.multiply(fetched).tolistSync(), [-1, -4, -9]);
  fetched.set([1], 0);
  expect(fetched.tolistSync(), [-1, 0, -3]);
  await expect.rejects(() => onGpu.data(), "DeviceError", /lost/);
  await expect.rejects(() => onGpu.add(made).data(), "DeviceError", /lost/);
  await expect.throws(() => made.to_device("webgpu"), "DeviceError", /lost/);
});

testOnOwnDevice("init opens a fresh device, in the same mode", async (nd, expect, adapter) => {
  const old = adapter.device;
  const kept = nd.array(Int32Array.of(1, 2)).to_device("webgpu");
  await kept.data();
  const gone = kept.negative();
  await nd.init();
  expect(adapter.device === old, true, "a working device stays");

  old.destroy();
  // The loss is not known yet, so this still goes to the old device.
  await expect.rejects(() => kept.negative().data(), "DeviceError", /lost/);
  await nd.init();
  expect(adapter.device === old, false);
  const sum = kept.add(nd.negative(Int32Array.of(5, 5)));
  expect([sum.device, await sum.tolist()], ["webgpu", [-4, -3]]);
  await expect.rejects(() => gone.data(), "DeviceError", /lost/);
  await expect.fails(() => gone.add(kept).data(), "DeviceError", /lost/);
  expect(await sum.negative().tolist(), [4, 3], "the lost array did the fresh device no harm");
});

testOnOwnDevice("listeners hear of each loss once, until they unsubscribe", async (nd, expect, adapter) => {
  const heard = [];
  const stop = nd.on_device_lost((error) => heard.push([error instanceof nd.DeviceError, nd.stats().device]));
  async function loseAndRecover() {
    const { promise, resolve } = Promise.withResolvers();
    const unsubscribe = nd.on_device_lost(() => resolve(nd.init()));
    const read = nd.negative(Int32Array.of(1)).data();
    adapter.device.destroy();
    await expect.rejects(() => read, "DeviceError", /lost/);
    await promise;
    unsubscribe();
  }
  await loseAndRecover();
  await loseAndRecover();
  stop();
  await loseAndRecover();
  expect(heard, Array(2).fill([true, "cpu"]));
  const result = nd.negative(Int32Array.of(1));
  expect([result.device, await result.tolist()], ["webgpu", [-1]]);
});
