// Reads the arrays of the real stdlib and Transformers.js. They take half a gigabyte to install, so
// this is no part of a whole run: `npm test -- build real-packages`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { appFromTarball } from "../support/app.mjs";

const PACKAGES = [
  "@huggingface/transformers@4.3.2",
  "@stdlib/ndarray-base-ctor@0.3.1",
  "@stdlib/array-complex128@0.3.2",
  "@stdlib/array-bool@0.1.2",
];
const app = appFromTarball();
app.install(...PACKAGES, "--ignore-scripts", "--loglevel=error");

/** The dtype and values of each array in the list that `code` gives as `arrays`. */
function read(code) {
  const report = "console.log(JSON.stringify(arrays.map(nd.to_ndarray).map((a) => [a.dtype, a.tolistSync()])));";
  return JSON.parse(app.runInNode(`import * as nd from "ndweb"; await nd.init(); ${code} ${report}`));
}

test("Transformers.js", () => {
  const arrays = read(`
    import { Tensor } from "@huggingface/transformers";
    const grid = new Tensor("float32", Float32Array.of(1, 2, 3, 4), [2, 2]);
    const arrays = [grid, grid.transpose(1, 0), new Tensor("int64", [1n, 2n, 3n, 4n], [2, 2])[1], nd.add(grid, 1)];`);
  assert.deepEqual(arrays, [
    ["float32", [[1, 2], [3, 4]]],
    ["float32", [[1, 3], [2, 4]]],
    ["int64", [3, 4]],
    ["float32", [[2, 3], [4, 5]]],
  ]);
});

test("stdlib", () => {
  const arrays = read(`
    import ndarray from "@stdlib/ndarray-base-ctor";
    import Booleans from "@stdlib/array-bool";
    import Complexes from "@stdlib/array-complex128";
    const arrays = [
      ndarray("int32", Int32Array.of(0, 1, 2, 3, 4, 5, 6, 7), [2, 2], [1, -4], 6, "column-major"),
      ndarray("complex128", new Complexes([0, 1, 2, 3, 4, 5]), [2], [-2], 2, "row-major"),
      ndarray("bool", new Booleans([false, true, true]), [2], [-2], 2, "row-major"),
    ];`);
  assert.deepEqual(arrays, [
    ["int32", [[6, 2], [7, 3]]],
    ["complex128", [{ re: 4, im: 5 }, { re: 0, im: 1 }]],
    ["bool", [true, false]],
  ]);
});
