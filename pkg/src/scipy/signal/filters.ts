// Filtering along an axis, in one direction or in both.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Operand } from "../../types.js";
import { ensure, inexact } from "../arguments.js";
import { composites } from "../../composite.js";
import { axisOf, integer, numbersAtHand, oneOf } from "../ndimage/arguments.js";
import { onAxis, slide } from "../ndimage/windows.js";
import { along, cut, extended, lastIs, scaled } from "./axis.js";
import { cascade } from "./recursion.js";

type PadType = "odd" | "even" | "constant" | null;
/** A filter, as `[sections, order + 1]` numerators and denominators. */
type Sections = [b: NDArray, a: NDArray];

function polynomials(b: Operand, a: Operand): Sections {
  const both = [b, a].map((own) => nd.atleast_1d(own));
  ensure(both.every(({ ndim, size }) => ndim === 1 && size > 0), "b and a must be vectors with elements");
  ensure(numbersAtHand(both[1])?.[0] !== 0, "a[0] must not be 0");
  return both.map((own) => own.get(null)) as Sections;
}

function biquads(sos: Operand): Sections {
  const table = nd.atleast_2d(sos);
  ensure(table.ndim === 2 && table.shape[1] === 6 && table.size > 0, "sos must have the shape [sections, 6]");
  ensure(numbersAtHand(table)?.every((own, at) => at % 6 !== 3 || own === 1) ?? true, "sos[:, 3] must be all ones");
  return [cut(table, ":3"), cut(table, "3:")];
}

const orderOf = ([b, a]: Sections): number => Math.max(b.shape[1], a.shape[1]) - 1;

/** The signal in the dtype of the result. */
const promoted = (x: Operand, others: NDArray[]): NDArray => inexact(nd.asarray(x, nd.result_type(nd.asarray(x), ...others)));

/** Filters the last axis from `[..., sections, order]` states, or from rest. Gives the result and the last states. */
function filtered(sections: Sections, x: NDArray, given?: NDArray): NDArray[] {
  const [[b, a], order, samples] = [sections, orderOf(sections), x.shape[x.ndim - 1]];
  const shape = [...x.shape.slice(0, -1), b.shape[0], order];
  const states = given ? nd.broadcast_to(nd.asarray(given, x.dtype), shape) : nd.zeros(shape, x.dtype);
  const whole = (own: NDArray): NDArray => extended(own, 0, order + 1 - own.shape[1]);
  if (a.size > 1) return cascade(whole(b), whole(a), x, states);
  // With no feedback it is a convolution, which the GPU can do.
  const taps = nd.asarray(b.get(0, "::-1"), x.dtype).divide(nd.asarray(a.get(0), x.dtype));
  const sums = slide(extended(x, order, order), taps.get(...onAxis(x, x.ndim - 1, ":", null)));
  const full = given ? sums.add(extended(states.get("...", 0, ":"), 0, samples)) : sums;
  return [cut(full, `:${samples}`), full.get("...", null, `${samples}:`)];
}

/** Filters along an axis. `zi` has the sections first, and the order in the place of that axis. */
function forwards(sections: Sections, signal: Operand, axis: number, zi: NDArray | null): NDArray[] {
  const x = promoted(signal, zi ? [...sections, zi] : sections);
  const at = axisOf(axis, x);
  const fits = !zi || (zi.ndim === x.ndim + 1 && zi.shape[0] === sections[0].shape[0] && zi.shape[at + 1] === orderOf(sections));
  ensure(fits, "zi must have the shape of x, with the filter's order along axis, and for sosfilt the sections first");
  const [y, zf] = filtered(sections, lastIs(x, at), zi ? nd.moveaxis(zi, [0, at + 1], [-2, -1]) : undefined);
  return [nd.moveaxis(y, -1, at), nd.moveaxis(zf, [-2, -1], [0, at + 1])];
}

function bothWays(sections: Sections, signal: Operand, axis: number, padtype: PadType, padlen: () => number): NDArray {
  const edge = oneOf("padtype", padtype, ["odd", "even", "constant", null]) === null ? 0 : integer("padlen", padlen(), 0);
  const [b, a] = sections.map((own) => nd.asarray(own, nd.promote_types(own.dtype, "float64")).sum(-1));
  const gain = b.divide(a).prod();
  /** A pass starts as if the first sample had always been there. */
  function pass(x: NDArray): NDArray {
    const first = cut(x, ":1");
    return cut(filtered(sections, x.subtract(first))[0].add(scaled(first, gain)), "::-1");
  }
  return along(inexact(signal), axis, (x, length) => {
    ensure(length > edge, `x must be longer than padlen, which is ${edge}`);
    function border(end: string, slice: string): NDArray {
      const [tip, mirror] = [cut(x, end), cut(x, slice)];
      return padtype === "odd" ? tip.multiply(2).subtract(mirror) : padtype === "even" ? mirror : nd.broadcast_to(tip, mirror.shape);
    }
    const whole = nd.concatenate([border(":1", `${edge}:0:-1`), x, border("-1:", `-2:${-edge - 2}:-1`)], -1);
    return cut(pass(pass(promoted(whole, sections))), `${edge}:${edge + length}`);
  });
}

/** Three times the taps of the whole filter, in which a section of first order has one fewer. */
function defaultPadding(sections: Sections): number {
  const unused = sections.map((own) => numbersAtHand(own)?.filter((value, at) => at % 3 === 2 && value === 0).length ?? NaN);
  ensure(!unused.includes(NaN), "padlen must be given where sos is traced, or on the GPU alone");
  return 3 * (2 * sections[0].shape[0] + 1 - Math.min(...unused));
}

/** With `zi`, a filter gives its last state too. */
interface Filter<Coefficients extends unknown[]> {
  /** Passes a signal through a recursive filter. With `zi`, it gives the last state too. */
  (...values: [...Coefficients, x: Operand, options: { axis?: number; zi: Operand }]): [NDArray, NDArray];
  (...values: [...Coefficients, x: Operand, axis: number, zi: Operand | { zi: Operand }]): [NDArray, NDArray];
  (...values: [...Coefficients, x: Operand, axis?: number | { axis?: number; zi?: null }]): NDArray;
}

const functions = composites("signal.", {
  lfilter: [
    "b a x axis zi",
    (b: Operand, a: Operand, x: Operand, axis: number = -1, zi: Operand | null = null) => {
      const [y, zf] = forwards(polynomials(b, a), x, axis, zi === null ? null : nd.expand_dims(zi, 0));
      return zi === null ? y : [y, zf.get(0)];
    },
  ],
  sosfilt: [
    "sos x axis zi",
    (sos: Operand, x: Operand, axis: number = -1, zi: Operand | null = null) => {
      const results = forwards(biquads(sos), x, axis, zi === null ? null : nd.asarray(zi));
      return zi === null ? results[0] : results;
    },
  ],
  /**
   * `signal.filtfilt(b, a, x, axis=-1, padtype="odd", padlen=null, method="pad")`
   *
   * Filters forwards and then backwards, which squares the gain and shifts no phase. The signal is first extended at both ends.
   */
  filtfilt: [
    "b a x axis padtype padlen method !irlen",
    (b: Operand, a: Operand, x: Operand, axis: number = -1, padtype: PadType = "odd", padlen: number | null = null, method: "pad" = "pad") => {
      oneOf("method", method, ["pad"]);
      const sections = polynomials(b, a);
      return bothWays(sections, x, axis, padtype, () => padlen ?? 3 * (orderOf(sections) + 1));
    },
  ],
  /**
   * `signal.sosfiltfilt(sos, x, axis=-1, padtype="odd", padlen=null)`
   *
   * As `filtfilt`, with sections of second order.
   */
  sosfiltfilt: [
    "sos x axis padtype padlen",
    (sos: Operand, x: Operand, axis: number = -1, padtype: PadType = "odd", padlen: number | null = null) => {
      const sections = biquads(sos);
      return bothWays(sections, x, axis, padtype, () => padlen ?? defaultPadding(sections));
    },
  ],
});

export const filters = functions as Omit<typeof functions, "lfilter" | "sosfilt"> & {
  /**
   * `signal.lfilter(b, a, x, axis=-1, zi=null)`
   *
   * Filters with the numerator `b` and the denominator `a`. From a state `zi`, it gives `[y, zf]` with the last state.
   */
  lfilter: Filter<[b: Operand, a: Operand]>;
  /**
   * `signal.sosfilt(sos, x, axis=-1, zi=null)`
   *
   * As `lfilter`, with a cascade of sections of second order, each a row `[b0, b1, b2, 1, a1, a2]`.
   */
  sosfilt: Filter<[sos: Operand]>;
};
