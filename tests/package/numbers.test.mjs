// Whole numbers beside integers, where the conformance cases do not reach: in fused kernels, in
// branches, with symbolic sizes, and after writes that outdate what is known of an array's bounds.
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnBoth("a whole number is a float unless integers are beside it", async (nd, expect) => {
  expect(await nd.multiply(3e9, 4e9).item(), 1.2e19);
  expect(await nd.reciprocal(4).item(), 0.25);
  const filled = nd.full([2], 1);
  filled.set([0], 0.75);
  expect(await filled.tolist(), [0.75, 1]);
  const indices = nd.arange(3).add(1);
  expect([indices.dtype, await indices.tolist()], ["int64", [1, 2, 3]]);
  expect(await nd.divide(indices, -0).tolist(), [-Infinity, -Infinity, -Infinity]);
  expect(nd.cond(nd.array(true), () => 1, () => 0).dtype, "float64");
  expect(nd.cond(nd.array(true), () => 1, () => indices.get(0)).dtype, "int64");
  expect(nd.index_lambda([2], () => 1).dtype, "float64");
});

testOnBoth("a result that would wrap names the ways out, and both work", async (nd, expect, device) => {
  const bytes = nd.array([200, 100], "uint8").to_device(device);
  const message = /^subtract: subtract\(100, 128\) overflows uint8; .*astype.*bigint/;
  await expect.fails(() => bytes.subtract(128).data(), "ValueError", message);
  await expect.throws(() => bytes.add(300), "ValueError", /300 is out of bounds for uint8.*astype/);
  expect(await bytes.astype("int16").subtract(128).tolist(), [72, -28]);
  expect(await bytes.subtract(128n).tolist(), [72, 228]);
  expect(await bytes.subtract(bytes.flip()).tolist(), [100, 156]);
  const matrix = nd.sparse.csr_array(nd.array([[0, 100]], "int8"));
  await expect.fails(() => matrix.multiply(2).toarray().data(), "ValueError", /overflows int8/);
});

testOnBoth("fused kernels check each step, at each call", async (nd, expect, device) => {
  const limits = { int8: 127n, uint8: 255n, int32: 2n ** 31n - 1n, int64: 2n ** 63n - 1n, uint64: 2n ** 64n - 1n };
  const step = nd.jit((x, y) => x.maximum(y).add(2).subtract(2));
  for (const [dtype, most] of Object.entries(limits)) {
    for (const length of [3, 20_000]) {
      const run = (last) => {
        const x = nd.array([...Array(length - 1).fill(0n), last], dtype).to_device(device);
        return step(x, x.flip()).get(-1).item();
      };
      expect(BigInt(await run(most - 2n)), most - 2n);
      await expect.fails(() => run(most - 1n), "ValueError", new RegExp(`add\\(${most - 1n}, 2\\) overflows ${dtype}`));
    }
  }
  const below = nd.jit((x) => x.negative().multiply(2));
  await expect.fails(() => below(nd.array([1, 65], "int8").to_device(device)).data(), "ValueError", /\(-65, 2\)/);
});

testOnBoth("a branch or an element that is not taken cannot overflow", async (nd, expect, device) => {
  const branch = nd.jit((take, x) => nd.cond(take, () => x.subtract(1).floor_divide(1), () => x.add(0)));
  const divided = nd.jit((take, x) => nd.cond(take, () => x.floor_divide(0), () => x));
  for (const dtype of ["uint8", "uint64"]) {
    const x = nd.array([0, 5], dtype).to_device(device);
    expect(await branch(nd.array(false), x).tolist(), [0, 5]);
    expect(await divided(nd.array(false), x).tolist(), [0, 5]);
    await expect.fails(() => branch(nd.array(true), x).data(), "ValueError", /overflows/);
    await expect.fails(() => divided(nd.array(true), x).data(), "ValueError", /division by zero/);
    const lowered = nd.index_lambda([2], (i) => nd.where(x.get(i).greater(0), x.get(i).subtract(1), 9));
    expect(await lowered.tolist(), [9, 4]);
    await expect.fails(() => nd.index_lambda([2], (i) => x.get(i).subtract(1)).data(), "ValueError", /overflows/);
  }
});

testOnBoth("a symbolic size acts as the whole number that it stands for", async (nd, expect, device) => {
  const n = nd.size_param("n");
  expect([nd.multiply(n, n).dtype, nd.full([2], n).dtype, nd.arange(n).multiply(n).dtype], ["float64", "float64", "int64"]);
  const trials = [
    ["uint8", "add", 250n, 5, 255n],
    ["uint32", "multiply", 2n ** 31n - 1n, 2, 2n ** 32n - 2n],
    ["int64", "multiply", -(2n ** 61n), 4, -(2n ** 63n)],
    ["uint64", "subtract", 2n, 2, 0n],
    ["int32", "power", -2n, 31, -(2n ** 31n)],
  ];
  for (const [dtype, name, value, size, result] of trials) {
    const program = nd.compile(nd[name](nd.placeholder("x", [], dtype), n));
    const x = nd.array(value, dtype).to_device(device);
    expect(BigInt(await program.run({ x, n: size }).item()), result);
    await expect.fails(() => program.run({ x, n: size + 1 }).item(), "ValueError", /overflows/);
  }
  const rest = nd.compile(nd.arange(3).remainder(n));
  expect(await rest.run({ n: 2 }).tolist(), [0, 1, 0]);
  await expect.fails(() => rest.run({ n: 0 }).data(), "ValueError", /division by zero/);
  const cube = n.multiply(n).multiply(n);
  await expect.fails(() => nd.compile(nd.array(cube, "int32")).run({ n: 2000 }).item(), "ValueError", /out of bounds for int32/);
  await expect.fails(() => nd.compile(nd.array(cube)).run({ n: 2 ** 30 }).item(), "ValueError", /exceeds/);
});

testOnBoth("every kind of write outdates the bounds that a check has used", async (nd, expect, device) => {
  const big = nd.array([127], "int8");
  const writes = [
    (a) => a.set([1], 127),
    (a) => a.set([[1]], big),
    (a) => a.set([":"], nd.full([4], 127, "int8")),
    (a) => nd.putmask(a, a.equal(0), 127),
    (a) => nd.add.at(a, Array(127).fill(1), 1),
    (a) => nd.add(a.get("1:2"), big, { out: a.get("1:2") }),
    (a) => nd.subtract(a, nd.array(-127, "int8"), { out: a }),
    (a) => nd.fill_diagonal(a.reshape([2, 2]), 127),
  ];
  for (const write of writes) {
    const a = device === "cpu" ? nd.zeros([4], "int8") : nd.zeros([4], "int8").to_device(device);
    expect(await a.add(1).tolist(), [1, 1, 1, 1]);
    write(a);
    await expect.fails(() => a.add(1).data(), "ValueError", /add\(127, 1\) overflows int8/);
  }
});

testOnCpu("bounds that are measured miss no element, wherever it lies", async (nd, expect) => {
  for (const [Typed, most] of [[Int16Array, 32767], [BigInt64Array, 2n ** 63n - 1n], [BigUint64Array, 2n ** 64n - 1n]]) {
    for (const [length, at] of [[1, 0], [7, 6], [16, 9], [4099, 1025], [4099, 4098]]) {
      const values = new Typed(length);
      values[at] = most;
      await expect.fails(() => nd.array(values).add(1).data(), "ValueError", /overflows/);
      await expect.fails(() => nd.add(1, nd.array(values).flip()).data(), "ValueError", /overflows/);
    }
  }
});

testOnBoth("a call in place that fails leaves its target as it was", async (nd, expect, device) => {
  for (const write of [(a) => nd.multiply(a, 2, { out: a }), (a) => nd.add.at(a, [0, 1, 1], 30), (a) => nd.multiply.at(a, [0, 1], 2)]) {
    const a = nd.array([1.5, 200], "float32").to_device(device).astype("uint8");
    await expect.fails(() => (write(a), a.data()), "ValueError", /overflows uint8/);
    expect(await a.tolist(), [1, 200]);
  }
});

testOnBoth("an index is checked though it selects nothing", async (nd, expect, device) => {
  const outside = nd.array([5], "float32").to_device(device).astype("int32");
  const a = nd.ones([3, 3], "float32").to_device(device);
  await expect.fails(() => (a.set([outside, "0:0"], 2), a.data()), "IndexError", /index 5 is out of bounds/);
  expect(await a.sum().item(), 9);
  const write = nd.jit((x, index) => {
    const copy = x.copy();
    copy.set([index, "0:0"], 2);
    return copy;
  });
  await expect.fails(() => write(a, outside).data(), "IndexError", /index 5 is out of bounds/);
});

testOnGpu("index arithmetic with known bounds costs no kernel", async (nd, expect) => {
  const indices = nd.arange(1000).to_device("webgpu");
  const kernels = async (compute) => {
    const before = nd.stats().dispatches;
    await compute().data();
    return nd.stats().dispatches - before;
  };
  const [checked, unchecked] = [(x) => x.multiply(3).add(1).floor_divide(2), (x) => x.multiply(3n).add(1n).floor_divide(2n)];
  expect(await kernels(() => checked(indices)), await kernels(() => unchecked(indices)));
  expect(await kernels(() => nd.jit(checked)(indices)), 1);
});
