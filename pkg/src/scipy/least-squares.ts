// Nonlinear least squares in a trust region, after Moré, "The Levenberg-Marquardt algorithm: implementation and theory" (1978).
import * as nd from "../numpy.js";
import { RuntimeError, TypeError, fori_loop, grad, jacfwd } from "../numpy.js";
import crate from "../generated/functions.js";
import { derivativeCount } from "../tracing.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { checkNumbers, choose, ensure, pairOf, real, withArguments } from "./arguments.js";
import { type Bounds, activeMask, asMinimum, boxFor, startingPoint } from "./bounds.js";
import { composites, formula } from "../composite.js";
import { type State, assigned, variables } from "./formulas.js";
import type { Mapping } from "./implicit.js";
import { type Callback, check, deviceOf, iterate, valueOf, withValues } from "./iteration.js";
import type { Steps } from "../signatures.js";

export interface LeastSquaresResult {
  x: NDArray;
  cost: number;
  fun: NDArray;
  jac: NDArray;
  grad: NDArray;
  optimality: number;
  active_mask: NDArray;
  nfev: number;
  njev: number;
  status: number;
  success: boolean;
  message: string;
}

type Model = (x: NDArray, ...args: never[]) => Operand;
type Box = Bounds | readonly [Operand, Operand];
type Method = "trf" | "lm";
type Progress = Callback<[x: NDArray, progress: { cost: number; nit: number }]>;

/** Functions of a squared residual `z`. */
const LOSSES = {
  linear: "z",
  soft_l1: "2 * z / (sqrt(1 + z) + 1)",
  huber: "where(z <= 1, z, 2 * sqrt(z) - 1)",
  cauchy: "log1p(z)",
  arctan: "arctan(z)",
};

/** By status, of which -2 is the last but one. */
const MESSAGES = [
  "The maximum number of function evaluations is exceeded.",
  ...["`gtol`", "`ftol`", "`xtol`"].map((name) => `${name} termination condition is satisfied.`),
  "Both `ftol` and `xtol` termination conditions are satisfied.",
  "Stopped because `callback` function raised `StopIteration` or returned `True`",
  "",
];

/** The damping that shortens the step to the radius, by Newton's method on the secular equation. */
const dampingFor = (c: NDArray, squares: NDArray, radius: NDArray): NDArray =>
  fori_loop(0, 10, (_, damping) =>
    formula("d = squares + damping; q = (c / d) ** 2; length = sqrt(q.sum()); damping + where(length > radius, (length / radius - 1) * q.sum() / (q / d).sum(), 0)", { c, squares, radius, damping }),
  nd.zeros([]));

/** The best step of the `free` variables, given the `move` of the others. One that crosses a bound stays there in a second pass. */
const PASS = `U, s, Vh = linalg.svd(J * free, False); isKept = s > 1e-15 * s[0]; squares = where(isKept, s * s, 1)
  c = isKept * s * ((pull + J @ move) @ U); damping = dampingFor(c, squares, radius)
  target = x + (move - free * ((c / (squares + damping)) @ Vh)) / scale; point = where(free, clip(target, lb, ub), point)
  free = free & (point == target); move = ~free * (point - x) * scale`;

/** The status is -2 until the method ends. */
const JUDGEMENT = `isFinite = isfinite(cost) & isfinite(jac).all(); slopes = abs(grad) * ~((x <= lb) & (grad > 0) | (x >= ub) & (grad < 0)); optimality = slopes.max()
  isFlat = (slopes <= gtol * where(isLm, scale * linalg.norm(fun), 1)).all()
  status = select([~isFinite, isFlat, isSlow & isShort, isSlow, isShort, nfev >= max_nfev], [-1, 1, 4, 2, 3, 0], -2); done = status != -2`;

function* leastSquares(
  fun: Model, x0: Operand, jac: Model | null = null, bounds: Box = {}, method: Method = "trf", ftol: number | null = 1e-8, xtol: number | null = 1e-8,
  gtol: number | null = 1e-8, x_scale: Operand | "jac" | null = null, loss: keyof typeof LOSSES = "linear", f_scale = 1, _diffStep = null, _solver = null,
  _solverOptions = null, _sparsity = null, max_nfev: number | null = null, verbose = 0, args: readonly unknown[] = [], _kwargs = null, callback: Progress = null,
): Steps<LeastSquaresResult> {
  const [start, user, isLm, rho] = [startingPoint(x0), withArguments(fun, args), choose("method", { trf: false, lm: true }, method), choose("loss", LOSSES, loss)];
  ensure(!verbose, "'verbose' is not supported; use callback", TypeError);
  ensure(jac === null || typeof jac === "function", "jac must be a function; by default it is exact", TypeError);
  const settings = { ftol: ftol ?? 0, xtol: xtol ?? 0, gtol: gtol ?? 0, f_scale, max_nfev: max_nfev ?? 100 * start.length };
  checkNumbers(0, settings);
  ensure(f_scale, "f_scale must be positive");
  const box = yield* boxFor(start, boundsOf(bounds));
  yield* check(formula("(lb <= x) & (x <= ub)", { ...box, x: start }), "Initial guess is outside of provided bounds");
  if (isLm) yield* check(formula("isinf(lb) & isinf(ub)", box), "Method 'lm' doesn't support bounds.");
  const isAdaptive = (x_scale ??= isLm ? "jac" : 1) === "jac";
  const fixedScale = nd.broadcast_to(real("x_scale", isAdaptive ? 1 : (x_scale as Operand)), start.shape).reciprocal();
  yield* check(formula("(scale > 0) & isfinite(scale)", { scale: fixedScale }), "x_scale must be 'jac' or positive");

  function residuals(x: NDArray): NDArray {
    const r = nd.atleast_1d(real("the residuals", user(x)));
    ensure(r.ndim === 1 && r.length >= (isLm ? x.length : 1), "fun must give a vector, and for 'lm' a residual for each variable");
    return r;
  }
  const costOf: Mapping = (r) => formula(`z = (r / f_scale) ** 2; .5 * f_scale ** 2 * (${rho}).sum()`, { r, f_scale });
  /** A robust loss weighs each residual by its curvature (Triggs and others, "Bundle adjustment", 2000). */
  function measured(x: NDArray): State {
    const [J, r] = jac ? [withArguments(jac, args)(x), residuals(x)] : (jacfwd((at: NDArray) => Array(2).fill(residuals(at)) as [NDArray, NDArray], { has_aux: true })(x) as NDArray[]);
    const [slope, curvature] = rho === "z" ? [r, nd.ones_like(r)] : [grad(costOf)(r), grad((own: NDArray) => grad(costOf)(own).sum())(r)];
    const text = "weight = sqrt(maximum(curvature, 2.2e-16)); jac = J * weight[:, None]; pull = slope / weight; grad = slope @ J";
    return { x, fun: r as NDArray, cost: costOf(r as NDArray), ...variables("jac,pull,grad", text, { J: real("jac", J).reshape(-1, x.length), slope, curvature }) };
  }
  const names = { ...settings, ...box, isLm, dampingFor };
  const rescaled = isAdaptive ? "scale = maximum(scale, linalg.norm(jac, axis=0)); scale = where(scale > 0, scale, 1)" : "";
  const origin = measured(start);
  yield* check(origin.fun.isfinite(), "Residuals are not finite in the initial point.");
  const first = variables(
    `${Object.keys(origin)},scale,radius,optimality,nit,nfev,status,done`,
    `${rescaled}
    radius = linalg.norm(x * scale); radius = where(radius > 0, radius, 1) * ${isLm ? 100 : 1}; nit = 0.; nfev = 1.; isSlow = isShort = array(False)
    ${JUDGEMENT}`,
    { ...names, ...origin, scale: fixedScale.multiply(isAdaptive ? 0 : 1) },
  );
  const passes = isBounded(bounds) ? [PASS, PASS] : [PASS];
  function step(state: State): State {
    const { point, damping } = variables(
      "point,damping",
      `J = nan_to_num(jac / scale); free = ~((x <= lb) & (grad > 0) | (x >= ub) & (grad < 0)); move = zeros_like(x); point = x\n${passes.join("\n")}`,
      { ...names, ...state },
    );
    const trial = measured(point);
    const { isBetter, ...outcome } = variables(
      "isBetter,isSlow,isShort,radius",
      `p = point - x; isFinite = isfinite(next_cost) & isfinite(next_jac).all(); gain = cost - next_cost; isBetter = isFinite & (gain > 0)
      ratio = where(isBetter, gain / -(grad @ p + .5 * ((jac @ p) ** 2).sum()), 0); grows = (ratio > .75) & (damping > 0); isSettled = isFinite & ~grows
      isSlow = isSettled & (gain < ftol * cost) & (ratio > .25); isShort = isSettled & (linalg.norm(p) < xtol * (xtol + linalg.norm(x)))
      radius = where(ratio < .25, .25 * linalg.norm(p * scale), where(grows, 2 * radius, radius))`,
      { ...names, ...state, point, damping, next_cost: trial.cost, next_jac: trial.jac },
    );
    for (const name in trial) trial[name] = nd.where(isBetter, trial[name], state[name]);
    return assigned({ ...state, ...trial }, `${rescaled}\nnit = nit + isBetter; nfev = nfev + 1\n${JUDGEMENT}`, { ...names, ...outcome, isBetter });
  }
  const last = yield* iterate(first, step, callback, function* ({ x, cost, nit }) {
    return [x, yield* withValues({ cost, nit })];
  });

  const found = derivativeCount() ? measured(asMinimum(last.x, grad((x: NDArray) => costOf(residuals(x))) as Mapping, box)) : last;
  const { optimality, nfev, status } = last;
  return yield* withValues<LeastSquaresResult>({
    ...{ x: found.x, cost: found.cost, fun: found.fun, jac: found.jac, grad: found.grad, optimality, active_mask: activeMask(last.x, box), nfev, njev: nfev },
    ...{ status, success: status.greater(0), message: deviceOf(status) ? MESSAGES.at(yield* valueOf(status)) || "The Jacobian is not finite." : "" },
  });
}

function boundsOf(bounds: Box): Bounds {
  if (bounds?.constructor === Object) return bounds as Bounds;
  const [lb, ub] = pairOf("bounds", bounds as readonly [Operand, Operand]);
  return { lb, ub };
}

function isBounded(bounds: Box): boolean {
  const { lb = -Infinity, ub = Infinity } = boundsOf(bounds);
  return [lb].flat().some((bound) => bound !== -Infinity) || [ub].flat().some((bound) => bound !== Infinity);
}

export const fitters = composites("optimize.", {
  /**
   * `optimize.least_squares(fun, x0, jac=null, bounds=[-inf, inf], method="trf", ftol=1e-8, xtol=1e-8, gtol=1e-8, x_scale=null, loss="linear", f_scale=1, *, max_nfev=null, args=[], callback=null)`
   *
   * A local minimum of the sum of squares of `fun(x)`, within bounds. It gives `{ x, cost, fun, jac, grad, nfev, status, success, message }` and more.
   */
  least_squares: [
    "fun x0 jac bounds method ftol xtol gtol x_scale loss f_scale !diff_step !tr_solver !tr_options !jac_sparsity max_nfev verbose args !kwargs callback !workers",
    leastSquares,
  ],
  /**
   * `optimize.curve_fit(f, xdata, ydata, p0=null, sigma=null, absolute_sigma=false, check_finite=true, bounds=[-inf, inf], method=null, jac=null, *, maxfev=null, ...)`
   *
   * `[popt, pcov]`: the parameters for which `f(xdata, ...parameters)` fits `ydata` best, and their covariance. It takes the options of `least_squares`.
   */
  curve_fit: [
    "f xdata ydata p0 sigma absolute_sigma check_finite bounds method jac *maxfev max_nfev ftol xtol gtol x_scale loss f_scale callback !full_output !nan_policy",
    function* (
      f: (x: NDArray, ...parameters: NDArray[]) => Operand, xdata: Operand, ydata: Operand, p0: Operand | null = null, sigma: Operand | null = null,
      absolute_sigma = false, check_finite: boolean | null = true, bounds: Box = {}, method: Method | null = null, jac: typeof f | null = null,
      maxfev: number | null = null, max_nfev = maxfev, ftol = 1e-8, xtol = 1e-8, gtol = 1e-8, x_scale: Operand | "jac" | null = null,
      loss: keyof typeof LOSSES = "linear", f_scale = 1, callback: Progress = null,
    ) {
      const [x, y] = [xdata, ydata].map((data) => real("the data", check_finite === false ? data : nd.asarray_chkfinite(data)));
      const model = withArguments(f);
      ensure(y.size > 0, "`ydata` must not be empty!");
      ensure(p0 !== null || f.length > 1, "Unable to determine number of fit parameters.");
      const like = startingPoint(p0 ?? nd.ones(f.length - 1));
      const box = yield* boxFor(like, boundsOf(bounds));
      const start = p0 === null ? formula("select([isfinite(ub - lb), isfinite(lb), isfinite(ub)], [(lb + ub) / 2, lb + 1, ub - 1], 1)", box) : like;
      const isFree = !isBounded(bounds);
      const errors = real("sigma", sigma ?? 1);
      ensure(errors.size === 1 || [`${y.size}`, `${y.size},${y.size}`].includes(`${errors.shape}`), "`sigma` has incorrect shape.");
      const factor = errors.ndim === 2 ? nd.linalg.cholesky(errors) : null;
      const whitened: Mapping = (columns) => (factor ? crate.solve_triangular(factor, columns, true) : columns.divide(errors.reshape(-1, 1)));
      const fit = yield* leastSquares(
        (p) => whitened(nd.subtract(model(x, ...p.unstack()), y).reshape(y.size, 1)).ravel(),
        start,
        jac && ((p): NDArray => whitened(nd.reshape(withArguments(jac)(x, ...p.unstack()), [y.size, -1]))),
        bounds, method ?? (isFree && loss === "linear" ? "lm" : "trf"), ftol, xtol, gtol, x_scale, loss, f_scale, null, null, null, null,
        max_nfev ?? 200 * (like.length + 1), 0, [], null, callback,
      );
      ensure(fit.success, `Optimal parameters not found: ${fit.message}`, RuntimeError);
      // The columns are scaled first, so that the parameters' units do not decide the rank.
      return formula<[NDArray, NDArray]>(
        `scale = linalg.norm(jac, axis=0); scale = where(scale > 0, scale, 1); m, n = jac.shape; J = nan_to_num(jac / scale)
        half = linalg.pinv(J, 2.2e-16 * m) / scale[:, None]; isLost = (isFree & (linalg.matrix_rank(J) < n)) | ((m <= n) & (not absolute_sigma))
        where(success, x, nan), where(isLost, inf, half @ half.T * where(absolute_sigma, 1, asarray(2 * cost) / (m - n)))`,
        { ...fit, isFree, absolute_sigma: !!absolute_sigma },
      );
    },
  ],
});
