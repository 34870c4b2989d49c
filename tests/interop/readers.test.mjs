// Arrays that ndweb reads with no registration. Those of scijs and ONNX Runtime are the real ones.
// For stdlib and Transformers.js, classes with their public fields stand in; real-packages.mjs has the real ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import ndarray from "ndarray";
import * as nd from "ndweb";
import { callSync } from "ndweb/wasm";
import { Tensor } from "onnxruntime-common";

await nd.init({ device: "cpu" });

function assertReads(value, dtype, values) {
  const array = nd.to_ndarray(value);
  assert.deepEqual([array.dtype, array.tolistSync()], [dtype, values]);
}

/** A class whose fields are getters, as in both libraries. */
function withGetters(fields) {
  const getters = Object.entries(fields).map(([name, value]) => [name, { get: () => value }]);
  return Object.create(Object.create(Object.prototype, Object.fromEntries(getters)));
}

const counting = (Class) => Class.from({ length: 24 }, (_, at) => at);

test("scijs: every view reads as its own get does", () => {
  const nested = (view, ...at) =>
    at.length === view.dimension ? view.get(...at) : Array.from({ length: view.shape[at.length] }, (_, i) => nested(view, ...at, i));
  const store = { length: 24, get: (at) => at / 2, set() {} };
  const stores = [[counting(Float32Array), "float32"], [counting(Int16Array), "int16"], [Buffer.from(counting(Array)), "uint8"], [counting(Array), "float64"], [store, "float64"]];
  for (const [data, dtype] of stores) {
    const whole = ndarray(data, [2, 3, 4]);
    const views = [whole, whole.transpose(2, 0, 1), whole.step(-1, 2, -3), whole.lo(1, 1, 2).hi(1, 2, 1), whole.pick(1, null, 2), whole.pick(1, 2, 3), ndarray(data, [2, 2], [0, 5], 3)];
    for (const view of views) assertReads(view, dtype, nested(view));
    assert.deepEqual(nd.shape(whole.hi(2, 0, 4)), [2, 0, 4]);
  }
  assert.throws(() => nd.sum(ndarray(counting(Int8Array), [5, 5])), /^TypeError: sum: .*outside the data/);
});

test("scijs: functions, methods and transforms take them, and none writes to one", () => {
  const data = Float64Array.of(1, 2, 3, 4);
  const view = ndarray(data, [2, 2]).transpose(1, 0);
  assert.equal(nd.infer_backend(view), "ndweb");
  assertReads(nd.eye(2).add(view), "float64", [[2, 3], [2, 5]]);
  assertReads(nd.grad((x) => nd.sum(nd.square(x)))(view), "float64", [[2, 6], [4, 8]]);
  assertReads(nd.vjp(nd.square, view)[1](nd.ones([2, 2]))[0], "float64", [[2, 6], [4, 8]]);
  assertReads(nd.compile(nd.placeholder("x", [2, 2]).negative()).run({ x: view }), "float64", [[-1, -3], [-2, -4]]);
  const row = nd.jit((x) => x.get(0));
  assertReads(row(view), "float64", [1, 3]);
  data[2] = 7;
  assertReads(row(view), "float64", [1, 7]);

  assert.throws(() => nd.fill_diagonal(view, 0), /^TypeError: fill_diagonal: .*write/);
  assert.throws(() => callSync("copy", view), { name: "TypeError", message: /strides/ });
  nd.asarray(view).set(0, 9);
  assert.deepEqual([...data], [1, 2, 7, 4]);
});

test("stdlib: strides, offsets, and its classes for complex numbers and booleans", () => {
  const array = (dtype, data, shape, strides, offset) => withGetters({ dtype, data, shape, strides, offset });
  const store = ({ buffer, byteOffset, byteLength }, length) => withGetters({ buffer, byteOffset, byteLength, length });
  assertReads(array("int32", counting(Int32Array), [2, 2], [1, -4], 6), "int32", [[6, 2], [7, 3]]);
  assertReads(array("generic", [1, 2], [], [0], 1), "float64", 2);
  assertReads(array({ toString: () => "bool" }, store(Uint8Array.of(0, 1, 1), 3), [2], [-2], 2), "bool", [true, false]);
  const pairs = store(counting(Float32Array).subarray(2, 8), 3);
  assertReads(array("complex64", pairs, [2], [-2], 2), "complex64", [{ re: 6, im: 7 }, { re: 2, im: 3 }]);
});

test("ONNX Runtime's tensors, and those of Transformers.js", () => {
  assertReads(new Tensor("float32", [1, 2, 3, 4], [2, 2]), "float32", [[1, 2], [3, 4]]);
  assertReads(new Tensor("int64", [5n], []), "int64", 5);
  assertReads(new Tensor("bool", [true, false]), "bool", [true, false]);
  assertReads(new Tensor("float16", Uint16Array.of(0x3c00, 0xc000)), "float16", [1, -2]);
  assert.throws(() => nd.sum(new Tensor("string", ["a"])), /^TypeError: sum: .*string/);
  assert.throws(() => nd.sum(new Tensor("int4", new Uint8Array(1), [2])), /^TypeError: sum: .*int4/);
  const disposed = new Tensor("int8", [1]);
  disposed.dispose();
  assert.throws(() => nd.sum(disposed), /^TypeError: sum: .*disposed/);

  const wrapped = new Proxy(withGetters({ type: "int32", dims: [2, 1], stride: () => [1, 1], data: Int32Array.of(7, 8) }), {});
  assertReads(nd.add(wrapped, new Tensor("int32", [1])), "int32", [[8], [9]]);
});
