// NumPy's `emath`. A dtype cannot wait for values, so every result is complex.
import { composites } from "./composite.js";
import * as nd from "./generated/functions.js";
import type { NDArray } from "./ndarray.js";
import type { Operand } from "./types.js";

function complex(x: Operand): NDArray {
  const a: NDArray = nd.asarray(x);
  return nd.asarray(a, /float32|complex64|int(8|16)/.test(a.dtype) ? "complex64" : "complex128");
}

/** Elementary functions beyond their real domains. Their results are always complex. */
export const emath = composites("emath.", {
  /**
   * The square root, always complex.
   *
   * `emath.sqrt(x)`
   */
  sqrt: ["x", (x: Operand): NDArray => nd.sqrt(complex(x))],
  /**
   * The natural logarithm, always complex.
   *
   * `emath.log(x)`
   */
  log: ["x", (x: Operand): NDArray => nd.log(complex(x))],
  /**
   * The logarithm to base 2, always complex.
   *
   * `emath.log2(x)`
   */
  log2: ["x", (x: Operand): NDArray => nd.log2(complex(x))],
  /**
   * The logarithm to base 10, always complex.
   *
   * `emath.log10(x)`
   */
  log10: ["x", (x: Operand): NDArray => nd.log10(complex(x))],
  /**
   * The inverse cosine, always complex.
   *
   * `emath.arccos(x)`
   */
  arccos: ["x", (x: Operand): NDArray => nd.arccos(complex(x))],
  /**
   * The inverse sine, always complex.
   *
   * `emath.arcsin(x)`
   */
  arcsin: ["x", (x: Operand): NDArray => nd.arcsin(complex(x))],
  /**
   * The inverse hyperbolic tangent, always complex.
   *
   * `emath.arctanh(x)`
   */
  arctanh: ["x", (x: Operand): NDArray => nd.arctanh(complex(x))],
  /**
   * The logarithm of `x` to base `n`, always complex.
   *
   * `emath.logn(n, x)`
   */
  logn: ["n x", (n: Operand, x: Operand): NDArray => nd.divide(nd.log(complex(x)), nd.log(complex(n)))],
  /**
   * `x` to the power `p`, always complex.
   *
   * `emath.power(x, p)`
   */
  power: ["x p", (x: Operand, p: Operand): NDArray => nd.power(complex(x), nd.asarray(p))],
});
