// An array that was evicted, and finds the module full, can be read and saved.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

// These come from typed arrays, so they have no recipe, and are copied out when the module fills.
const cases = ["float64", "int8", "float16", "complex64"].flatMap((dtype) => {
  const whole = nd.array(nd.random.default_rng(1).integers(-99, 99, [300, 4001]).astype(dtype).to_recordSync());
  const views = [whole, whole.get("::-7", "3::2"), whole.get(5, 6), whole.get("4:4")];
  return views.map((view) => ({ view, record: view.to_recordSync(), file: nd.saveSync(view) }));
});

// A lazy array holds its operand, which so cannot be evicted.
const [anchor, held] = [nd.placeholder("anchor", [], "uint8"), []];
function fill(make) {
  assert.throws(() => {
    for (;;) held.push(make());
  }, nd.MemoryError);
}

async function readAll() {
  for (const { view, record, file } of cases) {
    assert.throws(() => view.argsort(), nd.MemoryError);
    assert.deepEqual([view.shape, view.to_recordSync(), await view.data(), await nd.save(view)], [record.shape, record, record.data, file]);
    assert.deepEqual(view.tobytesSync(), file.subarray(128));
  }
}

test("when large arrays have filled the module", async () => {
  for (const bytes of [2 ** 30, 2 ** 26, 2 ** 22, 2 ** 18]) fill(() => nd.scope(() => nd.empty(bytes, "uint8").add(anchor)));
  await readAll();
});

test("when graphs have filled the rest", async () => {
  fill(() => anchor.negative());
  await readAll();
});

test("and it comes back once there is room", () => {
  for (const array of held) array.dispose();
  for (const { view, record } of cases) assert.deepEqual(view.copy().to_recordSync(), record);
});
