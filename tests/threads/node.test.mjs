// Threads in Node: the same bits, the options, and workers that misbehave.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import os from "node:os";
import { afterEach, test } from "node:test";
import workerThreads from "node:worker_threads";
import * as nd from "ndweb";
import { root } from "../../scripts/lib/process.mjs";
import differences, { CASES, digest, digestsOnceShared } from "./cases.mjs";

const { Worker } = workerThreads;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

afterEach(async () => {
  await nd.init({ device: "cpu", threads: 1 });
  workerThreads.Worker = Worker;
});

/** Runs a script in each new worker before its own, where `note()` counts in `notes[0]`. */
function prefaceWorkers(preface) {
  const seen = { started: 0, ended: 0, notes: new Int32Array(new SharedArrayBuffer(4)) };
  const helpers = `
    const note = () => Atomics.add(require("node:worker_threads").workerData, 0, 1);
    const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    const { compareExchange } = Atomics;
    const onClaim = (action) => Atomics.compareExchange = (state, at, old, next) => {
      const found = compareExchange(state, at, old, next);
      if (found === old) note(), action();
      return found;
    };`;
  workerThreads.Worker = function (text, options) {
    seen.started++;
    return new Worker(`${helpers}${preface};${text}`, { ...options, workerData: seen.notes }).on("exit", () => seen.ended++);
  };
  return seen;
}

async function until(isMet, action = () => pause(10)) {
  for (const start = performance.now(); !isMet(); await action()) assert.ok(performance.now() - start < 30_000, `never: ${isMet}`);
}

test("by default there is a thread for each core", async () => {
  await nd.init({ device: "cpu" });
  assert.deepEqual([nd.stats().threads, nd.stats().worker_shares], [Math.min(os.availableParallelism(), 16), 0]);
});

test("one, two and three threads give the same bits, in a program that never yields", async () => {
  assert.deepEqual(await differences([2, 3]), []);
});

test("a fused reduction in shares has the bits of the eager one", async () => {
  await nd.init({ threads: 2 });
  const tile = 16_384;
  const jobs = [[[300_007], null], [[19 * tile], null], [[16 * tile + 1], null], [[1101, 256], null], [[700, 403], 1], [[30_001, 9], 1], [[5, 60_001], 1]];
  for (const [shape, axis] of jobs) {
    const x = nd.random.default_rng(1).standard_normal(shape).astype("float32");
    const total = (x) => x.sin().exp().add(x.cos()).tanh().arcsinh().subtract(0.7).sum(axis, { initial: 5 });
    const fused = nd.jit(total);
    assert.deepEqual(digestsOnceShared(nd, () => fused(x), `${shape}`), [digest(total(x))], `${shape}`);
  }
});

test("the count is checked, and stays until another is given", async () => {
  for (const threads of [0, -1, 1.5, NaN, 257]) await assert.rejects(nd.init({ threads }), { name: "ValueError", message: /^init: threads: .*1 to 256/ });
  for (const threads of ["2", null, 2n]) await assert.rejects(nd.init({ threads }), { name: "TypeError", message: /^init: threads: / });
  await nd.init({ threads: 3 });
  await nd.init({ device: "cpu" });
  assert.equal(nd.stats().threads, 3);
});

test("small work starts no worker, and neither does one thread", async () => {
  const seen = prefaceWorkers("");
  nd.matmul(nd.ones([500, 500]), nd.ones([500, 500]));
  await nd.init({ threads: 4 });
  for (let round = 0; round < 100; round++) nd.matmul(nd.ones([64, 64]), nd.ones([64, 64])).exp().sum();
  nd.ones(1e6).add(1).sum();
  assert.equal(seen.started, 0);
});

test("an error in any share is the call's error, and the workers go on", async () => {
  await nd.init({ threads: 3 });
  const good = nd.eye(30).add(nd.zeros([200, 1, 1]));
  const work = () => nd.linalg.cholesky(good);
  const expected = digestsOnceShared(nd, work);
  for (const at of [0, 50, 120, 199]) {
    const bad = good.copy();
    bad.set([at, 3, 3], -1);
    assert.throws(() => nd.linalg.cholesky(bad), { name: "LinAlgError", message: /positive definite/ });
    assert.deepEqual(digestsOnceShared(nd, work), expected);
  }
});

const FAULTS = {
  "fails to load": ["note(); throw new Error('broken')", 1],
  "never starts": ["note(); sleep(Infinity)", 2],
  "exits within a share": ["onClaim(() => process.exit(1))", 1],
  "hangs within a share": ["onClaim(() => sleep(Infinity))", 2],
  "finishes its shares during later jobs": ["onClaim(() => sleep(15))", 2],
  "may not compile": ["WebAssembly.validate = () => { note(); throw new Error('refused') }", 1],
};

for (const [fault, [preface, threadsLeft]] of Object.entries(FAULTS)) {
  test(`a worker that ${fault} costs only speed`, async () => {
    const works = ["matmul, float64", "matmul, float32", "a fused total"].map((name) => CASES[name](nd));
    const digests = () => works.map((work) => digest(work()));
    const [expected, seen] = [digests(), prefaceWorkers(preface)];
    const check = () => assert.deepEqual(digests(), expected);
    await nd.init({ threads: 2 });
    await until(() => Atomics.load(seen.notes, 0) > 0, check);
    for (let round = 0; round < 5; round++) check();
    await until(() => nd.stats().threads === threadsLeft);
    check();
    assert.equal(seen.started, 1);
  });
}

test("a host that refuses workers has one thread", async () => {
  const work = CASES["matmul, float64"](nd);
  const expected = digest(work());
  workerThreads.Worker = function () {
    throw new Error("refused");
  };
  await nd.init({ threads: 3 });
  await until(() => nd.stats().threads === 1, () => assert.equal(digest(work()), expected));
});

test("an idle worker ends, and another starts when there is work again", async () => {
  const seen = prefaceWorkers("const later = setTimeout; globalThis.setTimeout = (action) => later(action, 20)");
  await nd.init({ threads: 2 });
  const work = CASES["matmul, float64"](nd);
  const expected = digestsOnceShared(nd, work);
  await until(() => seen.ended === 1);
  assert.deepEqual([seen.started, nd.stats().threads], [1, 2]);
  assert.deepEqual([digestsOnceShared(nd, work), seen.started], [expected, 2]);
});

test("workers do not keep Node alive", () => {
  // Nothing is left to wait for if this timer, which does not hold the process, never fires.
  const code = `
    import * as nd from "ndweb";
    import { CASES, digestsOnceShared } from "./tests/threads/cases.mjs";
    await nd.init({ device: "cpu", threads: 3 });
    console.log(digestsOnceShared(nd, CASES["matmul, float32"](nd)).length);
    setTimeout(() => console.log("still alive"), 3000).unref();`;
  assert.equal(execFileSync(process.execPath, ["--input-type=module", "--eval", code], { cwd: root, encoding: "utf8" }), "1\n");
});
