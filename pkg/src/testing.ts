// NumPy's assertions. They compare on the host, so a verdict never depends on the device.
import { awaited, composites, ensure, formula } from "./composite.js";
import { AssertionError, DeviceError, TypeError } from "./errors.js";
import { asarray, common_type, result_type } from "./generated/functions.js";
import type { NDArray } from "./ndarray.js";
import { scalarText } from "./printf.js";
import type { Steps } from "./signatures.js";
import type { DTypeArgument, Item, Operand } from "./types.js";

const MISMATCHES_SHOWN = 5;
/** About how many frames lie between a public call and `failure`. */
const OWN_FRAMES = 15;

interface Check {
  headline: string;
  /** A formula that is true for each pair of elements of `x` and `y` that pass. */
  test: string;
  /** Its other names. */
  numbers?: object;
  err_msg?: string;
  verbose?: boolean;
  strict?: boolean;
}

const BOTH_NAN = "| (x != x) & (y != y)";

const onHost = (a: Operand): NDArray => asarray(a, { device: "cpu", copy: true });
const tuple = ({ shape }: NDArray): string => `(${shape.join(", ")}${shape.length === 1 ? "," : ""})`;
const textOf = (element: NDArray): string => scalarText(element.itemSync(), element.dtype);

/** Waits only if it must, so that the stack of a failure has the line of the call. */
function* itemOf(a: NDArray): Steps<Item> {
  try {
    return a.itemSync();
  } catch (error) {
    if (!(error instanceof DeviceError)) throw error;
    return yield* awaited(() => a.item(), () => a.itemSync());
  }
}

function failure(message: string): Error {
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, "stackTraceLimit", limit + OWN_FRAMES);
  const error = new AssertionError(message);
  Reflect.set(Error, "stackTraceLimit", limit);
  return error;
}

/** How many elements fail, the first few of them, and the largest differences. */
function mismatches(actual: NDArray, desired: NDArray, passes: NDArray): string {
  const [places, x, y] = formula<NDArray[]>("argwhere(~passes), broadcast_to(x, passes.shape)[~passes], broadcast_to(y, passes.shape)[~passes]", { x: actual, y: desired, passes });
  // Floats would round the difference of two large integers away.
  const gap = /int/.test(result_type(x, y)) ? "maximum(x, y).astype('u8') - minimum(x, y).astype('u8')" : "abs(x.astype('c16') - y)";
  const [absolute, relative] = formula<NDArray[]>(`gap = ${gap}\nnanmax(gap), nanmax(gap / abs(y.astype('c16')))`, { x, y }).map(textOf);
  const examples = [...places.get(`:${MISMATCHES_SHOWN}`)].map(
    (place, at) => `\n [${(place.tolistSync() as Item[]).join(", ")}]: ${textOf(x.get(at))} (ACTUAL), ${textOf(y.get(at))} (DESIRED)`,
  );
  return `Mismatched elements: ${x.size} / ${passes.size} (${((100 * x.size) / passes.size).toFixed(1)}%)
${x.size > MISMATCHES_SHOWN ? "First mismatches" : "Mismatches"} at indices:${examples.join("")}
Max absolute difference among violations: ${absolute}
Max relative difference among violations: ${relative}`;
}

function* compare(actual: Operand, desired: Operand, { headline, test, numbers, err_msg, verbose = true, strict }: Check): Steps<void> {
  const [x, y] = [actual, desired].map(onHost);
  const fault =
    tuple(x) !== tuple(y) && (strict || (x.ndim && y.ndim))
      ? `(shapes ${tuple(x)}, ${tuple(y)} mismatch)`
      : strict && x.dtype !== y.dtype && `(dtypes ${x.dtype}, ${y.dtype} mismatch)`;
  // A fault too must wait for the values, which the message shows.
  const passes = formula(fault ? "x.any() & y.any() & False" : test, { x, y, ...numbers });
  if (yield* itemOf(passes.all())) return;
  const shown = (label: string, a: NDArray): string => verbose ? label + `${a}`.replaceAll("\n", "\n         ") : "";
  throw failure(`${headline}\n${err_msg ? `${err_msg}\n` : ""}${fault || mismatches(x, y, passes)}${shown("\n ACTUAL: ", x)}${shown("\nDESIRED: ", y)}`);
}

function* equal(actual: Operand, desired: Operand, err_msg: string = "", verbose: boolean = true, strict: boolean = false): Steps<void> {
  yield* compare(actual, desired, { headline: "Arrays are not equal", test: `(x == y) ${BOTH_NAN}`, err_msg, verbose, strict });
}

/** NumPy's `assert_equal` holds a plain list to another list, and not to a number. */
function* equalItems(actual: Operand, desired: Operand, err_msg: string = "", verbose: boolean = true, strict: boolean = false): Steps<void> {
  const isMixed = [actual, desired].some(Array.isArray) && [actual, desired].some((side) => Object(side) !== side);
  yield* equal(actual, desired, err_msg, verbose, strict || isMixed);
}

const toDecimals = (usual: number) =>
  function* (actual: Operand, desired: Operand, decimal: number = usual, err_msg: string = "", verbose: boolean = true): Steps<void> {
    ensure(decimal !== null, "decimal must be a number", TypeError);
    const test = `(abs(x - y * 1.0) < most) | (x == y) ${BOTH_NAN}`;
    yield* compare(actual, desired, { headline: `Arrays are not almost equal to ${decimal} decimals`, test, numbers: { most: 1.5 * 10 ** -decimal }, err_msg, verbose });
  };

/** Assertions for tests. Each raises an `AssertionError` that shows which elements fail. */
export const testing = composites("testing.", {
  /**
   * Raises an `AssertionError` unless `|actual - desired| <= atol + rtol * |desired|` everywhere. The
   * shapes must be equal, or one side a scalar; `strict` demands equal shapes and dtypes.
   *
   * `testing.assert_allclose(actual, desired, rtol=1e-7, atol=0, equal_nan=true, err_msg="", verbose=true, *, strict=false)`
   */
  assert_allclose: ["actual desired rtol atol equal_nan err_msg verbose *strict", function* (actual: Operand, desired: Operand, rtol: number = 1e-7, atol: number = 0, equal_nan: boolean = true, err_msg: string = "", verbose: boolean = true, strict: boolean = false): Steps<void> {
    const [headline, test] = [`Not equal to tolerance rtol=${rtol}, atol=${atol}`, "isclose(x, y, rtol, atol, equal_nan)"];
    yield* compare(actual, desired, { headline, test, numbers: { rtol, atol, equal_nan }, err_msg, verbose, strict });
  }],
  /**
   * As `assert_allclose`, for equal elements. A NaN equals a NaN.
   *
   * `testing.assert_array_equal(actual, desired, err_msg="", verbose=true, *, strict=false)`
   */
  assert_array_equal: ["actual desired err_msg verbose *strict", equal],
  /**
   * As `assert_array_equal`. Lists are compared as arrays, but a list never equals a number.
   *
   * `testing.assert_equal(actual, desired, err_msg="", verbose=true, *, strict=false)`
   */
  assert_equal: ["actual desired err_msg verbose *strict", equalItems],
  /**
   * As `assert_allclose`, for `x < y`, or NaN on both sides.
   *
   * `testing.assert_array_less(x, y, err_msg="", verbose=true, *, strict=false)`
   */
  assert_array_less: ["x y err_msg verbose *strict", function* (x: Operand, y: Operand, err_msg: string = "", verbose: boolean = true, strict: boolean = false): Steps<void> {
    yield* compare(x, y, { headline: "Arrays are not strictly ordered `x < y`", test: `(x < y) ${BOTH_NAN}`, err_msg, verbose, strict });
  }],
  /**
   * As `assert_allclose`, for `|actual - desired| < 1.5 * 10 ** -decimal`.
   *
   * `testing.assert_array_almost_equal(actual, desired, decimal=6, err_msg="", verbose=true)`
   */
  assert_array_almost_equal: ["actual desired decimal err_msg verbose", toDecimals(6)],
  /**
   * As `assert_array_almost_equal`, with one more decimal by default.
   *
   * `testing.assert_almost_equal(actual, desired, decimal=7, err_msg="", verbose=true)`
   */
  assert_almost_equal: ["actual desired decimal err_msg verbose", toDecimals(7)],
  /**
   * As `assert_allclose`, for real numbers that agree in their first `significant` digits.
   *
   * `testing.assert_approx_equal(actual, desired, significant=7, err_msg="", verbose=true)`
   */
  assert_approx_equal: ["actual desired significant err_msg verbose", function* (actual: Operand, desired: Operand, significant: number = 7, err_msg: string = "", verbose: boolean = true): Steps<void> {
    ensure(!result_type(actual, desired).startsWith("complex"), "the numbers must be real", TypeError);
    const test = `x, y = float64(x), float64(y)\nunit = 10 ** floor(log10((abs(x) + abs(y)) / 2))\n(abs(x / unit - y / unit) < most) | (x == y) ${BOTH_NAN}`;
    yield* compare(actual, desired, { headline: `Items are not equal to ${significant} significant digits`, test, numbers: { most: 10 ** (1 - significant) }, err_msg, verbose });
  }],
  /**
   * As `assert_allclose`, for `|x - y| <= nulp * spacing(maximum(|x|, |y|))`.
   *
   * `testing.assert_array_almost_equal_nulp(x, y, nulp=1)`
   */
  assert_array_almost_equal_nulp: ["x y nulp", function* (x: Operand, y: Operand, nulp: number = 1): Steps<void> {
    yield* compare(x, y, { headline: `Arrays are not equal to ${nulp} ULP`, test: "abs(x - y) <= nulp * spacing(maximum(abs(x), abs(y)))", numbers: { nulp } });
  }],
  /**
   * As `assert_allclose`, for real numbers that are at most `maxulp` floats apart. It gives those distances, under a new first axis.
   *
   * `testing.assert_array_max_ulp(a, b, maxulp=1, dtype=null)`
   */
  assert_array_max_ulp: ["a b maxulp dtype", function* (a: Operand, b: Operand, maxulp: number = 1, dtype: DTypeArgument | null = null): Steps<NDArray> {
    const [x, y] = [a, b].map((operand) => asarray(onHost(operand), dtype));
    const type = common_type(x, y);
    ensure(type[0] === "f", "the numbers must be real", TypeError);
    // The bits of a float's size count the floats between it and 0.
    const text = `i, j = abs(x.astype(type)).view(bits), abs(y.astype(type)).view(bits)
where((x != x) & (y != y), 0, where(signbit(x) == signbit(y), maximum(i, j) - minimum(i, j), i + j)).astype(type)`;
    const ulps = formula(text, { x, y, type, bits: type.replace("float", "uint") });
    yield* compare(x, y, { headline: `Arrays are not almost equal up to ${maxulp} ULP`, test: "ulps <= maxulp", numbers: { ulps, maxulp } });
    return ulps.get(null);
  }],
});
