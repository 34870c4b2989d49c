// Relaxed SIMD: the module has none, and products compile a tile with it where the engine can.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import binaryen from "binaryen";
import { openPage } from "../support/browser.mjs";

const DTYPES = ["float32", "float64", "complex64", "complex128"];

/**
 * Multiplies in a page. With `refusal`, compiling throws that class of error from the start.
 * Gives, for each dtype, what rounding left of some products, and whether exact products were right.
 */
async function multiply({ dtypes, refusal }) {
  const nd = await import("ndweb");
  await nd.init({ device: "cpu" });
  let [modules, isMultiplying] = [0, false];
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(Module, [bytes]) {
      if (isMultiplying) modules++;
      if (refusal) throw new (WebAssembly[refusal] ?? globalThis[refusal])("refused");
      return new Module(bytes);
    },
  });

  // The formulas around the products are compiled too, and do not count.
  function matmul(a, b) {
    isMultiplying = true;
    const product = a.matmul(b);
    isMultiplying = false;
    return product;
  }

  // Each result is `-1 * 1 + (1 + e)(1 - e)`. The second product rounds to 1, so only a fused
  // multiply-add keeps the `-e * e`. The shapes leave a part of a tile in both directions. A single
  // real row has a tile for at most 8 terms.
  function residues(dtype) {
    const e = /32|x64/.test(dtype) ? 2 ** -15 : 2 ** -30;
    return [[1, 8, 1201], [7, 40, 301]].flatMap(([rows, depth, columns]) => {
      const [a, b] = [nd.zeros([rows, depth], dtype), nd.zeros([depth, columns], dtype)];
      a.set([":", 0], -1);
      a.set([":", 1], 1 + e);
      b.set([0], 1);
      b.set([1], 1 - e);
      return nd.uniqueSync(nd.real(matmul(a, b)).divide(e * e).add(0)).tolistSync();
    });
  }

  // Products of small whole numbers are exact, so they equal those of integers.
  function isExact(dtype) {
    const random = nd.random.default_rng(5);
    const isComplex = dtype.startsWith("complex");
    const join = (re, im) => (isComplex ? re.add(im.multiply({ re: 0, im: 1 })) : re).astype(dtype);
    const views = [(m) => m, (m) => m.T.copy().T, (m) => m.get("::-1", "::-1")];
    return [[37, 300, 45], [1, 600, 263], [6, 70, 530], [130, 513, 1], [3, 256, 32]].every(([m, k, n]) => {
      const [p, q, r, s] = [[m, k], [m, k], [k, n], [k, n]].map((shape) => random.integers(-9, 9, shape));
      return views.every((view) => {
        const times = (a, b) => matmul(view(a), view(b));
        const re = isComplex ? times(p, r).subtract(times(q, s)) : times(p, r);
        return nd.array_equalSync(times(join(p, q), join(r, s)), join(re, times(p, s).add(times(q, r))));
      });
    });
  }

  const outcome = dtypes.map((dtype) => ({ dtype, residues: residues(dtype), isExact: isExact(dtype) }));
  return { outcome, modules };
}

async function inPage(refusal) {
  const { page, close } = await openPage();
  return page.evaluate(multiply, { dtypes: DTYPES, refusal }).finally(close);
}

/** Each dtype has a tile for one row and a tile for several, and the engine is asked once for each. */
const expected = (residue) => ({
  outcome: DTYPES.map((dtype) => ({ dtype, residues: [residue, residue], isExact: true })),
  modules: 2 * DTYPES.length,
});

test("products are fused to their edges where the engine has relaxed SIMD", async () => {
  assert.deepEqual(await inPage(), expected(-1));
});

for (const [refusal, engine] of [["CompileError", "lacks relaxed SIMD"], ["EvalError", "forbids compiling"]]) {
  test(`products take the compiled-in tile where the engine ${engine}`, async () => {
    assert.deepEqual(await inPage(refusal), expected(0));
  });
}

// One such instruction would make Safari refuse the whole module.
test("the module itself has no relaxed SIMD", () => {
  const { All, RelaxedSIMD } = binaryen.Features;
  function isValidWithout(module) {
    module.setFeatures(All & ~RelaxedSIMD);
    return Boolean(module.validate());
  }
  // This shows that the validator would notice. It prints its complaint.
  const relaxed = "(module (func (param v128) (result v128) (f32x4.relaxed_min (local.get 0) (local.get 0))))";
  assert.equal(isValidWithout(binaryen.parseText(relaxed)), false);
  const bytes = readFileSync(new URL(import.meta.resolve("ndweb/ndweb_bg.wasm")));
  assert.equal(isValidWithout(binaryen.readBinary(bytes)), true);
});
