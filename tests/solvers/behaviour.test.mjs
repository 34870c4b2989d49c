// Callbacks, refusals, memory, and problems too large for a fixture.
import { testOnCpu } from "../support/devices.mjs";

testOnCpu("a callback sees each iteration, may keep its arrays, and stops the method", async (nd, expect) => {
  const valley = (x) => nd.evaluate("stack([10 * (x[1] - x[0] ** 2), 1 - x[0]])", { x });
  const seen = [];
  const third = async (...values) => seen.push(values) === 3;
  const shapes = () => seen.splice(0).map((values) => values.map((value) => value.tolistSync?.().length ?? value.nit ?? typeof value));

  const minimum = await nd.optimize.minimize((x) => valley(x).square().sum(), [-1.2, 1], { callback: third });
  expect([minimum.status, minimum.success, minimum.nit, minimum.x.tolistSync()], [99, false, 3, seen[2][0].tolistSync()]);
  expect(shapes(), [[2, 1], [2, 2], [2, 3]]);
  const fit = await nd.optimize.least_squares(valley, [-1.2, 1], { callback: third });
  expect([fit.status, fit.success, fit.cost], [-2, false, seen[2][1].cost]);
  expect(shapes(), [[2, 1], [2, 2], [2, 3]]);
  const { t, status } = await nd.integrate.solve_ivp((_, y) => y, [0, 100], [1], { callback: third });
  expect([status, t.tolistSync()], [1, [0, ...seen.map(([time]) => time)]]);
  expect(shapes(), Array(3).fill(["number", 1]));
  const a = nd.sparse.diags_array(nd.arange(1, 10));
  expect([(await nd.sparse.linalg.cg(a, nd.ones(9), { callback: third }))[1], shapes()], [3, Array(3).fill([9])]);
  expect([(await nd.sparse.linalg.gmres(a, nd.ones(9), { restart: 1, callback: third }))[1], shapes()], [3, Array(3).fill(["number"])]);
});

testOnCpu("what is not supported is an error that names it", async (nd, expect) => {
  const [{ minimizeSync, least_squaresSync }, { solve_ivpSync }, { eigshSync }] = [nd.optimize, nd.integrate, nd.sparse.linalg];
  const a = nd.sparse.eye_array(9);
  await expect.throws(() => solve_ivpSync((t) => t, [0, 1], [0], { events: nd.sin }), "TypeError", /'events'/);
  await expect.throws(() => solve_ivpSync((t) => t, [0, 1], [0], { method: "BDF" }), "ValueError", /method must be one of RK45, RK23/);
  await expect.throws(() => solve_ivpSync((t) => t, [0, 1], [0, 0]), "ValueError", /^integrate.solve_ivp: fun must give a vector like y0$/);
  await expect.throws(() => solve_ivpSync((_, y) => y.multiply({ re: 0, im: 1 }), [0, 1], [1]), "ValueError", /y0 must be complex$/);
  await expect.throws(() => minimizeSync(nd.sum, [0], { constraints: [{}] }), "TypeError", /'constraints'/);
  await expect.throws(() => minimizeSync(nd.sum, [0], { options: { eps: 1 } }), "TypeError", /'eps'/);
  await expect.throws(() => minimizeSync(nd.sum, [0], { method: "BFGS", bounds: [[0, 1]] }), "ValueError", /bounds/);
  await expect.throws(() => least_squaresSync(nd.sin, [0], "2-point"), "TypeError", /jac/);
  await expect.throws(() => eigshSync(a, { sigma: 0 }), "TypeError", /'sigma'/);
  await expect.throws(() => eigshSync(a, 9), "TypeError", /k must be below/);
  await expect.throws(() => eigshSync(nd.sparse.diags_array(nd.arange(99)), { maxiter: 1 }), "RuntimeError", /no convergence/);
  await expect.throws(() => nd.sparse.eye_array(2, { format: "csc" }), "ValueError", /format/);
  await expect.throws(() => a.get([0], [0]), "TypeError", /pair of lists/);
  await expect.throws(() => a.get(9), "IndexError", /9 is out of range/);
  await expect.throws(() => nd.linalg.lu_solve([nd.eye(2), [0, 2]], [1, 1]), "ValueError", /pivot/);
  await expect.rejects(async () => nd.sparse.load_npz(await nd.savez({ x: 1 })), "ValueError", /not hold a sparse matrix/);
});

testOnCpu("a solver leaves only its results", async (nd, expect) => {
  const a = nd.sparse.diags_array([-1, 3, -1], { offsets: [-1, 0, 1], shape: [30, 30] });
  const [b, dense] = [nd.ones(30), a.toarray()];
  const residuals = (x) => a.matmul(x).subtract(b);
  const calls = [{}, { callback: (...values) => values.forEach((value) => value.dispose?.()) }].flatMap((options) => [
    () => nd.sparse.linalg.cg(a, b, options),
    () => nd.sparse.linalg.gmres(a, b, options),
    () => nd.integrate.solve_ivp((_, y) => residuals(y), [0, 1], b, options),
    () => nd.integrate.solve_ivp((_, y) => residuals(y), [0, 1], b, { ...options, dense_output: true }),
    () => nd.optimize.minimize((x) => residuals(x).square().sum(), b, options),
    () => nd.optimize.least_squares(residuals, b, options),
  ]);
  calls.push(() => nd.sparse.linalg.eigsh(a, 2), () => nd.sparse.linalg.expm_multiply(a, b), () => nd.linalg.expm(dense), () => nd.linalg.logm(dense), () => a.matmul(a));
  for (const call of calls) {
    const before = nd.stats().live_arrays;
    const result = await call();
    for (const part of [result, ...Object.values(result)]) part?.dispose?.();
    expect(nd.stats().live_arrays <= before, true, `${call} leaves ${nd.stats().live_arrays - before}`);
  }
});

testOnCpu("a scope frees a dense solution, unless it returns that", async (nd, expect) => {
  const growth = (_, y) => y;
  const solve = () => nd.integrate.solve_ivpSync(growth, [0, 1], [1], { dense_output: true });
  const before = nd.stats().live_arrays;
  nd.scope(() => void solve());
  expect(nd.stats().live_arrays <= before, true);
  const solutions = [
    nd.scope(solve).sol,
    nd.scope(() => solve().sol),
    nd.evaluate("s = solution(); x = zeros(9000) + 1; solution(); s", { solution: () => solve().sol }),
    nd.evaluate("r = integrate.solve_ivp(growth, [0, 1], ones(1), dense_output=True); s = r.sol; growth(0, 1); s", { growth }),
  ];
  for (const sol of solutions) expect(sol(1).round(3).tolistSync(), [2.718]);
});

testOnCpu("files keep a matrix in each format", async (nd, expect) => {
  const a = nd.sparse.coo_array([[5, 7], [[1, 0], [2, 0]]], { shape: [2, 4], dtype: "int16" });
  expect([a.row.tolistSync(), a.col.tolistSync(), a.tocsr() === a], [[0, 1], [0, 2], true]);
  for (const format of ["csr", "csc", "coo"]) {
    const file = await nd.sparse.save_npz(a, format !== "csc", { format });
    const back = await nd.sparse.load_npz(new Blob([file]));
    expect([nd.loadSync(file).format, back.dtype, back.toarray().tolistSync()], [format, "int16", a.toarray().tolistSync()]);
  }
});

testOnCpu("long runs and large systems", async (nd, expect) => {
  const isSmall = (error, bound) => expect(error.abs().max().itemSync() < bound, true, `${error.abs().max()} is below ${bound}`);
  // More steps than one compiled run holds.
  const times = nd.linspace(0, 200, 333);
  const { y, sol } = await nd.integrate.solve_ivp((_, [x, v]) => [v, x.negative()], [0, 200], [0, 1], { t_eval: times, dense_output: true, rtol: 1e-9, atol: 1e-9 });
  isSmall(y[0].subtract(times.sin()), 1e-6);
  isSmall(sol(times).subtract(y), 1e-14);
  isSmall(sol(77.7)[1].subtract(Math.cos(77.7)), 1e-6);

  // More terms than one batch, and a dense form that would not fit.
  const n = 150_000;
  const line = nd.sparse.diags_array([1, 4, 2], { offsets: [-1, 0, 1], shape: [n, n] });
  const x = nd.arange(n).sin();
  const image = line.matmul(x);
  isSmall(line.matmul(line).matmul(x).subtract(line.matmul(image)), 1e-13);
  isSmall(nd.linalg.solve_banded([1, 1], nd.multiply([[2], [4], [1]], nd.ones(n)), image).subtract(x), 1e-14);
});
