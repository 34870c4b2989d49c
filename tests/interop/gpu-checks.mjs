// What adapters-gpu.test.mjs runs in its page. Each check takes a library, and gives a list of problems.
import * as nd from "ndweb";
import { underJit } from "./backends.mjs";
import { mismatch, tryHazards } from "./hazards.mjs";
import { jax, tf, withBackend, withoutForwarding } from "./in-page.mjs";
import { FUNCTIONS, energy, matrix, weighted } from "./losses.mjs";
import { replaySample } from "./replay.mjs";

/** What `action` throws, as a problem unless it matches. */
function refusal(action, pattern) {
  try {
    action();
    return [`${action} did not throw`];
  } catch (error) {
    return pattern.test(String(error)) ? [] : [`${action} threw ${error}`];
  }
}

/** Calls `fn` on ndweb's array and on the library's, and gives the difference as a list of problems. */
function compare(fn, array, own, bounds) {
  const problem = mismatch(fn(own), fn(array), bounds);
  return problem ? [`${fn}: ${problem}`] : [];
}

const withNan = () => nd.array([NaN, 1, 0, -1, Infinity], "float32");

const CHECKS = {
  hazards: (library, countKernels, kind) => tryHazards(library, kind, countKernels),

  hazardsUnderJit: (library, countKernels, kind) => tryHazards(underJit(library), kind, countKernels),

  conformance(library, countKernels, { cases, pools, count }) {
    const before = countKernels();
    const problems = withoutForwarding(() => replaySample(library, cases, pools, () => count));
    return countKernels() - before < Object.keys(cases).length ? [...problems, "ran too few kernels"] : problems;
  },

  gradients: (library, countKernels, names) =>
    names.flatMap((name) => {
      const [loss, before] = [(x) => weighted(FUNCTIONS[name](x)), countKernels()];
      const gradient = withoutForwarding(() => library.grad(loss)(library.from(matrix())));
      const problem = mismatch(gradient, nd.grad(loss)(matrix()), { error: 1e-3, unsigned: true });
      return problem || countKernels() === before ? [`${name}: ${problem ?? "ran no kernel"}`] : [];
    }),

  /** As in a browser that guards against fingerprinting. It must come before the page's first read. */
  async noisyCanvas(library) {
    const { prototype } = OffscreenCanvasRenderingContext2D;
    const { getImageData } = prototype;
    prototype.getImageData = function (...area) {
      const image = getImageData.apply(this, area);
      image.data[401] ^= 1;
      return image;
    };
    try {
      const x = nd.add(library.from(nd.ones(2000, "float32")), 1);
      const problems = refusal(() => nd.cumsum(x), /^TypeError: cumsum: .*await x.data\(\)/);
      return (await nd.sum(await x.data()).item()) === 4000 ? problems : [...problems, "the way out fails"];
    } finally {
      prototype.getImageData = getImageData;
    }
  },

  longAxis(library) {
    const length = 2 ** 24 + 2;
    const [array, last] = [nd.zeros(length, "float32"), (x) => nd.take(x, [length - 1])];
    array.set([-1], 7);
    const own = library.from(array);
    const problems = [...compare(last, array, own), ...refusal(() => library.grad(last)(own), /^TypeError: take: .*gradient/)];
    for (const x of [array, own]) x.dispose();
    return problems;
  },

  /** As on a phone that cannot render to float32. */
  halfFloats(library) {
    tf.env().set("WEBGL_RENDER_FLOAT32_ENABLED", false);
    try {
      const array = nd.arange(4100).remainder(100).astype("float32");
      return compare((x) => nd.flip(x), array, library.from(array));
    } finally {
      tf.env().set("WEBGL_RENDER_FLOAT32_ENABLED", true);
    }
  },

  abstractIndices(library) {
    const loss = (x, at) => nd.add(energy(x), weighted(nd.scatter_element_add(x, [at, 1], nd.take(x, at))));
    const operands = [matrix(), nd.array([2, -3, 2], "int32")];
    const gradient = jax.jit(jax.grad(loss))(...operands.map((array) => library.from(array)));
    return [mismatch(gradient, nd.grad(loss)(...operands), { tolerance: 2e-4, isSum: true })].filter(Boolean);
  },

  longFormulas(library) {
    const fn = (x) => [1, 2, 3, 4].reduce((y) => nd.divide(2, nd.sqrt(nd.log(nd.exp(y)))), x);
    return [
      mismatch(jax.jit(fn)(library.from(withNan())), fn(withNan()), { tolerance: 1e-4 }),
      ...refusal(() => jax.jit((x) => nd.sort(x))(library.from(withNan())), /^TypeError: sort: .*traced/),
    ].filter(Boolean);
  },

  /** Node may lack the Float16Array that jax-js needs to make a float64 array. */
  doubles() {
    const data = Float64Array.of(700, -700, 1e300, 1e-300, 0.5, 1e7);
    return [nd.exp, nd.log, nd.sin, nd.arccos, nd.sqrt, nd.entr].flatMap((fn) =>
      compare(fn, nd.array(data), jax.numpy.array(data), { tolerance: 1e-15 }),
    );
  },

  /** The arrays are on the GPU, and the default device is not. */
  async otherDefault(library, countKernels) {
    const own = () => jax.numpy.array(withNan().dataSync(), { device: "webgpu" });
    const fn = (x) => nd.where(nd.equal(x, x), nd.log(nd.flip(x)), 5);
    jax.defaultDevice("wasm");
    const before = countKernels();
    const problems = [fn, jax.jit(fn)].map((form) => mismatch(form(own()), fn(withNan()), { error: 1e-6 }));
    return [...problems, countKernels() === before && "ran no kernel"].filter(Boolean);
  },
};

export function check(name, api, kind, json) {
  return withBackend(name, api, (library, countKernels) => CHECKS[kind](library, countKernels, JSON.parse(json)));
}
