// Iterative solutions of linear systems.
import * as nd from "../numpy.js";
import { vjp } from "../numpy.js";
import { derivativeCount } from "../tracing.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { checkNumbers, choose, ensure, inexact } from "./arguments.js";
import { composites } from "../composite.js";
import { type State, assigned, variables } from "./formulas.js";
import { type Mapping, asRoot, linear } from "./implicit.js";
import { type Callback, finished, iterate, valueOf } from "./iteration.js";
import { type Operator, constant, orthogonalised, productWith } from "./operators.js";
import type { Steps } from "../signatures.js";

interface System {
  A: Mapping;
  M: Mapping;
  b: NDArray;
}

/** A method adds its own variables to the state. Its step changes `x`, the residual `r`, and its norm `error`. */
interface Method {
  start?(state: State, system: System): State;
  step(state: State, system: System, tolerance: NDArray): State;
}

interface Limits {
  rtol: number;
  atol: number;
  maxiter: number | null;
}

const same: Mapping = (x) => x;

/** Hestenes and Stiefel, "Methods of conjugate gradients for solving linear systems" (1952). */
const CONJUGATE_GRADIENTS: Method = {
  start: ({ r }, { M }) => variables("p,rho", "p = M(r).copy(); rho = vdot(r, p).real", { r, M }),
  step: (state, system) =>
    assigned(
      state,
      `q = A(p); alpha = rho / vdot(p, q).real; x = x + alpha * p; r = r - alpha * q
      z = M(r); last = rho; rho = vdot(r, z).real; p = z + rho / last * p
      error = ${system.M === same ? "sqrt(rho)" : "linalg.norm(r)"}`,
      system,
    ),
};

/**
 * A step is one cycle of Saad and Schultz's GMRES (1986), preconditioned on the right. `H` is the transposed
 * Hessenberg matrix. Its null vector `u` shows the residual, `error / |u|`, without a solve.
 */
const restartedGmres = (restart: number): Method => ({
  step(state, system, tolerance) {
    const names = { ...state, ...system, tolerance, orthogonalised, m: Math.min(restart, state.r.length || 1) };
    const first = variables(
      "V,H,u,j,done",
      "V = zeros((m + 1, len(r)), r.dtype); V[0] = r / error; H = zeros((m, m + 1), r.dtype); u = eye(1, m + 1, dtype=r.dtype)[0]; j = array(0); done = False",
      names,
    );
    const cycle = finished(first, (own) =>
      assigned(
        own,
        `v, h, length = orthogonalised(V, A(M(V[j])))
        H[j] = h; H[j, j + 1] = length; j = j + 1; V[j] = v; u[j] = -(u @ h) / length
        done = (j >= m) | ~(error > tolerance * linalg.norm(u))`,
        { ...names, ...own },
      ),
    );
    return assigned(state, "x = x + M(error * linalg.pinv(H)[0] @ V[:-1]); r = b - A(x); error = linalg.norm(r)", { ...system, V: cycle.V, H: cycle.H });
  },
});

/** The first state and the step. The system is divided by `unit`, so that no square leaves the range of floats. `info` is SciPy's. */
function begin(method: Method, given: System, x0: NDArray, limits: Limits): [State, (state: State) => State] {
  const { tolerance, b, ...start } = variables(
    "tolerance,b,unit,x,r,error,nit,info,done",
    `unit = abs(b).max(initial=0); unit = exp2(floor(log2(where(unit > 0, unit, 1)))); b = b / unit
    size = linalg.norm(b); tolerance = maximum(atol / unit, rtol * size); x = where(size == 0, 0, x0 / unit); r = b - A(x)
    kind = M(r).dtype; x = x.astype(kind); r = r.astype(kind); error = linalg.norm(r); nit = 0.; info = 0.; done = False`,
    { ...given, ...limits, x0 },
  );
  const system = { ...given, b };
  const judged = (state: State, steps: number): State =>
    assigned(state, "nit = nit + steps; info = where(error <= tolerance, 0, maximum(nit, 1)); done = ~(error > tolerance) | (nit >= maxiter)", { ...limits, tolerance, steps });
  return [judged({ ...start, ...method.start?.(start, system) }, 0), (state) => judged(method.step(state, system, tolerance), 1)];
}

const solutionIn = ({ x, unit }: State): NDArray => x.multiply(unit);

function* solve(method: Method, given: [Operator, Operand, Operand | null, Operator | null], limits: Limits, callback: Callback<never>, reportsX = true): Steps<[NDArray, number]> {
  const [b, x0] = [given[1], given[2] ?? nd.zeros_like(given[1])].map((operand) => {
    const vector = inexact(operand);
    ensure(vector.ndim === 1 || `${vector.shape.slice(1)}` === "1", "b and x0 must be vectors");
    return vector.ravel();
  });
  ensure(b.length === x0.length, "b and x0 must have one length");
  const { rtol, atol } = limits;
  const maxiter = limits.maxiter ?? 10 * b.length + 10;
  checkNumbers(0, { rtol, atol });
  checkNumbers(1, { maxiter });
  const productsOf = (change: (own: Operator) => Operator): Mapping[] => [productWith(change(given[0])), given[3] === null ? same : productWith(change(given[3]))];
  const [product, preconditioner] = productsOf((own) => own);
  const last = yield* iterate(...begin(method, { A: product, M: preconditioner, b }, x0, { rtol, atol, maxiter }), callback, function* (state) {
    return [reportsX ? solutionIn(state) : yield* valueOf(state.error.divide(nd.linalg.norm(b.divide(state.unit))))];
  });
  const [x, info] = [solutionIn(last), last.info];
  if (!derivativeCount()) return [x, yield* valueOf(info)];
  const fixed = productsOf(constant);
  /** The solve for a derivative, which has no `info` to report a failure. */
  const inverse = ([A, M]: Mapping[]): Mapping => (constants) => {
    const own = finished(...begin(method, { A, M, b: constants }, nd.zeros_like(constants), { rtol, atol: 0, maxiter }));
    return nd.where(own.info.equal(0), solutionIn(own), NaN);
  };
  const transposed = (map: Mapping): Mapping => (v) => vjp(map, nd.zeros_like(v))[1](v)[0];
  return [asRoot(x, (own) => product(own).subtract(b), linear(inverse(fixed), inverse(fixed.map(transposed)))), yield* valueOf(info)];
}

export const krylov = composites("sparse.linalg.", {
  /**
   * `sparse.linalg.cg(A, b, x0=null, *, rtol=1e-5, atol=0, maxiter=null, M=null, callback=null)`
   *
   * `[x, info]` with `A x = b`, by conjugate gradients, for a positive definite matrix or function. `info` is 0 if it converged.
   */
  cg: [
    "A b x0 *rtol atol maxiter M callback",
    function* (A: Operator, b: Operand, x0: Operand | null = null, rtol = 1e-5, atol = 0, maxiter: number | null = null, M: Operator | null = null, callback: Callback<[x: NDArray]> = null) {
      return yield* solve(CONJUGATE_GRADIENTS, [A, b, x0, M], { rtol, atol, maxiter }, callback);
    },
  ],
  /**
   * `sparse.linalg.gmres(A, b, x0=null, *, rtol=1e-5, atol=0, restart=null, maxiter=null, M=null, callback=null, callback_type=null)`
   *
   * `[x, info]` with `A x = b`, by restarted GMRES, for any square matrix or function. `info` is 0 if it converged.
   */
  gmres: [
    "A b x0 *rtol atol restart maxiter M callback callback_type",
    function* (
      A: Operator, b: Operand, x0: Operand | null = null, rtol = 1e-5, atol = 0, restart: number | null = null, maxiter: number | null = null,
      M: Operator | null = null, callback: Callback<[progress: NDArray & number]> = null, callback_type: "x" | "pr_norm" | null = null,
    ) {
      checkNumbers(1, { restart: (restart ??= 20) });
      const reportsX = choose("callback_type", { x: true, pr_norm: false }, callback_type ?? "pr_norm");
      return yield* solve(restartedGmres(restart), [A, b, x0, M], { rtol, atol, maxiter }, callback, reportsX);
    },
  ],
});
