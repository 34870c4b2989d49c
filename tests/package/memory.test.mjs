// Freeing arrays, by hand and by the garbage collector, and what stats says of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { root } from "../../scripts/lib/process.mjs";
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnBoth("the last view to be disposed frees the memory", async (nd, expect, device) => {
  const bytes = () => nd.stats()[device === "cpu" ? "cpu_bytes" : "gpu_bytes"];
  const a = nd.ones(1 << 18, "int32");
  const view = a.get("5:7");
  const held = bytes();
  a.dispose();
  expect(bytes(), held);
  expect(await view.tolist(), [1, 1]);
  view.dispose();
  expect(held - bytes() >= 1e6, true);
});

testOnCpu("a disposed array stays unusable, whatever is made later", async (nd, expect) => {
  for (const method of ["dispose", Symbol.dispose]) {
    const a = nd.array([1]);
    expect(a.shape, [1]);
    a[method]();
    const next = nd.array([2]);
    a[method]();
    await expect.throws(() => nd.add(a, 1), "ValueError", /^add: .*disposed/);
    await expect.throws(() => nd.stack([next, a]), "ValueError", /^stack: .*disposed/);
    await expect.throws(() => a.shape, "ValueError", /disposed/);
    await expect.rejects(() => a.data(), "ValueError", /^data: .*disposed/);
    expect(next.tolistSync(), [2]);
  }
});

testOnCpu("a result that is no copy is still disposed on its own", (nd, expect) => {
  const a = nd.array([1]).to_device("cpu");
  for (const same of [nd.asarray(a), a.reshape(1), a.to_device("cpu"), a.get()]) same.dispose();
  expect(a.tolistSync(), [1]);
});

testOnBoth("queued work keeps its operands", async (nd, expect) => {
  const a = nd.add([0, 0], 0);
  const powers = nd.exp(a);
  const total = powers.sum();
  a.dispose();
  powers.dispose();
  expect(await total.item(), 2);
});

testOnBoth("scope frees all that it made but what it returns", async (nd, expect) => {
  const outside = nd.array([1, 2]);
  const before = nd.stats().live_arrays;
  let leaked;
  const { list, map, read } = nd.scope(() => {
    leaked = nd.scope(() => outside.add(1).add(1));
    outside.add(1, { out: outside });
    const map = new Map([["view", leaked.get("1:")]]);
    return { list: [[leaked.negative()]], map, read: leaked.sum().item() };
  });
  expect(nd.stats().live_arrays - before, 2);
  await expect.throws(() => leaked.copy(), "ValueError", /disposed/);
  expect(await list[0][0].tolist(), [-3, -4]);
  expect([await map.get("view").tolist(), await read, await outside.tolist()], [[4], 7, [2, 3]]);
});

testOnCpu("scope frees when its function throws, and refuses an async one", async (nd, expect) => {
  const before = nd.stats().live_arrays;
  await expect.throws(() => nd.scope(() => nd.zeros(2).add(nd.zeros(3))), "ValueError", /^add: /);
  expect(nd.stats().live_arrays, before);
  await expect.throws(() => nd.scope(async () => {}), "TypeError", /^scope: .*async/);
});

testOnCpu("stats has its fields, and no GPU work on the CPU", (nd, expect) => {
  const before = nd.stats();
  const a = nd.ones(1000);
  const { reason, live_arrays, cpu_bytes, threads, worker_shares, ...others } = nd.stats();
  expect([threads >= 1, worker_shares], [true, before.worker_shares]);
  expect(reason, /cpu/);
  expect(live_arrays - before.live_arrays, 1);
  expect(cpu_bytes - before.cpu_bytes >= 8 * a.size, true);
  expect(others, { device: "cpu", gpu_bytes: 0, kernels_compiled: 0, kernels_refused: 0, dispatches: 0, readbacks: 0 });
});

testOnGpu("stats counts compilations, dispatches and readbacks", async (nd, expect) => {
  async function growth(length) {
    const before = nd.stats();
    await nd.bitwise_xor(new Uint16Array(length), new Uint16Array(length)).data();
    return ["kernels_compiled", "dispatches", "readbacks"].map((key) => nd.stats()[key] - before[key]);
  }
  expect(await growth(4), [1, 1, 1]);
  expect(await growth(40), [0, 1, 1]);
});

test("the garbage collector frees what is dropped", () => {
  const program = `
    import * as nd from "ndweb";
    await nd.init();
    const kept = (() => nd.ones(1000).get(":2"))();
    (() => { for (let count = 0; count < 20; count++) nd.ones(100_000); })();
    const before = nd.stats();
    for (let round = 0; round < 100 && nd.stats().live_arrays > 1; round++) {
      gc();
      await new Promise((resolve) => setTimeout(resolve));
    }
    console.log(JSON.stringify({ before, after: nd.stats(), values: kept.tolistSync() }));`;
  const flags = ["--expose-gc", "--input-type=module", "--eval", program];
  const { before, after, values } = JSON.parse(execFileSync(process.execPath, flags, { cwd: root }));
  assert.ok(before.live_arrays > 20);
  assert.equal(after.live_arrays, 1);
  assert.ok(after.cpu_bytes < 100_000);
  assert.deepEqual(values, [1, 1]);
});
