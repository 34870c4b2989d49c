// The parts of the benchmark. Each takes `{ pattern, runtimes, rounds, packageFolder, withPyodide, withPeers }` and a
// function that shows paragraphs. It may return its lines for the README, and a chart.
import os from "node:os";
import { packageVersion } from "../scripts/lib/packages.mjs";
import { Failure } from "../scripts/lib/process.mjs";
import { chart } from "./chart.mjs";
import { compiledLoops } from "./compiled-loops.mjs";
import { growth, withoutDisposing } from "./endurance.mjs";
import { table, times } from "./format.mjs";
import { fusion } from "./fusion.mjs";
import { gpuWork } from "./gpu-work.mjs";
import { besideNumpy } from "./kernels.mjs";
import { measureNumpy, numpyVersion } from "./native-numpy.mjs";
import { PROGRAM_RUNTIMES } from "./program-runtimes.mjs";
import { PROGRAMS } from "./programs/index.mjs";
import { LEGEND, PEERS, formatFailures, formatResults, formatSummary, meanSpeedup } from "./report.mjs";
import { ROWS } from "./rows.mjs";
import { besideScipy } from "./scipy.mjs";
import { threads } from "./threads.mjs";
import { byKind, formatCalls, formatKinds, formatPrograms, measurePrograms, shareOfNumpy } from "./whole-programs.mjs";

const PEER_PACKAGES = ["numpy-ts", "@jax-js/jax", "@tensorflow/tfjs-backend-wasm"];

function setting(...versions) {
  return `${os.cpus()[0]?.model ?? os.arch()}, one thread; ${versions.filter(Boolean).join(", ")}.`;
}

/** Those of `all` whose names or groups match. */
function select(all, pattern, namesOf) {
  const chosen = all.filter((entry) => namesOf(entry).some((name) => pattern.test(name)));
  if (chosen.length === 0) throw new Failure(`nothing matches ${pattern}: ${all.map((entry) => namesOf(entry)[0]).join("; ")}`);
  return chosen;
}

const majorVersion = ({ name }) => name.split(".")[0];

async function besideTwins(candidates, options, show, formats) {
  const programs = select(candidates, options.pattern, ({ name, kind }) => [name, kind]);
  const [numpy, runs] = [numpyVersion(), []];
  if (!numpy) throw new Failure("the programs are checked against NumPy: install it, or set PYTHON to a Python that has it");
  for (const name of options.runtimes) {
    const runtime = await PROGRAM_RUNTIMES[name](options);
    if (runs.length === 0) show(setting(`NumPy ${numpy}`, runtime.pyodide?.version));
    const run = await measurePrograms(runtime, programs, options.rounds ?? 5).finally(runtime.close);
    show(`### ${run.name}`, ...formats.map((format) => format(run)));
    runs.push(run);
  }
  return runs;
}

async function programs(options, show) {
  const runs = await besideTwins(PROGRAMS.filter(({ kind }) => kind !== "calls"), options, show, [formatKinds, formatPrograms]);
  if (!options.withPyodide) return {};
  const shares = (results) => ["ndweb", "evaluate", "Pyodide"].map((library) => times(shareOfNumpy(results, library)));
  const rows = byKind(runs[0]).map(([label], at) => [label, ...runs.flatMap((run) => shares(byKind(run)[at][1]))]);
  const header = runs.flatMap((run) => [`ndweb, ${majorVersion(run)}`, "`evaluate`", "Pyodide"]);
  return { headline: table(["whole programs, against native NumPy", ...header], rows) };
}

async function small(options, show) {
  await besideTwins(PROGRAMS.filter(({ kind }) => kind === "calls"), options, show, [formatCalls]);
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

async function calls({ pattern, runtimes, rounds = 15 }, show) {
  const rows = select(Object.keys(ROWS), pattern, (name) => [name, ROWS[name].group]);
  // This needs npm packages, which the build may only just have installed.
  const { RUNTIMES } = await import("./runtimes.mjs");
  const [numpy, runs] = [numpyVersion(), []];
  show(setting(...PEER_PACKAGES.map((name) => `${name} ${packageVersion(name)}`), numpy ? `NumPy ${numpy}` : "no NumPy"), LEGEND);
  for (const name of runtimes) {
    const runtime = await RUNTIMES[name]();
    const run = await measureRows(runtime, rows, rounds).finally(runtime.close);
    show(`### ${run.name}`, formatSummary(run), formatResults(run));
    runs.push(run);
  }
  const line = (label, ...groups) => [label, ...runs.flatMap((run) => [["NumPy"], PEERS].map((names) => meanSpeedup(run, names, ...groups)))];
  const lines = [line("indexing", "indexing"), line("that, with arithmetic, sorting, products and FFT", "indexing", "numeric")];
  const header = runs.flatMap((run) => [`${majorVersion(run)}, against native NumPy`, "the fastest peer"]);
  return { headline: table(["single calls on a million elements", ...header], lines), chart: () => chart(runs) };
}

function kernels(options, show) {
  const peers = options.withPeers ? PEER_PACKAGES.map((name) => `${name} ${packageVersion(name)}`) : [];
  show(setting(`Node ${process.versions.node}`, ...peers, `NumPy ${numpyVersion()}`));
  return besideNumpy(options, show);
}

export const PARTS = {
  programs,
  small,
  dispose: ({ packageFolder, pattern }, show) => show(withoutDisposing(packageFolder, pattern)),
  calls,
  kernels,
  loops: async (options, show) => show(await compiledLoops(options)),
  jit: (options, show) => fusion(options, show, setting),
  scipy: (options, show) => besideScipy(options, show, setting),
  threads,
  growth: ({ packageFolder }, show) => show(growth(packageFolder)),
  "start-up": async (_, show) => show(await (await import("./start-up.mjs")).startUp()),
  "gpu-work": gpuWork,
};
