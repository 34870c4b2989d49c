// The exponential, the square root and the logarithm of matrices.
import * as nd from "../numpy.js";
import { LinAlgError, custom_jvp, fori_loop, jit } from "../numpy.js";
import crate from "../generated/functions.js";
import { derivativeCount } from "../tracing.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { ensure, inexact, isComplex } from "./arguments.js";
import { composites, formula } from "../composite.js";
import { variables } from "./formulas.js";
import { type Mapping, changeIn } from "./implicit.js";
import { deviceOf, repeatWhile } from "./iteration.js";

/** How many squarings or square roots a derivative can follow. */
const MOST_DIFFERENTIATED = 40;

/** Applies a function to square matrices that are not empty. A single number counts as one. */
function ofMatrices(operand: Operand, fn: Mapping): NDArray {
  const given = inexact(operand);
  const a = given.ndim < 2 && given.size === 1 ? given.reshape(1, 1) : given;
  ensure(a.ndim > 1 && a.shape.at(-1) === a.shape.at(-2), `expected square matrices, not shape (${a.shape.join(", ")})`, LinAlgError);
  return a.shape.includes(0) ? a.copy() : fn(a);
}

/** The 1-norms, as constants that broadcast against the matrices. */
const norm: Mapping = (a) => nd.stop_gradient(a).abs().sum({ axis: -2, keepdims: true }).max({ axis: -1, keepdims: true });

const identityLike: Mapping = (a) => nd.eye(a.shape.at(-1) as number, { dtype: a.dtype });

/** The coefficients of the Padé approximant of degree 13. */
const PADE = [1];
for (let k = 13; k > 0; k--) PADE.unshift((PADE[0] * k * (27 - k)) / (14 - k));

/**
 * Scaling and squaring, after Al-Mohy and Higham, "A new scaling and squaring algorithm for the matrix
 * exponential" (2009). The norm gives a scale at which powers are safe to form. They show how much of it, `spare`,
 * a non-normal matrix does without, as far as the rounding errors that the 27th power of its magnitudes bounds allow.
 */
const exponential = jit((a: NDArray): NDArray => {
  const { b, scale } = variables("b,scale", "scale = maximum(ceil(log2(norm(a) / 4.25)), 0); scale = where(scale < inf, scale, nan); b = a * exp2(-scale)", { a, norm });
  const [magnitudes, one] = [nd.stop_gradient(b).abs(), identityLike(a)];
  let sums = magnitudes.sum({ axis: -2, keepdims: true });
  for (let power = 1; power < 27; power++) sums = sums.matmul(magnitudes);
  const { r, squarings } = variables(
    "r,squarings",
    `b2 = b @ b; b4 = b2 @ b2; b6 = b4 @ b2
    spare = fmin(log2(4.25 / maximum(norm(b4) ** .25, norm(b6) ** (1 / 6))), (60 - log2(norm(sums) / norm(b))) / 26)
    spare = clip(floor(spare), 0, minimum(scale, finfo(b.dtype).maxexp // 8)); up = exp2(spare); squarings = scale - spare
    b2 = b2 * up ** 2; b4 = b4 * up ** 4; b6 = b6 * up ** 6
    odd = (b * up) @ (b6 @ (c[13] * b6 + c[11] * b4 + c[9] * b2) + c[7] * b6 + c[5] * b4 + c[3] * b2 + c[1] * one)
    even = b6 @ (c[12] * b6 + c[10] * b4 + c[8] * b2) + c[6] * b6 + c[4] * b4 + c[2] * b2 + c[0] * one
    r = one + linalg.solve(even - odd, 2 * odd)`,
    { b, scale, sums, norm, c: PADE, one },
  );
  // Squaring loses the small eigenvalues of a stiff matrix. Those of a triangular one are known.
  const isKnown = formula("(one != 0) & ((tril(a, -1) == 0).all((-2, -1)) | (triu(a, 1) == 0).all((-2, -1)))[..., None, None]", { a, one });
  function squared(x: NDArray, count: NDArray): NDArray {
    const square = x.matmul(x);
    const exact = formula("stop_gradient(exp(diagonal(a, 0, -2, -1)[..., None] * exp2(count + 1 - squarings)))", { a, count, squarings });
    return nd.where(squarings.greater(count), nd.where(isKnown, derivativeCount() ? exact.add(changeIn(square)) : exact, square), x);
  }
  return repeatWhile(MOST_DIFFERENTIATED, (_, count) => squarings.greater(count).any(), squared, r)[0];
});

/** The root `u` of triangular matrices. Its tangent solves `u y + y u = change`, a column at a time (Bartels and Stewart, 1972). */
const triangularRoot: Mapping = custom_jvp(
  (t: NDArray) => crate.sqrt_triangular(t),
  ([t], [change]) => {
    const u = crate.sqrt_triangular(t);
    const column = (j: NDArray, y: NDArray): NDArray =>
      formula("y[..., j] = solve(u + u[..., j, j, None, None] * one, change[..., j, None] - y @ u[..., j, None])[..., 0]; y", {
        solve: crate.solve_triangular,
        one: identityLike(u),
        ...{ u, change, j, y },
      });
    return [u, fori_loop(0, u.shape.at(-1) as number, column, nd.zeros_like(u))];
  },
);

/**
 * Inverse scaling and squaring, with Gregory's series for the last root (Higham, "Functions of matrices", 2008).
 * Roots lose the diagonal's digits, so that is computed directly.
 */
function triangularLogarithm(t: NDArray): NDArray {
  const one = identityLike(t);
  const isFar = (x: NDArray, count: NDArray): NDArray =>
    formula("((norm(x - one) > .25) & (diagonal(x, 0, -2, -1) != 0).all(-1)[..., None, None]).any() & (count < 1000)", { x, count, one, norm });
  const [root, count] = repeatWhile(MOST_DIFFERENTIATED, isFar, triangularRoot, t);
  const y = nd.linalg.solve(root.add(one), root.subtract(one));
  const square = y.matmul(y);
  let series = one.divide(19);
  for (let power = 17; power > 0; power -= 2) series = series.matmul(square).add(one.divide(power));
  return formula("near = y @ series * exp2(count + 1); where(one != 0, stop_gradient(log(t)) + changeIn(near), near)", { y, series, count, one, t, changeIn });
}

/** A function with a cut along the negative axis, by the complex Schur form (Björck and Hammarling, 1983). */
function bySchurForm(a: NDArray, ofTriangle: Mapping): NDArray {
  const wide = nd.asarray(a, "complex128");
  const [form, z] = nd.linalg.schur(nd.stop_gradient(wide), "complex");
  // Rounding must not put equal eigenvalues on both sides of the cut.
  const { t, isOnCut } = variables(
    "t,isOnCut",
    "isOnCut = (one != 0) & (form.real < 0) & (abs(form.imag) <= 4e-15 * norm(form)); t = where(isOnCut, form.real, form)",
    { form, norm, one: identityLike(form) },
  );
  const adjoint = z.mT.conj();
  const result = z.matmul(ofTriangle(derivativeCount() ? t.add(adjoint.matmul(changeIn(wide)).matmul(z)) : t)).matmul(adjoint);
  const isReal = isOnCut.any({ axis: [-2, -1], keepdims: true }).logical_not();
  const staysReal = !isComplex(a) && (deviceOf(isReal) !== "cpu" || isReal.all().itemSync());
  return staysReal ? nd.where(isReal, result.real(), NaN).astype(a.dtype) : result.astype(nd.promote_types(a.dtype, "complex64"));
}

export const matrixFunctions = composites("linalg.", {
  /**
   * `linalg.expm(A)`
   *
   * The exponential of square matrices.
   */
  expm: ["A", (A: Operand) => ofMatrices(A, exponential)],
  /**
   * `linalg.sqrtm(A)`
   *
   * The principal square root of square matrices. That of a real one is real, unless an eigenvalue is negative.
   */
  sqrtm: ["A", (A: Operand) => ofMatrices(A, (a) => bySchurForm(a, triangularRoot))],
  /**
   * `linalg.logm(A)`
   *
   * The principal logarithm of square matrices. That of a real one is real, unless an eigenvalue is negative.
   */
  logm: ["A", (A: Operand) => ofMatrices(A, (a) => bySchurForm(a, triangularLogarithm))],
});
