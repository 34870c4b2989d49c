// Lines that ports of SciPy programs hold.
import * as nd from "ndweb";
import { testOnCpu } from "../support/devices.mjs";

await nd.init({ device: "cpu" });

testOnCpu("SciPy's parameters take Python's ints and whole floats", async (nd, expect) => {
  const x = nd.arange(30).reshape(5, 6).sin();
  const a = nd.sparse.diags_array([-1, 2, -1], { offsets: [-1, 0, 1], shape: [6, 6] });
  const cases = [
    ["ndimage.gaussian_filter(x, 2.0)", nd.ndimage.gaussian_filter(x, 2)],
    ["ndimage.zoom(x, 2, order=1)", nd.ndimage.zoom(x, 2, { order: 1 })],
    ["signal.get_window(4, 5)", nd.signal.get_window(4, 5)],
    ["signal.freqz([1, 2], worN=2.0)[0]", nd.array([2])],
    ["signal.freqz([1, 2], worN=2)[0]", nd.array([0, Math.PI / 2])],
    ["linalg.solve_banded((1, 1), x[:3], x[3])", nd.linalg.solve_banded([1, 1], x.get(":3"), x.get(3))],
    ["sparse.linalg.eigsh(a, k=2, tol=0)[0]", nd.sparse.linalg.eigshSync(a, { k: 2 })[0]],
    ["sparse.linalg.cg(a, x[0], atol=0.0, maxiter=2)[0]", nd.sparse.linalg.cgSync(a, x.get(0), { maxiter: 2 })[0]],
  ];
  for (const [text, expected] of cases) expect(await nd.evaluate(text, { x, a }).tolist(), await expected.tolist(), text);
});

testOnCpu("the readers take Python's ints", async (nd, expect) => {
  const csv = "t,2024\r\n0,3\r\n1,\r\n2,5\r\n";
  const cases = [
    ["np.loadtxt(csv, delimiter=',', skiprows=1, usecols=0, max_rows=2, ndmin=2)", [[0], [1]]],
    ["np.genfromtxt(csv, delimiter=',', skip_header=1, usecols=(1,), filling_values=0.0)", [3, 0, 5]],
    ["np.genfromtxt(csv, delimiter=',', names=True)['2024']", [3, NaN, 5]],
    ["np.fromiter([1, 2.0, 3], float, 2)", [1, 2]],
  ];
  for (const [text, expected] of cases) {
    for (const run of [nd.evaluate, nd.evaluate_async]) expect(await (await run(text, { csv })).tolist(), expected, text);
  }
});

testOnCpu("a function of the caller's gets the items of a starred array", async (nd, expect) => {
  const line = (t, slope, start) => nd.evaluate("slope * t + start", { t, slope, start });
  const at = (p) => nd.evaluate("line(np.arange(3), *p)", { line, p });
  for (const fn of [at, nd.jit(at)]) expect(await fn(nd.array([2, 1])).tolist(), [1, 3, 5]);
  expect(await nd.grad((p) => at(p).sum())(nd.array([2, 1])).tolist(), [3, 3]);
});

testOnCpu("sparse matrices and results take keys", async (nd, expect) => {
  const a = nd.sparse.csr_array([[0, 1], [2, 3]]);
  expect(nd.evaluate("a[1:, ::-1].toarray().tolist(), (a @ a)[0, 1].item()", { a }), [[[3, 2]], 3]);
  const peaks = "_, found = signal.find_peaks([0, 2, 0, 3, 0], height=1)\n";
  expect(await nd.evaluate(`${peaks}found['peak_heights']`).tolist(), [2, 3]);
  for (const key of ["'widths'", "'constructor'", "'__proto__'", "0"]) {
    await expect.throws(() => nd.evaluate(`${peaks}found[${key}]`), "TypeError", /no attribute/);
  }
});

testOnCpu("a scalar that is not finite cannot be assigned to integers", async (nd, expect) => {
  const names = { counts: nd.zeros(2, "int32"), x: nd.array([NaN, Infinity, 2.5]) };
  for (const text of ["counts[0] = x.mean()", "counts[:] = x[1]"]) await expect.throws(() => nd.evaluate(text, names), "ValueError", /int32/);
  expect(nd.evaluate("counts[0] = x[2]; y = np.ones(1, 'float32'); y[0] = x[0]; counts.tolist(), y.tolist()", names), [[2, 0], [NaN]]);
});

testOnCpu("NumPy's factorisations do not stand for SciPy's, whose defaults differ", async (nd, expect) => {
  for (const name of ["cholesky", "qr"]) await expect.throws(() => nd.evaluate(`scipy.linalg.${name}(np.eye(2))`), "TypeError", /other defaults/);
});
