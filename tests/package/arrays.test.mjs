// What the conformance cases cannot express: aliases, attributes, shared memory, callbacks and gradients of folds.
import { testOnBoth, testOnCpu } from "../support/devices.mjs";

testOnCpu("an alias is its function, as an export, a method and a name for call", async (nd, expect) => {
  const aliases = {
    concat: "concatenate", permute_dims: "transpose", true_divide: "divide", absolute: "abs", conjugate: "conj",
    acos: "arccos", acosh: "arccosh", asin: "arcsin", asinh: "arcsinh", atan: "arctan", atan2: "arctan2", atanh: "arctanh",
    mod: "remainder", pow: "power", around: "round", degrees: "rad2deg", radians: "deg2rad", amax: "max", amin: "min",
    bitwise_invert: "invert", bitwise_not: "invert", bitwise_left_shift: "left_shift", bitwise_right_shift: "right_shift",
  };
  for (const [alias, name] of Object.entries(aliases)) expect([typeof nd[alias], nd[alias] === nd[name]], ["function", true], alias);
  for (const name of ["matmul", "matrix_transpose", "tensordot"]) expect(nd.linalg[name] === nd[name], true, name);
  expect(await nd.array({ re: 1, im: 2 }).conjugate().item(), { re: 1, im: -2 });
  expect(await nd.call("amax", [1, 5]).item(), 5);
  expect(await nd.call("subtract.reduce", [1, 5]).item(), -4);
  expect(await nd.pow.outer([2, 3], [2]).tolist(), [[4], [9]]);
});

testOnBoth("attributes describe a view", async (nd, expect, device) => {
  const a = nd.array([[0, 1, 2], [3, 4, 5]], "int32").to_device(device).add(0);
  const view = a.T.get("::-2");
  expect([view.itemsize, view.nbytes, view.strides, a.strides], [4, 16, [-8, 12], [12, 4]]);
  expect([a.base, view.base === a, a.view().base === a, view.copy().base], [null, true, true, null]);
  expect(await a.mT.tolist(), [[0, 3], [1, 4], [2, 5]]);
  await expect.throws(() => a.get(0).mT, "ValueError", /fewer than 2 axes/);
  a.flat[4] = 9;
  expect(await a.T.flat.tolist(), [0, 3, 1, 9, 2, 5]);
  await expect.throws(() => (a.T.flat[0] = 1), "ValueError", /read-only/);
  await expect.throws(() => (a.strides = [4, 4]), "TypeError", /cannot be assigned/);
  await expect.throws(() => nd.jit((x) => x.strides)(a), "TypeError", /lazy/);
  await expect.throws(() => nd.jit((x) => x.ravel("K"))(a), "TypeError", /no layout/);
});

testOnBoth("a view under another dtype shares its bytes", async (nd, expect, device) => {
  for (const length of [4, 40000]) {
    const floats = nd.ones([length], "float32").to_device(device).multiply(2);
    const [words, bytes] = [floats.view("uint32"), floats.view("uint8")];
    expect(await words.get(0).item(), 0x40000000);
    bytes.set(["3::4"], 0xc0);
    expect(await floats.get(-1).item(), -2);
    nd.right_shift(words, 30, words);
    expect(await bytes.get(":5").tolist(), [3, 0, 0, 0, 3]);
    // What was known of the integers' range ends with a write under the other dtype.
    expect(await words.add(1).get(0).item(), 4);
    bytes.fill(255);
    await expect.fails(() => words.add(1).data(), "ValueError", /overflows/);
    words.fill(0);
    bytes.set([":4"], [1, 2, 3, 4]);
    nd.copyto(words, bytes.get(`:${length}`));
    expect(await words.get(":4").tolist(), [1, 2, 3, 4]);
  }
  await expect.throws(() => nd.zeros([2], "uint8").view("bool"), "TypeError", /astype/);
  await expect.throws(() => nd.zeros([2], "bool").view("uint8").fill(2), "ValueError", /read-only/);
});

testOnCpu("shares_memory is exact, and may_share_memory compares ranges", async (nd, expect) => {
  const a = nd.arange(24).reshape(4, 6);
  const keys = [":", "::2", "1::2", "::-3", "2:3", "3:", ":0"];
  const views = keys.flatMap((rows) => keys.map((columns) => a.get(rows, columns)));
  const wrong = views.flatMap((x) => {
    const own = new Set(x.dataSync());
    return views.filter((y) => nd.shares_memory(x.T, y) !== y.dataSync().some((value) => own.has(value)));
  });
  expect(wrong.length, 0);
  expect([nd.may_share_memory(a.get("::2"), a.get("1::2")), nd.may_share_memory(a[0], a[1]), nd.shares_memory(a, a.copy())], [true, false, false]);
  const z = nd.zeros([3], "complex64");
  expect([nd.shares_memory(z.real(), z.imag()), nd.shares_memory(z, z.imag())], [false, true]);
});

testOnBoth("functions that take a function or an iterator", async (nd, expect, device) => {
  expect(await nd.fromfunction((i, j) => i.multiply(3).add(j), [2, 2], { dtype: "int8" }).tolist(), [[0, 1], [3, 4]]);
  const naturals = (function* () {
    for (let n = 0; ; n++) yield n;
  })();
  expect([await nd.fromiter(naturals, "uint8", 3).tolist(), naturals.next().value], [[0, 1, 2], 3]);
  expect(await nd.fromiter(new Set([0.5]), "float32").tolist(), [0.5]);
  await expect.throws(() => nd.fromiter([1], "int8", { count: 2 }), "ValueError", /expected 2/);
  expect(await nd.stack(await nd.mask_indices(3, nd.triu, 1)).tolist(), [[0, 0, 1], [1, 2, 2]]);
  const x = nd.array([-2, 0, 1, 3], "float32").to_device(device);
  const pieces = (x) => nd.piecewise(x, [x.less(0), x.greater(2)], [nd.negative, nd.square, 7]);
  expect(await pieces(x).tolist(), [2, 7, 7, 9]);
  expect(await nd.grad((x) => pieces(x).sum())(x).tolist(), [-1, 0, 0, 6]);
  expect(await nd.piecewise(x, x.less(0), [5]).tolist(), [5, 0, 0, 0]);
  await expect.throws(() => nd.piecewise(x, [x.less(0)], []), "ValueError", /as many functions/);
});

testOnBoth("apply_along_axis and apply_over_axes", async (nd, expect, device) => {
  const a = nd.arange(6).reshape(2, 3).astype("float32").to_device(device);
  expect(await nd.apply_along_axis(nd.sum, 0, a).tolist(), [3, 5, 7]);
  expect(await nd.apply_along_axis(nd.roll, -1, a, 1).tolist(), [[2, 0, 1], [5, 3, 4]]);
  expect(await nd.apply_along_axis(() => 1.5, 1, a).tolist(), [1.5, 1.5]);
  const diagonals = (x) => nd.apply_along_axis(nd.diag, -2, x);
  for (const fn of [diagonals, nd.jit(diagonals), (x) => nd.vmap(diagonals)(nd.stack([x, x])).get(1)]) {
    expect(await fn(a).tolist(), [[[0, 1, 2], [0, 0, 0]], [[0, 0, 0], [3, 4, 5]]]);
  }
  expect(nd.apply_along_axis(nd.sum, 1, nd.zeros([2, 0])).shape, [2]);
  await expect.throws(() => nd.apply_along_axis(nd.sum, 0, nd.zeros([2, 0])), "ValueError", /no line/);
  await expect.throws(() => nd.apply_along_axis(nd.sum, 2, a), "AxisError", /apply_along_axis/);
  await expect.throws(() => nd.apply_along_axis(a, 0, a), "TypeError", /function/);
  expect(await nd.apply_over_axes(nd.sum, a, [0, -1]).tolist(), [[15]]);
  expect(await nd.apply_over_axes(nd.cumsum, a, 1).tolist(), [[0, 1, 3], [3, 7, 12]]);
  await expect.throws(() => nd.apply_over_axes((x) => x.sum(), a, 0), "ValueError", /keep every axis/);
});

testOnBoth("a whole number in lcm never wraps", async (nd, expect, device) => {
  const bytes = nd.array([100, 3], "int8").to_device(device);
  expect(await nd.lcm(bytes, 4).tolist(), [100, 12]);
  await expect.fails(() => nd.lcm(bytes, 7).data(), "ValueError", /overflows int8/);
  await expect.fails(() => (nd.lcm.at(bytes, [0], 7), bytes.data()), "ValueError", /overflows int8/);
});

testOnCpu("limits of 64 bits are bigints, and a bad range is named", async (nd, expect) => {
  expect([nd.iinfo(nd.int64).min === -(2n ** 63n), nd.iinfo(nd.zeros([], "uint64")).max === 2n ** 64n - 1n], [true, true]);
  expect([nd.issubdtype(nd.float32, nd.floating), nd.isdtype("int8", [nd.float32, "integral"])], [true, true]);
  for (const text of ["3", "1:", "0:x", "0:1:2:3", "0:1:j"]) await expect.throws(() => nd.mgrid(text), "ValueError", /is not a range/);
});

testOnBoth("a whole number in at never wraps", async (nd, expect, device) => {
  const bytes = nd.array([9, 5], "uint8").to_device(device);
  await expect.fails(() => (nd.subtract.at(bytes, [1, 1], 3), bytes.data()), "ValueError", /overflows uint8/);
  await expect.throws(() => nd.floor_divide.at(nd.arange(2), [0], 0), "ValueError", /division by zero/);
});

testOnBoth("folds and masks have gradients, and can be mapped", async (nd, expect, device) => {
  const x = nd.array([3, 4, 2], "float32").to_device(device);
  const slopes = async (fn) => (await nd.grad((x) => fn(x).sum())(x).tolist()).map((slope) => Math.round(slope * 1e4) / 1e4 + 0);
  expect(await slopes((x) => nd.subtract.reduce(x)), [1, -1, -1]);
  expect(await slopes((x) => nd.divide.reduce(x)), [0.125, -0.0937, -0.1875]);
  expect(await slopes((x) => nd.maximum.accumulate(x)), [1, 2, 0]);
  expect(await slopes((x) => nd.hypot.reduce(x.get(":2"))), [0.6, 0.8, 0]);
  expect(await slopes((x) => nd.multiply.reduceat(x, [0, 2])), [4, 3, 1]);
  expect(await slopes((x) => nd.sqrt(x.subtract(3), { where: x.greater(3) })), [0, 0.5, 0]);
  expect(await slopes((x) => x.mean({ where: [true, false, true] })), [0.5, 0, 0.5]);
  expect(await nd.vmap((row) => nd.remainder.reduce(row))(nd.array([[17, 10, 4], [9, 5, 3]])).tolist(), [3, 1]);
});

testOnCpu("isdtype takes its parameters by name", async (nd, expect) => {
  expect([nd.isdtype("int8", { kind: "integral" }), nd.isdtype({ dtype: nd.int8, kind: ["bool", "real floating"] })], [true, false]);
});

// NumPy 2.4 lacks these parameters, which the Array API standard has. NumPy 2.5's release notes put NaN last.
testOnCpu("a descending sort keeps ties in order, and fftfreq takes a dtype", async (nd, expect) => {
  const [a, descending] = [nd.array([[1, 3], [2, 3], [1, 0]]), true];
  expect(await nd.sort(a, 0, { descending }).tolist(), [[2, 3], [1, 3], [1, 0]]);
  expect(await nd.argsort(a, 0, { descending }).tolist(), [[1, 0], [0, 1], [2, 2]]);
  expect(await nd.argsort(a, null, { descending }).tolist(), [1, 3, 2, 0, 4, 5]);
  expect(await nd.array([1, NaN, 2]).sort({ descending }).tolist(), [2, 1, NaN]);
  expect(await nd.argsort([3, NaN, 1], { descending }).tolist(), [0, 2, 1]);
  expect(await nd.sort(nd.array([0, -128, 127], "int8"), { descending }).tolist(), [127, 0, -128]);
  const frequencies = nd.fft.rfftfreq(4, { dtype: "float32" });
  expect([frequencies.dtype, await frequencies.tolist()], ["float32", [0, 0.25, 0.5]]);
  await expect.throws(() => nd.fft.fftfreq(4, { dtype: "int32" }), "TypeError", /dtype/);
});
