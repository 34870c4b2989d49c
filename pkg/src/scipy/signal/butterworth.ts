// Butterworth filters, from the poles of the analogue prototype by a change of band and the bilinear transform.
// Oppenheim and Schafer derive both in "Discrete-Time Signal Processing". The work is small, and done in JavaScript.
import * as nd from "../../numpy.js";
import type { NDArray } from "../../ndarray.js";
import type { Complex, Operand } from "../../types.js";
import { ensure } from "../arguments.js";
import { integer, numbers, oneOf, real, tabulate } from "../ndimage/arguments.js";

const BANDS = ["low", "high", "bandpass", "bandstop", "lowpass", "highpass", "band", "stop"] as const;
type Band = (typeof BANDS)[number];
type Design = { btype?: Band; analog?: boolean; output?: "ba" | "zpk" | "sos"; fs?: number | null };

const complex = (re: number, im = 0): Complex => ({ re, im });
const plus = (a: Complex, b: Complex, sign = 1): Complex => complex(a.re + sign * b.re, a.im + sign * b.im);
const times = (a: Complex, b: Complex): Complex => complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
const conjugate = ({ re, im }: Complex): Complex => complex(re, -im);
const size = ({ re, im }: Complex): number => Math.hypot(re, im);
const over = (a: Complex, b: Complex): Complex => times(times(a, conjugate(b)), complex(1 / (b.re ** 2 + b.im ** 2)));
const ONE = complex(1);

/** The root of a negative number has the sign of `side`. */
function squareRoot(z: Complex, side: number): Complex {
  const larger = Math.sqrt((size(z) + Math.abs(z.re)) / 2);
  const smaller = larger && z.im / larger / 2;
  return z.re >= 0 ? complex(larger, smaller) : complex(Math.abs(smaller), (z.im || side) < 0 ? -larger : larger);
}

/** The coefficients of the polynomial with these roots, which are real or come in conjugate pairs. */
const expanded = (roots: Complex[]): number[] =>
  roots.reduce((terms, root) => [...terms, complex(0)].map((term, at) => (at > 0 ? plus(term, times(root, terms[at - 1]), -1) : term)), [ONE]).map(({ re }) => re);

/** Takes the root of least cost from a list that has one of each conjugate pair. A real one is joined by the next real one. */
function takeTwo(roots: Complex[], cost: (root: Complex) => number): Complex[] {
  const take = (from: Complex[]): Complex[] => from.sort((a, b) => cost(a) - cost(b)).slice(0, 1).flatMap((root) => roots.splice(roots.indexOf(root), 1));
  const [first] = take([...roots]);
  return first ? [first, ...(first.im ? [conjugate(first)] : take(roots.filter(({ im }) => !im)))] : [];
}

/** Sections of second order. The poles nearest to instability come last, and each pair has the zeros nearest to it. */
function sectionsOf(allZeros: Complex[], allPoles: Complex[], isAnalog: boolean): number[][] {
  const filler = isAnalog || allPoles.length % 2 === 0 ? [] : [complex(0)];
  const [zeros, poles] = [allZeros, allPoles].map((roots) => [...roots, ...filler].filter(({ im }) => im >= 0).sort((a, b) => a.re - b.re));
  const sections = [];
  while (poles.length > 0) {
    const pair = takeTwo(poles, (pole) => Math.abs(isAnalog ? pole.re : 1 - size(pole)));
    const nearest = pair.length > 1 ? takeTwo(zeros, (zero) => size(plus(zero, pair[0], -1))) : zeros.splice(0, 1);
    sections.unshift([nearest, pair].flatMap((roots) => [0, 0, ...expanded(roots)].slice(-3)));
  }
  return sections;
}

/** Frequencies as fractions of half the sampling rate, which must rise. */
export function cutoffsOf(name: string, given: Operand, fs: number | null, most = 1): number[] {
  const cutoffs = numbers(given).map((own) => own / (real("fs", fs ?? 2) / 2));
  ensure(cutoffs.length > 0 && [...cutoffs, most].every((own, at) => own > (cutoffs[at - 1] ?? 0)), `${name} must rise, and lie between 0 and fs/2`);
  return cutoffs;
}

/** The result of `butter` depends on its `output`. */
export interface Butter {
  /** A Butterworth filter of order `N`, in the form that `output` names. */
  (N: number, Wn: Operand, options: Design & { output: "sos" }): NDArray;
  (N: number, Wn: Operand, btype: Band, options: Design & { output: "sos" }): NDArray;
  (N: number, Wn: Operand, btype: Band, analog: boolean, output: "sos", fs?: number | null): NDArray;
  (N: number, Wn: Operand, options: Design): NDArray[];
  (N: number, Wn: Operand, btype: Band, options: Design): NDArray[];
  (N: number, Wn: Operand, btype?: Band, analog?: boolean, output?: "ba" | "zpk", fs?: number | null): NDArray[];
}

export function butter(N: number, Wn: Operand, btype: Band = "low", analog: boolean = false, output: "ba" | "zpk" | "sos" = "ba", fs: number | null = null): NDArray | NDArray[] {
  const order = integer("N", N, 0, 500);
  const [isBand, isInverted] = [/band|stop/, /high|stop/].map((kind) => kind.test(oneOf("btype", btype, BANDS)));
  oneOf("output", output, ["ba", "zpk", "sos"]);
  ensure(!analog || fs === null, "an analog filter has no fs");
  const edges = cutoffsOf("Wn", Wn, fs, analog ? Infinity : 1).map((edge) => (analog ? edge : Math.tan((Math.PI * edge) / 2)));
  ensure(edges.length === (isBand ? 2 : 1), "Wn must be two frequencies for a band, and otherwise one");
  const [width, centre] = isBand ? [edges[1] - edges[0], Math.sqrt(edges[0] * edges[1])] : [edges[0], 0];
  let poles = tabulate(order, (at) => {
    const [angle, radius] = [(Math.PI * (2 * at + 1 - order)) / (2 * order), isBand ? width / 2 : width];
    return complex(-radius * Math.cos(angle), (isInverted ? radius : -radius) * Math.sin(angle));
  });
  const spread = (pole: Complex): Complex => squareRoot(plus(times(pole, pole), complex(centre ** 2), -1), isInverted ? 1 : -1);
  if (isBand) poles = [1, -1].flatMap((sign) => poles.map((pole) => plus(pole, spread(pole), sign)));
  let zeros = (isBand && isInverted ? [centre, -centre] : isBand || isInverted ? [0] : []).flatMap((im) => tabulate(order, () => complex(0, im)));
  const scale = isInverted ? 1 : width;
  let gain = scale ** order;
  if (!analog) {
    // One pole at a time, so that a high order does not overflow.
    gain = poles.reduce((total, pole, at) => (total * (zeros[at] ? size(plus(ONE, zeros[at], -1)) : scale)) / size(plus(ONE, pole, -1)), 1);
    const bilinear = (s?: Complex): Complex => (s ? over(plus(ONE, s), plus(ONE, s, -1)) : complex(-1));
    [zeros, poles] = [poles.map((_, at) => bilinear(zeros[at])), poles.map(bilinear)];
  }
  if (output === "sos") {
    const [first = [1, 0, 0, 1, 0, 0], ...rest] = sectionsOf(zeros, poles, analog);
    return nd.array([first.map((own, at) => (at < 3 ? own * gain : own)), ...rest]);
  }
  if (output === "ba") return [nd.array(expanded(zeros).map((own) => own * gain)), nd.array(expanded(poles))];
  return [nd.array(isBand ? zeros : zeros.map(({ re }) => re)), nd.array(poles, "complex128"), nd.array(gain)];
}
