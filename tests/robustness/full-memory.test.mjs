// A module with no memory left raises MemoryError, for small allocations too, and recovers.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

const anchor = nd.placeholder("anchor", [], "uint8");
const kept = nd.arange(4);

/** Repeats `make` until it is refused, and gives what it made. */
function untilFull(make) {
  const made = [];
  assert.throws(() => {
    for (;;) made.push(make());
  }, nd.MemoryError, String(make));
  return made;
}

// A lazy array holds its operand, which so cannot be evicted.
const hold = (bytes) => nd.scope(() => nd.empty(bytes, "uint8").add(anchor));
const blocks = [2 ** 30, 2 ** 26, 2 ** 22, 2 ** 18, 2 ** 14, 2 ** 10, 2 ** 5].flatMap((bytes) => untilFull(() => hold(bytes)));

test("when no array fits, those that exist can be read", () => {
  assert.ok(nd.stats().cpu_bytes > 3.8 * 2 ** 30);
  assert.deepEqual([kept.shape, kept.dataSync()], [[4], BigInt64Array.of(0n, 1n, 2n, 3n)]);
});

test("a call that makes many small things is refused", () => {
  const tall = nd.broadcast_to(kept, [2 ** 20, 4]);
  const calls = [
    () => nd.array(Array.from({ length: 2 ** 22 }, () => [1])),
    () => nd.concatenate(Array.from({ length: 2 ** 19 }, () => Int8Array.of(1))),
    () => nd.zeros(1, "a".repeat(2 ** 24)),
    () => nd.unstack(tall),
    () => nd.split(tall, 2 ** 20),
    () => nd.stack(tall),
  ];
  for (const call of calls) assert.throws(call, nd.MemoryError, String(call));
});

test("views and graphs fill the rest, and then each call is refused", async () => {
  const made = [...untilFull(() => anchor.negative()), ...untilFull(() => anchor.reshape(1))];
  assert.ok(made.length > 0);
  const calls = [() => kept.add(kept), () => nd.ones(1), () => nd.jit(nd.negative)(kept), () => nd.grad(nd.sum)([1])];
  for (const call of calls) assert.throws(call, nd.MemoryError, String(call));
  await assert.rejects(nd.nonzero(kept), nd.MemoryError);
  assert.deepEqual(await kept.tolist(), [0, 1, 2, 3]);
  made.forEach((array) => array.dispose());
});

test("freeing an array makes room again", () => {
  blocks[0].dispose();
  assert.equal(nd.arange(2 ** 20).add(kept.sum()).max().itemSync(), 2 ** 20 + 5);
  assert.deepEqual(nd.grad((x) => x.square().sum())([1, 2]).tolistSync(), [2, 4]);
});
