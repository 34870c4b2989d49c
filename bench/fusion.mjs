// Programs under `jit` beside the same run eagerly. Each is a text in NumPy's syntax, which `evaluate` runs
// both ways. fusion_twins.py runs the named ones in NumPy.
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Failure } from "../scripts/lib/process.mjs";
import { seeded } from "../tests/support/seeded.mjs";
import { geometricMean, rounded, table, times } from "./format.mjs";
import { numpyVersion, runPython } from "./native-numpy.mjs";

const TWINS = fileURLToPath(new URL("fusion_twins.py", import.meta.url));
const RANDOM_PROGRAMS = 60;
const TOLERATED = 1.2;
/** Each way runs for so long at a time, in turns. The first turn leaves time to compile. */
const [TURN_MS, TURNS] = [25, 4];

const FIVE_POINTS = "p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * p[1:-1, 1:-1]";

/** The shape and dtype of the inputs `a` and `b`, and the text. */
const NAMED = {
  "heat, five points, 1000 x 1000": [[1000, 1000], "float64", `p = a\np[1:-1, 1:-1] + 0.1 * (${FIVE_POINTS})`],
  "the same, padded, float32": [[1000, 1000], "float32", `p = np.pad(a, 1, "edge")\na + 0.1 * (${FIVE_POINTS})`],
  "heat, seven points, 100 x 100 x 100": [[100, 100, 100], "float64", `
c = a[1:-1, 1:-1, 1:-1]
c + 0.1 * (a[2:, 1:-1, 1:-1] + a[:-2, 1:-1, 1:-1] + a[1:-1, 2:, 1:-1] + a[1:-1, :-2, 1:-1] + a[1:-1, 1:-1, 2:] + a[1:-1, 1:-1, :-2] - 6 * c)`],
  "N-body by coordinates, 1000 bodies": [[3, 1000], "float64", `
dx, dy, dz = a[0] - a[0, :, None], a[1] - a[1, :, None], a[2] - a[2, :, None]
r2 = dx**2 + dy**2 + dz**2 + 0.01
pull = b[0] / (r2 * np.sqrt(r2))
np.stack([(dx * pull).sum(1), (dy * pull).sum(1), (dz * pull).sum(1)])`],
  "N-body by vectors, 1000 bodies": [[1000, 3], "float64", `
d = a - a[:, None]
r2 = (d**2).sum(-1) + 0.01
(d * (b[:, 0] / (r2 * np.sqrt(r2)))[:, :, None]).sum(1)`],
  "least of 5 x 5 windows, uint8, 512 x 512": [[512, 512], "uint8", `
np.lib.stride_tricks.sliding_window_view(np.pad(a, 2, "symmetric"), (5, 5)).min((2, 3))`],
};

/** Each makes a square array from two others, `A` and `B`, along the axis `K`. None lets floats overflow. */
const STEPS = [
  "A + B",
  "A - B + A",
  "np.maximum(A, B)",
  "np.where(A > B, A, -B)",
  "(A < B).astype(A.dtype) * A",
  "np.sqrt(abs(A * 1.0)).astype(A.dtype)",
  "(np.tanh(A.astype('float32')) * 9).astype(A.dtype) * B",
  "A.T",
  "np.flip(A, K)",
  "np.roll(A, 3, K)",
  "np.roll(A, 5)",
  "A.T.ravel()[::-1].reshape(n, n)",
  "A.reshape(4, n // 4, n).transpose(1, 0, 2).reshape(n, n)",
  "np.pad(A, 1, 'MODE')[2:, 1:-1] + np.pad(A, 1, 'MODE')[1:-1, :-2]",
  "np.lib.stride_tricks.sliding_window_view(np.pad(A, 1, 'MODE'), (3, 3)).max((2, 3))",
  "np.concatenate([A[: n // 2], B[n // 2 :]])",
  "np.stack([A, B], -1).max(-1)",
  "np.stack([A[:, ::2], B[:, 1::2]], -1).reshape(n, n)",
  "np.repeat(A[::2], 2, 0)",
  "np.tile(A[: n // 4, : n // 4], (4, 4))",
  "A - B.max(K, keepdims=True)",
  "A + (B > A).sum(K, keepdims=True).astype(A.dtype)",
  "np.take(A, order, K)",
  "np.tril(A)",
  "np.maximum.accumulate(A, K)",
];

function randomProgram(seed) {
  const { below, pick } = seeded(seed);
  const names = ["a", "b"];
  const lines = Array.from({ length: 2 + below(5) }, (_, at) => {
    const words = { A: names.at(-1), B: pick(names), K: below(2), MODE: pick(["constant", "edge", "reflect", "wrap"]) };
    names.push(`v${at}`);
    return `v${at} = ${pick(STEPS).replace(/\b(A|B|K|MODE)\b/g, (word) => words[word])}`;
  });
  // A view alone would cost nothing eagerly.
  const last = pick(["A + A", "A * B", "np.maximum(A, B).sum(0)", "(A * B).sum()"]).replaceAll("A", names.at(-1)).replaceAll("B", pick(names));
  const n = [32, 200, 800][seed % 3];
  return [[n, n], ["float64", "float32", "int32", "uint8"][seed % 4], [...lines, last].join("\n")];
}

/** The least milliseconds of each way, and the norm of its result. */
function measure(nd, [shape, dtype, text]) {
  const rng = nd.random.default_rng(0);
  const inputs = [0, 1].map(() => rng.uniform(0, 100, shape).astype(dtype));
  const order = rng.permutation(shape[0]);
  const eager = (a, b) => nd.evaluate(text, { a, b, order, n: BigInt(shape[0]) });
  const ways = [eager, nd.jit(eager)].map((run) => ({ run, ms: Infinity, norm: nd.linalg.norm(run(...inputs).astype("float64").ravel()).itemSync() }));
  for (let turn = 0; turn < TURNS; turn++) {
    for (const way of ways) {
      for (const start = performance.now(); performance.now() - start < TURN_MS; ) {
        const before = performance.now();
        nd.scope(() => way.run(...inputs).itemSync(0));
        way.ms = Math.min(way.ms, performance.now() - before);
      }
    }
  }
  if (ways[0].norm !== ways[1].norm) throw new Failure(`jit gives ${ways[1].norm} and eager calls ${ways[0].norm} for\n${text}`);
  return ways;
}

function besideNumpy(nd, name) {
  const [eager, jitted] = nd.scope(() => measure(nd, NAMED[name]));
  const { status, stdout, stderr } = runPython([TWINS, JSON.stringify(NAMED[name])]);
  if (status !== 0) throw new Failure(`the twins need NumPy: ${stderr?.trim().split("\n").at(-1)}`);
  const twin = JSON.parse(stdout);
  if (!(Math.abs(twin.norm - jitted.norm) <= 1e-6 * twin.norm)) throw new Failure(`${name}: ${jitted.norm} is not NumPy's ${twin.norm}`);
  return [name, rounded(jitted.ms, 3), ...[eager, twin].map(({ ms }) => `${rounded(ms, 3)} (${times(ms / jitted.ms)})`)];
}

function summarise(results) {
  const sides = [...new Set(results.map(({ side }) => side))].sort((a, b) => a - b);
  const line = (side) => {
    const ratios = results.filter((result) => result.side === side).map(({ ratio }) => ratio);
    const over = ratios.filter((ratio) => ratio > TOLERATED).length;
    return [`${side} x ${side}`, `${ratios.length}`, times(geometricMean(ratios)), times(Math.max(...ratios)), `${over}`];
  };
  return table(["jit's time over eager", "programs", "geometric mean", "worst", `over ${TOLERATED}x`], sides.map(line));
}

export async function fusion({ packageFolder, pattern }, show, setting) {
  const nd = await import(pathToFileURL(path.join(packageFolder, "index.js")));
  await nd.init({ device: "cpu", threads: 1 });
  const names = Object.keys(NAMED).filter((name) => pattern.test(name));
  const seeds = Array.from({ length: RANDOM_PROGRAMS }, (_, seed) => seed).filter((seed) => pattern.test(`random ${seed}`));
  if (names.length + seeds.length === 0) throw new Failure(`nothing matches ${pattern}: ${Object.keys(NAMED).join("; ")}; random 0 and so on`);
  show(setting(`Node ${process.versions.node}`, `NumPy ${numpyVersion()}`));
  if (names.length > 0) show(table(["milliseconds", "jit", "eager", "NumPy"], names.map((name) => besideNumpy(nd, name))));
  const results = seeds.map((seed) => {
    const program = randomProgram(seed);
    const [[shape, dtype, text], [eager, jitted]] = [program, nd.scope(() => measure(nd, program))];
    const ratio = jitted.ms / eager.ms;
    if (ratio > TOLERATED) console.error(`random ${seed}, ${dtype} [${shape}], takes ${rounded(jitted.ms, 3)} ms under jit, ${times(ratio)}:\n${text}\n`);
    return { side: shape[0], ratio };
  });
  if (results.length > 0) show(summarise(results));
}
