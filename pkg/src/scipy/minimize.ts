// Quasi-Newton methods. A step of the state is one evaluation of the function, within a search along a line.
import * as nd from "../numpy.js";
import { TypeError, cond, value_and_grad } from "../numpy.js";
import { derivativeCount } from "../tracing.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { checkNumbers, choose, ensure, pairOf, real, withArguments } from "./arguments.js";
import { type Bounds, asMinimum, boxFor, startingPoint } from "./bounds.js";
import { composites } from "../composite.js";
import { type State, assigned, variables } from "./formulas.js";
import { type Callback, deviceOf, iterate, valueOf, withValues } from "./iteration.js";

export interface MinimizeResult {
  x: NDArray;
  fun: number;
  jac: NDArray;
  /** Only BFGS has it. */
  hess_inv?: NDArray;
  nit: number;
  nfev: number;
  njev: number;
  status: number;
  success: boolean;
  message: string;
}

type Options = Partial<Record<"gtol" | "ftol" | "maxiter" | "maxfun" | "maxcor" | "maxls" | "c1" | "c2", number>>;
type Pairs = readonly (readonly [Operand | null, Operand | null])[];

/** Each text is lines of NumPy. */
interface Method {
  defaults(n: number): Options;
  /** The names of what it remembers, and their first values. */
  memory: [string, string];
  /** Learns from the step `s` and the change `y` in the gradient, if it `isAccepted`. */
  update: string;
  /** Gives the direction `p` and the first multiple of it to try, `alpha`. */
  direction(isBounded: boolean): string;
  /** The status and the message for each `ending`: a small gradient, `maxiter`, a failed search, NaN, a small gain, `maxfun`. */
  endings: [number, string][];
}

/** Nocedal and Wright, "Numerical optimization" (2006). */
const BFGS: Method = {
  defaults: (n) => ({ gtol: 1e-5, maxiter: 200 * n, c1: 1e-4, c2: 0.9 }),
  memory: ["hess_inv", "hess_inv = eye(len(x))"],
  update: `rho = where(isAccepted & (s @ y > 0), 1 / (s @ y), 0); v = rho * (hess_inv @ y)
    hess_inv = hess_inv - outer(s, v) - outer(v, s) + outer(rho * (y @ v + 1) * s, s); isNew = True`,
  direction: () => "p = -(hess_inv @ g); alpha = fmin(1, -2.02 * gain / (g @ p))",
  endings: [
    [0, "Optimization terminated successfully."],
    [1, "Maximum number of iterations has been exceeded."],
    [2, "Desired error not necessarily achieved due to precision loss."],
    [3, "NaN result encountered."],
  ],
};

/** The first minimum of the model along the projected gradient. All the segments of that path are examined at once. */
const CAUCHY_POINT = `reach = where(g == 0, inf, (x - where(g < 0, ub, lb)) / g); order = argsort(reach); ends = reach[order]
  starts = pad(ends, (1, 0))[:-1]; d = where(ends > 0, -g[order], 0); terms = W[:, order] * d
  P = cumsum(terms[:, ::-1], 1)[:, ::-1]; C = cumsum(roll(terms, 1, 1) * starts, 1); dd = cumsum(d[::-1] ** 2)[::-1]; MP = solve(K, P)
  least = (dd + (MP * C).sum(0)) / (theta * dd - (MP * P).sum(0)); time = where(least >= ends, inf, fmax(least, starts)).min()
  z = clip(x - g * time, lb, ub) - x; free = reach > time; r = free * (g + theta * z - solve(K, W @ z) @ W); W = W * free`;

/**
 * Byrd, Lu, Nocedal and Zhu, "A limited memory algorithm for bound constrained optimization" (1995), with the projection of
 * Morales and Nocedal (2011). The model's Hessian is `theta - Wᵀ K⁻¹ W`. After a failed search it forgets all, and tries again.
 */
const LBFGSB: Method = {
  defaults: () => ({ gtol: 1e-5, ftol: 1e7 * Number.EPSILON, maxiter: 15000, maxfun: 15000, maxcor: 10, maxls: 20 }),
  memory: ["S,Y", "S = zeros((maxcor, len(x))); Y = S.copy()"],
  update: `isCurved = s @ y > 2e-16 * -(g @ s); isNew = ~isAccepted
    S = where(isNew, 0, where(isCurved, concatenate([S[1:], s[None]]), S)); Y = where(isNew, 0, where(isCurved, concatenate([Y[1:], y[None]]), Y))`,
  direction: (isBounded) => `SY = S @ Y.T; L = tril(SY, -1); D = diag(SY); unused = D == 0; theta = where(unused[-1], 1, Y[-1] @ Y[-1] / D[-1])
    W = concatenate([Y, theta * S]); K = block([[diag(-D - unused), L.T], [L, theta * (S @ S.T) + diag(unused)]])
    ${isBounded ? CAUCHY_POINT : "z = 0; r = g"}
    d = -(r + solve(K - W @ W.T / theta, W @ r) @ W / theta) / theta; p = ${isBounded ? `clip(x + z + d, lb, ub) - x
    p = where(p @ g < 0, p, z + d * minimum(1, room(x + z, d)))` : "d"}
    alpha = where(unused[-1], minimum(1, 1 / linalg.norm(p)), 1)`,
  endings: [
    [0, "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL"],
    [1, "STOP: TOTAL NO. OF ITERATIONS REACHED LIMIT"],
    [2, "ABNORMAL: "],
    [2, "ABNORMAL: "],
    [0, "CONVERGENCE: RELATIVE REDUCTION OF F <= FACTR*EPSMCH"],
    [1, "STOP: TOTAL NO. OF F,G EVALUATIONS EXCEEDS LIMIT"],
  ],
};

/**
 * One trial of a search for the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6). The ends of the bracket,
 * `low` and `high`, hold a multiple of `p` with its value and slope. The next trial is the minimum of their cubic.
 */
const SEARCH = `slope = gradient @ p; trial = stack([alpha, value, slope]); trials = trials + 1; nfev = nfev + 1
  isLower = (value <= f + c1 * alpha * (g @ p)) & (value < low[1]) & isfinite(trial).all(); isOver = trials >= maxls
  isAccepted = isLower & ((abs(slope) <= -c2 * (g @ p)) | (alpha >= most) & (slope < 0) | isOver); isOver = isOver | isAccepted
  high = where(isLower, where(slope * (high[0] - low[0]) >= 0, low, high), trial); low = where(isLower, trial, low); width = high[0] - low[0]
  d1 = low[2] + high[2] - 3 * (high[1] - low[1]) / width; d2 = sign(width) * sqrt(d1 * d1 - low[2] * high[2])
  alpha = where(isinf(width), minimum(4 * alpha, most), low[0] + width * minimum(fmax(1 - (high[2] + d2 - d1) / (high[2] - low[2] + 2 * d2), .1), .9))`;

/** A matrix that rounding has made singular gives a poor direction, and so a failed search, not an error. */
const solve = (a: NDArray, b: NDArray): NDArray => nd.linalg.solve(nd.where(nd.linalg.slogdet(a)[0].equal(0), nd.eye(a.length), a), b);

function boundsOf(bounds: Bounds | Pairs | null, n: number): Bounds {
  if (!Array.isArray(bounds)) {
    ensure(bounds === null || "lb" in Object(bounds) || "ub" in Object(bounds), "bounds must be a list of pairs, or { lb, ub }");
    return (bounds ?? {}) as Bounds;
  }
  ensure(bounds.length === n, "bounds must have a pair for each variable");
  const side = (at: 0 | 1, none: number): Operand[] => (bounds as Pairs).map((pair) => pairOf("each of the bounds", pair)[at] ?? none);
  return { lb: side(0, -Infinity), ub: side(1, Infinity) };
}

export const minimizers = composites("optimize.", {
  /**
   * `optimize.minimize(fun, x0, args=[], method=null, jac=null, hess=null, hessp=null, bounds=null, constraints=null, tol=null, callback=null, options=null)`
   *
   * A local minimum of `fun(x)`, by `"BFGS"` or, within bounds, `"L-BFGS-B"`. It gives `{ x, fun, jac, nit, nfev, status, success, message }`.
   */
  minimize: [
    "fun x0 args method jac !hess !hessp bounds !constraints tol callback options",
    function* (
      fun: (x: NDArray, ...args: never[]) => Operand, x0: Operand, args: unknown = [], method: "BFGS" | "L-BFGS-B" | null = null,
      jac: ((x: NDArray, ...args: never[]) => Operand) | boolean | null = null, _hess = null, _hessp = null, bounds: Bounds | Pairs | null = null,
      _constraints = null, tol: number | null = null, callback: Callback<[x: NDArray, progress: { fun: number; nit: number }]> = null, options: Options | null = null,
    ) {
      const [given, user] = [startingPoint(x0), withArguments(fun, args)];
      const own = choose("method", { BFGS, "L-BFGS-B": LBFGSB }, typeof method === "string" ? method.toUpperCase() : (method ?? (bounds ? "L-BFGS-B" : "BFGS")));
      ensure(!bounds || own !== BFGS, "BFGS does not take bounds");
      ensure(!jac || jac === true || typeof jac === "function", "jac must be a function or true; by default it is exact", TypeError);
      const defaults = own.defaults(given.length);
      for (const name in Object(options)) ensure(Object.hasOwn(defaults, name), `the option '${name}' is not supported`, TypeError);
      const tolerances = tol === null ? {} : own === BFGS ? { gtol: tol } : { gtol: tol, ftol: tol };
      const settings = { ftol: 0, maxfun: Infinity, maxcor: 1, maxls: 40, c1: 1e-3, c2: 0.9, ...defaults, ...tolerances, ...options };
      checkNumbers(0, settings);
      checkNumbers(1, { maxcor: settings.maxcor, maxls: settings.maxls });
      ensure(settings.maxls < 1e4, "maxls must be below 10000");
      const box = yield* boxFor(given, boundsOf(bounds, given.length));

      function scalar(value: Operand): NDArray {
        ensure(nd.size(value) === 1, "fun must give one number");
        return real("the value of fun", value).reshape([]);
      }
      function objective(x: NDArray): NDArray[] {
        if (!jac) return value_and_grad((at: NDArray) => scalar(user(at)))(x);
        const [value, gradient] = jac === true ? pairOf("the result of fun", user(x) as [Operand, Operand]) : [user(x), withArguments(jac, args)(x)];
        return [scalar(value), real("the gradient", gradient).reshape(x.shape)];
      }
      /** The largest multiple of `p` that stays within the box. */
      const room = (x: NDArray, p: NDArray): NDArray => nd.where(p.equal(0), Infinity, nd.where(p.greater(0), box.ub, box.lb).subtract(x).divide(p)).min();
      const names = { ...settings, ...box, solve, room };
      const beginning = `${own.direction(!!bounds)}
        most = ${bounds ? "maximum(1, room(x, p))" : "inf"}; low = stack([0., f, g @ p]); high = array([inf, 0, 0]); trials = 0.
        ending = select([isnan(f) | isnan(g).any(), abs(clip(g, x - ub, x - lb)).max() <= gtol, hasFailed, isSlow, nit >= maxiter, nfev > maxfun], [3, 0, 2, 4, 1, 5], -1)
        done = ending >= 0`;
      const advance = `hasFailed = isNew & ~isAccepted; s = where(isAccepted, point - x, 0); y = where(isAccepted, gradient - g, 0)
        ${own.update}
        gain = f - value; isSlow = isAccepted & (gain <= ftol * maximum(maximum(abs(f), abs(value)), 1)); nit = nit + isAccepted
        x = where(isAccepted, point, x); f = where(isAccepted, value, f); g = where(isAccepted, gradient, g)
        ${beginning}`;
      const start = given.clip(box.lb, box.ub);
      const [f, g] = objective(start);
      const first = variables(
        `x,f,g,p,alpha,most,low,high,trials,nit,nfev,ending,done,isNew,isAccepted,isOver,${own.memory[0]}`,
        `${own.memory[1]}; gain = linalg.norm(g) / 2; nit = 0.; nfev = 1.; isNew = True; isAccepted = isOver = hasFailed = isSlow = array(False)
        ${beginning}`,
        { ...names, x: start, f, g },
      );
      function step(state: State): State {
        const point = state.x.add(state.p.multiply(state.alpha)).clip(box.lb, box.ub);
        const [value, gradient] = objective(point);
        const trial = { ...names, point, value, gradient };
        const searched = assigned(state, SEARCH, trial);
        return cond(searched.isOver, (over) => assigned(over, advance, trial), (same) => same, [searched]);
      }
      const last = yield* iterate(first, step, callback, function* ({ x, f, nit }) {
        return [x, yield* withValues({ fun: f, nit })];
      });

      const endings = [...own.endings, [99, "`callback` raised `StopIteration`."] as const];
      const status = nd.take(endings.map(([number]) => number), last.ending);
      const x = derivativeCount() ? asMinimum(last.x, (at) => objective(at)[1], box) : last.x;
      const [value, gradient] = derivativeCount() ? objective(x) : [last.f, last.g];
      return yield* withValues<MinimizeResult>({
        ...{ x, fun: value, jac: gradient, ...(own === BFGS && { hess_inv: last.hess_inv }), nit: last.nit, nfev: last.nfev, njev: last.nfev },
        ...{ status, success: status.equal(0), message: deviceOf(status) ? endings.at(yield* valueOf(last.ending))?.[1] : "" },
      });
    },
  ],
});
