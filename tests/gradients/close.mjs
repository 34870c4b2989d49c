import assert from "node:assert/strict";

/** Compares nested lists of numbers, to a tolerance relative to the greatest that is expected. */
export function assertClose(actual, expected, tolerance = 1e-12, label = "values") {
  const [found, wanted] = [actual, expected].map((values) => [values].flat(Infinity));
  const bound = tolerance * Math.max(1, ...wanted.filter(Number.isFinite).map(Math.abs));
  const agrees = (value, at) =>
    Object.is(value, wanted[at]) || Math.abs(value - wanted[at]) <= bound;
  assert.ok(
    found.length === wanted.length && found.every(agrees),
    `${label}: found ${found}\nexpected ${wanted}`,
  );
}
