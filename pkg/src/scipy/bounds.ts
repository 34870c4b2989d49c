// What the optimisers share: a box of bounds, and the derivatives of a minimum within it.
import * as nd from "../numpy.js";
import { jacfwd } from "../numpy.js";
import type { NDArray } from "../ndarray.js";
import type { Operand } from "../types.js";
import { ensure, real } from "./arguments.js";
import { formula } from "../composite.js";
import { type State } from "./formulas.js";
import { type Mapping, asRoot } from "./implicit.js";
import { check } from "./iteration.js";
import type { Steps } from "../signatures.js";

/** SciPy's class of this name. */
export interface Bounds {
  lb?: Operand;
  ub?: Operand;
}

export function startingPoint(x0: Operand): NDArray {
  const x = nd.atleast_1d(real("x0", x0));
  ensure(x.ndim === 1 && x.size > 0, "x0 must be a vector that is not empty");
  return x;
}

/** `lb` and `ub`, each like `x`. */
export function* boxFor(x: NDArray, { lb = -Infinity, ub = Infinity }: Bounds): Steps<State> {
  const [low, high] = [lb, ub].map((bound) => nd.broadcast_to(real("bounds", bound), x.shape));
  yield* check(low.less_equal(high), "a lower bound is above its upper bound");
  return { lb: low, ub: high };
}

/** -1 at a lower bound, 1 at an upper one, and otherwise 0. */
export const activeMask = (x: NDArray, box: State): NDArray => formula("where(isclose(x, lb, 1e-12, 1e-14), -1, isclose(x, ub, 1e-12, 1e-14) * 1)", { x, ...box });

/** The minimum `x`, at which each variable has no slope or stays at its bound, with the derivatives that follow from that. */
export function asMinimum(x: NDArray, gradient: Mapping, box: State): NDArray {
  const active = activeMask(x, box);
  const residual: Mapping = (own) => formula("where(active == 0, slope, own - where(active < 0, lb, ub))", { ...box, active, own, slope: gradient(own) });
  return asRoot(x, residual, (change) => nd.linalg.solve(nd.stop_gradient(jacfwd(residual)(nd.stop_gradient(x))), change));
}
