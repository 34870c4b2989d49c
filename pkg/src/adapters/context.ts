// What the definition of a function works with: the result that NumPy would give, and the operands.
import { ownersIn, result_type, TypeError } from "./core.js";
import type { DType, Operand } from "../types.js";
import { exactly, nearest, onHost, upload } from "./host.js";
import { type Library, type Tensor, Unsupported, isComplex, isFloat, isInteger } from "./library.js";
import { Real } from "./real.js";
import type { Trust } from "./trust.js";

/** The real part and, if the array is complex, the imaginary part. */
export type Parts = Real[];
/** The arguments under their parameters' names. */
export type Arguments = Record<string, unknown>;

export interface Definition {
  /** The parameters that take arrays. Arrays in the others are read, unless they are abstract. */
  operands: string[];
  compute(context: Context, args: Arguments): Parts;
}

export interface AdapterCall {
  name: string;
  library: Library;
  trust: Trust;
  /** Whether an argument has no values, so that ndweb cannot stand in. */
  isAbstract: boolean;
  /** Whether results may have this dtype. */
  allows(dtype: DType): boolean;
  /** A value with a lazy array in place of each of the library's. */
  standIn(value: unknown): Operand;
}

export class Context {
  constructor(
    readonly call: AdapterCall,
    /** Which of the function's results is being computed, and its shape and dtype in NumPy. */
    readonly result: { index: number; shape: readonly number[]; dtype: DType },
  ) {}

  /** The library's dtype for one of NumPy's. */
  held(dtype = this.result.dtype): DType {
    const held = nearest(dtype, this.call.allows);
    if (!held) throw new Unsupported();
    return held;
  }

  commonDtype(...values: unknown[]): DType {
    return result_type(...values.map(this.call.standIn));
  }

  /** An operand in a dtype, by default the result's. Booleans and float16 come as float32. */
  parts(value: unknown, dtype = this.result.dtype): Parts {
    const held = this.held(dtype);
    if (isInteger(held) && !this.call.trust.integers) throw new Unsupported();
    if (held === "bool") return [this.truth(value).cast("float32")];
    const [re, im] = this.#load(value, isComplex(held) || held === "float16" ? "float32" : held);
    return isComplex(held) ? [re, im ?? re.zeros()] : [re];
  }

  real(value: unknown, dtype = this.result.dtype): Real {
    const [re, im] = this.parts(value, dtype);
    if (im) throw new Unsupported();
    return re;
  }

  truth(value: unknown): Real {
    const [re, im] = this.#load(value, "bool");
    return im ? re.or(im) : re;
  }

  #load(value: unknown, dtype: DType): Parts {
    const { library, name, isAbstract } = this.call;
    if (!ownersIn([value])) {
      // A whole number may be beyond every integer dtype.
      const isNumber = typeof value === "number" || typeof value === "bigint";
      const array = onHost(isNumber ? { data: Float64Array.of(Number(value)), shape: [] } : value);
      const parts = isComplex(array.dtype) ? [array.real(), array.imag()] : [array];
      const mustFit = isInteger(dtype) && (isNumber ? Number(value) % 1 === 0 : isInteger(array.dtype));
      try {
        const casts = parts.map((part) => (mustFit ? exactly(part, dtype) : part.astype(dtype)));
        return casts.map((part) => new Real(library, upload(library, part)));
      } catch (cause) {
        if (!(cause instanceof TypeError)) throw cause;
        throw isAbstract ? new TypeError(`${name}: in ${library.name}, ${cause.message}`) : new Unsupported();
      }
    }
    if (Array.isArray(value)) {
      const rows = value.map((item) => this.#load(item, dtype));
      const stack = (part: number): Real =>
        Real.concatenate(rows.map((row) => (row[part] ?? row[0].zeros()).reshape([1, ...row[0].shape])), 0);
      return rows.some((row) => row[1]) ? [stack(0), stack(1)] : [stack(0)];
    }
    const tensor = value as Tensor;
    if (tensor.dtype === "uint32" && dtype === "int32") throw new Unsupported();
    const parts = isComplex(tensor.dtype) ? (library.complex?.split(tensor) ?? []) : [tensor];
    return parts.map((part) => new Real(library, part).cast(dtype));
  }
}

/** A function of real arrays. ndweb computes it for complex ones. */
export function real(operands: string[], compute: (context: Context, args: Arguments) => Real): Definition {
  return { operands, compute: (context, args) => [compute(context, args)] };
}

/** A function that treats real and imaginary parts alike. `load` gives one part of an operand. */
export function linear(
  operands: string[],
  compute: (load: (value: unknown) => Real, args: Arguments, context: Context) => Real,
): Definition {
  return {
    operands,
    compute: (context, args) =>
      (isComplex(context.result.dtype) ? [0, 1] : [0]).map((part) =>
        compute((value) => context.parts(value)[part], args, context),
      ),
  };
}

/** Extends a product of real arrays to complex ones. */
export function product([a, b]: Parts, [c, d]: Parts, times = (x: Real, y: Real): Real => x.mul(y)): Parts {
  return b ? [times(a, c).sub(times(b, d)), times(a, d).add(times(b, c))] : [times(a, c)];
}

/** A function that is linear in each of two operands. */
export function bilinear(
  operands: string[],
  compute: (a: Real, b: Real, args: Arguments, context: Context) => Real,
): Definition {
  return {
    operands,
    compute(context, args) {
      const [a, b] = operands.map((name) => context.parts(args[name]));
      return product(a, b, (x, y) => compute(x, y, args, context));
    },
  };
}

export function inexact(dtype: DType): DType {
  return isFloat(dtype) || isComplex(dtype) ? dtype : "float64";
}
