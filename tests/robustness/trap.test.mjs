// A trap is reported as one, and nothing is computed after it. Each test breaks a module of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { root } from "../../scripts/lib/process.mjs";
import { openPage } from "../support/browser.mjs";

/** `sabotage` is the name of a member of `Uint8Array` and a descriptor, as source text. */
async function afterTrap(sabotage, isAsync) {
  const nd = await import("ndweb");
  const raw = await import("ndweb/wasm");
  const outcome = (call) => (async () => call())().then(() => "a value", (error) => `${error instanceof nd.TrapError} ${error}`);
  let logged = "";
  console.error = (text) => (logged += text);
  await nd.init({ device: "cpu" });
  const [a, double] = [nd.arange(3), nd.jit((x) => x.add(x))];
  double(a);
  // The collector will free these, and their program.
  nd.jit((x) => x.negative())(nd.ones(2));
  await null;

  const reads = [isAsync && a.data(), a.tolist()].filter(Boolean).map((read) => outcome(() => read));
  Object.defineProperty(Uint8Array.prototype, sabotage[0], { ...sabotage[1], configurable: true });
  const first = isAsync ? await reads.shift() : outcome(() => a.dataSync());
  delete Uint8Array.prototype[sabotage[0]];

  const calls = [() => a.add(a), () => a.tolist(), () => nd.zeros(1), () => double(a), () => raw.ones(1), nd.stats, nd.init];
  const later = await Promise.all([...reads, ...calls.map(outcome)]);
  a.dispose();
  globalThis.gc();
  await new Promise((resolve) => setTimeout(resolve, 20));
  return { first: await first, later, logged };
}

function runInNode(...args) {
  const code = `console.log(JSON.stringify(await (${afterTrap})(${args})))`;
  const options = { cwd: root, encoding: "utf8", timeout: 120_000 };
  return JSON.parse(execFileSync(process.execPath, ["--expose-gc", "--input-type=module", "--eval", code], options));
}

for (const isAsync of [false, true]) {
  const where = isAsync ? "a task" : "a call";

  test(`a panic in ${where} has its message in the error and the console`, () => {
    const { first, later, logged } = runInNode('["length", { get: () => 99 }]', isAsync);
    assert.match(first, /^true TrapError: .*has trapped.*Cause: panicked at .*assertion .*failed.*99/s);
    assert.match(logged, /^ndweb: panicked at .*99/s);
    assert.deepEqual(later, Array(8).fill(first));
  });

  test(`an exception that unwinds through ${where} counts as a trap`, () => {
    const { first, later } = runInNode('["set", { value() { throw new RangeError("broken") } }]', isAsync);
    assert.match(first, /^true TrapError: .*Cause: RangeError: broken$/);
    assert.deepEqual(later, Array(8).fill(first));
  });
}

test("a trap rejects the reads that wait for the GPU", async () => {
  const { page, close } = await openPage({ webgpu: true });
  const { outcomes, dispatches } = await page
    .evaluate(async () => {
      const nd = await import("ndweb");
      await nd.init({ device: "webgpu" });
      const a = nd.add(Float32Array.of(1, 2), 1);
      const reads = [a.data(), nd.nonzero(a), nd.gpu_buffer(a)];
      const { dispatches } = nd.stats();
      console.error = () => undefined;
      GPUDevice.prototype.createBuffer = () => {
        throw new Error("no buffer");
      };
      reads.push((async () => nd.add(new Float32Array(2 ** 16), 1).data())());
      const outcomes = await Promise.all(reads.map((read) => read.catch(String)));
      // The device still answers what was asked of it, and resumes tasks.
      await new Promise((resolve) => setTimeout(resolve, 100));
      return { outcomes, dispatches };
    })
    .finally(close);
  assert.ok(dispatches > 0);
  for (const outcome of outcomes) assert.match(outcome, /^TrapError: .*Cause: Error: no buffer$/);
});
