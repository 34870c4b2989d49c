// The CPU's routines at a usual size and at ten times the work, in Node, beside native NumPy and the
// JavaScript libraries. Every result is checked against NumPy's.
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Failure } from "../scripts/lib/process.mjs";
import { SAMPLE_LENGTH, agree, sample } from "./agreement.mjs";
import { median } from "./format.mjs";
import { KERNEL_ROWS } from "./kernel-rows.mjs";
import { runPython } from "./native-numpy.mjs";
import { formatFailures, formatResults } from "./report.mjs";
import { poisson } from "./scipy.mjs";

const TWINS = fileURLToPath(new URL("kernel_twins.py", import.meta.url));
const BUDGET_MS = 100;
/** A peer that takes longer than this is not given ten times the work. */
const PATIENCE_MS = 40;
/** Holds NumPy 2.4 and its OpenBLAS to 128-bit vectors with no fused multiply-add, as wasm has in Node 20. */
const ONLY_SSE = { NPY_DISABLE_CPU_FEATURES: "X86_V3 X86_V4 AVX512_ICL AVX512_SPR", OPENBLAS_CORETYPE: "Nehalem" };

const isComplex = (array) => String(array.dtype).startsWith("complex");
const named = (module, call) => call.split(".").reduce((parent, name) => parent?.[name], module);

/** Each is a library as in measure.mjs, which also has `find(call)` for one of NumPy's functions. */
async function peers() {
  const load = async (name) => (await import(`./libraries/${name}.mjs`)).default;
  const [numpyTs, { numpy: jnp }, tf] = [await import("numpy-ts"), await import("@jax-js/jax"), await import("@tensorflow/tfjs-core")];
  // Its heap has a fixed size, and by default too small a one for the larger rows.
  numpyTs.configureWasm({ maxMemory: 1536 << 20 });
  const inJax = (call) => named(jnp, call) && ((...operands) => named(jnp, call)(...operands.map((operand) => operand.ref ?? operand)));
  return [
    { ...(await load("numpy-ts")), find: (call) => (call === "loadtxt" ? numpyTs.parseTxt : named(numpyTs, call)) },
    { ...(await load("jax")), find: inJax, lacks: /complex|int64/ },
    { ...(await load("tfjs")), find: (call) => (call === "matmul" ? tf.matMul : undefined), lacks: /64|128/ },
  ];
}

function subject(nd) {
  return {
    name: "ndweb",
    find: (call) => (call === "sparse.matmul" ? nd.matmul : (named(nd, `${call}Sync`) ?? named(nd, call))),
    // Work may wait until its result is read.
    force: (result) => void result.itemSync(0),
    read: (result) => result.dataSync(),
    free: (result) => result.dispose(),
  };
}

function operandsOf(nd, { operands }, n) {
  const rng = nd.random.default_rng(0);
  const lines = (n) => rng.standard_normal([Number(n) / 10, 10]).tolistSync();
  return nd.evaluate(operands, {
    n: BigInt(n),
    normal: (...shape) => rng.standard_normal(shape.map(Number)),
    uniform: (...shape) => rng.random(shape.map(Number)),
    poisson: (n) => poisson(nd, Number(n)),
    table: (n) => lines(n).map((line) => line.map((x) => x.toFixed(6)).join(" ")).join("\n"),
  });
}

/** The median time, and a sample of the result. A first call that is too slow is the only one. */
async function measure(library, { call, part, unordered }, operands, patience) {
  const work = library.find(call);
  // Other libraries give a tuple as a list or as an object.
  const entries = (result) => (part === undefined ? [result] : Object.values(result));
  async function batch(count, keep) {
    const start = performance.now();
    for (let at = 0; at < count; at++) {
      const results = entries(work(...operands));
      for (const result of results) {
        const pending = library.force?.(result);
        if (pending) await pending;
      }
      if (keep) return { ms: performance.now() - start, results };
      results.forEach(library.free);
    }
    return { ms: (performance.now() - start) / count };
  }
  const { ms: first, results } = await batch(1, true);
  const result = results[part ?? 0];
  const read = typeof result === "object" ? await library.read(result) : [result];
  const values = read instanceof Float64Array ? read : Float64Array.from(read, Number);
  const checked = { sample: sample(unordered ? values.map(Math.abs).sort() : values), isComplex: isComplex(result) };
  results.forEach(library.free);
  const times = [];
  for (const start = performance.now(); first < patience && (times.length < 3 || performance.now() - start < BUDGET_MS); ) {
    times.push((await batch(Math.ceil(1 / (times.at(-1) ?? first)))).ms);
  }
  return { ms: times.length > 0 ? median(times) : first, ...checked };
}

async function measurePeer(nd, peer, row, operands) {
  const arrays = operands.filter((operand) => operand instanceof nd.NDArray);
  if (!peer.find(row.call) || arrays.some(({ dtype }) => peer.lacks?.test(dtype))) return { status: "missing" };
  const upload = (array) => peer.upload({ data: array.dataSync(), shape: array.shape, dtype: String(array.dtype) });
  const own = [];
  try {
    for (const operand of operands) own.push(arrays.includes(operand) ? upload(operand) : typeof operand === "bigint" ? Number(operand) : operand);
    return await measure(peer, row, own, 4 * PATIENCE_MS);
  } catch (error) {
    return { status: "failed", message: error.message };
  } finally {
    own.filter((operand) => typeof operand === "object").forEach(peer.free);
  }
}

function measureTwins(request, variables) {
  const { status, stdout, stderr } = runPython([TWINS], JSON.stringify(request), variables);
  if (status !== 0) throw new Failure(`the twins need NumPy and SciPy: ${stderr?.trim().split("\n").at(-1)}`);
  return JSON.parse(stdout);
}

async function measureKernel(nd, libraries, name) {
  const [row, results] = [KERNEL_ROWS[name], []];
  for (const n of row.sizes) {
    const operands = operandsOf(nd, row, n);
    const cells = { ndweb: await measure(subject(nd), row, operands, 10 * PATIENCE_MS) };
    for (const peer of libraries) {
      const last = results.at(-1)?.cells[peer.name] ?? { ms: 0 };
      cells[peer.name] = last.ms < PATIENCE_MS ? await measurePeer(nd, peer, row, operands) : { status: last.status ?? "slow" };
    }
    operands.forEach((operand) => operand.dispose?.());
    // Finalizers run only between tasks.
    await new Promise((resolve) => setTimeout(resolve));
    results.push({ row: `${name}, ${n.toLocaleString("en")}`, cells });
  }
  // The first size only warms the libraries up, and finds the peers that are too slow.
  results.shift();
  const request = { ...row, isComplex: results[0].cells.ndweb.isComplex, budgetMs: BUDGET_MS, sampleLength: SAMPLE_LENGTH };
  const [twins, narrow] = [measureTwins(request), row.isWide && process.arch === "x64" ? measureTwins(request, ONLY_SSE) : []];
  results.forEach(({ row: label, cells }, at) => {
    Object.assign(cells, { NumPy: twins[at], "NumPy, SSE": narrow[at] ?? { status: "missing" } });
    for (const [library, { sample }] of Object.entries(cells)) {
      if (sample && !agree(sample, twins[at].sample, row.tolerance ?? 1e-12)) cells[library] = { status: "wrong" };
    }
    if (cells.ndweb.status) throw new Failure(`${label}: the result is not NumPy's`);
  });
  return results;
}

export async function besideNumpy({ packageFolder, pattern, withPeers }, show) {
  const nd = await import(pathToFileURL(path.join(packageFolder, "index.js")));
  await nd.init({ device: "cpu", threads: 1 });
  const names = Object.keys(KERNEL_ROWS).filter((name) => pattern.test(name));
  if (names.length === 0) throw new Failure(`nothing matches ${pattern}: ${Object.keys(KERNEL_ROWS).join("; ")}`);
  const [libraries, results] = [withPeers ? await peers() : [], []];
  for (const name of names) results.push(...(await measureKernel(nd, libraries, name)));
  formatFailures({ results }).forEach((line) => console.error(line));
  show(formatResults({ results }));
}
