// Placeholders, symbolic sizes and the programs that compile makes of them.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnCpu("shapes are expressions of the sizes", async (nd, expect) => {
  const [n, m] = [nd.size_param("n"), nd.size_param("m")];
  const [x, y] = [nd.placeholder("x", { shape: [n, 3] }), nd.placeholder("y", { shape: [n, m] })];
  const arrays = [nd.pad(x, 2), x.get("1:-1"), x.get("::2"), y.reshape(-1), y.sum({ axis: 0 }), nd.matmul(y.T, x)];
  const shapes = ["n + 4, 7", "n - 2, 3", "floor((n + 1) / 2), 3", "n*m", "m", "m, 3"];
  expect(arrays.map((array) => array.shape.join(", ")), shapes);
  expect(`${arrays[0]}`, /n \+ 4, 7/);
  expect(`${nd.compile(arrays[0])}`, /float64\[n \+ 4, 7\] = index_lambda/);
  await expect.throws(() => x.add(y), "ValueError", /shapes \(n, 3\) \(n, m\)/);
  await expect.throws(() => n + 1, "TypeError", /the size n is symbolic/);
});

testOnBoth("run infers sizes, and takes those that no shape gives", async (nd, expect) => {
  const [n, k] = [nd.size_param("n"), nd.size_param("k")];
  const x = nd.placeholder("x", { shape: [n.multiply(2).add(1)], dtype: "int32" });
  const program = nd.compile({ scaled: x.multiply(n), padded: nd.concatenate([nd.zeros([k], "int32"), x]) });
  const { scaled, padded } = program.run({ x: [1, 2, 3, 4, 5], k: 1 });
  expect([await scaled.tolist(), await padded.tolist()], [[2, 4, 6, 8, 10], [0, 1, 2, 3, 4, 5]]);
  await expect.throws(() => program.run({ x: [1] }), "ValueError", /no shape gives the size k/);
  await expect.throws(() => program.run({ x: [1, 2], k: 0 }), "ValueError", /no value of n makes 2\*n \+ 1 equal 2/);
});

testOnCpu("bindings that do not fit are refused", async (nd, expect) => {
  const n = nd.size_param("n");
  const [x, y] = [nd.placeholder("x", { shape: [n, 2] }), nd.placeholder("y", { shape: [n], dtype: "int8" })];
  const { run } = nd.compile(x.T.add(y));
  const good = { x: nd.ones([3, 2]), y: [1, 2, 3] };
  const refusals = [
    [{ y: [1, 2, 3, 4] }, "ValueError", /^run: the size n is 3, but axis 0 of 'y' makes it 4/],
    [{ n: 5 }, "ValueError", /the size n is 5, but axis 0 of 'x' makes it 3/],
    [{ x: nd.ones([3, 1]) }, "ValueError", /'x' must have shape \(n, 2\), not \(3, 1\)/],
    [{ y: nd.ones(3) }, "TypeError", /'y' is int8, to which float64 does not cast safely/],
    [{ z: 1 }, "TypeError", /no placeholder or size 'z'/],
  ];
  for (const [change, name, message] of refusals) await expect.throws(() => run({ ...good, ...change }), name, message);
  await expect.throws(() => run({ x: good.x }), "TypeError", /no value is given for the placeholder 'y'/);
  await expect.throws(() => nd.compile([x, nd.placeholder("x", { shape: [1] })]), "ValueError", /two placeholders/);
});

testOnCpu("a size for which NumPy would give another shape is refused", async (nd, expect) => {
  const x = nd.placeholder("x", { shape: [nd.size_param("n"), 2] });
  const [written, viewed] = [x.copy(), x.copy()];
  written.set(["-3:2"], 0);
  const view = viewed.get(":5");
  viewed.set([0], 0);
  const outputs = [x.get(":5"), x.get("1:-1"), nd.squeeze(x), nd.zeros_like(x.get(":5")), written, view];
  for (const output of outputs) {
    const program = nd.compile(output);
    await expect.throws(() => program.run({ x: nd.ones([1, 2]) }), "ValueError", /too small for \w+: it needs n - \d >= 0/);
    expect(program.run({ x: nd.ones([6, 2]) }).ndim, 2);
  }
});

testOnCpu("a size is a bare integer, which its dtype must hold", async (nd, expect) => {
  const n = nd.size_param("n");
  const { run } = nd.compile(nd.ones(1, "int8").add(n));
  expect(run({ n: 100 }).dataSync(), Int8Array.of(101));
  await expect.throws(() => run({ n: 300 }), "ValueError", /^add: 300 is out of bounds for int8/);
});

testOnCpu("a length that is too complex is refused", async (nd, expect) => {
  let x = nd.placeholder("x", { shape: [nd.size_param("n")] });
  const halveForEver = () => {
    for (;;) x = x.get("::2");
  };
  await expect.throws(halveForEver, "ValueError", /^get: .* is too big/);
});

testOnBoth("a length that was read from a shape is checked in each run", async (nd, expect) => {
  const reads = [(x) => x.get(":5").shape[0], (x) => x.get(":5").size, (x) => nd.shape(x.get("-5:").add(1))[0]];
  for (const read of reads) {
    const n = nd.size_param("n");
    const [x, y] = ["x", "y"].map((name) => nd.placeholder(name, { shape: [n], dtype: "float32" }));
    const before = nd.compile(x.sum());
    const count = read(x);
    const programs = { x: nd.compile(x.sum().divide(count)), y: nd.compile(y.sum().divide(count)) };
    for (const [name, { run }] of Object.entries(programs)) {
      expect(await run({ [name]: nd.ones(10, "float32") }).item(), 2);
      await expect.throws(() => run({ [name]: nd.ones(3, "float32") }), "ValueError", /too small for get: it needs n - 5 >= 0/);
    }
    // Neither an earlier program nor one of a size that is declared anew can hold that length.
    const later = nd.compile(nd.placeholder("x", { shape: [nd.size_param("n")], dtype: "float32" }).sum());
    for (const { run } of [before, later]) expect(await run({ x: nd.ones(3, "float32") }).item(), 3);
  }
});
