// Decides whose results are right.

export const SAMPLE_LENGTH = 2000;

/** The largest difference as a share of the largest expected value. NaN if either holds one. */
export function relativeError(actual, expected) {
  if (actual.length !== expected.length) return Infinity;
  let difference = 0;
  let scale = Number.MIN_VALUE;
  for (let i = 0; i < expected.length; i++) {
    difference = Math.max(difference, Math.abs(actual[i] - expected[i]));
    scale = Math.max(scale, Math.abs(expected[i]));
  }
  return difference / scale;
}

export function agree(actual, expected, tolerance = 0) {
  return relativeError(actual, expected) <= tolerance;
}

/** The result that most others agree with, or undefined if no two agree. */
export function consensus(results, tolerance) {
  const votes = results.map((result) => results.filter((r) => agree(r, result, tolerance)).length);
  const most = Math.max(...votes);
  return most > 1 ? results[votes.indexOf(most)] : undefined;
}

/** Evenly spaced values of a result: enough to check it against one from another process. */
export function sample(values) {
  const step = Math.ceil(values.length / SAMPLE_LENGTH);
  return Array.from({ length: Math.ceil(values.length / step) }, (_, i) => values[i * step]);
}
