// Some eigenvalues of an operator, and the action of its exponential.
import * as nd from "../numpy.js";
import { RuntimeError, TypeError, cond, custom_jvp, finfo, fori_loop, scan, vmap } from "../numpy.js";
import { derivativeCount } from "../tracing.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { checkNumbers, choose, ensure, inexact } from "./arguments.js";
import { composites, formula } from "../composite.js";
import { type State, assigned, variables } from "./formulas.js";
import { type Mapping, changeIn } from "./implicit.js";
import { iterate, repeatWhile, valueOf } from "./iteration.js";
import { type Operator, matrixOf, orthogonalised, probe, productWith } from "./operators.js";

/** For each choice of eigenvalues `w`, what is least for the best of them. */
const RANKS = { LM: "-abs(w)", SM: "abs(w)", LA: "-w", SA: "w" };

/** A unit vector that is orthogonal to the rows of `V`. */
const fresh = (V: NDArray, seed: NDArray): NDArray => orthogonalised(V, probe(V.get(0), seed))[0];

/** Lanczos's steps from row `start` on. The lower triangle of `H` gets the transposed projection of `A` on the rows of `V`. */
function extended(A: Mapping, { V, H, start, nit }: State): State {
  const [m, { eps }] = [H.length, finfo(V.dtype)];
  return fori_loop(
    start,
    m,
    (j, basis) => {
      const [v, h, length] = orthogonalised(basis.V, A(basis.V.get(j)));
      const isInvariant = length.less_equal(nd.linalg.norm(h).multiply(8 * eps));
      const next = cond(isInvariant, () => fresh(basis.V, nit.multiply(m).add(j).add(0.25)), () => v);
      return assigned(basis, "H[j] = h; H[j, j + 1] = where(isInvariant, 0, length); V[j + 1] = next", { j, h, length, isInvariant, next });
    },
    { V, H } as State,
  );
}

/** The values of the vectors, with a derivative of NaN wherever the eigenvalues have one. */
const withoutDerivative = custom_jvp(
  (vectors: NDArray, _: NDArray) => vectors,
  ([vectors], [, change]) => [vectors, vectors.multiply(NaN).multiply(change)],
);

/** How fast powers of `A` grow: the larger of the mean rates of 20 steps of the power method, and of the last 10. */
function growthOf(A: Mapping, like: NDArray): NDArray {
  const step = (v: NDArray): NDArray[] => formula<NDArray[]>("w = A(v); size = linalg.norm(w); w / where(size > 0, size, 1), log(size)", { A, v });
  const first = probe(like, 1);
  const [, rates] = scan((v) => step(v) as [NDArray, NDArray], first.divide(nd.linalg.norm(first)), null, { length: 20 });
  return nd.stop_gradient(nd.maximum(rates.mean(), rates.get("10:").mean()).exp());
}

export const spectra = composites("sparse.linalg.", {
  /**
   * `sparse.linalg.eigsh(A, k=6, M=null, sigma=null, which="LM", v0=null, ncv=null, maxiter=null, tol=0, return_eigenvectors=true)`
   *
   * `[w, v]`: `k` eigenvalues of a Hermitian matrix or function, ascending, and their vectors as columns. A function needs `v0`.
   */
  eigsh: [
    "A k !M !sigma which v0 ncv maxiter tol return_eigenvectors !Minv !OPinv !mode !rng",
    // Wu and Simon, "Thick-restart Lanczos method for large symmetric eigenvalue problems" (2000). One vector finds each
    // eigenvalue once. So those that have converged are locked, and the search starts afresh, until it finds none better.
    function* (
      A: Operator, k = 6, _M = null, _sigma = null, which: keyof typeof RANKS = "LM", v0: Operand | null = null,
      ncv: number | null = null, maxiter: number | null = null, tol = 0, return_eigenvectors = true,
    ) {
      const [matrix, product] = [matrixOf(A), productWith(A)];
      ensure(matrix || v0 !== null, "a function needs v0, which gives its size");
      const given = inexact(v0 ?? probe(inexact(nd.zeros(matrix?.shape[0] ?? 0, matrix?.dtype)), 0));
      ensure(given.ndim === 1, "v0 must be a vector");
      const [n, { dtype }] = [given.length, product(given)];
      checkNumbers(1, { k });
      ensure(k < n, `k must be below the size ${n}; use linalg.eigh`, TypeError);
      checkNumbers(1, { ncv: (ncv ??= Math.max(2 * k + 1, 20)), maxiter: (maxiter ??= 10 * n) });
      checkNumbers(0, { tol });
      ensure(ncv > k, "ncv must be above k");
      ensure(derivativeCount() < 2, "it has no second derivative", TypeError);
      const m = Math.min(n, Math.max(ncv, k + 2));
      const names = { k, m, tol, maxiter, fresh, eps: finfo(dtype).eps, keep: Math.min(m - 1, (m + k + 1) >> 1) };
      const first = variables(
        "V,H,start,best,values,nit,isFound,done",
        `V = zeros((m + 1, len(given)), dtype); V[0] = given / linalg.norm(given); H = zeros((m, m + 1), dtype); start = array(0)
        values = zeros(k, V.real.dtype); best = values + inf; nit = 0.; isFound = False; done = ~isfinite(V[0]).all()`,
        { ...names, given, dtype },
      );
      const cycle = `w, Y = linalg.eigh(H[:, :m]); rank = ${choose("which", RANKS, which)}; order = argsort(rank)
        w = w[order]; Y = Y[:, order]; rank = rank[order][:k]; values = w[:k]; scale = abs(w).max(); rows = arange(m + 1)
        allowed = maximum(tol * abs(w), where(rows[:m] < k, 4 * eps, eps ** .5) * scale)
        isLocked = (abs(H[-1, -1] * Y[-1]) <= allowed)[:k + 1].all()
        isFound = isLocked & (rank >= best - allowed[:k] - 256 * eps * scale).all(); best = where(isLocked, rank, best)
        start = where(isLocked, int(k), int(keep)); last = V[m]
        V = pad(Y.T.conj()[:keep] @ V[:m], ((0, m + 1 - keep), (0, 0))) * (rows < start)[:, None]
        V[start] = where(isLocked, fresh(V, nit + 1), last); H = eye(m, m + 1) * w[:, None]
        nit = nit + 1; done = isFound | (nit >= maxiter)`;
      const last = yield* iterate(first, (state) => assigned(state, cycle, { ...names, ...extended(product, state) }));
      ensure(yield* valueOf(last.isFound), `no convergence in ${maxiter} restarts`, RuntimeError);
      let { w, v } = variables("w,v", "order = argsort(values); w = stop_gradient(where(isFound, values[order], nan)); v = stop_gradient(V[order].T)", last);
      if (derivativeCount()) {
        // Hellmann and Feynman's theorem.
        w = w.add(changeIn(nd.vecdot(v.T, vmap(product)(v.T)).real()));
        v = withoutDerivative(v, w);
      }
      return (return_eigenvectors ? [w, v] : w) as [NDArray, NDArray] & NDArray;
    },
  ],
  /**
   * `sparse.linalg.expm_multiply(A, B, start=null, stop=null, num=null, endpoint=null, traceA=null)`
   *
   * `expm(A) B` for a matrix or a function, without forming `expm(A)`. With `start` and `stop`, a stack of `expm(t A) B` for `t` in `linspace`.
   */
  expm_multiply: [
    "A B start stop num endpoint traceA",
    // Al-Mohy and Higham, "Computing the action of the matrix exponential" (2011): Taylor's series of the shifted
    // operator, in steps over which it grows at a rate of at most 5.
    (A: Operator, B: Operand, start: Operand | null = null, stop: Operand | null = null, num: number | null = null, endpoint: boolean | null = null, traceA: Operand | null = null) => {
      const [matrix, product, given] = [matrixOf(A), productWith(A), inexact(B)];
      ensure(given.ndim === 1 || given.ndim === 2, "B must be a vector or a matrix");
      const isSingle = [start, stop, num, endpoint].every((value) => value === null);
      ensure(isSingle || (start !== null && stop !== null), "start and stop must both be given");
      const vector = nd.zeros(given.length, given.dtype);
      const { dtype } = product(vector);
      const times = nd.asarray(isSingle ? [1] : nd.linspace(start as number, stop as number, num ?? 50, endpoint ?? true), nd.real(nd.zeros([], dtype)).dtype);
      const mean = nd.stop_gradient(nd.asarray(nd.divide(traceA ?? matrix?.diagonal().sum() ?? 0, given.length || 1), dtype));
      const ofVector: Mapping = (x) => product(x).subtract(x.multiply(mean));
      const shifted = given.ndim === 1 || matrix ? ofVector : vmap(ofVector, { in_axes: 1, out_axes: 1 });
      const rate = growthOf(ofVector, vector.astype(dtype));
      const advanced = (x: NDArray, span: NDArray): NDArray => {
        const { steps, h, degree } = variables(
          "steps,h,degree",
          `reach = rate * abs(stop_gradient(span)); steps = where(reach < 5e7, maximum(ceil(reach / 5), 1), nan)
          h = span / steps; degree = 14 + 5 * reach / steps`,
          { rate, span },
        );
        // Horner's rule, from the last term to the first.
        const series: Mapping = (from) =>
          repeatWhile(40, (_, count) => count.less(degree), (sum, count) => from.add(shifted(sum).multiply(h.divide(degree.ceil().subtract(count)))), from)[0];
        return repeatWhile(128, (_, count) => count.less(steps), (own) => series(own).multiply(mean.multiply(h).exp()), x)[0].add(steps.multiply(0));
      };
      const [, stack] = scan((x, span) => Array(2).fill(advanced(x, span)) as [NDArray, NDArray], given.astype(dtype), nd.diff(nd.pad(times, [[1, 0]])));
      return isSingle ? stack.get(0) : stack;
    },
  ],
});
