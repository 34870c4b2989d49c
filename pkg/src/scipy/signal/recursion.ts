// Cascades of recursive filters.
import * as nd from "../../numpy.js";
import { TypeError } from "../../numpy.js";
import crate from "../../generated/functions.js";
import { derivativeCount } from "../../tracing.js";
import type { NDArray } from "../../ndarray.js";
import { isComplex } from "../arguments.js";

/** The crate's recurrence, which is quickest on a whole cascade, and has the derivatives of one section. */
function recurrence(pairs: NDArray, signals: NDArray, states: NDArray): NDArray[] {
  if (derivativeCount() === 0) return crate.recurrence(pairs, signals, states);
  let x = signals;
  const finals = nd.unstack(pairs).map((section, at) => {
    const results = crate.recurrence(section.get(null), x, states.get(":", at, null));
    x = results[0];
    return results[1];
  });
  return [x, nd.concatenate(finals, 1)];
}

/**
 * Filters the last axis with `[sections, order + 1]` numerators and denominators, from `[..., sections, order]` states.
 * Gives the result and the last states, in the dtype of `x`. The steps have double precision.
 */
export function cascade(b: NDArray, a: NDArray, x: NDArray, states: NDArray): NDArray[] {
  if (isComplex(b) || isComplex(a)) throw new TypeError("complex coefficients of a recursive filter are not supported");
  if (isComplex(x)) {
    const [re, im] = [nd.real, nd.imag].map((part) => cascade(b, a, part(x), part(states)));
    return re.map((own, at) => own.add(im[at].multiply({ re: 0, im: 1 })));
  }
  const wide = (own: NDArray): NDArray => nd.asarray(own, "float64");
  const pairs = wide(nd.stack([b, a], -1)).divide(a.get(":", ":1", null));
  const rows = states.size / b.shape[0] / (b.shape[1] - 1);
  const results = recurrence(pairs, wide(x).reshape([rows, x.shape[x.ndim - 1]]), wide(states).reshape([rows, ...states.shape.slice(-2)]));
  return [x, states].map(({ shape }, at) => nd.asarray(results[at], x.dtype).reshape(shape));
}
