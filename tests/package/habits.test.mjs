// What JavaScript's own syntax and functions do to an array: NumPy's meaning, or an error.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runInThisContext } from "node:vm";
import * as nd from "ndweb";
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

await nd.init({ device: "cpu" });

testOnBoth("brackets read and write as in NumPy", async (nd, expect) => {
  const a = nd.arange(6).reshape(2, 3).add(0);
  expect([a.length, a[0].length, await a[1].tolist(), await a[-1][-3].item()], [2, 3, [3, 4, 5], 3]);
  a[0] = 9;
  a[-1][1] = 7;
  a[1]["::2"] = [-1, -2];
  expect(await a.tolist(), [[9, 9, 9], [-1, 7, -2]]);
  expect([await a["::-1"][0]["1:"].tolist(), a["..."].shape, a[1n].shape], [[7, -2], [2, 3], [3]]);
  await expect.throws(() => a[2], "IndexError", /index 2 .*size 2/);
  await expect.throws(() => (a[-3] = 0), "IndexError", /index -3 .*size 2/);
  await expect.throws(() => a[0][0][0], "IndexError", /too many indices/);
  await expect.throws(() => a[0][0].length, "TypeError", /0-d/);
  await expect.throws(() => (nd.broadcast_to(a, [2, 2, 3])[0] = 1), "ValueError", /read-only/);
});

testOnBoth("an element keeps its value, so that a swap works", async (nd, expect) => {
  const a = nd.add(Int32Array.of(1, 2, 3), 0);
  [a[0], a[2]] = [a[2], a[0]];
  expect(await a.tolist(), [3, 2, 1]);
  const [x, y] = a;
  a[0] = y;
  a[1] = x;
  expect(await a.tolist(), [2, 3, 1]);
  await expect.throws(() => a[0].set("...", 0), "ValueError", /read-only/);
});

testOnBoth("brackets work under jit and grad", async (nd, expect) => {
  const rotate = nd.jit((x) => {
    const y = x.copy();
    [y[0], y[x.length - 1]] = [y[-1], y[0].multiply(2)];
    return y;
  });
  expect(await rotate(Float32Array.of(1, 2, 3)).tolist(), [3, 2, 2]);
  expect(await nd.grad((x) => x[0].multiply(x[-1]))(Float32Array.of(2, 5, 7)).tolist(), [7, 0, 2]);
});

testOnCpu("a key that brackets have turned into text is refused", async (nd, expect) => {
  const a = nd.zeros([3, 3]);
  const keys = [1.5, 1e21, NaN, -Infinity, null, undefined, true, [], [0, 1], ["1:", 0], {}, Int32Array.of(0, 1)];
  keys.push(nd.array(1n), nd.arange(2), a.greater(0), nd.placeholder("i", [], "int64"), nd.size_param("n"));
  for (const key of keys) {
    await expect.throws(() => a[key], "IndexError", /pass it to get\(\)/);
    await expect.throws(() => (a[key] = 1), "IndexError", /pass it to get\(\)/);
  }
  await expect.throws(() => a.get(":", nd.newAxis), "IndexError", /^get: .*undefined/);
  expect(a.any().itemSync(), false);
});

const INSTANCES = {
  NDArray: [() => nd.ones([2, 2]), ["shape", "length", "dtype", "T", "data", "sum", "dispose"]],
  CsrArray: [() => nd.sparse.csr_array(nd.eye(2)), ["shape", "data", "nnz", "sum", "toarray", "0"]],
  Generator: [() => nd.random.default_rng(1), ["random", "seed", "0"]],
  Size: [() => nd.size_param("m"), ["add", "0"]],
};

for (const [name, [make, members]] of Object.entries(INSTANCES)) {
  test(`${name}: a stray write throws, in sloppy mode too`, () => {
    const writes = ["", '"use strict";'].map((mode) => runInThisContext(`(function (x, key) { ${mode} x[key] = 1; })`));
    for (const key of [...members, "label", "toString", "__proto__", Symbol("tag")]) {
      for (const write of writes) assert.throws(() => write(make(), key), nd.TypeError, String(key));
    }
    assert.throws(() => Object.assign(make(), { label: 1 }), TypeError);
    assert.throws(() => Object.assign(make(), make()), TypeError);
    assert.throws(() => Object.defineProperty(make(), "label", { value: 1 }), TypeError);
  });

  test(`${name}: cloning throws, and unknown names are undefined`, async () => {
    const x = make();
    const { port1 } = new MessageChannel();
    assert.throws(() => structuredClone({ x }), { name: "DataCloneError" });
    assert.throws(() => port1.postMessage([x]), { name: "DataCloneError" });
    port1.close();
    assert.equal(await x, x);
    assert.deepEqual([x.nodeType, x["@@iterator"], "nodeType" in x], [undefined, undefined, false]);
    assert.throws(() => 0 in x, nd.TypeError);
  });
}

test("what has no entries refuses brackets, and what has no values refuses JSON", () => {
  const [matrix, rng, size] = [INSTANCES.CsrArray, INSTANCES.Generator, INSTANCES.Size].map(([make]) => make());
  for (const x of [matrix, rng, size]) assert.throws(() => x[0], { name: "TypeError", message: /cannot be indexed/ });
  assert.throws(() => matrix.length, /ambiguous/);
  assert.throws(() => Array.from(matrix), nd.TypeError);
  for (const x of [rng, size]) assert.throws(() => JSON.stringify(x), /no JSON form/);
  assert.throws(() => nd.zeros(2, rng), { name: "TypeError", message: /Generator/ });
  assert.deepEqual(JSON.parse(JSON.stringify(matrix)).indptr, [0, 1, 2]);
});

test("an app can add a method to the class", () => {
  nd.NDArray.prototype.twice = function () {
    return this.multiply(2);
  };
  assert.deepEqual(nd.array([1, 2]).twice().tolistSync(), [2, 4]);
  delete nd.NDArray.prototype.twice;
});

test("functions that take lists give the entries, or throw", () => {
  const [a, scalar] = [nd.array([1, 2]), nd.array(1.5)];
  assert.deepEqual([Array.from(a, (x) => x.itemSync()), [...nd.eye(2)].map((row) => row.tolistSync())], [[1, 2], [[1, 0], [0, 1]]]);
  assert.deepEqual(Object.assign(nd.zeros(3), [4, 5]).tolistSync(), [4, 5, 0]);
  const refused = [
    ...[a, scalar].flatMap((x) => [
      () => new Float64Array(x),
      () => Float64Array.from(x),
      () => new Float64Array(2).set(x),
      () => Buffer.from(x),
      () => Math.max(...x),
      () => Math.max.apply(null, x),
      ...["map", "forEach", "filter", "reduce", "indexOf", "slice", "reverse"].map((name) => () => Array.prototype[name].call(x, () => 0)),
    ]),
    () => Array.from(scalar),
    () => (a[0] += 1),
    () => nd.add({ ...a }, 1),
  ];
  for (const call of refused) assert.throws(call, TypeError, String(call));
  assert.throws(() => Array.prototype.push.call(a, 3), nd.IndexError);
  assert.deepEqual(a.tolistSync(), [1, 2]);
});

testOnCpu("JSON holds nested lists", (nd, expect) => {
  const values = { a: nd.arange(4).reshape(2, 2).T, flag: nd.array(true), z: nd.array([{ re: 1, im: 2 }]) };
  expect(JSON.stringify(values), '{"a":[[0,2],[1,3]],"flag":true,"z":[{"re":1,"im":2}]}');
});

testOnGpu("JSON and cloning refuse values that are on the GPU", async (nd, expect) => {
  const a = nd.add(Float32Array.of(1, 2), 1);
  await expect.throws(() => JSON.stringify(a), "DeviceError", /await tolist/);
  await expect.throws(() => JSON.stringify({ ...a }), "DeviceError", /testing\.assert_array_equal/);
  expect(await (async () => structuredClone(a))().catch(({ name }) => name), "DataCloneError");
  expect(await a.tolist(), [2, 3]);
});

testOnBoth("a record can be transferred, and is read back exactly", async (nd, expect) => {
  const samples = {
    bool: [true, false, false, true],
    int64: [2n ** 63n - 1n, -(2n ** 63n), 0n, 1n],
    uint8: [0, 1, 254, 255],
    float16: [6e-8, -0, 65504, -Infinity],
    float32: [NaN, -0, 1e-45, 0.1],
    complex64: [1, 2, 3, 4].map((re) => ({ re, im: -re })),
  };
  for (const [dtype, values] of Object.entries(samples)) {
    const whole = nd.array(values, dtype).copy();
    for (const a of [whole.reshape(2, 2).T, whole.get(1), whole.get(":0")]) {
      const record = await a.to_record();
      const back = nd.array(structuredClone(record, { transfer: [record.data.buffer] }));
      expect([back.dtype, back.shape, [...(await back.tobytes())]], [dtype, a.shape, [...(await a.tobytes())]], dtype);
    }
  }
});

testOnBoth("a record of float16 holds values, and can be written", async (nd, expect) => {
  const record = await nd.array([1, -2.5], "float16").copy().to_record();
  expect([...record.data], [1, -2.5]);
  nd.put(record, [0], 0.1);
  expect([...record.data], [0.0999755859375, -2.5]);
});

testOnBoth("only a shape says whether floats are pairs", async (nd, expect) => {
  const floats = Float64Array.of(1, 2, 3, 4);
  for (const convert of [nd.array, nd.asarray]) {
    const read = (shape) => convert(floats, { dtype: "complex128", shape }).copy().tolist();
    expect(await read([2]), [{ re: 1, im: 2 }, { re: 3, im: 4 }]);
    expect(await read([4]), [1, 2, 3, 4].map((re) => ({ re, im: 0 })));
    for (const shape of [undefined, -1, [-1, 2]]) {
      await expect.throws(() => read(shape), "TypeError", /shape: \[4\] to cast.*shape: \[2\] to read pairs/);
    }
    await expect.throws(() => read([3]), "ValueError", /\(3,\)/);
  }
  await expect.throws(() => nd.complex64(Float32Array.of(1, 2, 3)), "TypeError", /pairs/);
  expect(nd.array(Int8Array.of(1, 2), "complex64").shape, [2]);
});

testOnBoth("NumPy's constants and dtype names are arguments", async (nd, expect) => {
  expect([nd.pi, nd.e, nd.euler_gamma, nd.nan], [3.141592653589793, 2.718281828459045, 0.5772156649015329, NaN]);
  expect(await nd.linalg.norm([3, 4], nd.inf).item(), 4);
  expect(nd.zeros(3).get(":", nd.newaxis).shape, [3, 1]);
  const aliases = { bool_: "bool", byte: "int8", intc: "int32", int_: "int64", uintp: "uint64", half: "float16", double: "float64", csingle: "complex64" };
  for (const [alias, name] of Object.entries(aliases)) {
    const dtypes = [nd.zeros(1, nd[alias]), nd.ones(1).astype({ dtype: nd[name] }), nd[alias](1), nd[name]([[1]]), nd[name]()];
    expect(dtypes.map(({ dtype }) => dtype), Array(5).fill(name));
  }
  expect([nd.result_type(nd.int8, nd.uint8), nd.can_cast(nd.int64, nd.float32)], ["int16", false]);
  expect([`${nd.single}`, JSON.stringify([nd.uint8])], ["float32", '["uint8"]']);
  expect([await nd.float32(0.1).item(), await nd.int32(2.7).item()], [Math.fround(0.1), 2]);
  expect(nd.float64(2).multiply(Float32Array.of(1)).dtype, "float64");
  expect(nd.sparse.csr_array([[0, 1]]).astype(nd.float32).dtype, "float32");
  expect(nd.jit((x, dtype) => x.astype(dtype))(nd.ones(1), nd.int16).dtype, "int16");
  await expect.throws(() => nd.uint8(256), "ValueError", /256/);
  await expect.throws(() => nd.linalg.norm([3, 4], nd.Inf), "TypeError", /no Inf; use inf/);
  await expect.throws(() => nd.zeros(1, { dtype: nd.float128 }), "TypeError", /no float128/);
});

test("a backend gets a dtype's name, and so does ndweb/wasm", async () => {
  class Table {}
  nd.register_backend({ name: "table", is: (x) => x instanceof Table, module: { astype: (_, dtype) => dtype } });
  assert.deepEqual([nd.astype(new Table(), nd.int8), nd.astype(new Table(), { dtype: nd.int8 })], ["int8", { dtype: "int8" }]);
  const raw = await import("ndweb/wasm");
  assert.deepEqual([...(await raw.full(2, 1.5, nd.float16)).data], [1.5, 1.5]);
});
