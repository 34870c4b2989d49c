// Explicit Runge-Kutta pairs. The control of the step, its first size and the interpolant are from Hairer, Nørsett and
// Wanner, "Solving ordinary differential equations I" (1993).
import * as nd from "../numpy.js";
import { TypeError, cond, scan, scope } from "../numpy.js";
import { temporaryJit } from "../jit.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { checkNumbers, choose, ensure, isComplex, real, withArguments } from "./arguments.js";
import { composites, formula } from "../composite.js";
import { valuesOf } from "./values.js";
import { type State, assigned, variables } from "./formulas.js";
import type { Mapping } from "./implicit.js";
import { type Callback, type SolverStep, check, checkCallback, deviceOf, isStoppedBy, valueOf, withValues } from "./iteration.js";

export interface OdeSolution {
  (t: Operand): NDArray;
  /** Frees the recorded steps, as a `scope` does that does not return the solution. */
  dispose(): void;
}

export interface OdeResult {
  t: NDArray;
  /** A row for each component, and a column for each time. */
  y: NDArray;
  /** With `dense_output`, the solution at a time or a vector of them. */
  sol: OdeSolution | null;
  nfev: number;
  /** 0 at the end of the interval, -1 after a failure, and 1 if the callback stopped it. */
  status: number;
  success: boolean;
  message: string;
}

/** The last of the `stages` gives the result. `bulge` is what the interpolant adds to Hermite's cubic. */
interface Tableau {
  order: number;
  stages: number[][];
  error: number[];
  bulge: number[];
}

/** Dormand and Prince (1980), and Bogacki and Shampine (1989). */
const TABLEAUS: Record<string, Tableau> = {
  RK45: {
    order: 5,
    stages: [
      [1 / 5],
      [3 / 40, 9 / 40],
      [44 / 45, -56 / 15, 32 / 9],
      [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729],
      [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656],
      [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84],
    ],
    error: [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40],
    bulge: [-12715105075 / 11282082432, 0, 87487479700 / 32700410799, -10690763975 / 1880347072, 701980252875 / 199316789632, -1453857185 / 822651844, 69997945 / 29380423],
  },
  RK23: { order: 3, stages: [[1 / 2], [0, 3 / 4], [2 / 9, 1 / 3, 4 / 9]], error: [5 / 72, -1 / 12, -1 / 9, 1 / 8], bulge: [0] },
};

const MESSAGES = ["The solver successfully reached the end of the integration interval.", "The callback stopped the solver.", "Required step size is less than spacing between numbers."];

const rms: Mapping = (x) => nd.stop_gradient(nd.vdot(x, x).real().divide(x.length || 1).sqrt());

/** One attempt at a step. `reached` is the time times `sign`, once a step has been accepted. */
function attemptWith({ order, stages, error, bulge }: Tableau, names: object): SolverStep {
  const sum = (weights: number[]): string => `h * (${weights.map((weight, at) => `${weight} * k${at}`).join(" + ")})`;
  const node = (weights: number[]): number => Number(weights.reduce((total, weight) => total + weight).toFixed(15));
  const stage = (weights: number[]): string => `next = y + ${sum(weights)}; k${weights.length} = last = fun(t + ${node(weights)} * h, next)`;
  const text = `end = t + sign * size; isLast = sign * (end - tf) >= 0; end = where(isLast, tf, end); h = end - t; k0 = f
    ${stages.map(stage).join("\n")}
    error = rms(${sum(error)} / (atol + rtol * maximum(abs(y), abs(next)))); bulge = ${sum(bulge)}; ok = error < 1
    size = stop_gradient(minimum(abs(h) * fmax(.2, minimum(.9 * error ** (-1 / ${order}), growth)), max_step)); growth = where(ok, 10, 1)
    t = where(ok, end, t); y = where(ok, next, y); f = where(ok, last, f); reached = where(ok, sign * end, reached)
    least = stop_gradient(2e-15 * abs(t) + 1e-300); done = where(ok, isLast, ~(size >= least)); size = maximum(size, least)
    status = where(ok & isLast, 0, -1); nit = nit + ok; nfev = nfev + ${stages.length}`;
  return (state) => assigned(state, text, names);
}

/** The solution at some times, a column for each, from the steps that were recorded. */
const interpolated = (steps: State, times: NDArray, sign: NDArray): NDArray =>
  formula(
    `i = minimum(searchsorted(reached, sign * times), len(reached) - 1)
    y0, y1, f0, f1, bulge = stack([from_y, y, from_f, f, bulge]).mT.take(i, -1); t0 = from_t[i]; h = t[i] - t0
    x = (times - t0) / where(h == 0, 1, h); change = y1 - y0; lean = h * f0 - change
    y0 + x * (change + (1 - x) * (lean + x * (change - h * f1 - lean + (1 - x) * bulge)))`,
    { ...steps, times, sign },
  );

/** The steps are a property, through which a scope that returns the solution keeps them. */
function solution(steps: State): OdeSolution {
  const dispose = (): void => Object.values(steps).forEach((array) => array.dispose());
  return Object.assign((t: Operand) => scope(() => interpolated(steps, real("t", t), steps.sign)), { steps, dispose });
}

const mapped = (state: State, change: (array: NDArray, name: string) => NDArray): State =>
  Object.fromEntries(Object.entries(state).map(([name, array]) => [name, change(array, name)]));

export const integrate = composites("integrate.", {
  /**
   * `integrate.solve_ivp(fun, t_span, y0, method="RK45", t_eval=null, dense_output=false, events=null, vectorized=false, args=null, *, rtol=1e-3, atol=1e-6, first_step=null, max_step=inf, callback=null, max_steps=4096)`
   *
   * Solves `dy/dt = fun(t, y)` from `y0` over `t_span`, by `"RK45"` or `"RK23"`. It gives `{ t, y, sol, nfev, status, success, message }`.
   */
  solve_ivp: [
    "fun t_span y0 method t_eval dense_output !events vectorized args *rtol atol first_step max_step callback max_steps",
    function* (
      fun: (t: NDArray, y: NDArray, ...args: never[]) => Operand, t_span: Operand, y0: Operand, method: "RK45" | "RK23" = "RK45",
      t_eval: Operand | null = null, dense_output = false, _events = null, vectorized = false, args: readonly unknown[] | null = null,
      rtol: Operand = 1e-3, atol: Operand = 1e-6, first_step: number | null = null, max_step = Infinity,
      callback: Callback<[t: number, y: NDArray]> = null, max_steps = 4096,
    ) {
      const [tableau, slope, span, given] = [choose("method", TABLEAUS, method), withArguments(fun, args ?? []), real("t_span", t_span), nd.asarray(y0)];
      ensure(!vectorized, "'vectorized' is not supported", TypeError);
      ensure(given.ndim === 1 && `${span.shape}` === "2", "y0 must be a vector, and t_span a pair");
      checkNumbers(0, { max_step, first_step: first_step ?? 0 });
      checkNumbers(1, { max_steps });
      ensure(max_step && first_step !== 0, "max_step and first_step must be positive");
      const y = nd.asarray_chkfinite(given, isComplex(given) ? "complex128" : "float64");
      const problem = variables("tf,sign,rtol,atol", "tf = span[1]; sign = where(tf < span[0], -1., 1.); rtol = maximum(rtol, 2.3e-14)", { span, rtol: real("rtol", rtol), atol: nd.broadcast_to(real("atol", atol), y.shape) });
      const { sign } = problem;
      const names = {
        ...{ ...problem, max_step, first_step, rms },
        fun(t: NDArray, at: NDArray): NDArray {
          const f = nd.asarray(slope(t, at));
          ensure(f.size === y.size && f.ndim < 2, "fun must give a vector like y0");
          ensure(isComplex(y) || !isComplex(f), "fun gives complex values, so y0 must be complex");
          return nd.asarray(f.ravel(), y.dtype);
        },
      };
      yield* check(formula("isfinite(span).all() & (atol >= 0).all()", { span, ...problem }), "t_span must be finite, and atol not negative");
      const times = t_eval === null ? null : real("t_eval", t_eval);
      if (times) {
        ensure(times.ndim === 1, "t_eval must be a vector");
        const isInOrder = "(sign * diff(concatenate([span[:1], times, span[1:]])) >= 0).all() & (diff(times) != 0).all()";
        yield* check(formula(isInOrder, { span, times, sign }), "t_eval must be sorted, and lie within t_span");
      }
      let state = variables(
        "t,y,f,bulge,size,growth,reached,nit,nfev,status,done",
        `t = span[0]; f = fun(t, y); bulge = zeros_like(y); growth = 10.; reached = -inf; nit = 0.; nfev = ${first_step ? 1 : 2}.; status = -1.; done = isnan(t)
        ${first_step ? "size = first_step" : `scale = atol + rtol * abs(y); d0 = rms(y / scale); d1 = rms(f / scale)
        h = minimum(where(minimum(d0, d1) < 1e-5, 1e-6, .01 * d0 / d1), abs(tf - t))
        d2 = fmax(d1, rms((fun(t + sign * h, y + sign * h * f) - f) / scale) / h)
        size = minimum(100 * h, where(d2 <= 1e-15, maximum(1e-6, h / 1000), (.01 / d2) ** (1 / ${tableau.order})))`}
        size = stop_gradient(minimum(size, max_step))`,
        { ...names, span, y },
      );
      checkCallback(callback, state);

      // Attempts are compiled in runs of a fixed length, which record their steps. A trace has one run.
      const device = deviceOf(state.f);
      const length = !device ? max_steps : callback ? 1 : device === "cpu" ? Math.ceil(2 ** 17 / (y.size + 64)) : 4;
      const attempt = attemptWith(tableau, names);
      function recorded(from: State): [State, State] {
        const to = cond(from.done, (same) => same, attempt, [from]);
        const ends = { t: to.t, y: to.y, isStep: to.nit.subtract(from.nit) };
        return [to, times || dense_output ? { ...ends, f: to.f, bulge: to.bulge, reached: to.reached, from_t: from.t, from_y: from.y, from_f: from.f } : ends];
      }
      const [run, release] = temporaryJit((from: State) => scan(recorded, from, null, { length }));
      const [ts, ys] = times ? [[times.get(":0")], [y.get(":", null).get(":", ":0")]] : [[span.get(":1")], [y.get(":", null)]];
      const kept: State[] = [];
      ensure(device || times, "inside a trace it needs t_eval, which gives the result a shape", TypeError);
      let [due, isStopped] = [0, false];
      do {
        let all: State;
        [state, all] = run(state);
        if (!device && times) {
          ts.push(times);
          ys.push(nd.where(times.multiply(sign).less_equal(state.reached), interpolated(all, times, sign), NaN));
          kept.push(all);
          break;
        }
        const flags = yield* valuesOf(all.isStep);
        const accepted = new Int32Array(length).map((_, at) => at).filter((at) => flags[at]);
        const end = times ? yield* valueOf(nd.searchsorted(times.get(`${due}:`).multiply(sign), state.reached, "right")) : 0;
        scope(() => {
          if (accepted.length === 0) return undefined;
          // Interpolation passes over the other attempts by itself.
          const steps = times && !dense_output ? all : mapped(all, (array) => array.take(accepted, 0));
          if (dense_output) kept.push(steps);
          ts.push(times ? times.get(`${due}:${(due += end)}`) : steps.t);
          ys.push(times ? interpolated(steps, ts.at(-1) as NDArray, sign) : steps.y.T);
          return [dense_output && steps, ts.at(-1), ys.at(-1)];
        });
        for (const array of Object.values(all)) array.dispose();
        isStopped = !!callback && accepted.length > 0 && (yield* isStoppedBy(callback, [yield* valueOf(state.t), state.y]));
      } while (!(yield* valueOf(state.done)) && !isStopped);
      release();

      const status = isStopped && !(yield* valueOf(state.done)) ? nd.array(1) : state.status;
      const whole = dense_output && kept[0] && { ...mapped(kept[0], (_, name) => nd.concatenate(kept.map((steps) => steps[name]))), sign };
      return yield* withValues<OdeResult>({
        t: nd.concatenate(ts),
        y: nd.concatenate(ys, 1),
        sol: whole ? solution(whole) : null,
        nfev: state.nfev,
        status,
        success: status.greater_equal(0),
        message: device ? MESSAGES.at(yield* valueOf(status)) : "",
      });
    },
  ],
});
