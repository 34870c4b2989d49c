// The adapters on the libraries' GPU back ends, in Chromium. Each new shape compiles shaders, which is
// slow in software, so the conformance cases are a sample. Set CASES to replay that many of every function.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openPage } from "../support/browser.mjs";
import { TRACEABLE, kindsOfHazard } from "./hazards.mjs";
import { FUNCTIONS } from "./losses.mjs";
import { pools, shuffledCases } from "./sample.mjs";

const BACKENDS = [["tfjs", "webgl"], ["tfjs", "webgpu"], ["jax-js", "webgl"], ["jax-js", "webgpu"]];
const [TFJS_WEBGL, TFJS_WEBGPU, JAX_WEBGL, JAX_WEBGPU] = BACKENDS;
/** These use what is made another way on WebGL. */
const WEBGL_GRADIENTS = ["gather", "scatter_element_add", "sort", "angles", "eigvalsh"];
const IMPORTS = {
  ndweb: "/pkg/index.js",
  "ndweb/polynomial": "/pkg/polynomial/index.js",
  "ndweb/tfjs": "/pkg/tfjs.js",
  "ndweb/jax": "/pkg/jax.js",
  "@jax-js/jax": "/node_modules/@jax-js/jax/dist/index.js",
};
// The core has no gradients; the layers register them.
const SCRIPTS = ["core", "backend-cpu", "backend-webgl", "backend-webgpu", "layers"];

const { page, close } = await openPage({ webgpu: true, imports: IMPORTS, keepsShaders: false });
after(close);
for (const name of SCRIPTS) await page.addScriptTag({ url: `/node_modules/@tensorflow/tfjs-${name}/dist/tf-${name}.es2017.js` });

function testInPage([name, api], title, check, argument = null) {
  test(`${name} on ${api}: ${title}`, async () => {
    const run = async (args) => (await import("/tests/interop/gpu-checks.mjs")).check(...args);
    assert.deepEqual(await page.evaluate(run, [name, api, check, JSON.stringify(argument)]), []);
  });
}

for (const backend of [TFJS_WEBGPU, JAX_WEBGPU]) testInPage(backend, "a read through a noisy canvas is refused", "noisyCanvas");

BACKENDS.forEach((backend, number) => {
  const [name, api] = backend;
  for (const kind of kindsOfHazard(name === "tfjs")) testInPage(backend, kind, "hazards", kind);

  const { CASES } = process.env;
  const stride = CASES ? 1 : api === "webgl" ? 4 : 2;
  const all = Object.entries(shuffledCases((number + 0.5) / BACKENDS.length));
  const cases = Object.fromEntries(all.filter((_, at) => (at + (number >> 1)) % stride === 0));
  testInPage(backend, "NumPy's answers", "conformance", { cases, pools, count: Number(CASES ?? 1) });
  testInPage(backend, "its grad works", "gradients", CASES || api === "webgpu" ? Object.keys(FUNCTIONS) : WEBGL_GRADIENTS);
});

testInPage(TFJS_WEBGPU, "indices past 2^24", "longAxis");
testInPage(TFJS_WEBGL, "indices in textures of float16", "halfFloats");
for (const kind of TRACEABLE) testInPage(JAX_WEBGPU, `under jit, ${kind}`, "hazardsUnderJit", kind);
testInPage(JAX_WEBGL, "under jit, long formulas compile", "longFormulas");
testInPage(JAX_WEBGPU, "under jit, abstract indices and eigenvalues", "abstractIndices");
testInPage(JAX_WEBGPU, "arrays that are not on the default device", "otherDefault");
testInPage(["jax-js", "wasm"], "elementary functions of float64", "doubles");
