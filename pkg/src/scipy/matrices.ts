// SciPy's special matrices and subspaces.
import * as nd from "../numpy.js";
import { finfo } from "../numpy.js";
import type { Operand } from "../types.js";
import { composites } from "../composite.js";
import { valuesOf } from "./values.js";

export const matrices = composites("linalg.", {
  /**
   * `linalg.toeplitz(c, r=null)`
   *
   * The matrix with constant diagonals whose first column is `c` and whose first row is `r`, or the conjugate of `c`.
   */
  toeplitz: [
    "c r",
    (c: Operand, r: Operand | null = null) => {
      const column = nd.asarray(c);
      const row = r === null ? column.conj() : nd.asarray(r);
      const diagonals = nd.concatenate([row.get("...", ":0:-1"), column], -1);
      const [rows, columns] = [column, row].map(({ shape }) => shape.at(-1) as number);
      return diagonals.take(nd.arange(rows).get(":", null).add(nd.arange(columns - 1, -1, -1)), -1);
    },
  ],
  /**
   * `linalg.null_space(A, rcond=null)`
   *
   * Orthonormal columns that span the null space. Singular values up to `rcond` times the largest count as zero.
   */
  null_space: [
    "A rcond",
    function* (A: Operand, rcond: number | null = null) {
      const [, s, vh] = nd.linalg.svd(A);
      const values = yield* valuesOf(s);
      const least = values[0] * (rcond ?? finfo(s.dtype).eps * Math.max(...nd.shape(A)));
      return vh.get(`${values.filter((value) => value > least).length}:`).T.conj();
    },
  ],
});
