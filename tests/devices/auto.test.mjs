// `auto` is invisible: a program that runs without a GPU runs with one, whatever becomes of it.
import { testOnOwnDevice, testUnderAuto } from "../support/own-device.mjs";

testUnderAuto("whatever needs values at once gets them", async (nd, expect, { startAuto }) => {
  const lists = (arrays) => arrays.map((array) => array.tolistSync());
  const calls = [
    (c) => c.sum().itemSync(),
    (c) => [...c.T.dataSync()],
    (c) => [...c.dataSync("int32")],
    (c) => c.get(c.greater(c.get(1, 1))).tolistSync(),
    (c) => String(c.sum()),
    (c) => String(nd.tile(c, [9, 9])),
    (c) => JSON.stringify(c),
    (c) => c.get(1, 2).itemSync(),
    (c) => nd.roll(c.get(0), c.get(0).argmax()).tolistSync(),
    (c) => nd.arange(c.max()).tolistSync(),
    (c) => nd.zeros(c.min().astype("int32")).shape,
    (c) => nd.repeat(c.get(0), c.get(1).astype("int32").remainder(3)).tolistSync(),
    (c) => lists(nd.split(c, c.get(0, ":2").astype("int32").remainder(4))),
    (c) => nd.delete(c, c.get(0).argmax(), 1).tolistSync(),
    (c) => nd.random.default_rng(3).choice(4, { size: 9, p: c.get(0).astype("float64").divide(c.get(0).sum()) }).tolistSync(),
    (c) => nd.random.default_rng(3).normal(c.get(0), 0).tolistSync(),
    (c) => nd.sparse.csr_array(c.remainder(2)).nnz,
    (c) => nd.sparse.csr_array(nd.eye(4)).multiply(c.remainder(2)).nnz,
    (c) => [...nd.add(c.get(0), 1, { out: new Float32Array(4) })],
    (c) => lists(nd.nonzeroSync(c.remainder(2))),
    (c) => nd.uniqueSync(c).tolistSync(),
    (c) => c.filterSync(c.greater(20)).tolistSync(),
    (c) => nd.allcloseSync(c, c.add(0)),
    (c) => nd.saveSync(c).length,
    (c) => nd.linalg.det(c.astype("float64")).add(c).round().tolistSync(),
    (c) => lists(nd.linalg.lstsq(c.get(":", [0, 0]), c.get(0))).map((part) => part.length),
    (c) => c.take(c.astype("int32").remainder(16)).tolistSync(),
    (c) => c.take(c.astype("int32").add(99)).tolistSync(),
    (c) => (nd.put(c, c.get(0).astype("int32").remainder(16), -1), c.tolistSync()),
    (c) => c.to_device("cpu").add(c).tolistSync(),
    (c) => nd.jit((x) => x.multiply(c.max().itemSync()))(c).tolistSync(),
    (c) => nd.grad((x) => x.multiply(c).sum())(c).tolistSync(),
    (c) => nd.cond(c.max().greater(0), (x) => x.add(1), (x) => x.negative(), [c]).tolistSync(),
  ];
  function outcome(call, device) {
    const a = nd.array(Float32Array.from({ length: 16 }, (_, k) => (k * 5) % 7)).reshape(4, 4);
    const c = a.matmul(a);
    expect(c.device, device, String(call));
    try {
      return call(c);
    } catch (error) {
      return error.name;
    }
  }
  await nd.init({ device: "cpu" });
  const expected = calls.map((call) => outcome(call, "cpu"));
  expect(calls.filter((_, at) => /Error$/.test(expected[at])).map(String), ["(c) => c.take(c.astype(\"int32\").add(99)).tolistSync()"]);
  await startAuto();
  calls.forEach((call, at) => expect(outcome(call, "webgpu"), expected[at], String(call)));
});

testUnderAuto("what is pinned to the GPU still has to be awaited, and holds nothing else up", async (nd, expect) => {
  const pinned = nd.array([1, 8]).to_device("webgpu");
  const [waiting, free] = [nd.cbrt(pinned), nd.cbrt(nd.array([27, 64]).negative())];
  expect(free.tolistSync(), [-3, -4]);
  for (const array of [pinned, waiting]) await expect.throws(() => array.tolistSync(), "DeviceError", /await/);
  expect(await waiting.tolist(), [1, 2]);
});

testUnderAuto("a lost device loses no value, and the next device computes it again", async (nd, expect, { lose, startAuto }) => {
  function program() {
    const made = nd.array(Int32Array.of(1, 2, 0));
    const [onGpu, target] = [made.add(made).remainder(3), nd.array(Int32Array.of(4, 5, 6)).negative()];
    const routed = nd.erf(onGpu.astype("float64").multiply(0)).add(1);
    nd.put(target, onGpu.get(":2"), 9);
    made.set(":", 0);
    return [onGpu, onGpu.get("::2"), routed, target, target.take(onGpu)];
  }
  const expected = [[2, 1, 0], [2, 0], [1, 1, 1], [-4, 9, 9], [9, 9, -4]];
  const readAll = (arrays) => Promise.all(arrays.map((array) => array.tolist()));
  expect(await readAll(program()), expected);
  for (const turns of [0, 3, 10, 30]) {
    const [pending, later, onNextDevice] = [readAll(program()), program(), program()];
    for (let turn = 0; turn < turns; turn++) await undefined;
    await lose();
    expect([await pending, later.map((array) => array.tolistSync())], [expected, expected], `after ${turns} turns`);
    await startAuto();
    const again = onNextDevice[0].negative();
    expect([again.device, await again.tolist(), await readAll(onNextDevice)], ["webgpu", [-2, -1, 0], expected]);
  }
});

testUnderAuto("a submission that WebGPU voids loses no value", async (nd, expect, { device }) => {
  device.createBindGroup = (descriptor) => GPUDevice.prototype.createBindGroup.call(device, { ...descriptor, entries: [] });
  expect(await nd.negative(Int32Array.of(1, 2)).add(1).tolist(), [0, -1]);
  expect(nd.stats().reason, /WebGPU reported/);
});

testUnderAuto("a value that has been seen never changes, though the devices round differently", async (nd, expect) => {
  const x = nd.array(Float32Array.from({ length: 400 }, (_, k) => k / 37));
  const make = () => nd.sin(x).multiply(1000);
  const [byGpu, byCpu] = [await make().tolist(), make().tolistSync()];
  const at = byGpu.findIndex((value, k) => value !== byCpu[k]);
  expect(at >= 0, true, "some element differs");

  const whole = make();
  await whole.data();
  expect(whole.tolistSync(), byGpu);
  const element = make();
  expect([await element.get(at).item(), element.tolistSync()[at]], [byGpu[at], byGpu[at]]);
  const indexed = make();
  expect([await indexed.item(at), indexed.tolistSync()[at]], [byGpu[at], byGpu[at]]);
  const strided = make();
  await strided.get(`${at}::-2`).data();
  strided.set([at + 1], 0);
  expect(strided.tolistSync()[at], byGpu[at]);

  const replayed = make();
  const part = replayed.get(`${at}:`).copy();
  expect(replayed.tolistSync(), byCpu);
  expect([await replayed.tolist(), (await part.tolist())[0], await replayed.add(0).tolist()], [byCpu, byCpu[at], byCpu]);
});

testUnderAuto("counts and checks that the GPU made stay good for values that the CPU makes", async (nd, expect) => {
  const x = nd.array(Float32Array.from({ length: 400 }, (_, k) => k / 37));
  const byGpu = nd.array(await nd.sin(x).data());
  for (const mask of [nd.sin(x).equal(byGpu), nd.sin(x).not_equal(byGpu).logical_or(x.less(1))]) {
    const found = await nd.flatnonzero(mask);
    expect(found.tolistSync().every((place, k, all) => place < 400 && (k === 0 || place > all[k - 1])), true);
  }
  // These are all 0 on the GPU, and some would be far out of range on the CPU.
  const indices = nd.sin(x).subtract(byGpu).multiply(1e12).astype("int32");
  expect(await x.take(indices).max().item(), 0);
  expect(nd.cbrt(x.astype("float64")).take(indices).max().itemSync(), 0);
});

testOnOwnDevice(
  "auto: a loop that never yields needs no dispose, and an idle result comes back",
  async (nd, expect, { startAuto }) => {
    await startAuto();
    const steps = [nd.zeros(4096, "int32")];
    let most = 0;
    for (let step = 1; step <= 200; step++) {
      steps.push(steps.at(-1).add(1));
      steps.at(-1).set([step], -step);
      most = Math.max(most, nd.stats().gpu_bytes);
    }
    // The budget is four times the limit, and the arrays take fifty times.
    expect(most <= 5 << 16, true, `${most} bytes at most`);
    const { dispatches } = nd.stats();
    expect(await steps[3].get(":5").tolist(), [3, 1, -1, -3, 3]);
    expect(nd.stats().dispatches - dispatches >= 6, true, "it was computed again on the GPU");
    expect([await steps[200].get(":3").tolist(), steps[100].get(":3").tolistSync()], [[200, 198, 196], [100, 98, 96]]);
  },
  { limit: 1 << 16 },
);

testUnderAuto("dispose frees a buffer that recipes cite", async (nd, expect) => {
  const first = nd.array(new Int32Array(1 << 16));
  const second = first.add(1);
  const total = second.sum();
  [first, second].forEach((array) => array.dispose());
  expect([nd.stats().gpu_bytes < 4096, total.itemSync()], [true, 1 << 16]);
});

testUnderAuto("a chain longer than the stack is replayed, and freed", async (nd, expect) => {
  for (const isRead of [true, false]) {
    let x = nd.array(Int32Array.of(0));
    for (let step = 0; step < 6000; step++) {
      const next = x.add(1);
      x.dispose();
      x = next;
    }
    if (isRead) expect(x.tolistSync(), [6000]);
    x.dispose();
  }
});

testUnderAuto("a long run is read back now and then, so that no replay is long", async (nd, expect, { until }) => {
  const before = nd.stats();
  let x = nd.array(Int32Array.of(0));
  for (let step = 0; step < 600; step++) {
    const [next, fresh] = [x, nd.array(new Int32Array(256).fill(1))];
    x = nd.scope(() => next.add(fresh.get(":2").max()));
    [next, fresh].forEach((array) => array.dispose());
  }
  const held = () => nd.stats().cpu_bytes - before.cpu_bytes;
  expect(held() >= 600 << 10, true);
  expect(await until(() => held() < 260 << 10), true, "the inputs of all but the last steps are freed");
  expect([nd.stats().readbacks - before.readbacks <= 3, x.tolistSync()], [true, [600]]);
});

testUnderAuto("recipes hold little of the host's memory, whether the loop yields or not", async (nd, expect) => {
  const MIB = 1 << 20;
  const values = new Int32Array(8 * MIB).fill(1);
  for (const [yields, bound] of [[true, 320], [false, 1100]]) {
    let [total, most] = [nd.array(Int32Array.of(0, 0)), 0];
    for (let step = 0; step < (yields ? 14 : 40); step++) {
      const last = total;
      total = nd.scope(() => last.add(nd.array(values).get(":2")));
      last.dispose();
      most = Math.max(most, nd.stats().cpu_bytes);
      if (yields) await nd.scope(() => nd.negative(Int32Array.of(1)).add(1).data());
    }
    expect([most < bound * MIB, (await total.tolist())[0]], [true, yields ? 14 : 40], `${most / MIB} MiB`);
  }
});

testUnderAuto("steps on the CPU do not pile up behind the GPU", async (nd, expect) => {
  let x = nd.array([1]).negative();
  const first = nd.cbrt(x);
  for (let step = 0; step < 1100; step++) x = nd.cbrt(x);
  expect([nd.stats().readbacks, x.tolistSync(), first.tolistSync()], [0, [-1], [-1]]);
});

testOnOwnDevice("auto: a program that only reads at once stops paying for uploads", async (nd, expect, { startAuto }) => {
  await startAuto({ roundTrip: 1e-9 });
  await nd.negative(Int32Array.of(1)).data();
  const a = nd.array(Int32Array.of(1, 2));
  const devices = Array.from({ length: 10 }, () => {
    const sums = nd.cumsum(a, { dtype: "int32" });
    const { device } = sums;
    expect(sums.tolistSync(), [1, 3]);
    return device;
  });
  expect(devices, [...Array(4).fill("webgpu"), ...Array(6).fill("cpu")]);
});

testUnderAuto("a factor is replayed with its error, and two factors stay on the CPU", async (nd, expect, { lose }) => {
  const factor = (last) => nd.linalg.cholesky(nd.diag([4, last]));
  const [good, bad, lost] = [factor(9), factor(-1), factor(0)];
  expect([good.device, bad.device, nd.linalg.eigh(good)[1].device], ["webgpu", "webgpu", "cpu"]);
  expect(good.tolistSync(), [[2, 0], [0, 3]]);
  await expect.throws(() => bad.add(1).tolistSync(), "LinAlgError", /not positive definite/);
  await lose();
  await expect.rejects(() => lost.tolist(), "LinAlgError", /not positive definite/);
});
