// The package `polynomial`, and `emath`.
import * as nd from "ndweb/polynomial";
import { S, V, at, both, real } from "./parts.mjs";

const { polynomial, chebyshev, legendre, hermite, hermite_e, laguerre } = nd.polynomial;

export const series = {
  "polynomial.chebyshev.chebval": [both(chebyshev.chebval, [2], [4, 2])],
  "polynomial.laguerre.lagvander": [real((x) => laguerre.lagvander(x, 3), V)],
  "polynomial.legendre.legfit": [real((x, y) => legendre.legfit(x, y, [0, 2]), V, V)],
  "polynomial.legendre.legder": [real((c, scl) => legendre.legder(c, { scl }), [5], S)],
  "polynomial.chebyshev.chebint": [real((c, k, lbnd) => chebyshev.chebint(c, { k, lbnd }), V, S, S)],
  // A last coefficient of 0 has a slope too.
  "polynomial.hermite.hermmul": [real(hermite.hermmul, [2], at([0.5, -0.3, 0]))],
  "polynomial.hermite_e.hermediv": [real(hermite_e.hermediv, V, at([0.5, -0.3, 0.8]))],
  "polynomial.polynomial.polyfromroots": [real(polynomial.polyfromroots, [3])],
  "emath.log": [both(nd.emath.log, V)],
};
