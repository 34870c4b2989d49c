// Addresses beyond 2 GiB are negative as signed words, and growing the heap detaches views of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { loadedModule } from "../../pkg/probes.js";

await nd.init({ device: "cpu" });
const { memory } = await loadedModule();

test("arrays work above the 2 GiB mark, and earlier reads survive the growth", async () => {
  const early = nd.arange(3).astype("int32").dataSync();
  // A lazy array holds its operand, which so cannot be evicted.
  const hold = (bytes) => nd.zeros(bytes, "uint8").add(nd.placeholder("x", [], "uint8"));
  const held = [1, 2].map(() => hold(2 ** 30 + 2 ** 24));
  const before = memory.buffer.byteLength;
  assert.ok(before > 2 ** 31);

  const values = Int32Array.from({ length: 2 ** 22 }, (_, i) => i);
  // The memory has grown ahead of need, and these take up that room.
  while (memory.buffer.byteLength === before) held.push(hold(values.byteLength));
  const high = nd.array(values, { shape: [2048, 2048] });
  assert.deepEqual(await high.data(), values);
  nd.put(high, Int32Array.of(-1), [7]);
  assert.deepEqual(nd.pad(high.T.copy().add(1), 1, "edge").take([1, -1], 0).get(":", "-3:").tolistSync(), [
    [2046 * 2048 + 1, 2047 * 2048 + 1, 2047 * 2048 + 1],
    [2047 * 2048, 8, 8],
  ]);
  assert.deepEqual([[...early], held.length > 2], [[0, 1, 2], true]);
});
