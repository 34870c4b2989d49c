// ndweb against itself: loops that dispose nothing, and growth with size. Each measurement has a
// process of its own, whose peak memory is its own. Its function is sent there as text.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { median, rounded, table, times } from "./format.mjs";

/**
 * `prepare(nd, argument)` makes the inputs and returns the work. Gives the time of each repeat, and in bytes the
 * process's peak, what it held before `prepare`, and how much the module's memory grew.
 */
function measure(packageFolder, prepare, argument, repeats) {
  const url = (file) => JSON.stringify(pathToFileURL(path.join(packageFolder, file)));
  // The build that `--package` names may be from before the glue was merged.
  const [glue, loader] = existsSync(path.join(packageFolder, "probes.js")) ? ["probes.js", "loadedModule"] : ["wasm/ndweb.js", "default"];
  const source = `
    import * as nd from ${url("index.js")};
    await nd.init({ device: "cpu", threads: 1 });
    const { memory } = await (await import(${url(glue)})).${loader}();
    const [idle, resting] = [memory.buffer.byteLength, process.memoryUsage.rss()];
    const [work, ms] = [(${prepare})(nd, ${argument}), []];
    for (let repeat = 0; repeat < ${repeats}; repeat++) {
      const start = performance.now();
      work()?.dispose();
      ms.push(performance.now() - start);
    }
    const [peak, used] = [1024 * process.resourceUsage().maxRSS, memory.buffer.byteLength - idle];
    console.log(JSON.stringify({ ms, peak, resting, used }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", source]));
}

function temporaries(nd, [length, rounds, disposes]) {
  return () => {
    let running = nd.zeros(length);
    for (let round = 0; round < rounds; round++) {
      const next = running.add(1);
      if (disposes) running.dispose();
      running = next;
    }
    if (running.min().itemSync() !== rounds) throw new Error("the loop gave a wrong sum");
    if (disposes) running.dispose();
  };
}

/** The length of the float64 array, and the number of rounds. */
const LOOPS = {
  "1,000,000 of 24 bytes": [3, 1e6],
  "300,000 of 400 bytes": [50, 3e5],
  "100,000 of 8 kB": [1e3, 1e5],
  "20,000 of 80 kB": [1e4, 2e4],
  "500 of 524 kB": [256 * 256, 500],
  "300 of 8 MB": [1e6, 300],
  "20 of 100 MB": [12.5e6, 20],
};

/** Runs `u = u.add(1)` three times in one process, with no turn of the event loop between. */
export function withoutDisposing(packageFolder, pattern) {
  const rows = Object.entries(LOOPS).filter(([name]) => pattern.test(name)).map(([name, [length, rounds]]) => {
    const run = (disposes) => measure(packageFolder, temporaries, JSON.stringify([length, rounds, disposes]), 3);
    const [tidy, careless] = [run(true), run(false)];
    const pair = (pick) => {
      const [disposed, kept] = [pick(tidy.ms), pick(careless.ms)];
      return [rounded(disposed, 3), `${rounded(kept, 3)} (${times(kept / disposed)})`];
    };
    // An operand and a result are live.
    const spare = careless.peak - careless.resting - 2 * 8 * length;
    return [name, ...pair((ms) => ms[0]), ...pair((ms) => median(ms.slice(1))), String(Math.round(spare / 2 ** 20))];
  });
  const header = ["fresh process: disposed, ms", "never disposed", "later: disposed, ms", "never disposed"];
  return table(["temporaries", ...header, "peak above live data, MiB"], rows);
}

/** Each takes `n` random float32 `values`, `n` random `indices`, `n` `zeros` as int32, and a `mask`. */
const GROWING = {
  take: (nd, { values, indices }) => nd.take(values, indices),
  put: (nd, { values, indices, target }) => nd.put(target, indices, values),
  "put, one index": (nd, { values, zeros, target }) => nd.put(target, zeros, values),
  "scatter-add": (nd, { values, indices, target }) => nd.add.at(target, indices, values),
  "scatter-add, one index": (nd, { values, zeros, target }) => nd.add.at(target, zeros, values),
  place: (nd, { values, mask, target }) => nd.place(target, mask, values),
  nonzero: (nd, { mask }) => nd.nonzeroSync(mask)[0],
  pad: (nd, { values }) => nd.pad(values.reshape(1000, -1), 8, "reflect"),
  cumsum: (nd, { values }) => nd.cumsum(values),
  sort: (nd, { values }) => nd.sort(values),
  fft: (nd, { values }) => nd.fft.fft(values),
};

function onRandomInputs(nd, [n, operation]) {
  const random = nd.random.default_rng(1);
  const values = random.random(n, { dtype: "float32" });
  const indices = random.integers(0, n, n, { dtype: "int32" });
  const [zeros, target] = [nd.zeros(n, "int32"), nd.zeros(n, "float32")];
  const inputs = { values, indices, zeros, target, mask: values.less(0.5) };
  return () => operation(nd, inputs);
}

export function growth(packageFolder) {
  const rows = Object.entries(GROWING).map(([name, operation]) => {
    const [small, large] = [1e6, 1e7].map((n) => {
      const { ms, used } = measure(packageFolder, onRandomInputs, `[${n}, ${operation}]`, 7);
      return { ms: Math.min(...ms), used };
    });
    const ratios = [large.ms / small.ms, large.used / small.used].map(times);
    return [name, rounded(small.ms, 3), rounded(large.ms, 3), ...ratios];
  });
  return table(["work", "1 million, ms", "10 million, ms", "time grew", "wasm memory grew"], rows);
}
