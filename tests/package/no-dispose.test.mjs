// Loops that dispose nothing. Each runs in a process of its own, whose peak memory is its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { root } from "../../scripts/lib/process.mjs";
import { testOnGpu } from "../support/devices.mjs";

function inOwnProcess(program, gibibytes = 2) {
  const source = `
    import * as nd from "ndweb";
    await nd.init();
    const result = (${program})(nd);
    console.log(JSON.stringify({ result, kilobytes: process.resourceUsage().maxRSS }));`;
  const output = execFileSync(process.execPath, ["--expose-gc", "--input-type=module", "--eval", source], { cwd: root });
  const { result, kilobytes } = JSON.parse(output);
  assert.ok(kilobytes < gibibytes * 2 ** 20, `the process took ${kilobytes} kB`);
  return result;
}

test("10 GB of temporaries leave older arrays and their views intact", () => {
  const result = inOwnProcess((nd) => {
    const old = nd.arange(1e6).reshape(1000, 1000).to_device("cpu");
    const [view, disposed, locked] = [old.get("::-2", 3), old.get(0), old.diagonal()];
    const parts = nd.full(1000, { re: 1, im: 2 }).imag();
    let running = nd.zeros(1e6);
    for (let round = 0; round < 1250; round++) {
      running = running.add(1);
      if (round === 600) disposed.dispose();
    }
    view.set([0], -1);
    const refusals = [() => locked.set([0], 0), () => disposed.sum()].map((action) => {
      try {
        return action();
      } catch (error) {
        return error.message;
      }
    });
    const values = [running.min(), running.max(), old.get(999, 3), view.get(1), parts.sum()];
    return { values: values.map((value) => value.itemSync()), refusals };
  });
  assert.deepEqual(result.values, [1250, 1250, -1, 997_003, 2000]);
  assert.match(result.refusals[0], /read-only/);
  assert.match(result.refusals[1], /disposed/);
});

test("two million tiny temporaries finish", () => {
  const result = inOwnProcess((nd) => {
    const [first, step] = [nd.zeros(3), nd.array([1, 2, 3])];
    let running = first;
    for (let round = 0; round < 2e6; round++) running = running.add(step);
    return [first.tolistSync(), running.tolistSync(), nd.stats().live_arrays < 1e5];
  });
  assert.deepEqual(result, [[0, 0, 0], [2e6, 4e6, 6e6], true]);
});

testOnGpu("a frame loop holds steady memory", async (nd, expect) => {
  let [field, peak] = [nd.zeros(1e6, "int32"), 0];
  for (let frame = 0; frame < 200; frame++) {
    field = field.add(1);
    await field.get(0).item();
    peak = Math.max(peak, nd.stats().gpu_bytes);
  }
  expect(await field.get(-1).item(), 200);
  expect(peak < 500e6, true, `the peak was ${peak} of the 800 MB that were made`);
});

test("300,000 whole views of one array are evicted together", () => {
  const result = inOwnProcess((nd) => {
    const [viewed, other] = [nd.arange(3), nd.ones(3)];
    const kept = viewed.ravel();
    for (let round = 0; round < 150_000; round++) void [viewed.T, viewed.ravel()];
    for (let round = 0; round < 300_000; round++) other.add(1);
    const isEvicted = nd.stats().live_arrays < 300_000;
    kept.set([0], 7);
    return [isEvicted, viewed.tolistSync()];
  });
  assert.deepEqual(result, [true, [7, 1, 2]]);
});

/** The bytes that JavaScript holds once `program` has run, as a multiple of those of the arrays that it gives. */
function heldAfter(program) {
  return inOwnProcess(`(nd) => {
    const held = () => (gc(), gc(), process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers);
    const before = held();
    const kept = (${program})(nd);
    return (held() - before) / kept.reduce((bytes, array) => bytes + array.nbytes, 0);
  }`);
}

test("a kept result holds few of the dead arrays that it was computed from", () => {
  const ratio = heldAfter((nd) => {
    const rng = nd.random.default_rng(0);
    let position = nd.zeros(1 << 16);
    for (let step = 0; step < 200; step++) {
      const move = rng.random(position.size);
      for (let read = 0; read < 5; read++) move.multiply(read);
      position = position.add(move);
    }
    return [position];
  });
  assert.ok(ratio < 40, `it holds ${ratio} times its size`);
});

test("large arrays that had no recipe are not held after their last use", () => {
  const ratio = heldAfter((nd) => {
    const values = new Float64Array(4e6);
    for (let step = 0; step < 30; step++) nd.array(values).sum();
    return [nd.array(values)];
  });
  assert.ok(ratio < 4, `${ratio} arrays are held`);
});

test("a kept result of a few kilobytes holds few recipes", () => {
  const ratio = heldAfter((nd) =>
    Array.from({ length: 2000 }, () => {
      let x = nd.ones(640);
      for (let step = 0; step < 100; step++) x = x.multiply(0.99).add(0.5);
      x.sum();
      return x;
    }),
  );
  assert.ok(ratio < 6, `each holds ${ratio} times its size`);
});

test("a loop on 500 MiB makes room, and six million views take none", () => {
  const result = inOwnProcess((nd) => {
    const row = nd.arange(1000);
    for (let at = 0; at < 6e6; at++) row.get(at % 1000);
    const afterViews = process.resourceUsage().maxRSS;
    let x = nd.zeros(500 * 2 ** 17);
    for (let step = 0; step < 10; step++) x = x.add(1);
    return [afterViews < 300_000, x.itemSync(-1), x.reshape(500, -1).T.itemSync(5)];
  }, 3.5);
  assert.deepEqual(result, [true, 10, 10]);
});

test("results that are seldom read do not stay deferred, with their operands", () => {
  const result = inOwnProcess((nd) => {
    const rng = nd.random.default_rng(0);
    let most = 0;
    for (let round = 0; round < 80; round++) {
      const residual = rng.random(1 << 19).subtract(0.5);
      if (round % 10 === 0) residual.abs().max();
      // Buffers are swept in the background, and the second collection waits for that.
      globalThis.gc();
      globalThis.gc();
      most = Math.max(most, process.memoryUsage().arrayBuffers);
    }
    return most / (8 << 19);
  });
  // A result is idle after 24 others, which is 12 rounds, and until then it holds its operand.
  assert.ok(result < 14, `${result} arrays were held`);
});
