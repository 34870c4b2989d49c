// The functions that every family has, under their names without its prefix.
import { awaited, ensure, formula } from "./core.js";
import * as nd from "../index.js";
import { IndexError, NDArray, TypeError, finfo, scope } from "../index.js";
import type { Steps } from "../signatures.js";
import type { Operand } from "../types.js";
import { amount, count, doubles, floats, isZero, pair, series, trimmed, vector } from "./arguments.js";
import { type Family, POWERS, bands, jacobi, listOf } from "./families.js";
import { ascending, atPoints, converted, inBasis, padded, product, summed } from "./recurrences.js";

type Degrees = number | readonly number[] | NDArray;
/** With `full`, the coefficients and then `[residuals, rank, singular values, rcond]`. */
type Fit = NDArray & [NDArray, NDArray[]];

const degreesOf = (deg: Degrees): number | readonly number[] => (deg instanceof NDArray ? (deg.tolistSync() as number[]) : deg);

/** Points and coefficients in one dtype. With `tensor`, the coefficients get an axis for each of the points'. */
export function operands(x: Operand, coefficients: Operand, tensor: boolean): NDArray[] {
  const given = floats(coefficients);
  const dtype = nd.result_type(x, given);
  const [points, c]: NDArray[] = [nd.asarray(x, dtype), nd.asarray(given, dtype)];
  return [points, tensor ? c.reshape([...c.shape, ...points.shape.map(() => 1)]) : c];
}

function value(family: Family, points: Operand, coefficients: Operand, tensor: boolean): NDArray {
  const [x, c] = operands(points, coefficients, tensor);
  ensure(c.length, "there are no coefficients", IndexError);
  const sum = summed(family, atPoints(x), c);
  // A constant takes the shape of the points. As in NumPy, it and a power series are NaN at infinity.
  return c.length > 1 && family !== POWERS ? sum : formula("sum + x * 0", { sum, x });
}

function alike(points: Operand[]): NDArray[] {
  const arrays: NDArray[] = points.map((x) => nd.asarray(x));
  ensure(arrays.every(({ shape }) => `${shape}` === `${arrays[0].shape}`), "the coordinates must have one shape");
  return arrays;
}

export function vander(family: Family, points: Operand, deg: number): NDArray {
  const x = floats(points);
  return nd.moveaxis(nd.stack(ascending(family, atPoints(x), formula("x * 0 + 1", { x }), count("deg", deg))), 0, -1);
}

function vanderOfAll(family: Family, points: Operand[], deg: Degrees): NDArray {
  const degrees = degreesOf(deg) as number[];
  ensure(degrees?.length === points.length, `deg must have ${points.length} degrees`);
  const matrices = nd.coerce(alike(points)).map((x, at) => vander(family, x, degrees[at]));
  return matrices.reduce((a, b) => formula("(a[..., None] * b[..., None, :]).reshape(*a.shape[:-1], a.shape[-1] * b.shape[-1])", { a, b }));
}

function fit(family: Family, points: Operand, values: Operand, deg: Degrees, rcond: number | null, full: boolean, weights: Operand | null): unknown {
  const [x, y] = [floats(points), floats(values)];
  const w = weights === null ? nd.ones(x.length, "bool") : floats(weights);
  const given = degreesOf(deg);
  const terms = Array.isArray(given) ? given.map((k) => count("deg", k)).sort((a, b) => a - b) : listOf(count("deg", given) + 1, (k) => k);
  ensure(terms.length, "deg is empty", TypeError);
  ensure(x.ndim === 1 && w.ndim === 1 && y.ndim < 3 && x.length, "x and w must be vectors that are not empty, and y a vector or a matrix", TypeError);
  ensure(x.length === y.length && x.length === w.length, "x, y and w must have one length", TypeError);
  const degree = terms.at(-1) as number;
  const cutoff = rcond ?? x.length * finfo(x.dtype).eps;
  // Columns of one norm make the problem as well conditioned as scaling can.
  const [c, ...details] = formula<NDArray[]>(
    `a = v[:, terms] * w[:, None]
    scale = np.linalg.norm(a, axis=0)
    scale = np.where(scale == 0, 1, scale)
    c, *details = np.linalg.lstsq(a / scale, (y.T * w).T, cutoff)
    spread = np.zeros_like(c, shape=(v.shape[1], *c.shape[1:]))
    spread[terms] = (c.T / scale).T
    spread, *details`,
    { v: vander(family, x, degree), terms, w, y, cutoff },
  );
  return full ? [c, [...details, nd.array(cutoff, rcond === null ? finfo(x.dtype).dtype : "float64")]] : c;
}

function companion(family: Family, c: NDArray): NDArray {
  const n = c.length - 1;
  ensure(n, "the series must have a degree of at least 1");
  const [[up], [diagonal, beside]] = [bands(family, n), jacobi(family, n)];
  // The basis is scaled so that the matrix of a single polynomial is symmetric.
  const scales = [...up];
  for (let k = n - 2; k >= 0; k--) scales[k] = (scales[k + 1] * up[k]) / (beside[k] || 1);
  const [level, above, below, scale] = [diagonal, beside, beside.map((each) => each || 1), scales].map((list) => nd.array(list, c.dtype));
  const text = "np.diag(level) + np.diag(above[:-1], 1) + np.diag(below[:-1], -1) - np.pad((c[:-1] / c[-1] * scale)[:, None], ((0, 0), (len(c) - 2, 0)))";
  return formula(text, { level, above, below, scale, c });
}

function roots(family: Family, c: NDArray): NDArray {
  if (c.length < 2) return nd.zeros(0, nd.promote_types(c.dtype, "complex64"));
  const matrix = companion(family, c);
  // Turned about, the matrix of an orthogonal family loses less to rounding.
  return nd.sort(nd.linalg.eigvals(family === POWERS ? matrix : nd.flip(matrix)));
}

const line = (family: Family, off: Operand, scl: Operand): NDArray => converted(POWERS, family, vector(nd.stack([off, scl])));

/** Each half takes every other root, which keeps the partial products small if the roots are sorted. */
function fromRoots(family: Family, sorted: NDArray): NDArray {
  const half = (key: string): NDArray => fromRoots(family, sorted.get(key));
  return scope(() => (sorted.length > 1 ? product(family, half("::2"), half("1::2")) : line(family, sorted.get(0).negative(), 1)));
}

function sum(c1: Operand, c2: Operand, combine: (a: NDArray, b: NDArray) => NDArray): NDArray {
  const [a, b] = pair(c1, c2);
  const length = Math.max(a.length, b.length);
  return trimmed(combine(padded(a, length), padded(b, length)));
}

function timesX(family: Family, c: NDArray): NDArray {
  const u = padded(c, c.length + 1);
  const [text, names] = inBasis(family, u);
  return trimmed(formula(text(0), { ...names, u, a: 1, b: 0 }));
}

function divided(family: Family, dividend: NDArray, divisor: NDArray): NDArray[] {
  ensure(!isZero(divisor), "division by zero");
  const [last, degree] = [divisor.length - 1, dividend.length - divisor.length];
  if (degree < 0) return [dividend.get(":1").multiply(0), dividend.copy()];
  if (!last) return [dividend.divide(divisor), dividend.get(":1").multiply(0)];
  const first = padded(divisor, dividend.length);
  // The multiples by powers are shifts, which need not be kept.
  const multiples = family === POWERS ? [] : ascending(family, inBasis(family, first), first, degree);
  const quotient: NDArray[] = [];
  let rest = dividend.copy();
  for (let k = degree; k >= 0; k--) {
    const before = rest;
    const text = "q = rest[-1] / p[len(rest) - 1]; q, rest[:-1] - q * p[:len(rest) - 1]";
    [quotient[k], rest] = scope(() => formula<NDArray[]>(text, { rest, p: multiples[k] ?? nd.roll(first, k) }));
    before.dispose();
  }
  return [nd.stack(quotient), trimmed(rest)];
}

function power(family: Family, c: NDArray, exponent: number): NDArray {
  if (exponent < 2) return exponent ? c.copy() : nd.ones(1, c.dtype);
  const root = power(family, c, exponent >> 1);
  const square = product(family, root, root);
  return exponent % 2 ? product(family, square, c) : square;
}

/** Takes `m` steps of differentiation or integration, each on scaled coefficients that lie along the last axis. */
function repeated(coefficients: Operand, m: number, scl: Operand, axis: number, step: (c: NDArray, at: number) => NDArray): NDArray {
  let c: NDArray = nd.moveaxis(floats(coefficients), [axis], -1).copy();
  ensure(c.shape.at(-1), "there are no coefficients");
  ensure(!nd.ndim(scl), "scl must be a scalar");
  for (let at = 0; at < m; at++) {
    const before = c;
    c = scope(() => step(nd.multiply(before, scl, { dtype: before.dtype }), at));
    before.dispose();
  }
  return nd.moveaxis(c, -1, axis);
}

/** The factors that relate `n` coefficients to those of their integral, its constant apart. */
const factors = ({ outer, inner }: Family, n: number, { dtype }: NDArray): object => ({
  outer: nd.array(listOf(n, outer), dtype),
  inner: nd.array(listOf(n, (k) => inner?.(k + 1) ?? 1), dtype),
});

function derivative(family: Family, c: NDArray): NDArray {
  const [n, { lag = 0 }] = [(c.shape.at(-1) as number) - 1, family];
  if (!n) return c.multiply(0);
  // The integral takes differences at this lag, which running sums from the top undo.
  const sums = listOf(lag, (k) => `t[..., ${-1 - k}::-${lag}] = t[..., ${-1 - k}::-${lag}].cumsum(-1);`);
  return formula(`t = c[..., 1:] * inner; ${sums.join("")} t * outer`, { ...factors(family, n, c), c });
}

function integral(family: Family, c: NDArray, constant: Operand, lbnd: Operand): NDArray {
  const [n, { lag }] = [c.shape.at(-1) as number, family];
  const differences = lag ? `t[..., :-${lag}] -= t[..., ${lag}:];` : "";
  const terms = formula(`t = c / outer; ${differences} np.concatenate((c[..., :1] * 0, t / inner), -1)`, { ...factors(family, n, c), c });
  const start = nd.subtract(constant, value(family, lbnd, nd.moveaxis(terms, -1, 0), false), { dtype: c.dtype });
  terms.set("..., 0", start);
  return n === 1 && isZero(c) ? terms.get("..., :1") : terms;
}

export function definitions(family: Family) {
  const onGrid = (points: Operand[], c: Operand): NDArray => points.reduce<NDArray>((rest, x) => value(family, x, rest, true), floats(c));
  const atEach = (points: Operand[], c: Operand): NDArray => alike(points).reduce((rest, x, at) => value(family, x, rest, !at), floats(c));
  return {
    /**
     * The series at `x`. Its coefficients rise in degree along the first axis of `c`. With `tensor` each series meets every point; without, they broadcast.
     *
     * `chebval(x, c, tensor=true)`
     */
    val: ["x c tensor", (x: Operand, c: Operand, tensor: boolean = true): NDArray => value(family, x, c, tensor)],
    /**
     * A series in two variables, at the points `(x, y)`.
     *
     * `chebval2d(x, y, c)`
     */
    val2d: ["x y c", (x: Operand, y: Operand, c: Operand): NDArray => atEach([x, y], c)],
    /**
     * A series in three variables, at the points `(x, y, z)`.
     *
     * `chebval3d(x, y, z, c)`
     */
    val3d: ["x y z c", (x: Operand, y: Operand, z: Operand, c: Operand): NDArray => atEach([x, y, z], c)],
    /**
     * A series in two variables, at every pair of an `x` and a `y`.
     *
     * `chebgrid2d(x, y, c)`
     */
    grid2d: ["x y c", (x: Operand, y: Operand, c: Operand): NDArray => onGrid([x, y], c)],
    /**
     * A series in three variables, at every triple of an `x`, a `y` and a `z`.
     *
     * `chebgrid3d(x, y, z, c)`
     */
    grid3d: ["x y z c", (x: Operand, y: Operand, z: Operand, c: Operand): NDArray => onGrid([x, y, z], c)],
    /**
     * The polynomials up to degree `deg` at `x`, along a new last axis.
     *
     * `chebvander(x, deg)`
     */
    vander: ["x deg", (x: Operand, deg: number): NDArray => vander(family, x, deg)],
    /**
     * The products of the polynomials in `x` and in `y`, up to a degree for each, along a new last axis.
     *
     * `chebvander2d(x, y, deg)`
     */
    vander2d: ["x y deg", (x: Operand, y: Operand, deg: Degrees): NDArray => vanderOfAll(family, [x, y], deg)],
    /**
     * The products of the polynomials in three variables, up to a degree for each, along a new last axis.
     *
     * `chebvander3d(x, y, z, deg)`
     */
    vander3d: ["x y z deg", (x: Operand, y: Operand, z: Operand, deg: Degrees): NDArray => vanderOfAll(family, [x, y, z], deg)],
    /**
     * The least-squares series of a degree, or with a list of degrees, for each column of `y`. `full` gives `[c, [residuals, rank, singular values, rcond]]`.
     *
     * `chebfit(x, y, deg, rcond=null, full=false, w=null)`
     */
    fit: [
      "x y deg rcond full w",
      (x: Operand, y: Operand, deg: Degrees, rcond: number | null = null, full: boolean = false, w: Operand | null = null): Fit => fit(family, x, y, deg, rcond, full, w) as Fit,
    ],
    /**
     * The derivative of order `m`. Each step multiplies by `scl`.
     *
     * `chebder(c, m=1, scl=1, axis=0)`
     */
    der: ["c m scl axis", (c: Operand, m: number = 1, scl: Operand = 1, axis: number = 0): NDArray => repeated(c, count("m", m), scl, axis, (each) => derivative(family, each))],
    /**
     * The integral of order `m`. Each step multiplies by `scl`, and takes the next of `k`, or 0, as its value at `lbnd`.
     *
     * `chebint(c, m=1, k=[], lbnd=0, scl=1, axis=0)`
     */
    int: [
      "c m k lbnd scl axis",
      (c: Operand, m: number = 1, k: Operand = [], lbnd: Operand = 0, scl: Operand = 1, axis: number = 0): NDArray => {
        const constants = floats(k);
        const order = count("m", m);
        ensure(constants.length <= order, "there are more constants than integrations");
        ensure(!nd.ndim(lbnd), "lbnd must be a scalar");
        return repeated(c, order, scl, axis, (each, at) => integral(family, each, at < constants.length ? constants.get(at) : 0, lbnd));
      },
    ],
    /**
     * The sorted roots, always complex.
     *
     * `chebroots(c)`
     */
    roots: ["c", (c: Operand): NDArray => roots(family, series(c))],
    /**
     * A matrix whose eigenvalues are the roots.
     *
     * `chebcompanion(c)`
     */
    companion: ["c", (c: Operand): NDArray => companion(family, series(c))],
    /**
     * The series of the product of `x - root` over these roots.
     *
     * `chebfromroots(roots)`
     */
    fromroots: ["roots", (roots: Operand): NDArray => (nd.size(roots) ? fromRoots(family, nd.sort(doubles(vector(roots)))) : nd.ones(1))],
    /**
     * The series of `off + scl * x`.
     *
     * `chebline(off, scl)`
     */
    line: ["off scl", (off: Operand, scl: Operand): NDArray => trimmed(line(family, off, scl))],
    /**
     * The sum of two series.
     *
     * `chebadd(c1, c2)`
     */
    add: ["c1 c2", (c1: Operand, c2: Operand): NDArray => sum(c1, c2, nd.add)],
    /**
     * The difference of two series.
     *
     * `chebsub(c1, c2)`
     */
    sub: ["c1 c2", (c1: Operand, c2: Operand): NDArray => sum(c1, c2, nd.subtract)],
    /**
     * The product of two series.
     *
     * `chebmul(c1, c2)`
     */
    mul: ["c1 c2", (c1: Operand, c2: Operand): NDArray => trimmed(product(family, ...pair(c1, c2)))],
    /**
     * The series times `x`.
     *
     * `chebmulx(c)`
     */
    mulx: ["c", (c: Operand): NDArray => timesX(family, series(c))],
    /**
     * `[quotient, remainder]` of two series.
     *
     * `chebdiv(c1, c2)`
     */
    div: ["c1 c2", (c1: Operand, c2: Operand): NDArray[] => divided(family, ...pair(c1, c2))],
    /**
     * The series to a whole power, which may not exceed `maxpower`. For `polypow` that is null by default.
     *
     * `chebpow(c, pow, maxpower=16)`
     */
    pow: [
      "c pow maxpower",
      (c: Operand, pow: number, maxpower: number | null = family === POWERS ? null : 16): NDArray => {
        const exponent = amount("pow", pow, 0);
        ensure(exponent <= (maxpower ?? exponent), "pow exceeds maxpower");
        return power(family, series(c), exponent);
      },
    ],
    /**
     * The series without its last coefficients of size `tol` or less.
     *
     * `chebtrim(c, tol=0)`
     */
    trim: [
      "c tol",
      function* (c: Operand, tol: number = 0): Steps<NDArray> {
        ensure(tol >= 0, "tol must not be negative");
        const given = vector(c);
        const counts = nd.abs(given).greater(tol);
        const { length } = yield* awaited(
          () => nd.trim_zeros(counts, "b"),
          () => nd.trim_zerosSync(counts, "b"),
        );
        return given.get(`:${length || 1}`).multiply(length ? 1 : 0);
      },
    ],
  } as const;
}
