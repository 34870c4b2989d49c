// The registry. Each scenario registers its own backends.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnBoth("a new backend takes a few lines, and then has every function", async (nd, expect) => {
  class Table {
    constructor(rows) {
      this.rows = rows;
    }
  }
  nd.register_backend({
    name: "table",
    is: (value) => value instanceof Table,
    to_ndarray: (table) => nd.array(table.rows, "float32"),
    from_ndarray: (array) => new Table(array.tolistSync()),
  });
  const table = new Table([[1, 2], [3, 4]]);
  const rows = (result) => (result instanceof Table ? result.rows : "no table");
  expect(rows(nd.add(table, [10, 20])), [[11, 22], [13, 24]]);
  expect(rows(nd.array([1, -1]).multiply(table)), [[1, -2], [3, -4]]);
  expect(rows(nd.hstack([[[0], [0]], table])), [[0, 1, 2], [0, 3, 4]]);
  expect(rows(nd.clip(2, { max: table })), [[1, 2], [2, 2]]);
  expect(nd.unstack(table).map(rows), [[1, 2], [3, 4]]);
  expect(rows(await nd.flatnonzero(table)), [0, 1, 2, 3]);
  expect(nd.shape(table), [2, 2]);
  expect(rows(nd.jit((x) => nd.sum(x))(table)), 10);
  expect(rows(nd.grad((x) => nd.sum(nd.multiply(x, x)))(table)), [[2, 4], [6, 8]]);
  expect(rows(nd.cond(new Table(0), nd.negative, nd.square, [table])), [[1, 4], [9, 16]]);
  expect(await nd.add(nd.to_numpy(table), 1).tolist(), [[2, 3], [4, 5]]);

  const target = nd.zeros([2, 2]);
  target.set("...", table);
  expect(await target.tolist(), table.rows);
  await expect.throws(() => nd.fill_diagonal(table, 0), "TypeError", /^fill_diagonal: table .*write/);
  await expect.throws(() => nd.negative(target, { out: table }), "TypeError", /^negative: table .*write/);
  await expect.throws(() => nd.reshape(table, 3), "ValueError", /^reshape: /);
});

testOnCpu("functions come from register_function, the module, or an alias", async (nd, expect) => {
  class Own {}
  class Kin {}
  const module = { sum: (...args) => args.slice(1), asin: () => "asin", la: { det: () => "det", trace: () => "trace" }, fft2: () => "fft2" };
  nd.register_backend({ name: "own", is: (value) => value instanceof Own, module });
  nd.register_backend({ name: "kin", is: (value) => value instanceof Kin });
  const x = new Own();
  expect(nd.sum(x, { axis: 1 }), [{ axis: 1 }]);
  await expect.throws(() => nd.arcsin(x), "TypeError", /^arcsin: own has no such function/);
  await expect.throws(() => nd.add(x, [new Kin()]), "TypeError", /^add: .*own and kin/);
  expect([nd.infer_backend([1], x), nd.infer_backend(new Kin()), nd.infer_backend(nd.eye(1), 2)], ["own", "kin", "ndweb"]);

  nd.register_alias("own", "arcsin", "asin");
  nd.register_alias("own", "linalg", "la");
  nd.register_alias("own", "trace", "la.trace");
  nd.register_alias("own", "fft", "");
  expect([nd.arcsin(x), nd.linalg.det(x), nd.trace(x), nd.fft.fft2(x)], ["asin", "det", "trace", "fft2"]);
  nd.register_alias("own", "kin");
  nd.register_function("kin", "sum", () => "replaced");
  expect([nd.infer_backend(new Kin(), x), nd.sum(x), nd.arcsin(new Kin())], ["own", "replaced", "asin"]);

  nd.register_function("ndweb", "twice", (a) => nd.add(a, a));
  nd.register_function("own", "twice", () => "twice");
  expect([nd.call("twice", [2]).tolistSync(), nd.call("twice", x)], [[4], "twice"]);
  expect(nd.call("linalg.det", [[2]]).itemSync(), 2);
  await expect.throws(() => nd.call("thrice", x), "ValueError", /'thrice' for own/);
  await expect.throws(() => nd.register_function("ndweb", "add", () => 0), "ValueError", /'add'/);
  await expect.throws(() => nd.register_function("none", "add", () => 0), "ValueError", /'none'/);
  await expect.throws(() => nd.register_backend({ name: "ndweb", is: () => false }), "ValueError", /taken/);
});

testOnCpu("a backend without to_ndarray is never converted", async (nd, expect) => {
  nd.register_backend({ name: "sealed", is: (value) => value.isSealed === true });
  const x = { isSealed: true };
  await expect.throws(() => nd.exp(x), "TypeError", /^exp: sealed .*never converted/);
  await expect.throws(() => nd.to_ndarray([x]), "TypeError", /sealed: .*never converted/);
  await expect.throws(() => nd.zeros(1).set(0, x), "TypeError", /^set: sealed /);
  expect(nd.sum([[1, 2]], { axis: 1 }).tolistSync(), [3]);
});

testOnCpu("a backend that wraps NDArrays keeps ndweb's gradient", async (nd, expect) => {
  class Wrapped {
    constructor(array) {
      this.array = array;
    }
  }
  const is = (value) => value instanceof Wrapped;
  nd.register_backend({ name: "wrapped", is, to_ndarray: (x) => x.array, from_ndarray: (a) => new Wrapped(a) });
  expect(nd.grad((x) => nd.sum(nd.square(new Wrapped(x))).array)([1, 2]).tolistSync(), [2, 4]);
  await expect.throws(() => nd.grad(nd.to_ndarray)(1), "TypeError", /^to_ndarray: .*traced/);
});
