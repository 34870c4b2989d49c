// jit(fn) does what fn does: its writes, its reads of captured arrays, its draws and its aliasing.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnBoth("each program leaves the same values under jit, call after call", async (nd, expect) => {
  // Each takes the arrays that it may capture, and gives a function and its arguments.
  const programs = {
    "boundary step": ({ u }) => [(x) => (x.set([0], x.get(1)), x.set([-1], 0)), u],
    "write through a view": ({ m }) => [(x) => nd.fill_diagonal(x.get(":", "::-1"), x.sum()), m],
    "strided argument": ({ m }) => [(x) => nd.add(x, 1, { out: x }), m.get(":", 1)],
    "captured read": ({ u, v }) => [(x) => x.add(v).add(v.get("::-1")), u],
    "captured write": ({ u, v }) => [(x) => nd.add(v, x, { out: v }).sum(), u],
    "only captures": ({ u, v }) => [() => (v.set(["1:"], u.get(":-1")), nd.multiply(u, 2, { out: u }))],
    "exchange": ({ u, v }) => [(a, b) => ((old) => (a.set(["..."], b), b.set(["..."], old)))(a.copy()), u, v],
    "same array twice": ({ u }) => [(a, b) => (a.set([0], 9), b.add(1)), u, u],
    "overlapping views": ({ u }) => [(a, b) => (a.set([0], a.sum()), b.copy()), u.get("1:"), u.get(":-1")],
    "disjoint views": ({ m }) => [(a, b) => nd.add(a, b, { out: a }), m.get(0), m.get(1)],
    "argument that is captured too": ({ u }) => [(x) => (x.set([0], x.sum()), u.sum()), u],
    "captured view of a captured array": ({ u }) => ((tail) => [() => (tail.set([0], u.sum()), u.copy())])(u.get("1:")),
    "ravel that is a view": ({ m }) => [(x) => x.ravel().set([1], x.sum()), m],
    "ravel that is a copy": ({ m }) => [(x) => x.ravel().set([1], x.sum()), m.T],
    "ravel that only the layout makes a view": ({ m }) => [(x) => x.T.ravel().set([1], x.sum()), m.T],
    "ravel of the result of vjp": ({ m }) => [(x) => ((y) => (y.reshape(-1).set([1], 9), y))(nd.vjp((z) => z.T, x)[0]), m],
    "captured counts": ({ u, counts }) => [(x) => nd.repeat(x, counts).sum(), u],
    "captured mask": ({ m, counts }) => [(x) => x.set([counts.get(":2").greater(1), 0], 7), m],
    "captured value that is read": ({ u, counts }) => [(x) => x.multiply(counts.get(0).itemSync()), u],
    "captured typed array": ({ u, typed }) => [(x) => x.add(typed), u],
    "write to a typed argument": ({ typed }) => [(x) => nd.add(x, 1, { out: x }), typed],
    "write to a copy of a typed argument": ({ typed }) => [(x) => nd.asarray(x).set([1], 50), typed],
    "write to a captured typed array": ({ typed }) => [() => nd.add(typed, 1, { out: typed })],
    "write to what a read made": ({ u, counts }) => [(x) => ((own) => nd.add(own, x.sum().astype("int32"), { out: own }))(nd.uniqueSync(counts)), u],
    "inside grad": ({ u, v }) => [nd.grad((x) => x.multiply(v).square().sum()), u],
    "inside cond": ({ u, v }) => [(x) => nd.cond(x.get(0).greater(2), () => v.add(x), () => v.negative()), u],
    "inside jit": ({ u, v }) => [(x) => nd.jit((y) => nd.add(v, y, { out: v }))(x).sum(), u],
    "draws": ({ u, rng }) => [(x) => [rng.normal(x, 2), rng.random(2), rng.integers(0, 9, 2), rng.choice(x, 2)], u],
    "shuffle": ({ u, rng }) => [(x) => rng.shuffle(x), u],
    "generator as an argument": ({ rng }) => [(own) => own.standard_normal(2), rng],
    "draw inside grad": ({ u, rng }) => [nd.grad((x) => x.multiply(rng.random(3, "float32")).sum()), u],
    "draw that is read": ({ u, rng }) => [(x) => x.add(rng.integers(0, 99).itemSync()), u],
    "own generator": ({ u }) => [(x) => x.add(nd.random.default_rng(5).integers(0, 99)), u],
    "kept generator": ({ u }) => ((own) => [(x) => x.add((own ??= nd.random.default_rng(5)).integers(0, 99)), u])(),
  };
  const listed = (value) => (value?.tolist ? value.tolist() : Array.isArray(value) ? Promise.all(value.map(listed)) : value);

  async function history(program, transform) {
    const [u, v, m] = [[1, 2, 3], [4, 5, 6], [[1, 2], [3, 4]]].map((values) => nd.array(values, "float32").add(0));
    const [counts, typed, rng] = [nd.array([1, 2, 1], "int32").to_device("cpu"), Float32Array.of(1, 2, 3), nd.random.default_rng(1)];
    const [fn, ...args] = program({ u, v, m, counts, typed, rng });
    const [run, states] = [transform(fn), []];
    for (let call = 0; call < 4; call++) {
      states.push(await listed([run(...args), u, v, m, [...typed], rng.random()]));
      if (call === 0) continue;
      v.set([call - 1], -call);
      counts.set([0], call + 1);
      typed[0] += 10;
    }
    return states;
  }

  for (const [name, program] of Object.entries(programs)) {
    expect(await history(program, nd.jit), await history(program, (fn) => fn), name);
  }
});

testOnBoth("writes, captures and draws need no new trace", async (nd, expect) => {
  const [x, total, rng] = [nd.ones(2, "float32"), nd.zeros(2, "float32"), nd.random.default_rng(1)];
  let traces = 0;
  const step = nd.jit((y) => (traces++, y.set([0], 3), nd.add(total, y, { out: total }), rng.random()));
  const draws = await Promise.all([step(x), step(x), step(x)].map((draw) => draw.item()));
  // numpy.random.default_rng(1).random(3)
  expect(draws, [0.5118216247002567, 0.9504636963259353, 0.14415961271963373]);
  expect([traces, await x.tolist(), await total.tolist()], [1, [3, 1], [9, 3]]);
});

testOnBoth("results are views where the function's are", async (nd, expect) => {
  const x = nd.array([[1, 2], [3, 4]], "int32");
  const [same, column, doubled, row, copy, spread] = nd.jit((y) => {
    const twice = y.multiply(2);
    return [y, y.T.get(1), twice, twice.get(0), y.copy(), nd.broadcast_to(y.sum(), [2])];
  })(x);
  same.set([0, 0], 5);
  column.set([1], 6);
  row.set([1], 7);
  expect(await Promise.all([x, doubled, copy].map((array) => array.tolist())), [[[5, 2], [3, 6]], [[2, 7], [6, 8]], [[1, 2], [3, 4]]]);
  await expect.throws(() => spread.set([0], 1), "ValueError", /read-only/);
  same.dispose();
  expect(await x.get(0).tolist(), [5, 2]);
});

testOnBoth("a call that fails writes nothing", async (nd, expect) => {
  const [x, total] = [nd.array([1, 2], "int32"), nd.zeros(1, "int32")];
  const step = nd.jit((y, at) => (nd.add(total, 1, { out: total }), y.set([at], 9)));
  await expect.throws(() => step(nd.broadcast_to(x, [2]), Int32Array.of(0)), "ValueError", /read-only/);
  await expect.fails(() => (step(x, nd.array([5], "int32").add(0)), x.data()), "IndexError", /index 5/);
  await total.data().catch(() => undefined);
  expect([await x.tolist(), await total.tolist()], [[1, 2], [0]]);
});

testOnCpu("a write that cannot be made is refused", async (nd, expect) => {
  const [x, typed] = [nd.ones(2), new Float64Array(2)];
  await expect.throws(() => nd.jit((y) => nd.put(typed, 0, y))(x), "TypeError", /outside the trace/);
  const clear = nd.jit((y) => y.set([0], 0));
  await expect.throws(() => nd.jit(() => clear(typed))(), "ValueError", /read-only/);
  await expect.throws(() => nd.jit((a, b) => (a.set([0], 1), b.sum()))(typed, typed.subarray(0, 1)), "ValueError", /read-only/);
});

testOnBoth("the order of keys counts", async (nd, expect) => {
  const [a, b] = [nd.array([1], "int32"), nd.array([2], "int32")];
  const joined = nd.jit((o) => nd.concatenate(o instanceof Map ? [...o.values()] : Object.values(o)));
  const calls = [{ a, b }, { b, a }, new Map([[1, a], [2, b]]), new Map([[2, b], [1, a]])];
  expect(await Promise.all(calls.map((o) => joined(o).tolist())), [[1, 2], [2, 1], [1, 2], [2, 1]]);
});

testOnBoth("assignments to the lists and objects among the arguments are made at each call", async (nd, expect) => {
  class Simulation {
    u = nd.array([1, 2], "float32");
    history = [];
    spare = 1;
    step() {
      this.history[0] = this.u;
      this.u = this.u.multiply(2);
      delete this.spare;
      return this;
    }
  }
  const [simulation, step] = [new Simulation(), nd.jit((own) => own.step())];
  for (let call = 0; call < 4; call++) expect(step(simulation) === simulation, true);
  expect([await simulation.u.tolist(), await simulation.history[0].tolist(), "spare" in simulation], [[16, 32], [8, 16], false]);

  const shared = { x: nd.ones(1, "float32") };
  expect(await nd.jit((a, b) => ((a.x = a.x.add(1)), b.x))(shared, shared).tolist(), [2]);
});

testOnBoth("a constant that the function keeps is an ordinary array afterwards", async (nd, expect) => {
  const transforms = {
    jit: nd.jit,
    grad: (fn) => (x) => nd.grad((y) => fn(y).multiply(y).sum())(x).subtract(x),
    cond: (fn) => (x) => nd.cond(nd.array(true), fn, nd.negative, [x]),
    index_lambda: (fn) => (x) => nd.index_lambda(x.shape, (...at) => fn(x).get(...at)),
  };
  for (const [name, transform] of Object.entries(transforms)) {
    let kept, reversed;
    const fn = transform((x) => ((kept ??= nd.arange(2, { dtype: "float32" }).add(1)), (reversed ??= kept.get("::-1")), x.add(reversed)));
    const [row, rows] = [nd.zeros(2, "float32"), nd.zeros([1, 2], "float32")];
    expect([await fn(row).tolist(), await fn(rows).tolist()], [[2, 1], [[2, 1]]], name);
    kept.set([0], 7);
    expect([await fn(row).tolist(), await fn(rows).tolist(), `${kept.add(1).sum().dtype}`], [[2, 7], [[2, 7]], "float32"], name);
  }
});

testOnCpu("a kept array survives its program, and one that was computed from a capture keeps its values", async (nd, expect) => {
  const [weights, ones] = [nd.array([1, 2]), []];
  let doubled;
  const fn = nd.jit((x, k) => x.add((ones[k] ??= nd.ones(2))).add((doubled ??= weights.multiply(2))));
  fn(nd.zeros(2), 0);
  weights.set([0], 100);
  for (let k = 1; k < 40; k++) fn(nd.zeros(2), k);
  expect([fn(nd.zeros(2), 0).tolistSync(), String(ones[1])], [[3, 5], "array([1., 1.])"]);
});

testOnCpu("runaway recursion leaves no trace open", async (nd, expect) => {
  for (const transform of [nd.jit, nd.grad, (fn) => (x) => nd.cond(nd.array(true), fn, fn, [x])]) {
    const endless = transform((x) => endless(x));
    let error;
    try {
      endless(nd.array(1.5));
    } catch (thrown) {
      error = thrown;
    }
    expect([error?.name, nd.grad(nd.square)(3).itemSync(), nd.jit(nd.square)(nd.array(1.5)).itemSync()], ["RangeError", 6, 2.25]);
  }
});
