// SciPy's functions, beside SciPy on one thread. scipy_twins.py has the twins.
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Failure } from "../scripts/lib/process.mjs";
import { geometricMean, median, rounded, table, times } from "./format.mjs";
import { runPython } from "./native-numpy.mjs";

const TWINS = fileURLToPath(new URL("scipy_twins.py", import.meta.url));
const BUDGET_MS = 2000;

const normal = (nd, ...shape) => nd.random.default_rng(0).standard_normal(shape);

const withInputs = (work, ...inputs) => () => work(...inputs);

export function poisson({ sparse }, n) {
  const [line, one] = [sparse.diags_array([-1, 2, -1], { offsets: [-1, 0, 1], shape: [n, n] }), sparse.eye_array(n)];
  return sparse.kron(line, one).add(sparse.kron(one, line));
}

/** The path is chaotic, so only its first tenth is compared. */
const lorenz = (options) => (nd) => () => {
  const slope = (_, [x, y, z]) => [y.subtract(x).multiply(10), x.multiply(nd.subtract(28, z)).subtract(y), x.multiply(y).subtract(z.multiply(8 / 3))];
  return nd.integrate.solve_ivpSync(slope, [0, 100], [1, 1, 1], { t_eval: nd.linspace(0, 100, 10_000), ...options }).y.get(":", ":1000");
};

/** Each makes its inputs, and gives the work. That gives an array, whose norm is checked. */
const ROWS = {
  "gaussian_filter, a megapixel, sigma 3": (nd) => withInputs(nd.ndimage.gaussian_filter, normal(nd, 1000, 1000), 3),
  "median_filter, a megapixel, size 3": (nd) => withInputs(nd.ndimage.median_filter, normal(nd, 1000, 1000), 3),
  "median_filter, a megapixel, size 5": (nd) => withInputs(nd.ndimage.median_filter, normal(nd, 1000, 1000), 5),
  "sosfilt, a million samples, order 8": (nd) => withInputs(nd.signal.sosfilt, nd.signal.butter(8, 0.1, { output: "sos" }), normal(nd, 1_000_000)),
  "expm, 256 x 256 complex": (nd) => withInputs(nd.linalg.expm, nd.evaluate("(a[0] + 1j * a[1]) / 8", { a: normal(nd, 2, 256, 256) })),
  "cg, a 200 x 200 Poisson problem": (nd) => withInputs((...system) => nd.sparse.linalg.cgSync(...system, { rtol: 1e-8 })[0], poisson(nd, 200), normal(nd, 40_000)),
  "solve_ivp, Lorenz to t = 100, default tolerances": lorenz({}),
  "solve_ivp, Lorenz to t = 100, tolerances 1e-9": lorenz({ rtol: 1e-9, atol: 1e-9 }),
};

/** The milliseconds of the first run, the median of the later ones, and the norm of the result. */
function measure(nd, work) {
  const all = [];
  let result;
  for (const start = performance.now(); all.length < 4 || performance.now() - start < BUDGET_MS; ) {
    const before = performance.now();
    // Work may wait until its result is read.
    (result = work()).flat[0].itemSync();
    all.push(performance.now() - before);
  }
  return { first: all[0], ms: median(all.slice(1)), norm: nd.linalg.norm(result).itemSync() };
}

export async function besideScipy({ packageFolder, pattern }, show, setting) {
  const nd = await import(pathToFileURL(path.join(packageFolder, "index.js")));
  await nd.init({ device: "cpu", threads: 1 });
  const results = Object.keys(ROWS).filter((name) => pattern.test(name)).map((name) => {
    const own = measure(nd, ROWS[name](nd));
    const { status, stdout, stderr } = runPython([TWINS, name]);
    if (status !== 0) throw new Failure(`the twins need SciPy: ${stderr?.trim().split("\n").at(-1)}`);
    const twin = JSON.parse(stdout);
    if (!(Math.abs(twin.norm - own.norm) <= 1e-6 * twin.norm)) throw new Failure(`${name}: ${own.norm} is not SciPy's ${twin.norm}`);
    return { name, own, twin, speed: twin.ms / own.ms };
  });
  if (results.length === 0) throw new Failure(`nothing matches ${pattern}: ${Object.keys(ROWS).join("; ")}`);
  const lines = results.map(({ name, own, twin, speed }) => [name, ...[own.ms, own.first, twin.ms].map((ms) => rounded(ms, 3)), times(speed)]);
  lines.push(["geometric mean", "", "", "", times(geometricMean(results.map(({ speed }) => speed)))]);
  show(setting(`Node ${process.versions.node}`, `SciPy ${results[0].twin.version}`), table(["milliseconds", "ndweb", "its first run", "SciPy", "speed"], lines));
}
