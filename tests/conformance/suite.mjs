// Loads the cases, and runs them on the CPU in this process or in Firefox, or on WebGPU in a browser.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

import { mustDispatch } from "./kernels.mjs";
import { runCases } from "./runner/index.mjs";

const COMMITTED_CASES = fileURLToPath(new URL("cases", import.meta.url));

/** Gives the pools, and the units `{ group, name, cases }`: one for each function or known fault. */
export function loadSuite(folder = COMMITTED_CASES) {
  const units = new Map();
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".jsonl"))) {
    const group = basename(file, ".jsonl");
    for (const line of readFileSync(join(folder, file), "utf8").trim().split("\n")) {
      const testCase = JSON.parse(line);
      const name = testCase[3]?.id ?? testCase[0].replace(/^\./, "");
      const key = `${group}/${name}`;
      if (!units.has(key)) units.set(key, { group, name, cases: [] });
      units.get(key).cases.push(testCase);
    }
  }
  return { pools: JSON.parse(readFileSync(join(folder, "pools.json"), "utf8")), units: [...units.values()] };
}

/** The suite with one of every `step` cases, of all functions or of those with these names or groups. */
export function sampleOf(step, names) {
  const { pools, units } = loadSuite();
  const chosen = units.filter(({ name, group }) => !names || names.includes(name) || names.includes(group));
  const thin = (unit) => ({ ...unit, cases: unit.cases.filter((_, at) => at % step === 0) });
  return { pools, units: chosen.map(thin), isSample: true };
}

/** Each host gives `{ run(unit), close() }`, where `run` resolves to the unit's failures. */
export async function openCpu(pools, { underJit = false } = {}) {
  const nd = await import("ndweb/polynomial");
  await nd.init({ device: "cpu" });
  return {
    run: async ({ cases }) => (await runCases(nd, cases, { pools, onGpu: false, underJit })).failures,
    close: async () => {},
  };
}

export async function openFirefoxCpu(pools, { underJit = false } = {}) {
  const { openFirefox } = await import("../support/firefox.mjs");
  const { call, close } = await openFirefox();
  return { run: ({ cases }) => call("/tests/conformance/runner/on-cpu.mjs", cases, { pools, underJit }), close };
}

/** Under "webgpu" a series is computed on the GPU alone, and so keeps its last zeros, as the manual says. */
const casesForGpu = ({ group, cases }) => cases.filter(([, args]) => group !== "series" || !/h=([^"]* )?0"/.test(JSON.stringify(args)));

const failuresOf = (unit, { failures, dispatches }) =>
  dispatches === 0 && mustDispatch(unit) ? [{ problem: "no kernel was dispatched" }, ...failures] : failures;

export async function openFirefoxGpu(pools, { underJit = false } = {}) {
  const { openFirefox } = await import("../support/firefox.mjs");
  const { call, close } = await openFirefox({ webgpu: true });
  const run = async (unit) => failuresOf(unit, await call("/tests/conformance/runner/in-page.mjs", casesForGpu(unit), { pools, underJit }));
  return { run, close };
}

/** See runner/under-auto.mjs. */
export async function openAuto(pools, { underJit = false, stalls = false } = {}) {
  const { openPage } = await import("../support/browser.mjs");
  const { page, close } = await openPage({ webgpu: true, keepsShaders: !stalls });
  const inPage = async (json) => (await import("/tests/conformance/runner/under-auto.mjs")).default(...JSON.parse(json));
  let placed = 0;
  async function run({ cases }) {
    const { failures, placements } = await page.evaluate(inPage, JSON.stringify([cases, { pools, underJit, stalls }]));
    placed += placements;
    return failures;
  }
  return { run, close: () => close().then(() => assert.ok(placed > 0, "kernels went to the GPU")) };
}

async function runInPage(json) {
  const [nd, runner] = await Promise.all([import("ndweb/polynomial"), import("/tests/conformance/runner/index.mjs")]);
  const { cases, ...options } = JSON.parse(json);
  return runner.runCases(nd, cases, { ...options, onGpu: true });
}

async function observeInPage(json) {
  const [nd, { placements }] = await Promise.all([import("ndweb/polynomial"), import("ndweb/wasm")]);
  const { observePlacements } = await import("/tests/conformance/runner/placement.mjs");
  const { cases, pools } = JSON.parse(json);
  return observePlacements(nd, placements, cases, pools);
}

export async function openWebGpu(pools, { underJit = false } = {}) {
  const { openPage } = await import("../support/browser.mjs");
  const { page, close } = await openPage({ webgpu: true });
  try {
    await page.evaluate(async () => void (await (await import("ndweb/polynomial")).init({ device: "webgpu" })));
  } catch (error) {
    await close();
    throw error;
  }
  async function run(unit) {
    const json = JSON.stringify({ cases: casesForGpu(unit), pools, underJit });
    return failuresOf(unit, await page.evaluate(runInPage, json));
  }
  const placements = ({ cases }) => page.evaluate(observeInPage, JSON.stringify({ cases, pools }));
  return { run, placements, close };
}

const clipped = (text, width) => (text.length > width ? `${text.slice(0, width)}...` : text);

/** A heading, and the first `limit` failures with their lines cut to `width`. */
export function formatFailures(unit, failures, { limit = 10, width = 600 } = {}) {
  const lines = failures.slice(0, limit).flatMap(({ problem, line, numpy }) => {
    const details = line ? [`      case:  ${line}`, `      numpy: ${numpy}`] : [];
    return [`  - ${problem}`, ...details].map((text) => clipped(text, width));
  });
  return [`${unit.group}/${unit.name}: ${failures.length} of ${unit.cases.length} cases fail`, ...lines].join("\n");
}
