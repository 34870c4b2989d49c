// How a text meets JavaScript: its bindings, its results, ndweb's names, the transforms and the devices.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";
import { testOnBoth, testOnCpu, testOnGpu } from "../support/devices.mjs";

await nd.init({ device: "cpu" });

test("every function and constant of NumPy's and SciPy's that ndweb has is a name", () => {
  const NOT_NUMPY = new Set(`init stats scope evaluate evaluate_async on_device_lost NDArray Size call infer_backend to_ndarray to_numpy register_alias
    register_backend register_function gpu_device gpu_buffer from_gpu_buffer jit compile cond index_lambda scan while_loop fori_loop vmap grad
    value_and_grad vjp jvp jacfwd jacrev hessian checkpoint custom_jvp custom_vjp tree_map`.split(/\s+/));
  const missing = [];
  function visit(owner, prefix) {
    for (const [key, value] of Object.entries(owner)) {
      if (NOT_NUMPY.has(prefix + key) || /Error$|^prototype$/.test(key) || typeof value === "symbol") continue;
      try {
        const found = nd.evaluate(`np.${prefix}${key}`);
        assert.ok(Object(value) === value ? typeof found === typeof value : Object.is(found, value));
        if (Object(value) === value) visit(value, `${prefix}${key}.`);
      } catch {
        missing.push(prefix + key);
      }
    }
  }
  visit(nd, "");
  assert.deepEqual(missing, []);
});

testOnBoth("literals are Python's, and a bound number is JavaScript's", async (nd, expect) => {
  const names = { u: nd.array([100, 200], "uint8"), f: nd.ones(2, "float32"), two: 2, big: 2n };
  const dtypes = {
    "u * 2": "uint8", "u * 2.0": "float64", "u * 2j": "complex128", "f * 2.0": "float32", "f * 2j": "complex64", "u * big": "uint8",
    "u // two": "uint8", "u * (two / 1)": "float64", "u * (two * 1.0)": "float64", "u * 2 ** -1": "float64", "u * u.size": "uint8",
    "np.arange(3)": "int64", "np.arange(3.0)": "float64", "np.array([1, 2])": "int64", "np.array([1, 2.])": "float64", "np.array([two])": "float64",
    "np.full(2, 7)": "int64", "np.full(2, two)": "float64", "np.where(u > 0, 1, 0)": "int64", "np.where(u > 0, u, 0.0)": "float64",
    "f * abs(-2.5)": "float32", "f * np.abs(-2.5)": "float64", "u * f[0].item()": "float64", "f * 10 ** 40": "float32", "np.zeros(2, int)": "int64",
  };
  for (const [text, dtype] of Object.entries(dtypes)) expect((await nd.evaluate_async(text, names)).dtype, dtype, text);
  expect(await nd.evaluate("u * 2", names).tolist(), [200, 144]);
  await expect.fails(() => nd.evaluate("u * two", names).tolist(), "ValueError", /overflows uint8/);
  await expect.fails(() => nd.evaluate("u[...] = u + 1 - two * 60", names) ?? names.u.tolist(), "ValueError", /overflows uint8/);
  expect(await names.u.tolist(), [100, 200]);
});

testOnCpu("results are JavaScript's values", async (nd, expect) => {
  const a = nd.ones([2, 3]);
  expect(nd.evaluate("1, 2.0, 2 ** 70, 1j, None, True, 'x', [a.shape]", { a }), [1, 2, 2n ** 70n, { re: 0, im: 1 }, null, true, "x", [[2, 3]]]);
  expect(["", "# nothing", "x = 1", "1\nx = 1"].map((text) => nd.evaluate(text)), [undefined, undefined, undefined, undefined]);
  expect([nd.evaluate("a", { a }) === a, nd.evaluate("a += 1\na", { a }) === a, nd.shares_memory(nd.evaluate("a[0]", { a }), a)], [true, true, true]);
  const names = { a, n: 1 };
  nd.evaluate("n += 1; a = 0; b = 2", names);
  expect([Object.keys(names), names.n, names.a === a], [["a", "n"], 1, true]);
  expect(nd.evaluate("e + pi", { e: 1 }), 1 + Math.PI);
});

testOnCpu("tuples, lists, stars and Python's built-in functions", async (nd, expect) => {
  const cases = [
    ["first, *rest = 1, 2, 3\nfirst, rest", [1, [2, 3]]],
    ["(p, q), [r] = a.shape, [4]\np, q, r", [2, 3, 4]],
    ["p = 1; q = 2; p, q = q, p; p, q", [2, 1]],
    ["a.shape[::-1] + (1,) * 2, [*a.shape, 0][-2]", [[3, 2, 1, 1], 3]],
    ["np.zeros((*a.shape, 1)).reshape(*a.T.shape).shape == (3, 2)", true],
    ["a[(1, 2)].item(), a[[1, 0]].shape, a[np.ix_([0], [0, 1])].shape, a[slice(1), slice(None, None, 2)].tolist()", [5, [2, 3], [1, 2], [[0, 2]]]],
    ["a[0, 1:a[0, 2]].tolist(), a[key].shape, a[pair].tolist()", [[1], [1, 3], [1, 5]]],
    ["np.mgrid[0:1:3j].tolist(), np.r_[:2, 7].tolist(), np.r_[0:2.0].dtype", [[0, 0.5, 1], [0, 1, 7], "float64"]],
    ["max(-1, 0), min([3, 1, 2]), max(a).item(), round(2.5), round(-3.5), int(-2.7), len(a), complex(1, 2).imag", [0, 1, 5, 2, -4, -2, 2, 2]],
    ["a.dtype == np.int64, a.dtype != float, np.iinfo(a.dtype).max", [true, true, 2n ** 63n - 1n]],
    ["0 and 1 / 0, 2 or 1 / 0, 1 < 0 < 1 / 0, not ()", [0, 2, false, true]],
    ["list(range(5, 0, -2)), tuple(a.shape) + (1,), a[0][range(2)].tolist(), np.array(range(1)).dtype", [[5, 3, 1], [2, 3, 1], [0, 1], "int64"]],
    ["float('-inf'), float('nan'), math.floor(-2.5), math.hypot(3, 4), math.pi, (np.ones(1, 'float32') * math.sqrt(4)).dtype", [-Infinity, NaN, -3, 5, Math.PI, "float32"]],
    ["scipy.linalg.toeplitz([1, 2]).tolist(), float(scipy.special.gamma(4)), np.lib.stride_tricks.sliding_window_view(a[0], 2).shape", [[[1, 2], [2, 1]], 6, [2, 2]]],
    ["x = a[0] * 1.0; s = t = x @ x; s += 1; y = x[a[0, ::-1]]; y += s; x[0] = y[0] + t; float(x[0]), 0", [13, 0]],
    ["1 + \\\n 2 + (3 # three\n + 4)", 10],
    ["z = np.zeros(1, complex)\nz.imag = 2\nz.real += 1\nz.tolist()", [{ re: 1, im: 2 }]],
    ["np.add.reduce(a, axis=1).tolist(), np.unique(a // 4).tolist(), np.allclose(a, a)", [[3, 12], [0, 1], true]],
    ["(sparse.csr_array(a) * 2.0 @ np.ones(3)).tolist(), sparse.csr_array((2, 5)).shape", [[6, 24], [2, 5]]],
    ["np.random.default_rng(1).integers(9, size=3).tolist() == rng.integers(9, size=3).tolist()", true],
  ];
  const names = { a: nd.arange(6).reshape(2, 3), key: "1:", pair: [nd.arange(2), nd.arange(1, 3)], rng: nd.random.default_rng(1) };
  for (const [text, expected] of cases) expect(nd.evaluate(text, names), expected, text);
});

testOnCpu("a list or a typed array as a binding", async (nd, expect) => {
  const names = { list: [1, 2], typed: Float32Array.of(1, 2, 3) };
  expect(nd.evaluate("(list / 2).tolist(), list[-1], list + [3], (typed[1:] * 2).tolist(), typed.shape", names), [[0.5, 1], 2, [1, 2, 3], [4, 6], [3]]);
  nd.evaluate("typed[0] = 5; typed[1:] *= 2; typed += 1", names);
  expect([...names.typed], [6, 5, 7]);
  await expect.throws(() => nd.evaluate("part = typed[1:]; part += 1", names), "ValueError", /read-only/);
  for (const text of ["list * 2", "list + list"]) await expect.throws(() => nd.evaluate(text, names), "TypeError", /use np.array/);
});

testOnBoth("a template's operands", async (nd, expect) => {
  const [a, b] = [nd.arange(3), nd.ones(3, "int8")];
  for (const k of [1, 2]) nd.evaluate`${a}[${k}:] += ${b}[:-${k}] * 10`;
  expect(await nd.evaluate`${a} + 2.0 * ${(x) => x.negative()}(${b})`.tolist(), [-2, 9, 20]);
  expect(await nd.evaluate_async`int(${a}.sum())`, 33);
});

testOnBoth("operands are read in Python's order, around calls that write", async (nd, expect) => {
  const a = nd.array([1, 2]);
  const seen = [];
  const bump = (...values) => (seen.push(...values), nd.evaluate("a += 10; 0", { a }));
  expect(await nd.evaluate("(a * 2 + a[0]) + bump(a + 1, 2, 2.0) + a", { a, bump }).tolist(), [14, 17]);
  expect([await seen[0].tolist(), ...seen.slice(1)], [[2, 3], 2, 2]);
  expect(await nd.evaluate("old = a + 0\nfirst = a[0]\na[...] = 0\nold + first", { a }).tolist(), [22, 23]);
  expect(await nd.evaluate("(a + 1) * np.add(a, 5, out=a)", { a }).tolist(), [5, 5]);
  expect(await nd.evaluate("part = a[1:]\nfree()\npart", { a, free: () => a.dispose() }).tolist(), [5]);
});

testOnBoth("it works under every transform", async (nd, expect) => {
  const x = nd.array([1, 2, 3]);
  const fn = (x) => nd.evaluate("y = x * 2\ny[1:] += x[:-1] ** 2\n(y * x).sum()", { x });
  const slope = [8, 21, 16];
  expect([await fn(x).item(), await nd.jit(fn)(x).item(), await nd.vmap(fn)(nd.stack([x, x])).tolist()], [42, 42, [42, 42]]);
  for (const derivative of [nd.grad(fn), nd.jacfwd(fn), nd.jit(nd.grad(nd.checkpoint(fn)))]) expect(await derivative(x).tolist(), slope);
  expect(await nd.hessian(fn)(x).tolist(), [[8, 2, 0], [2, 10, 4], [0, 4, 4]]);
  expect(await nd.cond(true, fn, fn, [x]).item(), 42);
  const rows = nd.fori_loop(0, 2, (i, m) => nd.evaluate("m = m.copy()\nm[i] += (i + 1) * 2.0\nm[i, 0] -= 1\nm", { i, m }), nd.zeros([2, 2], "float32"));
  expect([rows.dtype, await rows.tolist()], ["float32", [[1, 2], [3, 4]]]);
  expect(await nd.scan((sum, x) => nd.evaluate("sum + x, sum * x", { sum, x }), nd.array(0), x)[1].tolist(), [0, 2, 9]);
  const p = nd.placeholder("p", { shape: [nd.size_param("n")], dtype: "float64" });
  expect(await nd.compile(nd.evaluate("(p[1:] - p[:-1]) * np.ones(len(p) - 1) / p.size", { p })).run({ p: x.multiply(3) }).tolist(), [1, 1]);
  const step = nd.jit((u, dt) => nd.evaluate("u[1:] -= dt * u[:-1]", { u, dt }), { dynamic_argnums: 1 });
  step(x, 0.5);
  expect(await x.tolist(), [1, 1.5, 2]);
});

testOnGpu("values on the GPU alone need evaluate_async", async (nd, expect) => {
  const onGpu = () => nd.arange(5).to_device("webgpu").multiply(2);
  await expect.throws(() => nd.evaluate("a[a > 3]", { a: onGpu() }), "DeviceError", /\^$/);
  let calls = 0;
  const names = { a: onGpu(), later: async (x) => (calls++, x) };
  const [part, counts] = await nd.evaluate_async("a[a > 5] += later(1)\na[:a[1]] + len(np.nonzero(a)[0]), (max(a[0], a[3], a[1]).item(), float(a.sum()))", names);
  expect([await part.tolist(), counts, calls], [[4, 6], [7, 22], 1]);
  await expect.rejects(() => nd.evaluate_async("int(a[a].sum())", names), "IndexError", /\^$/);
});

testOnGpu("a formula is one kernel, and a write one more", async (nd, expect) => {
  const onGpu = (shape, dtype = "float32") => nd.arange(nd.zeros(shape).size).reshape(shape).astype(dtype).to_device("webgpu");
  const names = { u: onGpu([5, 4]), p: onGpu([3]), m: onGpu([3]), v: onGpu([3]), bytes: onGpu([3], "uint8"), dt: 0.25, t: 1, two: 2 };
  const cases = [
    ["p - 1e-3 * (m / (1 - .9**t)) / (sqrt(v / (1 - .999**t)) + 1e-8)", 1, "float32", [0, 0.99968, 1.99955]],
    ["u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] * two - 4 * u[1:-1, 1:-1]", 1, "float32", [[2, 2], [2, 2], [2, 2]]],
    ["np.where(bytes > 0, bytes * 200 + 1, 7)", 1, "uint8", [7, 201, 145]],
    ["p[1:] += dt * (p[:-1] - m[1:] ** 2); p", 2, "float32", [0, 0.75, 1.25]],
  ];
  for (const [text, kernels, dtype, values] of cases) {
    const before = nd.stats().dispatches;
    const result = nd.evaluate(text, names);
    const rounded = JSON.parse(JSON.stringify(await result.tolist(), (_, it) => (typeof it === "number" ? +it.toFixed(5) : it)));
    expect([nd.stats().dispatches - before, result.dtype, rounded], [kernels, dtype, values], text);
  }
  const doubled = nd.evaluate("(bytes + 1 + 1) * two + 1", names);
  expect([doubled.dtype, await doubled.tolist()], ["uint8", [5, 7, 9]]);
  expect(nd.evaluate("(np.where(p > 0, 1, 0) * bytes).dtype, (np.where(p > 0, 0.5, 1.5) * p).dtype", names), ["int64", "float64"]);
  await expect.throws(() => nd.evaluate("2 * (u + u.T) - 1", names), "ValueError", /^add: [^]*\n {11}\^$/);
  await expect.fails(() => nd.evaluate("(bytes + 1) * 2 + 300", names).tolist(), "ValueError", /300/);
  await expect.fails(() => nd.evaluate("(bytes + 200) * two + 1", names).tolist(), "ValueError", /overflows uint8/);
});

testOnGpu("a bound or a number that changes compiles no new kernel", async (nd, expect) => {
  const u = nd.ones(64, "float32").to_device("webgpu");
  const compiled = [];
  for (let k = 3; k < 9; k++) {
    nd.evaluate("u[k:] += dt * u[:-k] - u[k:] * k / len(u[k:])", { u, k, dt: 0.3 / k });
    await u.data();
    compiled.push(nd.stats().kernels_compiled);
  }
  expect(compiled.at(-1), compiled[1]);
});
