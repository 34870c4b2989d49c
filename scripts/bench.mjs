// npm run bench [-- NAME... --browser --no-build --rounds N --json FILE]
// Each NAME selects the rows whose names contain it. --no-build measures pkg/ as it stands.
import { writeFileSync } from "node:fs";
import os from "node:os";
import { measureNumpy, numpyVersion } from "../bench/native-numpy.mjs";
import { formatHeader, formatRow, formatSummary } from "../bench/report.mjs";
import { ROWS } from "../bench/rows.mjs";
import { build } from "./lib/build.mjs";
import { ensureChromium } from "./lib/chromium.mjs";
import { packageVersion } from "./lib/packages.mjs";
import { Failure, main, parseOptions } from "./lib/process.mjs";

const PEER_PACKAGES = ["numpy-ts", "@jax-js/jax", "@tensorflow/tfjs-backend-wasm"];

function selectRows(filters) {
  const names = Object.keys(ROWS);
  const unknown = filters.find((filter) => !names.some((name) => name.includes(filter)));
  if (unknown) throw new Failure(`no row is named like "${unknown}". Rows: ${names.join("; ")}`);
  return names.filter((name) => filters.length === 0 || filters.some((f) => name.includes(f)));
}

async function measureRows(runtime, rows, rounds) {
  const numpy = numpyVersion();
  const setting = [
    runtime.name,
    `${os.cpus()[0]?.model ?? os.arch()} (one thread)`,
    ...PEER_PACKAGES.map((name) => `${name} ${packageVersion(name)}`),
    numpy ? `NumPy ${numpy}` : "no NumPy found",
  ];
  console.log(`\n${setting.join(", ")}\n`);

  const results = [];
  for (const row of rows) {
    const { cells, expected } = await runtime.measure(row, rounds);
    if (numpy) cells.NumPy = measureNumpy(row, rounds, expected);
    const result = { row, cells };
    if (results.length === 0) console.log(formatHeader(result));
    console.log(formatRow(result));
    results.push(result);
  }
  console.log(`\n${formatSummary(results)}`);
  return { setting, results };
}

await main(async () => {
  const { values, positionals } = parseOptions({
    allowPositionals: true,
    options: {
      browser: { type: "boolean" },
      "no-build": { type: "boolean" },
      rounds: { type: "string", default: "15" },
      json: { type: "string" },
    },
  });
  const rows = selectRows(positionals);
  const rounds = Number(values.rounds);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Failure("--rounds must be 1 or more");

  if (!values["no-build"]) await build();
  if (values.browser) await ensureChromium();
  // This needs npm packages, which the build may only just have installed.
  const { startChromium, startNode } = await import("../bench/runtimes.mjs");
  const runtime = await (values.browser ? startChromium() : startNode());
  const run = await measureRows(runtime, rows, rounds).finally(runtime.close);
  if (values.json) writeFileSync(values.json, JSON.stringify(run, null, 2));

  const broken = run.results.filter(({ cells }) => ["wrong", "failed"].includes(cells.ndweb.status));
  if (broken.length > 0) {
    throw new Failure(`ndweb did not give the result of: ${broken.map(({ row }) => row).join("; ")}`);
  }
});
