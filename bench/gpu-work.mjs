// The work that shaders do, beside jax-js's and tfjs's. SwiftShader runs every instruction on the CPU, so the time of
// its threads counts them. It says nothing of a GPU's speed.
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { packageVersion } from "../scripts/lib/packages.mjs";
import { Failure } from "../scripts/lib/process.mjs";
import { DAWN_FLAGS, loadDawn } from "../tests/support/dawn.mjs";
import { relativeError } from "./agreement.mjs";
import { geometricMean, rounded, table, times } from "./format.mjs";
import { GPU_ROWS } from "./gpu-rows.mjs";
import { inputMakers } from "./inputs.mjs";

const PEERS = ["jax-js", "tfjs"];
const BATCH_MS = 20;
/** A library that has had this long on a row gets no more rounds. */
const BUDGET_MS = 500;

let dispatches = 0;

/** The milliseconds for which SwiftShader's workers have run. They do not compile, copy or wait for a read. */
function shaderTime() {
  let nanoseconds = 0;
  for (const thread of readdirSync("/proc/self/task")) {
    const read = (name) => readFileSync(`/proc/self/task/${thread}/${name}`, "utf8");
    if (read("comm").startsWith("Thread<")) nanoseconds += Number.parseInt(read("schedstat"));
  }
  return nanoseconds / 1e6;
}

/** Gives Node the globals of a page with WebGPU, and counts every library's dispatches. */
async function installWebGpu() {
  const { create, globals } = await loadDawn();
  const gpu = create(DAWN_FLAGS);
  const info = (await gpu.requestAdapter())?.info;
  if (!/swiftshader/i.test(`${info?.architecture} ${info?.device}`)) throw new Failure("gpu-work needs SwiftShader, which comes with Chromium on Linux");
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "", platform: "" }, configurable: true });
  const { prototype } = globals.GPUComputePassEncoder;
  const { dispatchWorkgroups } = prototype;
  prototype.dispatchWorkgroups = function (...counts) {
    dispatches++;
    return dispatchWorkgroups.apply(this, counts);
  };
}

/** `run` calls a row's function, and sees to it that the work is started. */
async function loadLibraries(packageFolder) {
  const nd = await import(pathToFileURL(path.join(packageFolder, "index.js")));
  await nd.init({ device: "webgpu" });
  const jax = await import("@jax-js/jax");
  await jax.init("webgpu");
  jax.defaultDevice("webgpu");
  const require = createRequire(import.meta.url);
  const tf = require("@tensorflow/tfjs-core");
  require("@tensorflow/tfjs-backend-webgpu");
  tf.enableProdMode();
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  if (!(await tf.setBackend("webgpu"))) throw new Failure("tfjs could not start its WebGPU back end");
  return {
    ndweb: {
      module: nd,
      upload: ({ data, shape }) => nd.array(data).reshape(shape).to_device("webgpu"),
      run: (work, inputs) => work(...inputs),
      read: (result) => result.data(),
    },
    "jax-js": {
      module: jax,
      upload: ({ data, shape }) => jax.numpy.array(data, { shape }),
      async run(work, inputs) {
        const result = work(...inputs.map((input) => input.ref));
        // It leaves a pad as a view, and submits only work that is waited for.
        result._realizeSource();
        return result.blockUntilReady();
      },
      read: (result) => result.ref.data(),
    },
    tfjs: {
      module: tf,
      upload: ({ data, shape, dtype }) => tf.tensor(data, shape, dtype),
      run: (work, inputs) => tf.tidy(() => work(...inputs)),
      read: (result) => result.data(),
    },
  };
}

function isRight(values, expected, tolerance = 0) {
  const finite = (list) => Array.from(list, (value, i) => (Number.isFinite(expected[i]) ? value : 0));
  return expected.every((value, i) => Number.isFinite(value) || Object.is(value, values[i])) && relativeError(finite(values), finite(expected)) <= tolerance;
}

/** One library's part in one row. */
class Entrant {
  ms = Infinity;
  count = 1;
  spent = 0;

  constructor(library, work, inputs) {
    Object.assign(this, { library, work, inputs: inputs.map(library.upload) });
  }

  /** Times a batch of calls, which ends with one read. */
  async takeTurn() {
    if (this.spent > BUDGET_MS) return;
    const [{ library, count }, start, before] = [this, shaderTime(), dispatches];
    let result;
    for (let call = 0; call < count; call++) {
      result?.dispose();
      result = await library.run(this.work, this.inputs);
    }
    this.values = await library.read(result);
    result.dispose();
    // Linux brings a thread's count up to date once it sleeps.
    await new Promise((resolve) => setTimeout(resolve, 3));
    const elapsed = shaderTime() - start;
    this.dispatches = (dispatches - before) / count;
    this.ms = Math.min(this.ms, elapsed / count);
    this.count = Math.min(Math.ceil(BATCH_MS / this.ms), 100);
    this.spent += elapsed;
  }
}

/** The entrants whose results are right, by name. */
async function measure(libraries, name, rounds) {
  const row = GPU_ROWS[name];
  const inputs = row.inputs(inputMakers("float32"));
  const [expected, entrants] = [row.expected(...inputs.map(({ data }) => data)), {}];
  for (const [label, library] of Object.entries(libraries)) {
    const entrant = new Entrant(library, row[label](library.module), inputs);
    await entrant.takeTurn();
    if (isRight(entrant.values, expected, row.tolerance)) entrants[label] = entrant;
  }
  if (!entrants.ndweb) throw new Failure(`${name}: ndweb's result is wrong`);
  for (let round = 1; round < rounds; round++) {
    for (const entrant of Object.values(entrants)) await entrant.takeTurn();
  }
  for (const [label, entrant] of Object.entries(entrants)) {
    if (entrant.dispatches < 1 || entrant.ms === 0) throw new Failure(`${name}: ${label} did not run each call on SwiftShader`);
    entrant.inputs.forEach((input) => input.dispose());
  }
  return entrants;
}

export async function gpuWork({ packageFolder, pattern, rounds = 9 }, show) {
  const names = Object.keys(GPU_ROWS).filter((name) => pattern.test(name));
  if (names.length === 0) throw new Failure(`nothing matches ${pattern}: ${Object.keys(GPU_ROWS).join("; ")}`);
  await installWebGpu();
  const [libraries, lines, ratios] = [await loadLibraries(packageFolder), [], []];
  for (const name of names) {
    const entrants = await measure(libraries, name, rounds);
    const cell = (entrant) => (entrant ? `${rounded(entrant.ms, 3)} (${rounded(entrant.dispatches, 2)})` : "wrong");
    const best = Math.min(...PEERS.map((peer) => entrants[peer]?.ms ?? Infinity));
    if (best < Infinity) ratios.push(entrants.ndweb.ms / best);
    lines.push([name, ...Object.keys(libraries).map((label) => cell(entrants[label])), best < Infinity ? times(ratios.at(-1)) : "-"]);
  }
  lines.push(["geometric mean", "", "", "", times(geometricMean(ratios))]);
  const versions = `jax-js ${packageVersion("@jax-js/jax")}, tfjs ${packageVersion("@tensorflow/tfjs-backend-webgpu")}`;
  show(`SwiftShader in Node ${process.versions.node}; ${versions}.`, table(["ms of SwiftShader (dispatches)", "ndweb", ...PEERS, "ndweb / the better peer"], lines));
}
