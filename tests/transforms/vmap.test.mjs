// What `vmap` does with axes, trees, writes, branches and random draws.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnBoth("in_axes and out_axes choose the axes, in trees too", async (nd, expect) => {
  const a = nd.arange(6).reshape([2, 3]).astype("float32");
  expect(await nd.vmap(nd.sum)(a).tolist(), [3, 12]);
  expect(await nd.vmap(nd.sum, { in_axes: -1 })(a).tolist(), [3, 5, 7]);
  expect(await nd.vmap((row) => row, 0, 1)(a).tolist(), await a.T.tolist());
  const fn = ({ x, scale, name }, shift) => ({ [name]: x.multiply(scale).add(shift), same: scale, one: 1 });
  const options = { in_axes: [{ x: 1, scale: null }, null], out_axes: { y: -1, same: null, one: 0 } };
  const { y, same, one } = nd.vmap(fn, options)({ x: a, scale: nd.array([1, 10], "float32"), name: "y" }, 1);
  expect([y.dtype, await y.tolist()], ["float32", [[1, 2, 3], [31, 41, 51]]]);
  expect([await same.tolist(), await one.tolist()], [[1, 10], [1, 1, 1]]);
  const pairs = nd.vmap(nd.vmap(nd.subtract, [null, 0]), [0, null]);
  expect(await pairs(a.get(1), a.get(0, ":2")).tolist(), [[3, 2], [4, 3], [5, 4]]);
});

testOnCpu("vmap takes lists, typed arrays, instances, no items and symbolic sizes", async (nd, expect) => {
  expect(await nd.vmap(nd.dot)([[1, 2], [3, 4]], { data: Float64Array.of(1, 0, 0, 1), shape: [2, 2] }).tolist(), [1, 4]);
  class Line {
    slope = nd.array([1, 2]);
    isOn = true;
    at(x) {
      return this.isOn ? this.slope.multiply(x) : x;
    }
  }
  expect(await nd.vmap((line, x) => line.at(x), [0, null])(new Line(), 5).tolist(), [5, 10]);
  const shared = (x, w, { by, count }) => w.multiply(x).add(by.sum()).repeat(count);
  for (const axes of [null, { by: null, count: null }]) {
    expect(await nd.vmap(shared, [0, null, axes])([1, 2], [3], { by: [[10], [20]], count: 2 }).tolist(), [[33, 33], [36, 36]]);
  }
  for (const fn of [nd.sort, nd.cumsum, nd.fft.fft, (x) => nd.convolve(x, x, "same"), (x) => nd.searchsorted(x, x)]) {
    expect(nd.vmap(fn)(nd.zeros([0, 3])).shape, [0, 3]);
  }
  const n = nd.size_param("n");
  const program = nd.compile(nd.vmap(nd.grad((row) => nd.square(row.get("1:")).sum()))(nd.placeholder("x", [n, 2], "float64")));
  expect(await program.run({ x: [[1, 2], [3, 4], [5, 6]] }).tolist(), [[0, 4], [0, 8], [0, 12]]);
});

testOnCpu("vmap says what is wrong with its axes", async (nd, expect) => {
  const a = nd.ones([2, 3]);
  await expect.throws(() => nd.vmap(nd.add)(a, a.T), "ValueError", /^vmap: .*lengths 2 and 3/);
  await expect.throws(() => nd.vmap(nd.add)(a, 1), "ValueError", /no axis to map; give it null/);
  await expect.throws(() => nd.vmap(nd.add, [0])(a, a), "ValueError", /1 entries for 2 arguments/);
  await expect.throws(() => nd.vmap(nd.sin, null)(a), "ValueError", /axis_size/);
  await expect.throws(() => nd.vmap(nd.sin, { axis_size: 3 })(a), "ValueError", /lengths 3 and 2/);
  await expect.throws(() => nd.vmap(() => 1, { axis_size: -1 })(), "ValueError", /-1/);
  await expect.throws(() => nd.vmap(nd.sin, 2)(a), "AxisError", /axis 2/);
  await expect.throws(() => nd.vmap(nd.sin, 0, 2)(a), "AxisError", /axis 2/);
  await expect.throws(() => nd.vmap(nd.sin, 0, null)(a), "ValueError", /differs between items/);
  await expect.throws(() => nd.vmap(nd.sin, [0.5])(a), "TypeError", /an integer or null/);
  await expect.throws(() => nd.vmap((p) => p.x, [{ y: 0 }])({ x: a }), "TypeError", /in_axes must have the structure/);
  await expect.throws(() => nd.vmap(nd.sin, { axes: 0 }), "TypeError", /unknown option 'axes'/);
  await expect.throws(() => nd.vmap((row) => row.sum().itemSync())(a), "TypeError", /has no values yet/);
});

testOnBoth("a function under vmap writes to copies, and never to an array from outside", async (nd, expect) => {
  const [a, shared] = [nd.zeros([2, 3], "float32"), nd.ones(3, "float32")];
  const mark = (row, at, other) => {
    row.set(at, 7);
    nd.add.at(other, at, row.sum());
    return [row, other];
  };
  const [rows, others] = nd.vmap(mark, [0, 0, null])(a, nd.array([2, 0], "int32"), shared);
  expect([await rows.tolist(), await others.tolist()], [[[0, 0, 7], [7, 0, 0]], [[1, 1, 8], [8, 1, 1]]]);
  expect([await a.sum().item(), await shared.sum().item()], [0, 3]);
  for (const wrap of [(fn) => fn, nd.jit]) {
    await expect.throws(() => wrap(nd.vmap((row) => shared.set(0, row.sum())))(a), "TypeError", /outside the trace/);
  }
  const copy = nd.vmap((row) => row)(a);
  copy.set(0, 1);
  expect(await a.sum().item(), 0);
  await expect.fails(() => nd.vmap((row, at) => row.get(at))(a, nd.array([0, 3], "int32")).tolist(), "IndexError", /index 3/);
});

testOnBoth("each item takes its own branch, and the other affects no error or gradient", async (nd, expect) => {
  const x = nd.array([4, -1], "float32");
  const root = (y) => nd.cond(y.greater(0), nd.sqrt, nd.negative, [y]);
  expect(await nd.vmap(root)(x).tolist(), [2, 1]);
  expect(await nd.grad((all) => nd.vmap(root)(all).sum())(x).tolist(), [0.25, -1]);
  expect(await nd.jvp(nd.vmap(root), [x], [nd.ones_like(x)])[1].tolist(), [0.25, -1]);
  const read = (at) => nd.cond(at.less(2), () => x.get(at), () => 0);
  expect(await nd.vmap(read)(nd.array([1, 9], "int32")).tolist(), [-1, 0]);

  const inverse = (y) => nd.cond(y.not_equal(0), () => nd.linalg.inv(y.reshape([1, 1])).sum(), () => y);
  const withZero = nd.array([2, 0], "float32");
  expect(await nd.vmap(inverse)(withZero).tolist(), [0.5, 0]);
  expect(await nd.grad((all) => nd.vmap(inverse)(all).sum())(withZero).tolist(), [-0.25, 1]);
  expect(await nd.jvp(nd.vmap(inverse), [withZero], [nd.ones_like(x)])[1].tolist(), [-0.25, 1]);
});

testOnBoth("a draw differs for each item, and takes the numbers that a loop would", async (nd, expect) => {
  const x = nd.zeros([3, 4], "float32").add(nd.arange(4).astype("float32"));
  const draws = [
    (rng, row) => row.add(rng.standard_normal(4, "float32")),
    (rng, row) => rng.permutation(row),
    (rng, row) => (rng.shuffle(row), row),
    (rng, row) => rng.choice(row, 2, false),
    (rng, row) => rng.normal(row.sum(), 2),
    (rng) => rng.integers(0, 1000),
  ];
  for (const draw of draws) {
    for (const wrap of [(fn) => fn, nd.jit]) {
      const [rng, twin] = [nd.random.default_rng(5), nd.random.default_rng(5)];
      const mapped = wrap(nd.vmap((row) => draw(rng, row)));
      for (let call = 0; call < 2; call++) {
        expect(await mapped(x).tolist(), await nd.stack([0, 1, 2].map((at) => draw(twin, x.get(at).copy()))).tolist(), `${draw}`);
      }
    }
  }
});

testOnCpu("draws differ at every level, but for a generator that each item seeds alike", async (nd, expect) => {
  const distinct = (array) => new Set(array.ravel().tolistSync()).size;
  const over = (axis_size, fn) => nd.vmap(fn, { axis_size })();
  const rng = nd.random.default_rng(1);
  expect(distinct(over(3, () => over(2, () => rng.random(2)))), 12);
  expect(distinct(over(3, () => nd.cond(nd.array(true), () => rng.random(), () => 0))), 3);
  expect(distinct(over(3, () => nd.grad((x) => x.multiply(rng.random()))(1))), 3);
  expect(distinct(over(3, () => nd.random.default_rng().random())), 3);
  expect(distinct(over(3, () => nd.random.default_rng(2).random())), 1);
  const inner = over(3, () => ((own) => over(2, () => own.random()))(nd.random.default_rng(2)));
  expect([distinct(inner), distinct(inner.get(0))], [2, 2]);
  // A Jacobian is of one call, with one draw.
  expect(distinct(nd.diag(nd.jacfwd((x) => x.multiply(rng.random()))([1, 2, 3]))), 1);
  await expect.throws(() => over(2, () => rng.random(-1)), "ValueError", /negative/);
  expect(rng.random().shape, []);
});

testOnBoth("items that stop on their own each draw from a stream of their own", async (nd, expect) => {
  const limits = nd.full([40], 0.2, "float32").add(nd.array(0, "float32"));
  for (const wrap of [(fn) => fn, nd.jit]) {
    const rng = nd.random.default_rng(4);
    const below = (limit) => nd.while_loop((x) => x.greater_equal(limit), () => rng.random(null, "float32"), nd.ones([], "float32"));
    const sample = wrap(nd.vmap((limit) => nd.scan((carry) => [carry, below(limit)], 0, null, 2)[1]));
    const values = [await sample(limits).tolist(), await sample(limits).tolist()].flat(2);
    expect([new Set(values).size, values.every((value) => value < 0.2)], [160, true]);
  }
});

testOnCpu("uneven loops that draw may nest", async (nd, expect) => {
  const rng = nd.random.default_rng(4);
  const sum = (count, term) => nd.fori_loop(0, count, (_, total) => total.add(term()), nd.zeros([]));
  const totals = await nd.vmap((count) => sum(count, () => sum(count, () => rng.random())))(nd.array([0, 30, 30], "int32")).tolist();
  expect([totals[0], totals[1] !== totals[2], totals.slice(1).every((total) => Math.abs(total - 450) < 45)], [0, true, true]);
});

testOnCpu("tree_map goes through containers side by side", async (nd, expect) => {
  expect(nd.tree_map((a, b) => a + b, { x: [1, 2], y: null, z: new Map([["k", 3]]) }, { z: new Map([["k", 30]]), y: null, x: [10, 20] }),
    { x: [11, 22], y: null, z: new Map([["k", 33]]) });
  class Layer {
    w = nd.ones(2);
  }
  const [layer] = nd.tree_map((w, step) => w.subtract(step), [new Layer()], [{ w: [0.5, 1] }]);
  expect([layer instanceof Layer, await layer.w.tolist()], [true, [0.5, 0]]);
  const leaves = [{ re: 1, im: 2 }, Int8Array.of(1), "text", nd.random.default_rng(0), new Date(0)];
  expect(nd.tree_map((leaf) => leaves.indexOf(leaf), leaves), [0, 1, 2, 3, 4]);
  for (const other of [[1], [1, 2, 3], { 0: 1, 1: 2 }, 1, null]) {
    await expect.throws(() => nd.tree_map(Math.max, [1, 2], other), "TypeError", /must have the structure \[\*,\*\]/);
  }
  await expect.throws(() => nd.tree_map(Math.max, { a: 1 }, { b: 1 }), "TypeError", /structure/);
});
