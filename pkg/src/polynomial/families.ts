// The six bases of `polynomial`, as the numbers from which every function follows.

/** `d P[k + 1] = (a x + b) P[k] - c P[k - 1]`, where `P[0]` is 1. */
export type Recurrence = (k: number) => [a: number, b: number, c: number, d: number];

export interface Family {
  recurrence: Recurrence;
  /** With `Q[j] = P[j] / inner(j)`, the integral of `P[k]` is `(Q[k + 1] - Q[k + 1 - lag]) / outer(k)`. With no `lag` it has one term. */
  outer(k: number): number;
  inner?(j: number): number;
  lag?: number;
}

export const POWERS: Family = { recurrence: () => [1, 0, 0, 1], outer: (k) => k + 1 };
export const CHEBYSHEV: Family = { recurrence: (k) => (k ? [2, 0, 1, 1] : [1, 0, 0, 1]), outer: (k) => (k ? 2 : 1), inner: (j) => j, lag: 2 };
export const LEGENDRE: Family = { recurrence: (k) => [2 * k + 1, 0, k, k + 1], outer: (k) => 2 * k + 1, lag: 2 };
export const HERMITE: Family = { recurrence: (k) => [2, 0, 2 * k, 1], outer: (k) => 2 * k + 2 };
export const HERMITE_E: Family = { recurrence: (k) => [1, 0, k, 1], outer: (k) => k + 1 };
export const LAGUERRE: Family = { recurrence: (k) => [-1, 2 * k + 1, k, k + 1], outer: () => -1, lag: 1 };

export const listOf = <Item>(length: number, itemAt: (k: number) => Item): Item[] => Array.from({ length }, (_, k) => itemAt(k));

/** The first `n` numbers of `x P[k] = up[k] P[k + 1] + level[k] P[k] + down[k] P[k - 1]`. */
export function bands({ recurrence }: Family, n: number): [up: number[], level: number[], down: number[]] {
  const steps = listOf(n, recurrence);
  return [steps.map(([a, , , d]) => d / a), steps.map(([a, b]) => -b / a || 0), steps.map(([a, , c]) => c / a)];
}

/** The diagonal of the symmetric Jacobi matrix of order `n`, and the `n` numbers beside it. The powers have zeros there. */
export function jacobi(family: Family, n: number): [diagonal: number[], beside: number[]] {
  const [up, level, down] = bands(family, n + 1);
  return [level.slice(0, n), listOf(n, (k) => Math.sign(up[k]) * Math.sqrt(up[k] * down[k + 1]))];
}

/** The nodes and weights of Gauss's rule, for a weight function whose integral is `mass`. They depend on no array, so they are made on the host. */
export function quadrature(family: Family, n: number, mass: number): number[][] {
  const [diagonal, beside] = jacobi(family, n);
  // The nodes are the matrix's eigenvalues, and as many lie below x as the matrix less x has negative pivots.
  function countBelow(x: number): number {
    let count = 0;
    for (let k = 0, carried = 0; k < n; k++) {
      const pivot = diagonal[k] - x - carried;
      count += Number(pivot < 0);
      carried = (beside[k] * beside[k]) / pivot;
    }
    return count;
  }
  function nodeAt(index: number): number {
    let x = 0;
    // No family has a node beyond 4 n.
    for (let step = 2 ** Math.ceil(Math.log2(2 * n)); x + step !== x; step /= 2) {
      const next = x + step;
      if (countBelow(next) <= index) x = next;
    }
    return x;
  }
  // A weight is the mass over the sum of the orthonormal polynomials' squares, which overflows only where the weight underflows.
  // A step of Newton's corrects the node, and the sum for the node's rounding.
  function refined(x: number): number[] {
    let [value, slope, before, slopeBefore, sum, sumSlope] = [1, 0, 0, 0, 0, 0];
    beside.forEach((factor, k) => {
      sum += value * value;
      sumSlope += 2 * value * slope;
      [slope, slopeBefore] = [((x - diagonal[k]) * slope + value - slopeBefore) / factor, slope * factor];
      [value, before] = [((x - diagonal[k]) * value - before) / factor, value * factor];
    });
    const step = value / slope;
    return [Number.isFinite(step) ? x - step : x, mass / (sum - step * sumSlope) || 0];
  }
  // A matrix with no diagonal has its eigenvalues in pairs about 0, so that in every family only the positive ones are sought.
  const mirrored = diagonal[0] ? 0 : n >> 1;
  const positive = listOf(diagonal[0] ? n : mirrored, (k) => nodeAt(n - 1 - k));
  const nodes = [...positive.slice(0, mirrored).map((x) => -x), ...listOf(n - positive.length - mirrored, () => 0), ...positive.reverse()];
  const pairs = nodes.map(refined);
  return [0, 1].map((part) => pairs.map((pair) => pair[part]));
}
