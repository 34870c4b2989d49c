// Arguments, results, the cache and the refusals of jit.
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

testOnBoth("arguments and results may be nested", async (nd, expect) => {
  const fn = nd.jit(({ layer: [w, b], scale }, x) => ({ y: [w.multiply(x).add(b).multiply(scale)], same: x, scale }));
  const record = { data: Int32Array.of(1, 1), shape: [2, 1] };
  const { y, same, scale } = fn({ scale: 2, layer: [Int32Array.of(1, 2), record] }, nd.array([3, 4], "int32"));
  expect([await y[0].tolist(), y[0].dtype, await same.tolist(), scale], [[[8, 18], [8, 18]], "int32", [3, 4], 2]);
});

testOnCpu("a function is traced once for each shape, dtype and static value", async (nd, expect) => {
  let traces = 0;
  const fn = nd.jit((x, k) => (traces++, x.add(k)));
  const tracesOf = (...args) => ((traces = 0), fn(...args), traces);
  const calls = [[nd.ones(2), 1], [nd.zeros(4).get("::2"), 1], [nd.ones(3), 1], [nd.ones(2, "int8"), 1], [nd.ones(2), 2]];
  expect(calls.map((args) => tracesOf(...args)), [1, 0, 1, 1, 1]);

  // The cache keeps the 32 programs that were used last.
  for (let k = 100; k < 132; k++) fn(nd.ones(2), k);
  expect([100, 132, 100, 101].map((k) => tracesOf(nd.ones(2), k)), [0, 1, 0, 1]);
});

testOnBoth("jit inside jit, or on a placeholder, joins the outer graph", async (nd, expect) => {
  const inner = nd.jit((x) => x.multiply(2));
  expect(await nd.jit((x) => inner(inner(x)).add(1))(Int32Array.of(1)).tolist(), [5]);
  const program = nd.compile(inner(nd.placeholder("x", { shape: [1], dtype: "int32" })));
  expect(await program.run({ x: [4] }).tolist(), [8]);
});

testOnBoth("an index out of range fails, on every call", async (nd, expect) => {
  const fn = nd.jit((x, i) => nd.take(x, i.add(1)).add(1));
  const [x, at] = [Int32Array.of(5, 6), (i) => nd.copy(Int32Array.of(i))];
  await expect.fails(() => fn(x, at(1)).data(), "IndexError", /^take: index 2 is out of bounds for axis 0 with size 2/);
  expect(await fn(x, at(0)).tolist(), [7]);
  await expect.fails(() => fn(x, at(-4)).data(), "IndexError", /index -3/);
});

testOnCpu("asking a traced array for its values says what to do", async (nd, expect) => {
  const advice = /traced array, \w+\[.*\], has no values yet\. Return it .* use where or cond/;
  const reads = [(x) => x.dataSync(), (x) => x.sum().itemSync(), (x) => nd.nonzeroSync(x), (x) => nd.repeat(x, x)];
  for (const read of reads) await expect.throws(() => nd.jit(read)(nd.arange(2)), "TypeError", advice);
  await expect.throws(() => nd.jit((x) => x.data())(nd.ones(2)), "TypeError", /^jit: .*cannot read values/);
  await expect.throws(() => nd.jit(async (x) => x), "TypeError", /^jit: .*cannot be async/);
  await expect.fails(() => nd.placeholder("x", { shape: [2] }).tolist(), "TypeError", advice);
  await expect.throws(() => nd.jit(3), "TypeError", /^jit: expected a function/);
  await expect.throws(() => nd.jit((x) => new Set([x]))(nd.ones(1)), "TypeError", /instance of Set cannot be rebuilt/);
  // A trace that failed is over.
  expect(nd.ones(1).add(1).dataSync()[0], 2);
});

testOnGpu("results keep the device to which their operands are pinned", async (nd, expect) => {
  const [here, there] = ["cpu", "webgpu"].map((device) => nd.ones(2, "int32").to_device(device));
  const add = nd.jit(nd.add);
  expect([add(here, here).device, add(there, there).device], ["cpu", "webgpu"]);
  expect(await add(there, there).tolist(), [2, 2]);
  await expect.throws(() => add(add(here, here), there), "DeviceError", /cpu.*webgpu|webgpu.*cpu/);
});

testOnBoth("transforms leave no array behind", async (nd, expect) => {
  const [x, pred] = [nd.array([1, 2], "int32"), nd.array(true)];
  const jitted = nd.jit((y) => y.add(1).multiply(y));
  const uses = [
    () => jitted(x),
    () => jitted(x),
    () => nd.cond(pred, jitted, nd.negative, [x]),
    () => nd.index_lambda([2], (i) => x.get(i).add(1)),
    () => nd.jit((y) => y.add(1).reshape(3))(x),
    () => nd.cond(pred, jitted, nd.sum, [x]),
    () => nd.index_lambda([2], () => x.add(1)),
  ];
  const errors = [];
  for (const use of uses) {
    const before = nd.stats().live_arrays;
    try {
      use().dispose();
    } catch (error) {
      errors.push(error.name);
    }
    expect(nd.stats().live_arrays - before, 0, `${use}`);
  }
  expect(errors, ["ValueError", "ValueError", "ValueError"]);
  expect(await jitted(x).tolist(), [2, 6]);
});

testOnCpu("composites give the same bits under jit", async (nd, expect) => {
  const x = nd.linspace(-0.08, 0.08, 41);
  const tall = (last) => nd.array([[1, 2], [2, 4], [3, last]]);
  const calls = [
    [nd.sinc, x],
    [(y) => nd.interp(y, x, x.square().negative()), x],
    // The table is out of order, repeats a point, or holds NaN.
    ...[[0, 0.05, -0.02, 0.01, 0.01, -0.05, 0.07], [NaN, -0.03, 0.02, 0.06], [-0.1, 0.04, NaN, 0, NaN], [0.05, 0, -0.05]].flatMap((xp) =>
      [x, nd.tile(x, 8)].map((values) => [(y) => nd.interp(y, xp, nd.arange(xp.length).square()), values]),
    ),
    [(y) => ((sum) => [sum.data, sum.indices])(nd.sparse.diags_array(y).subtract(nd.sparse.eye_array(3))), nd.array([2, 1, 3])],
    [(a) => nd.linalg.lstsq(a, [1, 2, 4]), tall(7)],
    [(a) => nd.linalg.lstsq(a, [1, 2, 4]), tall(6)],
  ];
  const listed = (result) => [result].flat().map((array) => array.tolistSync());
  for (const [fn, operand] of calls) expect(listed(nd.jit(fn)(operand)), listed(fn(operand)), `${fn}`);
  // NumPy gives no residuals for a matrix that lacks rank.
  const residuals = nd.jit((a) => nd.linalg.lstsq(a, [1, 2, 4])[1]);
  expect([7, 6, 8].map((last) => residuals(tall(last)).shape), [[1], [0], [1]]);
});

testOnBoth("a reshape that must copy a read-only view is writable", async (nd, expect) => {
  const x = nd.arange(3, { dtype: "int32" });
  const views = [(y) => nd.broadcast_to(y, [2, 3]), (y) => nd.sliding_window_view(y, 2)];
  for (const [view, expected] of [[views[0], [9, 1, 2, 0, 1, 2]], [views[1], [9, 1, 1, 2]]]) {
    const written = (y) => ((flat) => (flat.set([0], 9), flat))(view(y).reshape(-1));
    for (const run of [written, nd.jit(written)]) expect([await run(x).tolist(), await x.tolist()], [expected, [0, 1, 2]]);
  }
  await expect.throws(() => views[0](x).reshape(2, 1, 3).set([0], 9), "ValueError", /read-only/);
});
