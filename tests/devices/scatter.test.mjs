// Scatters and sorts on the GPU, against the CPU, for each way in which updates can meet.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { onGpu } from "../support/resident.mjs";
import { seeded } from "../support/seeded.mjs";

const { below, pick } = seeded(20);
const tabulate = (length, value) => nd.array(Float64Array.from({ length }, (_, i) => value(i))).to_device("cpu");
const indices = (count, index) => tabulate(count, index).astype("int32");
const whole = (count, dtype) => tabulate(count, () => below(7) - 3).astype("int64").astype(dtype);
const real = (count, dtype) => tabulate(count, () => (below(2 ** 30) - 2 ** 29) * 2 ** (below(20) - 40)).astype(dtype);

/** A copy of the target, once `update` has been made to it. */
const after = (update) => (target, at, values) => {
  const copy = target.copy();
  update(copy, at, values);
  return copy;
};

async function assertSameBits(work, inputs, message) {
  assert.deepEqual(await (await onGpu(work, inputs)).tobytes(), await work(...inputs).tobytes(), message);
}

// The size of the target, the number of updates, and the index of each.
const PATTERNS = {
  "one update": [5, 1, () => 3],
  "a few for each element": [3001, 5000, () => below(3001)],
  "a few, far apart": [2 ** 20, 900, () => 1024 * below(300)],
  "64 for each element": [40, 2560, (i) => i % 40],
};
const CROWDED = {
  "65 for one element": [2, 65, () => 1],
  "all for one element": [3, 270_000, () => 2],
  "many for some, and few for the others": [700, 9000, () => below(below(2) ? 700 : 5)],
  "the same, far apart": [2 ** 20, 9000, () => 1024 * below(below(2) ? 700 : 5)],
};

test("the last write wins", async () => {
  for (const [name, [size, count, index]] of Object.entries({ ...PATTERNS, ...CROWDED })) {
    for (const dtype of ["uint8", "float32", "complex128"]) {
      await assertSameBits(after(nd.put), [nd.ones(size, dtype).to_device("cpu"), indices(count, index), tabulate(count, (i) => i).astype("int32").astype(dtype)], `${name}, ${dtype}`);
    }
  }
});

test("up to 64 updates of an element are rounded as in NumPy's order", async () => {
  for (const [name, [size, count, index]] of Object.entries(PATTERNS)) {
    for (const dtype of ["float16", "float32", "float64"]) {
      await assertSameBits(after(nd.add.at), [nd.full(size, 0.1, dtype).to_device("cpu"), indices(count, index), real(count, dtype)], `${name}, ${dtype}`);
    }
  }
});

test("each update counts once, however many meet", async () => {
  for (const [name, [size, count, index]] of Object.entries({ ...PATTERNS, ...CROWDED })) {
    for (const [ufunc, dtype] of [[nd.add, "int8"], [nd.add, "int32"], [nd.add, "int64"], [nd.add, "float32"], [nd.bitwise_xor, "uint64"]]) {
      await assertSameBits(after(ufunc.at), [nd.ones(size, dtype).to_device("cpu"), indices(count, index), whole(count, dtype)], `${name}, ${dtype}`);
    }
  }
});

test("sums keep infinities, NaN, subnormals and the sign of zero", async () => {
  for (const count of [3, 30, 300]) {
    const kinds = [[-0], [0, -0], [1e-45, -0], [Infinity, 1], [Infinity, -Infinity, 1], [NaN, 1], [3e38]];
    const inputs = [nd.full(7, -0, "float32").to_device("cpu"), indices(7 * count, (i) => i % 7), tabulate(7 * count, (i) => pick(kinds[i % 7])).astype("float32")];
    assert.deepEqual(await (await onGpu(after(nd.add.at), inputs)).tolist(), await after(nd.add.at)(...inputs).tolist());
  }
});

test("a long sum is the same on each run, and as accurate as a tree", async () => {
  const inputs = [nd.zeros(3, "float32"), indices(100_000, () => below(3)), real(100_000, "float32").abs()];
  const sums = () => onGpu(after(nd.add.at), inputs).then((result) => result.tolist());
  const [first, exact] = [await sums(), await nd.bincountSync(inputs[1], inputs[2]).tolist()];
  assert.deepEqual([await sums(), await sums()], [first, first]);
  first.forEach((sum, at) => assert.ok(Math.abs(sum / exact[at] - 1) < 1e-6));
});

test("a few writes to a large target take little scratch memory", async () => {
  const target = nd.zeros(2 ** 22, "float32").to_device("webgpu");
  const device = nd.gpu_device();
  const [createBuffer, sizes] = [device.createBuffer.bind(device), []];
  // The first write copies the contents, which the array on the host shares.
  target.set([0], 1);
  await target.get(0).item();
  device.createBuffer = (descriptor) => (sizes.push(descriptor.size), createBuffer(descriptor));
  nd.add.at(target, [7, 2 ** 22 - 1, 7], Float32Array.of(1, 2, 3));
  nd.put(target, [2 ** 21], [5]);
  assert.deepEqual(await target.take([7, 2 ** 21, 2 ** 22 - 1]).tolist(), [4, 5, 2]);
  delete device.createBuffer;
  assert.ok(Math.max(0, ...sizes) < 2 ** 16, `${sizes}`);
});

test("sorts are stable, at lengths around those of the runs", async () => {
  for (const length of [2, 17, 1000, 1025]) {
    const keys = tabulate(3 * length, () => pick([NaN, -0, 0, -Infinity, below(50)])).reshape(3, length);
    for (const sort of [nd.sort, nd.argsort]) await assertSameBits((x) => sort(x, { kind: "stable" }), [keys], `${length}`);
  }
});
