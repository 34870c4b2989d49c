// `.npy` files, against bytes that NumPy wrote (fixtures/files.py).
import assert from "node:assert/strict";
import { test } from "node:test";
import { testOnBoth, testOnGpu } from "../support/devices.mjs";
import { bytesOf, described, loads, nd, refusals } from "./fixtures/files.mjs";

const singles = loads.filter(({ array }) => array);

function withHeader(header, size = 8) {
  const start = [0x93, ...Buffer.from("NUMPY"), 1, 0, header.length % 256, header.length >> 8];
  return Uint8Array.of(...start, ...Buffer.from(header), ...new Uint8Array(size).fill(7));
}
const withShape = (shape, descr = "|u1") =>
  withHeader(`{'descr': '${descr}', 'fortran_order': False, 'shape': ${shape}}`);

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
