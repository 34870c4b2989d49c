// Every public function, called with bad arguments, returns or throws one of our errors.
// A wider run: SEED=7 ROUNDS=500 ONLY='pad|fft' node tests/robustness/bad-input.test.mjs
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import * as nd from "ndweb/polynomial";
import { loadSuite } from "../conformance/suite.mjs";
import { callMaker, publicNames } from "./bad-input/calls.mjs";

const { SEED = 1, ROUNDS = 40, ONLY = "", HANG_SECONDS = 60 } = process.env;

/** Only a worker can be stopped in a hang, and replaced after a trap. */
async function runAll(calls, pools) {
  // The call under way, and how many have returned.
  const progress = new Int32Array(new SharedArrayBuffer(8));
  const faults = [];
  function note({ at, problem }) {
    faults.push(calls[at]);
    console.error(`${problem.replaceAll("\n", " ")}\n    ${calls[at]}`);
  }
  for (let first = 0; first < calls.length; first = progress[0] + 1) {
    const worker = new Worker(new URL("bad-input/worker.mjs", import.meta.url), { workerData: { calls, first, pools, progress } });
    let last;
    const watchdog = setInterval(() => {
      if (progress[0] !== last) return void (last = progress[0]);
      note({ at: last, problem: "a hang" });
      clearInterval(watchdog);
      worker.terminate();
    }, HANG_SECONDS * 1000);
    await once(worker.on("message", note), "exit").finally(() => clearInterval(watchdog));
  }
  return { faults, returned: progress[1] };
}

test("bad arguments give a result or one of our errors, and the next call works", async (context) => {
  const { pools, units } = loadSuite();
  const makeCall = callMaker(units);
  const names = publicNames(nd).filter((name) => name.match(ONLY));
  const calls = names.flatMap((name) => Array.from({ length: Number(ROUNDS) }, (_, round) => makeCall(name, `${SEED} ${round}`)));
  const { faults, returned } = await runAll(calls, pools);
  context.diagnostic(`${returned} of ${calls.length} calls of ${names.length} functions returned`);
  assert.deepEqual(faults, []);
  assert.ok(returned > calls.length / 5, "too few calls get past the checks");
});
