// Triangular, Cholesky, LU and banded systems. `overwrite_a` and its kin are permissions, which nothing uses.
import * as nd from "../numpy.js";
import crate from "../generated/functions.js";
import { derivativeCount } from "../tracing.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { checkNumbers, choose, ensure, inexact, pairOf } from "./arguments.js";
import { composites, formula } from "../composite.js";
import { type Mapping, asRoot, linear } from "./implicit.js";

type Trans = 0 | 1 | 2 | "N" | "T" | "C";

const checked = (a: Operand, check_finite: boolean): NDArray => inexact(check_finite ? nd.asarray_chkfinite(a) : a);

/** Solves for a stack of matrices, or for one vector. */
function forColumns(b: NDArray, solve: Mapping): NDArray {
  return b.ndim === 1 ? solve(b.get(":", null)).get("...", 0) : solve(b);
}

const orderOf = (trans: Trans): number => choose("trans", { 0: 0, 1: 1, 2: 2, N: 0, T: 1, C: 2 }, trans);

function substitute(a: NDArray, b: NDArray, trans: number, lower: boolean, hasUnitDiagonal = false): NDArray {
  ensure(a.ndim > 1 && a.shape.at(-1) === a.shape.at(-2), "expected square matrices");
  return crate.solve_triangular([a, a.mT, trans > 1 ? a.mT.conj() : a][trans], b, trans ? !lower : lower, hasUnitDiagonal);
}

function takeRows(a: NDArray, rows: NDArray): NDArray {
  ensure(a.shape.at(-2) === rows.shape.at(-1), "the shapes of lu, piv and b do not fit");
  const [all, indices] = nd.broadcast_arrays(a, rows.get("...", null));
  return nd.take_along_axis(all, indices, -2);
}

function solveBanded(ab: NDArray, b: NDArray, l: number, u: number): NDArray {
  const x = crate.solve_banded(ab, b, l);
  if (!derivativeCount()) return x;
  const [n, band] = [x.shape.at(-2), nd.stop_gradient(ab)];
  const residual: Mapping = (x) =>
    formula(
      `d = arange(l + u + 1)[:, None]; j = arange(n) + u - d
      where(((j >= 0) & (j < n))[..., None], ab[..., d, j % n, None] * x[..., j % n, :], 0).sum(-3) - b`,
      { ab, b, x, l, u, n },
    );
  const transposed: Mapping = (own) => crate.solve_banded(formula("d = arange(l + u + 1)[:, None]; band[..., l + u - d, (arange(n) + d - l) % n]", { band, l, u, n }), own, u);
  return asRoot(x, residual, linear((own) => crate.solve_banded(band, own, l), transposed));
}

export const solves = composites("linalg.", {
  /**
   * `linalg.solve_triangular(a, b, trans=0, lower=false, unit_diagonal=false, overwrite_b=false, check_finite=true)`
   *
   * `x` with `t x = b`, where `t` is a triangle of `a`. A `trans` of 1 transposes it, and 2 also conjugates it.
   */
  solve_triangular: [
    "a b trans lower unit_diagonal overwrite_b check_finite",
    (a: Operand, b: Operand, trans: Trans = 0, lower = false, unit_diagonal = false, _overwrite = false, check_finite = true) =>
      forColumns(checked(b, check_finite), (own) => substitute(checked(a, check_finite), own, orderOf(trans), lower, unit_diagonal)),
  ],
  /**
   * `linalg.cho_factor(a, lower=false, overwrite_a=false, check_finite=true)`
   *
   * `[c, lower]` for `cho_solve`, where `c` is the Cholesky factor of positive definite matrices.
   */
  cho_factor: [
    "a lower overwrite_a check_finite",
    (a: Operand, lower = false, _overwrite = false, check_finite = true): [NDArray, boolean] => [
      nd.linalg.cholesky(checked(a, check_finite), { upper: !lower }),
      lower,
    ],
  ],
  /**
   * `linalg.cho_solve(c_and_lower, b, overwrite_b=false, check_finite=true)`
   *
   * `x` with `a x = b`, from what `cho_factor` gave for `a`.
   */
  cho_solve: [
    "c_and_lower b overwrite_b check_finite",
    (c_and_lower: readonly [Operand, boolean], b: Operand, _overwrite = false, check_finite = true) => {
      const [factor, lower] = pairOf("c_and_lower", c_and_lower);
      const c = checked(factor, check_finite);
      return forColumns(checked(b, check_finite), (own) => substitute(c, substitute(c, own, lower ? 0 : 2, lower), lower ? 2 : 0, lower));
    },
  ],
  /**
   * `linalg.lu(a, permute_l=false, overwrite_a=false, check_finite=true, p_indices=false)`
   *
   * `[p, l, u]` with `a = p l u`, or with `permute_l`, `[p l, u]`. With `p_indices`, `p` lists rows of `l`.
   */
  lu: [
    "a permute_l overwrite_a check_finite p_indices",
    (a: Operand, permute_l = false, _overwrite = false, check_finite = true, p_indices = false): NDArray[] => {
      const [packed, rows] = crate.lu(checked(a, check_finite));
      const [m, n] = packed.shape.slice(-2);
      const [p, l, u] = formula<NDArray[]>(
        "argsort(rows).astype(int32), tril(packed[..., :k], -1) + eye(m, k, dtype=packed.dtype), triu(packed[..., :k, :])",
        { packed, rows, m, k: Math.min(m, n) },
      );
      return permute_l ? [takeRows(l, p), u] : [p_indices ? p : nd.eye(m, { dtype: nd.real(u).dtype }).take(p, 0), l, u];
    },
  ],
  /**
   * `linalg.lu_factor(a, overwrite_a=false, check_finite=true)`
   *
   * `[lu, piv]` for `lu_solve`: both factors in one matrix, and the row with which each was exchanged.
   */
  lu_factor: [
    "a overwrite_a check_finite",
    (a: Operand, _overwrite = false, check_finite = true): [NDArray, NDArray] => {
      const [packed, rows] = crate.lu(checked(a, check_finite));
      return [packed, crate.pivots(rows).get("...", `:${packed.shape.at(-1)}`)];
    },
  ],
  /**
   * `linalg.lu_solve(lu_and_piv, b, trans=0, overwrite_b=false, check_finite=true)`
   *
   * `x` with `a x = b`, from what `lu_factor` gave for `a`. A `trans` of 1 transposes `a`, and 2 also conjugates it.
   */
  lu_solve: [
    "lu_and_piv b trans overwrite_b check_finite",
    (lu_and_piv: readonly [Operand, Operand], b: Operand, trans: Trans = 0, _overwrite = false, check_finite = true) => {
      const [packed, piv] = pairOf("lu_and_piv", lu_and_piv);
      const [lu, rows, order] = [inexact(packed), crate.pivots(nd.atleast_1d(piv), true), orderOf(trans)];
      return forColumns(checked(b, check_finite), (own) =>
        order
          ? takeRows(substitute(lu, substitute(lu, own, order, false), order, true, true), rows.argsort())
          : substitute(lu, substitute(lu, takeRows(own, rows), 0, true, true), 0, false),
      );
    },
  ],
  /**
   * `linalg.solve_banded(l_and_u, ab, b, overwrite_ab=false, overwrite_b=false, check_finite=true)`
   *
   * `x` with `a x = b`, where `a` has `l` diagonals below the main one and `u` above, and `ab[u + i - j, j]` is `a[i, j]`.
   */
  solve_banded: [
    "l_and_u ab b overwrite_ab overwrite_b check_finite",
    (l_and_u: readonly [number, number], ab: Operand, b: Operand, _overwriteAb = false, _overwriteB = false, check_finite = true) => {
      const [[l, u], band] = [pairOf("l_and_u", l_and_u).map((own) => (typeof own === "bigint" ? Number(own) : own)), checked(ab, check_finite)];
      checkNumbers(0, { l, u });
      ensure(band.shape.at(-2) === l + u + 1, `ab must have l + u + 1 = ${l + u + 1} rows`);
      return forColumns(checked(b, check_finite), (own) => solveBanded(band, own, l, u));
    },
  ],
});
