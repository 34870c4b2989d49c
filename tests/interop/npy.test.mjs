// `.npy` files, against bytes that NumPy wrote (fixtures/files.py).
import assert from "node:assert/strict";
import { test } from "node:test";
import { testOnBoth, testOnGpu } from "../support/devices.mjs";
import { bytesOf, described, loads, nd, refusals, withHeader, withShape } from "./fixtures/files.mjs";

const singles = loads.filter(({ array }) => array);

test("NumPy's files load bit for bit", async () => {
  for (const { name, file, array } of singles) {
    assert.deepEqual(described(await nd.load(bytesOf(file))), array, name);
  }
});

test("save writes NumPy's bytes", async () => {
  for (const { name, file } of singles.filter(({ isOurs }) => isOurs)) {
    const array = nd.loadSync(bytesOf(file));
    assert.deepEqual([await nd.save(array), nd.saveSync(array)], [bytesOf(file), bytesOf(file)], name);
  }
});

test("a file is bytes at any offset, a buffer, a Blob or a Response", async () => {
  const { file, array } = singles.find(({ name }) => name === "complex128");
  const bytes = bytesOf(file);
  const shifted = Uint8Array.of(0, ...bytes).subarray(1);
  for (const source of [shifted, bytes.buffer, new Blob([bytes]), new Response(bytes)]) {
    assert.deepEqual(described(await nd.load(source)), array);
  }
  await assert.rejects(nd.load(new Response("gone", { status: 404 })), /ValueError: load: .*404/);
  await assert.rejects(nd.load("x.npy"), /TypeError: load: expected the bytes/);
  await assert.rejects(nd.load(bytes, { mmap_mode: "r" }), /TypeError: .*mmap_mode/);
});

test("what ndweb cannot hold is refused by name", async () => {
  for (const { message, file } of refusals) {
    await assert.rejects(nd.load(bytesOf(file)), { name: "ValueError", message: RegExp(message) });
  }
  const future = withShape("()").with(6, 4);
  assert.throws(() => nd.loadSync(future), /version 4\.0/);
});

test("a file that is cut short anywhere is refused", () => {
  const bytes = bytesOf(singles[0].file);
  for (let length = 0; length < bytes.length; length++) {
    const message = length < 6 ? /not a \.npy file/ : /truncated/;
    assert.throws(() => nd.loadSync(bytes.subarray(0, length)), { name: "ValueError", message });
  }
});

test("a malformed header is refused", () => {
  const shapes = ["(3)", "(-1,)", "(1.0,)", "[1]", "(1 1)", "(,)", "(1,), 'x': 1", "(1,)} {"];
  const files = [...shapes.map((shape) => withShape(shape)), withHeader("{'descr': '<f8'}")];
  for (const file of files) assert.throws(() => nd.loadSync(file), /ValueError: .*malformed/);
});

test("a claim beyond the limit is refused before any allocation", async () => {
  for (const shape of ["(1073741824,)", "(4294967296, 4294967296)", `(${"9".repeat(40)},)`]) {
    assert.throws(() => nd.loadSync(withShape(shape)), /MemoryError: .*limit of 1073741824/);
  }
  assert.throws(() => nd.loadSync(withShape("(1000000000,)")), /truncated: it has 8 of/);
  const file = nd.saveSync(new Uint8Array(100));
  assert.equal(nd.loadSync(file, { max_bytes: 228 }).size, 100);
  await assert.rejects(nd.load(file, { max_bytes: 227 }), /MemoryError: .*228/);
  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(file) });
  await assert.rejects(nd.load(new Response(endless), { max_bytes: 1000 }), /MemoryError: .*1000/);
});

test("latin1 gives a character for each byte of a string", () => {
  const { file } = refusals.find(({ message }) => message.includes("latin1"));
  assert.deepEqual(nd.loadSync(bytesOf(file), { encoding: "latin1" }), ["caf\xe9", "\x80\0\xff"]);
  assert.throws(() => nd.loadSync(bytesOf(file), { encoding: "ascii" }), /ValueError: .*utf-8/);
});

test("strings that take little room in a file, and too much in JavaScript, are refused at once", () => {
  const claims = [
    withShape("(1073741824,)", "<U0"),
    withShape("(1073741824, 0)", "|S1"),
    withShape("(2048, 2048)", "|S1", 2 ** 22),
    withShape(`(65536${", 1".repeat(63)})`, "|S1", 2 ** 16),
    withShape("(0,)", "<U4294967296"),
  ];
  for (const file of claims) assert.throws(() => nd.loadSync(file), /MemoryError: .*exceed.* limit/);
  assert.throws(() => nd.loadSync(withShape("()", "<U1073741824")), /MemoryError: .*max_bytes/);
  assert.equal(nd.loadSync(withShape("()", "|S1000000", 1e6)), "\x07".repeat(1e6));
});

test("save refuses strings that the file would not give back", () => {
  for (const ragged of [[["a"], "b"], [["a"], ["b", "c"]]]) assert.throws(() => nd.saveSync(ragged), /ValueError: .*ragged/);
  for (const mixed of [["a", 1], ["a", ["b"]], [1, "a"]]) assert.throws(() => nd.saveSync(mixed), nd.TypeError);
  assert.throws(() => nd.saveSync(["😀".slice(0, 1)]), /ValueError: .*half a surrogate pair/);
  assert.equal(nd.loadSync(nd.saveSync("\ufffd😀")), "\ufffd😀");
  assert.throws(() => nd.saveSync(["x".repeat(2 ** 15), ...Array(2 ** 15).fill("")]), nd.MemoryError);
});

test("any byte but 0 is true", () => {
  assert.equal(nd.loadSync(withShape("(8,)", "|b1")).sum().itemSync(), 8);
});

testOnBoth("save takes any view, as it is at the call", async (nd, expect) => {
  const a = nd.arange(6).reshape(2, 3).add(1);
  const files = [a.T, a.get("::-1", "::2"), nd.broadcast_to(a.get(0, 0), [2])].map((view) => nd.save(view));
  a.set("...", 0);
  const values = await Promise.all(files.map(async (file) => (await nd.load(await file)).tolist()));
  expect(values, [[[1, 4], [2, 5], [3, 6]], [[4, 6], [1, 3]], [1, 1]]);
});

testOnGpu("saveSync needs the values on the host", async (nd, expect) => {
  await expect.throws(() => nd.saveSync(nd.add([1], 1)), "DeviceError", /await save/);
});
