// What the conformance cases cannot say of a generator. generators.py has NumPy write the expected values.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });
const { members, streams } = JSON.parse(readFileSync(new URL("generators.json", import.meta.url)));
const { default_rng } = nd.random;
const asJson = (state) => JSON.parse(JSON.stringify(state, (_, value) => (typeof value === "bigint" ? `${value}` : value)));

test("a generator has all of NumPy's members", () => {
  assert.deepEqual(members.filter((name) => !(name in default_rng(0))), []);
});

test("bytes, states and children are NumPy's", () => {
  for (const { seed, bytes, state, after, children } of streams) {
    const rng = default_rng(seed.map(BigInt));
    assert.deepEqual(bytes.map(({ length }) => rng.bytes(length)), bytes.map((list) => Uint8Array.from(list)));
    const saved = rng.bit_generator.state;
    assert.deepEqual(asJson(saved), state);
    for (const [target, source] of [[rng, saved], [rng, structuredClone(saved)], [default_rng(), state]]) {
      target.bit_generator.state = source;
      assert.deepEqual(target.integers(1000, { size: 3 }).tolistSync().map(Number), after);
    }
    const spawned = [...rng.spawn(2), ...rng.spawn(1)];
    assert.deepEqual([...spawned, ...spawned[1].spawn(2)].map((child) => child.random().itemSync()), children);
  }
});

test("a state that is refused, and a draw that is refused, change nothing", () => {
  const { bit_generator } = default_rng(1);
  const saved = bit_generator.state;
  const wide = (part) => ({ ...saved, state: { ...saved.state, ...part } });
  const bad = [null, 5, { ...saved, bit_generator: "MT19937" }, { ...saved, uinteger: -1 }, wide({ inc: 2n }), wide({ state: 2n ** 128n }), wide({ state: 1e30 })];
  for (const state of bad) assert.throws(() => (bit_generator.state = state), /(Type|Value)Error: state: /);
  assert.deepEqual(bit_generator.state, saved);

  const rng = default_rng(1);
  assert.throws(() => rng.poisson([1, 2, -3]), /ValueError: .*poisson: lam must be .* not -3/);
  assert.throws(() => rng.binomial(2 ** 53, 0.5), /n must be at least 0 and below 2\*\*53/);
  assert.throws(() => rng.spawn(2 ** 21), nd.MemoryError);
  assert.deepEqual(rng.bit_generator.state, saved);
});

test("the global generator's functions name their replacements", () => {
  const replacements = { seed: /default_rng\(seed\)/, rand: /\.random\(/, randn: /\.standard_normal\(/, randint: /\.integers\(/ };
  for (const [name, message] of Object.entries(replacements)) assert.throws(() => nd.random[name](3), { name: "TypeError", message });
  assert.throws(() => nd.random.normal(0, 1), /TypeError: random.normal: .*default_rng\(\)\.normal\(/);
  for (const name of ["RandomState", "PCG64"]) assert.throws(() => new nd.random[name](0), /TypeError: .*default_rng\(seed\)/);
});

test("under jit, draws with traced parameters are the eager ones, also after a restore", () => {
  const draws = (rng) => (x) => nd.stack([rng.poisson(x), rng.gamma(x, 2), rng.dirichlet(x), rng.multinomial(9, x.divide(x.sum())), rng.permuted(x)]);
  const [own, traced] = [default_rng(3), default_rng(3)];
  const [start, fast] = [own.bit_generator.state, nd.jit(draws(traced))];
  for (const x of [[1, 2, 30], [4, 5, 0.5], [1, 2, 30]].map((list) => nd.array(list))) {
    assert.deepEqual(fast(x).tolistSync(), draws(own)(x).tolistSync());
    if (x.itemSync(0) === 4) own.bit_generator.state = traced.bit_generator.state = start;
  }
  assert.throws(nd.jit(() => traced.bit_generator.state), /a traced function cannot read or assign the state/);
});

test("under vmap, items draw as in a loop unless a traced parameter steers the draw", () => {
  const [own, mapped] = [default_rng(4), default_rng(4)];
  const draw = (rng) => (x) => x.add(rng.binomial(20, 0.5, 2));
  const rows = nd.zeros([3, 2]);
  assert.deepEqual(nd.vmap(draw(mapped))(rows).tolistSync(), [...rows].map((row) => draw(own)(row).tolistSync()));

  const means = nd.array([0, 1e6, 1e6, 1e12]);
  const counts = nd.vmap((mean) => mapped.poisson(mean));
  const [first, second] = [counts(means), counts(means)];
  assert.ok(nd.allcloseSync(first, means, { rtol: 0.01 }));
  assert.equal(new Set([...first.tolistSync(), ...second.tolistSync()]).size, 7);
});

test("under vmap, a parameter that the items share draws as in a loop, with or without jit", () => {
  const lam = nd.array([5, 50]);
  const mapped = (rng) => (mean) => nd.vmap(() => rng.poisson(mean.multiply(2)), { axis_size: 3 })();
  const inLoop = (rng) => (mean) => nd.vmap(() => nd.fori_loop(0, 2, (_, sum) => sum.add(rng.poisson(mean)), nd.zeros(2)), { axis_size: 3 })();
  assert.deepEqual(mapped(default_rng(8))(lam).tolistSync(), default_rng(8).poisson([10, 100], [3, 2]).tolistSync());
  for (const draws of [mapped, inLoop]) assert.deepEqual(nd.jit(draws(default_rng(8)))(lam).tolistSync(), draws(default_rng(8))(lam).tolistSync());
});

test("locations and scales have derivatives, and shapes refuse them", () => {
  const x = nd.array(2.5);
  for (const draw of [(rng, scale) => rng.exponential(scale), (rng, scale) => rng.gamma(3, scale), (rng, scale) => rng.laplace(0, scale)]) {
    assert.equal(nd.grad((scale) => draw(default_rng(5), scale))(x).itemSync(), draw(default_rng(5), 1).itemSync());
  }
  const rng = default_rng(5);
  assert.throws(() => nd.grad((shape) => rng.gamma(shape))(x), /TypeError: .* only under jit, or on an item of vmap/);
  assert.throws(() => nd.jit(nd.grad((shape) => rng.gamma(shape)))(x), /TypeError: .*(gradient|derivative|differentia)/);
  const [own, traced] = [default_rng(6), default_rng(6)];
  assert.equal(nd.jit(nd.grad((mean) => mean.multiply(traced.poisson(mean.multiply(9)))))(x).itemSync(), Number(own.poisson(22.5).itemSync()));
  assert.deepEqual(traced.bit_generator.state, own.bit_generator.state);
});

test("normal vectors have their covariance under every method, even if it is singular", () => {
  const [mean, cov] = [[1, -2, 3], [[4, 2, -1], [2, 1, -0.5], [-1, -0.5, 3]]];
  for (const method of ["svd", "eigh"]) {
    const x = default_rng(7).multivariate_normal(mean, cov, 40000, "raise", { method });
    // Five standard errors of the largest entry.
    assert.ok(nd.allcloseSync(nd.cov(x.T), cov, { atol: 0.15 }) && nd.allcloseSync(x.mean(0), mean, { atol: 0.05 }), method);
  }
});
