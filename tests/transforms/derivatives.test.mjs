// `jvp`, `has_aux`, a user's own rules, `checkpoint`, and what a pullback keeps.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

// This comes first, while the heap has no free room to hide an allocation in.
testOnCpu("a gradient under checkpoint needs under half the memory that its intermediate values take", async (nd, expect) => {
  // Together the 256 products take 32 MB.
  const [x, w] = [nd.ones([2 ** 13, 2]), nd.eye(2)];
  const block = nd.checkpoint((y, own) => [...Array(16)].reduce((z) => nd.matmul(z, own), y));
  const { loadedModule } = await import("../../pkg/probes.js");
  const memory = Object.values(await loadedModule()).find((value) => value instanceof WebAssembly.Memory);
  const before = memory.buffer.byteLength;
  const gradient = nd.grad((own) => [...Array(16)].reduce((y) => block(y, own), x).sum())(w);
  expect(await gradient.get(0, 0).item(), 256 * 2 ** 13);
  expect(memory.buffer.byteLength - before < 16 * 2 ** 20, true);
});

testOnBoth("jvp pushes a tree of tangents, in the dtypes of the results", async (nd, expect) => {
  const x = nd.array([1, 2], "float32");
  const fn = ({ a, name }, s) => ({ [name]: a.multiply(s), at: nd.argmax(a), fixed: nd.stop_gradient(a) });
  const [, { y, at, fixed }] = nd.jvp(fn, [{ a: x, name: "y" }, nd.array(3, "float32")], [{ a: [1, 0] }, 10]);
  expect([y.dtype, await y.tolist(), await at.item(), await fixed.tolist()], ["float32", [13, 20], 0, [0, 0]]);
  const write = (own) => (own.set(0, own.get(1).multiply(own.get(0))), own);
  expect([await nd.jvp(write, [x], [[1, 10]])[1].tolist(), await x.tolist()], [[12, 10], [1, 2]]);
});

testOnCpu("jvp and the Jacobians refuse what has no derivative", async (nd, expect) => {
  await expect.throws(() => nd.jvp(nd.sin, 1, 1), "TypeError", /must be lists/);
  await expect.throws(() => nd.jvp(nd.sin, [1], [1, 2]), "TypeError", /must be lists/);
  await expect.throws(() => nd.jvp(nd.sin, [[1, 2]], [[1, 2, 3]]), "ValueError", /^jvp: a tangent of .* does not fit/);
  await expect.throws(() => nd.jvp(nd.sin, [1], [{ re: 0, im: 1 }]), "TypeError", /complex/);
  await expect.throws(() => nd.jvp(nd.sin, [nd.arange(2)], [[1, 1]]), "TypeError", /not int64/);
  await expect.throws(() => nd.jvp((p) => p.a, [{ a: 1 }], [{ b: 1 }]), "TypeError", /structure/);
  await expect.throws(() => nd.jacrev(nd.argmax)([1, 2]), "TypeError", /^jacrev: .*no derivative/);
  expect(nd.jacfwd((x) => x.sum())(nd.zeros(0)).shape, [0]);
});

testOnCpu("inner and outer derivatives keep their tangents apart", async (nd, expect) => {
  const slope = (fn, x) => nd.jvp(fn, [x], [1])[1];
  expect(await slope((x) => x.multiply(slope((y) => x.add(y), x)), 2).item(), 1);
  expect(await slope((x) => x.multiply(slope((y) => x.multiply(y), x)), 2).item(), 4);
});

testOnCpu("has_aux passes a second result on, where JAX has it", async (nd, expect) => {
  const fn = (x) => [nd.power(x, 3), { twice: x.multiply(2), note: "kept", count: 1 }];
  const plain = (tree) => nd.tree_map((leaf) => (leaf instanceof nd.NDArray ? leaf.itemSync() : leaf), tree);
  const [options, aux] = [{ has_aux: true }, { twice: 4, note: "kept", count: 1 }];
  expect(plain(nd.grad(fn, options)(2)), [12, aux]);
  expect(plain(nd.jit(nd.value_and_grad(fn, 0, true))(nd.array(2))), [[8, aux], 12]);
  expect(plain([nd.jacfwd, nd.jacrev, nd.hessian].map((transform) => transform(fn, options)(2))), Array(3).fill([12, aux]));
  expect(plain(nd.jvp(fn, [2], [1], options)), [8, 12, aux]);
  const [value, pull, own] = nd.vjp(fn, 2, options);
  expect(plain([value, pull(1), own]), [8, [12], aux]);
  expect(await nd.grad((x) => nd.grad(fn, options)(x)[1].twice)(2).item(), 2);
  await expect.throws(() => nd.grad(nd.sin, options)(1), "TypeError", /must give a pair/);
  await expect.throws(() => nd.grad(fn, { has_aux: 1 }), "TypeError", /must be a boolean/);
});

testOnBoth("a rule of custom_vjp sees each item's cotangent", async (nd, expect) => {
  const clipped = nd.custom_vjp((x) => x, (x, limit) => [x, limit], (limit, g) => [nd.clip(g, -limit, limit), null]);
  const loss = (x) => nd.square(clipped(x, 3)).sum();
  const x = nd.array([1, 5], "float32");
  expect(await loss(x).item(), 26);
  for (const gradient of [nd.grad(loss), nd.jit(nd.grad(loss)), nd.vmap(nd.grad(loss)), nd.grad((all) => nd.vmap(loss)(all).sum())]) {
    expect(await gradient(x).tolist(), [2, 3]);
  }
  expect(await nd.hessian(loss)(x).tolist(), [[2, 0], [0, 0]]);
  await expect.throws(() => nd.jvp(loss, [x], [x]), "TypeError", /forward mode needs the rule of custom_vjp to be linear/);
});

testOnCpu("a linear rule serves both modes, over trees and complex numbers", async (nd, expect) => {
  const fn = ({ a, b }, at) => ({ product: a.multiply(b), at });
  const reverse = nd.custom_vjp(fn, (p, at) => [fn(p, at), p], ({ b }, { product }) => [{ a: product.multiply(b).multiply(10), b: null }, null]);
  const forward = nd.custom_jvp(fn, ([p, at], [{ a }]) => [fn(p, at), { product: a.multiply(p.b).multiply(10), at: null }]);
  const point = { a: { re: 1, im: 1 }, b: { re: 2, im: -3 } };
  for (const own of [reverse, forward]) {
    for (const jacobian of [nd.jacfwd, nd.jacrev]) {
      const { a, b } = jacobian((p) => own(p, nd.arange(2)).product, { holomorphic: true })(point);
      expect([await a.item(), await nd.abs(b).item()], [{ re: 20, im: -30 }, 0]);
    }
  }
  const scale = nd.custom_jvp(nd.multiply, ([x, k], [dx, dk]) => [x.multiply(k), dx.multiply(k).add(dk.multiply(x))]);
  const gradient = nd.grad((x) => scale(x, 3))(nd.array(1, "float32"));
  expect([gradient.dtype, await gradient.item()], ["float32", 3]);
});

testOnCpu("rules may call one another, and higher derivatives use them as in JAX", async (nd, expect) => {
  const frozen = (fn) => (x) => fn(nd.stop_gradient(x));
  const sin = nd.custom_jvp(frozen(nd.sin), ([x], [t]) => [sin(x), cos(x).multiply(t)]);
  const cos = nd.custom_vjp(frozen(nd.cos), (x) => [cos(x), sin(x)], (sine, g) => [nd.negative(sine).multiply(g)]);
  const nth = (n, derive) => (n === 0 ? sin : derive(nth(n - 1, derive)));
  for (const derive of [nd.grad, nd.jacfwd]) {
    expect([1, 3, 5].map((n) => nth(n, derive)(0).itemSync()), [1, -1, 1]);
  }
  // The second derivative follows the steps by which the rule gave its result.
  const rounded = nd.custom_jvp(nd.round, ([x], [t]) => [nd.round(x), t]);
  const square = (x) => nd.square(rounded(x));
  expect([nd.grad(square)(1.25).itemSync(), nd.grad(nd.grad(square))(1.25).itemSync()], [2, 0]);
  // A derivative that does not pass through the function leaves the rule to the one around it.
  expect(nd.grad((x) => nd.grad((y) => y.multiply(rounded(x)))(1))(1.25).itemSync(), 1);
});

testOnCpu("a faulty rule is an error", async (nd, expect) => {
  const withBwd = (bwd) => () => nd.grad((x) => nd.custom_vjp(nd.sin, (y) => [y, y], bwd)(x).sum())([1, 2]);
  await expect.throws(withBwd((_, g) => g), "TypeError", /a list with a cotangent for each of the 1 arguments/);
  await expect.throws(withBwd((_, g) => [g.sum()]), "ValueError", /^custom_vjp: the rule gives/);
  await expect.throws(withBwd((_, g) => [g.sum().itemSync()]), "TypeError", /has no values/);
  await expect.throws(withBwd((saved, g) => (saved.set(0, 1), [g])), "TypeError", /outside the trace/);
  await expect.throws(() => nd.grad(nd.custom_vjp(nd.sin, nd.sin, nd.cos))(1), "TypeError", /fwd must give a pair/);
  await expect.throws(() => nd.grad(nd.custom_jvp(nd.sin, ([x], [t]) => [x, t.multiply(t)]))(1), "TypeError", /to be linear/);
  for (const rule of [(g) => g.subtract(g.max()), nd.sort, nd.cumprod, (g) => g.add(g.dot(g)), (g) => g.add(g.argmax()), (g) => g.add(nd.median(g))]) {
    await expect.throws(() => nd.jacfwd(nd.custom_vjp(nd.sin, (y) => [y, null], (_, g) => [rule(g)]))([1, 2, 3]), "TypeError", /to be linear/);
  }
  await expect.throws(() => nd.custom_jvp(nd.sin), "TypeError", /expected a function/);
  const closing = (x) => nd.custom_jvp((y) => y.multiply(x), ([y], [t]) => [y.multiply(x), t.multiply(x)])(x);
  for (const derive of [nd.grad, nd.jacfwd]) await expect.throws(() => derive(closing)(2), "TypeError", /pass it as an argument/);
});

testOnCpu("only a linear rule is transposed, whatever it is made of", async (nd, expect) => {
  const { add, multiply, where } = nd;
  const mask = nd.array([true, false, true]);
  const written = (base, t) => (base.set([":2"], t.get("1:")), base);
  const summed = (first, step) => (t) => nd.scan((c, row) => [step(c, row), c], first, t)[1];
  const custom = (fn) => nd.custom_jvp(fn, ([x], [t]) => nd.jvp(fn, [x], [t]));
  const linear = [
    (t) => t.add(0),
    (t) => nd.asarray_chkfinite(t),
    (t, x) => nd.zeros_like(x).multiply(x).add(t.divide(x)),
    (t, x) => where(x.greater(1), t, 0),
    (t) => written(nd.zeros([3]), t),
    (t) => nd.pad(t, 1).get("2:"),
    (t) => nd.concatenate([nd.zeros([1]), nd.diff(t)]),
    (t) => nd.fft.irfft(nd.fft.rfft(t).multiply([1, 2]), 3),
    (t, x) => nd.linalg.solve(nd.diag(x), nd.ldexp(t, 2)),
    (t, x) => nd.cond(x.get(0).greater(0), nd.flip, nd.zeros_like, [t]),
    summed(0, add),
    (t) => nd.checkpoint(nd.cumsum)(t),
    (t) => custom(nd.flip)(t),
  ];
  const nonlinear = [
    (t) => t.add(1),
    (t, x) => t.subtract(x),
    (_, x) => nd.cos(x),
    (t) => where(mask, t, 1),
    (t) => written(nd.ones([3]), t),
    (t) => nd.pad(t, 1, "constant", { constant_values: 1 }).get("2:"),
    (t, x) => nd.concatenate([x.get(":1"), t.get("1:")]),
    (t) => t.astype("int32").astype("float64"),
    (t) => nd.linalg.solve(nd.diag(t), nd.ones([3])),
    (t) => nd.convolve(t, t, "same"),
    (t, x) => nd.cond(x.get(0).greater(0), nd.flip, nd.ones_like, [t]),
    (t) => nd.cond(t.get(0).greater(0), nd.flip, nd.negative, [t]),
    summed(1, add),
    summed(1, multiply),
    (t) => nd.checkpoint(nd.abs)(t),
    (t) => custom((y) => y.add(1))(t),
    (t) => nd.stop_gradient(t),
  ];
  const x = nd.array([1, 2, 3]);
  const jacobians = (rule) => [
    [nd.jacfwd, nd.jacrev].map((mode) => () => mode(nd.custom_jvp(nd.sin, ([y], [t]) => [y, rule(t, y)]))(x)),
    [nd.jacrev, nd.jacfwd].map((mode) => () => mode(nd.custom_vjp(nd.sin, (y) => [y, y], (y, g) => [rule(g, y)]))(x)),
  ];
  for (const rule of linear) {
    for (const [direct, transposed] of jacobians(rule)) expect(await nd.allclose(transposed(), direct()), true, `${rule}`);
  }
  for (const rule of nonlinear) {
    for (const [, transposed] of jacobians(rule)) await expect.throws(transposed, "TypeError", /to be linear/);
  }
});

testOnBoth("checkpoint changes no value, draw or write", async (nd, expect) => {
  const x = nd.array([1, 2], "float32");
  const results = async (wrap, outer) => {
    const rng = nd.random.default_rng(3);
    const noisy = (w) => wrap((y) => nd.square(y.multiply(w).multiply(rng.integers(1, 9, 2, "int8"))))(w).sum();
    const [value, gradient] = outer(nd.value_and_grad(noisy))(x);
    return [await value.item(), await gradient.tolist(), await rng.random().item()];
  };
  const same = (fn) => fn;
  for (const outer of [same, nd.jit]) expect(await results(nd.checkpoint, outer), await results(same, same));
  const cleared = nd.checkpoint((y) => (y.set(0, 0), y.sum()));
  expect([await cleared(x).item(), await nd.grad(cleared)(x).tolist(), await x.tolist()], [2, [0, 1], [1, 2]]);
});

testOnCpu("a loop that never yields can make any number of pullbacks", async (nd, expect) => {
  const loss = (scale) => (x) => nd.square(x.multiply(scale)).sum();
  const [, first] = nd.scope(() => nd.vjp(loss(3), nd.full([2 ** 17], 2)));
  let most = 0;
  for (let step = 0; step < 1000; step++) {
    nd.vjp((x) => x.get(0).multiply(step), nd.full([2 ** 17], step));
    most = Math.max(most, nd.stats().cpu_bytes);
  }
  expect(most < 2 ** 29, true, `${most} bytes`);
  // The graphs of these would pass the limit on operations.
  const chain = (x) => [...Array(300)].reduce((y) => nd.negative(y), x);
  for (let step = 0; step < 2000; step++) nd.vjp(chain, step);
  const [, second] = nd.vjp(loss(5), nd.full([2 ** 17], 1));
  expect([first, second].map((pull) => pull(1)[0].get(7).itemSync()), [36, 50]);
});
