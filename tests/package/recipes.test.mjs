// Arrays keep their values however they are dropped, copied out, recomputed and brought back.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { seeded } from "../support/seeded.mjs";

await nd.init({ device: "cpu" });

const SLOTS = 6;

/** Each gives a new array of one length. `s` holds a step's operands. */
const MAKERS = [
  (s) => s.a.add(s.b).multiply(0.5),
  (s) => s.a.subtract(s.b).multiply(s.scalar.get(0)).add(s.c).divide(3),
  (s) => s.keep(s.keep(s.a.subtract(s.b)).multiply(0.25)).add(s.c.multiply(0.5)),
  (s) => nd.evaluate("np.where(a < b, c * 2, a - b) / 3.0", s),
  (s) => nd.sin(s.a),
  (s) => s.a.copy(),
  (s) => s.a.get("::-1"),
  (s) => nd.where(s.a.less(s.b), s.c, 0.25),
  (s) => nd.roll(s.a, s.shift, { axis: 0 }),
  (s) => nd.concatenate([s.a.get(s.high), s.b.get(s.low)]),
  (s) => s.place(nd.full([s.a.size], s.shift[0])),
  (s) => s.place(nd.array(s.typed)),
  (s) => nd.stack([s.a, s.b]).max(0),
  (s) => s.a.astype("float32").astype("float64"),
  (s) => s.jitted(s.a),
];

/** Each changes an array, or something that a recipe could wrongly refer to. */
const WRITERS = [
  (s) => s.a.set([s.low], s.b.get(s.high)),
  (s) => s.a.set(["1:-1"], s.a.get("2:").add(s.a.get(":-2")).multiply(0.5)),
  (s) => s.a.set([":"], s.keep(s.a.multiply(0.5)).add(s.b.multiply(0.25))),
  (s) => s.a.set([s.shift[0]], 0.125),
  (s) => s.a.set(["..."], s.b),
  (s) => nd.subtract(s.a, s.b.multiply(0.25), { out: s.a }),
  (s) => s.a.set([s.b.greater(0.3)], -0.5),
  (s) => nd.put(s.a, s.shift, s.scalar),
  (s) => s.scalar.set([0], s.b.get(3).clip(-1, 1)),
  (s) => (s.shift[0] = (s.shift[0] + 1) % 9),
  (s) => s.typed.reverse(),
  (s) => s.bump(),
  (s) => nd.scope(() => s.a.set([s.high], nd.cos(s.b.get(s.low)).multiply(0.5))),
];

/** Runs a loop of random statements, and gives the bytes of what it read and kept. `place` may pin an array. */
async function run(seed, place) {
  const { below, pick } = seeded(seed);
  const length = pick([16, 200, 600, 600, 3000]);
  const rng = nd.random.default_rng(seed);
  const slots = Array.from({ length: SLOTS }, () => place(rng.random(length)));
  const captured = slots[0].get(":");
  const [read, kept] = [[], []];
  const shared = {
    place,
    keep: (temporary) => (below(20) === 0 && kept.push(temporary), temporary),
    scalar: place(nd.array([0.5])),
    shift: [2],
    typed: rng.random(length).dataSync(),
    low: `:${length / 2}`,
    high: `${length / 2}:`,
    jitted: nd.jit((x) => x.add(captured).multiply(0.5)),
    bump: nd.jit(() => captured.set([1], captured.get(2).negative())),
  };
  const body = Array.from({ length: 2 + below(8) }, () => {
    const [to, a, b, c] = [0, 0, 0, 0].map(() => below(SLOTS));
    return { to, a, b, c, make: below(5) < 3 && pick(MAKERS), write: pick(WRITERS), disposes: below(4) === 0 };
  });
  for (let round = 0, rounds = pick([5, 40, 150]); round < rounds; round++) {
    for (const { to, a, b, c, make, write, disposes } of body) {
      const operands = { ...shared, a: slots[a], b: slots[b], c: slots[c] };
      const old = slots[to];
      if (make) slots[to] = make(operands);
      else write(operands);
      if (make && disposes && !kept.includes(old)) old.dispose();
      if (below(25) === 0) kept.push(slots[to]);
      if (below(200) === 0 && kept.length > 0) read.push(pick(kept).tobytesSync());
      if (below(200) === 0 && kept.length > 0) pick(kept).set([0], round);
      if (below(300) === 0) await new Promise(setImmediate);
    }
  }
  return [...read, ...[...slots, ...kept.toReversed()].map((array) => array.tobytesSync())];
}

test("random loops give the values that they give on pinned arrays, which have no recipes", async () => {
  for (let seed = 0; seed < 200; seed++) {
    const [plain, pinned] = [await run(seed, (array) => array), await run(seed, (array) => array.to_device("cpu"))];
    assert.equal(plain.findIndex((bytes, at) => Buffer.compare(bytes, pinned[at]) !== 0), -1, `seed ${seed}`);
  }
});

test("the temporaries of a stencil are dropped at once, and each can still be read", () => {
  const before = nd.stats().cpu_bytes;
  const u = nd.arange(1 << 14).astype("float64");
  const sums = [];
  let most = 0;
  for (let step = 0; step < 300; step++) {
    sums.push(u.get("2:").add(u.get(":-2")));
    u.set(["1:-1"], sums[step].multiply(0.5).add(1));
    most = Math.max(most, nd.stats().cpu_bytes - before);
  }
  assert.ok(most < 30 * 8 * u.size, `${most} bytes were in the module`);
  for (const step of [299, 0, 150, 151, 17]) assert.equal(sums[step].itemSync(5000), 2 * (5001 + step));
});

test("a dropped array can be captured by a trace, and answers for its shape without coming back", () => {
  const [start, chain] = [nd.stats().cpu_bytes, [nd.ones(10_000)]];
  for (let step = 0; step < 100; step++) chain.push(chain[step].add(1));
  const before = nd.stats().cpu_bytes;
  assert.ok(before - start < 30 * 80_000, "most of the chain has no memory");
  assert.deepEqual([chain[50].shape, chain[50].size, chain[50].dtype, chain[50].device], [[10_000], 10_000, "float64", "cpu"]);
  assert.equal(nd.stats().cpu_bytes, before);
  assert.equal(nd.jit((x) => x.add(chain[50]).sum())(chain[60]).itemSync(), 1_120_000);
  assert.equal(nd.grad((x) => x.multiply(chain[70]).sum())(1).itemSync(), 710_000);
});

test("small arrays and their views survive many turns of the nursery", () => {
  const kept = [1, 3, 20, 32, 33, 256].map((length) => nd.arange(length));
  const views = kept.map((array) => array.get("::-1"));
  for (let round = 1; round <= 5; round++) {
    for (let turn = 0; turn < 1000; turn++) for (const length of [1, 20, 200]) nd.ones(length).negative();
    for (const view of views) view.set([0], view.get(0).add(1));
    assert.deepEqual(kept.map((array) => array.itemSync(-1)), kept.map(({ size }) => size - 1 + round));
  }
});
