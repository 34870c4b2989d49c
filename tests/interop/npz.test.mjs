// `.npz` files, against bytes that NumPy wrote (fixtures/files.py) and against zlib.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { testOnBoth } from "../support/devices.mjs";
import { bytesOf, described, loads, nd, refusals } from "./fixtures/files.mjs";

const archives = loads.filter(({ arrays }) => arrays);
const fileNamed = (wanted) => bytesOf(archives.find(({ name }) => name === wanted).file);
const members = (arrays) => Object.entries(arrays).map(([name, array]) => [name, described(array)]);

test("NumPy's archives load bit for bit, in order", async () => {
  for (const { name, file, arrays } of archives) {
    assert.deepEqual(members(await nd.load(bytesOf(file))), Object.entries(arrays), name);
  }
});

test("savez writes NumPy's bytes", async () => {
  const { arr_0, ...named } = nd.loadSync(fileNamed("stored"));
  assert.deepEqual(await nd.savez(arr_0, named), fileNamed("stored"));
  assert.deepEqual(nd.savezSync(), fileNamed("no members"));
});

test("a trailing object names arrays, unless it is an operand", () => {
  const names = (...values) => Object.keys(nd.loadSync(nd.savezSync(...values)));
  const data = Int8Array.of(1, 2);
  assert.deepEqual(names(1, { data, shape: [2] }), ["arr_0", "arr_1"]);
  assert.deepEqual(names({ data, shape: [2], indptr: [0] }), ["data", "shape", "indptr"]);
  assert.deepEqual(names({ data: nd.array(data), shape: [2] }), ["data", "shape"]);
  assert.deepEqual(names({ 0: data, names: data }), ["0", "names"]);
  assert.throws(() => names(1, { arr_0: 2 }), /ValueError: savez: two arrays are named 'arr_0'/);
  assert.throws(() => names({ "a\0b": 2 }), /cannot be the name/);
});

test("zlib inflates what savez_compressed writes, which is about as small as its own", () => {
  const rng = nd.random.default_rng(1);
  const noise = (size) => rng.integers(0, 256, size).astype("uint8");
  const samples = [
    nd.zeros(0),
    nd.zeros(100_000),
    nd.arange(50_000),
    noise(100_000),
    rng.normal(0, 1, 20_000).astype("float32"),
    // Counts that halve from one symbol to the next call for codes of more than 15 bits.
    nd.log2(rng.random(200_000)).multiply(-1).astype("uint8").multiply(8).add(noise(200_000).remainder(8)),
    nd.concatenate(Array.from({ length: 300 }, (_, length) => nd.tile(noise(length + 1), 2))),
    nd.tile(noise(32_767), 2),
  ];
  for (const [number, a] of samples.entries()) {
    const [file, member] = [nd.savez_compressedSync({ a }), nd.saveSync(a)];
    const packed = file.subarray(55, -73);
    assert.ok(inflateRawSync(packed).equals(member), `sample ${number}`);
    assert.ok(packed.length < 1.15 * deflateRawSync(member).length + 400, `sample ${number}: ${packed.length}`);
    assert.deepEqual(described(nd.loadSync(file).a), described(a));
  }
});

test("keys passes over members that cannot be read", () => {
  const file = bytesOf(refusals.at(-1).file);
  assert.deepEqual(members(nd.loadSync(file, { keys: ["x"] })), members({ x: nd.array(7, "int8") }));
  assert.throws(() => nd.loadSync(file, { keys: ["y"] }), /ValueError: .*no array 'y'/);
});

test("the limit holds for all members together, as they are unpacked", () => {
  const file = nd.savez_compressedSync(new Uint8Array(5000), new Uint8Array(5000));
  assert.throws(() => nd.loadSync(file, { max_bytes: 10_255 }), /MemoryError: .*10256/);
  assert.equal(nd.loadSync(file, { max_bytes: 10_256 }).arr_1.size, 5000);
  const claim = (size) => {
    const copy = Buffer.from(file);
    copy.writeUInt32LE(size, copy.indexOf("PK\x01\x02") + 24);
    return () => nd.loadSync(copy);
  };
  assert.throws(claim(2 ** 32 - 2), /MemoryError: .*size limit/);
  for (const size of [10 ** 9, 5129, 5127, 0]) assert.throws(claim(size), /ValueError: .*arr_0.npy.*damaged/);
});

test("a damaged archive is refused, or gives the same values", () => {
  for (const name of ["stored", "zip64 directory"]) {
    const file = fileNamed(name);
    const values = (bytes) => Object.values(nd.loadSync(bytes)).map(described);
    const expected = values(file);
    for (let at = 0; at < file.length; at++) {
      assert.throws(() => values(file.subarray(0, at)), nd.ValueError);
      try {
        assert.deepEqual(values(file.with(at, file[at] ^ 0x11)), expected);
      } catch (error) {
        assert.match(error.name, /ValueError|MemoryError/, `${name}, byte ${at}: ${error}`);
      }
    }
  }
});

testOnBoth("savez takes the values as they are at the call", async (nd, expect) => {
  const [a, b] = [nd.add([1, 2], 1), nd.add([3], 1)];
  const file = nd.savez_compressed(a, { b });
  for (const array of [a, b]) array.set("...", 0);
  const loaded = await nd.load(new Blob([await file]));
  expect([await loaded.arr_0.tolist(), await loaded.b.tolist()], [[2, 3], [4]]);
});
