// The solvers under jit, vmap and derivatives. Each is held to the plain call, or to its central differences.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as nd from "ndweb";

await nd.init({ device: "cpu" });

const { linalg, optimize, integrate, sparse, evaluate } = nd;
const rng = nd.random.default_rng(3);
const [P, Q, b] = [rng.standard_normal([3, 3]), rng.standard_normal([3, 3]), rng.standard_normal(3)];
const general = (p) => evaluate("3 * eye(3) + p[0] * P + p[1] ** 2 * Q", { p, P, Q });
const complex = (p) => evaluate("a + 1j * p[1] * P.T", { a: general(p), p, P });
const positive = (p) => evaluate("a @ a.T.conj()", { a: complex(p) });
const times = nd.linspace(0, 2, 7);
const tight = { rtol: 1e-13 };

/** Functions of two parameters, and whether they have a second derivative. */
const PROGRAMS = {
  expm: [(p) => linalg.expm(complex(p).multiply(3)), true],
  "expm at a triangular matrix": [(p) => linalg.expm(evaluate("9 * triu(P) + (p[0] - .3) * P + (p[1] - .6) * Q", { p, P, Q }))],
  sqrtm: [(p) => linalg.sqrtm(complex(p))],
  "sqrtm at equal eigenvalues": [(p) => linalg.sqrtm(evaluate("2 * eye(3) + (p[0] - .3) * P + (p[1] - .6) * Q", { p, P, Q }))],
  logm: [(p) => linalg.logm(general(p))],
  lu: [(p) => nd.stack(linalg.lu(general(p).flip(0))), true],
  lu_solve: [(p) => linalg.lu_solve(linalg.lu_factor(complex(p).flip(0)), b.multiply(p[0]), 2), true],
  cho_solve: [(p) => linalg.cho_solve(linalg.cho_factor(positive(p)), b), true],
  solve_banded: [(p) => linalg.solve_banded([2, 1], nd.concatenate([complex(p), P.get(":1").multiply(p[0])]), b.multiply(p[1])), true],
  "sparse products": [
    (p) => {
      const a = sparse.diags_array([b.multiply(p[0]), p], { offsets: [0, 1] });
      return sparse.vstack([a.matmul(a.T), a.multiply(a)]).get("1:", "::-1").matmul(b);
    },
    true,
  ],
  cg: [(p) => sparse.linalg.cgSync(positive(p), b.multiply(p[0]), tight)[0], true],
  "gmres on a sparse matrix": [(p) => sparse.linalg.gmresSync(sparse.diags_array([b.exp().add(p[0]), p], { offsets: [0, 1] }), b, tight)[0], true],
  "gmres on a function": [(p) => sparse.linalg.gmresSync((x) => complex(p).matmul(x), b, { ...tight, M: P })[0]],
  eigsh: [(p) => sparse.linalg.eigshSync(positive(p), 2)[0]],
  expm_multiply: [(p) => sparse.linalg.expm_multiply(complex(p).multiply(4), b.multiply(p[1]))],
  solve_ivp: [(p) => integrate.solve_ivpSync((t, y) => general(p).matmul(y.sin()).multiply(t), [0, 1], b.multiply(p[0]), { t_eval: [0.4, 1], rtol: 1e-10, atol: 1e-12, max_steps: 256 }).y],
  minimize: [(p) => optimize.minimizeSync((x) => general(p).matmul(x).subtract(b).cosh().sum(), [0, 0, 0], { tol: 1e-9 }).x, true],
  "minimize at a bound": [(p) => optimize.minimizeSync((x) => general(p).matmul(x).subtract(9).square().sum(), [0, 0, 0], { bounds: { ub: nd.stack([p[0], 9, 9]) }, tol: 1e-15 }).x],
  curve_fit: [(p) => optimize.curve_fitSync((t, a, k) => t.multiply(k).exp().multiply(a), times, times.multiply(p[0]).add(p[1]), { ftol: 1e-15, xtol: 1e-15 })[0]],
};

function assertClose(actual, expected, tolerance, what) {
  const error = evaluate("abs(actual - expected).max() / abs(expected).max()", { actual, expected }).itemSync();
  assert.ok(error <= tolerance, `${what} errs by ${error}`);
}

const [point, other, direction] = [[0.3, 0.6], [0.1, 0.2], [1, -0.5]].map((values) => nd.array(values));
const difference = (fn, h = 1e-4) => fn(point.add(direction.multiply(h))).subtract(fn(point.subtract(direction.multiply(h)))).divide(2 * h);

for (const [name, [fn, isTwiceDifferentiable]] of Object.entries(PROGRAMS)) {
  test(`${name} under each transform`, () => {
    const plain = nd.stack([point, other].map((p) => fn(p)));
    assertClose(nd.jit(nd.vmap(fn))(nd.stack([point, other])), plain, 1e-7, "vmap");
    const slope = difference(nd.jit(fn));
    assertClose(nd.jvp(fn, [point], [direction])[1], slope, 1e-4, "jvp");
    const total = (x) => evaluate("((1 + 2j) * x.ravel() @ arange(1, x.size + 1)).real", { x });
    const gradient = nd.grad((p) => total(fn(p)));
    assertClose(gradient(point).dot(direction), total(slope), 1e-4, "grad");
    if (isTwiceDifferentiable) assertClose(nd.jvp(gradient, [point], [direction])[1], difference(nd.jit(gradient), 1e-3), 1e-4, "the second derivative");
  });
}

test("what has no derivative gives none", () => {
  const twice = (fn) => () => nd.hessian((p) => fn(p).real().sum())(point);
  assert.throws(twice(PROGRAMS.sqrtm[0]), nd.TypeError);
  assert.throws(twice(PROGRAMS.eigsh[0]), nd.TypeError);
  assert.throws(twice(PROGRAMS["gmres on a function"][0]), nd.TypeError);
  assert.deepEqual(nd.grad((p) => sparse.linalg.eigshSync(positive(p), 1)[1].abs().sum())(point).tolistSync(), [NaN, NaN]);
  assert.ok(nd.grad((t) => linalg.expm(nd.multiply([[0, 1], [-1, 0]], t)).sum())(1e14).isnan().itemSync());
});

test("in a trace, results that need values are arrays or NaN", () => {
  const decay = (options) => nd.jit((y0) => integrate.solve_ivpSync((_, y) => y.negative(), [0, 9], y0, options))(nd.ones(1));
  const { y, status, success } = decay({ t_eval: [0, 9], max_steps: 2 });
  assert.deepEqual([y.tolistSync(), status.itemSync(), success.itemSync()], [[[1, NaN]], -1, false]);
  assert.throws(() => decay({}), /needs t_eval/);
  assert.throws(() => decay({ t_eval: [1], callback() {} }), /outside any trace/);
  assert.throws(() => nd.jit((x) => sparse.linalg.cg(P, x))(b), /call sparse.linalg.cgSync/);
  assert.deepEqual(nd.jit(linalg.sqrtm)(nd.array([[[4]], [[-4]]])).ravel().tolistSync(), [2, NaN]);
});
