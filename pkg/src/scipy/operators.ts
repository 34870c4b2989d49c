// Linear operators, and the steps that Krylov methods share.
import * as nd from "../numpy.js";
import { sparse } from "../numpy.js";
import { CsrArray } from "../sparse.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { ensure, withArguments } from "./arguments.js";
import { formula } from "../composite.js";
import type { Mapping } from "./implicit.js";

/** A square matrix, sparse or dense, or a function that multiplies a vector by one. */
export type Operator = CsrArray | Operand | ((x: NDArray) => Operand);

/** The matrix, unless it is a function. */
export function matrixOf(A: Operator): NDArray | undefined {
  if (typeof A === "function") return undefined;
  // Both classes have all that is used of it.
  const matrix = (A instanceof CsrArray ? A : nd.asarray(A)) as NDArray;
  ensure(matrix.ndim === 2 && matrix.shape[0] === matrix.shape[1], `expected a square matrix, not shape (${matrix.shape.join(", ")})`);
  return matrix;
}

/** The same operator with no derivative, unless it is a function. */
export function constant(A: Operator): Operator {
  if (A instanceof CsrArray) return sparse.csr_array([nd.stop_gradient(A.data), A.indices, A.indptr], A.shape);
  return typeof A === "function" ? A : nd.stop_gradient(A);
}

export function productWith(A: Operator): Mapping {
  const matrix = matrixOf(A);
  return (x) => {
    const product = matrix?.matmul(x) ?? nd.asarray(withArguments(A)(x));
    ensure(`${product.shape}` === `${x.shape}`, `the operator must keep the shape (${x.shape.join(", ")})`);
    return nd.asarray(product, nd.promote_types(product.dtype, x.dtype));
  };
}

/** A vector in general position, which differs for each seed. A generator would have `jit` trace at each call. */
export const probe = (like: NDArray, seed: Operand): NDArray =>
  formula("sin(arange(1., len(like) + 1) ** 2 * (seed + .5)).astype(like.dtype)", { like, seed });

/**
 * `[unit, coefficients, length]`: what of `w` lies outside the rows of `V`, and how `w` is made of those and that.
 * Two passes of Gram and Schmidt's method keep it orthogonal (Daniel, Gragg, Kaufman and Stewart, 1976).
 */
export const orthogonalised = (V: NDArray, w: NDArray): NDArray[] =>
  formula<NDArray[]>(
    `h = (V @ w.conj()).conj(); w = w - h @ V
    more = (V @ w.conj()).conj(); w = w - more @ V; length = linalg.norm(w)
    w / where(length > 0, length, 1), h + more, length`,
    { V, w },
  );
