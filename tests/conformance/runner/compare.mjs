// Compares what the library gave with a case's expected result. Each function returns a sentence
// that says what differs, or undefined.

import { DTYPES, decode, digest, encode, formatComponent, parseValues, sameBytes, spacing } from "./codec.mjs";
import { EQUALITY_RULES, toleranceOf } from "./rules.mjs";

const RESULT = /^([biufc]\d+)\[([\d,]*)\](?: ([a-z]+))?(?:@([^=]+))?(?:=(.*)|#(\w+))?$/;
const MOST_SHOWN = 24;

/** A result read back from the library. */
export class Snapshot {
  constructor(dtype, shape, bytes) {
    Object.assign(this, { dtype, shape, bytes });
  }
}

function formatValues(type, components) {
  const shown = components.slice(0, MOST_SHOWN).map((value) => formatComponent(type, value));
  return `[${shown.join(" ")}${components.length > MOST_SHOWN ? " ..." : ""}]`;
}

function describeDifferences(type, actual, expected, positions) {
  const element = (components, index) =>
    components
      .slice(index * type.parts, (index + 1) * type.parts)
      .map((value) => formatComponent(type, value))
      .join(",");
  const elements = [...new Set(positions.map((position) => Math.floor(position / type.parts)))];
  const shown = elements.slice(0, 4).map((i) => `[${i}] is ${element(actual, i)}, not ${element(expected, i)}`);
  return `${elements.length} of ${expected.length / type.parts} differ: ${shown.join("; ")}`;
}

const positionsWhere = (components, differs) => [...components.keys()].filter(differs);

function compareEqual(type, bytes, rule, values, expectedDigest) {
  const actual = decode(type, bytes).map((value) => (rule === "value" && value === 0 ? 0 : value));
  const canonical = rule === "bits" ? bytes : encode(type, actual);
  if (expectedDigest !== undefined) {
    return digest(canonical) === expectedDigest ? undefined : `wrong digest: got ${formatValues(type, actual)}`;
  }
  const expectedBytes = parseValues(type, values);
  if (sameBytes(canonical, expectedBytes)) return undefined;
  const expected = decode(type, expectedBytes);
  const positions = positionsWhere(expected, (i) => !Object.is(actual[i], expected[i]));
  return positions.length ? describeDifferences(type, actual, expected, positions) : "the bits of a NaN differ";
}

const largestFinite = (values) => values.reduce((most, v) => (Number.isFinite(v) ? Math.max(most, Math.abs(v)) : most), 0);

function compareClose(type, bytes, { ulps, isNormwise }, scale, values) {
  const actual = decode(type, bytes);
  const expected = decode(type, parseValues(type, values));
  const floor = Math.max(scale, isNormwise ? largestFinite(expected) : 0);

  const errors = expected.map((wanted, i) => {
    const got = actual[i];
    if (Object.is(got, wanted)) return 0;
    if (got === 0 && wanted === 0) return isNormwise ? 0 : Infinity;
    if (!Number.isFinite(got) || !Number.isFinite(wanted)) return Infinity;
    const start = i - (i % type.parts);
    const size = largestFinite(expected.slice(start, start + type.parts));
    return Math.abs(got - wanted) / spacing(type, Math.max(size, floor));
  });
  const positions = positionsWhere(expected, (i) => errors[i] > ulps);
  if (positions.length === 0) return undefined;
  const worst = Math.max(...errors).toPrecision(3);
  return `${describeDifferences(type, actual, expected, positions)} (${worst} ULP, ${ulps} allowed)`;
}

function compareArray(actual, text, onGpu) {
  const [, code, shape, rule = "bits", scale = 0, values, expectedDigest] = RESULT.exec(text);
  const type = DTYPES[code];
  if (!(actual instanceof Snapshot)) return `got ${typeof actual} ${String(actual)}, not an NDArray`;
  if (actual.dtype !== type.name || actual.shape.join() !== shape) {
    return `got ${actual.dtype}[${actual.shape}], not ${type.name}[${shape}]`;
  }
  // The values of a "free" result are unspecified, or are checked by invariants.
  if (rule === "free") return undefined;
  const count = actual.shape.reduce((size, length) => size * length, type.parts);
  if (actual.bytes.length !== count * type.Storage.BYTES_PER_ELEMENT) return `got ${actual.bytes.length} bytes`;
  if (EQUALITY_RULES.has(rule)) return compareEqual(type, actual.bytes, rule, values, expectedDigest);
  return compareClose(type, actual.bytes, toleranceOf(rule, type, onGpu), Number(scale), values);
}

export function compare(actual, expected, onGpu) {
  if (typeof expected === "string") return compareArray(actual, expected, onGpu);
  if (expected === null) return actual === undefined || actual === null ? undefined : "got a result, not none";
  if (!Array.isArray(expected)) {
    const [got, wanted] = [actual, expected.plain].map((value) => JSON.stringify(value));
    return got === wanted ? undefined : `got ${got}, not ${wanted}`;
  }
  if (!Array.isArray(actual) || actual.length !== expected.length) {
    return `got ${Array.isArray(actual) ? actual.length : "no list of"} results, not ${expected.length}`;
  }
  const problems = expected.map((item, i) => compare(actual[i], item, onGpu));
  const first = problems.findIndex(Boolean);
  return first < 0 ? undefined : `result ${first}: ${problems[first]}`;
}
