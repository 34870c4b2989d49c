// `.npz` files, against bytes that NumPy wrote (fixtures/files.py) and against zlib.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import * as raw from "ndweb/wasm";
import { testOnBoth } from "../support/devices.mjs";
import { bytesOf, described, fromFinder, loads, nd, partlyReadable, withShape } from "./fixtures/files.mjs";

const archives = loads.filter(({ arrays }) => arrays);
const fileNamed = (wanted) => bytesOf(archives.find(({ name }) => name === wanted).file);
const members = (arrays) => Object.entries(arrays).map(([name, array]) => [name, described(array)]);
const pickled = () => bytesOf(partlyReadable[0].file);

/** A zip archive of stored entries, each `[path, bytes]`. */
function zipped(entries) {
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const [locals, directory] = [[], []];
  for (const [path, bytes] of entries) {
    const shared = Buffer.concat([Buffer.of(20, 0), words(0, 0, crc32(bytes), bytes.length, bytes.length, path.length)]);
    const offset = words(Buffer.concat(locals).length);
    directory.push(Buffer.from("PK\x01\x02\x14\0"), shared, Buffer.alloc(10), offset, Buffer.from(path));
    locals.push(Buffer.from("PK\x03\x04"), shared, Buffer.from(path), bytes);
  }
  const parts = [Buffer.concat(locals), Buffer.concat(directory)];
  const end = words(0x06054b50, 0, entries.length * 0x10001, parts[1].length, parts[0].length);
  return Buffer.concat([...parts, end, Buffer.alloc(2)]);
}

test("NumPy's archives load bit for bit, in order", async () => {
  for (const { name, file, arrays } of archives) {
    assert.deepEqual(members(await nd.load(bytesOf(file))), Object.entries(arrays), name);
  }
});

test("savez writes NumPy's bytes", async () => {
  const { arr_0, ...named } = nd.loadSync(fileNamed("stored"));
  assert.deepEqual(await nd.savez(arr_0, named), fileNamed("stored"));
  for (const name of ["no members", "strings", "odd names"]) {
    assert.deepEqual(nd.savezSync(nd.loadSync(fileNamed(name))), fileNamed(name), name);
  }
});

test("a trailing object names arrays, unless it is an operand", () => {
  const names = (...values) => Object.keys(nd.loadSync(nd.savezSync(...values)));
  const data = Int8Array.of(1, 2);
  assert.deepEqual(names(1, { data, shape: [2] }), ["arr_0", "arr_1"]);
  assert.deepEqual(names({ data, shape: [2], indptr: [0] }), ["data", "shape", "indptr"]);
  assert.deepEqual(names({ data: nd.array(data), shape: [2] }), ["data", "shape"]);
  assert.deepEqual(names({ 0: data, names: data }), ["0", "names"]);
  assert.throws(() => names(1, { arr_0: 2 }), /ValueError: savez: two arrays are named 'arr_0'/);
  for (const name of ["a\0b", "a\\b", "__MACOSX/._a"]) assert.throws(() => names({ [name]: 2 }), /cannot be the name/);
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

test("the members of SciPy's files make the matrix again", async () => {
  const builders = {
    csr: ({ data, indices, indptr, shape }) => nd.sparse.csr_array([data, indices, indptr], { shape }),
    csc: ({ data, indices, indptr, shape }) => nd.sparse.csr_array([data, indices, indptr], { shape: shape.flip() }).T,
    coo: ({ data, row, col, shape }) => nd.sparse.csr_array([data, [row, col]], { shape }),
  };
  for (const name of ["csr_array", "csr_matrix", "csc_array", "coo_array"]) {
    const loaded = await nd.load(fileNamed(name));
    const { dense } = archives.find((archive) => archive.name === name);
    assert.deepEqual(await builders[loaded.format](loaded).toarray().tolist(), dense, name);
    assert.deepEqual(members(await nd.load(await nd.savez(loaded))), members(loaded), name);
  }
});

test("a member that cannot be represented raises only when it is read", async () => {
  for (const { message, file } of partlyReadable) {
    const loaded = await nd.load(bytesOf(file));
    const { x, label } = loaded;
    assert.deepEqual([x.itemSync(), label, Object.keys(loaded)], [7, "seven", ["x", "odd", "label"]], message);
    assert.throws(() => loaded.odd, nd.ValueError);
    assert.throws(() => loaded.odd, { message: RegExp(`^load: odd.*${message}`) });
  }
  const encrypted = zipped([["a.npy", nd.saveSync(1)]]);
  encrypted[6] = encrypted[encrypted.indexOf("PK\x01\x02") + 8] = 1;
  const loaded = nd.loadSync(encrypted);
  assert.throws(() => loaded.a, /ValueError: .*encrypted/);
});

test("an archive with such a member can be shown and kept, and is never copied without it", async () => {
  const loaded = nd.scope(() => nd.loadSync(pickled()));
  assert.equal(loaded.x.itemSync(), 7);
  assert.match(inspect(loaded), /odd: \[Getter.*label: 'seven'/s);
  assert.throws(() => ({ ...loaded }), /pickled/);
  await assert.rejects(async () => nd.savez(loaded), /pickled/);
  loaded.odd = [1];
  assert.deepEqual(nd.loadSync(nd.savezSync(loaded)).odd.tolistSync(), [1]);
  const other = nd.loadSync(pickled());
  delete other.odd;
  assert.deepEqual(Object.keys(nd.loadSync(nd.savezSync(other))), ["x", "label"]);
});

test("no name of an unreadable member upsets the object or its promise", async () => {
  const names = ["then", "__proto__", "constructor", "toString"];
  const loaded = await nd.load(zipped([...names.map((name) => [name, Buffer.from("text")]), ["x.npy", nd.saveSync([1])]]));
  assert.deepEqual([Object.keys(loaded), Object.getPrototypeOf(loaded)], [[...names, "x"], Object.prototype]);
  assert.equal(nd.scope(() => loaded).x.itemSync(), 1);
  for (const name of names) assert.throws(() => loaded[name].shape, { name: "ValueError", message: RegExp(`${name}: not a`) });
});

test("ndweb/wasm gives plain data for every member", async () => {
  const [x, odd, label] = await raw.load(pickled());
  assert.deepEqual(x, ["x", { data: Int8Array.of(7), shape: [], dtype: "int8" }]);
  assert.deepEqual(odd, ["odd", { error: "ValueError", message: "load: odd.npy: the object (pickled) dtype '|O' is not supported" }]);
  assert.deepEqual(label, ["label", { strings: "seven" }]);
  assert.deepEqual(await raw.load(await raw.save([["a", "b"]])), { strings: [["a", "b"]] });
});

test("folders, and the files that macOS adds, are not members", () => {
  assert.deepEqual(members(nd.loadSync(bytesOf(fromFinder))), members({ "run/μ": nd.array([1.5, 2]) }));
  const fromPowerShell = zipped([["run\\", Buffer.of()], ["run\\x.npy", nd.saveSync(1)]]);
  assert.deepEqual(Object.keys(nd.loadSync(fromPowerShell)), ["run\\x"]);
});

test("keys chooses members", () => {
  assert.deepEqual(members(nd.loadSync(pickled(), { keys: ["x"] })), members({ x: nd.array(7, "int8") }));
  assert.throws(() => nd.loadSync(pickled(), { keys: ["y"] }), /ValueError: .*no array 'y'/);
});

test("the members share one limit on strings, and those past it fail alone", () => {
  const many = withShape("(600000, 1, 1, 1)", "<U0", 0);
  const loaded = nd.loadSync(zipped([["a.npy", many], ["b.npy", many], ["c.npy", nd.saveSync("few")], ["x.npy", nd.saveSync([1])]]));
  assert.deepEqual([loaded.a.length, loaded.a.at(-1), loaded.c, loaded.x.itemSync()], [600_000, [[[""]]], "few", 1]);
  assert.throws(() => loaded.b, /MemoryError: load: b.npy: .*limit of 4194304/);
});

test("a directory and a local header that disagree on a name are refused", () => {
  const file = Buffer.from(nd.savezSync({ first: [1], second: [2] }));
  const changes = [[file.indexOf("second"), "r"], [file.lastIndexOf("second"), "r"], [file.lastIndexOf("npy") + 2, "/"]];
  for (const [at, letter] of changes) {
    const changed = file.with(at, letter.charCodeAt(0));
    assert.throws(() => nd.loadSync(changed), /ValueError: .*in its directory and '.econd.npy' in its own header/);
  }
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
    const values = (bytes) => members(nd.loadSync(bytes));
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
  const file = nd.savez_compressed(a, { b, name: "two" });
  for (const array of [a, b]) array.set("...", 0);
  const loaded = await nd.load(new Blob([await file]));
  expect([await loaded.arr_0.tolist(), await loaded.b.tolist(), loaded.name], [[2, 3], [4], "two"]);
});
