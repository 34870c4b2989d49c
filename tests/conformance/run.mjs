// node tests/conformance/run.mjs [--gpu [--table]] [--firefox] [--auto [--stalls]] [--jit] [--cases DIR] [--limit N] [--width N] [--times] [group or function ...]

import process from "node:process";
import { parseArgs } from "node:util";

import { formatFailures, loadSuite, openAuto, openCpu, openFirefoxCpu, openFirefoxGpu, openWebGpu } from "./suite.mjs";
import { documentedCells, formatCells, isListed, writeTable } from "./table.mjs";

const { values: options, positionals: names } = parseArgs({
  allowPositionals: true,
  options: {
    gpu: { type: "boolean" },
    firefox: { type: "boolean" },
    auto: { type: "boolean" },
    stalls: { type: "boolean" },
    jit: { type: "boolean" },
    cases: { type: "string" },
    limit: { type: "string", default: "3" },
    width: { type: "string", default: "300" },
    table: { type: "boolean" },
    times: { type: "boolean" },
  },
});

const { pools, units } = loadSuite(options.cases);
const isNamed = (unit, name) => unit.group === name || unit.name === name;
const unknown = names.filter((name) => !units.some((unit) => isNamed(unit, name)));
if (unknown.length > 0) {
  console.error(`No group, function or known fault is named ${unknown.join(", ")}.`);
  process.exit(2);
}
if (options.table && (!options.gpu || options.firefox)) {
  console.error("--table needs --gpu, in Chromium.");
  process.exit(2);
}
const chosen = units.filter((unit) => names.length === 0 || names.some((name) => isNamed(unit, name)));

const [onCpu, onGpu] = options.firefox ? [openFirefoxCpu, openFirefoxGpu] : [openCpu, openWebGpu];
const open = options.auto ? openAuto : options.gpu ? onGpu : onCpu;
const device = await open(pools, { underJit: options.jit, stalls: options.stalls });
const totals = { cases: 0, failures: 0, failingUnits: 0 };
const table = new Map();
try {
  for (const unit of chosen) {
    if (options.table) {
      if (isListed(unit)) table.set(unit, formatCells(await device.placements(unit)));
      continue;
    }
    const start = Date.now();
    const failures = await device.run(unit);
    if (options.times) console.log(`${unit.group}/${unit.name}: ${Date.now() - start} ms`);
    totals.cases += unit.cases.length;
    if (failures.length === 0) continue;
    totals.failures += failures.length;
    totals.failingUnits += 1;
    console.log(formatFailures(unit, failures, { limit: Number(options.limit), width: Number(options.width) }));
  }
} finally {
  await device.close();
}
if (options.table) writeTable(units.filter(isListed).map((unit) => ({ ...unit, cells: table.get(unit) ?? documentedCells(unit.name) })));
else console.log(`${totals.failures} of ${totals.cases} cases fail, in ${totals.failingUnits} of ${chosen.length} functions.`);
process.exitCode = totals.failures > 0 ? 1 : 0;
