// The discrete cosine transforms, by the Fourier transform. Types 2 and 3 follow Makhoul, "A fast cosine transform in one and
// two dimensions" (1980).
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure, inexact } from "../arguments.js";
import { composites } from "../../composite.js";
import { type PerAxis, axesOf, integer, numbers, oneOf, tabulate } from "../ndimage/arguments.js";
import { byParts } from "../ndimage/windows.js";
import { along, cut, extended, scaled, vector } from "./axis.js";

type Type = 1 | 2 | 3 | 4;
/** `overwrite_x` and `workers` allow things that change no result. */
type Scaling = [norm?: "backward" | "ortho" | "forward" | null, overwrite_x?: boolean, workers?: number | null, orthogonalize?: boolean | null];

/** The transform of the last axis of real floats, times `scale`. */
function transform(x: NDArray, length: number, type: number, scale: number, isOrthogonal: boolean): NDArray {
  const turns = (offset: number): NDArray => nd.arange(length).add(offset).multiply({ re: 0, im: -Math.PI / (2 * length) }).exp();
  const ends = (factor: number, rest = 1): Float64Array => vector(length, (at) => (at === 0 || (type === 1 && at === length - 1) ? factor * rest : rest));
  const root = isOrthogonal ? Math.SQRT2 : 1;
  if (type === 1) {
    const own = scaled(x, ends(root));
    return scaled(nd.real(nd.fft.rfft(nd.concatenate([own, cut(own, "-2:0:-1")], -1))), ends(1 / root, scale));
  }
  if (type === 4) return nd.real(scaled(cut(nd.fft.fft(scaled(x, turns(0)), 2 * length), `:${length}`), turns(0.5))).multiply(2 * scale);
  if (type === 2) {
    const shuffled = nd.concatenate([cut(x, "::2"), cut(cut(x, "1::2"), "::-1")], -1);
    return scaled(nd.real(scaled(nd.fft.fft(shuffled), turns(0))), ends(1 / root, 2 * scale));
  }
  const shuffled = nd.real(nd.fft.fft(scaled(x, turns(0).multiply(ends(root / 2, 2 * scale)))));
  return shuffled.take(Int32Array.from(vector(length, (at) => (at % 2 === 0 ? at / 2 : length - (at + 1) / 2))), -1);
}

function alongAxis(isInverse: boolean, x: NDArray, type: Type, n: number | null, axis: number, [norm, , workers, orthogonalize]: Scaling): NDArray {
  oneOf("type", type, [1, 2, 3, 4]);
  ensure(workers !== 0, "workers must not be 0");
  const mode = oneOf("norm", norm ?? "backward", ["backward", "ortho", "forward"]);
  const power = mode === "ortho" ? -0.5 : (mode === "backward") === isInverse ? -1 : 0;
  return along(x, axis, (own, samples) => {
    const length = integer("the length", n ?? samples, type === 1 ? 2 : 1);
    const [fitted, period] = [extended(cut(own, `:${length}`), 0, Math.max(length - samples, 0)), 2 * (type === 1 ? length - 1 : length)];
    const kind = isInverse && type % 3 !== 1 ? 5 - type : type;
    return byParts(fitted, (part) => transform(part, length, kind, period ** power, orthogonalize ?? mode === "ortho"));
  });
}

const ofOneAxis =
  (isInverse: boolean) =>
  (x: Operand, type: Type = 2, n: number | null = null, axis: number = -1, ...rest: Scaling): NDArray =>
    alongAxis(isInverse, inexact(x), type, n, axis, rest);

const ofAxes =
  (isInverse: boolean) =>
  (x: Operand, type: Type = 2, s: PerAxis | null = null, axes: PerAxis | null = null, ...rest: Scaling): NDArray => {
    const [given, lengths] = [inexact(x), s === null ? null : numbers(s)];
    const own = axesOf(axes ?? (lengths && tabulate(lengths.length, (at) => at - lengths.length)), given);
    ensure(own.length === (lengths ?? own).length, "s and axes must have the same length");
    const lengthAt = (at: number): number | null => (lengths && lengths[at] !== -1 ? lengths[at] : null);
    return own.reduce((result, axis, at) => alongAxis(isInverse, result, type, lengthAt(at), axis, rest), own.length > 0 ? given : given.copy());
  };

const SCALING = "norm overwrite_x workers orthogonalize";

export const cosines = composites("fft.", {
  /**
   * `fft.dct(x, type=2, n=null, axis=-1, norm=null, overwrite_x=false, workers=null, orthogonalize=null)`
   *
   * SciPy's discrete cosine transform, of type 1, 2, 3 or 4.
   */
  dct: [`x type n axis ${SCALING}`, ofOneAxis(false)],
  /**
   * `fft.idct(x, type=2, n=null, axis=-1, norm=null, overwrite_x=false, workers=null, orthogonalize=null)`
   *
   * The inverse of `dct`.
   */
  idct: [`x type n axis ${SCALING}`, ofOneAxis(true)],
  /**
   * `fft.dctn(x, type=2, s=null, axes=null, norm=null, overwrite_x=false, workers=null, orthogonalize=null)`
   *
   * `dct` along several axes, by default all.
   */
  dctn: [`x type s axes ${SCALING}`, ofAxes(false)],
  /**
   * `fft.idctn(x, type=2, s=null, axes=null, norm=null, overwrite_x=false, workers=null, orthogonalize=null)`
   *
   * The inverse of `dctn`.
   */
  idctn: [`x type s axes ${SCALING}`, ofAxes(true)],
});
