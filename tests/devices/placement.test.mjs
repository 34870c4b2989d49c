// What `auto` sends to the GPU, given how fast that is, and how it finds out.
import { testOnOwnDevice } from "../support/own-device.mjs";

testOnOwnDevice("auto weighs a product by its dtype and by the GPU's own time", async (nd, expect, { startAuto, rates }) => {
  const laptop = { ...rates(), compilation: 0 };
  const fast = { ...laptop, instruction: laptop.instruction / 100 };
  const slow = { ...laptop, multiplyAdd: 1 };
  const cases = [
    [laptop, "float32", 700, "webgpu"],
    [laptop, "float32", 100, "cpu"],
    [laptop, "float64", 700, "cpu"],
    [laptop, "complex128", 300, "cpu"],
    [slow, "float32", 700, "cpu"],
    [{ ...laptop, roundTrip: 1e8 }, "float32", 700, "cpu"],
    [{ ...laptop, transfer: 10 }, "float32", 700, "cpu"],
    // It is placed, and too slow here to wait for: the next test takes the device away.
    [fast, "float64", 700, "webgpu"],
  ];
  for (const [speed, dtype, side, device] of cases) {
    await startAuto(speed);
    const a = nd.ones([side, side], dtype);
    expect(a.matmul(a).device, device, `${dtype} ${side} at ${JSON.stringify(speed)}`);
  }
});

testOnOwnDevice("light work stays with its operands, and emulated work leaves the GPU", async (nd, expect, { startAuto, rates }) => {
  const there = nd.ones([300, 300], "float64");
  const here = nd.array(new Float64Array(90_000)).reshape(300, 300);
  await startAuto({ ...rates(), compilation: 0 });
  const [sum, product] = [there.add(1), there.matmul(there)];
  expect([there, sum, here.add(1), product].map(({ device }) => device), ["webgpu", "webgpu", "cpu", "cpu"]);
  expect([await sum.max().item(), await product.max().item()], [2, 300]);
});

testOnOwnDevice("the CPU works while a shader compiles, and then the GPU does", async (nd, expect, { startAuto, driver }) => {
  await startAuto({ compilation: 1e9 });
  const compiler = Promise.withResolvers();
  driver.compilerIsFree = compiler.promise;
  const a = nd.array(Int32Array.of(1, 2, 3));
  const [first, second] = [nd.cumsum(a, { dtype: "int32" }), nd.cumsum(a, { dtype: "int32" })];
  expect([first.device, second.device, second.tolistSync(), nd.stats().kernels_compiled], ["cpu", "cpu", [1, 3, 6], 1]);
  compiler.resolve();
  await nd.cumsum(a.to_device("webgpu"), { dtype: "int32" }).data();
  const third = nd.cumsum(a, { dtype: "int32" });
  expect([third.device, await third.tolist(), driver.blockingCompilations], ["webgpu", [1, 3, 6], 0]);
});

testOnOwnDevice("the first heavy kernel starts calibration, which finds this adapter slow", async (nd, expect, { driver, rates, until }) => {
  await nd.init({ device: "auto" });
  const typical = rates();
  nd.cumsum(nd.ones(1000)).tolistSync();
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect([nd.stats().dispatches, nd.stats().readbacks], [0, 0], "light work leaves the GPU alone");

  const shadersAtReads = [];
  driver.beforeRead = () => {
    shadersAtReads.push(driver.shaders.length);
    // A coarse clock could otherwise give exactly the typical time.
    for (const start = performance.now(); 1e6 * (performance.now() - start) < 1.5 * typical.roundTrip; );
  };
  const a = nd.ones([300, 300]);
  expect(a.matmul(a).device, "cpu");
  expect(await until(() => rates().multiplyAdd !== typical.multiplyAdd), true);
  for (const name of ["roundTrip", "transfer", "instruction", "multiplyAdd", "byte"]) {
    expect(rates()[name] !== typical[name] && rates()[name] > 0 && Number.isFinite(rates()[name]), true, name);
  }
  // No CPU that emulates a GPU does 100 multiply-adds a nanosecond.
  expect(rates().multiplyAdd > typical.multiplyAdd, true);
  expect(shadersAtReads.filter((count) => count === 1).length >= 8, true, "the round trip and the transfer are real reads");
  expect(nd.stats().gpu_bytes, 0);
});
