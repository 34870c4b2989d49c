// Elementwise functions and reductions.
import { type Arguments, type Context, type Definition, type Parts, bilinear, inexact, linear, product, real } from "./context.js";
import { axesOf, numbers } from "./host.js";
import { type Unary, Unsupported, isFloat } from "./library.js";
import type { Real } from "./real.js";
import { arccos, arctan2, entr, gamma, hypot, rint, scaleOf, sinc } from "./special.js";

const PAIR = ["x1", "x2"];

function unary(name: Unary): Definition {
  return real(["x"], (context, { x }) => context.real(x).apply(name));
}

function magnitude([re, im]: Parts): Real {
  if (!isFloat(re.dtype)) return re.unless(re.less(0), re.mul(-1));
  return im ? hypot(re, im) : re.apply("abs");
}

function areEqual(a: Parts, b: Parts): Real {
  return a.map((part, at) => part.equal(b[at])).reduce((all, same) => all.and(same));
}

function equality(finish: (same: Real) => Real): Definition {
  return real(PAIR, (context, { x1, x2 }) => {
    const dtype = context.commonDtype(x1, x2);
    return finish(areEqual(context.parts(x1, dtype), context.parts(x2, dtype)));
  });
}

function ordering(compare: (a: Real, b: Real) => Real): Definition {
  return real(PAIR, (context, { x1, x2 }) => {
    const dtype = context.commonDtype(x1, x2);
    return compare(context.real(x1, dtype), context.real(x2, dtype));
  });
}

function isClose(context: Context, { a, b, rtol = 1e-5, atol = 1e-8, equal_nan }: Arguments): Real {
  const dtype = inexact(context.commonDtype(a, b));
  const [x, y] = [a, b].map((value) => context.parts(value, dtype));
  const some = (parts: Parts, test: (part: Real) => Real): Real => parts.map(test).reduce((any, holds) => any.or(holds));
  const distance = magnitude(x.map((part, at) => part.sub(y[at])));
  const limit = magnitude(y).mul(context.real(rtol, y[0].dtype)).add(context.real(atol, y[0].dtype));
  const isNear = distance.less(limit).or(distance.equal(limit)).and(some(y, (part) => part.isInfinite()).not());
  const close = isNear.or(areEqual(x, y));
  const isNan = (part: Real): Real => part.isNan();
  return equal_nan ? close.or(some(x, isNan).and(some(y, isNan))) : close;
}

function divide(context: Context, { x1, x2 }: Arguments): Parts {
  const [a, [re, im]] = [x1, x2].map((value) => context.parts(value));
  if (!im) return [a[0].div(re)];
  const scale = scaleOf(re, im);
  const [c, d] = [re.div(scale), im.div(scale)];
  const norm = c.mul(c).add(d.mul(d));
  const isZero = norm.equal(0);
  const parts = product(a, [c.unless(isZero, 1), d.mul(-1)]);
  return parts.map((part) => part.div(norm).div(scale));
}

function rounded(x: Real, decimals: number): Real {
  if (!isFloat(x.dtype) && decimals >= 0) return x;
  const factor = 10 ** Math.abs(decimals);
  if (isFloat(x.dtype)) return decimals < 0 ? rint(x.div(factor)).mul(factor) : rint(x.mul(factor)).div(factor);
  throw new Unsupported();
}

/** Whether `test` holds for some element. A sum of floats may round, but never to 0. */
function holdsForSome(context: Context, { a, axis }: Arguments, test: (truth: Real) => Real): Real {
  const counted = test(context.truth(a)).cast("float32");
  return counted.sum(axesOf(axis, counted.rank)).greater(0);
}

export const ELEMENTWISE: Record<string, Definition> = {
  add: linear(PAIR, (load, { x1, x2 }) => load(x1).add(load(x2))),
  subtract: linear(PAIR, (load, { x1, x2 }) => load(x1).sub(load(x2))),
  negative: linear(["x"], (load, { x }) => load(x).mul(-1)),
  multiply: bilinear(PAIR, (a, b) => a.mul(b)),
  divide: { operands: PAIR, compute: divide },
  where: linear(["condition", "x", "y"], (load, { condition, x, y }, context) =>
    load(y).unless(context.truth(condition), load(x)),
  ),
  round: linear(["a"], (load, { a, decimals = 0 }) => rounded(load(a), numbers(decimals)[0])),

  sqrt: unary("sqrt"),
  exp: unary("exp"),
  log: unary("log"),
  sin: unary("sin"),
  cos: unary("cos"),
  arcsin: unary("arcsin"),
  arccos: real(["x"], (context, { x }) => arccos(context.real(x))),
  arctan: unary("arctan"),
  arctan2: real(PAIR, (context, { x1, x2 }) => arctan2(context.real(x1), context.real(x2))),
  sinc: real(["x"], (context, { x }) => sinc(context.real(x), isFloat(context.commonDtype(x)))),
  gamma: real(["z"], (context, { z }) => gamma(context.real(z))),

  abs: real(["x"], (context, { x }) => magnitude(context.parts(x, context.commonDtype(x)))),
  real: real(["val"], (context, { val }) => context.parts(val)[0]),
  imag: real(["val"], (context, { val }) => {
    const [re, im] = context.parts(val, context.commonDtype(val));
    return im ?? re.zeros();
  }),
  conj: { operands: ["x"], compute: (context, { x }) => context.parts(x).map((part, at) => (at ? part.mul(-1) : part)) },
  angle: real(["z"], (context, { z, deg }) => {
    const [re, im = re.constant(0)] = context.parts(z, inexact(context.commonDtype(z)));
    return arctan2(im, re).mul(deg ? 180 / Math.PI : 1);
  }),

  equal: equality((same) => same),
  not_equal: equality((same) => same.not()),
  less: ordering((a, b) => a.less(b)),
  greater: ordering((a, b) => a.greater(b)),
  less_equal: ordering((a, b) => a.less(b).or(a.equal(b))),
  greater_equal: ordering((a, b) => a.greater(b).or(a.equal(b))),
  isclose: real(["a", "b", "rtol", "atol"], isClose),

  all: real(["a"], (context, args) => holdsForSome(context, args, (truth) => truth.not()).not()),
  any: real(["a"], (context, args) => holdsForSome(context, args, (truth) => truth)),
  sum: linear(["a", "initial"], (load, { a, axis, initial }) => {
    const x = load(a);
    const total = x.sum(axesOf(axis, x.rank));
    return initial == null ? total : total.add(load(initial));
  }),
  mean: linear(["a"], (load, { a, axis }) => {
    const x = load(a);
    if (!isFloat(x.dtype)) throw new Unsupported();
    const total = x.sum(axesOf(axis, x.rank));
    return total.div(x.size / total.size);
  }),
  entr: real(["x"], (context, { x, axis = -1 }) => {
    const terms = entr(context.real(x));
    return terms.sum(axesOf(axis, terms.rank));
  }),
  sort: real(["a"], (context, { a, axis = -1, descending }) => {
    const x = axis === null ? context.real(a).flat() : context.real(a);
    const [along] = axesOf(axis, x.rank);
    // NaN stays last.
    if (descending && isFloat(x.dtype)) return x.mul(-1).sort(along).mul(-1);
    const [sorted, length] = [x.sort(along), x.shape[along]];
    return descending ? sorted.take(Array.from({ length }, (_, at) => length - 1 - at), along) : sorted;
  }),
};
