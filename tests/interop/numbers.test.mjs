// Whole numbers, dtypes and 64-bit results beside a library's arrays.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { LIBRARIES, jax } from "./libraries.mjs";

const MAX = 2 ** 31 - 1;
const read = (x) => [x.dtype, nd.to_ndarray(x).tolistSync()];

for (const library of LIBRARIES) {
  const from = (values, dtype = "int32") => library.from(nd.array(values, dtype));

  test(`${library.name}: a whole number is a float, unless integers or booleans are beside it`, async () => {
    await library.select();
    assert.deepEqual(read(nd.where(from([1, 0], "bool"), 3e9, 0)), ["float32", [3e9, 0]]);
    assert.deepEqual(read(nd.where(from([1, 0], "bool"), 3n, 0n)), ["int32", [3, 0]]);
    assert.deepEqual(read(nd.scatter(from([1]), 2, [2])), ["float32", [0, 2]]);
    assert.deepEqual(read(nd.multiply(from([2], "float32"), 3e9)), ["float32", [6e9]]);
    assert.deepEqual(read(nd.add(from([MAX - 1, 0]), 1)), ["int32", [MAX, 1]]);
    assert.deepEqual(read(nd.multiply(from([1, 0], "bool"), 3)), ["int32", [3, 0]]);
  });

  test(`${library.name}: a whole number never wraps, and a bigint does`, async () => {
    await library.select();
    const wraps = { name: "ValueError", message: /astype.*bigint/ };
    const x = from([MAX, -MAX]);
    for (const name of ["add", "subtract", "multiply"]) assert.throws(() => nd[name](x, 2), wraps, name);
    assert.throws(() => nd.subtract(2, x), wraps);
    assert.throws(() => nd.scatter_element_add(x, [0], 1), wraps);
    assert.throws(() => library.grad((y) => nd.sum(nd.multiply(y, nd.add(x, 1))))(from([1, 2], "float32")), wraps);
    if (library.dtypes.includes("uint32")) assert.throws(() => nd.subtract(from([200, 100], "uint32"), 128), wraps);
    assert.deepEqual(read(nd.add(x, 1n)), ["int32", [-MAX - 1, 1 - MAX]]);
    assert.deepEqual(read(nd.add(x, x)), ["int32", [-2, 2]]);
  });

  test(`${library.name}: the exported dtypes work as their names do`, async () => {
    await library.select();
    const x = from([MAX, 1]);
    assert.deepEqual(read(nd.astype(x, nd.float32)), ["float32", [2 ** 31, 1]]);
    assert.deepEqual(read(nd.asarray(x, { dtype: nd.bool })), ["bool", [true, true]]);
    assert.deepEqual(read(nd.sum(x, 0, nd.int32)), ["int32", -MAX - 1]);
    assert.deepEqual(read(nd.float32(x)), ["float32", [2 ** 31, 1]]);
    assert.deepEqual(read(nd.add(x, nd.int32(1))), ["int32", [-MAX - 1, 2]]);
    assert.equal(nd.result_type(x, nd.float32), "float64");
    assert.throws(() => nd.astype(x, nd.int8), { name: "TypeError", message: /has no dtype int8/ });
    const gradient = library.grad((y) => nd.sum(nd.multiply(nd.float32(y), nd.float32(2))))(from([1, 2], "float32"));
    assert.deepEqual(read(gradient), ["float32", [2, 2]]);
  });

  test(`${library.name}: a result that NumPy holds in 64 bits never wraps`, async () => {
    await library.select();
    const tooWide = { name: "TypeError", message: /int32 would narrow/ };
    assert.deepEqual(read(nd.sum(from([MAX, 1, -2]))), ["int32", MAX - 1]);
    assert.throws(() => nd.sum(from([MAX, 1])), tooWide);
    assert.throws(() => nd.add(from([MAX, 1]), nd.arange(1, 3)), tooWide);
    assert.throws(() => nd.outer(from([MAX, 1]), 2), tooWide);
    assert.throws(() => nd.vander(from([50000, 1]), 3), tooWide);
    assert.throws(() => nd.add(from([1, 0], "bool"), MAX), tooWide);
    assert.deepEqual(read(nd.sum(from([MAX, 1]), { dtype: "int32" })), ["int32", -MAX - 1]);
  });
}

test("jax-js: under jit and vmap, arithmetic that would need a check is refused", async () => {
  await LIBRARIES[3].select();
  const from = (values, dtype = "int32") => LIBRARIES[3].from(nd.array(values, dtype));
  for (const transform of [jax.jit, jax.vmap]) {
    const run = (fn, x = from([[MAX, 1]])) => nd.to_ndarray(transform(fn)(x)).ravel().tolistSync();
    for (const name of ["add", "subtract", "multiply"]) {
      assert.throws(() => run((i) => nd[name](i, 2)), { name: "ValueError", message: /astype.*bigint/ });
    }
    assert.throws(() => run((i) => nd.sum(i)), { name: "ValueError", message: /int64.*dtype/ });
    assert.throws(() => run((i) => nd.scatter_element_add(from([MAX, 0]), [i], 1)), { name: "ValueError" });

    assert.deepEqual(run((i) => nd.add(i, 1n)), [-MAX - 1, 2]);
    assert.deepEqual(run((i) => nd.sum(i, { dtype: "int32" })), [-MAX - 1]);
    assert.deepEqual(run((i) => nd.multiply(nd.astype(i, "float32"), 2)), [2 ** 32, 2]);
    assert.deepEqual(run((i) => nd.where(nd.less(i, 2), 7, i)), [MAX, 7]);
    assert.deepEqual(run((i) => nd.multiply(nd.greater(i, 1), 5)), [5, 0]);
    assert.deepEqual(run((i) => nd.sum(nd.greater(i, 0))), [2]);
  }
  const next = jax.jit((x, i) => nd.take(x, nd.add(i, 1n)));
  assert.deepEqual(read(next(from([5, 6, 7], "float32"), from([1, 0]))), ["float32", [7, 6]]);
});
