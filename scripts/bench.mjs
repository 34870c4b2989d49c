// npm run bench [-- NAME... --in node|chromium --rounds N --no-build --save]
// Each NAME selects a group, or the rows whose names contain it. --no-build measures pkg/ as it
// stands. --save puts a whole run's figures in the docs.
import { readFileSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { chart } from "../bench/chart.mjs";
import { growth, withoutDisposing } from "../bench/endurance.mjs";
import { measureNumpy, numpyVersion } from "../bench/native-numpy.mjs";
import { LEGEND, formatFailures, formatResults, formatSummary } from "../bench/report.mjs";
import { ROWS } from "../bench/rows.mjs";
import { build } from "./lib/build.mjs";
import { ensureChromium } from "./lib/chromium.mjs";
import { packageVersion } from "./lib/packages.mjs";
import { Failure, main, parseOptions, root } from "./lib/process.mjs";

const PEER_PACKAGES = ["numpy-ts", "@jax-js/jax", "@tensorflow/tfjs-backend-wasm"];
const FIGURES = "## Figures\n";

function selectRows(filters) {
  const names = Object.keys(ROWS);
  const matches = (name, filter) => name.includes(filter) || ROWS[name].group === filter;
  const unknown = filters.find((filter) => !names.some((name) => matches(name, filter)));
  if (unknown) throw new Failure(`no row is named like "${unknown}". Rows: ${names.join("; ")}`);
  return names.filter((name) => filters.length === 0 || filters.some((f) => matches(name, f)));
}

async function measureRows(runtime, rows, rounds) {
  const [results, hasNumpy] = [[], numpyVersion() !== undefined];
  for (const row of rows) {
    if (process.stderr.isTTY) process.stderr.write(`${runtime.name}: ${row}\x1b[K\r`);
    const { cells, expected } = await runtime.measure(row, rounds);
    if (hasNumpy) cells.NumPy = measureNumpy(row, rounds, expected);
    results.push({ row, cells });
  }
  const run = { name: runtime.name, results };
  formatFailures(run).forEach((line) => console.error(line));
  if (results.some(({ cells }) => cells.ndweb.ms === undefined)) {
    throw new Failure("ndweb did not give every result");
  }
  return run;
}

function setting() {
  const numpy = numpyVersion();
  const versions = PEER_PACKAGES.map((name) => `${name} ${packageVersion(name)}`);
  const processor = os.cpus()[0]?.model ?? os.arch();
  return `${processor}, one thread; ${versions.join(", ")}, ${numpy ? `NumPy ${numpy}` : "no NumPy"}.`;
}

function save(figures, runs) {
  const page = path.join(root, "docs/performance.md");
  const [method] = readFileSync(page, "utf8").split(FIGURES);
  writeFileSync(page, `${method}${FIGURES}\n${figures.join("\n\n")}\n`);
  writeFileSync(path.join(root, "docs/performance.svg"), chart(runs));
}

await main(async () => {
  const { values, positionals } = parseOptions({
    allowPositionals: true,
    options: {
      in: { type: "string" },
      "no-build": { type: "boolean" },
      rounds: { type: "string", default: "15" },
      save: { type: "boolean" },
    },
  });
  const rows = selectRows(positionals);
  const rounds = Number(values.rounds);
  const isWhole = positionals.length === 0 && !values.in;
  if (!Number.isInteger(rounds) || rounds < 1) throw new Failure("--rounds must be 1 or more");
  if (![undefined, "node", "chromium"].includes(values.in)) throw new Failure("--in is node or chromium");
  if (values.save && !isWhole) throw new Failure("--save takes a whole run");

  if (!values["no-build"]) await build();
  if (values.in !== "node") await ensureChromium();
  // These need npm packages, which the build may only just have installed.
  const { RUNTIMES } = await import("../bench/runtimes.mjs");
  const { startUp } = await import("../bench/start-up.mjs");

  const [figures, runs] = [[], []];
  function show(...paragraphs) {
    figures.push(...paragraphs);
    console.log(`${paragraphs.join("\n\n")}\n`);
  }
  show(setting(), LEGEND);
  for (const name of values.in ? [values.in] : Object.keys(RUNTIMES)) {
    const runtime = await RUNTIMES[name]();
    const run = await measureRows(runtime, rows, rounds).finally(runtime.close);
    show(`### ${run.name}`, formatSummary(run), formatResults(run));
    runs.push(run);
  }
  if (!isWhole) return;
  show("### Without `dispose`", withoutDisposing());
  show("### Growth", growth());
  show("### Start-up", await startUp());
  if (values.save) save(figures, runs);
});
