// NumPy's helpers that write one number or array as text, or read a list of numbers.
import { awaited, composites, ensure } from "./composite.js";
import { dispatched } from "./dispatch.js";
import { TypeError } from "./errors.js";
import { array2string, array2stringSync, asarray, get_printoptions, set_printoptions } from "./generated/functions.js";
import type { NDArray } from "./ndarray.js";
import { scalarText, scaled } from "./printf.js";
import type { Steps } from "./signatures.js";
import { loadtxtSync } from "./text-files.js";
import type { DTypeArgument, Operand, PrintOptions } from "./types.js";

/** A number of digits or spaces, or null for none. */
type Count = number | null;
type Trim = "k" | "." | "0" | "-";

const MOST_DIGITS = 1000;
/** No float has digits more places after its first. */
const ALL_PLACES = 1100;

function checkCounts(counts: Record<string, Count>): void {
  for (const [name, count] of Object.entries(counts)) {
    ensure(count === null || (Number.isInteger(count) && count >= 0 && count <= MOST_DIGITS), `${name} must be a whole number from 0 to ${MOST_DIGITS}`);
  }
}

function integerOf(given: Operand): bigint {
  const value = typeof given === "bigint" ? given : asarray(given).itemSync();
  ensure(typeof value === "bigint" || Number.isInteger(value), "expected an integer", TypeError);
  return BigInt(value as number);
}

interface FloatFormat extends Record<"precision" | "min_digits" | "pad_left", Count> {
  unique: boolean;
  trim: Trim;
  sign: boolean;
  /** Whether `precision` and `min_digits` count from the point, and not from the first digit. */
  fractional: boolean;
  isScientific?: boolean;
}

/** The text of a float before its point and from there on, and its exponent. Only the first is there if it is not finite. */
function floatParts(x: Operand, { precision, min_digits, pad_left, unique, trim, sign, fractional, isScientific }: FloatFormat): [string, string?, number?] {
  const a: NDArray = asarray(x);
  ensure(a.ndim === 0 && a.dtype[0] !== "c", "expected a real number", TypeError);
  ensure(unique || precision !== null, "precision is needed unless unique is true", TypeError);
  ensure(/^[k.0-]$/.test(trim), "trim must be 'k', '.', '0' or '-'", TypeError);
  ensure((min_digits ?? 0) <= (precision || Infinity) && (fractional || precision !== 0), "precision is too small");
  const value = Number(a.itemSync());
  const start = value < 0 || Object.is(value, -0) ? "-" : sign ? "+" : "";
  if (!Number.isFinite(value)) return [value === value ? `${start}inf` : "nan"];

  // An array's text has the fewest digits that tell a value from its neighbours in the dtype.
  const size = Math.abs(value);
  const [mantissa, power] = Math.abs(a.dtype[0] === "f" ? Number(array2stringSync(a, { floatmode: "unique" })) : size).toExponential().split("e");
  // The number is `digits / 10 ** places`.
  let digits = mantissa.replace(".", "");
  let places = digits.length - 1 - Number(power);
  const own = isScientific ? digits.length - 1 : fractional ? places : digits.length;
  const least = unique ? min_digits : precision;
  const wanted = Math.min(Math.max(own, least ?? own), precision ?? Infinity);
  if (!unique || wanted !== own) {
    const first = Number(size.toExponential(99).split("e")[1]);
    places = isScientific ? wanted - first : fractional ? wanted : wanted - first - 1;
    digits = scaled(size, places);
    // As in NumPy, the zeros that rounding up leaves are no digits, nor unless `unique` are those after the last true one.
    const rest = BigInt(scaled(size, places + ALL_PLACES)) - BigInt(digits + "0".repeat(ALL_PLACES));
    for (; rest < (unique ? 0 : 1) && /.0$/.test(digits); places--) digits = digits.slice(0, -1);
    if (!size) places = 0;
  }

  const exponent = isScientific ? digits.length - 1 - places : 0;
  places += exponent;
  digits = digits.padStart(places + 1, "0") + "0".repeat(Math.max(-places, 0));
  const whole = digits.slice(0, digits.length - Math.max(places, 0));
  let fraction = digits.slice(whole.length);
  fraction = trim === "k" ? fraction.padEnd((least ?? 0) - (fractional ? 0 : whole.length), "0") : fraction.replace(/0+$/, "");
  return [(start + whole).padStart(pad_left ?? 0), fraction ? `.${fraction}` : trim === "0" ? ".0" : trim === "-" ? "" : ".", exponent];
}

/** Calls `fn` with other options of `set_printoptions`, and puts the old ones back once it has returned, or its promise has settled. */
export const printoptions = dispatched("printoptions", <Result>(options: Partial<PrintOptions>, fn: () => Result): Result => {
  ensure(typeof fn === "function", "printoptions: expected options and a function", TypeError);
  const old = get_printoptions();
  const restore = (): void => set_printoptions(old);
  let result;
  set_printoptions(options);
  try {
    result = fn();
    return result instanceof Promise ? (result.finally(restore) as Result) : result;
  } finally {
    if (!(result instanceof Promise)) restore();
  }
});

const functions = composites("", {
  array_str: ["a max_line_width precision suppress_small", function* (a: Operand, max_line_width: Count = null, precision: Count = null, suppress_small: boolean | null = null): Steps<string> {
    const [x, options] = [asarray(a) as NDArray, { max_line_width, precision, suppress_small }];
    if (x.ndim > 0) return yield* awaited(() => array2string(x, options), () => array2stringSync(x, options));
    return scalarText(yield* awaited(() => x.item(), () => x.itemSync()), x.dtype);
  }],
  binary_repr: ["num width", (num: Operand, width: Count = null): string => {
    const n = integerOf(num);
    checkCounts({ width });
    if (width === null) return n.toString(2);
    ensure((n < 0 ? BigInt.asIntN(width, n) : BigInt.asUintN(width, n)) === n, `${n} does not fit ${width} bits`);
    return BigInt.asUintN(width, n).toString(2).padStart(width, "0");
  }],
  base_repr: ["number base padding", (number: Operand, base: number = 2, padding: number = 0): string => {
    const n = integerOf(number);
    checkCounts({ base, padding });
    ensure(base >= 2 && base <= 36, "base must be from 2 to 36");
    const zeros = "0".repeat(padding);
    return n ? n.toString(base).toUpperCase().replace(/^-?/, `$&${zeros}`) : zeros || "0";
  }],
  format_float_positional: ["x precision unique fractional trim sign pad_left pad_right min_digits", (x: Operand, precision: Count = null, unique: boolean = true, fractional: boolean = true, trim: Trim = "k", sign: boolean = false, pad_left: Count = null, pad_right: Count = null, min_digits: Count = null): string => {
    checkCounts({ precision, pad_left, pad_right, min_digits });
    const [whole, fraction] = floatParts(x, { precision, min_digits, pad_left, unique, trim, sign, fractional });
    return whole + (fraction?.padEnd((pad_right ?? -1) + 1) ?? "");
  }],
  format_float_scientific: ["x precision unique trim sign pad_left exp_digits min_digits", (x: Operand, precision: Count = null, unique: boolean = true, trim: Trim = "k", sign: boolean = false, pad_left: Count = null, exp_digits: Count = null, min_digits: Count = null): string => {
    checkCounts({ precision, pad_left, exp_digits, min_digits });
    const [whole, fraction, exponent] = floatParts(x, { precision, min_digits, pad_left, unique, trim, sign, fractional: true, isScientific: true });
    return exponent === undefined ? whole : `${whole}${fraction}e${exponent < 0 ? "-" : "+"}${`${Math.abs(exponent)}`.padStart(exp_digits ?? 2, "0")}`;
  }],
  fromstring: ["string dtype count *sep", (string: string, dtype: DTypeArgument = "float64", count: number = -1, sep: string = ""): NDArray => {
    ensure(typeof string === "string" && typeof sep === "string", "expected a text, and a string as sep", TypeError);
    ensure(sep, "sep is missing; for bytes use frombuffer");
    const cells = string.trim().split(sep.trim() || /\s+/).map((cell) => cell.trim());
    if (!cells.at(-1)) cells.pop();
    ensure(cells.length >= count, `the text has fewer than ${count} numbers`);
    if (count >= 0) cells.splice(count);
    ensure(cells.every((cell) => /^\S+$/.test(cell)), `expected one number between each '${sep}' and the next`);
    return loadtxtSync(cells.join("\n"), { dtype, comments: null, ndmin: 1 });
  }],
});

/**
 * The text of Python's `str`: that of `array2string`, or of a 0-d array's number.
 *
 * `array_str(a, max_line_width=null, precision=null, suppress_small=null)`
 */
export const array_str: typeof functions.array_str = functions.array_str;
/** As `array_str`, at once. The values must be on the host. */
export const array_strSync: typeof functions.array_strSync = functions.array_strSync;

/**
 * The binary digits of an integer. A negative one has a minus sign or, with a `width`, is in two's complement.
 *
 * `binary_repr(num, width=null)`
 */
export const binary_repr: typeof functions.binary_repr = functions.binary_repr;

/**
 * The digits of an integer in a base from 2 to 36, after `padding` zeros.
 *
 * `base_repr(number, base=2, padding=0)`
 */
export const base_repr: typeof functions.base_repr = functions.base_repr;

/**
 * A float on the host, written without an exponent. By default it has the fewest digits that read back in its dtype.
 *
 * `format_float_positional(x, precision=null, unique=true, fractional=true, trim="k", sign=false, pad_left=null, pad_right=null, min_digits=null)`
 */
export const format_float_positional: typeof functions.format_float_positional = functions.format_float_positional;

/**
 * As `format_float_positional`, with an exponent.
 *
 * `format_float_scientific(x, precision=null, unique=true, trim="k", sign=false, pad_left=null, exp_digits=null, min_digits=null)`
 */
export const format_float_scientific: typeof functions.format_float_scientific = functions.format_float_scientific;

/**
 * A vector of the numbers in a text, or of the first `count`. Spaces around `sep` do not matter.
 *
 * `fromstring(string, dtype="float64", count=-1, *, sep)`
 */
export const fromstring: typeof functions.fromstring = functions.fromstring;
