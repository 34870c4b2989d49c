// How close a float result must be to NumPy's. Integers and booleans are always compared exactly.

/**
 * Rules of equality. `bits` compares bytes, NaN payloads included. `exact` takes any NaN for any
 * other. `value` also takes -0 for 0, where NumPy's choice between them depends on its loop order.
 */
export const EQUALITY_RULES = new Set(["bits", "exact", "value"]);

/**
 * Tolerances in ULPs, for float16, float32 and float64 components. NaN and infinities must match
 * under every rule.
 *
 * An elementwise rule measures at the size of the element (its larger part, if complex) and checks
 * the sign of zeros. A normwise rule measures at the size of the largest element. Where terms
 * cancel, a case gives the size of those terms as a floor for either.
 */
const TOLERANCES = {
  // One correctly rounded operation. WGSL lets float32 hardware round either way.
  rounded: { ulps: [0, 0, 0], gpuUlps: [1, 2, 0] },
  // Elementary real functions, and short formulas such as a complex product.
  close: { ulps: [1, 4, 4] },
  // Elementary complex functions, and longer formulas.
  formula: { ulps: [4, 8, 8] },
  // Real special functions, and results whose error grows with an exponent.
  special: { ulps: [4, 32, 32] },
  // Complex special functions, which SciPy itself gives to about 13 digits.
  series: { ulps: [4, 64, 1024] },
  // Reductions and products of arrays, summed in any order.
  sum: { ulps: [4, 16, 16], isNormwise: true },
  // Fourier transforms.
  transform: { ulps: [4, 32, 32], isNormwise: true },
  // Factorisations and solutions of well-conditioned matrices.
  factor: { ulps: [4, 128, 128], isNormwise: true },
};

export function toleranceOf(rule, type, onGpu) {
  const { ulps, gpuUlps = ulps, isNormwise = false } = TOLERANCES[rule];
  const column = [11, 24, 53].indexOf(type.float.precision);
  return { ulps: (onGpu ? gpuUlps : ulps)[column], isNormwise };
}
