// One function, written once, under each library's own transforms.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { LIBRARIES, jax, tf } from "./libraries.mjs";
import { FUNCTIONS, VALUES, energy, matrix, weighted } from "./losses.mjs";

function assertClose(actual, expected, message, tolerance = 2e-4) {
  const [got, want] = [actual, expected].map(nd.to_ndarray);
  assert.deepEqual(got.shape, want.shape, message);
  assert.ok(nd.allcloseSync(got, want, tolerance, tolerance), `${message}: ${got} is not ${want}`);
}

test("one function gives the same value on lists, typed arrays and NDArrays", () => {
  const expected = energy(nd.array(VALUES));
  assertClose(energy(VALUES), expected, "a list", 0);
  assertClose(energy({ data: Float64Array.from(VALUES.flat()), shape: [3, 3] }), expected, "a record", 0);
  assertClose(energy(nd.reshape(Float32Array.from(VALUES.flat()), [3, 3])), expected, "a typed array");
});

for (const library of LIBRARIES) {
  test(`${library.name}: one function gives the same value and gradient`, async () => {
    await library.select();
    const x = library.from(matrix());
    assert.ok(library.is(energy(x)));
    assertClose(energy(x), energy(matrix()), "the value");
    assertClose(library.grad(energy)(x), nd.grad(energy)(matrix()), "the gradient");
  });

  test(`${library.name}: its grad works through every function`, async () => {
    await library.select();
    const x = library.from(matrix());
    for (const [name, fn] of Object.entries(FUNCTIONS)) {
      const loss = (y) => weighted(fn(y));
      assertClose(library.grad(loss)(x), nd.grad(loss)(matrix()), name, 1e-3);
    }
  });

  test(`${library.name}: ndweb stands in, unless it would cut a gradient or narrow a value`, async () => {
    await library.select();
    const x = library.from(matrix());
    const backend = nd.infer_backend(x);
    assert.ok(library.is(nd.cumsum(x)));
    assertClose(nd.cumsum(x), nd.cumsum(matrix()), "cumsum", 0);
    assert.equal(nd.argmax(x).dtype, "int32");
    assert.ok((await nd.where(nd.less(x, 0))).every(library.is));

    const refusal = (name, reason) => ({ name: "TypeError", message: new RegExp(`^${name}: .*${backend}.*${reason}`) });
    assert.throws(() => library.grad((y) => nd.sum(nd.cumsum(y)))(x), refusal("cumsum", "gradient"));
    assert.throws(() => library.grad((y) => nd.sum(nd.to_ndarray(y)))(x), refusal("to_ndarray", "traced"));
    assert.throws(() => nd.cumsum(library.from(nd.full(2, 2 ** 31 - 1, "int32"))), refusal("cumsum", "narrow"));
    assert.throws(() => nd.add(nd.argmax(x), 2n ** 40n), { name: "ValueError" });
    assert.throws(() => nd.add(nd.argmax(x), [2n ** 40n]), refusal("add", "narrow"));
    assert.throws(() => nd.fill_diagonal(x, 0), refusal("fill_diagonal", "write"));
    if (!library.dtypes.includes("complex64")) assert.throws(() => nd.fft.fft(x), refusal("fft.fft", "complex"));

    // An index carries no gradient.
    const largest = (y) => nd.take(y, nd.argmax(y));
    assertClose(library.grad(largest)(x), nd.grad(largest)(matrix()), "argmax", 0);
  });
}

test("tfjs: the gradient passes through complex tensors", async () => {
  await LIBRARIES[0].select();
  const loss = (x) => {
    const spectrum = nd.multiply(nd.fft.fft2(x, [4, 3]), { re: 1, im: 2 });
    return nd.add(weighted(nd.abs(spectrum)), weighted(nd.real(nd.fft.ifft(nd.conj(spectrum)))));
  };
  assertClose(tf.grad(loss)(tf.tensor(VALUES)), nd.grad(loss)(matrix()), "fft");
});

test("eigvalsh has a second derivative", async () => {
  const loss = (x) => weighted(nd.linalg.eigvalsh(x));
  const second = (grad) => grad((x) => weighted(grad(loss)(x)));
  await LIBRARIES[2].select();
  assertClose(second(jax.grad)(jax.numpy.array(VALUES)), second(nd.grad)(matrix()), "jax-js", 1e-3);
});

test("tfjs: a gradient with seven axes is refused where tfjs would add it up wrongly", async () => {
  await LIBRARIES[1].select();
  const gradient = tf.grad((x) => nd.sum(nd.multiply(x, x)));
  assert.throws(() => gradient(tf.ones([2, 1, 2, 1, 2, 1, 2])), /^TypeError: multiply: .*gradient/);
});

test("tfjs: matmul has a second derivative", async () => {
  const second = (grad) => grad((x) => weighted(grad((y) => weighted(nd.matmul(y, nd.multiply(y, y))))(x)));
  await LIBRARIES[0].select();
  assertClose(second(tf.grad)(tf.tensor(VALUES)), second(nd.grad)(matrix()), "tfjs");
});

test("jax-js: functions run under its jit, with abstract indices and conditions", async () => {
  await LIBRARIES[3].select();
  const loss = (x, at) => {
    const moved = nd.scatter_element_add(nd.scatter(at, nd.take(x, at, 0), [4, 3]), [at, 1], nd.diagonal(x));
    return nd.cond(nd.all(nd.greater(x, 0)), (y) => nd.sum(nd.sqrt(y)), weighted, [moved]);
  };
  const at = [2, -3, 2];
  const own = () => [jax.numpy.array(VALUES), jax.numpy.array(at, { dtype: "int32" })];
  const ours = [matrix(), nd.array(at, "int32")];
  assertClose(jax.jit(loss)(...own()), loss(...ours), "the value");
  assertClose(jax.jit(jax.grad(loss))(...own()), nd.grad(loss)(...ours), "the gradient");
  assertClose(jax.jit(energy)(own()[0]), energy(matrix()), "energy");
  assert.throws(() => jax.jit((x) => nd.cumsum(x))(own()[0]), /^TypeError: cumsum: jax .*traced/);
});

test("jax-js: an abstract cond takes and gives class instances", async () => {
  await LIBRARIES[3].select();
  class Layer {
    constructor(weights) {
      this.weights = weights;
    }
  }
  // The root's gradient is NaN for the negative weights, and must not reach them.
  const [root, square] = [nd.sqrt, (x) => nd.multiply(x, x)].map((fn) => (layer) => new Layer(fn(layer.weights)));
  const loss = (x) => weighted(nd.cond(nd.all(nd.greater(x, 0)), root, square, [new Layer(x)]).weights);
  assertClose(jax.jit(jax.grad(loss))(jax.numpy.array(VALUES)), nd.grad(loss)(matrix()), "the gradient");
});

test("a call leaves nothing behind but its result", async () => {
  await Promise.all([LIBRARIES[0].select(), LIBRARIES[3].select()]);
  const [tensor, array] = [tf.tensor(VALUES), jax.numpy.array(VALUES)];
  const counts = () => [tf.memory().numTensors, array.refCount];
  const before = counts();
  for (const fn of [nd.asarray, nd.gamma, nd.sort, nd.linalg.eigvalsh, nd.cumsum, (x) => nd.scatter_element_add(x, [0], 1)]) {
    for (const x of [tensor, array]) fn(x).dispose();
  }
  nd.fft.fft2(tensor).dispose();
  assert.deepEqual(counts(), before);
});

test("arrays of two libraries do not mix", () => {
  const mixed = () => nd.hstack([tf.tensor([1]), [2], jax.numpy.array([3])]);
  assert.throws(mixed, { name: "TypeError", message: /^hstack: .*tfjs and jax/ });
});
