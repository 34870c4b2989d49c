// `ndweb/polynomial`: all of `ndweb`, and NumPy's `polynomial`. That has a namespace for each family, whose functions bear its prefix.
import { composites, ensure, formula } from "./core.js";
import * as nd from "../index.js";
import { TypeError } from "../index.js";
import type { NDArray } from "../ndarray.js";
import type { Composites, Definitions } from "../signatures.js";
import type { Operand } from "../types.js";
import { amount, count, doubles, series } from "./arguments.js";
import { CHEBYSHEV, type Family, HERMITE, HERMITE_E, LAGUERRE, LEGENDRE, POWERS, quadrature } from "./families.js";
import { converted } from "./recurrences.js";
import { definitions, operands, vander } from "./series.js";

export * from "../index.js";

/** Bisection takes a time that grows as the square of the number of nodes. */
const MOST_NODES = 5000;
const MOST_POINTS = 2 ** 28;

/** What only the orthogonal families have. */
function orthogonal(family: Family, weight: string, rule: (deg: number) => NDArray[]) {
  return {
    /**
     * `[nodes, weights]` of Gauss's rule with `deg` nodes, for the family's weight function. The powers have none.
     *
     * `chebgauss(deg)`
     */
    gauss: ["deg", (deg: number): NDArray[] => rule(deg)],
    /**
     * The weight function under which the family is orthogonal. The powers have none.
     *
     * `chebweight(x)`
     */
    weight: ["x", (x: Operand): NDArray => formula(weight, { x: nd.asarray(x) })],
    /**
     * The series in powers of `x`. `poly2cheb(pol)` and its kin go the other way.
     *
     * `cheb2poly(c)`
     */
    "2poly": ["c", (c: Operand): NDArray => converted(family, POWERS, series(c))],
  } as const;
}

/** The functions that the families of `polynomial` share, under their names without a prefix. */
export type SeriesFunctions = Composites<ReturnType<typeof definitions>> & Composites<ReturnType<typeof orthogonal>>;

/** A name that is made from a prefix loses its definition's comment. */
interface Shared<Values extends unknown[], Result> {
  /** As NumPy's function of this name, for coefficients that rise in degree. The reference has it under `polynomial`. */
  (...values: Values): Result;
}

type Prefixed<Prefix extends string, Functions> = {
  [Name in keyof Functions & string as `${Prefix}${Name}`]: Functions[Name] extends (...values: infer Values) => infer Result ? Shared<Values, Result> : never;
};
type Powers = Prefixed<"poly", Composites<ReturnType<typeof definitions>>>;
type Orthogonal<Prefix extends string> = Prefixed<Prefix, SeriesFunctions> & Record<`poly2${Prefix}`, Shared<[pol: Operand | { pol: Operand }], NDArray>>;

function namespace(name: string, prefix: string, shared: Definitions, own?: Definitions): unknown {
  const prefixed = Object.entries(shared).map(([key, definition]) => [prefix + key, definition]);
  return composites(`polynomial.${name}.`, { ...Object.fromEntries(prefixed), ...own });
}

/** `mass` is the integral of the weight function, unless the family has a rule of its own. */
function orthogonalNamespace<Prefix extends string>(name: string, prefix: Prefix, family: Family, weight: string, mass: number | typeof chebgauss): Orthogonal<Prefix> {
  const rule = typeof mass === "number" ? (deg: number): NDArray[] => quadrature(family, count("deg", deg, 1, MOST_NODES), mass).map((list) => nd.array(list)) : mass;
  const fromPowers = ["pol", (pol: Operand): NDArray => converted(POWERS, family, doubles(series(pol)))] as const;
  return namespace(name, prefix, { ...definitions(family), ...orthogonal(family, weight, rule) }, { [`poly2${prefix}`]: fromPowers }) as Orthogonal<Prefix>;
}

const chebpts1 = (n: number): NDArray => formula("np.sin(np.pi / 2 / n * np.arange(1 - n, n, 2))", { n });

function chebgauss(deg: number): NDArray[] {
  const n = count("deg", deg, 1, MOST_POINTS);
  return [nd.flip(chebpts1(n)), nd.full(n, Math.PI / n)];
}

const ofPowers = composites("polynomial.polynomial.", {
  /**
   * The product of `x - r` along the first axis of `r`. `tensor` is as in `polyval`.
   *
   * `polynomial.polynomial.polyvalfromroots(x, r, tensor=true)`
   */
  polyvalfromroots: [
    "x r tensor",
    (x: Operand, r: Operand, tensor: boolean = true): NDArray => {
      const [points, roots] = operands(x, r, tensor);
      ensure(points.ndim < roots.ndim, "x must have fewer axes than r");
      return nd.subtract(points, roots).prod(0);
    },
  ],
});

const ofChebyshev = composites("polynomial.chebyshev.", {
  /**
   * The ascending roots of the Chebyshev polynomial of degree `npts`.
   *
   * `polynomial.chebyshev.chebpts1(npts)`
   */
  chebpts1: ["npts", (npts: number): NDArray => chebpts1(amount("npts", npts, 1, MOST_POINTS))],
  /**
   * The ascending extrema of the Chebyshev polynomial of degree `npts - 1`, from -1 to 1.
   *
   * `polynomial.chebyshev.chebpts2(npts)`
   */
  chebpts2: ["npts", (npts: number): NDArray => nd.cos(nd.linspace(-Math.PI, 0, amount("npts", npts, 2, MOST_POINTS)))],
  /**
   * The Chebyshev series that equals `func(x, ...args)` at `chebpts1(deg + 1)`.
   *
   * `polynomial.chebyshev.chebinterpolate(func, deg, args=[])`
   */
  chebinterpolate: [
    "func deg args",
    (func: (x: NDArray, ...args: never[]) => Operand, deg: number, args: readonly unknown[] = []): NDArray => {
      ensure(typeof func === "function" && Array.isArray(args), "expected a function, and a list of its further arguments", TypeError);
      const x = chebpts1(count("deg", deg) + 1);
      const v = vander(CHEBYSHEV, x, deg);
      return formula("c = np.dot(v.T, y) / (len(v) / 2); c[0] /= 2; c", { v, y: nd.asarray(func(x, ...(args as never[]))) });
    },
  ],
});

/** Series in powers and in five orthogonal families. Their coefficients rise in degree, unlike those of `polyval` and its kin. */
export const polynomial: {
  polynomial: Powers & typeof ofPowers;
  chebyshev: Orthogonal<"cheb"> & typeof ofChebyshev;
  legendre: Orthogonal<"leg">;
  hermite: Orthogonal<"herm">;
  hermite_e: Orthogonal<"herme">;
  laguerre: Orthogonal<"lag">;
} = {
  polynomial: { ...(namespace("polynomial", "poly", definitions(POWERS)) as Powers), ...ofPowers },
  chebyshev: { ...orthogonalNamespace("chebyshev", "cheb", CHEBYSHEV, "1 / (np.sqrt(1.0 + x) * np.sqrt(1.0 - x))", chebgauss), ...ofChebyshev },
  legendre: orthogonalNamespace("legendre", "leg", LEGENDRE, "x * 0.0 + 1", 2),
  hermite: orthogonalNamespace("hermite", "herm", HERMITE, "np.exp(-x ** 2)", Math.sqrt(Math.PI)),
  hermite_e: orthogonalNamespace("hermite_e", "herme", HERMITE_E, "np.exp(-0.5 * x ** 2)", Math.sqrt(2 * Math.PI)),
  laguerre: orthogonalNamespace("laguerre", "lag", LAGUERRE, "np.exp(-x)", 1),
};
