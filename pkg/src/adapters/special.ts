// Functions of floats that the libraries lack or define otherwise. A branch that is not taken gets
// harmless operands, because its NaN would otherwise reach the gradient.
import type { Real } from "./real.js";

/** Stirling's series for ln Γ in powers of 1/z², highest first. From z = 10 on it is exact to 1e-16. */
const STIRLING = [1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12];
const STIRLING_START = 10;
/** These add up to π. All but the last have so few bits that their small multiples are exact. */
const PI_PARTS = [3.140625, 0.0009675025939941406, 1.5099067240953445e-07, 5.126688303189038e-12];

function isOdd(whole: Real): Real {
  const half = whole.mul(0.5);
  return half.apply("floor").less(half);
}

/** 1, or -1 where the sign bit is set. */
function sign(x: Real): Real {
  return x.constant(1).unless(x.less(0).or(x.detach().under(1).less(0)), -1);
}

/** To the nearest whole number, and halves to the even one. */
export function rint(x: Real): Real {
  const size = x.apply("abs");
  const floor = size.apply("floor");
  const rest = size.sub(floor);
  return floor.unless(rest.greater(0.5).or(rest.equal(0.5).and(isOdd(floor))), floor.add(1)).mul(sign(x));
}

/**
 * sin(π whole + angle) / angle. It is Taylor's series, because the wasm sines of both libraries
 * lose the digits of small angles.
 */
function sineRatio(whole: Real, angle: Real): Real {
  const square = angle.mul(angle).mul(-1);
  let ratio = angle.constant(1);
  for (let term = angle.dtype === "float64" ? 11 : 6; term > 0; term--) {
    ratio = ratio.mul(square).mul(1 / (2 * term * (2 * term + 1))).add(1);
  }
  return ratio.unless(isOdd(whole), ratio.mul(-1));
}

/** x as a whole number and a rest, and sin(πx) / (π rest). */
function reduced(x: Real): { whole: Real; rest: Real; ratio: Real } {
  const whole = rint(x.detach());
  const rest = x.sub(whole);
  return { whole, rest, ratio: sineRatio(whole, rest.mul(Math.PI)) };
}

/**
 * NumPy rounds πx first, which moves the zeros. That is left out far from 0, where it is all noise,
 * and for integers, which NumPy takes in float64.
 */
export function sinc(x: Real, wasFloat: boolean): Real {
  const [whole, angle] = [rint(x.detach()), x.mul(Math.PI)];
  const near = PI_PARTS.reduce((rest, part) => rest.sub(whole.mul(part)), angle);
  const rest = near.unless(whole.apply("abs").greater(wasFloat ? 2 ** 12 : 0), x.sub(whole).mul(Math.PI));
  const isCentral = whole.equal(0);
  return sineRatio(whole, rest).mul(rest.unless(isCentral, 1).div(angle.unless(isCentral, 1)));
}

/** jax-js subtracts the arcsine from π/2, which loses the digits of small angles, and GPUs do no better. */
export function arccos(x: Real): Real {
  return x.constant(1).sub(x).div(x.add(1)).apply("sqrt").apply("arctan").mul(2);
}

export function arctan2(y: Real, x: Real): Real {
  const [ySign, xSign] = [sign(y), sign(x)];
  const areInfinite = y.isInfinite().and(x.isInfinite());
  const rise = y.unless(areInfinite, ySign);
  const run = x.unless(areInfinite.or(y.equal(0).and(x.equal(0))), xSign);
  const isSteep = rise.apply("abs").greater(run.apply("abs"));
  const angle = rise.unless(isSteep, run).div(run.unless(isSteep, rise)).apply("arctan");
  return angle.unless(xSign.less(0), angle.add(ySign.mul(Math.PI))).unless(isSteep, ySign.mul(Math.PI / 2).sub(angle));
}

/** The larger of two magnitudes, or 1 where that is 0 or infinite. */
export function scaleOf(re: Real, im: Real): Real {
  const [a, b] = [re, im].map((part) => part.detach().apply("abs"));
  const larger = a.unless(b.greater(a), b);
  return larger.unless(larger.equal(0).or(larger.isInfinite()), 1);
}

export function hypot(re: Real, im: Real): Real {
  const scale = scaleOf(re, im);
  const isZero = re.equal(0).and(im.equal(0));
  const [a, b] = [re.div(scale), im.div(scale)];
  const length = a.mul(a).add(b.mul(b)).unless(isZero, 1).apply("sqrt").mul(scale);
  return length.unless(isZero, 0).unless(re.isInfinite().or(im.isInfinite()), Infinity);
}

export function entr(x: Real): Real {
  const [isZero, isNegative] = [x.equal(0), x.less(0)];
  const positive = x.unless(isZero.or(isNegative), 1);
  return positive.mul(positive.apply("log")).mul(-1).unless(isZero, 0).unless(isNegative, -Infinity);
}

/** For x that is not negative. Small arguments are first raised, by Γ(x) = Γ(x + 1) / x. */
function positiveGamma(x: Real): Real {
  const isSmall = x.less(STIRLING_START);
  const small = x.unless(isSmall.not(), 1);
  let rising = small.add(1);
  for (let step = 2; step < STIRLING_START; step++) rising = rising.mul(small.add(step));
  const z = x.unless(isSmall, x.add(STIRLING_START));
  const inverse = z.under(1);
  const square = inverse.mul(inverse);
  const series = STIRLING.slice(1).reduce((total, term) => total.mul(square).add(term), x.constant(STIRLING[0]));
  // An error in ln z would count z times over, so a step of Newton's method removes the library's.
  const rough = z.apply("log");
  const log = rough.add(z.div(rough.apply("exp")).sub(1));
  const logarithm = z.sub(0.5).mul(log.sub(1)).add(series.mul(inverse).add(Math.log(2 * Math.PI) / 2 - 0.5));
  return logarithm.apply("exp").div(rising.unless(isSmall.not(), 1)).div(small);
}

export function gamma(x: Real): Real {
  const isNegative = x.less(0);
  const negative = x.unless(isNegative.not(), -0.5);
  const direct = positiveGamma(x.unless(isNegative, negative.mul(-1).add(1)));
  const { rest, ratio } = reduced(negative);
  const reflected = ratio.mul(rest).under(1).div(direct.unless(isNegative.not(), 1));
  return direct.unless(isNegative, reflected).unless(rest.equal(0), NaN).unless(x.equal(Infinity), x);
}
