// An exception from a user's code comes out as it is, however often, and harms nothing.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import * as raw from "ndweb/wasm";
import { testOnBoth } from "../support/devices.mjs";

await nd.init({ device: "cpu" });

const OWN = new Error("the user's own");
const fail = () => {
  throw OWN;
};
const failingAt = (target, name) => new Proxy(target, { get: (_, key) => (key === name ? fail() : target[key]) });
const withGetter = (object, name) => Object.defineProperty(object, name, { get: fail, enumerable: true });
class Options {}

const THROWING = {
  "an entry": () => withGetter([1], 0),
  "a length": () => failingAt([1], "length"),
  "a property": () => withGetter(new Options(), "axis"),
  "a tag": () => withGetter(new Options(), Symbol.toStringTag),
  "a list of keys": () => new Proxy(new Options(), { ownKeys: fail }),
  "a buffer": () => withGetter(Float32Array.of(1), "buffer"),
  "a byte length": () => withGetter(Float32Array.of(1), "byteLength"),
  "a dtype": () => withGetter(() => 1, "dtype"),
  "a late entry": () => withGetter(Array(20_000).fill(1), 19_999),
};

for (const [name, make] of Object.entries(THROWING)) {
  test(`${name} that throws`, async () => {
    const [value, isOwn] = [make(), (error) => error === OWN];
    // This is more than the module has slots for references, or room for frames that leak.
    for (let round = 0; round < (name.includes("late") ? 1 : 1500); round++) {
      assert.throws(() => nd.add(1, value, {}), isOwn);
      assert.throws(() => raw.callSync("add", 1, [value]), isOwn);
    }
    await assert.rejects(async () => nd.nonzero([value]), isOwn);
    await assert.rejects(raw.nonzero([value]), isOwn);
    assert.throws(() => nd.index_lambda([value], () => 1), isOwn);
    assert.equal(nd.arange(5).sum().itemSync(), 10);
  });
}

test("a proxy that is revoked or that lies is an error", () => {
  const { proxy: revoked, revoke } = Proxy.revocable([], {});
  revoke();
  const endless = new Proxy([], { get: (_, key) => (key === "length" ? { valueOf: fail } : undefined) });
  const forwarding = new Proxy(new Float64Array(8), { get: (target, key) => target[key] });
  for (const value of [revoked, endless, forwarding]) assert.throws(() => raw.callSync("add", 1, value, {}), { name: "TypeError" });
  assert.deepEqual(nd.add(new Proxy([1, 2], {}), 1).tolistSync(), [2, 3]);
});

test("a backend's functions may throw", () => {
  class Unknown {}
  class Table {}
  nd.register_backend({ name: "table", is: (x) => (x instanceof Unknown ? fail() : x instanceof Table), to_ndarray: fail });
  assert.throws(() => nd.sum(new Unknown()), (error) => error === OWN);
  assert.throws(() => nd.sum(new Table()), (error) => error.cause === OWN);
  assert.equal(nd.arange(5).sum().itemSync(), 10);
});

testOnBoth("a getter may call the library, and dispose an operand", async (nd, expect) => {
  const a = nd.add(Int32Array.of(1, 2), 0);
  class Options {}
  const get = () => (nd.add(a, a).dispose(), a.dispose(), 0);
  expect(await nd.sum(a, Object.defineProperty(new Options(), "axis", { get, enumerable: true })).item(), 3);
});

test("lists that share their parts are refused before they are read", () => {
  for (const double of [(d) => [d, d], (d) => [0, d, d], (d) => ({ a: d, b: d })]) {
    let reads = 0;
    const leaf = Object.defineProperty([], 0, { get: () => ++reads });
    const d = Array(40).fill().reduce(double, leaf);
    const calls = [
      () => nd.array(d, {}),
      () => nd.ones(1).add([d]),
      () => nd.ones(1).get([d]),
      () => nd.concatenate([nd.ones(1), d]),
      () => nd.call("sum", [d]),
      () => nd.sparse.csr_array([d]),
      () => nd.random.default_rng([d]),
      () => nd.savezSync({ d }),
      () => nd.testing.assert_allcloseSync([d], 1),
      () => raw.callSync("sum", [d]),
    ];
    for (const call of calls) {
      reads = 0;
      assert.throws(call, { name: "MemoryError", message: /too many entries/ }, String(call));
      assert.ok(reads < 10_000, `${call} read the leaf ${reads} times`);
    }
    assert.throws(() => nd.to_ndarray([d]), /too many entries/);
  }
  assert.equal(nd.array(Array(16).fill().reduce((d) => [d, d], 1)).sum().itemSync(), 2 ** 16);
});
