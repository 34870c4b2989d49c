// The shapes that a call may take, and what it writes to.
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnCpu("a parameter goes by position or by name, in a function or a method", (nd, expect) => {
  const a = nd.arange(6).reshape(2, 3);
  const forms = [
    nd.take(a, [2], 1),
    nd.take(a, [2], { axis: 1 }),
    nd.take(a, { indices: [2], axis: 1 }),
    nd.take(a, [2], 1, undefined, "raise"),
    nd.take(a, [2], 1, { mode: undefined }),
    a.take([2], { axis: 1 }),
  ];
  for (const result of forms) expect(result.tolistSync(), [[2], [5]]);
  expect(a.multiply(a).sum({ axis: 0 }).tolistSync(), [9, 17, 29]);
});

testOnCpu("arguments that fit no parameter are named", async (nd, expect) => {
  const a = nd.zeros(3);
  await expect.throws(() => nd.take(a, [0], { axes: 0 }), "TypeError", /^take: .*'axes'/);
  await expect.throws(() => a.add(1, { signature: "dd->d" }), "TypeError", /^add: .*'signature'/);
  await expect.throws(() => nd.take(a, [0], 0, { axis: 0 }), "TypeError", /^take: .*'axis'/);
  await expect.throws(() => nd.take(a), "TypeError", /^take: .*'indices'/);
  await expect.throws(() => nd.flip(a, 0, 1), "TypeError", /^flip: .*at most 2/);
  await expect.throws(() => nd.pad(a, 1, { stat_length: 2 }), "ValueError", /^pad: .*stat_length/);
  await expect.rejects(() => nd.nonzero(a, { axis: 0 }), "TypeError", /^nonzero: .*'axis'/);
});

testOnCpu("what is no operand is refused", async (nd, expect) => {
  const circular = [];
  circular.push(circular);
  const detached = new Float32Array(2);
  structuredClone(detached.buffer, { transfer: [detached.buffer] });
  for (const operand of ["1", null, [1, "2"], () => 1, Symbol(), new Map(), detached]) {
    await expect.throws(() => nd.add(operand, 1), "TypeError", /^add: /);
  }
  await expect.throws(() => nd.add(nd.nonzero([1]), 1), "TypeError", /^add: .*await/);
  await expect.throws(() => nd.array([[1], [2, 3]]), "ValueError", /^array: .*ragged/);
  await expect.throws(() => nd.array(circular), "ValueError", /^array: /);
  await expect.throws(() => new nd.NDArray(), "TypeError", /array\(\)/);
});

testOnCpu("each kind of operand has its dtype", (nd, expect) => {
  const operands = [
    [Uint8ClampedArray.of(1), "uint8"],
    [BigUint64Array.of(1n), "uint64"],
    [{ data: Int16Array.of(1), shape: [1, 1] }, "int16"],
    [[1, 2], "float64"],
    [[1n], "int64"],
    [[true], "bool"],
    [[{ re: 1, im: 2 }], "complex128"],
    [2, "float64"],
    [2n, "int64"],
    [2.5, "float64"],
  ];
  for (const [operand, dtype] of operands) expect(nd.array(operand).dtype, dtype);
  expect(nd.add(Int8Array.of(1), 2).dtype, "int8");
  expect(nd.add(Float32Array.of(1), 2.5).dtype, "float32");
});

testOnBoth("an operand's memory is read during the call", async (nd, expect) => {
  const memory = Int32Array.of(9, 1, 2, 9);
  const [array, negated] = [nd.asarray(memory), nd.negative(memory.subarray(1, 3))];
  memory.fill(0);
  expect(await array.tolist(), [9, 1, 2, 9]);
  expect(await negated.tolist(), [-1, -2]);
});

testOnBoth("a call with out returns that very object", async (nd, expect) => {
  const [a, out] = [nd.array(Int32Array.of(1, 2, 3)), nd.zeros(3, "int32")];
  const calls = [
    [() => nd.add(a, a, { out }), [2, 4, 6]],
    [() => out.negative(out), [-2, -4, -6]],
    [() => nd.take(a, [2, 2, 0], { out }), [3, 3, 1]],
    [() => nd.concatenate([a.get("1:"), a.get(":1")], { out }), [2, 3, 1]],
    [() => nd.compress([true, true, true], a, { out }), [1, 2, 3]],
  ];
  for (const [call, values] of calls) {
    expect((await call()) === out, true, String(call));
    expect(await out.tolist(), values, String(call));
  }
});

testOnBoth("a typed array or a record is written at once", async (nd, expect, device) => {
  const before = nd.stats().dispatches;
  const memory = new Int32Array(6);
  nd.put(memory.subarray(1, 5), [0, -1], [7, 8]);
  expect([...memory], [0, 7, 0, 0, 8, 0]);
  nd.fill_diagonal({ data: memory, shape: [2, 3] }, 5);
  expect([...memory], [5, 7, 0, 0, 5, 0]);
  nd.add.at(memory, [2, 2], nd.array(Int32Array.of(1, 3)));
  expect([...memory], [5, 7, 4, 0, 5, 0]);
  const doubled = nd.add(memory, memory, { out: memory });
  expect([...memory], [10, 14, 8, 0, 10, 0]);
  expect(nd.stats().dispatches, before);
  expect(nd.negative(doubled).device, device);
});

testOnCpu("a failed call leaves a typed array as it was", async (nd, expect) => {
  const memory = Int8Array.of(1, 2, 3);
  await expect.throws(() => nd.put(memory, [0, 3], 9), "IndexError", /^put: index 3/);
  await expect.throws(() => nd.divide(memory, 2, { out: memory }), "TypeError", /^divide: /);
  await expect.throws(() => nd.put([1, 2], [0], 9), "TypeError", /^put: .*typed array/);
  await expect.throws(() => nd.put({ data: [1], shape: [1] }, [0], 9), "ValueError", /^put: /);
  expect([...memory], [1, 2, 3]);
});

testOnGpu("a typed array cannot take values from the GPU", async (nd, expect) => {
  const memory = Int32Array.of(1, 2, 3, 4);
  const record = { data: memory, shape: [2, 2] };
  const onGpu = nd.add(Int32Array.of(0, 1), 1);
  await expect.throws(() => nd.put(memory, [0, 1], onGpu), "DeviceError", /^put: .*GPU/);
  await expect.throws(() => nd.put(memory, onGpu, 9), "DeviceError", /^put: .*GPU/);
  await expect.throws(() => nd.add(onGpu, 1, { out: record }), "DeviceError", /^add: .*GPU/);
  await expect.throws(() => nd.fill_diagonal(record, onGpu), "DeviceError", /^fill_diagonal: .*GPU/);
  const out = memory.subarray(2);
  await expect.rejects(() => nd.compress(onGpu, [5, 6], { out }), "DeviceError", /^compress: .*GPU/);
  expect(await onGpu.tolist(), [1, 2]);
  expect([...memory], [1, 2, 3, 4]);
});

testOnBoth("views write through, and copies do not", async (nd, expect) => {
  const a = nd.zeros([2, 3], "int8");
  const copies = [a.get([0, 1]), nd.tile(a, 1), nd.roll(a, 0), nd.repeat(a, 1), nd.delete(a, [])];
  for (const copy of copies) copy.set("...", 9);
  nd.fill_diagonal(a.get(":", "::-1"), 1);
  a.T.set([0, 0], 2);
  nd.split(a, 2)[1].set([0, 0], 3);
  nd.rot90(a).set([0, 1], 4);
  expect(await a.tolist(), [
    [2, 0, 1],
    [3, 1, 4],
  ]);
  const windows = nd.sliding_window_view(a, 2, { axis: 1, writeable: true });
  for (const view of [nd.diagonal(a), nd.broadcast_to(a, [2, 2, 3]), windows]) {
    await expect.throws(() => view.set("...", 0), "ValueError", /^set: .*read-only/);
  }
});

testOnCpu("a rule for bins takes an empty array", async (nd, expect) => {
  for (const rule of ["auto", "fd", "scott", "sturges"]) {
    expect((await nd.histogram([], rule)).map((array) => array.tolistSync()), [[0], [0, 1]], rule);
  }
});
