// For every function that can be traced, `vmap` equals a loop, on a sample of its conformance cases.
// VMAP_CASES=1000 checks them all.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as nd from "ndweb/polynomial";
import { loadSuite } from "../conformance/suite.mjs";
import { openPage } from "../support/browser.mjs";
import { check } from "./against-loop.mjs";

const CASES = Number(process.env.VMAP_CASES ?? 5);
// One function for each batching rule, since a software adapter is slow to compile kernels.
const ON_GPU = `add astype transpose concatenate take set add.at pad place sum cumsum argmax sort searchsorted matmul
  convolve conv fft.fft`.split(/\s+/);

await nd.init({ device: "cpu" });
const { pools, units } = loadSuite();

for (const group of new Set(units.map((unit) => unit.group))) {
  test(`cpu: vmap equals a loop in the group ${group}`, async () => {
    const faults = [];
    for (const { name, cases } of units.filter((unit) => unit.group === group)) {
      const report = await check(nd, pools, cases, CASES, false);
      faults.push(...report.faults);
      if (report.candidates >= CASES && report.compared === 0) faults.push(`no case of ${name} could be compared`);
    }
    assert.deepEqual(faults, []);
  });
}

let opening;
after(async () => (await opening)?.close());

async function checkInPage(json) {
  const [nd, { check }] = await Promise.all([import("ndweb/polynomial"), import("/tests/transforms/against-loop.mjs")]);
  await nd.init({ device: "webgpu" });
  const [{ pools, cases }, before] = [JSON.parse(json), nd.stats().dispatches];
  return { ...(await check(nd, pools, cases, 2, true)), dispatches: nd.stats().dispatches - before };
}

for (const name of ON_GPU) {
  test(`webgpu: vmap of ${name} equals a loop`, async () => {
    const { page } = await (opening ??= openPage({ webgpu: true }));
    const cases = units.filter((unit) => unit.name === name).flatMap((unit) => unit.cases);
    const single = cases.filter(([, args]) => /^\["(f4|c8)\[[1-9]/.test(JSON.stringify(args)));
    const { compared, faults, dispatches } = await page.evaluate(checkInPage, JSON.stringify({ pools, cases: single }));
    assert.deepEqual(faults, []);
    assert.ok(compared > 0 && dispatches > 0, "a case was compared, and a kernel was dispatched");
  });
}
