// What a library's back end can be trusted with, and how the rest is made from that.
import { argsort } from "./core.js";
import { onHost, upload } from "./host.js";
import { type Library, type Tensor, type Unary, Unsupported, range, sizeOf } from "./library.js";
import { withinRank } from "./ranks.js";
import { Real } from "./real.js";

export interface Trust {
  /** Whether integers keep all 32 bits. If not, ndweb computes whatever works on integers. */
  integers: boolean;
  /** Whether `equal`, division and the elementary functions treat NaN, infinity and 0 as IEEE 754 says. */
  specialValues: boolean;
  /** Whether the elementary functions of float64 are computed in float64. */
  doubles: boolean;
  /** Whether it can sort and scatter. The gradient of `take` is a scatter. */
  routines: boolean;
  /** The most axes that an operation gets right. It is at least 4. */
  maxRank: number;
  /** The longest axis that indices can tell apart. */
  maxLength: number;
}

export interface Adapter extends Library {
  /** Readies the operands of a call, and says what the back end that will run it can be trusted with. */
  prepare(operands: Tensor[]): Trust;
}

export const FULL_TRUST: Trust = {
  integers: true, specialValues: true, doubles: true, routines: true, maxRank: Infinity, maxLength: Infinity,
};

/** A GPU takes anything smaller for 0. */
const SMALLEST_NORMAL = 2 ** -126;
/** A GPU divides by multiplying with the reciprocal, which it flushes to 0 for a larger divisor. Those are quartered. */
const LARGEST_DIVISOR = 2 ** 126;
/** Without a scatter, each index is compared with each position. This bounds the memory for that. */
const MAX_PAIRS = 2 ** 24;

/** Where each elementary function is NaN, apart from at NaN. */
const OUTSIDE_DOMAIN: Partial<Record<Unary, ((x: Real) => Real) | null>> = {
  arcsin: (x) => x.apply("abs").greater(1),
  arctan: null,
  cos: (x) => x.isInfinite(),
  exp: null,
  log: (x) => x.less(0),
  sin: (x) => x.isInfinite(),
  sqrt: (x) => x.less(0),
};

/** Shading languages leave these results open. Only `isnan`, `less` and plain arithmetic are relied on. */
function withSpecialValues(library: Library): Library {
  const real = (x: Tensor): Real => new Real(library, x);
  /** Adding NaN or an infinity replaces the value, and leaves the library's gradient as it is. */
  const forced = (y: Real, condition: Real, value: number): Real => y.unless(condition, y.add(value));

  function elementary(name: Unary, x: Real): Real {
    const outside = OUTSIDE_DOMAIN[name];
    const y = forced(x.apply(name), outside ? x.isNan().or(outside(x)) : x.isNan(), NaN);
    return name === "log" ? forced(y, x.apply("abs").less(SMALLEST_NORMAL), -Infinity) : y;
  }

  function divide(a: Real, b: Real): Real {
    const scale = b.apply("abs").greater(LARGEST_DIVISOR).cast("float32").mul(-0.75).add(1);
    return a.mul(scale).div(b.mul(scale));
  }

  const equal = (a: Real, b: Real): Real => a.equal(b).and(a.isNan().or(b.isNan()).not());

  return {
    ...library,
    unary(name, x) {
      if (x.dtype !== "float32" || !(name in OUTSIDE_DOMAIN)) return library.unary(name, x);
      return elementary(name, real(x)).tensor;
    },
    binary(name, a, b) {
      if (a.dtype !== "float32" || (name !== "divide" && name !== "equal")) return library.binary(name, a, b);
      return { divide, equal }[name](real(a), real(b)).tensor;
    },
  };
}

/** ndweb cannot stand in for a traced array, which gets the library's float32. */
function withDoubles(library: Library): Library {
  return {
    ...library,
    unary(name, x) {
      if (x.dtype === "float64" && name in OUTSIDE_DOMAIN && name !== "sqrt" && !library.isTraced(x)) throw new Unsupported();
      return library.unary(name, x);
    },
  };
}

function withRoutines(library: Library): Library {
  const real = (x: Tensor): Real => new Real(library, x);

  /** Element `[i, j]` says whether index i is j. */
  function matches(indices: Real, length: number): Real {
    return indices.reshape([indices.size, 1]).equal(indices.constant(range(length)));
  }

  return {
    ...library,
    take(tensor, indices, axis) {
      const [x, [count]] = [real(tensor), indices.shape];
      const needsGradient = library.isTraced(tensor) && !library.isAbstract(tensor);
      if (!needsGradient || x.size * count > MAX_PAIRS) return library.take(tensor, indices, axis);
      const length = x.shape[axis];
      const rows = x.reshape([sizeOf(x.shape.slice(0, axis)), 1, length, sizeOf(x.shape.slice(axis + 1))]);
      const chosen = x.constant(0).unless(matches(real(indices), length).reshape([count, length, 1]), rows);
      return chosen.sum([2]).reshape(x.shape.with(axis, count)).tensor;
    },
    accumulate(values, indices, size) {
      const [x, [count]] = [real(values), indices.shape];
      if (count * size > MAX_PAIRS) throw new Unsupported();
      return x.constant(0).unless(matches(real(indices), size), x.reshape([count, 1])).sum([0]).flat().tensor;
    },
    argsort(x) {
      if (library.isAbstract(x)) throw new Unsupported();
      return upload(library, argsort(onHost(library.read(x))).astype("int32"));
    },
  };
}

function withinLength(library: Library, maxLength: number): Library {
  return {
    ...library,
    take(x, indices, axis) {
      if (x.shape[axis] > maxLength) throw new Unsupported();
      return library.take(x, indices, axis);
    },
    accumulate(values, indices, size) {
      if (size > maxLength) throw new Unsupported();
      return library.accumulate(values, indices, size);
    },
  };
}

/** The library's operations, made right where its back end is not to be trusted. */
export function mended(library: Library, trust: Trust): Library {
  if (trust.maxRank < Infinity) library = withinRank(library, trust.maxRank);
  if (trust.maxLength < Infinity) library = withinLength(library, trust.maxLength);
  if (!trust.doubles) library = withDoubles(library);
  if (!trust.routines) library = withRoutines(library);
  return trust.specialValues ? library : withSpecialValues(library);
}
