// Whole numbers and 64-bit results beside a library's integers.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { LIBRARIES, jax } from "./libraries.mjs";

const MAX = 2 ** 31 - 1;
const read = (x) => [x.dtype, nd.to_ndarray(x).tolistSync()];

for (const library of LIBRARIES) {
  const from = (values, dtype = "int32") => library.from(nd.array(values, dtype));

  test(`${library.name}: a result that NumPy holds in 64 bits never wraps`, async () => {
    await library.select();
    const tooWide = { name: "TypeError", message: /int32 would narrow/ };
    assert.deepEqual(read(nd.sum(from([MAX, 1, -2]))), ["int32", MAX - 1]);
    assert.throws(() => nd.sum(from([MAX, 1])), tooWide);
    assert.throws(() => nd.add(from([MAX, 1]), nd.arange(1, 3)), tooWide);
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
