// Matrix functions, sparse matrices and solvers, against SciPy (generate.py).
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as nd from "ndweb";
import { openPage } from "../support/browser.mjs";
import { faultsIn } from "./cases.mjs";

await nd.init({ device: "cpu" });

/** For each group, the cases that also run on WebGPU. */
const GROUPS = {
  solves: [0, 3, 7, 10, 11, 16],
  expm: [23],
  sqrtm: [11],
  logm: [5],
  sparse: [8, 12, 16, 18, 24, 34],
  krylov: [5, 12],
  eigsh: [3],
  expm_multiply: [6],
  solve_ivp: [6],
  minimize: [8],
  least_squares: [5],
  curve_fit: [8],
};

/** A software adapter takes a minute to compile the others' kernels, so those need ALL_ON_GPU=1. */
const QUICK_ON_GPU = ["solves", "sparse", "krylov", "expm"];

let opening;
after(async () => (await opening)?.close());

async function runInPage([group, positions]) {
  const [nd, { faultsIn }] = await Promise.all([import("ndweb"), import("/tests/solvers/cases.mjs")]);
  await nd.init({ device: "webgpu" });
  const before = nd.stats().dispatches;
  return [await faultsIn(nd, group, { positions }), nd.stats().dispatches > before];
}

for (const [group, positions] of Object.entries(GROUPS)) {
  test(`cpu: ${group}`, async () => assert.deepEqual(await faultsIn(nd, group), []));
  if (!QUICK_ON_GPU.includes(group) && !process.env.ALL_ON_GPU) continue;
  test(`webgpu: ${group}`, async () => {
    const { page } = await (opening ??= openPage({ webgpu: true }));
    assert.deepEqual(await page.evaluate(runInPage, [group, positions]), [[], true]);
  });
}
