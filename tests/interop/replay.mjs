// Replays a conformance case with a library's arrays, and compares with what ndweb makes of the same values.
import * as nd from "ndweb";
import { Workspace } from "../conformance/runner/workspace.mjs";

const MAX_SIZE = 100;
/** These add terms that may cancel, so errors count against the largest element in sight. */
const SUMS = /^(sum|mean|entr|tensordot|matmul|scatter_element_add|pad|linalg\.|fft\.)/;
const ROUNDED = /^(divide|round|sqrt|exp|log|sin|cos|arc|angle|abs|gamma|vander|multiply|outer|kron)/;
const APPROXIMATED = /^(exp$|log|sin$|cos|arc|angle|gamma|entr)/;

/** How far the library's own kernel for this function may be off. */
export function approximationOf(library, name) {
  return /^(sin|cos)$/.test(name) ? library.sineError : APPROXIMATED.test(name) ? library.approximation : 0;
}

const narrowed = (dtype) => ({ b: "bool", i: "int32", u: "int32", f: "float32", c: "complex64" })[dtype[0]];

function mapArrays(value, change) {
  if (value instanceof nd.NDArray) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapArrays(item, change));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapArrays(item, change)]));
}

/** The libraries flush or overflow at the ends of the range, and their integers have 32 bits. */
function tamed(library, array, isExact) {
  let cast = array.astype(narrowed(array.dtype));
  if (library.flushesSubnormals && /float|complex/.test(cast.dtype)) {
    const isSubnormal = (part) => nd.abs(part).less(2 ** -126).logical_and(part.not_equal(0));
    cast = nd.where(isSubnormal(cast.real()).logical_or(isSubnormal(cast.imag())), 0.75, cast);
  }
  if (isExact || cast.dtype === "bool") return cast;
  if (cast.dtype === "int32") return nd.fmod(cast, 1000);
  const size = nd.abs(cast);
  const isOutside = size.greater(100).logical_or(size.less(1e-4).logical_and(size.greater(0)));
  return nd.where(cast.dtype === "complex64" ? isOutside.logical_or(nd.isnan(cast)) : isOutside.logical_and(nd.isfinite(cast)), 0.75, cast);
}

function attempt(action) {
  try {
    return { result: action() };
  } catch (error) {
    return { error };
  }
}

const largest = (array) => nd.nan_to_num(nd.abs(array.astype("complex128")), { posinf: 0 }).max({ initial: 0 }).itemSync();

function difference(name, library, actual, expected, scale) {
  if (!(expected instanceof nd.NDArray)) {
    if (!Array.isArray(expected)) return actual === expected ? undefined : `gave ${actual}, not ${expected}`;
    if (actual.length !== expected.length) return `gave ${actual.length} results`;
    return expected.map((item, at) => difference(name, library, actual[at], item, scale)).find(Boolean);
  }
  if (!library.is(actual)) return "gave no array of the library";
  const got = nd.to_ndarray(actual);
  actual.dispose();
  const want = expected.astype(got.dtype);
  if (narrowed(got.dtype) !== narrowed(expected.dtype)) return `gave ${got.dtype} for ${expected.dtype}`;
  if (`${got.shape}` !== `${want.shape}`) return `gave the shape ${got.shape}, not ${want.shape}`;
  const isInexact = /float|complex/.test(got.dtype);
  const approximation = approximationOf(library, name);
  // NumPy's result for booleans is float16, and coarser than the library's.
  const rtol = expected.dtype === "float16" ? 1e-3 : (name === "gamma" ? 3e-5 : 2e-6) + approximation;
  const atol = SUMS.test(name) ? (1e-5 + approximation) * Math.max(scale, largest(want)) : name === "gamma" ? 1e-30 : 1e-15 + approximation;
  const isRounded = isInexact && (SUMS.test(name) || ROUNDED.test(name) || /^(add|subtract)$/.test(name));
  const agrees = nd.isclose(got, want, { rtol: isRounded ? rtol : 0, atol: isRounded ? atol : 0, equal_nan: true });
  const [at] = nd.flatnonzeroSync(nd.logical_not(agrees)).tolistSync();
  return at === undefined ? undefined : `gave ${got.ravel().get(at)}, not ${want.ravel().get(at)}, at ${at}`;
}

/** Gives `{ problem }` for a case that the library's dtypes can express, and otherwise nothing. */
function replay(library, [name, recipe], pools) {
  return nd.scope(() => {
    const workspace = new Workspace(nd, pools, false);
    const isExact = !SUMS.test(name) && !ROUNDED.test(name);
    const arrays = [];
    const args = mapArrays(workspace.build(recipe), (array) => arrays[arrays.push(tamed(library, array, isExact)) - 1]);
    const isExpressible = (array) => library.dtypes.includes(array.dtype) && array.size <= MAX_SIZE;
    if (arrays.length === 0 || !arrays.every(isExpressible) || workspace.target) return undefined;

    const expected = attempt(() => workspace.invoke(name, args));
    // One-argument where is asynchronous, and the libraries give NaN where LAPACK does not converge.
    if (expected.result instanceof Promise) return void expected.result.catch(() => undefined);
    if (/converge/.test(expected.error?.message)) return undefined;
    const inputs = [];
    const own = mapArrays(args, (array) => inputs[inputs.push(library.from(array)) - 1]);
    const actual = attempt(() => workspace.invoke(name, own));
    const isRefusal = actual.error instanceof nd.TypeError && /would narrow|no complex dtype|has no dtype|there is no out/.test(actual.error.message);
    if (isRefusal) return undefined;
    let problem;
    if (expected.error || actual.error) {
      if (expected.error?.name !== actual.error?.name) problem = `threw ${actual.error}, not ${expected.error}`;
    } else {
      problem = difference(name, library, actual.result, expected.result, Math.max(...arrays.map(largest)));
    }
    for (const input of inputs) input.dispose();
    return { problem };
  });
}

/** Replays the first `wanted(name)` cases of each function that the library can express, and gives the problems. */
export function replaySample(library, casesByName, pools, wanted) {
  const problems = [];
  for (const [name, cases] of Object.entries(casesByName)) {
    if (name.startsWith("fft.") && !library.dtypes.includes("complex64")) continue;
    let count = 0;
    for (const testCase of cases) {
      const outcome = replay(library, testCase, pools);
      if (outcome?.problem) problems.push(`${name} ${JSON.stringify(testCase[1])}: ${outcome.problem}`);
      if (outcome && ++count === wanted(name)) break;
    }
    if (count === 0) problems.push(`${name}: no case was replayed`);
  }
  return problems;
}
