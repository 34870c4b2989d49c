// Derivatives of a solution, from its equation and not from the steps that found it.
import * as nd from "../numpy.js";
import { custom_vjp } from "../numpy.js";
import { derivativeCount, withDerivatives } from "../tracing.js";
import type { NDArray } from "../ndarray.js";

export type Mapping = (x: NDArray) => NDArray;

/** Zeros that have the derivatives of `x`. */
export const changeIn: Mapping = (x) => x.subtract(nd.stop_gradient(x));

/**
 * The root `x` of `residual`, with the derivatives of the implicit function. `solve` inverts the Jacobian at the
 * root, as a constant. Each step of Newton's method then keeps the value, and makes one more order right.
 */
export function asRoot(x: NDArray, residual: Mapping, solve: Mapping): NDArray {
  if (derivativeCount()) x = nd.stop_gradient(x);
  for (let order = 0; order < derivativeCount(); order++) x = x.subtract(solve(changeIn(residual(x))));
  return x;
}

/**
 * A constant linear map whose steps have no derivative, with its transpose as its rule. Forward mode transposes
 * that once more. A second derivative is a `TypeError` if `transposed` captures an array that is differentiated.
 */
export function linear(map: Mapping, transposed: Mapping, spare = 1): Mapping {
  // The value is an argument, since a custom function may capture nothing that is differentiated.
  const ruled: (value: NDArray, b: NDArray) => NDArray = custom_vjp(
    (value: NDArray, _: NDArray) => value,
    (value, b) => [ruled(value, b), null],
    (_, cotangent) => [null, withDerivatives(spare, () => linear(transposed, map, 0)(cotangent))],
  );
  return (b) => ruled(nd.stop_gradient(withDerivatives(-derivativeCount(), () => map(nd.stop_gradient(b)))), b);
}
