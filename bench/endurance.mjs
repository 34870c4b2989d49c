// ndweb against itself: loops that dispose nothing, and growth with size. Each measurement has a
// process of its own, whose peak memory is its own. Its function is sent there as text.
import { execFileSync } from "node:child_process";
import { root } from "../scripts/lib/process.mjs";
import { rounded, table, times } from "./format.mjs";

/** `prepare(nd, argument)` makes the inputs and returns the work. Gives its best time and the peak. */
function measure(prepare, argument, repeats) {
  const source = `
    import * as nd from "ndweb";
    await nd.init({ device: "cpu" });
    const { memory } = await (await import("./pkg/wasm/ndweb.js")).default();
    const idle = memory.buffer.byteLength;
    const work = (${prepare})(nd, ${argument});
    let ms = Infinity;
    for (let repeat = 0; repeat < ${repeats}; repeat++) {
      const start = performance.now();
      work()?.dispose();
      ms = Math.min(ms, performance.now() - start);
    }
    const [peak, used] = [1024 * process.resourceUsage().maxRSS, memory.buffer.byteLength - idle];
    console.log(JSON.stringify({ ms, peak, used }));`;
  const options = ["--input-type=module", "--eval", source];
  return JSON.parse(execFileSync(process.execPath, options, { cwd: root }));
}

function temporaries(nd, [length, rounds, disposes]) {
  const step = nd.ones(length);
  return () => {
    let running = nd.zeros(length);
    for (let round = 0; round < rounds; round++) {
      const next = running.add(step);
      if (disposes) running.dispose();
      running = next;
    }
    if (running.min().itemSync() !== rounds) throw new Error("the loop gave a wrong sum");
  };
}

const LOOPS = { "1,250 of 8 MB": [1e6, 1250], "2,000,000 of 24 bytes": [3, 2e6] };

export function withoutDisposing() {
  const rows = Object.entries(LOOPS).map(([name, sizes]) => {
    const run = (disposes) => measure(temporaries, JSON.stringify([...sizes, disposes]), 1);
    const [tidy, careless] = [run(true), run(false)];
    const slowed = `${rounded(careless.ms, 3)} (${times(careless.ms / tidy.ms)})`;
    return [name, rounded(tidy.ms, 3), slowed, rounded(careless.peak / 1e6, 3)];
  });
  return table(["temporaries", "disposed, ms", "never disposed, ms", "its peak, MB"], rows);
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

export function growth() {
  const rows = Object.entries(GROWING).map(([name, operation]) => {
    const [small, large] = [1e6, 1e7].map((n) => measure(onRandomInputs, `[${n}, ${operation}]`, 7));
    const ratios = [large.ms / small.ms, large.used / small.used].map(times);
    return [name, rounded(small.ms, 3), rounded(large.ms, 3), ...ratios];
  });
  return table(["work", "1 million, ms", "10 million, ms", "time grew", "wasm memory grew"], rows);
}
