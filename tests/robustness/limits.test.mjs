// Beyond each limit in docs/memory.md comes a MemoryError or a ValueError, and the next call works.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

const ones = (count) => Array(count).fill(1);
const nested = (depth) => ones(depth).reduce((inner) => [inner], 1);
/** A view that holds one element. */
const spread = (shape, dtype = "float64") => nd.broadcast_to(nd.ones([], dtype), shape);
const rng = () => nd.random.default_rng(1);

/** Each call must be refused with the class of error, without keeping memory. */
function refuses(name, Class, calls, message = /./) {
  test(name, () => {
    for (const call of calls) {
      const held = nd.stats().cpu_bytes;
      assert.throws(() => nd.scope(call), (error) => error instanceof Class && message.test(error.message), String(call));
      assert.ok(nd.stats().cpu_bytes <= held, `${call} keeps memory`);
      assert.equal(nd.scope(() => nd.arange(1000).sum().itemSync()), 499500, `after ${call}`);
    }
  });
}

test("what is just within a limit works", () => {
  assert.equal(nd.zeros(ones(64)).ndim, 64);
  assert.equal(nd.array(nested(64)).ndim, 64);
  assert.equal(spread([2 ** 31 - 1]).get(-1).itemSync(), 1);
});

refuses("more than 64 axes", nd.ValueError, [
  () => nd.zeros(ones(65)),
  () => nd.array(nested(65)),
  () => nd.array(nested(100_000)),
  () => nd.array([nd.zeros(ones(64))]),
  () => nd.expand_dims(nd.zeros(ones(64)), 0),
  () => nd.expand_dims(1, [...ones(2 ** 18).keys()]),
  () => nd.stack([nd.zeros(ones(64))]),
  () => nd.zeros(ones(64)).get(null),
  () => nd.tensordot(nd.zeros(ones(33)), nd.zeros(ones(32)), 0),
  () => nd.expand_dims(nd.placeholder("x", ones(64)), 0),
]);

const list = [];
list.push(list, list);
const options = {};
options.axis = options;
refuses("a list or an object that contains itself", nd.ValueError, [
  () => nd.array(list),
  () => nd.concatenate(list),
  () => nd.zeros(list),
  () => nd.sum([1], options),
  () => nd.jit((x) => x)(list),
  () => nd.grad((x) => x)(list),
  () => nd.random.default_rng(list),
]);

refuses("more than 2^31 - 1 elements", nd.MemoryError, [
  () => spread([2 ** 31]),
  () => spread([1e6, 1e6]),
  () => nd.add(spread([1e6, 1]), spread([1e6])),
  () => nd.where(spread([1e6, 1], "bool"), spread([1e6]), 0),
  () => nd.broadcast_arrays(spread([1e6, 1]), spread([1e6])),
  () => nd.outer(spread([1e6]), spread([1e6])),
  () => nd.matmul(spread([1e6, 1]), spread([1, 1e6])),
  () => nd.einsum("i,j", spread([1e6]), spread([1e6])),
  () => nd.kron(spread([1e6]), spread([1e6])),
  () => nd.meshgrid(spread([1e6]), spread([1e6])),
  () => nd.zeros([2, 2]).get(spread([1e6, 1], "int8"), spread([1e6], "int8")),
  () => nd.concatenate(ones(3).map(() => spread([2 ** 30], "int8"))),
  () => nd.jit(nd.add)(spread([1e6, 1]), spread([1e6])),
]);

refuses("shapes whose product wraps in 32 bits", nd.MemoryError, [
  () => nd.zeros([2 ** 16, 2 ** 16]),
  () => nd.zeros([2 ** 32 + 1]),
  () => nd.zeros([0, 2 ** 32]),
  () => nd.tile([1], [2 ** 16, 2 ** 16]),
  () => nd.indices([2 ** 16, 2 ** 16]),
]);

refuses("shapes whose product wraps in 64 bits", nd.ValueError, [
  () => nd.zeros([2 ** 32, 2 ** 32]),
  () => nd.zeros(ones(64).fill(2)),
  () => nd.zeros(0).reshape([2 ** 32, 2 ** 32]),
  () => nd.zeros(2).reshape([2n ** 63n - 1n, 2n ** 63n - 1n, 2]),
  () => nd.pad([1], 2n ** 63n - 1n),
  () => nd.repeat([1, 2, 3, 4], 2n ** 62n),
  () => nd.eye(2 ** 32),
]);

refuses("more than 2 GiB in an array", nd.MemoryError, [
  () => nd.zeros(2 ** 28),
  () => nd.zeros(2 ** 28, "complex128"),
  () => spread([2 ** 30]).copy(),
  () => spread([2 ** 30], "int8").astype("int32"),
  () => spread([2 ** 30]).dataSync(),
  () => nd.sort(spread([2 ** 30])),
  () => nd.cumsum(spread([2 ** 30])),
], /2 GiB/);

// A graph holds the arrays in the module. Idle ones would be moved out.
refuses("more than 4 GiB in the module", nd.MemoryError, [
  () => ones(3).map(() => nd.placeholder("x", []).add(nd.empty(1.8e8))),
], /unable to allocate/);

refuses("more than 2^25 entries in lists", nd.MemoryError, [
  () => nd.array(Array(2 ** 25 + 1)),
  () => nd.array(Array(2 ** 32 - 1)),
  () => nd.array([ones(10), Array(2 ** 25 - 10)]),
  () => nd.array([Array(2 ** 25 - 1000).fill(nd.ones(1), 0, 100)]),
  () => nd.array([Array(2 ** 25 - 1000).fill(Int8Array.of(1), 0, 100)]),
  () => nd.array(Array(2 ** 20).fill("a".repeat(2 ** 20))),
], /too many entries/);

const shared = ones(40).reduce((inner) => [inner, inner], 1);
refuses("more than 2^20 entries in the arguments of a traced function", nd.MemoryError, [
  () => nd.jit((x) => x)(shared),
  () => nd.grad((x) => x)(Array(2 ** 32 - 1)),
], /too many entries/);

refuses("more than 2^26 entries from tolist", nd.MemoryError, [
  () => spread([2 ** 26 + 1], "int8").tolistSync(),
  () => nd.zeros([2 ** 30, 0]).tolistSync(),
]);

refuses("more than 2^20 subarrays", nd.MemoryError, [
  () => nd.unstack(spread([2 ** 20 + 1])),
  () => nd.stack(spread([2 ** 20 + 1])),
  () => nd.stack(ones(2 ** 20 + 1)),
  () => nd.array([nd.ones([])].concat(ones(2 ** 20))),
  () => nd.array_split([1], 2 ** 20 + 1),
]);

refuses("more than 2^19 operations in graphs", nd.MemoryError, [
  () => {
    let x = nd.placeholder("x", [1]);
    for (let step = 0; step <= 2 ** 19; step++) x = x.negative();
  },
]);

refuses("a huge order of differences along a symbolic length", nd.TypeError, [
  () => nd.diff(nd.placeholder("x", [nd.size_param("n")]), 2 ** 40),
], /symbolic/);

for (const huge of [2 ** 31, 2 ** 32 + 1, 1e12]) {
  const PAD_MODES = ["constant", "edge", "wrap", "reflect", "symmetric", "linear_ramp", "mean", "median"];
  refuses(`a pad width or an FFT length of ${huge}`, nd.MemoryError, [
    ...PAD_MODES.map((mode) => () => nd.pad([1, 2], huge, mode)),
    () => nd.pad([1, 2], huge, "reflect", { reflect_type: "odd" }),
    ...["fft", "ifft", "rfft", "irfft"].map((name) => () => nd.fft[name]([1, 2], huge)),
    () => nd.fft.fft2([[1, 2]], [2, huge]),
    () => nd.fft.fftfreq(huge),
  ]);

  refuses(`a count of ${huge}`, nd.MemoryError, [
    () => nd.repeat([1, 2], huge),
    () => nd.repeat([1, 2], [huge, 1]),
    () => nd.tile([1, 2], huge),
    () => nd.eye(huge, 1),
    () => nd.arange(huge),
    () => nd.linspace(0, 1, huge),
    () => nd.bincountSync([huge]),
    () => nd.bincountSync([1], { minlength: huge }),
    () => nd.histogram([1, 2], huge),
    () => rng().random(huge),
    () => rng().normal(0, 1, huge),
    () => rng().integers(0, 5, huge),
    () => rng().permutation(huge),
    () => rng().choice(5, huge),
  ]);
}
